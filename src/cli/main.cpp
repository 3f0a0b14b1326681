#include <csignal>
#include <filesystem>
#include <map>

#include "cli/commands.hpp"

namespace monotable::cli {
namespace {

outcome dispatch(workspace& work) {
  const std::map<std::string_view, outcome (*)(workspace&)> commands{
      {"init", run_init},
      {"local", run_local},
      {"table create", run_table},
      {"table delete", run_table},
      {"generate cpp", run_generate_cpp},
      {"create", run_write},
      {"put", run_write},
      {"update", run_write},
      {"delete", run_write},
      {"get", run_get},
      {"query", run_read},
      {"scan", run_read},
      {"import", run_import},
      {"export", run_export}};
  return commands.at(work.given.command)(work);
}

/// What to try, where the library's own message cannot know.
std::string_view advice_for(errc code) {
  switch (code) {
    case errc::table_not_found:
      return "\nCheck --table and --region, or create it with `monotable table create`.";
    case errc::no_credentials:
    case errc::invalid_configuration: return "\nTo work without AWS, give --local FILE.";
    case errc::stale_revision: return "\nGet the item again, or use `monotable update`.";
    default: return {};
  }
}

outcome explain(const error& failure) {
  // A list of faults reads better with its code on the first line.
  std::string message = failure.message();
  if (const std::size_t line_end = failure.cause().find('\n');
      line_end != std::string::npos && failure.operation().empty()) {
    message = concat(failure.cause().substr(0, line_end), " [", to_string(failure.code()), "]",
                     failure.cause().substr(line_end));
  }
  report_error(concat(message, failure.cause().find("monotable ") == std::string::npos
                                   ? advice_for(failure.code())
                                   : ""));
  if (failure.code() == errc::cancelled) return outcome::interrupted;
  return failure.code() == errc::invalid_command ? outcome::wrong_usage : outcome::failure;
}

int run_program(int argc, char** argv) {
  try {
    arguments given;
    const std::optional<int> finished = parse_arguments(argc, argv, given);
    workspace work(given);
    const int status = finished ? *finished : static_cast<int>(dispatch(work));
    flush_output();
    return status;
  } catch (const output_closed&) {
    return static_cast<int>(outcome::success);
  } catch (const exception& failure) {
    return static_cast<int>(explain(failure.error()));
  } catch (const std::filesystem::filesystem_error& failure) {
    return static_cast<int>(explain(
        {errc::file_failed, concat(failure.path1().string(), ": ", failure.code().message())}));
  }
}

}  // namespace
}  // namespace monotable::cli

int main(int argc, char** argv) try {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  return monotable::cli::run_program(argc, argv);
} catch (const std::exception& failure) {
  monotable::cli::report_error(failure.what());
  return 1;
}
