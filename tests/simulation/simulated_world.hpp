#pragma once

// A network and a clock that exist only in a queue of events. Requests go to the real engine, one
// at a time, in the order that a seed gives them.

#include <functional>
#include <map>
#include <random>

#include "operation/session.hpp"

namespace simulation {

namespace detail = monotable::detail;
using std::chrono::milliseconds;

/// A part of the protocol that the world can take away, to show that it is needed.
enum class omission : std::uint8_t { none, announcement, guards, wait };

class world {
 public:
  world(std::string engine_url, std::uint32_t seed, omission left_out)
      : left_out(left_out), engine_url_(std::move(engine_url)), random_(seed) {}

  /// From 0 to `count` - 1.
  int pick(int count) { return static_cast<int>(random_() % static_cast<unsigned>(count)); }
  bool one_in(int count) { return pick(count) == 0; }

  void schedule(milliseconds delay, const void* owner, std::function<void()> action);
  void cancel(const void* owner);
  /// Runs the next event.
  void step();

  /// Sends a request at once, outside of simulated time. Returns the status and the body.
  [[nodiscard]] std::pair<int, std::string> ask(std::string_view operation,
                                                const std::string& body) const;

  const omission left_out;
  milliseconds time{};
  bool has_faults = true;
  /// The last reply to each read that may be stale.
  std::map<std::string, std::string> earlier_replies;
  std::size_t requests = 0;
  std::size_t stale_replies = 0;
  /// By this time, every request that outlasts its lease and margin has arrived.
  milliseconds late_arrivals_end{};

 private:
  struct event {
    const void* owner;
    std::function<void()> action;
  };

  std::string engine_url_;
  std::mt19937 random_;
  std::multimap<milliseconds, event> events_;
};

/// One process in the world: a client, or the runner of migrations.
class process final : public detail::carrier {
 public:
  process(world& around, const std::string& table_name, bool is_runner);

  void start(detail::exchange& wanted) override;
  void abandon(detail::exchange& unwanted) override;
  [[nodiscard]] monotable::timestamp now() const override;
  [[nodiscard]] milliseconds elapsed() const override { return world_.time + skipped_; }
  [[nodiscard]] milliseconds jitter(milliseconds longest) override {
    return milliseconds(world_.pick(static_cast<int>(longest.count()) + 1));
  }

  detail::operation_settings settings;

 private:
  void launch(detail::exchange& wanted);
  void execute(detail::exchange& wanted, std::string_view operation, std::string body,
               bool may_be_lost);
  void finish(detail::exchange& wanted, detail::reply answer, std::string body = {});

  world& world_;
  bool is_runner_;
  /// The time that a runner which does not wait believes that it has waited.
  milliseconds skipped_{};
  std::string last_body_;
};

}  // namespace simulation
