#include "operation/hedge_policy.hpp"
#include "support/raw_server.hpp"
#include "support/shop.hpp"

namespace {

using namespace std::chrono_literals;

/// A server that answers at once, apart from one request when it is told to.
struct Hedging : testing::Test {
  /// Makes enough reads for the client to know what is usual.
  [[nodiscard]] mt::client warmed_up(const mt::client_options& options) const {
    const mt::client made = server.client(options);
    for (int i = 0; i < 200; ++i) made.run(read).value();
    return made;
  }

  template <class Command>
  mt::usage run_held_up(const mt::client& client, const Command& command,
                        std::chrono::milliseconds delay) {
    mt::usage used;
    next_delay = delay;
    client.run(command, used).value();
    return used;
  }

  decltype(mt::get<lines>("c1", "o1", 1)) read = mt::get<lines>("c1", "o1", 1);
  std::atomic<std::chrono::milliseconds> next_delay{};
  std::atomic<bool> throttles_next = false;
  raw_server server{[this](const http_request&) {
    http_answer reply =
        throttles_next.exchange(false) ? aws_error("ThrottlingException") : answer("{}");
    reply.delay = next_delay.exchange({});
    return reply;
  }};
};

TEST_F(Hedging, ASlowReadIsSentAgainAndTheFirstReplyWins) {
  const mt::client client = warmed_up({.request_timeout = 600s, .hedge_reads = true});
  // On a busy machine some of the reads before it were copied, and spent the budget.
  for (int tries = 0; tries < 50; ++tries) {
    mt::usage used;
    next_delay = 600s;
    // A late copy of an earlier read can take the delay instead.
    if (client.run(read, mt::call_options(used).timeout(2s)) && used.hedges > 0) {
      EXPECT_EQ(used.hedges, 1);
      EXPECT_EQ(used.requests, 2);
      EXPECT_EQ(used.retries, 0);
      return;
    }
    for (int i = 0; i < 20; ++i) client.run(read).value();
  }
  FAIL() << "no read was hedged";
}

TEST_F(Hedging, TheLosersConnectionServesLaterCopies) {
  const mt::client client = warmed_up({.hedge_reads = true});
  std::size_t hedges = 0;
  for (int round = 0; round < 100 && hedges < 10; ++round) {
    hedges += run_held_up(client, read, 100ms).hedges;
    std::this_thread::sleep_for(200ms);
    for (int i = 0; i < 100; ++i) client.run(read).value();
  }
  const auto is_new = [](const http_request& sent) { return !sent.on_reused_connection; };
  EXPECT_EQ(hedges, 10);
  // Without that, each copy would take a new one.
  EXPECT_LT(std::ranges::count_if(server.requests(), is_new), 9);
}

TEST_F(Hedging, IsOffByDefault) { EXPECT_EQ(run_held_up(warmed_up({}), read, 200ms).requests, 1); }

TEST_F(Hedging, NeverAppliesToAWrite) {
  const mt::client client = warmed_up({.hedge_reads = true});
  for (int i = 0; i < 100; ++i) client.run(mt::put<lines>(line(1))).value();
  EXPECT_EQ(run_held_up(client, mt::put<lines>(line(1)), 200ms).requests, 1);
  EXPECT_EQ(std::ranges::count(server.requests(), "PutItem", &http_request::operation), 101);
}

TEST_F(Hedging, StopsUnderThrottling) {
  const mt::client client = warmed_up({.hedge_reads = true});
  throttles_next = true;
  client.run(mt::put<lines>(line(1))).value();
  EXPECT_EQ(run_held_up(client, read, 200ms).requests, 1);
}

TEST(HedgePolicy, AllowsOneCopyForTwentyReadsAndWaitsPastNearlyAll) {
  mt::detail::hedge_policy policy;
  EXPECT_EQ(policy.patience_for("GetItem"), std::nullopt);
  int copies = 0;
  for (int i = 1; i <= 2000; ++i) {
    policy.note_latency("GetItem", i % 100 == 0 ? 100ms : 3ms);
    if (policy.try_spend(1ms)) ++copies;
  }
  EXPECT_EQ(copies, 100);
  EXPECT_GT(policy.patience_for("GetItem"), 3ms);
  EXPECT_LT(policy.patience_for("GetItem"), 10ms);
  EXPECT_EQ(policy.patience_for("Query"), std::nullopt);
}

}  // namespace
