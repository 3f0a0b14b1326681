#include "schema/item_writing.hpp"

#include <algorithm>

#include "expression/evaluate.hpp"
#include "monotable/detail/schema/entity_rules.hpp"
#include "monotable/detail/schema/stored_format.hpp"
#include "schema/encryption.hpp"
#include "value/attempt.hpp"
#include "value/text.hpp"

namespace monotable::detail {
namespace {

bool is_present(const item& fields, const field_model& field) {
  const value* plain = find(fields, field.name);
  return plain != nullptr && !plain->is_null();
}

/// The field of `unknown` that the attribute is made of, or null.
const field_model* unknown_part(const attribute_model& attribute,
                                const std::vector<const field_model*>& unknown) {
  for (const field_model* field : unknown) {
    if (attribute.parts.size() == 1 && attribute.parts.front().position == field->position)
      return field;
  }
  return nullptr;
}

bool is_in_group(const attribute_group& group, const item& fields,
                 const std::vector<const field_model*>& unknown) {
  const auto has_part = [&](const field_model* part) {
    return has(unknown, part) || is_present(fields, *part);
  };
  // A field that is present may still have too few pieces, or lack a member.
  const auto takes_portion = [](const key_part& part) {
    return part.pieces > 0 || !part.member.empty();
  };
  const auto has_piece = [&](const attribute_model* attribute) {
    return std::ranges::none_of(attribute->parts, takes_portion) ||
           build_attribute(*attribute, fields);
  };
  const auto is_whole_or_bare = [&](const attribute_model* attribute) {
    return !attribute->is_optional() || is_bare(*attribute, fields) ||
           build_attribute(*attribute, fields);
  };
  return std::ranges::all_of(group.required, has_part) &&
         (group.parts.empty() || std::ranges::any_of(group.parts, has_part)) &&
         std::ranges::all_of(group.attributes, is_whole_or_bare) &&
         std::ranges::all_of(group.attributes, has_piece) && holds(group.when, fields);
}

void check_key_only_fields_survive(const entity_model& entity, const item& fields,
                                   const std::vector<derived_attribute>& derived) {
  for (const field_model* field : entity.inputs) {
    if (field->storage != field_storage::key_only || field->known_from_key ||
        !is_present(fields, *field))
      continue;
    const bool dropped = std::ranges::all_of(field->locations, [&](const path& location) {
      return std::ranges::any_of(derived, [&](const derived_attribute& candidate) {
        return candidate.attribute->name == location.root() && candidate.content.is_null() &&
               candidate.mirrors == nullptr;
      });
    });
    if (dropped) {
      fail(errc::invalid_value,
           concat("the write would drop the only copy of this key-only field, in ",
                  field->locations.front().root()),
           field->name);
    }
  }
}

class field_writer {
 public:
  field_writer(const entity_model& entity, const item& key, const item& fields, const record* rest,
               value_writer& out)
      : entity_(entity), key_(key), fields_(fields), rest_(rest), out_(out) {}

  /// Writes the fields of one pack, or for an empty name, those that have their own attribute.
  void write_all(std::string_view pack) {
    auto input = entity_.inputs.begin();
    for (const field_model& field : entity_.fields) {
      const bool is_input = input != entity_.inputs.end() && *input == &field;
      if (is_input) ++input;
      if (!field.has_attribute() || field.packed_in != pack ||
          (field.as_key != nullptr && field.as_key->primary)) {
        continue;
      }
      within_field(field, [&] { write(field, is_input || rest_ == nullptr); });
    }
  }

 private:
  void write(const field_model& field, bool from_fields) {
    if (from_fields) {
      if (const value* plain = find(fields_, field.name)) write_plain(field, *plain);
    } else if (!rest_->has(field.position)) {
      return;
    } else if (field.stored_format == format::native) {
      out_.name(field.stored_name);
      rest_->write(field.position, out_);
    } else {
      write_plain(field, capture([&](value_writer& out) { rest_->write(field.position, out); }));
    }
  }

  void write_plain(const field_model& field, const value& plain) {
    if (is_empty_set(plain)) return;
    check_as_key(field, plain);
    out_.name(field.stored_name);
    if (field.stored_format == format::native) {
      out_.write(plain);
    } else {
      out_.write(to_stored_in({entity_.home(), value_reader(key_)}, field, plain));
    }
  }

