#include "toolkit/data/rows/stored_column.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "monotable/detail/schema/stored_format.hpp"
#include "request/item_key.hpp"
#include "schema/encryption.hpp"
#include "schema/item_reading.hpp"
#include "schema/ledger.hpp"
#include "value/attempt.hpp"
#include "versions/version_tree.hpp"
#include "wire/json_writer.hpp"

namespace monotable::toolkit::data {
namespace {

/// Whether `time`, which must be a valid time, has the spelling that the library gives it.
bool is_spelt_as_by_library(std::string_view time, format precision) {
  constexpr std::string_view start = "0000-00-00T00:00:00.";
  return time.size() == start.size() + time_decimals(precision) + 1 &&
         time[start.find('T')] == 'T' && time[start.find('.')] == '.' && time.back() == 'Z';
}

bool is_stored_as_by_library(const field_spec& field, const value_reader& stored) {
  if (stored.type() == value_type::null) return false;
  // A write would stamp an id in place of empty text.
  if (field.role == field_role::generated && stored.string().empty()) return false;
  if (field.role == field_role::revision || field.role == field_role::expiry) {
    // A write takes a number below 1 to mean that the field was never set.
    std::string scratch;
    if (stored.type() == value_type::number && stored.number_text(scratch).front() < '1')
      return false;
  }
  if (field.stored_format == format::native) return survives_as_text(*field.type, stored);
  const value plain = from_stored(field, stored);
  // Storing the plain value again may fail, and then only `_stored` can bring it back.
  const auto again = attempt([&] { return to_stored(field, plain); });
  if (!again || *again != stored.to_value()) return false;
  return field.kind == field_kind::timestamp || survives_as_text(*field.type, value_reader(plain));
}

/// Whether these are the fewest digits that name their double.
bool is_shortest_form(const decimal& number) {
  return decimal(fmt::format("{}", number.to_double())) == number;
}

bool starts_empty(const field_spec& field) {
  return !field.optional && (field.kind == field_kind::list || field.kind == field_kind::map);
}

/// Whether writing its row would store a field that the item lacks.
bool is_always_written(const field_model& field) {
  return starts_empty(field) || !field.default_value.empty() || field.known_from_key ||
         (field.role != field_role::none && field.role != field_role::expiry);
}

bool structure_survives(const type_spec& type, const value_reader& plain) {
  bool survives = true;
  plain.for_each_member([&](std::string_view name, const value_reader& stored) {
    const auto member = std::ranges::find(type.members, name, &field_spec::stored_name);
    survives = survives && member != type.members.end() && is_stored_as_by_library(*member, stored);
  });
  return survives && std::ranges::all_of(type.members, [&plain](const field_spec& member) {
           return !starts_empty(member) || plain.find(member.stored_name);
         });
}

/// Collects the parts of `_stored` from one stored item.
class form_finder {
 public:
  form_finder(const entity_model& entity, const value_reader& stored, float_digits kept,
              encrypted_fields shown)
      : entity_(entity),
        stored_(stored),
        kept_(kept),
        shown_(shown),
        is_stored_(entity.fields.size()) {
    stored.for_each_member(
        [this](std::string_view name, const value_reader& content) { look_at(name, content); });
    for (const field_model& field : entity.fields) {
      if (!is_stored_[field.position] && field.has_attribute() && is_always_written(field))
        fields_.emplace(field.name, std::nullopt);
    }
    for (const std::string_view pack : entity.packs) {
      if (!stored.find(pack)) others_.emplace(pack, std::nullopt);
    }
    const auto is_in_primary_key = [&entity](const auto& key) {
      return entity.home().key().has(key.first);
    };
    if (has_key_of(entity, stored) || std::ranges::any_of(keys_, is_in_primary_key)) return;
    for (auto& [name, content] : extract_key(entity.home().key(), stored))
      odd_key_.emplace(name, std::move(content));
  }

  [[nodiscard]] bool has_odd_key() const { return !odd_key_.empty(); }

  [[nodiscard]] std::string text() const {
    if (fields_.empty() && others_.empty() && aliases_.empty() && sealed_.empty() &&
        odd_key_.empty())
      return {};
    json_writer out;
    out.open_object();
    write(out, "fields", fields_);
    write(out, "others", others_);
    write(out, "aliases", aliases_);
    write(out, "keys", keys_);
    write(out, "sealed", sealed_);
    write(out, "odd_key", odd_key_);
    return out.close_object().take();
  }

 private:
  static void write(json_writer& out, std::string_view title, const form_list& forms) {
    if (forms.empty()) return;
    out.key(title).open_object();
    for (const auto& [name, form] : forms) {
      if (form) {
        out.key(name).tagged(*form);
      } else {
        out.key(name).raw("null");
      }
    }
    out.close_object();
  }

  void look_at(std::string_view name, const value_reader& content) {
    if (const field_model* field = entity_.field_stored_as(name)) {
      look_at_field(*field, content);
    } else if (has(entity_.packs, name)) {
      look_at_pack(name, content);
    } else if (!name.empty() && std::ranges::contains(entity_.fields, name, &field_model::alias)) {
      aliases_.emplace(name, content.to_value());
    } else if (!is_rebuilt(entity_, name)) {
      others_.emplace(name, content.to_value());
    }
  }

