#include "request/pending_work.hpp"

#include "monotable/detail/schema/entity_rules.hpp"
#include "request/bookkeeping.hpp"
#include "schema/item_reading.hpp"
#include "schema/ledger.hpp"
#include "value/crypto.hpp"
#include "value/identity_text.hpp"
#include "value/text.hpp"
#include "versions/stored_words.hpp"

namespace monotable::detail {
namespace {

constexpr std::string_view token_attribute = "_token";
constexpr std::string_view entity_attribute = "_entity";
constexpr std::string_view key_values_attribute = "_key";

item note_key(const work_note& note) {
  const auto& attributes = note.home->key().attributes;
  const digest hashed = sha256(identity_text(note.subject));
  const std::string_view bytes = hashed;
  value sort_key = to_hex(bytes);
  if (attributes[1].type == key_type::binary) sort_key = as_bytes(bytes);
  if (attributes[1].type == key_type::number) {
    // 120 bits fit in the 38 digits of a number.
    decimal number;
    for (const char byte : bytes.substr(0, 15))
      number = (number * 256) + int{static_cast<unsigned char>(byte)};
    sort_key = number;
  }
  const std::size_t partition = static_cast<unsigned char>(bytes.back()) % work_partitions;
  return {{std::string(attributes[0].name), work_partition_key(*note.home, partition)},
          {std::string(attributes[1].name), std::move(sort_key)}};
}

}  // namespace

value work_partition_key(const table& home, std::size_t partition) {
  const item key =
      bookkeeping_key(home, concat(reserved_prefix, "work#", std::to_string(partition)), {});
  return *find(key, home.key().attributes[0].name);
}

work_note note_from(const table& home, const item& stored) {
  const value members(stored);
  return {&home, member_of(members, note_subject_attribute).as_map(),
          std::string(text_of(members, token_attribute))};
}

write_action put_note(const work_note& note) {
  write_action action{.home = note.home, .key = note_key(note)};
  item stored = action.key;
  stored.emplace(note_subject_attribute, note.subject);
  stored.emplace(token_attribute, note.token);
  action.put(stored);
  return action;
}

write_action erase_note(const work_note& note) {
  write_action action{.what = write_action::verb::erase, .home = note.home, .key = note_key(note)};
  if (!note.token.empty()) action.guard = path(token_attribute) == note.token;
  return action;
}

item remnant_of(const entity_model& parent, const item& stored) {
  item remnant = table_key_of(parent.home(), stored);
  for (const auto& [name, content] : stored) {
    if (is_in_ledger(name)) remnant.emplace(name, content);
  }
  remnant.emplace(mark_attribute, remnant_mark);
  remnant.emplace(entity_attribute, parent.spec.name);
  remnant.emplace(key_values_attribute, key_values_of(parent, stored));
  return remnant;
}

std::string_view entity_of_remnant(const item& remnant) {
  const value* name = find(remnant, entity_attribute);
  if (name == nullptr) fail_damaged_record(entity_attribute);
  return name->as_string();
}

list key_values_of(const entity_model& parent, const item& stored) {
  if (is_remnant(value_reader(stored))) return member_of(stored, key_values_attribute).as_list();
  item fields = read_fields(parent, value_reader(stored), parent.key_fields);
  list values;
  for (const field_model* field : parent.key_fields)
    values.push_back(std::move(fields[std::string(field->name)]));
  return values;
}

}  // namespace monotable::detail
