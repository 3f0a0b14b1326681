#pragma once

// Migrations of an entity that another library may go on writing. That library knows nothing of the
// schema record. Its put drops the mark, and the item is then converted from the first version
// again.

#include <string>
#include <vector>

#include "toolkit/namespaces.hpp"
#include "versions/version_tree.hpp"

namespace monotable::toolkit::operate {

/// Throws if converting such an item again would do harm.
void check_is_safe_to_repeat(const version_link& link, const entity_version& earlier);

/// For people: what the link means for the items that the other library reads and writes
/// afterwards.
std::vector<std::string> lasting_hazards(const version_link& link);

}  // namespace monotable::toolkit::operate
