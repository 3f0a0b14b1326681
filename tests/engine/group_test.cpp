#include <ranges>

#include "support/shop.hpp"

namespace {

using Transactions = on_table<shop>;
using Batches = on_table<shop>;

TEST_F(Transactions, ApplyAllAndReturnWhatTheyStored) {
  run(mt::batch(mt::create<customers>(customer("c1")), mt::put<lines>(line(1)),
                mt::put<lines>(line(2))));
  const auto results =
      run(mt::transaction(mt::create<orders>(order("o1")),
                          mt::update<customers>("c1").increment(attr<&Customer::age>, 1),
                          mt::erase<lines>("c1", "o1", 1),
                          mt::check<lines>("c1", "o1", 2).when(attr<&Line::quantity> == 1)));
  EXPECT_THAT(used.requests, without_faults(1));
  const auto [placed, buyer, erased] = run(mt::transaction(
      mt::get<orders>("c1", "o1"), mt::get<customers>("c1").select(attr<&Customer::age>),
      mt::get<lines>("c1", "o1", 1)));
  EXPECT_EQ(placed, std::get<0>(results));
  EXPECT_EQ(placed->version, 1);
  EXPECT_EQ(std::get<0>(*buyer), 1);
  EXPECT_FALSE(erased);
}

TEST_F(Transactions, ApplyNoneAndNameTheCommandAndCause) {
  run(mt::batch(mt::create<customers>(customer("c1")), mt::create<orders>(order("o1"))));
  Customer rival = customer("c2");
  rival.email = "c1@example.com";
  Order stale = order("o1");
  stale.version = 9;
  const auto expect = [&](const auto& second, errc code, const char* text) {
    const auto outcome = attempt(mt::transaction(mt::put<lines>(line(1)), second));
    ASSERT_TRUE(fails(outcome, code, text));
    EXPECT_EQ(outcome.error().command_index(), 1);
  };
  expect(mt::create<orders>(order("o1")), errc::already_exists, "create Order (command 1)");
  expect(mt::create<customers>(rival), errc::unique_violation, "field email");
  expect(mt::replace<orders>(stale), errc::stale_revision, "revision 9, but the item is at 1");
  expect(mt::check<customers>("c9"), errc::not_found, "check Customer");
  expect(mt::update<orders>("c1", "o9").set(attr<&Order::status>, "paid"), errc::not_found,
         "update Order");
  expect(mt::check<orders>("c1", "o1").when(attr<&Order::total> > 99), errc::condition_failed,
         "TransactionCanceledException");
  expect(mt::erase<lines>("c1", "o1", 1), errc::invalid_command, "twice, and command 0");
  EXPECT_FALSE(run(mt::get<lines>("c1", "o1", 1)));
}

TEST_F(Transactions, ReadWhatTheyLackInOneRequest) {
  run(mt::put_all<orders>({order("o1"), order("o2")}));
  const auto pay = [](const char* id) {
    return mt::update<orders>("c1", id).set(attr<&Order::status>, "paid");
  };
  run(mt::transaction(pay("o1"), pay("o2")));
  EXPECT_THAT(used.requests, without_faults(2));
  EXPECT_EQ(run(mt::query<orders, gsi1>("paid").count()), 2);
}

TEST_F(Transactions, CanSwapUniqueValues) {
  run(mt::put_all<customers>({customer("c1"), customer("c2")}));
  const auto give = [](const char* id, const char* email) {
    return mt::update<customers>(id).set(attr<&Customer::email>, email);
  };
  run(mt::transaction(give("c1", "c2@example.com"), give("c2", "c1@example.com")));
  EXPECT_EQ(run(mt::get_by<customers>(attr<&Customer::email> = "c1@example.com"))->customer_id,
            "c2");
  EXPECT_TRUE(fails(attempt(mt::transaction(give("c1", "same"), give("c2", "same"))),
                    errc::unique_violation, "command 0 takes the same"));
}

TEST_F(Transactions, CanBeBuiltAtRunTime) {
  mt::write_list writes;
  const auto placed = writes.add(mt::create<orders>(order("o1")));
  for (const Line& one : many_lines(99)) writes.add(mt::put<lines>(one));
  EXPECT_EQ(run(mt::transaction(writes))[placed].version, 1);

  mt::get_list gets;
  const auto present = gets.add(mt::get<lines>("c1", "o1", 98));
  const auto absent = gets.add(mt::get<customers>("c1"));
  for (const auto& results : {run(mt::transaction(gets)), run(mt::batch(gets))}) {
    EXPECT_EQ(results[present], line(98));
    EXPECT_EQ(results[absent], std::nullopt);
  }
}

TEST_F(Transactions, CountClaimsTowardTheirHundredActions) {
  mt::write_list writes;
  for (int i = 0; i < 51; ++i) writes.add(mt::create<customers>(customer(std::to_string(i))));
  EXPECT_TRUE(
      fails(attempt(mt::transaction(writes)), errc::invalid_command, "102 actions, of which 51"));
}

TEST_F(Batches, SplitToFitAndKeepOrder) {
  EXPECT_EQ(run(mt::put_all<lines>(many_lines(260))), 260);
  EXPECT_THAT(used.requests, without_faults(11));
  std::vector<std::tuple<std::string, std::string, int>> keys;
  std::vector<std::optional<Line>> expected;
  for (int i = 0; i < 250; ++i) {
    const int number = (i * 37) % 290 / 2 * 2;
    keys.emplace_back("c1", "o1", number);
    expected.push_back(number < 260 ? std::optional(line(number)) : std::nullopt);
  }
  EXPECT_EQ(run(mt::get_all<lines>(keys).consistent()), expected);
  EXPECT_THAT(used.requests, without_faults(3));
  EXPECT_TRUE(std::ranges::equal(db().items(mt::get_all<lines>(keys)), expected));
  EXPECT_EQ(run(mt::erase_all<lines>(keys)), 250);
  EXPECT_THAT(run(mt::get_all<lines>(keys)), testing::Each(std::nullopt));
  EXPECT_THAT(run(mt::get_all<customers>(strings())), IsEmpty());
}

TEST_F(Batches, LetTheLaterOfTwoWritesToAKeyWin) {
  const auto repeats = std::views::iota(0, 200) |
                       std::views::transform([](int i) { return Line{"c1", "o1", i % 7, "", i}; });
  EXPECT_EQ(run(mt::put_all<lines>(repeats)), 200);
  EXPECT_THAT(each(run(mt::query<lines>("c1")).items, &Line::quantity),
              ElementsAre(196, 197, 198, 199, 193, 194, 195));
}

TEST_F(Batches, OrderAMoveAmongTheWritesToItsNewKey) {
  run(mt::put_all<lines>(many_lines(20)));
  mt::write_list writes;
  for (int i = 0; i < 20; ++i) {
    const auto move = mt::move_item<lines>("c1", "o1", i);
    writes.add(mt::erase<lines>("c1", "o1", 100 + i));
    writes.add(i % 4 < 2 ? move.set(attr<&Line::number>, 100 + i)
                         : move.increment(attr<&Line::number>, 100));
    if (i % 2 == 1) writes.add(mt::erase<lines>("c1", "o1", 100 + i));
  }
  run(mt::batch(writes));
  EXPECT_THAT(each(run(mt::query<lines>("c1")).items, &Line::number),
              ElementsAre(100, 102, 104, 106, 108, 110, 112, 114, 116, 118));
}

TEST_F(Batches, KeepGuardsAndSayWhatIsLeft) {
  Customer rival = customer("c3");
  rival.email = "c0@example.com";
  run(mt::create<customers>(customer("c0")));
  const auto outcome = attempt(
      mt::put_all<customers>({customer("c1"), rival, customer(""), customer("c2")}).concurrency(1));
  ASSERT_TRUE(fails(outcome, errc::incomplete, "2 done, 2 failed"));
  const auto& left = outcome.error().unfinished();
  EXPECT_THAT(each(left, &mt::unfinished_command::index), ElementsAre(1, 2));
  EXPECT_EQ(left[0].error.code(), errc::unique_violation);
  EXPECT_EQ(left[1].error.field(), "customer_id");
  EXPECT_EQ(outcome.error().stopped_at(), std::nullopt);
  EXPECT_EQ(run(mt::scan<customers>().count()), 3);
}

TEST_F(Batches, ReturnStoredValuesWhenAsked) {
  EXPECT_THAT(each(run(mt::create_all<orders>({order("o1"), order("o2")}).return_stored()),
                   &Order::version),
              ElementsAre(1, 1));
  EXPECT_EQ(run(mt::put_all<lines>(many_lines(30)).return_stored()), many_lines(30));
}

TEST_F(Batches, StreamFromALazyRead) {
  run(mt::put_all<lines>(many_lines(60)));
  auto copies = db().items(mt::query<lines>("c1")) | std::views::transform([](Line one) {
                  one.customer_id = "c2";
                  return one;
                });
  EXPECT_EQ(run(mt::put_all<lines>(std::move(copies))), 60);
  EXPECT_EQ(run(mt::query<lines>("c2").count()), 60);
}

}  // namespace
