#pragma once

#include <type_traits>

#include "operation/retry_policy.hpp"
#include "operation/send.hpp"
#include "toolkit/namespaces.hpp"

namespace monotable::toolkit::operate {

/// Runs the task that `start` makes, again and again while it fails by throttling. A long job
/// outlasts any spell of that, and only a stop or a deadline ends the wait.
template <class Start>
std::invoke_result_t<Start> patiently(session& call, Start start) {
  constexpr int most_doublings = 20;
  for (int round = 0;; round = std::min(round + 1, most_doublings)) {
    try {
      co_return co_await start();
    } catch (const exception& failure) {
      if (failure.error().code() != errc::throttled) throw;
    }
    co_await wait(call, backoff(call.world, transient_base, round));
  }
}

/// The bookkeeping item of this name, by a consistent read that outlasts throttling.
task<std::optional<item>> read_bookkeeping(session& call, const table& home, std::string name);

}  // namespace monotable::toolkit::operate
