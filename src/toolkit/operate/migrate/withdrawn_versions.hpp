#pragma once

// A version is withdrawn once `migrate down`, or an edit of an unfinished migration, has left it
// behind. Its code may still run, and its fields may still be in the items.

#include <set>
#include <string>
#include <vector>

#include "toolkit/namespaces.hpp"
#include "versions/version_tree.hpp"

namespace monotable::toolkit::operate {

struct withdrawal_conflicts {
  /// The withdrawn versions whose code would take a field for another.
  std::set<std::size_t> retired;
  /// For people: what may become of the values that such code has written.
  std::vector<std::string> hazards;
};

/// Compares the fields that a new link from `parent` adds or changes with those that the entity's
/// withdrawn versions have in the same attributes.
withdrawal_conflicts conflicts_with_withdrawn(const version_link& link, const lineage& entity,
                                              const entity_version& parent);

}  // namespace monotable::toolkit::operate
