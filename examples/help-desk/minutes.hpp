#pragma once

#include <chrono>
#include <monotable/customization.hpp>

template <>
struct monotable::codec<std::chrono::minutes> {
  using stored = std::int64_t;
  static stored to_stored(std::chrono::minutes time) { return time.count(); }
  static std::chrono::minutes from_stored(stored count) { return std::chrono::minutes(count); }
};
