// Code of two versions on one table, from C++ declarations.

#include <thread>

#include "monotable/toolkit/migration.hpp"
#include "support/engine.hpp"
#include "support/raw_server.hpp"

namespace {

namespace v1 {
enum class Stage : std::uint8_t { open, closed };
struct Part {
  std::string sku;
  int discount = 0;
};
struct Bill {
  std::string id, payer;
  int dollars = 0;
  int views = 0;
  Stage stage{};
  std::vector<Part> parts;
};
}  // namespace v1

namespace v2 {
enum class Stage : std::uint8_t { open, closed, disputed };
struct Part {
  std::string sku;
  int rebate = 0;
  std::optional<std::string> colour;
};
struct Bill {
  std::string id, payer;
  std::int64_t cents = 0;
  int views = 0;
  Stage stage{};
  std::vector<Part> parts;
  std::optional<std::string> note;
};
}  // namespace v2

constexpr auto unindexed_ledger = mt::table("Ledger", "pk", "sk").stream();
constexpr auto payers = mt::global_index("payers", "payer_key").keys_only();
constexpr auto ledger = unindexed_ledger.index(payers);
constexpr auto old_bills = mt::entity<v1::Bill>(unindexed_ledger, "Bill").key("BILLS", "{id}");
constexpr auto bills = mt::entity<v2::Bill>(ledger, "Bill")
                           .key("BILLS", "{id}")
                           .key(payers, "PAYER#{payer}")
                           .unique("payer");
constexpr auto first_ledger = mt::schema(unindexed_ledger, old_bills);
constexpr auto second_ledger = mt::schema(ledger, bills);

class Versions : public on_table<unindexed_ledger> {
 protected:
  void SetUp() override {
    engine_test::SetUp();
    migrations.emplace(db(), second_ledger);
    migrations
        ->add(mt::migration("1-cents")
                  .between(first_ledger, second_ledger)
                  .rename("Bill.dollars=cents")
                  .rename("Bill.parts.discount=rebate")
                  .step("convert_field: {entity: Bill, field: cents, multiply: 100}"))
        .value();
    run(mt::put<old_bills>({"b1", "ann", 12, 0, v1::Stage::open, {{"mug", 5}}}));
  }

