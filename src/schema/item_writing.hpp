#pragma once

// From an entity's plain fields to a stored item. Every write derives its keys here.

#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "monotable/detail/schema/record.hpp"
#include "schema/entity_model.hpp"
#include "wire/json_writer.hpp"

namespace monotable::detail {

/// Throws, naming the field, when the fields do not make a key.
item primary_key(const entity_model& entity, const item& fields);

/// A field of a whole value; null when it has none. Throws, naming the field, if it is invalid.
value plain_field_of(const record& whole, const field_model& field);

/// Whether the field is a set that cannot be emptied, as it would then read as having members.
bool is_set_with_default(const field_spec& field);
[[noreturn]] void fail_on_emptied_set(std::string_view field = {});

/// A plain value as storing and reading would give it back, or null when it is stored as absence.
value as_read_back(const field_model& field, value plain);

/// Throws if the field is itself a key attribute, and DynamoDB would refuse this value there.
void check_as_key(const field_model& field, const value& plain);

struct derived_attribute {
  const attribute_model* attribute;
  /// Null when the item must not have the attribute, unless it mirrors a field.
  value content;
  /// The attribute takes the value that DynamoDB computes for this field.
  const field_model* mirrors;
};

/// The fills of the groups that are `included`, apart from those of the primary key. `fields` must
/// hold every input that is present, except the `unknown` ones. Those are present, but only
/// DynamoDB will know their values, so each must make a whole attribute by itself. Throws if a
/// key-only field would be left with no copy.
std::vector<derived_attribute> derive_attributes(
    const entity_model& entity, const item& fields,
    function_ref<bool(const attribute_group&)> included,
    const std::vector<const field_model*>& unknown);

/// Writes every attribute of a whole item. The entity's inputs come from `fields`, and the other
/// fields from `rest`; with no `rest`, all come from `fields`.
void write_item(const entity_model& entity, const item& key, const item& fields, const record* rest,
                value_writer& out);

/// `write_item`, as a tree.
item stored_item(const entity_model& entity, const item& key, const item& fields,
                 const record* rest);

/// The name of every top-level attribute that the entity can write.
std::vector<std::string_view> owned_attributes(const entity_model& entity);

}  // namespace monotable::detail
