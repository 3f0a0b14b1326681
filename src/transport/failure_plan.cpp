#include "transport/failure_plan.hpp"

namespace monotable::detail {

void failure_plan::add(planned_failure failure) {
  const std::scoped_lock lock(mutex_);
  planned_.push_back(std::move(failure));
  has_any_ = true;
}

std::optional<planned_failure> failure_plan::take(const call_info& call) {
  const auto matches = [](const std::string& wanted, std::string_view found) {
    return wanted.empty() || wanted == found;
  };
  const std::scoped_lock lock(mutex_);
  auto due = planned_.end();
  for (auto one = planned_.begin(); one != planned_.end(); ++one) {
    if (!matches(one->operation, call.operation) || !matches(one->entity, call.entity) ||
        !matches(one->label, call.label))
      continue;
    if (one->skip > 0) {
      --one->skip;
    } else if (due == planned_.end()) {
      due = one;
    }
  }
  if (due == planned_.end()) return std::nullopt;
  planned_failure failure = std::move(*due);
  planned_.erase(due);
  has_any_ = !planned_.empty();
  return failure;
}

}  // namespace monotable::detail
