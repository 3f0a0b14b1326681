// What replace, modify and move_item keep of an item that other code wrote.

#include <random>

#include "support/shop.hpp"

namespace {

struct NarrowPlace {
  std::string city;
};
struct WidePlace {
  std::string city;
  std::optional<std::string> zip;
};
struct NarrowEntry {
  std::string sku;
  int count = 0;
};
struct WideEntry {
  std::string sku;
  int count = 0;
  std::optional<std::string> note;

  bool operator==(const WideEntry&) const = default;
};
struct NarrowCart {
  std::string id, language;
  int visits = 0;
  NarrowPlace home, zipped;
  std::map<std::string, NarrowPlace> places;
  std::vector<NarrowEntry> entries;
};
struct WideCart {
  std::string id, language;
  std::optional<std::string> theme;
  int visits = 0;
  WidePlace home, zipped;
  std::map<std::string, WidePlace> places;
  std::vector<WideEntry> entries;
};
constexpr auto narrow_carts = mt::entity<NarrowCart>(shop, "Cart")
                                  .key("CART#{id}", "CART")
                                  .pack("settings", {"language"})
                                  .gzip("zipped");
constexpr auto wide_carts = mt::entity<WideCart>(shop, "Cart")
                                .key("CART#{id}", "CART")
                                .pack("settings", {"language", "theme"})
                                .gzip("zipped");

struct UndeclaredMembers : on_table<shop> {
  void store(std::vector<WideEntry> entries = {}) {
    run(mt::put<wide_carts>({"1",
                             "no",
                             "dark",
                             0,
                             {"Oslo", "0150"},
                             {"Bergen", "5003"},
                             {{"work", {"Asker", "1383"}}, {"cabin", {"Geilo", "3580"}}},
                             std::move(entries)}));
  }
  WideCart wide(const std::string& id = "1") { return run(mt::get<wide_carts>(id)).value(); }

