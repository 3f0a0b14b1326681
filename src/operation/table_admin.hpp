#pragma once

#include "operation/session.hpp"
#include "operation/task.hpp"

namespace monotable::detail {

/// Creates or deletes a table, and waits until that has taken effect.
task<> run_table_command(session& call, const table_spec& command);

}  // namespace monotable::detail
