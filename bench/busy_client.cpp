// Many threads that make blocking gets or queries on one client. It prints their rate, their tail,
// and how often the library found a lock taken. More arguments: THREADS [hedged].

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <iostream>
#include <thread>

#include "entities.hpp"
#include "workload.hpp"

namespace {

std::atomic<long> contended_locks = 0;

}  // namespace

/// The linker sends the library's calls of pthread_mutex_lock here.
int counting_lock(pthread_mutex_t* mutex) asm("__wrap_pthread_mutex_lock");
int real_lock(pthread_mutex_t* mutex) asm("__real_pthread_mutex_lock");

int counting_lock(pthread_mutex_t* mutex) {
  if (pthread_mutex_trylock(mutex) == 0) return 0;
  ++contended_locks;
  return real_lock(mutex);
}

int main(int argc, char** argv) try {
  const run_settings run(argv);
  const auto threads = static_cast<std::size_t>(std::stol(argv[5]));
  const auto db =
      mt::client::connect(
          {.table_names = {{"Shop", run.table()}}, .endpoint = run.url, .hedge_reads = argc > 6})
          .value();
  const Order order = make_order({}, 0);
  std::vector<double> latencies(static_cast<std::size_t>(run.count));
  std::vector<mt::usage> used(threads);
  const auto take_share = [&](std::size_t thread) {
    mt::usage own;
    for (std::size_t i = thread; i < latencies.size(); i += threads) {
      const double start = microseconds(CLOCK_MONOTONIC);
      expect(run.is("query")
                 ? db.run(mt::query<orders>(order.customer_id), own).has_value()
                 : db.run(mt::get<orders>(order.customer_id, order.order_id), own).has_value(),
             "result");
      latencies[i] = microseconds(CLOCK_MONOTONIC) - start;
    }
    used[thread] = own;
  };

  const auto take_all = [&] {
    std::vector<std::jthread> running;
    running.reserve(threads);
    for (std::size_t thread = 0; thread < threads; ++thread)
      running.emplace_back(take_share, thread);
  };

  // The warm-up opens the connections.
  latencies.resize(latencies.size() / 4);
  take_all();
  latencies.resize(static_cast<std::size_t>(run.count));
  contended_locks = 0;
  const double start = microseconds(CLOCK_MONOTONIC);
  take_all();
  const double seconds = (microseconds(CLOCK_MONOTONIC) - start) / 1e6;

  mt::usage total;
  for (const mt::usage& one : used) total += one;
  std::ranges::sort(latencies);
  std::println(R"({{"rate":{:.0f},"median":{:.0f},"tail":{:.0f},"requests":{},"contended":{}}})",
               static_cast<double>(run.count) / seconds, latencies[latencies.size() / 2],
               latencies[latencies.size() * 999 / 1000], total.requests, contended_locks.load());
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
