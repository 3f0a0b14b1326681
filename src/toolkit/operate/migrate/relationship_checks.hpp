#pragma once

#include "toolkit/operate/migrate/publishing.hpp"
#include "toolkit/operate/migrate/script.hpp"

namespace monotable::toolkit::operate {

/// Throws if the steps would give children other parents, or would change the meaning of a copy,
/// count or sum otherwise than that of its source. Such faults lie between two entities, and show
/// in neither by itself.
void check_relationships_hold(const script& steps);

/// Adds to the script's losses what it does to counts, sums and sequences. `turns_back` says that
/// the migration is unfinished in the other direction.
void add_relationship_losses(script& steps, bool turns_back);

/// Adds to them each sequence that gets another counter between these versions.
void add_counter_losses(script& steps, const version_tree& tree, version_span versions);

}  // namespace monotable::toolkit::operate
