#pragma once

// The rules that an entity's keys and other templated attributes must keep.

#include <cstddef>
#include <string_view>

#include "monotable/detail/schema/key_signature.hpp"

namespace monotable::detail {

/// Marks the items that the library keeps for itself. An escaped key part never holds it.
inline constexpr std::string_view reserved_prefix = "$mt#";

constexpr bool is_reserved_key(std::string_view partition_key) {
  for (std::size_t i = 0; i < partition_key.size(); ++i) {
    if (partition_key[i] == '$' && (i == 0 || partition_key[i - 1] == '#') &&
        partition_key.substr(i).starts_with(reserved_prefix)) {
      return true;
    }
  }
  return false;
}

/// Whether the key is under a prefix that the table reserves for another library.
constexpr bool has_reserved_prefix(const table& home, std::string_view partition_key) {
  bool found = false;
  for (const std::string_view prefix : home.reserved_prefixes())
    found = found || partition_key.starts_with(prefix);
  return found;
}

constexpr bool is_reserved_key(const table& home, std::string_view partition_key) {
  return is_reserved_key(partition_key) || has_reserved_prefix(home, partition_key);
}

constexpr void check_names_field(std::span<const field_spec> fields, const key_part& part) {
  const std::string_view name = place_named(fields, part.field).field;
  bool found = false;
  for (const field_spec& field : fields) found = found || field.name == name;
  require(found, part.field, "the template names a field that the entity does not have");
}

constexpr void check_part_formats(const key_part& part, const field_spec& field) {
  require(field.storage != field_storage::hidden, field.name,
          "a hidden field cannot be part of a key");
  require(
      !field.is_encrypted() || (field.kind == field_kind::string && part.shards == 0 && !part.raw),
      field.name,
      "a key holds an encrypted field as a hash, so that must be a string, with no format but "
      ":lower or :upper");
  if (!part.member.empty()) {
    // The member's type cannot be read while compiling, so the entity's model checks that.
    require(!part.optional, part.member, "a nested member cannot be an :optional part");
    key_part own = part;
    own.member = {};
    return check_part_formats(own, {.name = part.member, .kind = field_kind::string});
  }
  require(is_scalar(field.kind), field.name,
          "a key part must be a string, enum, number, timestamp, bool or binary");
  require(part.casing == letter_case::kept || field.kind == field_kind::string, field.name,
          ":lower and :upper need a string field");
  check_format(part.time, field.kind, field.name);
  require(!is_finer_than_millis(part.time) || part.time == field.stored_format ||
              field.stored_format == format::nanos,
          field.name, "a key cannot hold more decimals of a time than its field does");
  const bool numeric = is_numeric(part, field.kind);
  require(numeric || (part.width == 0 && !part.ordered), field.name,
          ":08 and :ordered need a number");
  require(part.width == 0 || !part.ordered, field.name,
          "a key part is padded or :ordered, not both");
  require(!part.descending || numeric || field.kind == field_kind::timestamp, field.name,
          ":desc needs a number or a timestamp");
  require(
      part.filled_width == 0 || ((field.kind == field_kind::string || numeric) && part.width == 0 &&
                                 !part.ordered && !part.descending && part.shards == 0),
      field.name, ":pad needs a string or a plain number");
  require(part.pieces == 0 || field.kind == field_kind::string, field.name,
          "only a string field can be split");
}

constexpr void check_optional_parts(const entity_spec& entity, const key_template& pattern) {
  for (const key_part& part : pattern.parts) {
    const field_spec& field = field_named(entity, part.field);
    require(part.optional == pattern.parts[0].optional, field.name,
            "either every part of a template is :optional, or none is");
    require(!part.optional || (field.optional && field.storage != field_storage::key_only &&
                               !pattern.lead.empty()),
            field.name,
            ":optional needs an optional field with its own attribute, in a template that starts "
            "with text");
  }
}

/// `only_sorts` says that the attribute is no part of the primary key or of a partition key, so
/// that different values may give it the same text.
constexpr void check_text_template(const entity_spec& entity, const key_template& pattern,
                                   bool only_sorts = false) {
  check_optional_parts(entity, pattern);
  bool is_read_back = false;
  for (const key_part& part : pattern.parts)
    is_read_back =
        is_read_back || field_named(entity, part.field).storage == field_storage::key_only;
  for (const key_part& part : pattern.parts) {
    const field_spec& field = field_named(entity, part.field);
    check_part_formats(part, field);
    require(field.kind != field_kind::binary || part.shards > 0, field.name,
            "a binary field can only be a whole binary key");
    require(part.ends_key || part.followed_by.starts_with('#') ||
                (part.raw && (!part.followed_by.empty() || (only_sorts && !is_read_back))) ||
                (part.shards == 0 && has_fixed_width(part, field.kind)),
            field.name,
            "a part of varying width must end the key, or be followed by '#', or be :raw and "
            "followed by text");
  }
}

/// Whether the field's own attribute can serve as a key attribute of this type.
constexpr bool is_stored_as(const field_spec& field, key_type type) {
  if (!is_ordered(field.kind) || !traits_of(field.stored_format).can_be_key) return false;
  if (field.kind == field_kind::binary) return type == key_type::binary;
  const bool number = is_epoch(field.stored_format) ||
                      (is_number(field.kind) && field.stored_format == format::native);
  return type == (number ? key_type::number : key_type::string);
}

constexpr void check_native_template(const entity_spec& entity, const key_template& pattern,
                                     const key_attribute& attribute) {
  if (pattern.parts.empty() && attribute.type == key_type::number) {
    require(pattern.lead == "0" || small_number(pattern.lead) > 0, attribute.name,
            "a constant in a number key must be a whole number below 10000");
    return;
  }
  require(pattern.lead.empty() && pattern.parts.size() == 1 && pattern.parts[0].ends_key,
          attribute.name,
          "the template of a number or binary key must be a single field, such as {score}");
  const key_part& part = pattern.parts[0];
  const field_spec& field = field_named(entity, part.field);
  check_part_formats(part, field);
  check_optional_parts(entity, pattern);
  require(part.width == 0 && !part.ordered && !part.descending, field.name,
          "a number key sorts by itself and takes no :08, :ordered or :desc");
  if (attribute.type == key_type::binary) {
    require(field.kind == field_kind::binary && part.shards == 0, field.name,
            "a binary key needs a binary field");
  } else {
    require(is_numeric(part, field.kind) || part.shards > 0, field.name,
            "a number key needs a number, or a timestamp with :epoch_seconds or :epoch_millis");
  }
}

constexpr void check_key(const entity_spec& entity, const key_schema& key) {
  const bool member = fills_key(entity, key);
  std::size_t shard_parts = 0;
  for (std::size_t position = 0; position < key.attributes.size(); ++position) {
    const key_attribute& attribute = key.attributes[position];
    const attribute_source source = source_of(entity, attribute.name);
    if (source.from == attribute_source::origin::none) continue;
    const bool sorts = position >= key.partition_size;
    if (source.from == attribute_source::origin::field) {
      require(is_stored_as(field_named(entity, source.pattern.parts[0].field), attribute.type),
              attribute.name,
              "a field that is itself a key attribute must be stored as the key's type");
    } else if (source.from == attribute_source::origin::constant) {
      require(attribute.type == key_type::string && !source.pattern.lead.empty(), attribute.name,
              "a constant that is a key attribute must be a string");
    } else if (attribute.type == key_type::string) {
      check_text_template(entity, source.pattern, sorts && !entity.home->key().has(attribute.name));
    } else {
      check_native_template(entity, source.pattern, attribute);
    }
    if (!member) continue;
    for (const key_part& part : source.pattern.parts) {
      if (part.shards > 0) ++shard_parts;
      require(part.shards == 0 || (!sorts && shard_parts == 1 && key.sort_size() <= 1), part.field,
              "a key has at most one shard part, in its partition key, and then one sort attribute "
              "at most");
      require(!sorts || attribute.type != key_type::string || part.raw ||
                  sorts_by_value(part, field_named(entity, part.field).kind),
              part.field,
              "a number in a string sort key needs a format: :08, :ordered, or :raw for no ranges");
    }
  }
}

constexpr void check_primary_key(const entity_spec& entity) {
  const key_schema& key = entity.home->key();
  require(fills_key(entity, key), entity.name,
          "the entity has no primary key; declare it with .key()");
  check_key(entity, key);
  require(!is_reserved_key(*entity.home, source_of(entity, key.attributes[0].name).pattern.lead),
          entity.name,
          "a partition key cannot use the reserved prefix $mt#, or one that the table reserves");
  require(!entity.shares_keys || !entity.marker_attribute.empty(), entity.name,
          "entities can share keys only in a table with a type marker");
  for (const key_attribute& attribute : key.attributes) {
    const attribute_source source = source_of(entity, attribute.name);
    for (const key_part& part : source.pattern.parts) {
      const field_spec& field = field_named(entity, part.field);
      require(!field.optional, field.name, "a part of the primary key cannot be optional");
      require(part.member.empty(), part.member,
              "a nested member cannot be part of the primary key");
      require(field.role == field_role::none || field.role == field_role::generated ||
                  field.role == field_role::created,
              field.name,
              "a revision, updated time or time to live cannot be part of the primary key");
    }
  }
}

constexpr bool is_key_attribute(const table& home, std::string_view attribute) {
  bool found = home.key().has(attribute);
  for (const secondary_index& index : home.indexes()) found = found || index.key().has(attribute);
  return found;
}

constexpr void check_fill(const entity_spec& entity, const fill_spec& fill) {
  const attribute_source source = source_of(entity, fill.attribute);
  if (source.from == attribute_source::origin::field) {
    const std::string_view field = source.pattern.parts[0].field;
    require(
        fill.text.size() == field.size() + 2 && fill.text.substr(1, field.size()) == field &&
            fill.text[0] == '{',
        fill.attribute,
        "a field is stored under this attribute's name, so its template must be just that field");
  } else if (!is_key_attribute(*entity.home, fill.attribute)) {
    check_text_template(entity, source.pattern, true);
  }
  for (const fill_spec& other : entity.fills) {
    require(
        other.attribute != fill.attribute || (other.text == fill.text && other.piece == fill.piece),
        fill.attribute, "an attribute that several keys share must have the same template in each");
  }
}

constexpr bool is_in_primary_key(const entity_spec& entity, std::string_view field) {
  bool found = false;
  for (const key_attribute& attribute : entity.home->key().attributes) {
    const attribute_source source = source_of(entity, attribute.name);
    for (const key_part& part : source.pattern.parts) found = found || part.field == field;
  }
  return found;
}

constexpr void check_identity(const entity_spec& entity) {
  if (entity.identity.empty()) return;
  const key_signature key = item_signature(entity);
  bool is_same = entity.identity.size() == key.arguments.size();
  for (const key_argument& argument : key.arguments) {
    bool is_listed = false;
    for (const std::string_view name : entity.identity)
      is_listed = is_listed || name == entity.fields[argument.field].name;
    is_same = is_same && is_listed;
  }
  require(is_same, entity.name,
          "the identity lists each field of the primary key once, and no other; to have a new key "
          "designed for it, remove the old one");
}

}  // namespace monotable::detail
