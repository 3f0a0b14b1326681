#include "transport/call.hpp"

#include <utility>

#include "monotable/detail/value/failure.hpp"
#include "operation/operation.hpp"

namespace monotable::detail {

namespace {

error error_of(const planned_failure& planned, const call_info& failed) {
  error failure(planned.code, "a test asked for this failure");
  details_of(failure).operation = failed.operation;
  details_of(failure).entity = failed.entity;
  return failure;
}

task<> do_nothing() { co_return; }

}  // namespace

call::call(const service_access& service, event_loop& loop, command_ref command, result_sink& sink,
           const call_options& options, const std::optional<std::string>& tenant)
    : loop_carrier(service, loop, options),
      command_(command),
      sink_(sink),
      used_(options.used()),
      session_(*this, service.operations, used_ != nullptr || service.options.on_call),
      label_(options.label()),
      context_(options.context()) {
  session_.tenant = tenant;
  if (service.options.on_start) service.options.on_start(info());
  if (!service.planned_failures.empty()) planned_ = service.planned_failures.take(info());
}

call_info call::info() {
  if (!described_) described_ = label_of(command_);
  const command_label& is = *described_;
  const std::string_view table_name = is.home != nullptr ? session_.context.name_of(*is.home) : "";
  return {is.operation, is.entity, is.index, table_name, label_, &context_};
}

void call::begin(bool lazy) {
  const keyring_scope keys(service().operations.keys.get());
  session_.lazy = lazy;
  const bool is_held_back = planned_ && !planned_->is_applied;
  operation_.emplace(is_held_back ? do_nothing() : start_operation(session_, command_, sink_));
}

void call::resume() {
  const keyring_scope keys(service().operations.keys.get());
  std::exchange(session_.paused, {}).resume();
}

void call::note_attempt(std::string_view operation, const reply& answer,
                        std::string_view aws_type) {
  if (!service().options.on_request) return;
  service().options.on_request(
      {info(), operation, answer.latency, answer.status, aws_type, answer.request_id});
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
  if (planned_ && !failure) failure = error_of(*planned_, info());
  report_usage();
  if (service().options.on_call) {
    service().options.on_call({info(), age(), reported_, failure ? &*failure : nullptr});
  }
  return failure;
}

}  // namespace monotable::detail
