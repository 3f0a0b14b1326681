#pragma once

#include <span>
#include <string>

#include "schema/entity_model.hpp"
#include "toolkit/namespaces.hpp"

namespace monotable::toolkit::schema {

/// A child's fields are matched with its parent's key by name if they can be, and otherwise by
/// position. So a rename alone could give every child another parent, and then this throws.
///
/// Both lists are in the order of the parent's key. `before` has the new names of the fields that
/// stood for it, and `after` the fields that stand for it now.
void check_parent_stays(std::string_view child, std::string_view parent,
                        std::span<const std::string> before,
                        std::span<const field_model* const> after);

}  // namespace monotable::toolkit::schema
