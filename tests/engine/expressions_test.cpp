#include "support/engine.hpp"

namespace {

struct Pet {
  std::string name;
  int age = 0;
  bool operator==(const Pet&) const = default;
};

struct Person {
  std::string id, name;
  std::optional<std::string> nickname;
  int age = 0;
  std::optional<int> score;
  std::uint8_t lives = 0;
  std::set<std::string> interests;
  std::vector<int> ranks, more_ranks;
  std::map<std::string, int> counts;
  std::optional<Pet> favourite;
  std::map<std::string, Pet> pets;
  mt::value extra;
  bool operator==(const Person&) const = default;
};

constexpr auto people_table = mt::table("People", "pk");
constexpr auto people = mt::entity<Person>(people_table, "Person").key("P#{id}");
/// The same fields, stored so that the library must evaluate every expression itself.
constexpr auto opaque_people = mt::entity<Person>(people_table, "Opaque")
                                   .key("O#{id}")
                                   .gzip("name")
                                   .gzip("nickname")
                                   .gzip("age")
                                   .gzip("score")
                                   .gzip("lives")
                                   .gzip("interests")
                                   .gzip("ranks")
                                   .gzip("more_ranks")
                                   .gzip("counts")
                                   .gzip("favourite")
                                   .gzip("pets")
                                   .gzip("extra");

constexpr auto& name = attr<&Person::name>;
constexpr auto& nickname = attr<&Person::nickname>;
constexpr auto& age = attr<&Person::age>;
constexpr auto& score = attr<&Person::score>;
constexpr auto& lives = attr<&Person::lives>;
constexpr auto& interests = attr<&Person::interests>;
constexpr auto& ranks = attr<&Person::ranks>;
constexpr auto& more_ranks = attr<&Person::more_ranks>;
constexpr auto& counts = attr<&Person::counts>;
constexpr auto& favourite = attr<&Person::favourite>;
constexpr auto& pets = attr<&Person::pets>;
constexpr auto& extra = attr<&Person::extra>;

Person ann() {
  return {"1",
          "Ann",
          {},
          30,
          {},
          3,
          {"go", "chess"},
          {1, 2, 3},
          {9},
          {{"a.b[0]", 30}, {"size", 2}},
          {},
          {{"rex", {"Rex", 4}}},
          mt::item{{"n", 1}}};
}

/// Runs each case on the engine and on the library's own evaluator.
class Expressions : public on_table<people_table> {
 protected:
  using change = mt::update_command<Person>;

  void expect(bool holds, const mt::condition_on<Person>& test, int line = __builtin_LINE()) {
    SCOPED_TRACE(line);
    run(mt::batch(mt::put<people>(ann()), mt::put<opaque_people>(ann())));
    EXPECT_EQ(run(mt::query<people>("1").filter(test).count()), holds ? 1 : 0);
    EXPECT_EQ(run(mt::query<opaque_people>("1").filter(test).count()), holds ? 1 : 0);
    for (const auto& outcome : {attempt(mt::erase<people>("1").when(test)),
                                attempt(mt::erase<opaque_people>("1").when(test))}) {
      EXPECT_TRUE(holds ? testing::AssertionResult(outcome.has_value())
                        : fails(outcome, errc::condition_failed));
    }
  }

