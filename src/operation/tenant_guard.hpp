#pragma once

#include <string>

#include "monotable/detail/operation/command_ref.hpp"

namespace monotable::detail {

/// Throws `wrong_tenant` unless the command can reach only the tenant's own items, and read shared
/// ones. Bulk work has its inputs checked as they come, and scans and streams leave other items
/// out.
void check_for_tenant(command_ref command, const std::string& tenant);

}  // namespace monotable::detail
