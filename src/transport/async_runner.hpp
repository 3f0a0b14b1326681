#pragma once

#include <memory>
#include <thread>

#include "monotable/detail/transport/runtime.hpp"
#include "transport/service_access.hpp"

namespace monotable::detail {

/// Whether this thread is that of any client.
bool is_thread_of_async_calls();

/// The thread that runs all of a client's asynchronous calls.
class async_runner {
 public:
  async_runner(const runtime& owner, std::shared_ptr<const service_access> service);
  async_runner(const async_runner&) = delete;
  async_runner& operator=(const async_runner&) = delete;
  /// Cancels the calls in flight, and completes each. It may run inside a completion.
  ~async_runner();

  void submit(std::unique_ptr<async_job> job, const call_options& options,
              const std::optional<std::string>& tenant);

 private:
  class worker;
  std::shared_ptr<worker> worker_;
  std::thread thread_;
};

}  // namespace monotable::detail
