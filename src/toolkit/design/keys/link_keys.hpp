#pragma once

// What links ask of a design.

#include "toolkit/design/keys/schema_editor.hpp"

namespace monotable::toolkit::design {

/// Adds a pattern for each link whose children the library must find, unless one serves already.
void add_link_patterns(schema_editor& file);

}  // namespace monotable::toolkit::design
