#pragma once

// The rules that a whole entity must keep.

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

constexpr void check_default(const field_spec& field, field_kind given) {
  const bool widens = is_number(field.kind) && is_number(given) &&
                      (given == field_kind::integer || field.kind != field_kind::integer);
  require(
      given == field.kind || widens || field.kind == field_kind::any || given == field_kind::any,
      field.name, "the default has the wrong type for this field");
}

constexpr void check_role(std::span<const field_spec> fields, const field_spec& field,
                          field_role role) {
  require(field.role == field_role::none, field.name, "a field has only one role");
  if (role == field_role::generated) {
    require(field.kind == field_kind::string, field.name, "a generated id needs a string field");
    return;
  }
  require(role != field_role::revision || (field.kind == field_kind::integer && !field.optional),
          field.name, "a revision needs an integer field");
  require(role == field_role::revision || field.kind == field_kind::timestamp, field.name,
          "a created time, updated time or time to live needs a timestamp field");
  for (const field_spec& other : fields)
    require(other.role != role, field.name, "another field has this role already");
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

constexpr void check_older_forms(const entity_spec& entity, const field_spec& field) {
  if (!field.has_older_forms()) return;
  bool in_key = is_key_attribute(*entity.home, field.stored_name);
  for (const key_attribute& attribute : entity.home->key().attributes) {
    const attribute_source source = source_of(entity, attribute.name);
    for (const key_part& part : source.pattern.parts) in_key = in_key || part.field == field.name;
  }
  require(field.storage == field_storage::attribute && field.role == field_role::none && !in_key,
          field.name,
          "an alias or upgrade needs a field with its own attribute and no role, that is not a key "
          "attribute or part of the primary key");
  require(field.upgraded_from.empty() || (!field.optional && field.kind != field_kind::set),
          field.name,
          "an optional field or a set cannot be upgraded from other attributes, as emptying it "
          "would bring the older value back");
  for (const unique_spec& unique : entity.uniques) {
    require(field.alias.empty() || unique.field != field.name, field.name,
            "a unique field cannot have an alias, as its claims hold its attribute's name; keep "
            "that name with stored_as");
  }
  const auto check_is_free = [&](std::string_view attribute) {
    bool taken = source_of(entity, attribute).from != attribute_source::origin::none;
    for (const field_spec& other : entity.fields)
      taken = taken || other.packed_in == attribute ||
              (other.name != field.name && other.alias == attribute);
    require(!taken, attribute,
            "an alias, or an attribute to upgrade from, cannot be one that the entity uses");
  };
  if (!field.alias.empty()) check_is_free(field.alias);
  for (const std::string_view attribute : field.upgraded_from) check_is_free(attribute);
}

constexpr bool is_in_primary_key(const entity_spec& entity, std::string_view field) {
  bool found = false;
  for (const key_attribute& attribute : entity.home->key().attributes) {
    const attribute_source source = source_of(entity, attribute.name);
    for (const key_part& part : source.pattern.parts) found = found || part.field == field;
  }
  return found;
}

/// Nothing else that is stored may show the value, or depend on reading it.
constexpr void check_encrypted(const entity_spec& entity, const field_spec& field) {
  require(field.storage == field_storage::attribute && field.role == field_role::none &&
              !field.is_kept() && !field.has_older_forms() && field.default_value.empty(),
          field.name,
          "an encrypted field has its own attribute, and no role, default, alias, count or copy");
  require(
      !is_in_primary_key(entity, field.name), field.name,
      "an encrypted field cannot be part of the primary key; make it unique to find an item by it");
  for (const link_spec& link : entity.links)
    require(!link.by.contains(field.name), field.name, "a link cannot be by an encrypted field");
  for (const unique_spec& unique : entity.uniques) {
    require(
        !unique.within.contains(field.name) && (unique.field != field.name || unique.claim.empty()),
        field.name,
        "an encrypted field cannot be a unique field's scope, or have claims that another library "
        "shares");
  }
}

constexpr void check_field(const entity_spec& entity, const field_spec& field) {
  if (field.is_encrypted()) check_encrypted(entity, field);
  check_older_forms(entity, field);
  if (field.storage == field_storage::hidden) {
    require(field.role == field_role::none, field.name, "a hidden field cannot have a role");
    return;
  }
  require(field.kind != field_kind::unsupported, field.name,
          "monotable cannot store a field of this type; give it a monotable::codec, or declare the "
          "field hidden");
  require(field.role == field_role::none || field.role == field_role::generated ||
              (field.storage == field_storage::attribute && field.default_value.empty() &&
               keeps_order(field.stored_format)),
          field.name,
          "a revision, created or updated time, or time to live needs its own plain attribute, "
          "with no default");
  require(field.role != field_role::expiry || field.stored_format == format::epoch_seconds,
          field.name, "a time to live is stored in epoch seconds");
  if (field.storage == field_storage::key_only) {
    bool recoverable = false;
    for (const fill_spec& fill : entity.fills) {
      const key_template pattern = template_of(fill);
      for (const key_part& part : pattern.parts) {
        recoverable = recoverable || (part.field == field.name && is_lossless(part, field));
      }
    }
    require(recoverable, field.name,
            "a key-only field needs a template that holds it exactly, with no case mapping or "
            "coarser time");
  }
}

/// Every attribute has one writer: a field, a pack, a template, a constant or the marker.
constexpr void check_attribute_names(const entity_spec& entity) {
  const auto is_fixed = [&entity](std::string_view attribute) {
    bool found = attribute == entity.marker_attribute;
    for (const constant_spec& constant : entity.constants)
      found = found || constant.attribute == attribute;
    return found;
  };
  for (const fill_spec& fill : entity.fills) {
    require(!is_fixed(fill.attribute), fill.attribute,
            "two things are stored under this attribute name");
  }
  for (std::size_t i = 0; i < entity.fields.size(); ++i) {
    const field_spec& field = entity.fields[i];
    if (!field.has_attribute()) continue;
    const bool packed = field.storage == field_storage::packed;
    const std::string_view attribute = packed ? field.packed_in : field.stored_name;
    bool taken = attribute.empty() || is_fixed(attribute) ||
                 (packed && (source_of(entity, attribute).from != attribute_source::origin::none ||
                             is_key_attribute(*entity.home, attribute)));
    for (std::size_t j = 0; j < i; ++j) {
      const field_spec& other = entity.fields[j];
      taken = taken || (other.storage == field.storage && other.stored_name == field.stored_name &&
                        other.packed_in == field.packed_in);
    }
    require(attribute != "_mtv" && !attribute.starts_with("_mt#"), attribute,
            "the library keeps this attribute name for itself");
    require(!taken, attribute, "two things are stored under this attribute name");
  }
}

constexpr void check_sparse(const entity_spec& entity, std::string_view name) {
  require(is_in_index(entity, name), name,
          "the entity is not in this index; give it keys with .key(index, ...)");
  for (const key_attribute& attribute : entity.home->key_of(name).attributes) {
    const attribute_source source = source_of(entity, attribute.name);
    for (const key_part& part : source.pattern.parts)
      require(!part.optional, part.field,
              "an index with a condition cannot have an :optional part");
  }
  bool can_leave = false;
  for (const fill_spec& fill : entity.fills) {
    bool exclusive = fill.use == fill_spec::purpose::key &&
                     entity.home->key_of(name).has(fill.attribute) &&
                     !entity.home->key().has(fill.attribute) &&
                     source_of(entity, fill.attribute).from == attribute_source::origin::fill;
    for (const secondary_index& other : entity.home->indexes()) {
      exclusive = exclusive && (other.name() == name || !other.key().has(fill.attribute) ||
                                !fills_key(entity, other.key()));
    }
    can_leave = can_leave || exclusive;
  }
  require(can_leave, name,
          "an index with a condition needs a key attribute of its own, which the library can leave "
          "out");
}

constexpr void check_claim(const entity_spec& entity, const unique_spec& unique) {
  const key_schema& key = entity.home->key();
  require(unique.claim.size() == key.attributes.size(), unique.field,
          "a claim has one template for each attribute of the table's key");
  require(!unique.ignore_case, unique.field,
          "a claim with its own templates ignores case with :lower, not ignore_case");
  require(has_reserved_prefix(*entity.home, parse_key_template(unique.claim[0]).lead), unique.field,
          "a claim's partition key must start with a prefix that the table reserves");
  bounded_list<std::string_view, max_scope_fields + 1> named;
  for (std::size_t i = 0; i < unique.claim.size(); ++i) {
    require(key.attributes[i].type == key_type::string, unique.field,
            "a claim with its own templates needs a table with string keys");
    const key_template pattern = parse_key_template(unique.claim[i]);
    check_text_template(entity, pattern);
    for (const key_part& part : pattern.parts) {
      require(unique.within.contains(part.field) || part.field == unique.field, part.field,
              "a claim's templates hold only the unique field and its scope");
      const bool keeps_case = part.casing == letter_case::kept &&
                              !is_case_format(field_named(entity, part.field).stored_format);
      require(part.field == unique.field || !keeps_case ||
                  case_in_primary_key(entity, part.field) == letter_case::kept,
              part.field, "the key maps the case of this field, so the claim must map it too");
      if (!named.contains(part.field)) named.push_back(part.field);
    }
  }
  require(named.size() == unique.within.size() + 1, unique.field,
          "a claim's templates must hold the unique field and all of its scope");
}

constexpr void check_unique(const entity_spec& entity, const unique_spec& unique) {
  const auto check_claimable = [&entity](std::string_view name) {
    const field_spec& field = field_named(entity, name);
    require(
        is_scalar(field.kind) && field.storage != field_storage::hidden, name,
        "a unique field and its scope must be stored strings, numbers, times, bools or binaries");
  };
  check_claimable(unique.field);
  for (const std::string_view scope : unique.within) check_claimable(scope);
  require(!unique.ignore_case || field_named(entity, unique.field).kind == field_kind::string,
          unique.field, "ignore_case needs a string field");
  require(
      entity.home->key().attributes[0].type != key_type::number, unique.field,
      "a unique field needs a table whose partition key is a string or binary, to hold its claims");
  require(unique.marked_as.empty() || (!unique.claim.empty() && !entity.marker_attribute.empty()),
          unique.field,
          "a claim is marked only if it has its own templates, and the table a marker");
  require(unique.name_space.empty() || unique.claim.empty(), unique.field,
          "a claim with its own templates cannot have a namespace");
  if (!unique.claim.empty()) check_claim(entity, unique);
}

constexpr bool has_expiry(const entity_spec& entity) {
  bool found = false;
  for (const field_spec& field : entity.fields) found = found || field.role == field_role::expiry;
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

/// The rules of a link that need no other entity. Those that do are in link_rules.hpp.
constexpr void check_link(const entity_spec& entity, const link_spec& link) {
  require(!link.name.empty() && link.name.find_first_of(".#") == std::string_view::npos, link.name,
          "a link needs a name, with no '.' or '#' in it");
  require(&entity.links[link_position(entity, link.name)] == &link, link.name,
          "two links have the same name");
  require(entity.home->key().attributes[0].type != key_type::number, link.name,
          "a link needs a table whose partition key is a string or binary, to hold its record");
  require(!has_expiry(entity), link.name,
          "an entity that expires cannot have a link, as DynamoDB would delete it unnoticed");
  bool can_clear = false;
  for (const std::string_view name : link.by) {
    const field_spec& field = field_named(entity, name);
    require(is_scalar(field.kind) && field.storage != field_storage::hidden && !field.is_kept(),
            name,
            "a link is by stored strings, numbers, times, bools or binaries that the caller gives");
    can_clear = can_clear || (field.optional && field.default_value.empty());
  }
  require(link.rule != on_delete::clear || can_clear, link.name,
          "`clear` needs a link by an optional field with no default, as it removes that field");
}

constexpr void check_kept_field(const entity_spec& entity, const field_spec& field) {
  const bool is_copy = field.upkeep == field_upkeep::copy;
  const bool is_sequence = field.upkeep == field_upkeep::sequence;
  require((field.storage == field_storage::attribute ||
           (is_sequence && is_in_primary_key(entity, field.name) &&
            field.storage == field_storage::key_only)) &&
              field.role == field_role::none && field.default_value.empty() &&
              !field.has_older_forms(),
          field.name,
          "a count, sum, sequence or copy needs its own attribute, with no role, default or alias");
  require(is_sequence || !is_in_primary_key(entity, field.name), field.name,
          "a count, sum, counter or copy cannot be part of the primary key");
  for (const unique_spec& unique : entity.uniques) {
    require(unique.field != field.name && !unique.within.contains(field.name), field.name,
            "a count, sum, sequence or copy cannot be unique, or the scope of a unique field");
  }
  const bool is_exact = field.kind == field_kind::integer ||
                        (field.kind == field_kind::decimal && field.upkeep == field_upkeep::sum);
  require(
      is_copy || (is_exact && !field.optional && field.stored_format == format::native), field.name,
      "a count, sequence or counter is an integer, and a sum is an integer or a decimal; none is "
      "optional or has a format");
  require(!is_copy || is_scalar(field.kind), field.name,
          "a copy is of a string, number, time, bool or binary");
  if (field.upkeep == field_upkeep::counter) return;

  const followed_names names = names_followed_by(field);
  require(!names.link.empty() && names.field.empty() == (field.upkeep == field_upkeep::count),
          field.name,
          "a count names Entity.link, a sum Entity.link.field, and a sequence or copy link.field");
  if (field.is_tally()) return;
  const std::size_t position = link_position(entity, names.link);
  require(position < entity.links.size(), names.link, "the entity has no link with this name");
  const link_spec& link = entity.links[position];
  require(
      link.rule != on_delete::keep, field.name,
      "a link with `keep` cannot have a count, sum, sequence or copy, as its parent may be gone");
  for (const std::string_view name : link.by) {
    require(!field_named(entity, name).optional || field.optional, field.name,
            "an optional link cannot have a sequence, and its copies must be optional");
  }
}

/// Returns true, so that it can stand in a constant expression.
constexpr bool check_entity(const entity_spec& entity) {
  require(!entity.name.empty(), entity.home->name(), "an entity needs a name");
  for (const fill_spec& fill : entity.fills) check_fill(entity, fill);
  check_primary_key(entity);
  check_identity(entity);
  for (const secondary_index& index : entity.home->indexes()) check_key(entity, index.key());
  for (const field_spec& field : entity.fields) check_field(entity, field);
  check_attribute_names(entity);
  for (const sparse_spec& sparse : entity.sparse) check_sparse(entity, sparse.index);
  for (const unique_spec& unique : entity.uniques) check_unique(entity, unique);
  for (const link_spec& link : entity.links) check_link(entity, link);
  for (const field_spec& field : entity.fields) {
    if (field.is_kept()) check_kept_field(entity, field);
  }
  return true;
}

}  // namespace monotable::detail
