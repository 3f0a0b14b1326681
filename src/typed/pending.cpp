#include "monotable/pending.hpp"

#include <atomic>
#include <condition_variable>
#include <mutex>

#include "value/per_process.hpp"

namespace monotable::detail {

struct completion::state {
  /// Only compared, as the client may be gone.
  const runtime* signaller = nullptr;
  process_mark begun_in;
  /// A forked child must not take it: a thread of its parent may have held it at the fork.
  std::mutex mutex;
  std::condition_variable changed;
  std::atomic<bool> signalled = false;
  std::coroutine_handle<> waiter;
};

completion::completion(const runtime& signaller) : state_(std::make_unique<state>()) {
  state_->signaller = &root_of(signaller);
}

completion::~completion() = default;

void completion::signal() {
  std::unique_lock lock(state_->mutex);
  state_->signalled = true;
  const std::coroutine_handle<> waiter = state_->waiter;
  lock.unlock();
  state_->changed.notify_all();
  if (waiter) waiter.resume();
}

bool completion::is_signalled() const { return state_->signalled; }

std::optional<error> completion::wait() const {
  if (is_signalled()) return std::nullopt;
  if (state_->begun_in.is_inherited()) {
    return error(errc::invalid_command,
                 "the call was started before the process forked, so it goes on in the parent, and "
                 "only the parent gets its result");
  }
  if (is_own_thread_of(state_->signaller)) {
    return error(
        errc::invalid_command,
        "get() cannot wait on the client's own thread, which has to run the call; the call "
        "goes on, so co_await it, or use run_async or run");
  }
  std::unique_lock lock(state_->mutex);
  state_->changed.wait(lock, [this] { return is_signalled(); });
  return std::nullopt;
}

bool completion::resume_later(std::coroutine_handle<> waiter) {
  if (state_->begun_in.is_inherited()) return false;
  const std::scoped_lock lock(state_->mutex);
  state_->waiter = waiter;
  return !state_->signalled;
}

}  // namespace monotable::detail
