#pragma once

#include "monotable/condition.hpp"
#include "monotable/detail/value/function_ref.hpp"

namespace monotable::detail {

/// Whether `inner` is `outer` or lies below it.
bool encloses(const path& outer, const path& inner);

/// Whether the path ends with an index into a list.
bool is_element(const path& place);

void for_each_path(const operand& term, function_ref<void(const path&)> visit);
void for_each_path(const condition& test, function_ref<void(const path&)> visit);

/// Whether a user's own condition is among its tests. Only DynamoDB can evaluate those.
bool has_custom(const condition& test);

/// The same operand with each value and path replaced.
operand map_leaves(const operand& term, function_ref<operand(const operand&)> replace);
/// The same combination with each test replaced. A user's own conditions stay.
condition map_tests(const condition& test, function_ref<condition(const condition&)> replace);

/// The name to give to `never` when the caller knows no attribute. Resolving the condition for an
/// entity replaces it with one of the entity's fields.
inline constexpr std::string_view no_attribute = "$never";

/// A condition that never holds. DynamoDB has no constant for it.
condition never(const path& any_attribute);

/// Removing an element of a list moves those after it. Paths keep their meaning if the deepest are
/// removed first, and among those, the highest indexes.
bool is_removed_before(const path& one, const path& other);

}  // namespace monotable::detail
