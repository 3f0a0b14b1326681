// Patterns that are declared in C++, on keys that are written by hand.

#include "support/checks.hpp"

namespace pattern_test {

struct Place {
  std::optional<std::string> city;
  int zip = 0;
};
struct Board {
  std::string team, name;
};
struct Card {
  std::string team, name;
  int number = 0;
  std::string email, state;
  mt::timestamp at;
  Place place;
};
struct Seat {
  std::string org, user;
};
struct Badge {
  std::string id, first, second;
};
struct Visit {
  std::string id;
  mt::timestamp at;
};

inline constexpr auto by_email = mt::global_index("by_email", "epk", "esk").keys_only();
inline constexpr auto by_city = mt::global_index("by_city", "cpk", "csk");
inline constexpr auto by_day = mt::global_index("by_day", "dpk", "dsk");
inline constexpr auto only_open = mt::global_index("only_open", "opk", "osk");
inline constexpr auto home =
    mt::table("Patterns", "pk", "sk").index(by_email).index(by_city).index(by_day).index(only_open);

inline constexpr auto is_open = [] { return attr<&Card::state> == "open"; };
inline constexpr auto boards = mt::entity<Board>(home, "Board").key("B#{team}#{name}", "HEAD");
inline constexpr auto cards = mt::entity<Card>(home, "Card")
                                  .key("B#{team}#{name}", "CARD#{number:04}")
                                  .key(by_email, "E#{email:lower}", "C")
                                  .key(by_city, "CITY#{place.city}", "{email}")
                                  .key(by_day, "DAY#{at:date}#{number:shard(2)}", "{at}")
                                  .key(only_open, "OPEN", "{number:desc}")
                                  .when(only_open, is_open);
inline constexpr auto seats =
    mt::entity<Seat>(home, "Seat").identity({"org", "user"}).key("U#{user}", "SEAT#{org}");
inline constexpr auto badges = mt::entity<Badge>(home, "Badge")
                                   .key("BADGE#{id}", "BADGE")
                                   .link("seat", {.to = "Seat", .by = {"first", "second"}});
inline constexpr auto visits = mt::entity<Visit>(home, "Visit").key("VISITS", "{at:date}#{id}");
inline constexpr auto whole = mt::schema(home, boards, cards, seats, badges, visits);

inline constexpr auto of_board = mt::pattern<cards>("of_board").by("team", "name");
inline constexpr auto newest =
    mt::pattern<boards, cards>("newest").by("team", "name").range("number").descending().limit(2);
inline constexpr auto open_count = of_board.where(is_open).count().consistent();
inline constexpr auto in_state = of_board.by("state", "team", "name").may_filter().select("number");
inline constexpr auto one_state = of_board.by("team", "name", "number").select("state", "email");
inline constexpr auto of_email = mt::pattern<cards>("of_email").by("email:lower").select("number");
inline constexpr auto in_city = mt::pattern<cards>("in_city").by("place.city").prefix("email");
inline constexpr auto all_open =
    mt::pattern<cards>("all_open").range("number").ascending().where(is_open).index(only_open);
inline constexpr auto between_days = mt::pattern<cards>("between_days").range("at");
inline constexpr auto latest = between_days.descending().since("2020-01-01").limit(3);
inline constexpr auto visits_between = mt::pattern<visits>("visits_between").range("at");

namespace {

using std::chrono::days;

class Patterns : public testing::Test {
 protected:
  template <class Command>
  auto run(const Command& command) {
    used = {};
    return db.run(command, used).value();
  }

  Patterns() {
    run(mt::create_table(whole));
    run(mt::create<boards>({"t", "b"}));
    for (int number = 1; number <= 5; ++number) {
      run(mt::create<cards>({"t",
                             "b",
                             number,
                             number < 3 ? "Ann@x" : "bo@x",
                             number % 2 == 1 ? "open" : "shut",
                             start + days(2 * number),
                             {number < 5 ? std::optional("Oslo") : std::nullopt}}));
    }
  }

  static std::vector<int> numbers(const mt::page<Card>& page) {
    return each(page.items, &Card::number);
  }

