#pragma once

#include "toolkit/generate/cpp/cpp_structs.hpp"

namespace monotable::toolkit::generate {

struct struct_declarations {
  /// The `#include` lines for the user's own types.
  std::string includes;
  /// It starts and ends inside the namespace.
  std::string text;
};

/// Declares the structs, with their enums, ids and traits, whose names it takes in `scope`.
struct_declarations declare_structs(const cpp_structs& structs, cpp_scope& scope,
                                    std::string_view cpp_namespace);

}  // namespace monotable::toolkit::generate
