#pragma once

#include <string>
#include <string_view>

#include "toolkit/schema/file/schema_file.hpp"

namespace monotable::toolkit::generate {

/// A header with the schema's structs and declarations. With no namespace given, it takes the
/// table's name.
std::string generate_cpp(const schema_file& schema, std::string_view cpp_namespace,
                         bool has_strong_ids = false);

}  // namespace monotable::toolkit::generate
