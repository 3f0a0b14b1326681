#pragma once

#include <cstdint>
#include <string>

#include "monotable/value/timestamp.hpp"

namespace monotable {

enum class id_kind : std::uint8_t {
  /// 26 characters that sort by time. Within a process, ids of one millisecond rise too.
  ulid,
  /// 27 characters that sort by second.
  ksuid,
  uuid_v4,
  /// Sorts by millisecond.
  uuid_v7,
};

/// Safe to call from any thread.
std::string generate_id(id_kind kind, timestamp time = now());

namespace detail {
/// An id that is the same whenever `seed` and `number` are. Where the kind sorts by time, these
/// sort by `number`, before any generated one.
std::string derive_id(id_kind kind, std::string_view seed, std::uint32_t number);
}  // namespace detail

}  // namespace monotable