  void expect(const std::function<change(const change&)>& add,
              const std::function<void(Person&)>& effect, int line = __builtin_LINE()) {
    SCOPED_TRACE(line);
    run(mt::batch(mt::put<people>(ann()), mt::put<opaque_people>(ann())));
    Person expected = ann();
    effect(expected);
    EXPECT_EQ(run(add(mt::update<people>("1"))), expected);
    EXPECT_EQ(run(add(mt::update<opaque_people>("1"))), expected);
  }
};

#define EXPECT_UPDATE(calls, effect)                        \
  expect([](const change& update) { return update.calls; }, \
         [](Person& p) { effect; })  // NOLINT(bugprone-macro-parentheses)

TEST_F(Expressions, AQueryEndsAtThePartitionsOnlyItem) {
  run(mt::put<people>(ann()));
  EXPECT_FALSE(run(mt::query<people>("1").limit(1)).cursor);
}

TEST_F(Expressions, IndexesAreOfTheListBeforeTheUpdate) {
  EXPECT_UPDATE(remove(ranks[0]).remove(ranks[1]), p.ranks = {3});
  EXPECT_UPDATE(remove(ranks[0]).set(ranks[1], 7), (p.ranks = {7, 3}));
}

TEST_F(Expressions, Comparisons) {
  for (const int other : {29, 30, 31}) {
    expect(30 == other, age == other);
    expect(30 != other, age != other);
    expect(30 < other, age < other);
    expect(30 <= other, age <= other);
    expect(30 > other, age > other);
    expect(30 >= other, age >= other);
  }
  expect(true, age == counts["a.b[0]"]);
  expect(false, age < lives);
  expect(false, score == 1);
  expect(true, score != 1);
  expect(true, pets["rex"] == Pet{"Rex", 4});
}

TEST_F(Expressions, Functions) {
  expect(true, age.between(30, 31));
  expect(false, age.between(31, 40));
  expect(false, age.between(40, 1));
  expect(false, !mt::condition_on<Person>());
  expect(true, age + lives > 32);
  expect(true, name.in({"Bo", "Ann"}));
  expect(false, name.in(strings{"Bo"}));
  expect(false, name.in(strings{}));
  expect(true, name.begins_with("An"));
  expect(false, name.begins_with("nn"));
  expect(true, name.contains("nn"));
  expect(true, interests.contains("go"));
  expect(false, interests.contains("g"));
  expect(true, ranks.contains(2));
  expect(true, interests.size() == 2 && mt::size(name) == ranks.size());
  expect(true, name.exists() && nickname.not_exists());
  expect(false, counts["missing"].exists());
  expect(true, extra["n"].has_type(mt::value_type::number));
  expect(false, age.has_type(mt::value_type::string));
}

TEST_F(Expressions, LogicAndNestedPaths) {
  expect(true, age > 40 || (name == "Ann" && !(lives == 0)));
  expect(false, !(age == 30 || age == 31));
  expect(true, ranks[2] == 3 && pets["rex"][attr<&Pet::age>] == 4 && counts["size"] == 2 &&
                   extra["n"] == 1);
  expect(false, ranks[3] == 3);
}

TEST_F(Expressions, InTakesMoreThanDynamoDbsHundredChoices) {
  std::vector<int> choices(150, 7);
  choices.back() = 30;
  expect(true, age.in(choices));
}

TEST_F(Expressions, AnEmptySetIsEmptyThoughItIsNotStored) {
  run(mt::put<people>({.id = "2"}));
  EXPECT_EQ(run(mt::query<people>("2").filter(interests.size() == 0).count()), 1);
  EXPECT_EQ(run(mt::query<people>("2").filter(interests == std::set<std::string>()).count()), 1);
}

TEST_F(Expressions, AnEmptySetIsEmptyBesideOtherPathsAndUnderACursor) {
  run(mt::put_all<people>({{.id = "2"}, {.id = "3"}}));
  EXPECT_EQ(run(mt::scan<people>().filter(interests.size() == lives).count()), 2);
  EXPECT_TRUE(run(mt::scan<people>().filter(interests == std::set<std::string>()).limit(1)).cursor);
  EXPECT_EQ(run(mt::update<people>("2").set(score, interests.size())).score, 0);
}

TEST_F(Expressions, AUsersOwnConditionAndAction) {
  run(mt::batch(mt::put<people>(ann()), mt::put<opaque_people>(ann())));
  const auto older_than = [](int years) {
    return mt::condition::custom([years](mt::placeholders& out) {
      return out.add(mt::path("age")) + " > " + out.add(years);
    });
  };
  const auto doubled = mt::update_expression().custom(
      mt::update_clause::set, mt::path("age"), [](const std::string& target, mt::placeholders&) {
        return target + " = " + target + " + " + target;
      });
  EXPECT_TRUE(fails(attempt(mt::update<people>("1").apply(doubled).when(older_than(30))),
                    errc::condition_failed));
  EXPECT_EQ(run(mt::update<people>("1").apply(doubled).when(older_than(29) && name == "Ann")).age,
            60);
  EXPECT_TRUE(fails(attempt(mt::update<opaque_people>("1").apply(doubled)), errc::invalid_command,
                    "custom action"));
}

TEST_F(Expressions, SetAndRemove) {
  EXPECT_UPDATE(set(name, "Bo").set(nickname, "B"), p.name = "Bo"; p.nickname = "B");
  EXPECT_UPDATE(set_if_absent(name, "Bo").set_if_absent(nickname, "B"), p.nickname = "B");
  EXPECT_UPDATE(set(nickname, name).set(name, "Bo"), p.nickname = "Ann"; p.name = "Bo");
  EXPECT_UPDATE(set(name, nickname.or_default("none")), p.name = "none");
  EXPECT_UPDATE(remove(counts["size"]).remove(ranks).set(nickname, std::nullopt),
                p.counts.erase("size");
                p.ranks.clear());
}

TEST_F(Expressions, Arithmetic) {
  EXPECT_UPDATE(increment(age, 2).decrement(lives), p.age = 32; p.lives = 2);
  EXPECT_UPDATE(increment(score, 5).decrement(counts["new"], 2), p.score = 5; p.counts["new"] = -2);
  EXPECT_UPDATE(set(score, age + lives).set(age, 100 - age), p.score = 33; p.age = 70);
  EXPECT_UPDATE(increment(age, lives), p.age = 33);
  EXPECT_UPDATE(decrement(age, lives + 1).set(score, ranks.size()), p.age = 26; p.score = 3);
}

TEST_F(Expressions, Lists) {
  EXPECT_UPDATE(append(ranks, {4}).prepend(more_ranks, {8}), p.ranks.push_back(4);
                p.more_ranks.insert(p.more_ranks.begin(), 8));
  EXPECT_UPDATE(set(more_ranks, mt::join(ranks, more_ranks)),
                p.more_ranks = std::vector<int>({1, 2, 3, 9}));
  EXPECT_UPDATE(set(ranks[1], 7).set(more_ranks[5], 10), p.ranks[1] = 7;
                p.more_ranks.push_back(10));
  EXPECT_UPDATE(remove(ranks[2]).remove(ranks[0]), p.ranks = {2});
}

TEST_F(Expressions, Sets) {
  EXPECT_UPDATE(add_to_set(interests, {"go", "ski"}), p.interests.insert("ski"));
  EXPECT_UPDATE(remove_from_set(interests, {"go", "ski"}), p.interests.erase("go"));
  EXPECT_UPDATE(remove_from_set(interests, {"go", "chess"}), p.interests.clear());
  EXPECT_UPDATE(set(interests, {}), p.interests.clear());
  EXPECT_UPDATE(add_to_set(interests, {}).increment(age), ++p.age);
}

TEST_F(Expressions, NestedMapsAndStructs) {
  EXPECT_UPDATE(increment(pets["rex"][attr<&Pet::age>]).set(pets["tom"], {"Tom", 1}),
                p.pets["rex"].age = 5;
                (p.pets["tom"] = {"Tom", 1}));
  EXPECT_UPDATE(set(favourite[attr<&Pet::name>], "Rex").set(favourite[attr<&Pet::age>], 4),
                p.favourite = p.pets["rex"]);
  EXPECT_UPDATE(set(extra["deep"]["er"], 2), (p.extra.as_map()["deep"] = mt::item{{"er", 2}}));
  EXPECT_UPDATE(remove(extra["no"]["such"]), static_cast<void>(p));
}

TEST_F(Expressions, AddingToAbsentContainersWorks) {
  run(mt::put<people>({.id = "2"}));
  tamper("P#2", {}, mt::update_expression().remove(mt::path("ranks")).remove(mt::path("counts")));
  const Person grown = run(
      mt::update<people>("2").append(ranks, {1}).add_to_set(interests, {"go"}).set(counts["a"], 1));
  EXPECT_THAT(used.requests, without_faults(2));
  EXPECT_EQ(grown, (Person{.id = "2", .interests = {"go"}, .ranks = {1}, .counts = {{"a", 1}}}));
}

TEST_F(Expressions, AnUpdateNeverLeavesAnItemThatCannotBeRead) {
  run(mt::put<people>(ann()));
  const auto update = mt::update<people>("1");
  EXPECT_TRUE(fails(attempt(update.set(pets["tom"][attr<&Pet::age>], 1)), errc::invalid_value,
                    "field pets.tom.name"));
  EXPECT_TRUE(fails(attempt(update.remove(name)), errc::invalid_command, "required field"));
  EXPECT_TRUE(fails(attempt(update.decrement(lives, 4)), errc::invalid_value, "field lives: -1"));
  EXPECT_TRUE(
      fails(attempt(update.decrement(lives, age)), errc::invalid_value, "field lives: -27"));
  EXPECT_TRUE(fails(attempt(update.increment(lives, 253)), errc::invalid_value, "256"));
  EXPECT_TRUE(fails(attempt(update.set(name, nickname)), errc::invalid_value, "lacks"));
  EXPECT_TRUE(
      fails(attempt(update.append(ranks, {1}).set(ranks[0], 1)), errc::invalid_command, "twice"));
  EXPECT_TRUE(fails(attempt(mt::update<people>("2").set(name, "Bo")), errc::not_found));
  EXPECT_THAT(run(mt::scan<people>()).items, ElementsAre(ann()));
}

}  // namespace
