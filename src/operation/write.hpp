#pragma once

#include <span>

#include "monotable/detail/request/delivery.hpp"
#include "operation/session.hpp"
#include "operation/task.hpp"
#include "request/write_planner.hpp"

namespace monotable::detail {

task<> run_write(session& call, const write_spec& write, result_sink& sink);
task<> run_transaction(session& call, const transact_write_spec& transaction, result_sink& sink);

/// Runs one planned write by itself. Its result, if `returns` asks for one, goes to `slot`.
task<> run_planned_write(session& call, write_planner& planner, returning returns, std::size_t slot,
                         result_sink& sink);

/// Runs planned writes as one transaction. Each result goes to the slot of its position.
task<> run_planned_transaction(session& call, std::span<write_planner> planners, result_sink& sink);

}  // namespace monotable::detail
