#pragma once

// What a write does about the ledger of its own item. These are steps of `keep_relationships`, in
// their order, and each needs a transition.

#include "request/parent_action.hpp"
#include "request/write_plan.hpp"

namespace monotable::detail {

/// Gives the item afterwards the ledger that it had before, whatever the command gave it.
void carry_ledger(item_transition& change);

/// Takes in what other writes of the transaction ask of the plan's item. `is_in_place` is false if
/// the plan erases the item or moves it away.
void take_demand(write_plan& plan, const parent_demand& demand, bool is_in_place);

/// Makes the plan write the transition as it now is, and notes any work that it leaves. Throws
/// `has_children` if it would take a parent from its children.
void complete_plan(write_plan& plan);

}  // namespace monotable::detail
