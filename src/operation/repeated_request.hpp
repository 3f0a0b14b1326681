#pragma once

// Whether a request with an idempotency key is one that an earlier call has carried out.

#include "operation/session.hpp"
#include "operation/task.hpp"
#include "request/write_planner.hpp"

namespace monotable::detail {

task<std::optional<item>> read_receipt(session& call, std::span<const write_planner> planners,
                                       const std::string& idempotency_key);

/// Throws `idempotency_key_reused` unless the receipt is for the writes of `planners`.
task<> check_is_repeat(session& call, std::span<const write_planner> planners, const item& receipt);

}  // namespace monotable::detail
