#include "transport/async_runner.hpp"

#include <list>
#include <mutex>
#include <utility>

#include "transport/call.hpp"
#include "transport/get_gatherer.hpp"
#include "value/per_process.hpp"
#include "value/text.hpp"

namespace monotable::detail {

namespace {

/// Whose asynchronous calls a thread runs.
struct thread_owner {
  const runtime* client = nullptr;
  /// A child that is forked in a handler has a copy of the thread, which runs no calls.
  process_mark since;
};

thread_owner& owner_of_this_thread() {
  thread_local thread_owner owner;
  return owner;
}

}  // namespace

bool is_own_thread_of(const runtime* client) {
  const thread_owner& owner = owner_of_this_thread();
  return owner.client == client && !owner.since.is_inherited();
}

bool is_thread_of_async_calls() { return owner_of_this_thread().client != nullptr; }

class async_runner::worker {
 public:
  explicit worker(std::shared_ptr<const service_access> service)
      : service_(std::move(service)), loop_(*service_) {
    loop_.is_asynchronous = true;
  }

  void submit(std::unique_ptr<async_job> job, const call_options& options,
              const std::optional<std::string>& tenant) {
    std::list<running_job> one;
    one.emplace_back(*service_, loop_, std::move(job), options, tenant);
    const std::scoped_lock lock(mutex_);
    // The worker takes new calls before it waits, so a completion that starts one need not wake it.
    if (arrivals_.empty() && std::this_thread::get_id() != thread_id_) loop_.wake();
    arrivals_.splice(arrivals_.end(), one);
  }

  void stop() {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
    loop_.wake();
  }

  void run() {
    // The calls are the parent's, so a child that returns from a handler completes none of them.
    while (!loop_.is_inherited()) {
      std::list<running_job> arrived;
      const bool stopping = take_arrivals(arrived);
      if (stopping) loop_.shut_down();
      for (running_job& one : arrived) one.running.begin(false);
      running_.splice(running_.end(), arrived);
      if (complete_finished()) continue;
      if (stopping && running_.empty()) return;
      if (service_->options.gather_gets) gatherer_.dispatch();
      loop_.turn();
    }
  }

 private:
  struct running_job {
    running_job(const service_access& service, event_loop& loop, std::unique_ptr<async_job> owned,
                const call_options& options, const std::optional<std::string>& tenant)
        : job(std::move(owned)),
          running(service, loop, job->command(), job->sink(), options, tenant) {}

    std::unique_ptr<async_job> job;
    call running;
  };

  bool take_arrivals(std::list<running_job>& arrived) {
    const std::scoped_lock lock(mutex_);
    thread_id_ = std::this_thread::get_id();
    arrived.swap(arrivals_);
    return stopping_;
  }

  static std::optional<error> failure_of(call& finished) {
    try {
      return finished.conclude();
    } catch (const std::exception& thrown) {
      // There is no caller to throw to.
      return error(errc::invalid_command, concat("the command's own code threw: ", thrown.what()));
    } catch (...) {
      return error(errc::invalid_command, "the command's own code threw");
    }
  }

  bool complete_finished() {
    const std::size_t completed = running_.remove_if([this](running_job& one) {
      if (!one.running.is_done() || loop_.is_inherited()) return false;
      one.job->complete(failure_of(one.running));
      return true;
    });
    return completed > 0;
  }

  std::shared_ptr<const service_access> service_;
  event_loop loop_;
  get_gatherer gatherer_{*service_, loop_};
  std::list<running_job> running_;

  std::mutex mutex_;
  std::list<running_job> arrivals_;
  std::thread::id thread_id_;
  bool stopping_ = false;
};

async_runner::async_runner(const runtime& owner, std::shared_ptr<const service_access> service)
    : worker_(std::make_shared<worker>(std::move(service))),
      thread_([shared = worker_, client = &owner] {
        owner_of_this_thread().client = client;
        shared->run();
      }) {}

async_runner::~async_runner() {
  worker_->stop();
  if (thread_.get_id() == std::this_thread::get_id()) {
    thread_.detach();
  } else {
    thread_.join();
  }
}

void async_runner::submit(std::unique_ptr<async_job> job, const call_options& options,
                          const std::optional<std::string>& tenant) {
  worker_->submit(std::move(job), options, tenant);
}

}  // namespace monotable::detail
