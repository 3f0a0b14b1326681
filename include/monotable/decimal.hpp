#pragma once

// Exact numbers, as DynamoDB stores them.

#include <array>
#include <compare>
#include <concepts>
#include <cstdint>
#include <iosfwd>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

#include "monotable/detail/value/integer.hpp"
#include "monotable/result.hpp"

namespace monotable {

/// An exact number with DynamoDB's range: 38 significant digits, and zero or a magnitude from
/// 1e-130 to below 1e126. The default is zero.
///
/// Errors: nothing is ever rounded. Constructors and arithmetic throw `monotable::exception` with
/// `invalid_value` when the exact answer does not fit.
class decimal {
 public:
  static constexpr int max_digits = 38;

  constexpr decimal() = default;

  template <detail::integer Integer>
  decimal(Integer number) {
    if constexpr (std::is_signed_v<Integer>) {
      assign(std::int64_t{number});
    } else {
      assign(std::uint64_t{number});
    }
  }

  /// These make the shortest decimal that reads back as `number`, so 0.1 is exactly 0.1. They throw
  /// for NaN and infinity.
  explicit decimal(float number);
  explicit decimal(double number);
  explicit decimal(long double number);
  /// Reads a number as `parse` does, but throws its error.
  explicit decimal(std::string_view text);

  /// Reads a number in any form that DynamoDB accepts, such as "-12.5", "+5", ".5", "5." or "1e-7".
  ///
  /// Errors: it gives `invalid_value` if the text is not a number, or the number does not fit.
  static result<decimal> parse(std::string_view text);

  /// Returns the number in plain notation with no needless zeros, as DynamoDB replies.
  [[nodiscard]] std::string to_string() const;
  /// Room for the longest text: a sign, "0.", 129 zeros and the digits.
  using text_buffer = std::array<char, 132 + max_digits>;
  /// Returns the same text with no allocation. It lies in `buffer`.
  [[nodiscard]] std::string_view to_text(text_buffer& buffer) const;
  /// Returns the nearest `double`, which may lose digits.
  [[nodiscard]] double to_double() const;
  /// Returns the number as an integer, or nothing if it has a fraction or is out of range.
  [[nodiscard]] std::optional<std::int64_t> to_int64() const;

  [[nodiscard]] bool is_zero() const { return size_ == 0; }
  [[nodiscard]] bool is_negative() const { return negative_; }
  [[nodiscard]] bool is_integer() const { return size_ <= exponent_ + 1; }

  /// Returns the significant digits. The magnitude is `d.ddd` times ten to the power `exponent()`.
  /// Zero has no digits.
  ///
  /// Lifetime: the view points into this object.
  [[nodiscard]] std::string_view digits() const { return {digits_.data(), size_}; }
  /// Returns the power of ten of the first digit.
  [[nodiscard]] int exponent() const { return exponent_; }

  /// The arithmetic is exact, and there is no division.
  friend decimal operator-(decimal number);
  friend decimal operator+(const decimal& left, const decimal& right);
  friend decimal operator-(const decimal& left, const decimal& right) { return left + -right; }
  friend decimal operator*(const decimal& left, const decimal& right);
  decimal& operator+=(const decimal& other) { return *this = *this + other; }
  decimal& operator-=(const decimal& other) { return *this = *this - other; }
  decimal& operator*=(const decimal& other) { return *this = *this * other; }

  /// Numbers compare by value, so 1.50 equals 1.5.
  friend bool operator==(const decimal& left, const decimal& right) = default;
  friend std::strong_ordering operator<=>(const decimal& left, const decimal& right);
  /// Writes what `to_string` returns.
  friend std::ostream& operator<<(std::ostream& out, const decimal& number);

 private:
  void assign(std::int64_t number);
  void assign(std::uint64_t number);
  /// Returns what is wrong with `text`, or null.
  const char* read(std::string_view text);

  std::array<char, max_digits> digits_{};  // Zero-filled past size_, so that == is memberwise.
  std::uint8_t size_ = 0;
  bool negative_ = false;
  std::int16_t exponent_ = 0;
};

}  // namespace monotable
