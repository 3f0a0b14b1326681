#pragma once

// What a pattern's command tests. `get_along` and `query_along` make the command itself.

#include "monotable/detail/schema/pattern_route.hpp"
#include "schema/entity_model.hpp"

namespace monotable::detail {

/// The pattern's `where`, or nothing if that does not apply to the entity.
condition where_for(const pattern_spec& pattern, const entity_model& entity);

/// The same, but nothing too if the index holds just the items that pass it.
condition filter_for(const pattern_spec& pattern, const entity_model& entity,
                     std::string_view index);

/// The field or the nested member that a term names. The entity must have it.
const field_spec& term_field(const pattern_spec& pattern, const entity_model& entity,
                             std::string_view text);

}  // namespace monotable::detail