  /// The entries as the wide program finds them, after the narrow one has edited them.
  std::vector<WideEntry> edited(std::vector<WideEntry> entries,
                                const std::function<void(std::vector<NarrowEntry>&)>& edit) {
    store(std::move(entries));
    run(mt::modify<narrow_carts>("1").with([edit](NarrowCart& cart) { edit(cart.entries); }));
    return wide().entries;
  }
};

TEST_F(UndeclaredMembers, SurviveAtEveryDepthOfAChangedValue) {
  const auto change = [](NarrowCart& cart) {
    cart.language = "en";
    cart.home.city = "Ski";
    cart.zipped.city = "Os";
    cart.places["work"].city = "Lier";
    cart.places.erase("cabin");
    cart.entries[0].count = 9;
  };
  for (const bool by_replace : {false, true}) {
    store({{"a", 1, "gift"}});
    NarrowCart cart = run(mt::get<narrow_carts>("1")).value();
    change(cart);
    if (by_replace) {
      run(mt::replace<narrow_carts>(cart));
    } else {
      run(mt::modify<narrow_carts>("1").with(change));
    }
    const WideCart found = wide();
    EXPECT_EQ(std::tie(found.language, found.theme), std::tuple("en", "dark"));
    EXPECT_EQ(std::tie(found.home.city, found.home.zip), std::tuple("Ski", "0150"));
    EXPECT_EQ(std::tie(found.zipped.city, found.zipped.zip), std::tuple("Os", "5003"));
    EXPECT_EQ(found.places.size(), 1);
    EXPECT_EQ(found.places.at("work").zip, "1383");
    EXPECT_THAT(found.entries, ElementsAre(WideEntry{"a", 9, "gift"}));
  }
}

TEST_F(UndeclaredMembers, SurviveAMoveAndATransaction) {
  store();
  const NarrowCart cart = run(mt::get<narrow_carts>("1")).value();
  run(mt::transaction(mt::replace<narrow_carts>(cart), mt::create<lines>(line(1))));
  run(mt::move_item<narrow_carts>("1").set(attr<&NarrowCart::id>, "2"));
  EXPECT_EQ(wide("2").theme, "dark");
  EXPECT_EQ(wide("2").home.zip, "0150");
}

struct NarrowPair {
  std::string id;
  NarrowEntry left, right;
};
struct WidePair {
  std::string id;
  WideEntry left, right;
};
constexpr auto narrow_pairs = mt::entity<NarrowPair>(shop, "Pair").key("PAIR#{id}", "P");
constexpr auto wide_pairs = mt::entity<WidePair>(shop, "Pair").key("PAIR#{id}", "P");

TEST_F(UndeclaredMembers, AreNotPartedFromAStructThatMoves) {
  const auto swap = mt::modify<narrow_pairs>("1").with(
      [](NarrowPair& pair) { std::swap(pair.left, pair.right); });
  run(mt::put<wide_pairs>({"1", {"a", 1, "of a"}, {"b", 2}}));
  EXPECT_TRUE(fails(attempt(swap), errc::invalid_command, "moved to another place"));
  run(mt::put<wide_pairs>({"1", {"a", 1}, {"b", 2}}));
  EXPECT_EQ(run(swap).left.sku, "b");
}

TEST_F(UndeclaredMembers, FollowTheirElements) {
  const WideEntry a{"a", 1, "of a"};
  const WideEntry b{"b", 1, "of b"};
  const WideEntry c{"c", 1, "of c"};
  EXPECT_THAT(edited({a, b, c}, [](auto& all) { std::ranges::reverse(all); }),
              ElementsAre(c, b, a));
  EXPECT_THAT(edited({a, b, c}, [](auto& all) { all[1].sku = "renamed"; }),
              ElementsAre(a, WideEntry{"renamed", 1, "of b"}, c));
  EXPECT_THAT(edited({a, b}, [](auto& all) { all = {all[1], {"new", 1}}; }),
              ElementsAre(b, WideEntry{"new", 1}));
  EXPECT_THAT(edited({a, b}, [](auto& all) { all = {{"b", 2}}; }),
              ElementsAre(WideEntry{"b", 2, "of b"}));
  EXPECT_THAT(edited({a, b}, [](auto& all) { all[0] = {"other", 7}; }),
              ElementsAre(WideEntry{"other", 7}, b));
}

TEST_F(UndeclaredMembers, FollowRandomEditsOfAList) {
  std::mt19937 random(1);
  for (int round = 0; round < 30; ++round) {
    std::vector<WideEntry> before;
    std::vector<WideEntry> expected;
    for (int i = 0; i < 6; ++i) {
      const int count = static_cast<int>(random() % 3);
      before.push_back({"sku" + std::to_string(i), count, "note" + std::to_string(i)});
      if (random() % 4 != 0) expected.push_back(before.back());
    }
    for (WideEntry& entry : expected) entry.count += static_cast<int>(random() % 2);
    if (random() % 2 == 0) expected.push_back({"added", 50});
    std::ranges::shuffle(expected, random);
    const auto edit = [&expected](std::vector<NarrowEntry>& all) {
      all.clear();
      for (const WideEntry& entry : expected) all.push_back({entry.sku, entry.count});
    };
    EXPECT_EQ(edited(before, edit), expected) << "round " << round;
  }
}

TEST_F(UndeclaredMembers, AreNotGuessedAt) {
  store({{"a", 1, "of a"}});
  const auto unclear = [](NarrowCart& cart) { cart.entries = {{"x", 1}, {"y", 1}}; };
  EXPECT_TRUE(fails(attempt(mt::modify<narrow_carts>("1").with(unclear)), errc::invalid_command,
                    "field entries: element 0"));
  EXPECT_EQ(wide().entries.at(0).note, "of a");
  store({{"a", 1}});
  EXPECT_TRUE(attempt(mt::modify<narrow_carts>("1").with(unclear)));
}

struct Seat {
  int number = 0;
  std::string holder, role;
};
struct Stop {
  int day = 0, nights = 0;
};
struct Tour {
  std::string id;
  std::vector<Seat> seats;
  std::vector<Stop> stops;
  std::vector<std::vector<NarrowEntry>> boxes;
};
constexpr auto tours = mt::entity<Tour>(shop, "Tour").key("TOUR#{id}", "T");

TEST_F(UndeclaredMembers, NeverPassToAnotherElement) {
  const auto edit = [this](const char* field, mt::list elements, std::function<void(Tour&)> how) {
    run(mt::put_item(shop, {{"pk", "TOUR#1"}, {"sk", "T"}, {"id", "1"}, {field, elements}}));
    return attempt(mt::modify<tours>("1").with(std::move(how)));
  };
  const auto is_refused = [](const auto& outcome) {
    return fails(outcome, errc::invalid_command, "does not show what became of it");
  };
  const auto seat = [](int number, const char* holder, const char* role, const char* secret) {
    return mt::item{{"number", number}, {"holder", holder}, {"role", role}, {"secret", secret}};
  };
  const mt::list seats{seat(1, "ann", "admin", "A"), seat(2, "bob", "viewer", "B")};
  EXPECT_TRUE(is_refused(
      edit("seats", seats, [](Tour& tour) { tour.seats = {tour.seats[1], {3, "cy", "admin"}}; })));
  EXPECT_TRUE(
      is_refused(edit("seats", seats, [](Tour& tour) { tour.seats[0] = {3, "cy", "admin"}; })));
  EXPECT_TRUE(edit("seats", seats,
                   [](Tour& tour) { tour.seats = {{1, "anne", "viewer"}, {2, "bob", "admin"}}; }));
  EXPECT_EQ(stored("TOUR#1", "T").at("seats"),
            (mt::list{seat(1, "anne", "viewer", "A"), seat(2, "bob", "admin", "B")}));

  const auto stop = [](int day, const char* booking) {
    return mt::item{{"day", day}, {"nights", 1}, {"booking", booking}};
  };
  // Each of these gives the same list as an edit that means something else.
  EXPECT_TRUE(is_refused(edit("stops", {stop(1, "A"), stop(2, "B")}, [](Tour& tour) {
    for (Stop& one : tour.stops) ++one.day;
  })));
  EXPECT_TRUE(is_refused(
      edit("stops", {stop(1, "A"), stop(1, "B")}, [](Tour& tour) { tour.stops.pop_back(); })));
  EXPECT_TRUE(
      is_refused(edit("stops", {stop(1, "A")}, [](Tour& tour) { tour.stops[0] = {9, 9}; })));
  EXPECT_TRUE(edit("stops", {stop(1, "A"), stop(1, "B")}, [](Tour& tour) { ++tour.stops[1].day; }));
  EXPECT_EQ(stored("TOUR#1", "T").at("stops"), (mt::list{stop(1, "A"), stop(2, "B")}));

  const auto box = [](const char* sku, int count) {
    mt::list entries;
    entries.emplace_back(mt::item{{"sku", sku}, {"count", count}, {"note", sku}});
    return entries;
  };
  EXPECT_TRUE(edit("boxes", {box("a", 1), box("b", 2)},
                   [](Tour& tour) { tour.boxes = {{{"b", 3}}, {{"a", 4}}}; }));
  EXPECT_EQ(stored("TOUR#1", "T").at("boxes"), (mt::list{box("b", 3), box("a", 4)}));
}

TEST_F(UndeclaredMembers, ThatArriveDuringAReplaceSurvive) {
  store();
  const NarrowCart cart = run(mt::get<narrow_carts>("1")).value();
  // The clock is read for each plan, so its third reading lies between the read and the write.
  int readings = 0;
  mt::client_options racing = options();
  racing.clock = [&] {
    if (++readings == 3)
      tamper("CART#1", "CART", mt::update_expression().set(mt::path("home")["floor"], 3));
    return now.load();
  };
  mt::client::connect(racing).value().run(mt::replace<narrow_carts>(cart)).value();
  EXPECT_GT(readings, 3);
  EXPECT_EQ(stored("CART#1", "CART").at("home").as_map().at("floor"), 3);
}

struct Plain {
  std::string id;
  int visits = 0;
  mt::timestamp seen;
  std::optional<std::string> nickname;
  std::vector<std::string> steps, absent;
  std::set<std::string> tags;
  std::optional<mt::timestamp> expires;
};
constexpr auto plains = mt::entity<Plain>(shop, "Plain").key("PLAIN#{id}", "P").ttl("expires");

struct Measured {
  std::string id;
  int visits = 0;
  double length = 0;
  mt::decimal price;
  mt::timestamp day;
  std::set<mt::timestamp> times;
};
constexpr auto measured = mt::entity<Measured>(shop, "Measured")
                              .key("MEASURED#{id}", "P")
                              .stored_as("price", mt::format::string)
                              .stored_as("day", mt::format::epoch_seconds);

struct StoredForms : on_table<shop> {
  /// Expects that raising `visits` by a replace, and then by a modify, changes nothing else.
  template <const auto& Entity>
  void expect_kept(mt::item foreign) {
    foreign.insert({{"sk", "P"}, {"id", "1"}, {"visits", 0}});
    run(mt::put_item(shop, foreign));
    auto found = run(mt::get<Entity>("1")).value();
    ++found.visits;
    run(mt::replace<Entity>(found));
    run(mt::modify<Entity>("1").with([](auto& one) { ++one.visits; }));
    foreign["visits"] = 2;
    EXPECT_EQ(stored(foreign.at("pk"), "P"), foreign);
  }
};

TEST_F(StoredForms, OfUnchangedFieldsAreKept) {
  const mt::item usual{{"pk", "PLAIN#1"},
                       {"_type", "Plain"},
                       {"steps", mt::list{}},
                       {"absent", mt::list{}},
                       {"seen", "2024-05-06T07:08:09.123Z"}};
  // One at a time, since each must be noticed by itself.
  for (const auto& [name, form] :
       std::vector<std::pair<std::string, mt::value>>{{"seen", "2024-05-06T07:08:09.123456+02:00"},
                                                      {"seen", "2024-05-06 07:08:09.123Z"},
                                                      {"nickname", nullptr},
                                                      {"steps", nullptr},
                                                      {"tags", nullptr},
                                                      {"ttl", 1'700'000'000'123},
                                                      {"ttl", "never"},
                                                      {"ttl", 0}}) {
    // moto fails where it compares a number with another type.
    if (!is_local_engine() && form == "never") continue;
    mt::item foreign = usual;
    foreign[name] = form;
    expect_kept<plains>(foreign);
  }
  mt::item lacking = usual;
  lacking.erase("absent");
  expect_kept<plains>(lacking);
  expect_kept<measured>({{"pk", "MEASURED#1"},
                         {"_type", "Measured"},
                         {"length", mt::decimal("0.12345678901234567890123")},
                         {"price", "12.50"},
                         {"day", mt::decimal("1700000000.123456")},
                         {"times", mt::string_set{"2024-05-06T07:08:09.123456Z"}}});
}

TEST_F(StoredForms, CostNoReadWhenTheyAreTheLibrarysOwn) {
  Plain plain = run(mt::create<plains>({.id = "1", .expires = at("2030-01-01")}));
  plain.seen = at("2027-01-01");
  plain.nickname = "N";
  run(mt::replace<plains>(plain));
  EXPECT_THAT(used.requests, without_faults(1));
}

}  // namespace
