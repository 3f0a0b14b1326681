#pragma once

#include <memory>
#include <optional>
#include <stop_token>

#include "cli/arguments.hpp"
#include "cli/terminal.hpp"

namespace monotable::cli {

/// The exit codes.
enum class outcome : std::uint8_t { success = 0, failure = 1, wrong_usage = 2, interrupted = 130 };

/// What a command works with. The schema and the client are got only when they are first needed.
class workspace {
 public:
  explicit workspace(const arguments& parsed) : given(parsed) {}

  const schema_file& schema();
  const std::shared_ptr<runtime>& client();
  /// Takes over Ctrl-C, so ask for it only once nothing more is read from the user.
  const std::stop_token& stop();
  [[nodiscard]] std::string table_name();

  /// Runs a command, or throws. With --dry-run it shows the first request instead, and returns
  /// false.
  bool run(command_ref command, result_sink& sink);
  void show(command_ref command);
  job start_job(bool shows_progress);

  const arguments& given;
  progress_meter meter;

 private:
  std::optional<schema_file> schema_;
  std::optional<std::stop_token> stop_;
  std::shared_ptr<runtime> client_;
};

/// The engine that was installed or built with this program.
std::string bundled_engine();

}  // namespace monotable::cli
