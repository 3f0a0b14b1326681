#pragma once

#include <span>
#include <string>

#include "request/write_planner.hpp"

namespace monotable::detail {

/// A hash of all that the caller gave to these writes: their kinds, tables, entities, keys, values,
/// changes and conditions. It leaves out what the library makes, such as ids and times.
///
/// Receipts store it, so it must be the same in every release: see docs/reference/stored-format.md.
/// A keyed one, which nobody could test a guess of a value against, starts with the label below.
std::string request_digest(std::span<const write_planner> planners, bool is_keyed);

inline constexpr std::string_view keyed_digest_label = "keyed:";

}  // namespace monotable::detail
