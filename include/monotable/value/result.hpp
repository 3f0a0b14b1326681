#pragma once

#include <optional>
#include <type_traits>
#include <utility>

#include "monotable/value/error.hpp"

namespace monotable {

// NOLINTBEGIN(bugprone-unchecked-optional-access): a result holds exactly one of its two optionals.

/// A value or an error, shaped like `std::expected`. Every way to the value throws
/// `monotable::exception` when there is none. A temporary gives its value by value, so
/// `for (auto& x : db.run(query).value().items)` is safe.
template <class T>
class [[nodiscard]] result {
 public:
  using value_type = T;

  result(T held) : value_(std::in_place, std::move(held)) {}
  result(monotable::error failure) : error_(std::move(failure)) {}

  [[nodiscard]] bool has_value() const { return !error_; }
  explicit operator bool() const { return !error_; }

  T& value() & { return check(), *value_; }
  const T& value() const& { return check(), *value_; }  // NOLINT(modernize-use-nodiscard)
  T value() && { return check(), std::move(*value_); }

  T& operator*() & { return value(); }
  const T& operator*() const& { return value(); }
  T operator*() && { return std::move(*this).value(); }
  T* operator->() { return &value(); }
  const T* operator->() const { return &value(); }

  [[nodiscard]] T value_or(T fallback) const& { return error_ ? std::move(fallback) : *value_; }

  /// Throws `std::bad_optional_access` on a success.
  [[nodiscard]] const monotable::error& error() const& { return error_.value(); }
  [[nodiscard]] monotable::error error() && { return std::move(error_).value(); }

 private:
  void check() const {
    if (error_) detail::fail(*error_);
  }

  std::optional<T> value_;
  std::optional<monotable::error> error_;
};

template <>
class [[nodiscard]] result<void> {
 public:
  using value_type = void;

  result() = default;
  result(monotable::error failure) : error_(std::move(failure)) {}

  [[nodiscard]] bool has_value() const { return !error_; }
  explicit operator bool() const { return !error_; }

  void value() const {
    if (error_) detail::fail(*error_);
  }

  [[nodiscard]] const monotable::error& error() const& { return error_.value(); }
  [[nodiscard]] monotable::error error() && { return std::move(error_).value(); }

 private:
  std::optional<monotable::error> error_;
};

// NOLINTEND(bugprone-unchecked-optional-access)

}  // namespace monotable