  void look_at_pack(std::string_view pack, const value_reader& content) {
    item undeclared;
    content.for_each_member([&](std::string_view name, const value_reader& member) {
      const auto field = std::ranges::find_if(entity_.fields, [&](const field_model& candidate) {
        return candidate.packed_in == pack && candidate.stored_name == name;
      });
      if (field != entity_.fields.end()) {
        look_at_field(*field, member);
      } else {
        undeclared.emplace(name, member.to_value());
      }
    });
    if (!undeclared.empty()) others_.emplace(pack, std::move(undeclared));
  }

  void look_at_field(const field_model& field, const value_reader& content) {
    is_stored_[field.position] = true;
    if (field.is_encrypted()) {
      look_at_encrypted(field, content);
      return;
    }
    // The row shows the alias, so the field's own attribute need not even fit.
    const bool is_shadowed = !field.alias.empty() && stored_.find(field.alias);
    if (!is_shadowed && is_stored_as_by_library(field, content) && !is_rounded(field, content))
      return;
    fields_.emplace(field.name, content.to_value());
    if (field.kind == field_kind::timestamp && content.type() == value_type::string)
      find_keys_that_spell(field, content.string());
  }

  void look_at_encrypted(const field_model& field, const value_reader& content) {
    if (shown_ == encrypted_fields::sealed) {
      if (content.type() != value_type::binary && content.type() != value_type::null)
        fail(errc::decode_failed, "the stored value is not encrypted", field.name);
      sealed_.emplace(field.stored_name, content.to_value());
      return;
    }
    if (is_scalar(field.kind)) return;
    value plain = from_stored_in({entity_.home(), stored_}, field, content);
    if (!survives_as_text(*field.type, value_reader(plain)))
      fields_.emplace(field.name, std::move(plain));
  }

  [[nodiscard]] bool is_rounded(const field_model& field, const value_reader& content) const {
    if (kept_ == float_digits::all || field.kind != field_kind::floating) return false;
    const decimal number = from_stored(field, content).as_number();
    return !is_shortest_form(number);
  }

  void find_keys_that_spell(const field_model& field, std::string_view time) {
    for (const attribute_model& attribute : entity_.attributes) {
      // A write may change a created or updated time, and an index must then follow.
      if (!attribute.is_derived() || (field.role != field_role::none && !attribute.primary))
        continue;
      const auto key = stored_.find(attribute.name);
      if (key && key->type() == value_type::string && key->string().contains(time))
        keys_.emplace(attribute.name, key->to_value());
    }
  }

  const entity_model& entity_;
  const value_reader& stored_;
  float_digits kept_;
  encrypted_fields shown_;
  /// Whether the item has each field, by the field's position.
  std::vector<bool> is_stored_;
  form_list fields_, others_, aliases_, keys_, sealed_, odd_key_;
};

}  // namespace

bool survives_as_text(const type_spec& type, const value_reader& plain) {
  const value_type found = plain.type();
  if (found == value_type::null) return true;
  if (type.kind == field_kind::timestamp)
    return is_spelt_as_by_library(plain.string(), type.time_precision);
  if (is_scalar(type.kind)) return true;
  if (type.kind == field_kind::structure) return structure_survives(type, plain);
  if (found == value_type::binary || is_set(found) != (type.kind == field_kind::set)) return false;

  const type_spec& inner = type.kind == field_kind::any ? type : *type.element;
  bool survives = true;
  const auto look_at = [&](const value_reader& element) {
    survives = survives && survives_as_text(inner, element);
  };
  if (found == value_type::map) {
    plain.for_each_member(
        [&](std::string_view /*name*/, const value_reader& member) { look_at(member); });
  } else if (found == value_type::list || is_set(found)) {
    plain.for_each_element(found, look_at);
  }
  return survives;
}

bool is_rebuilt(const entity_model& entity, std::string_view attribute) {
  for (const attribute_model& candidate : entity.attributes) {
    if (candidate.is_derived() && candidate.name == attribute) return true;
  }
  return attribute == mark_attribute || is_in_ledger(attribute) ||
         find(entity.fixed_attributes, attribute) != nullptr;
}

value read_one_field(const entity_model& entity, const value_reader& stored,
                     const field_model& field) {
  return read_fields(entity, stored, std::array{&field})[std::string(field.name)];
}

std::string stored_forms_of(const entity_model& entity, const value_reader& stored,
                            float_digits kept) {
  return form_finder(entity, stored, kept, encrypted_fields::decrypted).text();
}

bool has_odd_key(const entity_model& entity, const value_reader& stored) {
  return !has_key_of(entity, stored) &&
         form_finder(entity, stored, float_digits::all, encrypted_fields::sealed).has_odd_key();
}

void fill_row(text_row& row, const value_reader& stored, encrypted_fields shown,
              float_digits kept) {
  const entity_model& entity = row.entity();
  std::vector<const field_model*> chosen;
  if (shown == encrypted_fields::sealed && !entity.encrypted.empty()) {
    for (const field_model& field : entity.fields) {
      if (field.is_encrypted()) {
        row.leave_out(field.position);
      } else if (field.storage != field_storage::hidden) {
        chosen.push_back(&field);
      }
    }
  }
  decode_item(entity, stored, chosen, row);
  row.stored_forms = form_finder(entity, stored, kept, shown).text();
}

}  // namespace monotable::toolkit::data
