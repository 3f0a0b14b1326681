#pragma once

#include <chrono>
#include <stop_token>

#include "transport/event_loop.hpp"
#include "transport/lease_time.hpp"

namespace monotable::detail {

/// Carries a session's exchanges on an event loop, by the client's clock.
class loop_carrier : public carrier {
 public:
  /// It borrows the service and the loop.
  loop_carrier(const service_access& service, event_loop& loop, const call_options& options);

  void start(exchange& wanted) final { loop_.start(wanted, limits_); }
  void abandon(exchange& unwanted) final { loop_.abandon(unwanted); }
  [[nodiscard]] bool gathers_gets() const final {
    return loop_.is_asynchronous && service_.options.gather_gets;
  }
  [[nodiscard]] bool holds_up_others() const final;
  [[nodiscard]] std::chrono::milliseconds jitter(std::chrono::milliseconds longest) final;
  [[nodiscard]] timestamp now() const final { return service_.item_time(); }
  [[nodiscard]] bool is_clock_checked() const final { return service_.is_item_time_checked(); }
  [[nodiscard]] std::chrono::milliseconds clock_correction() const final {
    return service_.item_time_correction();
  }
  [[nodiscard]] std::chrono::milliseconds elapsed() const final {
    return std::chrono::floor<std::chrono::milliseconds>(age());
  }
  [[nodiscard]] moment instant() const final { return lease_time(); }

 protected:
  [[nodiscard]] const service_access& service() const { return service_; }
  [[nodiscard]] event_loop& loop() const { return loop_; }
  [[nodiscard]] std::chrono::microseconds age() const;

 private:
  struct waker {
    event_loop* loop;
    void operator()() const { loop->wake(); }
  };

  const service_access& service_;
  event_loop& loop_;
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
  call_limits limits_;
  std::stop_callback<waker> wake_on_stop_;
};

}  // namespace monotable::detail
