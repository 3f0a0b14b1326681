#pragma once

#include <atomic>
#include <mutex>
#include <optional>
#include <vector>

#include "monotable/call_report.hpp"
#include "monotable/faults.hpp"

namespace monotable::detail {

/// The calls that a test has chosen to fail. Any thread may use it.
class failure_plan {
 public:
  void add(planned_failure failure);
  [[nodiscard]] bool empty() const { return !has_any_; }
  /// Counts the call, and returns its failure if one is due.
  std::optional<planned_failure> take(const call_info& call);

 private:
  std::mutex mutex_;
  std::vector<planned_failure> planned_;
  std::atomic<bool> has_any_ = false;
};

}  // namespace monotable::detail
