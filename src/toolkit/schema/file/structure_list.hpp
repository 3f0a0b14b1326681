#pragma once

#include <array>
#include <string>
#include <vector>

#include "monotable/detail/schema/entity_spec.hpp"
#include "monotable/detail/value/function_ref.hpp"
#include "toolkit/support/text/names.hpp"

namespace monotable::toolkit::schema {

/// The nested structures that entities use, each once, after those that it holds. A variant is
/// not among them, but its alternatives are.
std::vector<const type_spec*> structures_of(std::span<const entity_spec> entities);

/// The position in `structures` of a structure, optional or not.
std::size_t position_of(const std::vector<const type_spec*>& structures, const type_spec& type);

/// The type inside any lists, sets and maps.
const type_spec& innermost(const type_spec& type);

/// A key's partition attributes and its sort attributes. A local index declares only the latter.
std::array<std::span<const key_attribute>, 2> declared_sides(const key_schema& key, bool local);

/// The templates that the entity declares for a key: none, one for each attribute, or for a local
/// index just the sort key's. An index that the entity is in only through others' has none.
std::vector<std::string> declared_templates(const entity_spec& entity, std::string_view index);

/// Whether a key-only field is so because a composite or a split holds it.
bool is_held_by_fill(const entity_spec& entity, const field_spec& field);

/// Whether they have the same attributes, of the same types.
bool has_same_key(const key_schema& left, const key_schema& right);
/// Whether they have the same key and projection, whatever their names.
bool is_same_index(const secondary_index& left, const secondary_index& right);

}  // namespace monotable::toolkit::schema
