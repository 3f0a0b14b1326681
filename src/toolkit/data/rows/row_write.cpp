#include "toolkit/data/rows/row_write.hpp"

#include <algorithm>
#include <map>

#include "monotable/detail/schema/stored_format.hpp"
#include "schema/encryption.hpp"
#include "schema/item_writing.hpp"
#include "toolkit/data/rows/edited_values.hpp"
#include "toolkit/data/rows/stored_column.hpp"
#include "toolkit/support/text/field_output.hpp"
#include "value/attempt.hpp"
#include "versions/shape_rules.hpp"
#include "wire/json_document.hpp"

namespace monotable::toolkit::data {
namespace {

constexpr std::string_view export_in_plain_text =
    "; to import under other keys or fields, export with --decrypt";

/// Whether the row has what the field reads as when nothing is stored.
bool shows_nothing_stored(const field_model& field, const value& typed) {
  if (typed.is_null()) return true;
  if (!field.default_value.empty()) return typed == field.default_value.get();
  return is_implied_container(field, typed);
}

/// Turns a row's `_stored` into changes to the item that the library makes of its fields.
class form_restorer {
 public:
  explicit form_restorer(value_record& row) : entity_(row.entity()), row_(row) {
    within(stored_column(entity_), [this] { parse(); });
    // The row shows an alias's value as its field, so one that this schema lacks is left behind.
    for (const field_model& field : entity_.fields)
      others_.insert(aliases_.extract(std::string(field.alias)));
    for (const std::string& name : row.ignored) forget(name);
    for (const field_model& field : entity_.fields) {
      if (field.storage != field_storage::hidden) within_field(field, [&] { restore(field); });
    }
    for (const field_model* field : entity_.encrypted)
      within_field(*field, [&] { restore_encrypted(*field); });
    if (!sealed_.empty())
      fail(errc::invalid_value,
           concat("the schema has no such encrypted field", export_in_plain_text),
           sealed_.begin()->first);
    for (const auto& [name, content] : others_) restore_other(name, content);
  }

  /// The row must be complete by now.
  void amend(write_spec& write) {
    if (!keys_.empty()) restore_keys(write);
    write.changes = changes_;
  }

 private:
  void parse() {
    const json_document json(row_.stored_forms);
    if (!json.root().is_object())
      fail(errc::invalid_value, "expected a JSON object, as export writes it");
    const std::map<std::string_view, form_list*> parts{{"fields", &fields_},
                                                       {"others", &others_},
                                                       {"aliases", &aliases_},
                                                       {"keys", &keys_},
                                                       {"sealed", &sealed_}};
    for (const auto& [title, members] : json.root().members()) {
      if (title == "odd_key") {
        fail(errc::invalid_value,
             "this row is of an item whose key its fields do not give, so writing it could replace "
             "another item; to write it under the key that they give, remove this",
             title);
      }
      const auto part = parts.find(title);
      if (part == parts.end() || !members.is_object())
        fail(errc::invalid_value,
             "expected only the objects fields, others, aliases, keys and sealed", title);
      for (const auto& member : members.members()) {
        std::optional<value>& form = (*part->second)[std::string(member.first)];
        if (member.second.is_object() || member.second.to_json() != "null")
          form = within(member.first, [&member] { return member.second.as_value().to_value(); });
      }
    }
  }

  void forget(const std::string& column) {
    const field_model* field = match_field(entity_, column);
    const std::string attribute(field != nullptr ? field->stored_name : column);
    sealed_.erase(attribute);
    others_.erase(attribute);
  }

  std::optional<value> take_other(std::string_view name) {
    const auto found = others_.find(name);
    return found == others_.end() ? std::nullopt : std::move(others_.extract(found).mapped());
  }

  /// The value of a field that the schema did not declare when the row was printed.
  std::optional<value> take_undeclared(const field_model& field) {
    if (field.storage == field_storage::attribute) return take_other(field.stored_name);
    const auto pack = others_.find(field.packed_in);
    if (pack == others_.end() || !pack->second) return std::nullopt;
    auto member = pack->second->as_map().extract(std::string(field.stored_name));
    return member ? std::optional(std::move(member.mapped())) : std::nullopt;
  }

