#pragma once

// How every C++ client of the benchmark is started and timed.

#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <fstream>
#include <print>
#include <string>
#include <string_view>

#include "samples.hpp"

/// The arguments of every client: URL SCENARIO COUNT FIXTURES.
struct run_settings {
  explicit run_settings(char** argv)
      : url(argv[1]), scenario(argv[2]), count(std::stol(argv[3])), fixtures(argv[4]) {}

  /// The replay server picks its answer by the table's name.
  [[nodiscard]] std::string table() const { return "bench." + scenario; }
  [[nodiscard]] bool is(std::string_view operation) const {
    return scenario.starts_with(operation);
  }

  [[nodiscard]] bool is_on_tracks() const { return scenario.ends_with("track"); }

  std::string url, scenario;
  long count;
  std::string fixtures;
};

inline void expect(bool holds, std::string_view what) {
  if (holds) return;
  std::println(stderr, "unexpected result: {}", what);
  std::_Exit(1);
}

inline double microseconds(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return (static_cast<double>(time.tv_sec) * 1e6) + (static_cast<double>(time.tv_nsec) / 1e3);
}

/// Prints what `work(count)` costs for each operation, after a warm-up. With a count of 0 there is
/// one operation and no warm-up, to time a cold start.
template <class Work>
void report(long count, Work work) {
  work(1 + (count / 10));
  const double cpu = microseconds(CLOCK_PROCESS_CPUTIME_ID);
  const double wall = microseconds(CLOCK_MONOTONIC);
  work(count);
  const auto each = static_cast<double>(count > 0 ? count : 1);
  const double cpu_each = (microseconds(CLOCK_PROCESS_CPUTIME_ID) - cpu) / each;
  const double wall_each = (microseconds(CLOCK_MONOTONIC) - wall) / each;
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "VmHWM:") {
  }
  status >> word;
  std::println(R"({{"cpu":{:.2f},"wall":{:.2f},"peakKib":{}}})", cpu_each, wall_each, word);
  std::fflush(stdout);
}

template <class Operation>
void report_each(long count, Operation operation) {
  report(count, [&operation](long times) {
    for (long i = 0; i < times; ++i) operation();
  });
}
