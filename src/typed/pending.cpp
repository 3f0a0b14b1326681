#include "monotable/typed/pending.hpp"

#include <condition_variable>
#include <mutex>

namespace monotable::detail {

struct completion::state {
  std::mutex mutex;
  std::condition_variable changed;
  bool signalled = false;
  std::coroutine_handle<> waiter;
};

completion::completion() : state_(std::make_unique<state>()) {}
completion::~completion() = default;

void completion::signal() {
  std::unique_lock lock(state_->mutex);
  state_->signalled = true;
  const std::coroutine_handle<> waiter = state_->waiter;
  lock.unlock();
  state_->changed.notify_all();
  if (waiter) waiter.resume();
}

bool completion::is_signalled() const {
  const std::lock_guard lock(state_->mutex);
  return state_->signalled;
}

void completion::wait() const {
  std::unique_lock lock(state_->mutex);
  state_->changed.wait(lock, [this] { return state_->signalled; });
}

bool completion::resume_later(std::coroutine_handle<> waiter) {
  const std::lock_guard lock(state_->mutex);
  state_->waiter = waiter;
  return !state_->signalled;
}

}  // namespace monotable::detail
