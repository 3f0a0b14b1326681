#include "operation/hedge_policy.hpp"

#include <algorithm>
#include <vector>

namespace monotable::detail {
namespace {

constexpr int reads_for_each_copy = 20;
constexpr int most_credit = 20 * reads_for_each_copy;
/// The patience is worked out again after this many reads.
constexpr std::size_t reads_between_estimates = 32;
constexpr std::chrono::seconds pause_after_throttling(10);

}  // namespace

std::optional<hedge_policy::duration> hedge_policy::patience_for(std::string_view operation) const {
  const auto* const found = std::ranges::find(histories_, operation, &history::operation);
  if (found == histories_.end() || found->patience == 0) return std::nullopt;
  return duration(found->patience);
}

void hedge_policy::note_latency(std::string_view operation, duration latency) {
  auto* const found = std::ranges::find(histories_, operation, &history::operation);
  if (found == histories_.end()) return;
  if (credit_ < most_credit) ++credit_;
  const std::size_t count = ++found->count;
  found->latencies[(count - 1) % found->latencies.size()].store(latency.count(),
                                                                std::memory_order_relaxed);
  if (count % reads_between_estimates != 0) return;

  std::vector<std::int64_t> recent(
      found->latencies.begin(),
      found->latencies.begin() + std::min(count, found->latencies.size()));
  const auto percentile_95 = recent.begin() + (std::ssize(recent) * 95 / 100) - 1;
  std::ranges::nth_element(recent, percentile_95);
  // The margin saves the budget for the reads that a copy can beat.
  found->patience = *percentile_95 + std::max<std::int64_t>(*percentile_95 / 4, 500);
}

void hedge_policy::note_throttling(std::chrono::milliseconds steady_time) {
  paused_until_ = steady_time + pause_after_throttling;
}

bool hedge_policy::try_spend(std::chrono::milliseconds steady_time) {
  if (steady_time < paused_until_.load()) return false;
  int credit = credit_;
  while (credit >= reads_for_each_copy) {
    if (credit_.compare_exchange_weak(credit, credit - reads_for_each_copy)) return true;
  }
  return false;
}

}  // namespace monotable::detail
