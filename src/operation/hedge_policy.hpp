#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string_view>

namespace monotable::detail {

/// Decides when a read is slow enough to be sent again. Any thread may use it, and none waits.
class hedge_policy {
 public:
  using duration = std::chrono::microseconds;

  /// How long a request may take before it is copied. Nothing if it never is to be: it is no read,
  /// or too few like it have been timed.
  [[nodiscard]] std::optional<duration> patience_for(std::string_view operation) const;
  void note_latency(std::string_view operation, duration latency);
  void note_throttling(std::chrono::milliseconds steady_time);
  /// Takes one copy from the budget, if that has one and nothing was throttled lately.
  bool try_spend(std::chrono::milliseconds steady_time);

 private:
  struct history {
    std::string_view operation;
    /// In microseconds.
    std::array<std::atomic<std::int64_t>, 128> latencies{};
    std::atomic<std::size_t> count = 0;
    std::atomic<std::int64_t> patience = 0;
  };

  std::array<history, 4> histories_{{{"GetItem"}, {"BatchGetItem"}, {"Query"}, {"Scan"}}};
  /// Each read adds one.
  std::atomic<int> credit_ = 0;
  std::atomic<std::chrono::milliseconds> paused_until_{};
};

}  // namespace monotable::detail