  /// For a field that only keys or other templates hold, and that the schema did not declare when
  /// the row was printed.
  void restore_from_templates(const field_model& field) {
    value& typed = row_.fields[field.position];
    const std::optional<value> stand_in = take_other(place_of(field).root());
    if (!typed.is_null() || has(row_.given_as_null, &field)) return;
    if (stand_in) {
      typed = from_stored(field, value_reader(*stand_in));
      return;
    }
    item holders;
    for (const path& location : field.locations) {
      const auto held = others_.find(location.root());
      if (held != others_.end() && held->second) holders.emplace(held->first, *held->second);
    }
    if (!holders.empty()) typed = read_one_field(entity_, value_reader(holders), field);
  }

  void restore(const field_model& field) {
    if (field.storage == field_storage::key_only) restore_from_templates(field);
    if (!field.has_attribute() || field.is_encrypted()) return;
    value& typed = row_.fields[field.position];
    // An import has by now made up an id for a row that showed none.
    const bool is_unset =
        typed.is_null() || (field.role == field_role::generated && !field.in_primary_key);
    if (const auto undeclared = take_undeclared(field); undeclared && is_unset) {
      const value plain = from_stored(field, value_reader(*undeclared));
      if (!plain.is_null()) static_cast<void>(plain_json(field.type, plain));  // Checks its type.
      typed = plain;
      store(field, undeclared);
      return;
    }
    const auto own = fields_.find(field.name);
    const bool has_own = own != fields_.end();
    const auto aliased = field.alias.empty() ? std::nullopt : take_other(field.alias);
    if (aliased && !is_time_or_revision_stamp(field)) {
      if (!keep_if_unedited(field, *aliased)) return;
      changes_.set(path(field.alias), *aliased);
      store(field, has_own ? own->second : std::nullopt);
    } else if (has_own && own->second) {
      if (keep_if_unedited(field, *own->second)) store(field, own->second);
    } else if (has_own && (field.known_from_key || shows_nothing_stored(field, typed))) {
      store(field, std::nullopt);
    }
  }

  /// A value that the row has been given wins over the ciphertext. The write encrypts either anew.
  void restore_encrypted(const field_model& field) {
    value& typed = row_.fields[field.position];
    const auto form = fields_.find(field.name);
    if (form != fields_.end() && form->second && !form->second->is_null() && !typed.is_null())
      typed = with_forms_of(*field.type, *form->second, std::move(typed));
    auto own = sealed_.extract(std::string(field.stored_name));
    const std::optional<value> sealed =
        own ? std::move(own.mapped()) : take_other(field.stored_name);
    if (sealed && sealed->is_null() && typed.is_null()) {
      store(field, sealed);
      return;
    }
    if (!sealed || !(typed.is_null() || typed == value("") || is_implied_container(field, typed)))
      return;
    if (has(row_.given_as_null, &field)) {
      fail(errc::invalid_command,
           concat("the row has null here, but ", stored_column(entity_),
                  " has the encrypted value; remove the one that you do not mean"));
    }
    item key_fields;
    for (const field_model* part : entity_.key_fields)
      key_fields.emplace(part->name, as_read_back(*part, row_.fields[part->position]));
    item key = primary_key(entity_, key_fields);
    for (const auto& [name, form] : keys_) {
      if (form && key.contains(name)) key[name] = *form;
    }
    result<value> plain = attempt([&] {
      return from_stored_in({entity_.home(), value_reader(key)}, field, value_reader(*sealed));
    });
    if (!plain && plain.error().code() == errc::decode_failed)
      fail(errc::decode_failed, concat(plain.error().cause(), export_in_plain_text));
    typed = std::move(plain).value();
  }

  /// Returns whether the row still has the value that `form` was printed as. If it was edited, the
  /// row's value gets back those parts of `form` that the edit did not touch.
  bool keep_if_unedited(const field_model& field, const value& form) {
    value& typed = row_.fields[field.position];
    const auto before = attempt([&] { return from_stored(field, value_reader(form)); });
    if (!before) return false;
    if (before->is_null()) return shows_nothing_stored(field, typed);
    if (typed.is_null()) return false;
    const bool is_kept = is_unedited(*field.type, *before, typed);
    typed = with_forms_of(*field.type, *before, std::move(typed));
    return is_kept;
  }

