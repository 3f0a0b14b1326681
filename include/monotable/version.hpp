#pragma once

// The release that these headers belong to, for `#if`. The build reads its version from here.
// NOLINTBEGIN(modernize-macro-to-enum): the preprocessor cannot read an enum.
#define MONOTABLE_VERSION_MAJOR 0
#define MONOTABLE_VERSION_MINOR 2
#define MONOTABLE_VERSION_PATCH 0

/// The three as one number that rises with each release: 1.2.3 is 10203.
#define MONOTABLE_VERSION \
  ((MONOTABLE_VERSION_MAJOR * 10000) + (MONOTABLE_VERSION_MINOR * 100) + MONOTABLE_VERSION_PATCH)
// NOLINTEND(modernize-macro-to-enum)

#include <string_view>

namespace monotable {

/// The release of the library that the program is linked with, such as "0.2.0". With a shared
/// library, its patch number can differ from the headers'.
///
/// Lifetime: the text lives as long as the program.
std::string_view version();

}  // namespace monotable
