#include "support/engine.hpp"

namespace {

using namespace std::chrono_literals;

constexpr auto by_name = mt::global_index("by-name", "npk").keys_only();
constexpr auto app = mt::table("App", "pk", "sk").index(by_name).time_to_live("ttl");

struct Page {
  std::string id, text;
  mt::timestamp created, updated;
  int revision = 0;
};
constexpr auto pages = mt::entity<Page>(app, "Page")
                           .key("PAGE#{id}", "PAGE")
                           .created("created")
                           .updated("updated")
                           .revision("revision");
constexpr auto unversioned_pages =
    mt::entity<Page>(app, "Page").key("PAGE#{id}", "PAGE").created("created");

using Revisions = on_table<app>;

TEST_F(Revisions, EachWriteAddsOneAndTheCreatedTimeStays) {
  const Page first = run(mt::put<pages>({"p", "a"}));
  EXPECT_EQ(first.revision, 1);
  pass(1s);
  const Page second = run(mt::put<pages>(first));
  EXPECT_THAT(used.requests, without_faults(1));
  run(mt::replace<pages>(second));
  EXPECT_THAT(used.requests, without_faults(1));
  const Page last = run(mt::update<pages>("p").set(attr<&Page::text>, "b"));
  EXPECT_EQ(last.revision, 4);
  EXPECT_EQ(last.created, first.created);
  EXPECT_EQ(last.updated, first.created + 1s);
}

TEST_F(Revisions, AValueReadEarlierFailsAfterAnotherWriter) {
  const Page read = run(mt::create<pages>({"p", "a"}));
  const Page newer = run(mt::update<pages>("p").set(attr<&Page::text>, "b"));
  EXPECT_TRUE(fails(attempt(mt::put<pages>(read)), errc::stale_revision));
  EXPECT_TRUE(fails(attempt(mt::replace<pages>(read)), errc::stale_revision));
  EXPECT_TRUE(fails(attempt(mt::erase<pages>(read)), errc::stale_revision));
  EXPECT_TRUE(fails(attempt(mt::check<pages>(read)), errc::stale_revision));
  run(mt::check<pages>(newer));
  EXPECT_TRUE(fails(attempt(mt::put_all<pages>({read})), errc::incomplete, "stale_revision"));
  EXPECT_TRUE(fails(attempt(mt::put<pages>({"p", "as new"})), errc::already_exists));
  run(mt::erase<pages>(newer));
  EXPECT_TRUE(fails(attempt(mt::put<pages>(newer)), errc::not_found));
}

TEST_F(Revisions, AnItemThatWasErasedAndMadeAgainIsNotTheSame) {
  const Page read = run(mt::create<pages>({"p", "a"}));
  run(mt::erase<pages>("p"));
  pass(1ms);
  EXPECT_EQ(run(mt::create<pages>(read)).revision, read.revision);
  EXPECT_TRUE(fails(attempt(mt::put<pages>(read)), errc::stale_revision, "erased and made again"));
}

TEST_F(Revisions, APutThatLacksTheCreatedTimeReadsItFirst) {
  const Page first = run(mt::put<unversioned_pages>({"p", "a"}));
  pass(1s);
  EXPECT_EQ(run(mt::put<unversioned_pages>({"p", "b"})).created, first.created);
  EXPECT_THAT(used.requests, without_faults(2));
  EXPECT_EQ(run(mt::put<unversioned_pages>({"p", "c", at("2000-01-01")})).created, first.created);
  EXPECT_EQ(run(mt::get<unversioned_pages>("p"))->created, first.created);
}

TEST_F(Revisions, AnItemOlderThanItsRevisionCanBeReadAndWritten) {
  run(mt::put_item(app, {{"pk", "PAGE#p"}, {"sk", "PAGE"}, {"text", "old"}}));
  EXPECT_EQ(run(mt::replace<pages>(*run(mt::get<pages>("p")))).revision, 1);
}

struct User {
  std::string tenant, id;
  std::optional<std::string> email;
  mt::timestamp expires;
  int visits = 0;
};
constexpr auto users = mt::entity<User>(app, "User")
                           .key("TENANT#{tenant}", "USER#{id}")
                           .key(by_name, "{id}")
                           .unique("email", {.within = {"tenant"}, .ignore_case = true})
                           .ttl("expires");

struct Users : on_table<app> {
  std::optional<User> by_email(const char* tenant, const char* email) {
    return run(mt::get_by<users>(attr<&User::email> = email, attr<&User::tenant> = tenant));
  }
};
using Uniqueness = Users;
using Expiry = Users;
using Idempotency = Users;

TEST_F(Uniqueness, AClaimIsStoredInFormatOne) {
  run(mt::create<users>({"t 1", "u", "Straße#@x", at("2030-01-01")}));
  const char* key = "t$201#$mt#unique#User#email#strasse$23@x";
  EXPECT_EQ(stored(key, key),
            (mt::item{{"pk", key},
                      {"sk", key},
                      {"_owner", mt::item{{"pk", "TENANT#t 1"}, {"sk", "USER#u"}}},
                      {"ttl", 1893456000}}));
}

TEST_F(Uniqueness, HoldsWithinItsScopeWhateverTheCase) {
  run(mt::create<users>({"t1", "a", "Ann@x"}));
  EXPECT_TRUE(fails(attempt(mt::create<users>({"t1", "b", "ANN@X"})), errc::unique_violation,
                    "field email"));
  run(mt::create_all<users>({{"t2", "b", "ANN@X"}, {"t1", "c"}, {"t1", "d"}}));
  EXPECT_EQ(by_email("t1", "ann@x")->email, "Ann@x");
  EXPECT_EQ(by_email("t2", "ann@x")->id, "b");
  EXPECT_FALSE(by_email("t3", "ann@x"));
}

TEST_F(Uniqueness, ChangingOrErasingReleasesTheValue) {
  User ann = run(mt::create<users>({"t", "a", "one"}));
  EXPECT_EQ(run(mt::update<users>("t", "a").set(attr<&User::email>, "two")).email, "two");
  EXPECT_THAT(used.requests, without_faults(2));
  run(mt::create<users>({"t", "b", "one"}));
  ann.email = "three";
  run(mt::replace<users>(ann));
  run(mt::update<users>("t", "b").remove(attr<&User::email>));
  EXPECT_EQ(all_stored().size(), 3);
  run(mt::erase_collection<users>("t"));
  EXPECT_THAT(all_stored(), IsEmpty());
}

TEST_F(Uniqueness, AWriteThatLeavesTheValueAloneIsOneRequest) {
  const User ann = run(mt::create<users>({"t", "a", "one"}));
  run(mt::replace<users>(ann));
  EXPECT_THAT(used.requests, without_faults(1));
  run(mt::update<users>("t", "a").increment(attr<&User::visits>));
  EXPECT_THAT(used.requests, without_faults(1));
}

TEST_F(Uniqueness, OnlyItsOwnerReleasesAClaim) {
  run(mt::create<users>({"t", "a", "one"}));
  run(mt::erase<users>(User{"t", "missing", "one"}));
  run(mt::put_item(app,
                   {{"pk", "TENANT#t"}, {"sk", "USER#older"}, {"email", "one"}, {"visits", 0}}));
  run(mt::erase<users>("t", "older"));
  EXPECT_EQ(by_email("t", "one")->id, "a");
  EXPECT_EQ(all_stored().size(), 2);
}

TEST_F(Expiry, AnExpiredItemIsNotReturnedByAnyRead) {
  run(mt::create_all<users>({{"t", "a", "one", now.load() + 10s}, {"t", "lasting"}}));
  EXPECT_EQ(stored("TENANT#t", "USER#a").at("ttl"), 1798859055);
  EXPECT_FALSE(stored("TENANT#t", "USER#lasting").contains("ttl"));
  EXPECT_TRUE(run(mt::get<users>("t", "a")));
  pass(10s);
  EXPECT_FALSE(run(mt::get<users>("t", "a")));
  EXPECT_FALSE(run(mt::get<users>("t", "a").select(attr<&User::visits>)));
  EXPECT_FALSE(by_email("t", "one"));
  EXPECT_FALSE(std::get<0>(run(mt::batch(mt::get<users>("t", "a")))));
  EXPECT_FALSE(std::get<0>(run(mt::transaction(mt::get<users>("t", "a")))));
  EXPECT_THAT(each(run(mt::query<users>("t").limit(1)).items, &User::id), ElementsAre("lasting"));
  EXPECT_EQ(run(mt::scan<users>().count()), 1);
  EXPECT_TRUE(fails(attempt(mt::query<users, by_name>("a").count()), errc::invalid_command,
                    "field expires"));
  EXPECT_EQ(run(mt::query<users, by_name>("a").follow().count()), 0);
}

TEST_F(Expiry, WritesTreatAnExpiredItemAsAbsent) {
  for (const char* id : {"a", "b", "c"}) run(mt::create<users>({"t", id, id, now.load() + 1s, 7}));
  pass(1s);
  EXPECT_TRUE(fails(attempt(mt::update<users>("t", "a").increment(attr<&User::visits>)),
                    errc::not_found, fault_seed() == 0 ? "expired" : ""));
  EXPECT_TRUE(fails(attempt(mt::check<users>("t", "a").when(attr<&User::visits> == 7)),
                    errc::condition_failed));
  EXPECT_EQ(run(mt::upsert<users>("t", "a").increment(attr<&User::visits>)).visits, 1);
  EXPECT_EQ(run(mt::create<users>({"t", "b"})).visits, 0);
  run(mt::create<users>({"t", "d", "c"}));
  EXPECT_EQ(run(mt::erase<users>("t", "c").return_old()), std::nullopt);
  EXPECT_EQ(by_email("t", "c")->id, "d");
}

TEST_F(Expiry, AClaimLastsAsLongAsItsOwner) {
  run(mt::create<users>({"t", "a", "one", now.load() + 1s}));
  run(mt::update<users>("t", "a").set(attr<&User::expires>, now.load() + 1h));
  pass(1min);
  EXPECT_TRUE(fails(attempt(mt::create<users>({"t", "b", "one"})), errc::unique_violation));
}

TEST_F(Idempotency, AKeyHoldsAcrossClients) {
  static constexpr auto drafts = pages.generate("id", mt::id_kind::ksuid);
  const auto draft = mt::create<drafts>({.text = "once"}).idempotency_key("request #1");
  const Page first = run(draft);
  pass(1h);
  EXPECT_EQ(mt::client::connect(options()).value().run(draft).value().id, first.id);
  EXPECT_EQ(run(mt::scan<pages>().count()), 1);
  const char* key = "$mt#once#request $231";
  const mt::item write{{"operation", "create"},
                       {"entity", "Page"},
                       {"key", mt::item{{"pk", "PAGE#" + first.id}, {"sk", "PAGE"}}}};
  mt::item receipt = stored(key, key);
  EXPECT_EQ(receipt.erase("_request"), 1);
  EXPECT_EQ(receipt, (mt::item{{"pk", key},
                               {"sk", key},
                               {"_writes", mt::list{write}},
                               {"ttl", 1798859045 + (7 * 86400)}}));
  run(mt::erase<pages>(first.id));
  EXPECT_TRUE(fails(attempt(draft), errc::result_unavailable, "erased"));
}

TEST_F(Idempotency, ARepeatSucceedsAlthoughItsFunctionNowThrows) {
  run(mt::create<users>({"t", "a"}));
  const auto visit_once = mt::modify<users>("t", "a").with([](User& user) {
    if (user.visits++ > 0) throw std::runtime_error("visited already");
  });
  EXPECT_EQ(run(visit_once.idempotency_key("k1")).visits, 1);
  EXPECT_EQ(run(visit_once.idempotency_key("k1")).visits, 1);
  EXPECT_THROW(run(visit_once.idempotency_key("k2")), std::runtime_error);
}

TEST_F(Idempotency, ARepeatIsNotRuledOutByItsOwnFirstRun) {
  run(mt::create_all<users>({{"t", "a"}, {"t", "b"}}));
  const auto visit = [](const char* id) {
    return mt::update<users>("t", id).increment(attr<&User::visits>);
  };
  const auto leave = mt::move_item<users>("t", "b").set(attr<&User::id>, "c").idempotency_key("k3");
  for (int repeat = 0; repeat < 2; ++repeat) {
    EXPECT_EQ(run(visit("a").when(attr<&User::visits> == 0).idempotency_key("k1")).visits,
              1 + repeat);
    run(mt::transaction(visit("a"), mt::create<pages>({"p"})).idempotency_key("k2"));
    EXPECT_EQ(run(leave).id, "c");
  }
  EXPECT_EQ(run(mt::get<users>("t", "a"))->visits, 2);
  EXPECT_TRUE(fails(attempt(visit("c").idempotency_key("k1")), errc::idempotency_key_reused));
}

struct Pair {
  std::string left, right;
};
constexpr auto pairs = mt::entity<Pair>(app, "Pair").key("{left}#{right}", "PAIR");
using Keys = on_table<app>;

TEST_F(Keys, DifferentValuesGiveDifferentItems) {
  run(mt::put_all<pairs>(
      {{"x#y", "z"}, {"x", "y#z"}, {"x$23y", "z"}, {"aB", "c"}, {"Ab", "c"}, {"$mt", "unique"}}));
  EXPECT_EQ(run(mt::scan<pairs>().count()), 6);
}

TEST_F(Keys, AnEmptyOversizedOrReservedKeyIsRefusedByFieldName) {
  static constexpr auto raw = mt::entity<Pair>(app, "Pair").key("{left:raw}", "{right:raw}");
  EXPECT_TRUE(fails(attempt(mt::get<pairs>("a", "")), errc::invalid_key, "field right"));
  EXPECT_TRUE(fails(attempt(mt::get<raw>("a", "")), errc::invalid_key, "field right"));
  EXPECT_TRUE(fails(attempt(mt::put<pairs>({std::string(2047, 'x'), "y"})), errc::invalid_key,
                    "field left: the key pk would have 2049 bytes"));
  EXPECT_TRUE(fails(attempt(mt::put<raw>({"x", std::string(1025, 'x')})), errc::invalid_key,
                    "field right"));
  EXPECT_TRUE(fails(attempt(mt::erase<raw>("t#$mt#unique#User#email#a", "x")), errc::invalid_key,
                    "field left"));
}

TEST_F(Keys, ACaseMappedKeyLeavesTheAttributeItsCase) {
  static constexpr auto folded =
      mt::entity<Pair>(app, "Pair").key("{left:lower}", "PAIR").key(by_name, "{left}#{right}");
  run(mt::put<folded>({"Ann", "1"}));
  EXPECT_EQ(run(mt::update<folded>("ANN").set(attr<&Pair::right>, "2")).left, "Ann");
  EXPECT_EQ(stored("ann", "PAIR").at("npk"), "Ann#2");
}

}  // namespace
