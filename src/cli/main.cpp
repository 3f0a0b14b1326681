#include <csignal>
#include <filesystem>

#include "cli/commands.hpp"

namespace monotable::cli {
namespace {

/// Whether the failure is one of the few whose own message says what to try.
bool has_own_advice(const error& failure, const global_options& given) {
  // Those come from this program, and not from an operation of the library.
  if (!failure.operation().empty()) return false;
  // The studio could not listen on its port.
  if (failure.code() == errc::invalid_configuration) return given.command == "studio";
  if (failure.code() != errc::table_not_found) return false;
  // Either `adopt` found no table at all, or there is no database file.
  std::error_code unknown;
  return given.command == "adopt" ||
         (!given.local_file.empty() && !std::filesystem::exists(given.local_file, unknown));
}

/// What to try, where the library's own message cannot know.
std::string_view advice_for(const error& failure, const global_options& given) {
  switch (failure.code()) {
    case errc::table_not_found:
      if (given.command == "copy")
        return "\nBoth tables must exist. Check their names and regions, or make the destination "
               "with `monotable table create`.";
      return "\nCheck --table and --region, or create it with `monotable table create`.";
    case errc::no_credentials:
    case errc::invalid_configuration: return "\nTo work without AWS, give --local FILE.";
    case errc::cancelled:
      return failure.operation() == "migrate" ? "\nRun it again to go on from where it stopped."
                                              : "";
    case errc::stale_revision: return "\nGet the item again, or use `monotable update`.";
    default: return {};
  }
}

outcome explain(const error& failure, const global_options& given) {
  // A list of faults reads better with its code on the first line.
  std::string message = failure.message();
  if (const std::size_t line_end = failure.cause().find('\n');
      line_end != std::string::npos && failure.operation().empty()) {
    message = concat(failure.cause().substr(0, line_end), " [", to_string(failure.code()), "]",
                     failure.cause().substr(line_end));
  }
  report_error(concat(message, has_own_advice(failure, given) ? "" : advice_for(failure, given)));
  if (failure.code() == errc::cancelled) return outcome::interrupted;
  return failure.code() == errc::invalid_command ? outcome::wrong_usage : outcome::failure;
}

outcome run_program(int argc, char** argv) {
  command_line line;
  try {
    add_setup_commands(line);
    add_design_commands(line);
    add_studio_commands(line);
    add_table_commands(line);
    add_item_commands(line);
    add_read_commands(line);
    add_many_item_commands(line);
    add_import_commands(line);
    add_export_commands(line);
    add_backup_commands(line);
    add_migrate_commands(line);
    add_audit_commands(line);
    add_watch_commands(line);
    add_generate_commands(line);
    add_keyring_commands(line);
    add_adopt_commands(line);
    add_selftest_commands(line);
    const outcome status = line.run(argc, argv);
    flush_output();
    return status;
  } catch (const output_closed&) {
    return outcome::success;
  } catch (const exception& failure) {
    return explain(failure.error(), line.given);
  } catch (const std::filesystem::filesystem_error& failure) {
    return explain(
        {errc::file_failed, concat(failure.path1().string(), ": ", failure.code().message())},
        line.given);
  }
}

}  // namespace
}  // namespace monotable::cli

int main(int argc, char** argv) try {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  return static_cast<int>(monotable::cli::run_program(argc, argv));
} catch (const std::exception& failure) {
  monotable::cli::report_error(failure.what());
  return 1;
}
