#pragma once

#include "toolkit/design/analysis/capacity.hpp"
#include "toolkit/design/analysis/finding_list.hpp"

namespace monotable::toolkit::design {

/// Finds the partitions that are too hot or too large.
void review_partitions(const census& counts, const table_usage& usage, finding_list& findings);

}  // namespace monotable::toolkit::design