  const entity_model& entity_;
  const item& key_;
  const item& fields_;
  const record* rest_;
  value_writer& out_;
};

}  // namespace

item primary_key(const entity_model& entity, const item& fields) {
  item key;
  for (const attribute_model* attribute : entity.key().attributes) {
    auto built = build_attribute(*attribute, fields);
    if (!built) {
      const auto lacking = std::ranges::find_if(attribute->parts, [&](const auto& part) {
        return part.pieces > 0 || !is_present(fields, entity.fields[part.position]);
      });
      fail(errc::invalid_key, concat("the value gives nothing for the key ", attribute->name),
           lacking->field);
    }
    const bool reserved = key.empty() && attribute->type != key_type::number &&
                          is_reserved_key(entity.home(), attribute->type == key_type::string
                                                             ? built->as_string()
                                                             : as_text(built->as_binary()));
    if (reserved) {
      fail(errc::invalid_key,
           concat("the partition key would hold ", reserved_prefix,
                  ", or start with a prefix that the table reserves, as bookkeeping items do"),
           attribute->parts.empty() ? "" : attribute->parts.front().field);
    }
    key.emplace(attribute->name, std::move(*built));
  }
  return key;
}

value plain_field_of(const record& whole, const field_model& field) {
  const auto write = [&](value_writer& out) { whole.write(field.position, out); };
  if (!whole.has(field.position)) {
    if (is_set_with_default(field) && !capture(write).is_null()) fail_on_emptied_set(field.name);
    return {};
  }
  value plain = capture(write);
  within_field(field, [&plain] { plain.require_valid(); });
  return plain;
}

bool is_set_with_default(const field_spec& field) {
  return field.kind == field_kind::set && !field.default_value.empty() &&
         !is_empty_set(field.default_value.get());
}

void fail_on_emptied_set(std::string_view field) {
  fail(errc::invalid_value,
       "DynamoDB cannot store an empty set, so this one would read as its default; leave a member "
       "in it, or take the default out of the schema",
       field);
}

value as_read_back(const field_model& field, value plain) {
  return within_field(field, [&]() -> value {
    plain.require_valid();
    if (plain.is_null()) return {};
    // A time that is copied from a finer field has more decimals than this one keeps.
    if (field.kind == field_kind::timestamp && !alters_values(field.stored_format))
      return format_time(plain, format::native);
    if (!alters_values(field.stored_format)) return std::move(plain);

    // An expiry that was never set must not make the item vanish.
    if (field.role == field_role::expiry && to_stored(field, plain).as_number() < 1) return {};
    return cut_to_format(field, plain);
  });
}

void check_as_key(const field_model& field, const value& plain) {
  const attribute_model* key = field.as_key;
  if (key != nullptr && !plain.is_null())
    check_key_size(key->name, key->max_bytes, to_stored(field, plain), {});
}

std::vector<derived_attribute> derive_attributes(
    const entity_model& entity, const item& fields,
    function_ref<bool(const attribute_group&)> included,
    const std::vector<const field_model*>& unknown) {
  std::vector<derived_attribute> derived;
  derived.reserve(entity.attributes.size());
  for (const attribute_group& group : entity.groups) {
    if (!included(group)) continue;
    const bool is_member = is_in_group(group, fields, unknown);
    for (const attribute_model* attribute : group.attributes) {
      if (attribute->primary || !attribute->is_derived()) continue;
      auto entry = std::ranges::find(derived, attribute, &derived_attribute::attribute);
      if (entry == derived.end()) entry = derived.insert(entry, {attribute, {}, nullptr});
      if (!is_member) continue;
      entry->mirrors = unknown_part(*attribute, unknown);
      if (entry->mirrors != nullptr) continue;
      entry->content = is_bare(*attribute, fields) ? value(attribute->lead)
                                                   : build_attribute(*attribute, fields).value();
    }
  }
  check_key_only_fields_survive(entity, fields, derived);
  return derived;
}

void write_item(const entity_model& entity, const item& key, const item& fields, const record* rest,
                value_writer& out) {
  const auto write = [&out](std::string_view name, const value& content) {
    out.name(name);
    out.write(content);
  };
  for (const auto& [name, content] : key) write(name, content);
  for (const auto& [name, content] : entity.fixed_attributes) {
    if (find(key, name) == nullptr) write(name, content);
  }
  for (const derived_attribute& derived :
       derive_attributes(entity, fields, [](const attribute_group&) { return true; }, {})) {
    if (!derived.content.is_null()) write(derived.attribute->name, derived.content);
  }
  field_writer writer(entity, key, fields, rest, out);
  writer.write_all({});
  for (const std::string_view pack : entity.packs) {
    out.name(pack);
    out.open(value_type::map);
    writer.write_all(pack);
    out.close(value_type::map);
  }
}

item stored_item(const entity_model& entity, const item& key, const item& fields,
                 const record* rest) {
  value whole = capture([&](value_writer& out) {
    out.open(value_type::map);
    write_item(entity, key, fields, rest, out);
    out.close(value_type::map);
  });
  whole.require_valid();
  return std::move(whole.as_map());
}

std::vector<std::string_view> owned_attributes(const entity_model& entity) {
  std::vector<std::string_view> names = entity.packs;
  for (const auto& fixed : entity.fixed_attributes) names.emplace_back(fixed.first);
  for (const attribute_model& attribute : entity.attributes) {
    if (attribute.is_derived()) names.emplace_back(attribute.name);
  }
  for (const field_model& field : entity.fields) {
    if (field.storage == field_storage::attribute) names.push_back(field.stored_name);
    if (!field.alias.empty()) names.push_back(field.alias);
  }
  return names;
}

}  // namespace monotable::detail
