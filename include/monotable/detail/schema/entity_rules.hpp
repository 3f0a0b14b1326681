#pragma once

// The rules that a whole entity must keep.

#include <cstddef>
#include <string_view>

#include "monotable/detail/schema/key_rules.hpp"

namespace monotable::detail {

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