  mt::client db = mt::client::local().value();
  mt::timestamp start = mt::now() - days(11);
  mt::usage used;
};

TEST_F(Patterns, GiveAParentAndItsNewestChildrenInOneRequest) {
  const auto page = run(mt::read<newest>("t", "b"));
  ASSERT_EQ(page.items.size(), 3);
  EXPECT_EQ(std::get<Board>(page.items[0]).name, "b");
  EXPECT_EQ(std::get<Card>(page.items[2]).number, 4);
  EXPECT_THAT(used.requests, without_faults(1));
  EXPECT_EQ(used.items_read, 3);
  const auto next = run(mt::read<newest>("t", "b").after(page.cursor));
  ASSERT_EQ(next.items.size(), 2);
  EXPECT_EQ(std::get<Card>(next.items[0]).number, 3);
  EXPECT_EQ(run(mt::read<newest>("t", "b").at_least(5)).items.size(), 2);
  EXPECT_EQ(run(mt::erase_all(mt::read<newest>("t", "b"))), 2);
  EXPECT_TRUE(run(mt::get<boards>("t", "b")));
}

TEST_F(Patterns, CountFilterAndSelect) {
  EXPECT_EQ(run(mt::read<open_count>("t", "b")), 3);
  EXPECT_THAT(run(mt::read<in_state>("shut", "t", "b")).items,
              ElementsAre(std::tuple(2), std::tuple(4)));
  EXPECT_EQ(run(mt::read<one_state>("t", "b", 1)), std::tuple("open", "Ann@x"));
  EXPECT_EQ(run(mt::read<of_email>("ANN@X")).items.size(), 2);
  EXPECT_THAT(used.requests, without_faults(1)) << "the keys have all that it selects";
}

TEST_F(Patterns, KeepTheirOrderWhicheverWayTheKeySorts) {
  EXPECT_THAT(numbers(run(mt::read<all_open>())), ElementsAre(1, 3, 5));
  EXPECT_THAT(numbers(run(mt::read<all_open>().reverse())), ElementsAre(5, 3, 1));
}

TEST_F(Patterns, BoundATimeExactlyThoughTheKeyHasOnlyItsDate) {
  const auto at = [](int hour) {
    return mt::parse_iso8601("2027-03-01").value() + std::chrono::hours(hour);
  };
  for (const int hour : {1, 5, 9}) run(mt::create<visits>({std::to_string(hour), at(hour)}));
  const auto ids = [this](const auto& read) { return each(run(read).items, &Visit::id); };
  const auto all = mt::read<visits_between>();
  EXPECT_THAT(ids(mt::read<visits_between>().greater_than(at(1))), ElementsAre("5", "9"));
  EXPECT_THAT(ids(mt::read<visits_between>().less_than(at(9))), ElementsAre("1", "5"));
  EXPECT_EQ(run(mt::erase_all(mt::read<visits_between>().between(at(2), at(5)))), 1);
  EXPECT_THAT(ids(all), ElementsAre("1", "9"));

  static constexpr auto in_order = visits_between.ascending();
  static_assert(!mt::detail::route_of(mt::detail::spec_of(in_order)).found);
}

TEST_F(Patterns, FollowANestedMemberThroughEveryChange) {
  const auto count = [this](const char* city) { return run(mt::read<in_city>(city).count()); };
  EXPECT_EQ(run(mt::read<in_city>("Oslo").begins_with("bo")).items.size(), 2);
  const auto city = attr<&Card::place>[attr<&Place::city>];
  run(mt::update<cards>("t", "b", 5).set(city, "Rome"));
  run(mt::update<cards>("t", "b", 1).remove(city));
  run(mt::update<cards>("t", "b", 2).set(attr<&Card::place>, Place{"Rome"}));
  run(mt::update<cards>("t", "b", 3).set(attr<&Card::place>, Place{}));
  run(mt::update<cards>("t", "b", 1).set(attr<&Card::email>, "cy@x"));
  EXPECT_EQ(count("Oslo"), 1);
  EXPECT_EQ(count("Rome"), 2);
  EXPECT_EQ(run(mt::erase_all(mt::read<in_city>("Rome"))), 2);
}

TEST_F(Patterns, WalkTimeBucketsUnderOneCursor) {
  const auto page = run(mt::read<latest>());
  EXPECT_THAT(numbers(page), ElementsAre(5, 4, 3));
  EXPECT_THAT(numbers(run(mt::read<latest>().at_most(at("2019-01-01")))), IsEmpty());
  EXPECT_TRUE(fails(db.run(mt::read<latest>().at_least(start + days(20))), errc::invalid_command));
  const auto window = mt::read<between_days>().between(start, start + days(9)).limit(3);
  const auto first = run(window);
  EXPECT_THAT(numbers(first), ElementsAre(1, 2, 3));
  const auto second = run(window.after(first.cursor));
  EXPECT_THAT(numbers(second), ElementsAre(4));
  EXPECT_FALSE(second.cursor);
  EXPECT_THAT(numbers(run(window.before(second.back_cursor))), ElementsAre(1, 2, 3));
  EXPECT_EQ(db.run(mt::read<between_days>()).error().code(), mt::errc::invalid_command);
  EXPECT_EQ(db.run(mt::read<between_days>().at_least(start)).error().code(),
            mt::errc::invalid_command);
}

TEST_F(Patterns, ResumeAWalkThatRanOutOfPagesAmongEmptyBuckets) {
  const auto window =
      mt::read<between_days>().between(start - days(12), start + days(2)).read_budget(8);
  mt::result<mt::page<Card>> page = db.run(window);
  int resumptions = 0;
  for (; !page && resumptions < 10; ++resumptions)
    page = db.run(window.after(page.error().cursor()));
  EXPECT_GT(resumptions, 0);
  EXPECT_THAT(numbers(page.value()), ElementsAre(1));
}

TEST_F(Patterns, KeysAndLinksAreGivenInTheOrderOfTheIdentity) {
  run(mt::create<seats>({"corp", "ann"}));
  EXPECT_TRUE(run(mt::get<seats>("corp", "ann")));
  EXPECT_EQ(run(mt::query<seats>("ann")).items.size(), 1);
  EXPECT_EQ(db.run(mt::create<badges>({"1", "ann", "corp"})).error().code(),
            mt::errc::parent_missing);
  run(mt::create<badges>({"1", "corp", "ann"}));
  run(mt::erase<badges>("1"));
  run(mt::erase<seats>("corp", "ann"));
  EXPECT_EQ(run(mt::scan<seats>().count()), 0);
}

}  // namespace
}  // namespace pattern_test