  std::optional<mt::migrator> migrations;
};

TEST_F(Versions, EachReadsAndWritesItsOwnForm) {
  migrations->up().value();
  EXPECT_EQ(stored("BILLS", "b1").at("cents"), 1200);
  EXPECT_FALSE(stored("BILLS", "b1").contains("dollars"));

  const v1::Bill raised = run(mt::update<old_bills>("b1")
                                  .increment(attr<&v1::Bill::dollars>, 3)
                                  .when(attr<&v1::Bill::dollars> == 12));
  EXPECT_EQ(raised.dollars, 15);
  EXPECT_EQ(raised.parts.at(0).discount, 5);
  EXPECT_EQ(run(mt::get<bills>("b1"))->cents, 1500);
  EXPECT_EQ(run(mt::get<bills>("b1"))->parts.at(0).rebate, 5);
  EXPECT_EQ(run(mt::query<old_bills>().filter(attr<&v1::Bill::dollars> == 15).count()), 1);
  EXPECT_EQ(run(mt::get<old_bills>("b1").select(attr<&v1::Bill::dollars>)), std::tuple(15));
  EXPECT_TRUE(fails(attempt(mt::erase<old_bills>("b1").when(attr<&v1::Bill::dollars> == 1500)),
                    errc::condition_failed));
}

TEST_F(Versions, OldCodeWritesNewKeysAndClaims) {
  migrations->up().value();
  run(mt::put_all<old_bills>({{"b2", "bob"}, {"b3", "cy"}}));
  EXPECT_EQ(stored("BILLS", "b2").at("payer_key"), "PAYER#bob");
  EXPECT_TRUE(fails(attempt(mt::create<old_bills>({"b4", "bob"})), errc::unique_violation));
  run(mt::erase<old_bills>("b2"));
  run(mt::create<bills>({"b4", "bob"}));
}

TEST_F(Versions, AnOldPutKeepsNewFieldsAndMembers) {
  migrations->up().value();
  run(mt::put<bills>({"b1", "ann", 100, 0, v2::Stage::open, {{"mug", 5, "red"}}, "urgent"}));
  run(mt::put<old_bills>({"b1", "ann", 2, 0, v1::Stage::open, {{"mug", 6}}}));
  const v2::Bill kept = run(mt::get<bills>("b1")).value();
  EXPECT_EQ(kept.cents, 200);
  EXPECT_EQ(kept.note, "urgent");
  EXPECT_EQ(kept.parts.at(0).rebate, 6);
  EXPECT_EQ(kept.parts.at(0).colour, "red");
}

struct PlainMemo {
  std::string id;
};
struct TaggedMemo {
  std::string id;
  std::optional<std::string> tag;
};
constexpr auto plain_memos = mt::entity<PlainMemo>(unindexed_ledger, "Memo").key("MEMOS", "{id}");
constexpr auto tagged_memos = mt::entity<TaggedMemo>(ledger, "Memo")
                                  .key("MEMOS", "{id}")
                                  .key(payers, "TAG#{tag}")
                                  .key_only("tag");

using KeyOnlyVersions = on_table<unindexed_ledger>;

TEST_F(KeyOnlyVersions, AnOldMoveKeepsANewFieldThatIsOnlyInKeys) {
  static constexpr auto before = mt::schema(unindexed_ledger, plain_memos);
  static constexpr auto after = mt::schema(ledger, tagged_memos);
  mt::migrator migrations(db(), after);
  migrations.add(mt::migration("1-tags").between(before, after)).value();
  migrations.up().value();
  run(mt::put<tagged_memos>({"1", "red"}));
  run(mt::move_item<plain_memos>("1").set(mt::attr<&PlainMemo::id>, "2"));
  EXPECT_EQ(run(mt::get<tagged_memos>("2")).value().tag, "red");
}

TEST_F(Versions, OldCodeCannotCompareAStructureThatHasGrown) {
  migrations->up().value();
  const auto has_mug = mt::attr<&v1::Bill::parts>.contains(v1::Part{"mug", 5});
  EXPECT_TRUE(fails(attempt(mt::query<old_bills>().filter(has_mug)), errc::schema_outdated));
  EXPECT_TRUE(fails(attempt(mt::erase<old_bills>("b1").when(!has_mug)), errc::schema_outdated));
}

TEST_F(Versions, WhatOldCodeCannotHoldIsAnErrorOrIsListed) {
  migrations->up().value();
  run(mt::put<bills>({"b2", "bob", 1250}));
  run(mt::put<bills>({"b3", "cy", 100, 0, v2::Stage::disputed}));
  EXPECT_TRUE(fails(attempt(mt::get<old_bills>("b2")), errc::decode_failed, "12.5"));
  EXPECT_TRUE(fails(attempt(mt::query<old_bills>()), errc::decode_failed));
  const auto page = run(mt::query<old_bills>().list_undecodable());
  EXPECT_THAT(each(page.items, &v1::Bill::id), ElementsAre("b1"));
  ASSERT_EQ(page.undecodable.size(), 2);
  EXPECT_EQ(page.undecodable[0].key.at("sk"), "b2");
  EXPECT_EQ(page.undecodable[1].error.field(), "stage");
}

TEST_F(Versions, AnIndexIsNotReadyUntilItIsFilled) {
  migrations->up({.canary_percent = 0.01}).value();
  EXPECT_TRUE(fails(attempt(mt::query<bills, payers>("ann").follow()), errc::index_not_ready));
  EXPECT_EQ(run(mt::get<bills>("b1"))->cents, 1200);
  run(mt::put<bills>({"b2", "bob", 700}));
  migrations->down({.confirm = [](const auto&, const auto&) { return true; }}).value();
  EXPECT_EQ(stored("BILLS", "b2").at("dollars"), 7);
  migrations->up().value();
  EXPECT_EQ(run(mt::query<bills, payers>("ann").follow()).items.size(), 1);
}

constexpr auto moved_bills = mt::entity<v1::Bill>(unindexed_ledger, "Bill").key("MOVED", "{id}");
constexpr auto moved_ledger = mt::schema(unindexed_ledger, moved_bills);

TEST_F(Versions, AMoveCannotTakeTheKeyOfAnItemThatIsYetToMove) {
  constexpr int count = 12;
  for (int n = 0; n < count; ++n) run(mt::put<old_bills>({std::to_string(n), "ann"}));
  migrations.emplace(db(), moved_ledger);
  migrations->add(mt::migration("1-move").between(first_ledger, moved_ledger)).value();
  migrations->up({.canary_percent = 50}).value();
  std::string moved;
  std::string waiting;
  for (int n = 0; n < count; ++n) {
    const std::string id = std::to_string(n);
    (attempt(mt::get<moved_bills>(id)) ? moved : waiting) = id;
  }
  ASSERT_FALSE(moved.empty() || waiting.empty());
  EXPECT_TRUE(
      fails(attempt(mt::move_item<moved_bills>(moved).set(mt::attr<&v1::Bill::id>, waiting)),
            errc::index_not_ready));
  EXPECT_TRUE(migrations->up());
}

TEST_F(Versions, OldCodesCounterNeedsNoRetries) {
  migrations->up().value();
  mt::client_options impatient = options();
  impatient.max_conflict_attempts = 1;
  const mt::client other = mt::client::connect(impatient).value();
  {
    std::vector<std::jthread> threads;
    threads.reserve(4);
    for (int i = 0; i < 4; ++i) {
      threads.emplace_back([&other] {
        for (int n = 0; n < 25; ++n)
          EXPECT_TRUE(other.run(mt::update<old_bills>("b1").increment(attr<&v1::Bill::views>)));
      });
    }
  }
  EXPECT_EQ(run(mt::get<bills>("b1"))->views, 100);
}

TEST_F(Versions, AFoundGetNeedsNoLeaseAndOtherCallsShareOne) {
  migrations->up().value();
  run(mt::get<bills>("b1"));
  std::this_thread::sleep_for(std::chrono::milliseconds(1100));
  run(mt::get<bills>("b1"));
  EXPECT_EQ(used.requests + used.schema_reads, 1);
  run(mt::get<bills>("missing"));
  EXPECT_EQ(used.schema_reads, 1);
}

TEST_F(Versions, AnEventIsConvertedOnlyWithAClient) {
  migrations->up().value();
  const std::string event = R"({"eventName":"INSERT","dynamodb":{"Keys":{},"NewImage":)" +
                            mt::to_dynamodb_json(stored("BILLS", "b1")).value() + "}}";
  EXPECT_EQ(run(mt::changes_in<old_bills>(event)).at(0).after.value()->dollars, 12);
  EXPECT_TRUE(fails(mt::decode_changes<old_bills>(event)->at(0).after, errc::schema_outdated));
}

TEST_F(Versions, ALookupFindsAnOwnerThatMovesBetweenItsTwoReads) {
  static constexpr auto moved_bills = mt::entity<v2::Bill>(ledger, "Bill")
                                          .key("MOVED", "{id}")
                                          .key(payers, "PAYER#{payer}")
                                          .unique("payer");
  static constexpr auto third_ledger = mt::schema(ledger, moved_bills);
  migrations->up().value();
  migrations->add(mt::migration("2-move").between(second_ledger, third_ledger)).value();
  migrations->up({.canary_percent = 0.01}).value();

  std::atomic<bool> has_moved = false;
  const auto move_before_second_read = [&](const http_request& request) {
    if (request.body.contains("BILLS") && !has_moved.exchange(true)) migrations->up().value();
    const auto [status, body] = forward(db().endpoint(), request);
    return answer(body, status);
  };
  const raw_server proxy(move_before_second_read, raw_server::record_reads::handled);
  const auto found =
      proxy.client(options()).run(mt::get_by<moved_bills>(attr<&v2::Bill::payer> = "ann"));
  EXPECT_TRUE(has_moved);
  EXPECT_EQ(found.value().value().id, "b1");
}

TEST_F(Versions, WhatIsShownIsTheCommandsOwnRequest) {
  const mt::client fresh = mt::client::connect(options()).value();
  EXPECT_EQ(fresh.show(mt::query<old_bills>())->operation, "Query");
}

TEST_F(Versions, ADeniedReadOfTheRecordNamesTheStatement) {
  const raw_server denying([](const http_request&) { return aws_error("AccessDeniedException"); },
                           raw_server::record_reads::handled);
  EXPECT_TRUE(fails(denying.client().run(mt::get<bills>("b1")), errc::access_denied,
                    R"("dynamodb:LeadingKeys": ["$mt#schema#*"])"));
}

}  // namespace
