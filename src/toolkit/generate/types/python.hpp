#pragma once

#include <string>

#include "toolkit/schema/file/schema_file.hpp"

namespace monotable::toolkit::generate {

/// A module of types for the Python package.
std::string generate_python(const schema_file& schema);

}  // namespace monotable::toolkit::generate
