#pragma once

#include <string>

#include "toolkit/schema/file/schema_file.hpp"

namespace monotable::toolkit::generate {

/// A module of types for the Node package. It has no code.
std::string generate_typescript(const schema_file& schema);

}  // namespace monotable::toolkit::generate
