#include <algorithm>

#include "support/engine.hpp"

namespace {

constexpr auto board = mt::global_index("board", "game_key", mt::number_key("points"));
constexpr auto thin = mt::global_index("thin", "tpk", "tsk").keys_only();
constexpr auto narrow = mt::global_index("narrow", "npk", "nsk").include({"nick"});
constexpr auto arcade = mt::table("Arcade", "pk", "sk").index(board).index(thin).index(narrow);

struct Player {
  std::string game, id, nick;
  int score = 0;
  std::optional<std::string> team;
  bool active = true;
  bool operator==(const Player&) const = default;
};

constexpr auto players = mt::entity<Player>(arcade, "Player")
                             .key("GAME#{game}", "PLAYER#{id}")
                             .key(board, "{game}", "{score}")
                             .key(thin, "TEAM#{team}", "{score:06}#{id}")
                             .key(narrow, "ACTIVE", "{id}")
                             .when(narrow, [] { return attr<&Player::active> == true; });

struct Coach {
  std::string id, team;
};
constexpr auto coaches = mt::entity<Coach>(arcade, "Coach")
                             .key("COACH#{id}", "COACH")
                             .key(thin, "TEAM#{team}", "{id}")
                             .key_only("team");

struct Indexes : on_table<arcade> {
  mt::item player(const char* id) { return stored("GAME#g", std::string("PLAYER#") + id); }
};

TEST_F(Indexes, AKeyFollowsAnIncrement) {
  run(mt::put<players>({"g", "p", "P", 100, "red"}));
  EXPECT_EQ(run(mt::update<players>("g", "p").increment(attr<&Player::score>, 5)).score, 105);
  EXPECT_THAT(used.requests, without_faults(2));
  EXPECT_EQ(player("p").at("tsk"), "000105#p");
  EXPECT_EQ(player("p").at("points"), 105);
}

TEST_F(Indexes, ANativeNumberKeyIsComputedInTheSameRequest) {
  static constexpr auto ranked = mt::entity<Player>(arcade, "Player")
                                     .key("GAME#{game}", "PLAYER#{id}")
                                     .key(board, "{game}", "{score}");
  run(mt::put<ranked>({"g", "p", "P", 100}));
  run(mt::update<ranked>("g", "p").increment(attr<&Player::score>, 5));
  EXPECT_THAT(used.requests, without_faults(1));
  EXPECT_EQ(player("p").at("points"), 105);
}

TEST_F(Indexes, AnItemIsInASparseIndexExactlyWhenItsPartsArePresent) {
  run(mt::put<players>({"g", "p", "P", 7}));
  EXPECT_FALSE(player("p").contains("tpk") || player("p").contains("tsk"));
  run(mt::update<players>("g", "p").set(attr<&Player::team>, "red"));
  EXPECT_EQ(player("p").at("tsk"), "000007#p");
  run(mt::update<players>("g", "p").remove(attr<&Player::team>));
  EXPECT_THAT(used.requests, without_faults(1));
  EXPECT_FALSE(player("p").contains("tpk") || player("p").contains("tsk"));
}

TEST_F(Indexes, AConditionAloneMovesAnItemInAndOut) {
  run(mt::put<players>({"g", "p", "P", 7, {}, false}));
  const auto active = mt::query<players, narrow>().count();
  EXPECT_EQ(run(active), 0);
  run(mt::update<players>("g", "p").set(attr<&Player::active>, true));
  EXPECT_THAT(used.requests, without_faults(1));
  EXPECT_EQ(run(active), 1);
  run(mt::update<players>("g", "p").set(attr<&Player::active>, false));
  EXPECT_EQ(run(active), 0);
}

TEST_F(Indexes, TheOnlyCopyOfAKeyOnlyFieldIsNeverDropped) {
  static constexpr auto fragile = mt::entity<Player>(arcade, "Player")
                                      .key("GAME#{game}", "PLAYER#{id}")
                                      .key(thin, "TEAM#{team}", "{nick}")
                                      .key_only("nick");
  EXPECT_TRUE(fails(attempt(mt::put<fragile>({"g", "p", "P"})), errc::invalid_value, "field nick"));
  run(mt::put<fragile>({"g", "p", "P", 0, "red"}));
  EXPECT_TRUE(fails(attempt(mt::update<fragile>("g", "p").remove(attr<&Player::team>)),
                    errc::invalid_value, "only copy"));
  EXPECT_EQ(run(mt::update<fragile>("g", "p").set(attr<&Player::team>, "blue")).nick, "P");
}

TEST_F(Indexes, APartialItemIsNeverPassedOffAsWhole) {
  run(mt::put<players>({"g", "p", "P", 7, "red"}));
  const auto active = mt::query<players, narrow>();
  EXPECT_TRUE(fails(attempt(active), errc::invalid_command,
                    "field score: the index narrow does not project this field"));
  EXPECT_THAT(run(active.select(attr<&Player::id>, attr<&Player::nick>)).items,
              ElementsAre(std::tuple<std::string, std::string>("p", "P")));
  EXPECT_THAT(used.requests, without_faults(1));
  EXPECT_TRUE(
      fails(attempt(active.select(attr<&Player::team>)), errc::invalid_command, "field team"));
}

TEST_F(Indexes, FollowingKeepsOrderAndCursor) {
  std::vector<Player> team;
  team.reserve(130);
  for (int i = 0; i < 130; ++i)
    team.push_back({"g", "p" + std::to_string(1000 - i), i % 2 == 0 ? "even" : "odd", i, "red"});
  run(mt::put_all<players>(team));
  run(mt::put<coaches>({"000001", "red"}));
  const auto followed = mt::query<players, thin>("red").follow();
  EXPECT_EQ(run(followed).items, team);
  EXPECT_THAT(used.requests, without_faults(3));

  const auto odd = followed.filter(attr<&Player::nick> == "odd").limit(2);
  const auto first = run(odd);
  EXPECT_THAT(each(first.items, &Player::score), ElementsAre(1, 3));
  EXPECT_THAT(each(run(odd.after(first.cursor)).items, &Player::score), ElementsAre(5, 7));
}

TEST_F(Indexes, WithNoMarkerProjectedEntitiesGoByTheirTableKeys) {
  run(mt::batch(mt::put<players>({"g", "p", "P", 7, "red"}), mt::put<coaches>({"c", "red"})));
  const auto found = run(mt::query<coaches, thin>("red"));
  EXPECT_THAT(used.requests, without_faults(1));
  EXPECT_THAT(each(found.items, &Coach::id), ElementsAre("c"));
  EXPECT_EQ(found.skipped, 1);
  EXPECT_EQ(run(mt::collection<players, coaches, thin>("red").follow()).items.size(), 2);
}

constexpr auto sharded = mt::entity<Player>(arcade, "Player")
                             .key("ALL#{id:shard(4)}", "{id}")
                             .key(board, "{game}#{id:shard(5)}", "{score}");

struct Shards : on_table<arcade> {
  void SetUp() override {
    engine_test::SetUp();
    for (int i = 0; i < 60; ++i)
      all.push_back({"g", "p" + std::to_string(100 + i), i % 3 == 0 ? "third" : "", i / 4});
    run(mt::put_all<sharded>(all));
  }

