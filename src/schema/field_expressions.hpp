#pragma once

// An expression on an entity passes through two forms after the user's own:
//  - resolved: each path starts at a field's name and its values are plain, but below the field
//    names and formats are the stored ones. It can be evaluated on an item of plain fields.
//  - stored: what DynamoDB gets.

#include <optional>

#include "monotable/condition.hpp"
#include "schema/entity_model.hpp"

namespace monotable::detail {

struct resolved_path {
  path place;
  const field_model* field = nullptr;
  /// Null where the path leads into a dynamic value.
  const type_spec* type = nullptr;
  /// What the last step names, if that is the field or a member of a structure.
  const field_spec* declared = nullptr;
  /// Whether the last step is a variant's tag.
  bool is_alternative = false;

  /// A value for this place, in resolved form.
  [[nodiscard]] value resolve(const value& plain) const;
  /// Whether it is a member that has a format, which DynamoDB cannot compute with.
  [[nodiscard]] bool is_formatted_member() const;
  /// Whether it is a part of a field that has a default.
  [[nodiscard]] bool is_within_default() const;
};

/// Throws for a path that leads nowhere, or to a hidden field.
resolved_path resolve_path(const entity_model& entity, const path& place);

/// As a user would write it in a condition.
path path_to(const field_place& place);

/// Throws `invalid_schema` unless it is a member that a key or a pattern can use.
resolved_path resolve_member(const entity_model& entity, const field_place& place);

/// What a place reads as when nothing is stored there: a default, an empty container or revision 0.
std::optional<value> implied_value(const resolved_path& place);
/// Times are compared as text, which is right only if both have as many decimals.
bool differ_in_decimals(const type_spec* one, const type_spec* other);
/// Holds where a read would give the implied value.
condition is_unset(const path& place);

condition resolve_condition(const entity_model& entity, const condition& test);

/// The fields that a resolved condition reads, each once.
std::vector<const field_model*> fields_in(const entity_model& entity, const condition& resolved);

/// The stored path for a resolved one. The field must have an attribute.
path stored_path(const entity_model& entity, const path& resolved);

/// Whether DynamoDB sees a field's value as it is, or at least in the same order.
bool is_transparent(const field_model& field);

/// Nothing when DynamoDB cannot evaluate it, as when it reads a key-only or compressed field.
std::optional<condition> stored_condition(const entity_model& entity, const condition& resolved);

}  // namespace monotable::detail
