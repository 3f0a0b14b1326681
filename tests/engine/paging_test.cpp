#include "support/shop.hpp"

namespace {

struct Paging : on_table<shop> {
  void SetUp() override {
    engine_test::SetUp();
    std::vector<Line> all = many_lines(100);
    for (Line& one : all) one.quantity = one.number % 10;
    run(mt::put_all<lines>(all));
  }

  std::vector<int> numbers(const mt::page<Line>& page) { return each(page.items, &Line::number); }

  const decltype(mt::query<lines>("", "")) query = mt::query<lines>("c1", "o1");
};

TEST_F(Paging, ALimitCountsMatchesAndTheCursorResumesRightAfterTheLast) {
  const auto sevens = query.filter(attr<&Line::quantity> == 7);
  const auto first = run(sevens.limit(3));
  EXPECT_THAT(numbers(first), ElementsAre(7, 17, 27));
  EXPECT_THAT(used.requests, without_faults(testing::Le(3)));
  EXPECT_THAT(numbers(run(sevens.limit(1).after(first.cursor))), ElementsAre(37));
  const auto rest = run(sevens.limit(50).after(first.cursor));
  EXPECT_EQ(rest.items.size(), 7);
  EXPECT_FALSE(rest.cursor);
}

TEST_F(Paging, ALimitWithNoFilterReadsOnlyWhatItReturns) {
  run(query.limit(10));
  EXPECT_EQ(used.items_read, 10);
  EXPECT_THAT(used.requests, without_faults(1));
  EXPECT_TRUE(fails(attempt(query.limit(0)), errc::invalid_command));
}

TEST_F(Paging, CursorsGoBothWays) {
  const auto first = run(query.limit(3));
  EXPECT_FALSE(first.back_cursor);
  const auto second = run(query.limit(3).after(first.cursor));
  const auto back = run(query.limit(2).before(second.back_cursor));
  EXPECT_THAT(numbers(back), ElementsAre(1, 2));
  EXPECT_THAT(numbers(run(query.limit(2).before(back.cursor))), ElementsAre(0));
  EXPECT_THAT(numbers(run(query.limit(1).after(back.back_cursor))), ElementsAre(3));
  EXPECT_THAT(numbers(run(query.limit(2).before({}))), ElementsAre(98, 99));
  EXPECT_THAT(numbers(run(query.reverse().after(first.cursor))), ElementsAre(1, 0));
}

TEST_F(Paging, ACursorFitsOnlyItsQuery) {
  const mt::cursor place = run(query.limit(3)).cursor;
  EXPECT_THAT(place.text(), testing::MatchesRegex("[A-Za-z0-9_-]+"));
  EXPECT_TRUE(fails(attempt(mt::query<lines>("c2", "o1").after(place)), errc::invalid_cursor));
  EXPECT_TRUE(fails(attempt(query.at_least(1).after(place)), errc::invalid_cursor));
  EXPECT_TRUE(
      fails(attempt(query.filter(attr<&Line::quantity> > 1).after(place)), errc::invalid_cursor));
  EXPECT_TRUE(fails(attempt(mt::scan<lines>().after(place)), errc::invalid_cursor));
  for (std::size_t i = 0; i < place.text().size(); ++i) {
    std::string damaged = place.text();
    damaged[i] = damaged[i] == 'A' ? 'B' : 'A';
    EXPECT_TRUE(fails(attempt(query.after(damaged)), errc::invalid_cursor)) << i;
    if (i > 0) {
      EXPECT_TRUE(fails(attempt(query.after(place.text().substr(0, i))), errc::invalid_cursor))
          << i;
    }
  }
}

TEST_F(Paging, ASecretHidesAndProtectsCursorsAndCanBeRotated) {
  const auto with = [&](strings secrets) {
    mt::client_options secret = options();
    secret.cursor_secrets = std::move(secrets);
    return mt::client::connect(secret).value();
  };
  const std::string older(16, 'o');
  const std::string newer(16, 'n');
  const mt::cursor place = with({older}).run(query.limit(3)).value().cursor;
  EXPECT_NE(place, with({older}).run(query.limit(3)).value().cursor);
  EXPECT_THAT(numbers(with({newer, older}).run(query.limit(1).after(place)).value()),
              ElementsAre(3));
  EXPECT_TRUE(fails(with({newer}).run(query.after(place)), errc::invalid_cursor));
  EXPECT_TRUE(
      fails(with({older}).run(query.after(run(query.limit(3)).cursor)), errc::invalid_cursor));
}

TEST_F(Paging, WithNoLimitTheResultIsCompleteOrTheBudgetFails) {
  std::vector<Line> large = many_lines(12);
  for (Line& one : large) {
    one.order_id = "large";
    one.sku.assign(300'000, 'x');
  }
  run(mt::put_all<lines>(large));
  const auto all = mt::query<lines>("c1", "large");
  EXPECT_EQ(run(all).items.size(), 12);
  EXPECT_GT(used.requests, 2);

  const auto outcome = attempt(all.read_budget(2));
  ASSERT_TRUE(fails(outcome, errc::read_budget_exceeded));
  EXPECT_EQ(run(all.after(outcome.error().cursor())).items.size(), 12);
  const auto* partial = outcome.error().partial<mt::page<Line>>();
  EXPECT_EQ(partial->items.size() + run(all.after(partial->cursor)).items.size(), 12);
}

TEST_F(Paging, TheBudgetBoundsAFilterAndItsCursorMakesProgress) {
  if (fault_seed() > 0) GTEST_SKIP() << "short pages use up the budget";
  const auto last =
      query.filter(attr<&Line::number> == 99).parameter("Limit", "10").read_budget(3).limit(1);
  mt::cursor place;
  for (int failures = 0; failures < 3; ++failures) {
    const auto outcome = attempt(last.after(place));
    ASSERT_TRUE(fails(outcome, errc::read_budget_exceeded));
    EXPECT_THAT(used.requests, without_faults(3));
    place = outcome.error().cursor();
  }
  EXPECT_THAT(numbers(run(last.after(place))), ElementsAre(99));
}

}  // namespace
