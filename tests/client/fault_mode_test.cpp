#include "support/checks.hpp"

namespace fault_mode_test {

struct Count {
  std::string id, team;
  int value = 0;
  std::optional<mt::timestamp> ends;
};

inline constexpr auto by_team = mt::global_index("by_team", "tpk", "tsk");
inline constexpr auto tallies =
    mt::table("Tallies", "pk", "sk").index(by_team).time_to_live("ends");
inline constexpr auto counts =
    mt::entity<Count>(tallies, "Count").key("C", "{id}").key(by_team, "{team}", "{id}").ttl("ends");

mt::client hard_client(const mt::fault_mode& mode, mt::client_options options = {}) {
  options.faults = mode;
  mt::client db = mt::client::local({}, options).value();
  db.run(mt::create_table(tallies)).value();
  return db;
}

/// What each of 200 writes, and a read after it, came to.
strings history_under(std::uint64_t seed) {
  const mt::client db = hard_client({.seed = seed, .lost_replies = 0.1});
  db.run(mt::put<counts>({"a", "red"})).value();
  strings history;
  int least = 0;
  int most = 0;
  for (int i = 0; i < 200; ++i) {
    const auto written = db.run(mt::update<counts>("a").increment(attr<&Count::value>));
    EXPECT_TRUE(written || written.error().code() == errc::outcome_unknown);
    least += written ? 1 : 0;
    ++most;
    const auto eventual = db.run(mt::get<counts>("a")).value();
    const int sure = db.run(mt::get<counts>("a").consistent()).value()->value;
    EXPECT_TRUE(sure >= least && sure <= most);
    history.emplace_back(eventual && eventual->value == sure ? "fresh" : "stale");
    if (!written) history.emplace_back(sure > least ? "lost after" : "lost before");
    least = most = sure;
  }
  return history;
}

TEST(FaultMode, LosesRepliesAndGivesStaleReadsByItsSeed) {
  const strings history = history_under(1);
  EXPECT_THAT(history, testing::IsSupersetOf({"fresh", "stale", "lost after", "lost before"}));
  EXPECT_EQ(history_under(1), history);
  EXPECT_NE(history_under(2), history);
}

TEST(FaultMode, AnIndexLagsAndThenCatchesUp) {
  const mt::client db = hard_client({.lagging_indexes = 1, .lost_replies = 0});
  const auto size_of = [&db](const char* team) {
    return db.run(mt::query<counts, by_team>(team)).value().items.size();
  };
  int ghosts = 0;
  for (int round = 0; round < 5; ++round) {
    db.run(mt::put<counts>({"a", "red"})).value();
    for (int i = 0; i < 20; ++i) size_of("red");
    EXPECT_EQ(size_of("red"), 1);
    db.run(mt::put<counts>({"a", "blue"})).value();
    ghosts += static_cast<int>(size_of("red"));
  }
  EXPECT_GT(ghosts, 0);
}

TEST(FaultMode, BulkWorkAndPagesStillComeOutWhole) {
  std::map<std::string, int> seen;
  const auto note = [&seen](const mt::request_report& request) {
    ++seen[std::string(request.aws_type.empty() ? request.operation : request.aws_type)];
  };
  const mt::client db =
      hard_client({.throttling = 0.2, .unprocessed_items = 0.8, .short_pages = 1, .conflicts = 0.5},
                  {.on_request = note});
  std::vector<Count> all;
  for (int i = 100; i < 200; ++i) all.push_back({std::to_string(i), "red"});
  db.run(mt::put_all<counts>(all)).value();
  for (int i = 0; i < 10; ++i)
    db.run(mt::transaction(mt::put<counts>(all[0]), mt::put<counts>(all[1]))).value();
  EXPECT_EQ(
      each(db.run(mt::query<counts>().consistent().read_budget(500)).value().items, &Count::id),
      each(all, &Count::id));
  EXPECT_GT(seen["BatchWriteItem"], 4);
  EXPECT_GT(seen["Query"], 1);
  EXPECT_GT(seen["ProvisionedThroughputExceededException"], 0);
  EXPECT_GT(seen["TransactionCanceledException"], 0);
}

TEST(FaultMode, ExpiredItemsGoLate) {
  const mt::client db = hard_client({.lost_replies = 0, .expiry_sweeps = 0.2});
  const auto stored_count = [&db] {
    return db.run(mt::scan_items(tallies).consistent()).value().items.size();
  };
  db.run(mt::put<counts>({"kept", "red", 0, mt::now() + std::chrono::hours(1)})).value();
  db.run(mt::put_all<counts>({{"a", "red", 0, mt::now() - std::chrono::hours(1)},
                              {"b", "red", 0, mt::now() - std::chrono::hours(1)}}))
      .value();
  EXPECT_GT(stored_count(), 1);
  for (int i = 0; i < 200; ++i) stored_count();
  EXPECT_EQ(stored_count(), 1);
}

TEST(FaultMode, OneChosenCallFails) {
  const mt::client db = mt::client::local().value();
  db.run(mt::create_table(tallies)).value();
  db.fail_next({.code = errc::throttled, .operation = "put", .skip = 1});
  db.fail_next({.code = errc::outcome_unknown, .label = "last", .is_applied = true});
  EXPECT_TRUE(db.run(mt::put<counts>({"a", "red"})));
  EXPECT_TRUE(db.run(mt::get<counts>("a")));
  EXPECT_TRUE(fails(db.start(mt::put<counts>({"b", "red"})).get(), errc::throttled, "put Count"));
  EXPECT_TRUE(fails(db.run(mt::put<counts>({"c", "red"}), mt::call_options().label("last")),
                    errc::outcome_unknown));
  EXPECT_THAT(each(db.run(mt::query<counts>()).value().items, &Count::id), ElementsAre("a", "c"));
}

}  // namespace fault_mode_test
