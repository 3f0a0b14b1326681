#pragma once

#include <optional>

#include "monotable/schema/field.hpp"

namespace monotable::detail {

/// Throws unless `plain` could be read back into `type`.
void check_value(const type_spec& type, const value& plain);

/// The empty list, set or map of a container type.
value empty_container(const type_spec& type);

}  // namespace monotable::detail
