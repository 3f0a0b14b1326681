#include <barrier>
#include <thread>

#include "support/shop.hpp"

namespace {

constexpr int threads = 8;

struct Races : on_table<shop> {
  /// Runs `work(thread, round)` on all the threads at once, round by round.
  static void race(int rounds, const std::function<void(int, int)>& work) {
    std::barrier start(threads);
    std::vector<std::jthread> running;
    running.reserve(threads);
    for (int thread = 0; thread < threads; ++thread) {
      running.emplace_back([&, thread] {
        for (int round = 0; round < rounds; ++round) {
          start.arrive_and_wait();
          work(thread, round);
        }
      });
    }
  }

  void expect_one_claim_for_each_customer() {
    std::set<std::pair<std::string, std::string>> claims;
    std::set<std::pair<std::string, std::string>> expected;
    for (mt::item& one : all_stored()) {
      if (one.contains("_owner"))
        claims.emplace(one["pk"].as_string(), one["_owner"].as_map()["pk"].as_string());
      if (one.contains("email"))
        expected.emplace("$mt#unique#Customer#email#" + one["email"].as_string(),
                         one["pk"].as_string());
    }
    EXPECT_EQ(claims, expected);
  }
};

TEST_F(Races, ExactlyOneClaimantWins) {
  std::array<std::atomic<int>, 25> winners{};
  race(winners.size(), [&](int thread, int round) {
    const auto outcome = db().run(mt::create<customers>(
        {std::to_string((round * threads) + thread), "", std::to_string(round)}));
    EXPECT_TRUE(outcome || fails(outcome, errc::unique_violation));
    winners.at(round) += outcome ? 1 : 0;
  });
  for (const std::atomic<int>& count : winners) EXPECT_EQ(count, 1);
  expect_one_claim_for_each_customer();
}

TEST_F(Races, ChangingAndErasingLeaveNoStrayClaim) {
  const auto allowed = [](const auto& outcome) {
    EXPECT_TRUE(outcome || fails(outcome, errc::unique_violation) ||
                fails(outcome, errc::not_found))
        << outcome.error().message();
  };
  race(60, [&](int thread, int round) {
    const std::string id = std::to_string((thread + round) % 3);
    const std::string email = std::to_string(((thread * 7) + round) % 4);
    if (thread < 3) allowed(db().run(mt::put<customers>({id, "", email})));
    if (thread >= 3 && thread < 7)
      allowed(db().run(mt::update<customers>(id).set(attr<&Customer::email>, email)));
    if (thread == 7) allowed(db().run(mt::erase<customers>(id)));
  });
  expect_one_claim_for_each_customer();
}

TEST_F(Races, NoUpdateIsLostUnderARevision) {
  run(mt::create<orders>(order("o1", 1, 0)));
  std::atomic<int> added = 0;
  race(30, [&](int thread, int /*round*/) {
    if (thread % 2 == 0) {
      EXPECT_TRUE(
          db().run(mt::modify<orders>("c1", "o1").with([](Order& found) { found.total += 1; })));
      ++added;
      return;
    }
    Order read = *db().run(mt::get<orders>("c1", "o1")).value();
    read.total += 1;
    const auto outcome = db().run(mt::put<orders>(read));
    EXPECT_TRUE(outcome || fails(outcome, errc::stale_revision));
    added += outcome ? 1 : 0;
  });
  const Order last = *run(mt::get<orders>("c1", "o1"));
  EXPECT_EQ(last.total, added.load());
  EXPECT_EQ(last.version, added + 1);
}

TEST_F(Races, ThePartsOfOneKeyNeverGoStale) {
  static constexpr auto ranked = lines.key(gsi1, "RANKED", "{sku}#{quantity:04}");
  run(mt::put<ranked>({"c1", "o1", 1, "s", 0}));
  race(30, [&](int thread, int round) {
    const auto update = mt::update<ranked>("c1", "o1", 1);
    if (thread % 4 == 3) {
      EXPECT_TRUE(db().run(
          mt::transaction(update.increment(attr<&Line::quantity>), mt::put<lines>(line(thread)))));
    } else {
      EXPECT_TRUE(db().run(thread % 2 == 1
                               ? update.increment(attr<&Line::quantity>)
                               : update.set(attr<&Line::sku>, std::to_string(round + thread))));
    }
    mt::item now_stored = stored("CUSTOMER#c1", "ORDER#o1#LINE#0001");
    EXPECT_EQ(now_stored["gsi1sk"],
              now_stored["sku"].as_string() + "#" +
                  (now_stored["quantity"].as_number() + 10000).to_string().substr(1));
  });
  EXPECT_EQ(run(mt::get<ranked>("c1", "o1", 1))->quantity, 30 * threads / 2);
}

}  // namespace
