#pragma once

// What links ask of a design.

#include "toolkit/design/keys/schema_editor.hpp"

namespace monotable::toolkit::design {

/// Adds a pattern for each link whose children the library must find, unless one serves already.
void add_link_patterns(schema_editor& file);

/// A link's fields stand for its parent's in the order of the key, so they must follow a new key
/// that has another order than the identity. `templates` is that key's text, and `drafted` the
/// schema before it.
void follow_new_key(schema_editor& file, const schema_file& drafted, const entity_model& parent,
                    std::string_view templates);

}  // namespace monotable::toolkit::design
