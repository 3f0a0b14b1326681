#include "support/engine.hpp"

namespace tenant_test {

struct Plan {
  std::string name;
  int seats = 0;
};
struct User {
  std::string org, id, email, team;
  int notes = 0;
};
struct Note {
  std::string org, user, id;
};

inline constexpr auto by_team = mt::global_index("by_team", "tpk", "tsk");
inline constexpr auto saas = mt::table("Saas", "pk", "sk").index(by_team).tenant("org");
// Its keys start as those of the tenant "plans" do.
inline constexpr auto plans = mt::entity<Plan>(saas, "Plan").key("ORG#plans", "PLAN#{name}");
inline constexpr auto users = mt::entity<User>(saas, "User")
                                  .key("ORG#{org}", "USER#{id}")
                                  .key(by_team, "{org}#{team}", "{id}")
                                  .unique("email", {.within = {"org"}})
                                  .count("notes", "Note.user");
inline constexpr auto notes =
    mt::entity<Note>(saas, "Note")
        .key("ORG#{org}#{user}", "NOTE#{id}")
        .link("user", {.to = "User", .by = {"org", "user"}, .on_delete = mt::on_delete::cascade});
inline constexpr auto schema = mt::schema(saas, plans, users, notes);

const strings all_tenants{"acme", "acme#u1", "acme2", "ac", "plans"};

struct Tenants : on_table<saas> {
  void SetUp() override {
    engine_test::SetUp();
    run(mt::create_table(schema));
    run(mt::put<plans>({"free", 3}));
    for (const std::string& org : all_tenants) {
      const mt::client own = db().for_tenant(org);
      own.run(mt::create<users>({org, "u1", "a@b", "red"}).idempotency_key("first")).value();
      own.run(mt::create<notes>({org, "u1", "n1"})).value();
    }
  }

