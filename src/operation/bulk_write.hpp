#pragma once

#include "monotable/detail/request/delivery.hpp"
#include "operation/session.hpp"
#include "operation/task.hpp"

namespace monotable::detail {

task<> run_bulk_write(session& call, const bulk_spec<write_spec>& bulk, result_sink& sink);

}  // namespace monotable::detail
