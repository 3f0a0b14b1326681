#pragma once

#include <array>
#include <chrono>
#include <string>
#include <string_view>

#include "monotable/value/result.hpp"

namespace monotable {

using timestamp = std::chrono::sys_time<std::chrono::milliseconds>;

timestamp now();

/// "2027-01-02T03:04:05.000Z". Throws `monotable::exception` outside the years 0000 to 9999.
std::string to_iso8601(timestamp time);

/// Reads a date, or a date and time with an optional fraction and zone; no zone means UTC.
/// Digits finer than a millisecond are an error unless they are zero.
result<timestamp> parse_iso8601(std::string_view text);

namespace detail {
/// `to_iso8601` with no allocation.
std::array<char, 24> iso8601_characters(timestamp time);
}  // namespace detail

}  // namespace monotable
