#pragma once

#include <chrono>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "monotable/detail/value/function_ref.hpp"
#include "transport/transfer.hpp"
#include "value/per_process.hpp"

namespace monotable::detail {

/// When a call must stop waiting.
struct call_limits {
  std::chrono::steady_clock::time_point deadline = std::chrono::steady_clock::time_point::max();
  std::stop_token stop;
};

/// Carries exchanges over libcurl's multi interface, and owns the kept-alive connections. One
/// thread uses it at a time, but any may wake it.
class event_loop {
 public:
  explicit event_loop(const service_access& service);
  event_loop(const event_loop&) = delete;
  event_loop& operator=(const event_loop&) = delete;
  ~event_loop();

  void start(exchange& wanted, const call_limits& limits);
  void abandon(exchange& unwanted);

  /// An exchange that has a `share` waits until it is released, or its call must stop. This offers
  /// each to `is_over`, in the order in which they came.
  void release_shared(function_ref<bool(shared_read&)> is_over);
  /// Whether it is the loop of a client's asynchronous calls. Only that one gathers gets.
  bool is_asynchronous = false;

  /// Resumes the waiters of whatever is finished. If nothing is, waits until something may be.
  void turn();
  void wake();
  /// Fails every exchange from now on as cancelled.
  void shut_down() { shutting_down_ = true; }
  /// Whether this process was forked from the one that made the loop. It then fails every exchange,
  /// touches no connection, and must not be destroyed.
  [[nodiscard]] bool is_inherited() const { return made_in_.is_inherited(); }

 private:
  using clock = std::chrono::steady_clock;

  /// An exchange on its way: it is waiting, then being sent, and then finished.
  struct flight {
    exchange* wanted;
    const call_limits* limits;
    /// When to send it; once it is being sent, when to give up.
    clock::time_point due;
    /// Set once it is being sent.
    std::unique_ptr<transfer> sending{};
    clock::time_point sent_at{};
    /// For a read: when to send a copy, and then that copy.
    clock::time_point hedge_at = clock::time_point::max();
    std::unique_ptr<transfer> copy{};
    bool was_hedged = false;
    /// The reply's body, where the fault mode has answered.
    std::string answered{};
  };
  struct loser {
    std::unique_ptr<transfer> sending;
    clock::time_point due;
  };
  using flight_list = std::list<flight>;

  [[nodiscard]] std::optional<error> interruption(const flight& one, clock::time_point now) const;
  /// Starts or ends what is due, and returns when to look again.
  clock::time_point advance(clock::time_point now);
  void launch(flight_list::iterator waiting, clock::time_point now);
  /// A transfer of the exchange, which libcurl has been given. Throws if it cannot be signed.
  std::unique_ptr<transfer> send(const exchange& wanted,
                                 std::shared_ptr<const credentials> identity, timestamp time,
                                 std::chrono::milliseconds correction);
  void hedge(flight& slow);
  /// Ends a transfer whose reply is not wanted.
  void drop(std::unique_ptr<transfer>& unwanted);
  /// Lets the copy that has lost run to its end if it can, so that its connection serves the next.
  void drain_loser(flight& won);
  /// Drops those that `is_over` accepts, and returns how many they were.
  std::size_t end_losers(function_ref<bool(const loser&)> is_over);
  void take_reply(flight_list::iterator one, CURLcode code);
  void send_through_faults(flight_list::iterator waiting);
  void detach(flight& one);
  void finish(flight_list& from, flight_list::iterator one, reply answer);
  void collect_replies();
  void fail_inherited();
  void resume_finished();
  void drop_stale_connections(timestamp now);

  const service_access& service_;
  process_mark made_in_;
  std::unique_ptr<CURLM, CURLMcode (*)(CURLM*)> multi_;
  std::mutex replacing_multi_;
  flight_list waiting_, sharing_, sending_, finished_;
  std::list<loser> losers_;
  std::vector<std::unique_ptr<transfer>> idle_;
  timestamp last_used_{};
  /// When the last turn stopped driving libcurl.
  clock::time_point left_at_;
  bool shutting_down_ = false;
};

}  // namespace monotable::detail
