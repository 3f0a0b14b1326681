#pragma once

// A migration waits only so long for writes that are on their way. One that is answered later than
// that may have left an item that the migration has passed by.

#include "operation/schema_leases.hpp"
#include "request/write_planner.hpp"

namespace monotable::detail {

/// For writes that were answered after their lease and its margin. If the head has changed since
/// that `generation` of the leases, this brings their items to the table's version and returns
/// true. It throws `outcome_unknown` if it cannot.
task<bool> mend_late_items(session& call, schema_leases& leases, std::size_t generation,
                           std::vector<item_address> written);

/// The same for the items of `plans`, which `planners` made.
task<> mend_late_writes(session& call, schema_leases& leases, std::size_t generation,
                        std::span<const write_planner> planners, std::span<const write_plan> plans);

}  // namespace monotable::detail
