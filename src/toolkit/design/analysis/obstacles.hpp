#pragma once

// Why a pattern cannot be read, or not safely.

#include <optional>
#include <string>

#include "toolkit/design/analysis/capacity.hpp"

namespace monotable::toolkit::design {

/// Why no key at all can serve the pattern, with a way out; nothing if one can.
std::optional<std::string> obstacle_to(const access_pattern& pattern);

/// Whether a call by this route may have to filter more than a page of items.
bool has_unbounded_filter(const census& counts, const access_pattern& pattern,
                          const pattern_route& route);

}  // namespace monotable::toolkit::design
