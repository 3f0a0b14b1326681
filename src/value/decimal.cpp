#include "monotable/decimal.hpp"

#include "value/text.hpp"

#include <algorithm>
#include <charconv>
#include <ostream>
#include <vector>

namespace monotable {
namespace {

constexpr int min_exponent = -130;
constexpr int max_exponent = 125;
constexpr const char* not_a_number = "is not a number";

template <class Number>
decimal from_shortest_text(Number number) {
  std::array<char, 48> text{};
  char* end = std::to_chars(text.data(), text.data() + text.size(), number).ptr;
  return decimal(std::string_view(text.data(), end));
}

error refusal_of(std::string_view text, const char* problem) {
  return {errc::invalid_value, detail::concat("'", text.substr(0, 60), "' ", problem)};
}

/// Removes a leading sign and says whether it was a minus.
bool take_sign(std::string_view& text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  return negative;
}

std::optional<std::int64_t> read_exponent(std::string_view text) {
  // A larger exponent is held at this, so that it cannot overflow and is still refused.
  constexpr std::int64_t beyond_any_range = 1'000'000'000'000;
  const bool negative = take_sign(text);
  if (text.empty() || !std::ranges::all_of(text, detail::is_digit)) return std::nullopt;
  std::int64_t magnitude = 0;
  for (const char c : text) magnitude = std::min((magnitude * 10) + (c - '0'), beyond_any_range);
  return negative ? -magnitude : magnitude;
}

/// The power of ten that the number's last significant digit counts.
int lowest_power(const decimal& number) {
  return number.exponent() + 1 - static_cast<int>(number.digits().size());
}

/// Does the carrying of long addition or multiplication. `columns[i]` counts tens to the power
/// `lowest + i`. A column may be negative or above nine, but their total must not be negative.
decimal from_columns(const std::vector<int>& columns, int lowest, bool negative) {
  std::string text;
  int carry = 0;
  for (const int column : columns) {
    const int digit = (((column + carry) % 10) + 10) % 10;
    carry = (column + carry - digit) / 10;
    text += static_cast<char>('0' + digit);
  }
  if (negative) text += '-';
  std::ranges::reverse(text);
  return decimal(text + "e" + std::to_string(lowest));
}

std::strong_ordering compare_magnitudes(const decimal& left, const decimal& right) {
  // Zero has no digits, so it is less than any number that has some.
  if (left.is_zero() || right.is_zero()) return left.digits().size() <=> right.digits().size();
  if (left.exponent() != right.exponent()) return left.exponent() <=> right.exponent();
  return left.digits() <=> right.digits();
}

}  // namespace

decimal::decimal(float number) : decimal(from_shortest_text(number)) {}
decimal::decimal(double number) : decimal(from_shortest_text(number)) {}
decimal::decimal(long double number) : decimal(from_shortest_text(number)) {}

decimal::decimal(std::string_view text) {
  if (const char* problem = read(text)) throw exception(refusal_of(text, problem));
}

void decimal::assign(std::int64_t number) {
  // The least int64 has no positive counterpart, so the number is negated as an unsigned one.
  const auto as_unsigned = static_cast<std::uint64_t>(number);
  assign(number < 0 ? 0 - as_unsigned : as_unsigned);
  negative_ = number < 0;
}

void decimal::assign(std::uint64_t number) {
  if (number == 0) return;
  const char* end = std::to_chars(digits_.data(), digits_.data() + max_digits, number).ptr;
  size_ = static_cast<std::uint8_t>(end - digits_.data());
  exponent_ = static_cast<std::int16_t>(size_ - 1);
  while (digits_[size_ - 1] == '0') {
    --size_;
    digits_[size_] = 0;
  }
}

const char* decimal::read(std::string_view text) {
  const bool negative = take_sign(text);
  const auto take_digits = [&text] {
    const std::string_view digits(text.begin(), std::ranges::find_if_not(text, detail::is_digit));
    text.remove_prefix(digits.size());
    return digits;
  };
  std::string_view whole = take_digits();
  std::string_view fraction;
  if (text.starts_with('.')) {
    text.remove_prefix(1);
    fraction = take_digits();
  }
  if (whole.empty() && fraction.empty()) return not_a_number;
  if (!text.empty() && text.front() != 'e' && text.front() != 'E') return not_a_number;

  // Zeros at either end are not significant.
  while (whole.starts_with('0')) whole.remove_prefix(1);
  std::int64_t exponent = std::ssize(whole) - 1;
  for (; whole.empty() && fraction.starts_with('0'); --exponent) fraction.remove_prefix(1);
  while (fraction.ends_with('0')) fraction.remove_suffix(1);
  while (fraction.empty() && whole.ends_with('0')) whole.remove_suffix(1);
  if (whole.size() + fraction.size() > max_digits) return "has more than 38 significant digits";
  std::ranges::copy(fraction, std::ranges::copy(whole, digits_.begin()).out);
  size_ = static_cast<std::uint8_t>(whole.size() + fraction.size());

  const auto shift = text.empty() ? 0 : read_exponent(text.substr(1));
  if (!shift) return not_a_number;
  if (size_ == 0) return nullptr;

  exponent += *shift;
  if (exponent < min_exponent || exponent > max_exponent) {
    return "is outside DynamoDB's range of 1e-130 to 9.9e125";
  }
  exponent_ = static_cast<std::int16_t>(exponent);
  negative_ = negative;
  return nullptr;
}

result<decimal> decimal::parse(std::string_view text) {
  decimal number;
  if (const char* problem = number.read(text)) return refusal_of(text, problem);
  return number;
}

std::string_view decimal::to_text(text_buffer& buffer) const {
  if (is_zero()) return "0";
  char* end = buffer.data();
  const auto append = [&end](std::string_view part) { end = std::ranges::copy(part, end).out; };
  const auto whole = static_cast<std::size_t>(std::max(exponent_ + 1, 0));
  if (negative_) append("-");
  if (exponent_ < 0) {
    append("0.");
    end = std::fill_n(end, -exponent_ - 1, '0');
    append(digits());
  } else if (whole < size_) {
    append(digits().substr(0, whole));
    append(".");
    append(digits().substr(whole));
  } else {
    append(digits());
    end = std::fill_n(end, whole - size_, '0');
  }
  return {buffer.data(), end};
}

std::string decimal::to_string() const {
  text_buffer buffer;
  return std::string(to_text(buffer));
}

double decimal::to_double() const {
  text_buffer buffer;
  const std::string_view text = to_text(buffer);
  double number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

std::optional<std::int64_t> decimal::to_int64() const {
  text_buffer buffer;
  const std::string_view text = to_text(buffer);
  std::int64_t number = 0;
  const auto status = std::from_chars(text.data(), text.data() + text.size(), number).ec;
  return is_integer() && status == std::errc{} ? std::optional(number) : std::nullopt;
}

decimal operator-(decimal number) {
  number.negative_ = !number.negative_ && !number.is_zero();
  return number;
}

decimal operator+(const decimal& left, const decimal& right) {
  const bool left_leads = compare_magnitudes(left, right) >= 0;
  const decimal& larger = left_leads ? left : right;
  const decimal& smaller = left_leads ? right : left;
  if (smaller.is_zero()) return larger;

  const int lowest = std::min(lowest_power(left), lowest_power(right));
  std::vector<int> columns(static_cast<std::size_t>(larger.exponent() + 2 - lowest));
  for (const decimal* term : {&larger, &smaller}) {
    const int sign = term->negative_ == larger.negative_ ? 1 : -1;
    auto column = static_cast<std::size_t>(term->exponent() - lowest);
    for (const char digit : term->digits()) {
      columns[column] += sign * (digit - '0');
      --column;
    }
  }
  return from_columns(columns, lowest, larger.negative_);
}

decimal operator*(const decimal& left, const decimal& right) {
  if (left.is_zero() || right.is_zero()) return {};
  std::vector<int> columns(std::size_t{left.size_} + right.size_);
  for (std::size_t i = 0; i < left.size_; ++i) {
    for (std::size_t j = 0; j < right.size_; ++j) {
      columns[columns.size() - 2 - i - j] += (left.digits_[i] - '0') * (right.digits_[j] - '0');
    }
  }
  return from_columns(columns, lowest_power(left) + lowest_power(right),
                      left.negative_ != right.negative_);
}

std::strong_ordering operator<=>(const decimal& left, const decimal& right) {
  if (left.negative_ != right.negative_)
    return left.negative_ ? std::strong_ordering::less : std::strong_ordering::greater;
  // Of two negative numbers, the one with the greater magnitude is the lesser.
  const decimal& first = left.negative_ ? right : left;
  const decimal& second = left.negative_ ? left : right;
  return compare_magnitudes(first, second);
}

std::ostream& operator<<(std::ostream& out, const decimal& number) {
  return out << number.to_string();
}

}  // namespace monotable
