#pragma once

// A rewrite of a child or a parent keeps its relationships as any other write does.

#include "operation/bulk_pacer.hpp"
#include "toolkit/operate/rewrite/rewrite.hpp"

namespace monotable::toolkit::operate {

/// Gives the rewrite a transition, if its item has relationships before it or after.
void add_transition(rewrite& change, const table_version& table, timestamp now);

/// The identities of the parents that a rewrite with a transition may write.
std::vector<std::string> parents_of(const rewrite& change);

/// Completes the plan of a rewrite that has a transition, or gives it a fault. Unless it
/// `looks_first`, it takes each parent to exist, and to be in the table's version.
task<> complete_rewrite(session& call, bulk_pacer& pacer, rewrite& change, bool looks_first);

}  // namespace monotable::toolkit::operate