  std::vector<Player> paged(const auto& query, std::size_t size) {
    std::vector<Player> found;
    mt::cursor place;
    do {
      const auto page = run(query.limit(size).after(place));
      found.insert(found.end(), page.items.begin(), page.items.end());
      place = page.cursor;
    } while (place);
    return found;
  }

  std::vector<Player> all;
};

TEST_F(Shards, SpreadWritesAndStillGetInOneRequest) {
  std::set<std::string> partitions;
  for (const mt::item& one : all_stored()) partitions.insert(one.at("pk").as_string());
  EXPECT_THAT(partitions, ElementsAre("ALL#0", "ALL#1", "ALL#2", "ALL#3"));
  EXPECT_EQ(run(mt::get<sharded>("p107")), all[7]);
  EXPECT_THAT(run(mt::query<sharded>("p107")).items, ElementsAre(all[7]));
  EXPECT_THAT(used.requests, without_faults(1));
}

TEST_F(Shards, MergeInSortOrderUnderOneCursor) {
  EXPECT_EQ(run(mt::query<sharded>()).items, all);
  EXPECT_THAT(used.requests, without_faults(4));
  EXPECT_EQ(paged(mt::query<sharded>(), 7), all);
  EXPECT_EQ(paged(mt::query<sharded>().filter(attr<&Player::nick> == "third"), 3).size(), 20);
  const auto second =
      run(mt::query<sharded>().limit(9).after(run(mt::query<sharded>().limit(9)).cursor));
  EXPECT_EQ(run(mt::query<sharded>().limit(5).before(second.back_cursor)).items,
            std::vector(all.begin() + 4, all.begin() + 9));
}

TEST_F(Shards, ResumingAmongManyEqualKeysDoesNotReadThemAgain) {
  for (Player& one : all) one.score = 5;
  run(mt::put_all<sharded>(all));
  const auto tied = mt::query<sharded, board>("g").between(1, 9);
  EXPECT_EQ(run(tied.after(run(tied.limit(55)).cursor)).items.size(), 5);
  EXPECT_EQ(used.items_read, 5);
}

TEST_F(Shards, ALimitOnOneFullShardTakesFewRequests) {
  static constexpr auto skewed =
      mt::entity<Player>(arcade, "Skewed").key("ONE#{game:shard(32)}", "{id}");
  run(mt::put_all<skewed>(all));
  EXPECT_EQ(run(mt::query<skewed>().limit(50)).items.size(), 50);
  EXPECT_THAT(used.requests, without_faults(testing::Le(32 + 3)));
}

TEST_F(Shards, EqualSortKeysAreNeitherLostNorRepeated) {
  for (const std::size_t size : {1U, 3U, 7U}) {
    const auto found = paged(mt::query<sharded, board>("g").reverse(), size);
    EXPECT_THAT(found, testing::UnorderedElementsAreArray(all));
    EXPECT_TRUE(std::ranges::is_sorted(found, std::greater(), &Player::score));
  }
}

}  // namespace
