#pragma once

#include "toolkit/design/keys/schema_editor.hpp"

namespace monotable::toolkit::design {

/// Whether entities can be added to the index with no effect on anything else.
bool can_overload(const table& home, const secondary_index& index);
/// Whether the entity gives no value to any of the index's attributes.
bool is_free_in(const entity_model& entity, const secondary_index& index);

/// Whether the keys that the file has so far give the pattern's items and no others.
bool is_served(const schema_editor& file, const census& counts, const access_pattern& pattern);

/// Where a pattern reads some entities that have a partition already and some that have no key
/// there, puts the latter in that partition too, if no other pattern suffers. That needs no index.
void join_collections(schema_editor& file);

}  // namespace monotable::toolkit::design
