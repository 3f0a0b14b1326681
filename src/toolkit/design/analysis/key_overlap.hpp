#pragma once

// Where one entity's keys lie among another's.

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "toolkit/schema/file/schema_file.hpp"

namespace monotable::toolkit::design {

using attribute_span = std::span<const attribute_model* const>;

attribute_span partition_side(const key_model& key);
attribute_span sort_side(const key_model& key);

/// Whether the route takes a value for this part of the entity's key, or walks through its values.
bool is_given(const pattern_route& route, const entity_model& entity,
              const attribute_model::part& part);

/// Whether the entity has keys in the index. An empty name is the table, which holds every entity.
bool is_held_in(const entity_model& entity, std::string_view index);

/// The partition key's templates with their fields left out. Entities with the same one share item
/// collections.
std::string partition_shape(const entity_model& entity, std::string_view index);

/// The entities outside the pattern whose items can lie in the stretch of keys that it reads.
std::vector<const entity_model*> strangers_read(const schema_file& schema,
                                                const access_pattern& pattern,
                                                const pattern_route& route);

/// Whether the sort keys of the pattern's entities differ before its last field or its range. It
/// then reads all that lies between them, and its items do not come in the order of the range.
bool has_split_keys(const access_pattern& pattern, const pattern_route& route);

/// Whether the route reads nothing but the pattern's own items.
bool is_exact(const schema_file& schema, const access_pattern& pattern, const pattern_route& route);

}  // namespace monotable::toolkit::design
