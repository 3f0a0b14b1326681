#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <monotable/monotable.hpp>
#include <string_view>

namespace mt = monotable;

inline void require(bool holds) {
  if (!holds) std::abort();
}

/// Each fuzzer defines this. It may throw `monotable::exception`, and nothing else.
void try_input(std::string_view input);

// NOLINTNEXTLINE(misc-definitions-in-headers)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    try_input({reinterpret_cast<const char*>(data), size});
  } catch (const mt::exception& refusal) {
    require(!refusal.error().cause().empty());
  }
  return 0;
}
