#pragma once

#include <chrono>
#include <exception>
#include <optional>

#include "monotable/detail/operation/command_ref.hpp"
#include "operation/operation.hpp"
#include "operation/task.hpp"
#include "transport/loop_carrier.hpp"

namespace monotable::detail {

/// One command, running on an event loop. Blocking, lazy and asynchronous calls are all this.
class call final : public loop_carrier {
 public:
  /// The command and the sink must outlive it.
  call(const service_access& service, event_loop& loop, command_ref command, result_sink& sink,
       const call_options& options, const std::optional<std::string>& tenant);

  /// Runs until the first wait. In a lazy call the operation pauses after each page.
  void begin(bool lazy);
  [[nodiscard]] bool is_done() const { return operation_ && operation_->done(); }
  [[nodiscard]] bool is_paused() const { return static_cast<bool>(session_.paused); }
  /// Whether it has not begun, or is paused.
  [[nodiscard]] bool is_unfinished() const { return !operation_ || is_paused(); }
  void resume();
  /// Brings the caller's `usage` up to date.
  void report_usage();

  /// Once it is done, or given up on: reports it, and returns its failure. An exception from the
  /// user's own code is thrown on.
  std::optional<error> conclude();

  void note_attempt(std::string_view operation, const reply& answer,
                    std::string_view aws_type) override;

 private:
  [[nodiscard]] call_info info();

  command_ref command_;
  result_sink& sink_;
  usage* used_;
  usage reported_;
  session session_;
  std::string label_;
  std::any context_;
  /// It is made when a hook first needs it.
  std::optional<command_label> described_;
  std::optional<planned_failure> planned_;
  std::optional<task<>> operation_;
};

}  // namespace monotable::detail