  [[nodiscard]] mt::client acme() const { return db().for_tenant("acme"); }
};

TEST_F(Tenants, NoCommandReachesAnotherTenant) {
  const std::vector<mt::item> before = all_stored();
  const auto is_refused = [this](const auto& command) {
    return fails(acme().run(command), errc::wrong_tenant);
  };
  const User other{"acme2", "u1", "x", "red"};
  const auto own = mt::update<users>("acme", "u1").set(attr<&User::team>, "blue");
  EXPECT_TRUE(is_refused(mt::get<users>("acme2", "u1")));
  EXPECT_TRUE(is_refused(mt::get_by<users>(attr<&User::org> = "ac", attr<&User::email> = "a@b")));
  EXPECT_TRUE(is_refused(mt::query<users, by_team>("ac", "red")));
  EXPECT_TRUE(is_refused(mt::put<users>(other)));
  EXPECT_TRUE(is_refused(mt::erase<users>(other)));
  EXPECT_TRUE(is_refused(mt::erase<notes>("acme#u1", "u1", "n1")));
  EXPECT_TRUE(is_refused(mt::move_item<notes>("acme", "u1", "n1").set(attr<&Note::org>, "ac")));
  EXPECT_TRUE(is_refused(mt::transaction(own, mt::put<users>(other))));
  EXPECT_TRUE(
      is_refused(mt::transaction(mt::get<users>("acme", "u1"), mt::get<users>("ac", "u1"))));
  EXPECT_TRUE(is_refused(mt::batch(mt::get<users>("ac", "u1"))));
  EXPECT_FALSE(acme().run(mt::put_all<users>({other})));
  EXPECT_TRUE(is_refused(mt::erase_all(mt::query<users>("ac"))));
  EXPECT_TRUE(is_refused(mt::erase_tenant(schema, "ac")));
  EXPECT_TRUE(is_refused(mt::put<plans>({"free", 99})));
  EXPECT_TRUE(is_refused(mt::erase_all(mt::scan<plans>())));
  EXPECT_TRUE(is_refused(own.parameter("TableName", R"("other")")));
  EXPECT_TRUE(is_refused(mt::scan_items(saas)));
  EXPECT_TRUE(is_refused(mt::settle(saas)));
  EXPECT_TRUE(is_refused(mt::delete_table(saas)));
  EXPECT_TRUE(fails(acme().start(mt::get<users>("ac", "u1")).get(), errc::wrong_tenant));
  EXPECT_TRUE(fails(acme().for_tenant("ac").run(mt::get<users>("ac", "u1")), errc::wrong_tenant));
  EXPECT_TRUE(fails(db().for_tenant("").run(mt::scan<users>()), errc::wrong_tenant));
  EXPECT_THAT(all_stored(), testing::UnorderedElementsAreArray(before));
}

TEST_F(Tenants, ItsOwnItemsAndSharedOnesAreReadAsUsual) {
  EXPECT_EQ(acme().run(mt::get<plans>("free")).value()->seats, 3);
  EXPECT_EQ(acme()
                .run(mt::get_by<users>(attr<&User::org> = "acme", attr<&User::email> = "a@b"))
                .value()
                ->notes,
            1);
  EXPECT_EQ(acme().run(mt::query<users, by_team>("acme", "red")).value().items.size(), 1);
  EXPECT_EQ(acme().run(mt::erase_all(mt::scan<users>())).value(), 1);
  EXPECT_THAT(each(run(mt::scan<notes>()).items, &Note::org),
              UnorderedElementsAre("acme#u1", "acme2", "ac", "plans"));
}

TEST_F(Tenants, AScanAndItsCursorsShowNoOtherTenant) {
  for (const std::string& org : all_tenants) {
    for (const char* id : {"u2", "u3", "u4"}) run(mt::create<users>({org, id, id, "red"}));
  }
  const mt::client own = db().for_tenant("acme2");
  strings found;
  mt::cursor next;
  do {
    const auto page = own.run(mt::scan<users>().limit(1).after(next)).value();
    for (const User& one : page.items) found.push_back(one.org + one.id);
    EXPECT_EQ(page.skipped, 0);
    next = page.cursor;
  } while (next);
  EXPECT_THAT(found, UnorderedElementsAre("acme2u1", "acme2u2", "acme2u3", "acme2u4"));
  next = own.run(mt::scan<users>().limit(1)).value().cursor;
  EXPECT_EQ(db().for_tenant("acme").run(mt::scan<users>().after(next)).error().code(),
            errc::invalid_cursor);
}

TEST_F(Tenants, ErasingOneLeavesNothingOfItAndAllOfTheOthers) {
  const std::size_t before = all_stored().size();
  // A user, its claim, its receipt and a note.
  EXPECT_EQ(acme().run(mt::erase_tenant(schema, "acme")).value(), 4);
  EXPECT_EQ(run(mt::erase_tenant(schema, "plans")), 4);
  EXPECT_EQ(all_stored().size(), before - 8);
  EXPECT_TRUE(run(mt::get<plans>("free")));
  EXPECT_THAT(each(run(mt::scan<users>()).items, &User::org),
              UnorderedElementsAre("acme#u1", "acme2", "ac"));
  EXPECT_TRUE(acme().run(mt::create<users>({"acme", "u9", "a@b", "red"}).idempotency_key("first")));
}

TEST_F(Tenants, AStreamGivesOnlyItsChanges) {
  const auto record = [](const std::string& org) {
    return R"({"eventName":"REMOVE","dynamodb":{"Keys":{"pk":{"S":"ORG#)" + org +
           R"("},"sk":{"S":"USER#u1"}}}})";
  };
  const auto changes =
      acme().run(mt::changes_in<users>("[" + record("acme2") + "," + record("acme") + "]")).value();
  ASSERT_EQ(changes.size(), 1);
  EXPECT_EQ(changes[0].key.at("pk"), "ORG#acme");
}

TEST(TenantRules, RefuseAKeyThatDoesNotShowItsTenant) {
  const auto check = [](const auto& entity) {
    return thrown_by([&] { return mt::schema(saas, entity); });
  };
  const auto user = mt::entity<User>(saas, "User");
  for (const char* partition :
       {"U#{id}", "{id}#{org}", "{org:lower}", "{org:raw}#x", "{org:shard(4)}"})
    EXPECT_TRUE(fails(check(user.key(partition, "{id}#{org}")), errc::invalid_schema,
                      "start with the tenant"));
  const auto keyed = user.key("{org}", "{id}");
  EXPECT_TRUE(fails(check(keyed.key(by_team, "{team}", "{org}")), errc::invalid_schema,
                    "start with the tenant"));
  EXPECT_TRUE(fails(check(keyed.unique("email")), errc::invalid_schema, "within"));
}

}  // namespace tenant_test
