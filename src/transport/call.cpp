#include "transport/call.hpp"

#include <utility>

#include "operation/operation.hpp"

namespace monotable::detail {

call::call(const service_access& service, event_loop& loop, command_ref command, result_sink& sink,
           const call_options& options)
    : service_(service),
      loop_(loop),
      command_(command),
      sink_(sink),
      used_(options.used()),
      started_(std::chrono::steady_clock::now()),
      limits_{options.ends(started_), options.stop()},
      wake_on_stop_(limits_.stop, waker{&loop}),
      session_(*this, service.operations, used_ != nullptr || service.options.on_call) {}

void call::begin(bool lazy) {
  session_.lazy = lazy;
  operation_.emplace(start_operation(session_, command_, sink_));
}

void call::resume() { std::exchange(session_.paused, {}).resume(); }

std::chrono::milliseconds call::elapsed() const {
  return std::chrono::floor<std::chrono::milliseconds>(std::chrono::steady_clock::now() - started_);
}

void call::report_usage() {
  const usage recent = std::exchange(session_.used, {});
  reported_ += recent;
  if (used_ != nullptr) *used_ += recent;
}

std::optional<error> call::conclude() {
  std::optional<error> failure;
  try {
    if (operation_ && operation_->done()) operation_->get();
  } catch (const exception& thrown) {
    failure = thrown.error();
  }
  report_usage();
  if (service_.options.on_call) {
    const command_label label = label_of(command_);
    const auto latency =
        std::chrono::floor<std::chrono::microseconds>(std::chrono::steady_clock::now() - started_);
    service_.options.on_call({label.operation, label.entity, label.index, latency, reported_,
                              failure ? &*failure : nullptr});
  }
  return failure;
}

}  // namespace monotable::detail
