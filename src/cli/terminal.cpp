#include "cli/terminal.hpp"

#include <fmt/core.h>
#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <iostream>
#include <thread>

#include "monotable/detail/schema/key_template.hpp"
#include "toolkit/support/files/files.hpp"
#include "toolkit/support/text/names.hpp"
#include "transport/aws_settings.hpp"

namespace monotable::cli {
namespace {

using namespace toolkit;

constexpr int interrupted = 130;

/// What the threads that print, ask and wait for signals share.
struct terminal_state {
  /// The `errno` of the first write to standard output that failed.
  std::atomic<int> output_failure = 0;
  std::atomic<bool> is_asking = false;
};

terminal_state& shared_state() {
  static terminal_state state;
  return state;
}

void note_output(bool succeeded) {
  if (!succeeded && shared_state().output_failure == 0) shared_state().output_failure = errno;
}

bool is_capable_terminal(int descriptor) {
  return isatty(descriptor) == 1 && environment("TERM") != "dumb";
}

bool shows_in_place() {
  static const bool in_place = is_capable_terminal(STDERR_FILENO);
  return in_place;
}

std::string styled(int descriptor, std::string_view style, std::string_view text) {
  return is_capable_terminal(descriptor) && environment("NO_COLOR").empty()
             ? concat("\033[", style, "m", text, "\033[0m")
             : std::string(text);
}

/// Blanks the progress line, if there is one, and writes `text` in its place.
void write_error_stream(std::string_view text, bool is_progress = false) {
  static std::size_t progress_width = 0;
  const std::string blank =
      progress_width == 0 ? "" : concat("\r", std::string(progress_width, ' '), "\r");
  progress_width = is_progress ? text.size() : 0;
  note_output(std::fflush(stdout) == 0);
  std::cerr << concat(blank, text) << std::flush;
}

std::string safe_lines(std::string_view message) {
  std::string lines;
  while (!message.empty()) {
    lines += printable(take_until(message, '\n')) + "\n";
    if (!message.empty()) message.remove_prefix(1);
  }
  return lines;
}

void check_output(bool succeeded) {
  note_output(succeeded);
  errno = shared_state().output_failure;
  if (errno != 0 && errno != EPIPE) fail_to_write("the output");
}

}  // namespace

bool output_is_closed() { return shared_state().output_failure == EPIPE; }
void stop_if_output_closed() {
  if (output_is_closed()) throw output_closed();
}

bool output_is_terminal() { return isatty(STDOUT_FILENO) == 1; }
std::string heading(std::string_view text) { return styled(STDOUT_FILENO, "1", text); }

void print(std::string_view text) {
  check_output(std::fwrite(text.data(), 1, text.size(), stdout) == text.size());
}
void print_grid(const text_grid& grid, const std::vector<bool>& to_right) {
  std::vector<std::size_t> widths(grid.front().size());
  for (const auto& line : grid) {
    for (std::size_t i = 0; i < line.size(); ++i)
      widths[i] = std::max(widths[i], toolkit::width_of(line[i]));
  }
  for (const auto& line : grid) {
    std::string text;
    for (std::size_t i = 0; i < line.size(); ++i) {
      const std::string padding(widths[i] - toolkit::width_of(line[i]), ' ');
      text += (i < to_right.size() && to_right[i] ? padding + line[i] : line[i] + padding) + "  ";
    }
    text.erase(text.find_last_not_of(' ') + 1);
    print((&line == grid.data() ? heading(text) : text) + "\n");
  }
}

void flush_output() { check_output(std::fflush(stdout) == 0); }

void report(std::string_view message) { write_error_stream(safe_lines(message)); }
void report_error(std::string_view message) {
  write_error_stream(styled(STDERR_FILENO, "1;31", "error: ") + safe_lines(message));
}

bool confirm(std::string_view question) {
  if (isatty(STDIN_FILENO) != 1) return false;
  shared_state().is_asking = true;
  write_error_stream(printable(question) + " [y/N] ");
  std::string answer;
  std::getline(std::cin, answer);
  shared_state().is_asking = false;
  return loose_name(answer) == "y" || loose_name(answer) == "yes";
}

std::stop_token catch_interrupts() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  // A closed terminal stops the work cleanly too, unless `nohup` has said to go on.
  if (struct sigaction hangup{};
      sigaction(SIGHUP, nullptr, &hangup) == 0 && hangup.sa_handler != SIG_IGN)
    sigaddset(&signals, SIGHUP);
  // Threads that start later inherit the mask, so only the one below ever gets these.
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  const std::stop_source source;
  std::thread([signals, source = source]() mutable {
    int received = 0;
    sigwait(&signals, &received);
    source.request_stop();
    if (!shared_state().is_asking) sigwait(&signals, &received);
    std::_Exit(interrupted);
  }).detach();
  return source.get_token();
}

std::string progress_meter::totals(std::size_t items, const usage& used) const {
  const double seconds = std::chrono::duration<double>(clock::now() - start_).count();
  std::string text =
      fmt::format("{:.1f} s, {:.0f} a second", seconds, static_cast<double>(items) / seconds);
  if (used.read_units > 0)
    text += fmt::format(", {} read units", decimal(used.read_units).to_string());
  if (used.write_units > 0)
    text += fmt::format(", {} write units", decimal(used.write_units).to_string());
  return text;
}

bool progress_meter::is_due() const {
  return clock::now() - shown_at_ >=
         (shows_in_place() ? std::chrono::milliseconds(250) : std::chrono::seconds(5));
}

void progress_meter::update(std::string_view stage, std::size_t items, const usage& used) {
  if (is_due()) show(fmt::format("{} {} ({})", items, stage, totals(items, used)));
}

void progress_meter::show(std::string_view text) {
  if (!is_due()) return;
  shown_at_ = clock::now();
  write_error_stream(printable(text) + (shows_in_place() ? "" : "\n"), shows_in_place());
}

}  // namespace monotable::cli
