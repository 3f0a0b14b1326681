#pragma once

// AWS's standard retry mode.

#include <atomic>
#include <chrono>
#include <cstdint>
#include <string_view>

#include "monotable/error.hpp"

namespace monotable::detail {

/// Stops a client from multiplying its load while most requests fail.
class retry_quota {
 public:
  static constexpr int transient_cost = 14;
  static constexpr int throttled_cost = 5;

  bool try_spend(int cost);
  void refund(int amount);

 private:
  static constexpr int capacity = 500;
  std::atomic<int> tokens_ = capacity;
};

inline constexpr std::chrono::milliseconds transient_base(25);
inline constexpr std::chrono::milliseconds throttled_base(1000);
inline constexpr std::chrono::milliseconds conflict_base(4);
inline constexpr std::chrono::milliseconds longest_backoff(20'000);
inline constexpr std::chrono::milliseconds longest_conflict_backoff(1000);

/// `delay` doubled so many times. It stops after 20, so that the result cannot overflow.
std::chrono::milliseconds doubled_delay(std::chrono::milliseconds delay, int times);

/// Any time from none up to `longest`.
std::chrono::milliseconds random_delay(std::chrono::milliseconds longest);

class carrier;

/// A random wait of up to `base` doubled `retry` times, and at most `longest`.
std::chrono::milliseconds backoff(carrier& world, std::chrono::milliseconds base, int retry,
                                  std::chrono::milliseconds longest = longest_backoff);

enum class failure_class : std::uint8_t {
  /// Trying again would not help.
  final,
  /// A condition failed, or a transaction was cancelled. The caller must look at why.
  refused,
  throttled,
  /// It met another transaction, and did not run.
  conflict,
  /// An earlier attempt under the same token is still running.
  in_progress,
  /// It did not run.
  transient,
  /// It may have run.
  ambiguous,
};

struct classified_failure {
  failure_class kind;
  errc code;
};

/// By the HTTP status and the short name in `__type`.
classified_failure classify(int status, std::string_view type);

}  // namespace monotable::detail
