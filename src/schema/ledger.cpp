#include "schema/ledger.hpp"

#include <algorithm>

#include "monotable/detail/value/value_helpers.hpp"
#include "value/crypto.hpp"
#include "value/identity_text.hpp"
#include "value/text.hpp"

namespace monotable::detail {

bool is_in_ledger(std::string_view attribute) { return attribute.starts_with("_mt#"); }

std::string children_entry(std::string_view child, std::string_view link) {
  return concat("_mt#children#", child, ".", link);
}

std::string copies_prefix(std::string_view child, std::string_view link) {
  return concat("_mt#copies#", child, ".", link, "#");
}

std::string copies_entry(std::string_view child, std::string_view link, const list& copied) {
  constexpr std::size_t digits = 24;
  return copies_prefix(child, link) + to_hex(sha256(identity_text(copied))).substr(0, digits);
}

std::string tally_entry(std::string_view attribute) { return concat("_mt#sum#", attribute); }
std::string counter_entry(std::string_view attribute) { return concat("_mt#last#", attribute); }

bool is_sum_of_children(std::string_view entry) {
  return is_in_ledger(entry) && entry != ledger_stamp && !entry.starts_with(counter_entry({}));
}

bool has_counted_children(const item& stored) {
  return std::ranges::any_of(stored, [&stored](const auto& attribute) {
    return is_sum_of_children(attribute.first) && !amount_in(stored, attribute.first).is_zero();
  });
}

void drop_empty_entries(item& stored) {
  std::erase_if(stored, [](const auto& attribute) {
    return is_in_ledger(attribute.first) && attribute.second == value(0);
  });
}

decimal amount_in(const item& stored, std::string_view attribute) {
  const value* held = find(stored, attribute);
  return held != nullptr && held->type() == value_type::number ? held->as_number() : decimal();
}

bool mirrors_ledger(const field_spec& field) {
  return field.is_tally() || field.upkeep == field_upkeep::counter;
}

void mirror_ledger(const entity_model& entity, item& stored) {
  if (!entity.is_related()) return;
  for (const field_model& field : entity.fields) {
    if (!mirrors_ledger(field)) continue;
    const std::string name(field.stored_name);
    const decimal amount = field.is_tally() ? amount_in(stored, tally_entry(name))
                                            : std::max(amount_in(stored, counter_entry(name)),
                                                       amount_in(stored, name));
    stored.insert_or_assign(name, amount);
  }
}

bool has_stale_mirror(const entity_model& entity, const item& stored) {
  if (!std::ranges::any_of(entity.fields, mirrors_ledger)) return false;
  item mirrored = stored;
  mirror_ledger(entity, mirrored);
  return mirrored != stored;
}

}  // namespace monotable::detail
