#pragma once

#include <string>

#include "monotable/value.hpp"

namespace monotable::detail {

/// A text that two values share exactly when they are equal. Receipts store a hash of it, so it
/// never changes: see docs/reference/stored-format.md. Throws for an invalid value.
std::string identity_text(const value& content);

}  // namespace monotable::detail
