#pragma once

// The conversion from a dynamic value to a C++ type.

#include "monotable/detail/typed/binding.hpp"

namespace monotable {

/// Whether `T` is stored as the same kind of value that `Plain` is, such as a string or an integer.
template <class T, class Plain>
inline constexpr bool is_stored_like = detail::kind_of<T> == detail::kind_of<Plain>;

/// Converts a dynamic value to any type that a field can have, as reading a stored item would.
///
/// Errors: it gives `invalid_value` if the value does not fit the type, or the error of a codec's
/// `from_stored`.
template <class T>
result<T> from_value(const value& content) {
  try {
    T converted{};
    detail::bound<T>::type.read(&converted, detail::value_reader(content));
    return converted;
  } catch (const exception& failure) {
    return failure.error();
  }
}

}  // namespace monotable
