#pragma once

// A comparison of whole structures fails where the table's have members that a program lacks.

#include <vector>

#include "schema/entity_model.hpp"

namespace monotable::detail {

/// The fields of which the test compares a whole structure.
std::vector<const field_model*> compared_structures(const entity_model& entity,
                                                    const condition& test);

/// Whether a structure in `recorded`, at any depth, has more members than its counterpart in `own`.
bool has_more_members(const type_spec& recorded, const type_spec& own);

}  // namespace monotable::detail
