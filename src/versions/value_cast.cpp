#include "versions/value_cast.hpp"

#include <algorithm>
#include <cmath>

#include "monotable/detail/value/exact_time.hpp"
#include "monotable/detail/value/failure.hpp"
#include "schema/key_part_text.hpp"
#include "value/attempt.hpp"
#include "value/text.hpp"

namespace monotable::detail {
namespace {

[[noreturn]] void fail_cast(const value& plain, std::string_view wanted) {
  constexpr std::size_t most_shown = 60;
  std::string shown = to_string(plain);
  if (shown.size() > most_shown) shown = concat("a value of type ", to_string(plain.type()));
  fail(errc::invalid_value, concat(shown, " cannot become ", wanted));
}

value cast_to_text(const value& plain) {
  if (plain.type() != value_type::binary) return plain_text(plain);
  const std::string_view text = as_text(plain.as_binary());
  require_utf8(text);
  return text;
}

value cast_to_number(const value& plain) {
  if (plain.type() == value_type::number) return plain;
  if (plain.type() == value_type::boolean) return plain.as_bool() ? 1 : 0;
  const auto number = attempt([&plain] { return decimal(trim(plain.as_string())); });
  if (!number) fail_cast(plain, "a number");
  return *number;
}

value cast_to_flag(const value& plain) {
  const std::string word = to_lower(trim(plain_text(plain)));
  if (word == "true" || word == "yes" || word == "1") return true;
  if (word == "false" || word == "no" || word == "0") return false;
  fail_cast(plain, "true or false");
}

/// Decimals have no division, so this takes a quotient that a double suggests, and proves it.
decimal exact_quotient(const decimal& number, const decimal& factor) {
  const auto is_quotient = [&](const result<decimal>& candidate) {
    return candidate && attempt([&] { return *candidate * factor == number; }).value_or(false);
  };
  const auto by_inverse = attempt([&] { return number * decimal(1 / factor.to_double()); });
  if (is_quotient(by_inverse)) return *by_inverse;
  // A double's quotient is off in its last digits, which fewer decimals round away.
  constexpr int most_decimals = 15;
  decimal unit = 1;
  for (int decimals = 0; decimals <= most_decimals; ++decimals) {
    const auto rounded = attempt([&] {
      return decimal(std::round(number.to_double() / factor.to_double() / unit.to_double())) * unit;
    });
    if (is_quotient(rounded)) return *rounded;
    unit *= decimal("0.1");
  }
  fail(errc::invalid_value,
       concat(number.to_string(), " cannot be divided by ", factor.to_string(), " exactly"));
}

value replaced(const value_change& change, const value& plain, crossing way) {
  if (change.replacements.empty()) return plain;
  const std::string text = plain_text(plain);
  if (way == crossing::forward) {
    const auto found = change.replacements.find(text);
    return found != change.replacements.end() ? value(found->second) : plain;
  }
  const auto gives_text = [&text](const auto& entry) { return entry.second == text; };
  if (std::ranges::count_if(change.replacements, gives_text) != 1) return plain;
  return std::ranges::find_if(change.replacements, gives_text)->first;
}

}  // namespace

std::optional<field_kind> scalar_kind_of(const value& plain) {
  switch (plain.type()) {
    case value_type::string: return field_kind::string;
    case value_type::number: return field_kind::decimal;
    case value_type::boolean: return field_kind::boolean;
    case value_type::binary: return field_kind::binary;
    default: return std::nullopt;
  }
}

value cast_scalar(const value& plain, field_kind kind) {
  if (!scalar_kind_of(plain)) fail_cast(plain, "a single value");
  if (is_number(kind)) return cast_to_number(plain);
  if (kind == field_kind::boolean) return cast_to_flag(plain);
  if (kind == field_kind::binary)
    return plain.type() == value_type::binary ? plain : value(as_bytes(plain_text(plain)));
  value text = cast_to_text(plain);
  if (kind != field_kind::timestamp) return text;
  const auto time = parse_exact_time(text.as_string());
  if (!time) fail_cast(plain, "a time");
  constexpr std::size_t all_decimals = 9;
  return exact_time_text(*time, all_decimals);
}

value apply_change(const value_change& change, const value& plain, crossing way) {
  if (!change.factor) return replaced(change, plain, way);
  if (way == crossing::forward)
    return replaced(change, cast_to_number(plain).as_number() * *change.factor, way);
  return exact_quotient(cast_to_number(replaced(change, plain, way)).as_number(), *change.factor);
}

}  // namespace monotable::detail
