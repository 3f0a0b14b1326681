#include "support/shop.hpp"

namespace {

using Entities = on_table<shop>;

TEST_F(Entities, CreateThenGet) {
  const Customer ann{"c1", "Ann", "ann@example.com", 30, {"go", "chess"}};
  EXPECT_EQ(run(mt::create<customers>(ann)), ann);
  EXPECT_EQ(run(mt::get<customers>("c1").consistent()), ann);
  EXPECT_EQ(run(mt::get<customers>("c2")), std::nullopt);
  EXPECT_TRUE(fails(attempt(mt::create<customers>(ann)), errc::already_exists, "create Customer"));
}

TEST_F(Entities, AreStoredAsAPersonWouldWriteThem) {
  run(mt::create<orders>(order("o1", 2, 25)));
  EXPECT_EQ(stored("CUSTOMER#c1", "ORDER#o1"), (mt::item{{"pk", "CUSTOMER#c1"},
                                                         {"sk", "ORDER#o1"},
                                                         {"gsi1pk", "STATUS#open"},
                                                         {"gsi1sk", "2027-01-02T00:00:00.000Z"},
                                                         {"_type", "Order"},
                                                         {"customer_id", "c1"},
                                                         {"order_id", "o1"},
                                                         {"status", "open"},
                                                         {"placed_at", "2027-01-02T00:00:00.000Z"},
                                                         {"total", 25},
                                                         {"version", 1}}));
}

TEST_F(Entities, PutOverwritesAllAndReplaceKeepsUndeclaredAttributes) {
  EXPECT_TRUE(fails(attempt(mt::replace<lines>(line(1))), errc::not_found));
  run(mt::put<lines>(line(1)));
  tamper("CUSTOMER#c1", "ORDER#o1#LINE#0001", mt::update_expression().set(mt::path("foreign"), 1));
  Line edited = line(1);
  edited.quantity = 5;
  run(mt::replace<lines>(edited));
  EXPECT_EQ(run(mt::get<lines>("c1", "o1", 1)), edited);
  EXPECT_TRUE(stored("CUSTOMER#c1", "ORDER#o1#LINE#0001").contains("foreign"));
  run(mt::put<lines>(edited));
  EXPECT_FALSE(stored("CUSTOMER#c1", "ORDER#o1#LINE#0001").contains("foreign"));
}

TEST_F(Entities, ReplaceRemovesAFieldThatWasEmptied) {
  Customer ann = run(mt::create<customers>({"c1", "Ann", "ann@example.com", 30, {"go"}}));
  ann.age.reset();
  ann.interests.clear();
  run(mt::replace<customers>(ann));
  EXPECT_EQ(run(mt::get<customers>("c1")), ann);
}

TEST_F(Entities, ReturnOldOrNewValues) {
  EXPECT_EQ(run(mt::put<lines>(line(1)).return_old()), std::nullopt);
  EXPECT_EQ(run(mt::put<lines>(line(1)).return_old()), line(1));
  const auto add = mt::update<lines>("c1", "o1", 1).increment(attr<&Line::quantity>);
  EXPECT_EQ(run(add).quantity, 2);
  EXPECT_EQ(run(add.return_old())->quantity, 2);
  run(add.return_nothing());
  EXPECT_EQ(run(mt::erase<lines>("c1", "o1", 1).return_old())->quantity, 4);
  EXPECT_EQ(run(mt::erase<lines>("c1", "o1", 1).return_old()), std::nullopt);
}

TEST_F(Entities, ReturnOldValuesFromWritesThatNeedATransaction) {
  run(mt::create<customers>(customer("c1")));
  EXPECT_EQ(
      run(mt::update<customers>("c1").set(attr<&Customer::email>, "new@example.com").return_old()),
      customer("c1"));
  EXPECT_EQ(run(mt::erase<customers>("c1").return_old())->email, "new@example.com");
}

TEST_F(Entities, ReadChosenFields) {
  run(mt::create<orders>(order("o1", 1, 25)));
  EXPECT_EQ(run(mt::get<orders>("c1", "o1").select(attr<&Order::total>, attr<&Order::status>)),
            std::tuple(mt::decimal(25), std::string("open")));
  EXPECT_THAT(run(mt::query<orders>("c1").select(attr<&Order::order_id>)).items,
              ElementsAre(std::tuple<std::string>("o1")));
}

TEST_F(Entities, ReportConsumedCapacity) {
  run(mt::put<lines>(line(1)));
  EXPECT_EQ(used.write_units, 1);
  run(mt::get<lines>("c1", "o1", 1));
  EXPECT_EQ(used.read_units, 0.5);
  EXPECT_THAT(used.requests, without_faults(1));
}

TEST_F(Entities, UpsertMakesAWholeItemOrNone) {
  const auto add = mt::upsert<lines>("c1", "o1", 1).increment(attr<&Line::quantity>, 2);
  EXPECT_TRUE(fails(attempt(add), errc::not_found, "field sku"));
  EXPECT_THAT(all_stored(), IsEmpty());
  EXPECT_EQ(run(add.set_if_absent(attr<&Line::sku>, "first")), (Line{"c1", "o1", 1, "first", 2}));
  EXPECT_THAT(used.requests, without_faults(1));
  EXPECT_EQ(run(add.set_if_absent(attr<&Line::sku>, "second")), (Line{"c1", "o1", 1, "first", 4}));
  EXPECT_EQ(run(add).quantity, 6);
  EXPECT_EQ(stored("CUSTOMER#c1", "ORDER#o1#LINE#0001").at("_type"), "Line");
}

TEST_F(Entities, UpsertClaimsUniqueValues) {
  const auto sign_up = [](const char* id) {
    return mt::upsert<customers>(id)
        .set(attr<&Customer::name>, "Ann")
        .set(attr<&Customer::email>, "ann@example.com");
  };
  EXPECT_EQ(run(sign_up("c1")).email, "ann@example.com");
  EXPECT_EQ(run(sign_up("c1")).name, "Ann");
  EXPECT_TRUE(fails(attempt(sign_up("c2")), errc::unique_violation));
}

TEST_F(Entities, MoveTakesClaimsAndUndeclaredAttributesAlong) {
  run(mt::put_all<customers>({customer("c1"), customer("c2")}));
  tamper("CUSTOMER#c1", "PROFILE", mt::update_expression().set(mt::path("foreign"), 1));
  const auto to = [](const char* id) {
    return mt::move_item<customers>("c1").set(attr<&Customer::customer_id>, id);
  };
  EXPECT_TRUE(fails(attempt(mt::update<customers>("c1").apply(
                        mt::update_expression().set(mt::path("customer_id"), "c3"))),
                    errc::invalid_command, "move_item"));
  EXPECT_TRUE(fails(attempt(to("c2")), errc::already_exists));
  EXPECT_EQ(run(to("c3")).customer_id, "c3");
  EXPECT_THAT(stored("CUSTOMER#c1", "PROFILE"), IsEmpty());
  EXPECT_EQ(stored("CUSTOMER#c3", "PROFILE").at("foreign"), 1);
  EXPECT_EQ(run(mt::get_by<customers>(attr<&Customer::email> = "c1@example.com"))->customer_id,
            "c3");
  EXPECT_TRUE(fails(attempt(to("c4")), errc::not_found));
}

TEST_F(Entities, ModifyEditsAgainAfterAnotherWriter) {
  run(mt::create<orders>(order("o1", 1, 10)));
  int edits = 0;
  const Order doubled = run(mt::modify<orders>("c1", "o1").with([&](Order& found) {
    if (edits++ == 0)
      db().run(mt::update<orders>("c1", "o1").increment(attr<&Order::total>, 1)).value();
    found.total *= 2;
  }));
  EXPECT_EQ(doubled.total, 22);
  EXPECT_EQ(doubled.version, 3);
  EXPECT_EQ(run(mt::get<orders>("c1", "o1")), doubled);
}

TEST_F(Entities, ModifyStoresTheValueThatItsFunctionReturns) {
  run(mt::put<lines>(line(1)));
  const auto with_nine = [](Line copy) {
    copy.quantity = 9;
    return copy;
  };
  run(mt::modify<lines>("c1", "o1", 1).with(with_nine));
  EXPECT_EQ(run(mt::get<lines>("c1", "o1", 1))->quantity, 9);
}

TEST_F(Entities, ModifyNeedsNoRevision) {
  run(mt::put<lines>(line(1)));
  int edits = 0;
  run(mt::modify<lines>("c1", "o1", 1).with([&](Line& found) {
    if (edits++ == 0)
      db().run(mt::update<lines>("c1", "o1", 1).set(attr<&Line::sku>, "other")).value();
    found.quantity = 9;
  }));
  EXPECT_EQ(run(mt::get<lines>("c1", "o1", 1)), (Line{"c1", "o1", 1, "other", 9}));
  EXPECT_TRUE(
      fails(attempt(mt::modify<lines>("c1", "o1", 1).with([](Line& found) { found.number = 2; })),
            errc::invalid_command, "move_item"));
  EXPECT_TRUE(fails(attempt(mt::modify<lines>("c1", "o1", 2).with([](Line&) {})), errc::not_found));
}

TEST_F(Entities, EraseACollectionWithItsClaims) {
  run(mt::put_all<customers>({customer("c1"), customer("c2")}));
  run(mt::put<orders>(order("o1")));
  run(mt::put_all<lines>(many_lines(60)));
  EXPECT_EQ(run(mt::erase_collection<orders, lines>("c1", "o1")), 61);
  EXPECT_EQ(run(mt::erase_collection<customers, orders, lines>("c1")), 1);
  EXPECT_EQ(all_stored().size(), 2);
  EXPECT_TRUE(run(mt::get<customers>("c2")));
}

}  // namespace
