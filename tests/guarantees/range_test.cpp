#include <algorithm>

#include "support/awkward.hpp"
#include "support/engine.hpp"

namespace {

struct Row {
  std::string group, first, second;
  int number = 0;
  bool operator==(const Row&) const = default;
};

constexpr auto grid = mt::table("Grid", "pk", "sk");
constexpr auto leading = mt::entity<Row>(grid, "Leading").key("{group}", "L#{first}#{second}");
constexpr auto ending = mt::entity<Row>(grid, "Ending").key("{group}", "M#{first}");
constexpr auto padded = mt::entity<Row>(grid, "Padded").key("{group}", "N#{number:02}{first}");
constexpr auto falling = mt::entity<Row>(grid, "Falling").key("{group}", "O#{number:desc}");
constexpr auto padded_falling =
    mt::entity<Row>(grid, "PaddedFalling").key("{group}", "P#{number:02:desc}");
[[maybe_unused]] constexpr auto grid_schema =
    mt::schema(grid, leading, ending, padded, falling, padded_falling);

/// Five entities lie side by side in one partition, so a range that strays meets a neighbour.
class Ranges : public on_table<grid> {
 protected:
  void SetUp() override {
    engine_test::SetUp();
    const auto text = rc::gen::nonEmpty(awkward_text());
    std::set<std::string> firsts;
    for (int i = 0; i < 90; ++i) firsts.insert(text(rc::Random(i), 100).value());
    for (const std::string& first : firsts) {
      const int number = static_cast<int>(rows.size());
      rows.push_back({"g", first, text(rc::Random(1000 + number), 100).value(), number});
    }
    run(mt::put_all<leading>(rows));
    run(mt::put_all<ending>(rows));
    run(mt::put_all<padded>(rows));
    run(mt::put_all<falling>(rows));
    run(mt::put_all<padded_falling>(rows));
  }

  template <class Query, class Part>
  void check_bounds(const Query& all, Part Row::* part, const rc::Gen<Part>& bound,
                    bool descends = false) {
    EXPECT_TRUE(rc::check([&] {
      const Part low = *bound;
      const Part high = *bound;
      const int lower_kind = *rc::gen::element(0, 1, 2);
      const int upper_kind = *rc::gen::element(0, 1, 2);
      Query query = all;
      if (lower_kind != 0) query = lower_kind == 1 ? query.at_least(low) : query.greater_than(low);
      if (upper_kind != 0) query = upper_kind == 1 ? query.at_most(high) : query.less_than(high);
      std::vector<Row> expected = rows;
      std::erase_if(expected, [&](const Row& row) {
        return (lower_kind != 0 && row.*part < low) || (lower_kind == 2 && row.*part == low) ||
               (upper_kind != 0 && row.*part > high) || (upper_kind == 2 && row.*part == high);
      });
      if (descends) std::ranges::reverse(expected);
      RC_ASSERT(run(query).items == expected);
      RC_ASSERT(used.items_read == expected.size());
    }));
  }

  void check_prefixes(const auto& all) {
    EXPECT_TRUE(rc::check([&] {
      const std::string prefix = *awkward_text();
      std::vector<Row> expected = rows;
      std::erase_if(expected, [&](const Row& row) { return !row.first.starts_with(prefix); });
      RC_ASSERT(run(all.begins_with(prefix)).items == expected);
      // dynoxide's begins_with, unlike DynamoDB's, ignores the case of ASCII letters.
      RC_ASSERT(used.items_read == expected.size() ||
                prefix.find_first_of("aA") != std::string::npos);
    }));
  }

  std::vector<Row> rows;
};

TEST_F(Ranges, OnALeadingString) {
  check_bounds(mt::query<leading>("g"), &Row::first, awkward_text());
  check_prefixes(mt::query<leading>("g"));
}

TEST_F(Ranges, OnAStringThatEndsTheKey) {
  check_bounds(mt::query<ending>("g"), &Row::first, awkward_text());
  check_prefixes(mt::query<ending>("g"));
}

TEST_F(Ranges, OnNumbersWithBoundsPastTheirWidth) {
  const auto number = rc::gen::resize(100, rc::gen::inRange(-10, 120));
  check_bounds(mt::query<padded>("g"), &Row::number, number);
  check_bounds(mt::query<falling>("g"), &Row::number, number, true);
  check_bounds(mt::query<padded_falling>("g"), &Row::number, number, true);
}

TEST_F(Ranges, AWholePartMatchesOnlyItself) {
  for (const Row& row : rows)
    EXPECT_THAT(run(mt::query<leading>("g", row.first)).items, ElementsAre(row));
}

TEST_F(Ranges, ALowerCasePrefixMatchesBothSigmas) {
  static constexpr auto words = mt::entity<Row>(grid, "Word").key("{group}", "{first:lower}");
  run(mt::put_all<words>({{"w", "ΟΔΟΣ"}, {"w", "ΟΔΟΣΑ"}, {"w", "ΟΔΟΤ"}}));
  EXPECT_EQ(run(mt::query<words>("w").begins_with("ΟΔΟΣ").count()), 2);
}

}  // namespace
