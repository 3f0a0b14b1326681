#include "wire/plain_json.hpp"

#include <simdjson.h>

#include <algorithm>

#include "value/attempt.hpp"
#include "value/text.hpp"

namespace monotable::detail {
namespace {

namespace ondemand = simdjson::ondemand;

constexpr int max_depth = 64;

bool is_json_number(std::string_view text) {
  const auto take_one_of = [&text](std::string_view choices) {
    const bool is_next = !text.empty() && choices.contains(text.front());
    if (is_next) text.remove_prefix(1);
    return is_next;
  };
  const auto take_digits = [&text] {
    const auto count =
        static_cast<std::size_t>(std::ranges::find_if_not(text, is_digit) - text.begin());
    text.remove_prefix(count);
    return count > 0;
  };
  take_one_of("-");
  if (!take_one_of("0") && !take_digits()) return false;
  if (take_one_of(".") && !take_digits()) return false;
  if (!take_one_of("eE")) return text.empty();
  take_one_of("+-");
  return take_digits() && text.empty();
}

/// The error does not quote the number, which may be for an encrypted field.
decimal number_from(std::string_view text) {
  if (!is_json_number(text)) fail(errc::invalid_value, "this is not a number as JSON writes one");
  const result<decimal> number = decimal::parse(text);
  if (!number)
    fail(errc::invalid_value,
         "the number has more than 38 digits, or is outside DynamoDB's range of 1e-130 to 1e126");
  return *number;
}

/// This uses simdjson's On-Demand interface, because the other one turns a number into a double and
/// so loses digits.
value read(ondemand::value json, int depth) {
  if (depth > max_depth) fail(errc::invalid_value, "the JSON is nested more than 64 levels deep");
  switch (json.type().value()) {
    case ondemand::json_type::string: return json.get_string().value();
    case ondemand::json_type::boolean: return json.get_bool().value();
    case ondemand::json_type::number: return number_from(trim(json.raw_json_token()));
    case ondemand::json_type::array: {
      list elements;
      for (auto element : json.get_array())
        elements.push_back(
            within_element(elements.size(), [&] { return read(element.value(), depth + 1); }));
      return elements;
    }
    case ondemand::json_type::object: {
      item members;
      for (auto member : json.get_object()) {
        const std::string_view name = member.unescaped_key();
        if (!members.emplace(name, within(name, [&] { return read(member.value(), depth + 1); }))
                 .second)
          fail(errc::invalid_value, "the JSON has this key twice", name);
      }
      return members;
    }
    default:
      if (trim(json.raw_json_token()) != "null")
        throw simdjson::simdjson_error(simdjson::N_ATOM_ERROR);
      return {};
  }
}

}  // namespace

value parse_plain_json(std::string_view text) try {
  thread_local ondemand::parser parser;
  thread_local std::string wrapped;
  // The text is wrapped in an array. A lone scalar can then be read like any other value, and a
  // second value after the first shows up as a second element.
  wrapped.reserve(text.size() + 2 + simdjson::SIMDJSON_PADDING);
  wrapped.assign("[").append(text).append("]");
  ondemand::document document = parser.iterate(wrapped.data(), wrapped.size(), wrapped.capacity());
  std::optional<value> only;
  for (auto element : document.get_array()) {
    if (only) fail(errc::invalid_value, "the text is not one JSON value");
    only = read(element.value(), 1);
  }
  if (!only || document.current_location().error() != simdjson::OUT_OF_BOUNDS)
    fail(errc::invalid_value, "the text is not one JSON value");
  return std::move(*only);
} catch (const simdjson::simdjson_error& malformed) {
  fail(errc::invalid_value, malformed.error() == simdjson::UTF8_ERROR
                                ? "the text is not valid UTF-8"
                                : "the text is not well-formed JSON");
}

}  // namespace monotable::detail
