#pragma once

#include <string>
#include <string_view>
#include <type_traits>

#include "monotable/result.hpp"

namespace monotable::detail {

/// Runs `work`, and returns its failure instead of throwing it.
template <class Work>
auto attempt(const Work& work) -> result<decltype(work())> {
  try {
    if constexpr (std::is_void_v<decltype(work())>) {
      work();
      return {};
    } else {
      return work();
    }
  } catch (const exception& failure) {
    return failure.error();
  }
}

/// Runs `work`, and blames its failure on the field `name`.
template <class Work>
decltype(auto) within(std::string_view name, const Work& work) {
  try {
    return work();
  } catch (const exception& failure) {
    fail_within(name, failure);
  }
}

/// The same for the element of a list.
template <class Work>
decltype(auto) within_element(std::size_t position, const Work& work) {
  try {
    return work();
  } catch (const exception& failure) {
    fail_within("[" + std::to_string(position) + "]", failure);
  }
}

}  // namespace monotable::detail
