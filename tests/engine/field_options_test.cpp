#include <memory>

#include "support/engine.hpp"

namespace {

constexpr auto by_kind = mt::global_index("by-kind", "gpk", "gsk");
constexpr auto home_table = mt::table("Options", "P", "S").index(by_kind).type_marker("T");
using FieldOptions = on_table<home_table>;

struct Times {
  std::string id;
  mt::timestamp day, local, seconds, millis;
  int digits = 0;
};
constexpr auto times = mt::entity<Times>(home_table, "Times")
                           .key("T#{id}", "T")
                           .stored_as("day", mt::format::date)
                           .stored_as("local", mt::format::seconds)
                           .stored_as("seconds", mt::format::epoch_seconds)
                           .stored_as("millis", mt::format::epoch_millis)
                           .stored_as("digits", mt::format::string);

TEST_F(FieldOptions, FormatsAreMappedBothWays) {
  const mt::timestamp time = at("2027-01-02T03:04:05.678Z");
  const Times written = run(mt::put<times>({"t", time, time, time, time, 9}));
  const mt::item item = stored("T#t", "T");
  EXPECT_EQ(item.at("day"), "2027-01-02");
  EXPECT_EQ(item.at("local"), "2027-01-02T03:04:05");
  EXPECT_EQ(item.at("seconds"), 1798859045);
  EXPECT_EQ(item.at("millis"), 1798859045678);
  EXPECT_EQ(item.at("digits"), "9");
  for (const Times& seen : {written, *run(mt::get<times>("t"))}) {
    EXPECT_EQ(seen.day, at("2027-01-02"));
    EXPECT_EQ(seen.local, at("2027-01-02T03:04:05"));
    EXPECT_EQ(seen.seconds, at("2027-01-02T03:04:05"));
    EXPECT_EQ(seen.millis, time);
    EXPECT_EQ(seen.digits, 9);
  }
}

struct Grant {
  std::string id;
  std::set<std::string> roles;
  float weight = 0;
  std::map<std::string, int> quota;
};
constexpr auto grants = mt::entity<Grant>(home_table, "Grant")
                            .key("G#{id}", "G")
                            .default_value("roles", [] { return std::set<std::string>{"member"}; })
                            .default_value("quota", [] {
                              return std::map<std::string, int>{{"calls", 100}, {"files", 5}};
                            });

TEST_F(FieldOptions, ASetIsNotEmptiedIntoItsDefault) {
  const auto is_refused = [&](const auto& command) {
    return fails(attempt(command), errc::invalid_value, "would read as its default");
  };
  const auto roles = attr<&Grant::roles>;
  EXPECT_TRUE(is_refused(mt::create<grants>({"g"})));
  run(mt::create<grants>({"g", {"guest", "editor"}}));
  const auto change = mt::update<grants>("g");
  EXPECT_TRUE(is_refused(change.set(roles, std::set<std::string>())));
  EXPECT_THAT(run(change.remove_from_set(roles, {"editor"})).roles, ElementsAre("guest"));
  EXPECT_TRUE(is_refused(change.remove_from_set(roles, {"guest"})));
  EXPECT_THAT(run(mt::get<grants>("g"))->roles, ElementsAre("guest"));
}

TEST_F(FieldOptions, ThePartsOfADefaultAreThereToChangeAndTest) {
  using amounts = std::map<std::string, int>;
  const auto roles = attr<&Grant::roles>;
  const auto quota = attr<&Grant::quota>;
  const Grant made = run(mt::upsert<grants>("g")
                             .set(attr<&Grant::weight>, 1)
                             .add_to_set(roles, {"guest"})
                             .increment(quota["calls"]));
  EXPECT_THAT(made.roles, ElementsAre("guest", "member"));
  EXPECT_EQ(run(mt::upsert<grants>("h").patch(R"({"weight": 1, "quota": {"calls": 1}})")).quota,
            (amounts{{"calls", 1}, {"files", 5}}));
  run(mt::erase<grants>("h"));
  EXPECT_TRUE(fails(attempt(mt::put<grants>({"h", {"guest"}}).when(roles.contains("member"))),
                    errc::condition_failed));
  EXPECT_EQ(made.quota, (amounts{{"calls", 101}, {"files", 5}}));

  const auto change = mt::update<grants>("g");
  run(change.remove(roles).remove(quota));
  EXPECT_EQ(run(mt::scan<grants>().filter(quota["calls"] == 100)).items.size(), 1);
  EXPECT_EQ(run(mt::scan<grants>().filter(quota["calls"] > quota["files"])).items.size(), 1);
  EXPECT_TRUE(
      fails(attempt(mt::erase<grants>("g").when(!(quota["files"] == 5))), errc::condition_failed));
  EXPECT_EQ(run(change.set(attr<&Grant::weight>, quota["files"] + 1)).weight, 6);
  EXPECT_THAT(run(change.add_to_set(roles, {"guest"})).roles, ElementsAre("guest", "member"));
}

TEST_F(FieldOptions, AnIncrementLeavesAFloatInRange) {
  run(mt::create<grants>({"g", {"guest"}, 3e38F}));
  EXPECT_TRUE(fails(attempt(mt::update<grants>("g").increment(attr<&Grant::weight>, 3e38F)),
                    errc::invalid_value));
  EXPECT_EQ(run(mt::get<grants>("g"))->weight, 3e38F);
}

TEST_F(FieldOptions, ConditionsAndUpdatesUseTheFieldsValuesNotItsFormat) {
  const mt::timestamp time = at("2027-01-02T03:04:05Z");
  run(mt::put<times>({"t", time, time, time, time, 9}));
  const auto change = mt::update<times>("t");
  EXPECT_EQ(run(change.increment(attr<&Times::digits>, 1)
                    .when(attr<&Times::seconds> == time && attr<&Times::digits> < 10))
                .digits,
            10);
  EXPECT_EQ(stored("T#t", "T").at("digits"), "10");
  EXPECT_TRUE(fails(attempt(change.increment(attr<&Times::digits>).when(attr<&Times::digits> < 9)),
                    errc::condition_failed));
  EXPECT_EQ(run(mt::query<times>("t")
                    .filter(attr<&Times::digits> > 9 && attr<&Times::local> == attr<&Times::millis>)
                    .count()),
            1);
  run(change.set(attr<&Times::millis>, attr<&Times::day>));
  EXPECT_EQ(stored("T#t", "T").at("millis"), 1798848000000);
}

struct Account {
  std::string id, name, plan;
  std::optional<int> seats;
  std::vector<std::string> roles;
  std::shared_ptr<int> cache;
};
constexpr auto accounts = mt::entity<Account>(home_table, "Account")
                              .key("A#{id}", "A")
                              .key_only("id")
                              .stored_as("name", "full name")
                              .hidden("cache")
                              .constant("schema", 2)
                              .marked_as("acct")
                              .default_value("plan", "free")
                              .default_value("seats", 1)
                              .default_value("roles", [] { return strings{"user"}; });

TEST_F(FieldOptions, RenamedHiddenConstantAndKeyOnly) {
  EXPECT_EQ(run(mt::put<accounts>({"a#1", "Ann", "pro", {}, {}, std::make_shared<int>()})).seats,
            1);
  EXPECT_EQ(stored("A#a$231", "A"), (mt::item{{"P", "A#a$231"},
                                              {"S", "A"},
                                              {"T", "acct"},
                                              {"schema", 2},
                                              {"full name", "Ann"},
                                              {"plan", "pro"},
                                              {"seats", 1},
                                              {"roles", mt::list()}}));
  const Account read = run(mt::update<accounts>("a#1")
                               .set(attr<&Account::name>, "Bo")
                               .when(attr<&Account::name> == "Ann"));
  EXPECT_EQ(read.id, "a#1");
  EXPECT_EQ(read.name, "Bo");
  EXPECT_EQ(read.cache, nullptr);
  EXPECT_EQ(run(mt::scan<accounts>().filter(attr<&Account::id>.begins_with("a#")).count()), 1);
}

TEST_F(FieldOptions, DefaultsStandInForAbsentAttributes) {
  run(mt::put_item(home_table, {{"P", "A#old"}, {"S", "A"}, {"full name", "Old"}}));
  const Account read = *run(mt::get<accounts>("old"));
  EXPECT_EQ(read.plan, "free");
  EXPECT_THAT(read.roles, ElementsAre("user"));
  EXPECT_EQ(run(mt::scan<accounts>().filter(attr<&Account::plan> == "free").count()), 1);
  EXPECT_EQ(run(mt::scan<accounts>().filter(attr<&Account::plan> != "free").count()), 0);
  const Account grown = run(mt::update<accounts>("old")
                                .increment(attr<&Account::seats>, 2)
                                .append(attr<&Account::roles>, {"admin"}));
  EXPECT_EQ(grown.seats, 3);
  EXPECT_THAT(grown.roles, ElementsAre("user", "admin"));
}

struct Place {
  std::string id, city, state, shelf;
  int bin = 0;
  bool operator==(const Place&) const = default;
};
constexpr auto places = mt::entity<Place>(home_table, "Place")
                            .split("id", '.', {"P", "S"})
                            .composite("location", "{city};{state}")
                            .composite("slot", "shelf={shelf};bin={bin}");

TEST_F(FieldOptions, SplitAndCompositeFields) {
  const Place place{"a.b.c", "Kent", "WA", "top", 7};
  run(mt::put<places>(place));
  EXPECT_EQ(stored("a.b", "c"), (mt::item{{"P", "a.b"},
                                          {"S", "c"},
                                          {"T", "Place"},
                                          {"location", "Kent;WA"},
                                          {"slot", "shelf=top;bin=7"}}));
  EXPECT_EQ(run(mt::get<places>("a.b.c")), place);
  EXPECT_THAT(run(mt::query<places>("a.b")).items, ElementsAre(place));
  run(mt::update<places>("a.b.c").set(attr<&Place::city>, "Yakima").increment(attr<&Place::bin>));
  EXPECT_EQ(stored("a.b", "c").at("location"), "Yakima;WA");
  EXPECT_EQ(stored("a.b", "c").at("slot"), "shelf=top;bin=8");
  EXPECT_TRUE(fails(attempt(mt::update<places>("a.b.c").set(attr<&Place::city>, "a;b")),
                    errc::invalid_key, "field city"));
  EXPECT_TRUE(fails(attempt(mt::get<places>("whole")), errc::invalid_key, "field id"));
}

struct Document {
  std::string id, title;
  int views = 0;
  std::string body;
  std::vector<int> history;
  bool operator==(const Document&) const = default;
};
constexpr auto documents = mt::entity<Document>(home_table, "Document")
                               .key("D#{id}", "D")
                               .pack("summary", {"title", "views"})
                               .default_value("title", "")
                               .default_value("views", 0)
                               .gzip("body", 2'000'000)
                               .gzip("history");
constexpr auto short_documents = documents.gzip("body", 1000);

TEST_F(FieldOptions, PackedFieldsShareOneAttribute) {
  run(mt::put<documents>({"d", "Title", 1, "", {}}));
  EXPECT_EQ(run(mt::update<documents>("d")
                    .increment(attr<&Document::views>)
                    .when(attr<&Document::title> == "Title"))
                .views,
            2);
  EXPECT_THAT(used.requests, without_faults(1));
  EXPECT_EQ(stored("D#d", "D").at("summary"), (mt::item{{"title", "Title"}, {"views", 2}}));
  tamper("D#d", "D", mt::update_expression().remove(mt::path("summary")));
  run(mt::update<documents>("d")
          .increment(attr<&Document::views>)
          .set(attr<&Document::title>, "New"));
  EXPECT_EQ(stored("D#d", "D").at("summary"), (mt::item{{"title", "New"}, {"views", 1}}));
}

TEST_F(FieldOptions, GzipHoldsMoreThanAnItemCanUpToItsCap) {
  const Document large{"d", "Title", 0, std::string(1'000'000, 'x'), {1, 2}};
  run(mt::put<documents>(large));
  EXPECT_EQ(run(mt::get<documents>("d")), large);
  EXPECT_EQ(stored("D#d", "D").at("body").as_binary().at(0), std::byte{0x1F});
  EXPECT_THAT(run(mt::update<documents>("d").append(attr<&Document::history>, {3})).history,
              ElementsAre(1, 2, 3));
  EXPECT_TRUE(fails(attempt(mt::get<short_documents>("d")), errc::decode_failed,
                    "field body: the gzip data would expand to 1000000 bytes"));
  EXPECT_TRUE(fails(attempt(mt::put<short_documents>(large)), errc::invalid_value, "cap of 1000"));
}

struct Event {
  std::string id, trace;
  mt::timestamp created, updated;
  std::string note;
};
constexpr auto events = mt::entity<Event>(home_table, "Event")
                            .key("E", "{created}#{id}")
                            .key(by_kind, "RECENT", "{updated}")
                            .generate("id", mt::id_kind::ulid)
                            .generate("trace", mt::id_kind::uuid_v4)
                            .created("created")
                            .updated("updated");

TEST_F(FieldOptions, AWriteReturnsItsGeneratedIdsAndTimes) {
  const Event first = run(mt::create<events>({}));
  EXPECT_EQ(first.id.size(), 26);
  EXPECT_EQ(first.trace.size(), 36);
  EXPECT_EQ(first.created, now.load());
  EXPECT_EQ(run(mt::create<events>({.id = "mine"})).id, "mine");
  pass(std::chrono::seconds(1));
  const Event changed =
      run(mt::update<events>(first.created, first.id).set(attr<&Event::note>, "seen"));
  EXPECT_EQ(changed.trace, first.trace);
  EXPECT_EQ(changed.updated, now.load());
  EXPECT_THAT(each(run(mt::query<events, by_kind>().reverse()).items, &Event::id),
              ElementsAre(first.id, "mine"));
  EXPECT_TRUE(fails(
      attempt(mt::update<events>(first.created, first.id).set(attr<&Event::updated>, now.load())),
      errc::invalid_command, "the library keeps"));
}

}  // namespace
