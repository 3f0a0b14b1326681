#pragma once

#include <memory>
#include <vector>

#include "transport/event_loop.hpp"

namespace monotable::detail {

/// Sends the gets that are waiting on one event loop together. That loop's thread uses it.
class get_gatherer {
 public:
  /// It borrows its arguments.
  get_gatherer(const service_access& service, event_loop& loop);
  get_gatherer(const get_gatherer&) = delete;
  get_gatherer& operator=(const get_gatherer&) = delete;
  ~get_gatherer();

  /// Before each turn of the loop: sends the gets that have come since the last, and gives up the
  /// requests that no get waits for.
  void dispatch();

 private:
  class batch;

  const service_access& service_;
  event_loop& loop_;
  std::vector<std::unique_ptr<batch>> batches_;
};

}  // namespace monotable::detail
