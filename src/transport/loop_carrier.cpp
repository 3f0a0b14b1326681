#include "transport/loop_carrier.hpp"

#include "transport/async_runner.hpp"

namespace monotable::detail {

loop_carrier::loop_carrier(const service_access& service, event_loop& loop,
                           const call_options& options)
    : service_(service),
      loop_(loop),
      limits_{options.ends(started_), options.stop()},
      wake_on_stop_(limits_.stop, waker{&loop}) {}

bool loop_carrier::holds_up_others() const {
  return !loop_.is_asynchronous && is_thread_of_async_calls();
}

std::chrono::milliseconds loop_carrier::jitter(std::chrono::milliseconds longest) {
  // Tests should not wait out faults that are only made up.
  constexpr int speed_of_tests = 100;
  return random_delay(service_.faults ? longest / speed_of_tests : longest);
}

std::chrono::microseconds loop_carrier::age() const {
  return std::chrono::floor<std::chrono::microseconds>(std::chrono::steady_clock::now() - started_);
}

}  // namespace monotable::detail
