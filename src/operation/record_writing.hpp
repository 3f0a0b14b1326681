#pragma once

#include <vector>

#include "operation/session.hpp"
#include "operation/task.hpp"
#include "request/write_action.hpp"
#include "versions/schema_head.hpp"
#include "versions/version_tree.hpp"

namespace monotable::detail {

/// The head of a record that is new to the table, and at its first version.
task<schema_head> first_head(session& call, const table& home);

/// Raises the head's serial, and returns the writes of it and of the versions that it lacked.
std::vector<write_action> record_writes(const table& home, schema_head& head,
                                        const version_tree& tree);

/// Gives a table that has no items at all its record, and puts the `others` with that. Returns
/// whether it did.
task<bool> record_empty_table(session& call, const table& home, const version_tree& tree,
                              std::vector<write_action> others);

}  // namespace monotable::detail
