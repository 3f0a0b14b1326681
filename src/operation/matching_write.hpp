#pragma once

#include "monotable/detail/request/command_spec.hpp"
#include "monotable/detail/request/delivery.hpp"
#include "operation/session.hpp"
#include "operation/task.hpp"

namespace monotable::detail {

/// The sink counts the items that were written.
task<> run_matching_write(session& call, const matching_write_spec& given, result_sink& sink);

}  // namespace monotable::detail
