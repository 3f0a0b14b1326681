#pragma once

// Comparing ways to do one thing within one process.

#include <algorithm>
#include <ctime>
#include <functional>
#include <print>
#include <string_view>
#include <vector>

/// The client's CPU, in microseconds. The engine is another process.
inline double cpu_of(const std::function<void()>& work) {
  const std::clock_t start = std::clock();
  work();
  return static_cast<double>(std::clock() - start) * 1e6 / CLOCKS_PER_SEC;
}

/// Each way takes many short turns, so that drift meets all alike. Prints a row of a Markdown
/// table, with the median of each for one of its `items`.
inline void compare(std::string_view name, const std::vector<std::function<void()>>& ways,
                    int items = 1) {
  constexpr std::size_t turns = 61;
  constexpr int calls = 40;
  std::vector<std::vector<double>> samples(ways.size());
  for (std::size_t turn = 0; turn < turns; ++turn) {
    for (std::size_t i = 0; i < ways.size(); ++i) {
      samples[i].push_back(cpu_of([&] {
        for (int call = 0; call < calls; ++call) ways[i]();
      }));
    }
  }
  std::print("| {}", name);
  for (std::vector<double>& taken : samples) {
    std::ranges::sort(taken);
    std::print(" | {:.1f}", taken[turns / 2] / calls / items);
  }
  std::println(" |");
}
