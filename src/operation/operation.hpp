#pragma once

#include <string>
#include <string_view>

#include "monotable/detail/operation/command_ref.hpp"
#include "monotable/request.hpp"
#include "monotable/result.hpp"
#include "operation/session.hpp"
#include "operation/task.hpp"

namespace monotable::detail {

/// What a command is, for errors and reports.
struct command_label {
  std::string_view operation;
  /// Several entities are joined by `+`. Empty for untyped commands and mixed batches.
  std::string entity{};
  std::string_view index{};
  const table* home = nullptr;
};

command_label label_of(command_ref command);

/// Starts any command. Its failure names the operation and the entity.
task<> start_operation(session& call, command_ref command, result_sink& sink);

/// The first request that the command would send.
result<request> first_request(const operation_settings& settings, command_ref command,
                              timestamp now, std::optional<std::string> tenant = {});

}  // namespace monotable::detail
