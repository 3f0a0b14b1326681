#pragma once

// From a merge patch to the actions of one update.

#include "monotable/detail/request/command_spec.hpp"
#include "schema/json_input.hpp"

namespace monotable::detail {

/// `add_merge_patch`, for JSON in any dialect.
void add_merge_patch(write_spec& update, std::string_view json,
                     std::span<const std::string_view> allowed, const json_dialect& dialect);

}  // namespace monotable::detail
