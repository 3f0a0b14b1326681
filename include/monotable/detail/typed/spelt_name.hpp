#pragma once

#include <cstddef>
#include <string_view>

namespace monotable::detail {

/// A name as a template's argument, which a compiler then prints in its message.
template <std::size_t Size>
struct spelt_name {
  constexpr explicit spelt_name(std::string_view name) { name.copy(text, Size); }

  char text[Size + 1]{};  // NOLINT(modernize-avoid-c-arrays): this is printed as a string.
};

}  // namespace monotable::detail
