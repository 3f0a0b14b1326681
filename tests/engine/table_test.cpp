#include "support/engine.hpp"

namespace {

using mt::path;

constexpr auto by_size = mt::local_index("by-size", mt::number_key("size")).keys_only();
constexpr auto by_owner = mt::global_index("by-owner", "owner").include({"title"});
constexpr auto inverted = mt::global_index("inverted", mt::number_key("sk"), mt::binary_key("pk"));
constexpr auto files = mt::table("Files", mt::binary_key("pk"), mt::number_key("sk"))
                           .index(by_size)
                           .index(by_owner)
                           .index(inverted);

const mt::binary folder{std::byte{0}, std::byte{0xFF}};

mt::item key(int number) { return {{"pk", folder}, {"sk", number}}; }

std::vector<mt::value> column(const mt::page<mt::item>& found, const char* name) {
  std::vector<mt::value> values;
  values.reserve(found.items.size());
  for (const mt::item& one : found.items) values.push_back(one.at(name));
  return values;
}

struct Untyped : on_table<files> {
  void add_files() {
    for (const int number : {1, 2, 10}) {
      run(mt::put_item(files, {{"pk", folder},
                               {"sk", number},
                               {"size", 100 - number},
                               {"owner", "ann"},
                               {"title", "T"},
                               {"body", "B"}}));
    }
  }
};

TEST_F(Untyped, WritesAndReadsItems) {
  EXPECT_TRUE(
      fails(attempt(mt::update_item(files, key(1), mt::update_expression().set(path("n"), 1))),
            errc::not_found));
  run(mt::create_item(files, key(1)));
  EXPECT_TRUE(fails(attempt(mt::create_item(files, key(1))), errc::already_exists));
  EXPECT_EQ(run(mt::update_item(files, key(1),
                                mt::update_expression().add(path("n"), 2).set(path("m"), 1)))
                .at("n"),
            2);
  EXPECT_EQ(run(mt::upsert_item(files, key(2), mt::update_expression().add(path("n"), 5))).at("n"),
            5);
  EXPECT_FALSE(run(mt::get_item(files, key(1)).select({path("n")}))->contains("m"));
  EXPECT_TRUE(
      fails(attempt(mt::erase_item(files, key(1)).when(path("n") > 2)), errc::condition_failed));
  run(mt::transaction(mt::check_item(files, key(2)), mt::erase_item(files, key(1))));
  const auto [gone, kept] =
      run(mt::batch(mt::get_item(files, key(1)), mt::get_item(files, key(2))));
  EXPECT_FALSE(gone);
  EXPECT_TRUE(kept);
  EXPECT_TRUE(fails(attempt(mt::get_item(files, {{"pk", folder}, {"sk", "1"}})), errc::invalid_key,
                    "field sk"));
}

TEST_F(Untyped, HasEveryKeyCondition) {
  add_files();
  const auto found = [&](const mt::condition& sort) {
    return column(run(mt::query_items(files, path("pk") == folder && sort)), "sk");
  };
  const path sk("sk");
  EXPECT_THAT(found({}), ElementsAre(1, 2, 10));
  EXPECT_THAT(found(sk == 2), ElementsAre(2));
  EXPECT_THAT(found(sk < 2), ElementsAre(1));
  EXPECT_THAT(found(sk <= 2), ElementsAre(1, 2));
  EXPECT_THAT(found(sk > 2), ElementsAre(10));
  EXPECT_THAT(found(sk >= 2), ElementsAre(2, 10));
  EXPECT_THAT(found(between(sk, 2, 9)), ElementsAre(2));
}

TEST_F(Untyped, ReadsIndexesWithTheirProjections) {
  add_files();
  const auto sized = mt::query_items(files, by_size, path("pk") == folder).consistent();
  EXPECT_THAT(column(run(sized), "sk"), ElementsAre(10, 2, 1));
  EXPECT_EQ(run(sized).items.at(0).size(), 3);
  const auto owned = mt::query_items(files, by_owner, path("owner") == "ann");
  EXPECT_TRUE(run(owned).items.at(0).contains("title"));
  EXPECT_FALSE(run(owned).items.at(0).contains("body"));
  EXPECT_TRUE(run(owned.follow()).items.at(0).contains("body"));
  EXPECT_EQ(run(mt::scan_items(files, by_owner).filter(path("sk") > 1).count()), 2);
  EXPECT_TRUE(fails(attempt(owned.consistent()), errc::invalid_command, "global index"));
}

struct File {
  mt::binary pk;
  int sk = 0;
  std::optional<int> size;
  std::string owner, title, body;
};
constexpr auto file_entity = mt::entity<File>(files, "File").unique("title");
using NativeKeys = on_table<files>;

TEST_F(NativeKeys, FieldsThatAreKeysAreStoredOnceUntouched) {
  for (const int number : {-5, 2, 10})
    run(mt::put<file_entity>({folder, number, 100 - number, "a#b", std::to_string(number), "B"}));
  EXPECT_EQ(stored(folder, 2), (mt::item{{"pk", folder},
                                         {"sk", 2},
                                         {"size", 98},
                                         {"owner", "a#b"},
                                         {"title", "2"},
                                         {"body", "B"},
                                         {"_type", "File"}}));
  EXPECT_THAT(
      each(run(mt::query<file_entity>(folder).greater_than(-5).less_than(10)).items, &File::sk),
      ElementsAre(2));
  EXPECT_EQ(used.items_read, 1);
  EXPECT_THAT(each(run(mt::query<file_entity, inverted>(10)).items, &File::title),
              ElementsAre("10"));
  EXPECT_EQ(run(mt::query<file_entity>(folder).filter(attr<&File::sk> != 2).count()), 2);
  EXPECT_TRUE(fails(attempt(mt::update<file_entity>(folder, 2).set(attr<&File::owner>, "")),
                    errc::invalid_key, "field owner"));
  EXPECT_EQ(run(mt::get_by<file_entity>(attr<&File::title> = "10"))->sk, 10);
}

TEST_F(NativeKeys, BinaryKeysMatchByPrefix) {
  if (!is_local_engine()) GTEST_SKIP() << "moto finds nothing by a binary prefix";
  run(mt::put<file_entity>({folder, 1, {}, "ann", "a", ""}));
  run(mt::put<file_entity>({{std::byte{1}}, 1, {}, "ann", "b", ""}));
  EXPECT_THAT(
      each(run(mt::query<file_entity, inverted>(1).begins_with(mt::binary{std::byte{0}})).items,
           &File::title),
      ElementsAre("a"));
}

TEST_F(NativeKeys, ALocalIndexFetchesWhatItLacksInTheSameRequest) {
  if (!is_local_engine()) GTEST_SKIP() << "moto returns only what a local index projects";
  for (const int number : {1, 2})
    run(mt::put<file_entity>({folder, number, 100 - number, "ann", std::to_string(number), "B"}));
  EXPECT_THAT(each(run(mt::query<file_entity, by_size>(folder).follow()).items, &File::title),
              ElementsAre("2", "1"));
  EXPECT_THAT(used.requests, without_faults(1));
}

constexpr auto flat = mt::table("Flat", "id");
using Tables = on_table<flat>;

TEST_F(Tables, CreateAgainOnlyIfItIsTheSame) {
  run(mt::create_table(flat));
  static constexpr auto other_key = mt::table("Flat", mt::number_key("id"));
  static constexpr auto more_indexes = flat.index(by_owner);
  EXPECT_TRUE(fails(attempt(mt::create_table(other_key)), errc::table_exists, "its key differs"));
  EXPECT_TRUE(fails(attempt(mt::create_table(more_indexes)), errc::table_exists,
                    "lacks the index by-owner"));
}

TEST_F(Tables, CreateTurnsOnTheTimeToLive) {
  static constexpr auto expiring = flat.time_to_live("expires");
  static constexpr auto expiring_otherwise = flat.time_to_live("other");
  run(mt::create_table(expiring));
  EXPECT_TRUE(fails(attempt(mt::create_table(expiring_otherwise)), errc::table_exists,
                    "the attribute expires"));
}

TEST_F(Tables, DeleteRemovesIt) {
  run(mt::delete_table(flat));
  EXPECT_TRUE(fails(attempt(mt::get_item(flat, {{"id", "a"}})), errc::table_not_found,
                    "ResourceNotFoundException"));
  run(mt::create_table(flat));
}

struct Match {
  std::string id, league, region, round;
  int seat = 0;
};
constexpr auto by_round =
    mt::global_index("by-round", {"league", "region"}, {"round", mt::number_key("seat")});
constexpr auto games = mt::table("Flat", "id").index(by_round);
constexpr auto matches = mt::entity<Match>(games, "Match");

TEST_F(Tables, MultiAttributeKeys) {
  run(mt::delete_table(flat));
  if (is_local_engine()) {
    EXPECT_TRUE(fails(attempt(mt::create_table(games)), errc::invalid_schema,
                      "by-round has a multi-attribute key"));
    return;
  }
  run(mt::create_table(games));
  run(mt::put_all<matches>({{"a", "L", "eu", "final", 10},
                            {"b", "L", "eu", "final", 9},
                            {"c", "L", "eu", "semi", 1},
                            {"d", "L", "us", "final", 1}}));
  const auto ids = [&](const auto& query) { return each(run(query).items, &Match::id); };
  EXPECT_THAT(ids(mt::query<matches, by_round>("L", "eu")), ElementsAre("b", "a", "c"));
  EXPECT_THAT(ids(mt::query<matches, by_round>("L", "eu", "final").at_least(10)), ElementsAre("a"));
  EXPECT_THAT(ids(mt::query<matches, by_round>("L", "eu").begins_with("se")), ElementsAre("c"));
  const auto first = run(mt::query<matches, by_round>("L", "eu").limit(1));
  EXPECT_THAT(ids(mt::query<matches, by_round>("L", "eu").after(first.cursor)),
              ElementsAre("a", "c"));
}

}  // namespace