  /// Makes the write store exactly `form` for the field, or nothing if there is no form.
  void store(const field_model& field, const std::optional<value>& form) {
    if (field.as_key != nullptr) {
      // The keys may have changed since, and a key has one type.
      if (!form || form->type() != wire_type_of(field.as_key->type)) return;
      if (field.as_key->primary) keys_[field.as_key->name] = form;
    }
    if (form) {
      changes_.set(field.locations.front(), *form);
      if (field.kind == field_kind::timestamp && form->type() == value_type::string)
        spelt_times_.emplace(field.position, form->as_string());
    } else {
      changes_.remove(field.locations.front());
      unstored_.push_back(&field);
    }
  }

  [[nodiscard]] bool stays_empty(std::string_view pack) const {
    return std::ranges::all_of(entity_.fields, [&](const field_model& field) {
      return field.packed_in != pack || (!is_time_or_revision_stamp(field) &&
                                         (has(unstored_, &field) || !row_.has(field.position)));
    });
  }

  void restore_other(const std::string& name, const std::optional<value>& content) {
    if (!has(entity_.packs, name)) {
      if (content && !is_rebuilt(entity_, name)) changes_.set(path(name), *content);
    } else if (content) {
      for (const auto& [member, held] : content->as_map()) changes_.set(path(name)[member], held);
    } else if (stays_empty(name)) {
      changes_.remove(path(name));
    }
  }

  /// A stored key, with each of its times as the library would spell it.
  [[nodiscard]] value respelt(std::string_view name, std::string key) const {
    const auto attribute = std::ranges::find(entity_.attributes, name, &attribute_model::name);
    if (attribute == entity_.attributes.end()) return {};
    std::size_t done = 0;
    for (const attribute_model::part& part : attribute->parts) {
      const auto spelling = spelt_times_.find(part.position);
      if (spelling == spelt_times_.end()) continue;
      const std::size_t at = key.find(spelling->second, done);
      if (at == std::string::npos) continue;
      const std::string& plain = row_.fields[part.position].as_string();
      key.replace(at, spelling->second.size(), plain);
      done = at + plain.size();
    }
    return key;
  }

  void restore_keys(write_spec& write) {
    item fields;
    for (const field_model& field : entity_.fields) {
      const value& typed = row_.fields[field.position];
      const value plain = as_read_back(field, typed.is_null() ? field.default_value.get() : typed);
      if (!plain.is_null()) fields.emplace(field.name, plain);
    }
    write.address.key = primary_key(entity_, fields);
    const item built = stored_item(entity_, write.address.key, fields, nullptr);
    for (const auto& [name, form] : keys_) {
      const value* rebuilt = find(built, name);
      if (!form || rebuilt == nullptr) continue;
      // An edit or a new template makes another key, which the library spells.
      if (is_rebuilt(entity_, name) && respelt(name, form->as_string()) != *rebuilt) continue;
      if (entity_.home().key().has(name)) {
        write.address.key[name] = *form;
      } else if (is_rebuilt(entity_, name)) {
        changes_.set(path(name), *form);
      }
    }
  }

  const entity_model& entity_;
  value_record& row_;
  form_list fields_, others_, aliases_, keys_, sealed_;
  /// The stored text of times, by their fields' positions.
  std::map<std::size_t, std::string> spelt_times_;
  std::vector<const field_model*> unstored_;
  update_expression changes_;
};

}  // namespace

bool is_time_or_revision_stamp(const field_model& field) {
  return field.role == field_role::created || field.role == field_role::updated ||
         field.role == field_role::revision;
}

write_spec write_of_row(write_kind kind, returning returns, std::shared_ptr<value_record> row) {
  const entity_model& entity = row->entity();
  std::optional<form_restorer> restorer;
  if (!row->stored_forms.empty()) restorer.emplace(*row);
  row->complete();
  if (entity.revision != nullptr) {
    value& revision = row->fields[entity.revision->position];
    if (!revision.is_null() && revision.as_number() < 1) revision = value();
  }
  write_spec write = write_of(kind, returns, {&entity, {}}, std::move(row));
  if (restorer) restorer->amend(write);
  return write;
}

}  // namespace monotable::toolkit::data
