// Pacing is checked on a simulated clock, so nothing here depends on how fast the machine is.

#include <map>
#include <ranges>

#include "operation/operation.hpp"
#include "support/raw_server.hpp"
#include "support/shop.hpp"

namespace {

using namespace std::chrono_literals;
namespace detail = mt::detail;

/// Answers each request 5 simulated milliseconds after it is sent.
class simulation final : public detail::carrier {
 public:
  void start(detail::exchange& wanted) override {
    due_.emplace(time + wanted.delay + (wanted.operation.empty() ? 0ms : 5ms), &wanted);
  }
  void abandon(detail::exchange& /*unwanted*/) override {
    ADD_FAILURE() << "no request should be abandoned";
  }
  [[nodiscard]] mt::timestamp now() const override { return mt::timestamp(time); }
  [[nodiscard]] std::chrono::milliseconds elapsed() const override { return time; }

  template <class Command>
  auto run(const Command& command, const std::function<std::pair<int, std::string>()>& respond) {
    auto sink = mt::detail::access::make_sink(command);
    const detail::operation_settings settings;
    detail::session call(*this, settings, false);
    detail::task<> running = start_operation(call, &mt::detail::spec_of(command), sink);
    while (!running.done()) {
      const auto next = due_.extract(due_.begin());
      time = next.key();
      const auto [status, body] =
          next.mapped()->operation.empty() ? std::pair(0, std::string()) : respond();
      next.mapped()->answer = {.status = status, .body = &body};
      next.mapped()->waiter.resume();
    }
    running.get();
    return sink.take();
  }

  std::chrono::milliseconds time{};

 private:
  std::multimap<std::chrono::milliseconds, detail::exchange*> due_;
};

auto generated_lines(int count) {
  return std::views::iota(0, count) |
         std::views::transform([](int number) { return line(number); });
}

TEST(BulkPacing, KeepsItsWindowFullAndReadsInputOnlyAsNeeded) {
  simulation world;
  int made = 0;
  int answered = 0;
  const auto input = generated_lines(8000) | std::views::transform([&made](const Line& one) {
                       ++made;
                       return one;
                     });
  EXPECT_EQ(world.run(mt::put_all<lines>(input),
                      [&] {
                        EXPECT_LE(made, (answered++ + 34) * 25);
                        return std::pair(200, "{}");
                      }),
            8000);
  EXPECT_EQ(world.time, 8000 / 25 / 32 * 5ms);
}

TEST(BulkPacing, SlowsDownUnderThrottlingAndStillFinishes) {
  simulation world;
  int throttled = 0;
  std::map<std::int64_t, int> arrivals;
  EXPECT_EQ(world.run(mt::put_all<lines>(generated_lines(10'000)),
                      [&] {
                        // The table takes four batches every 5 ms.
                        if (++arrivals[world.time / 5ms] <= 4) return std::pair(200, "{}");
                        ++throttled;
                        return std::pair(400, R"({"__type":"#ThrottlingException"})");
                      }),
            10'000);
  EXPECT_GT(throttled, 0);
  EXPECT_LT(throttled, 400 / 2)
      << "at full width, seven in eight of the 400 batches would be throttled";
}

TEST(BulkPacing, HoldsToABudgetByWhatDynamoDbReports) {
  simulation writes;
  // An index makes each item cost twice what its size suggests.
  writes.run(mt::put_all<lines>(generated_lines(5000)).capacity_per_second(500),
             [] { return std::pair(200, R"({"ConsumedCapacity":[{"CapacityUnits":50}]})"); });
  EXPECT_NEAR(writes.time.count(), 20'000, 500);

  simulation reads;
  const auto keys = std::views::iota(0, 5000) |
                    std::views::transform([](int number) { return std::tuple("c", "o", number); });
  reads.run(mt::get_all<lines>(keys).capacity_per_second(250), [] {
    return std::pair(200, R"({"Responses":{},"ConsumedCapacity":[{"CapacityUnits":50}]})");
  });
  EXPECT_NEAR(reads.time.count(), 10'000, 500);
}

TEST(BulkPacing, StopsWhenTheTableIsAtFaultAndSaysWhere) {
  const raw_server server({answer("{}"), aws_error("AccessDeniedException")});
  const auto outcome =
      server.client().run(mt::put_all<lines>(generated_lines(1000)).concurrency(1));
  ASSERT_TRUE(fails(outcome, errc::incomplete, "access_denied"));
  EXPECT_EQ(outcome.error().unfinished().front().index, 25);
  EXPECT_EQ(outcome.error().stopped_at(), 25 + outcome.error().unfinished().size());
  EXPECT_LE(server.requests().size(), 3);
}

}  // namespace
