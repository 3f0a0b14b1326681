// Values as other languages' programs store them.

#include "support/shop.hpp"

namespace {

using namespace std::chrono_literals;
using nano_time = std::chrono::sys_time<std::chrono::nanoseconds>;
using micro_time = std::chrono::sys_time<std::chrono::microseconds>;

struct Reading {
  std::string id;
  nano_time taken;
  std::optional<micro_time> checked;
  mt::timestamp seen, padded;
  std::vector<nano_time> ticks;
};
constexpr auto readings = mt::entity<Reading>(shop, "Reading")
                              .key("READING#{id}", "AT#{taken}")
                              .key_only("taken")
                              .stored_as("padded", mt::format::micros);

using FineTimes = on_table<shop>;

TEST_F(FineTimes, KeepEveryDigitInAttributesAndKeys) {
  const nano_time first = nano_time(at("2027-01-02T03:04:05Z")) + 123'456'789ns;
  const micro_time checked = micro_time(at("1969-12-31T23:59:59Z")) + 1us;
  run(mt::create<readings>({"r", first, checked, {}, at("2027-01-02"), {first}}));
  run(mt::create<readings>({"r", first + 1ns}));

  const mt::item found = stored("READING#r", "AT#2027-01-02T03:04:05.123456789Z");
  EXPECT_EQ(found.at("checked"), "1969-12-31T23:59:59.000001Z");
  EXPECT_EQ(found.at("padded"), "2027-01-02T00:00:00.000000Z");
  EXPECT_EQ(found.at("ticks"), mt::list{"2027-01-02T03:04:05.123456789Z"});

  const Reading read = run(mt::get<readings>("r", first)).value();
  EXPECT_TRUE(read.taken == first && read.checked == checked && read.ticks.at(0) == first);
  EXPECT_EQ(run(mt::query<readings>("r").between(first + 1ns, at("9999-01-01")).count()), 1);
  EXPECT_EQ(run(mt::query<readings>("r").filter(attr<&Reading::checked> == checked).count()), 1);
  EXPECT_EQ(run(mt::query<readings>("r").filter(attr<&Reading::checked> > checked).count()), 0);
}

TEST_F(FineTimes, AreReadAsEachLanguageWritesThem) {
  const nano_time second = at("2024-05-06T07:08:09Z");
  for (const auto& [text, fraction] : std::vector<std::pair<const char*, std::chrono::nanoseconds>>{
           {"2024-05-06T07:08:09.977521+00:00", 977'521us},
           {"2024-05-06 07:08:09.977521", 977'521us},
           {"2024-05-06T07:08:09.123456+0000", 123'456us},
           {"2024-05-06T00:08:09.999999999-07:00", 999'999'999ns},
           {"2024-05-06T09:08:09.1234567+02:00", 123'456'700ns},
           {"2024-05-06T09:08:09.12345+02:00[Europe/Paris]", 123'450us}}) {
    const nano_time exact = second + fraction;
    EXPECT_TRUE(mt::from_value<nano_time>(text).value() == exact) << text;
    EXPECT_TRUE(mt::from_value<mt::timestamp>(text).value() ==
                std::chrono::floor<std::chrono::milliseconds>(exact))
        << text;
  }
  EXPECT_TRUE(fails(mt::from_value<nano_time>("2300-01-01"), errc::invalid_value, "range"));
  EXPECT_FALSE(mt::from_value<nano_time>("2024-05-06T07:08:09.1234567891Z"));
}

struct Ticket {
  std::string id, code;
  std::optional<mt::timestamp> ends;
};
constexpr auto tickets =
    mt::entity<Ticket>(shop, "Ticket").key("TICKET#{id}", "T").unique("code").ttl("ends");

using IgnoredExpiry = on_table<shop>;

TEST_F(IgnoredExpiry, HidesNothingAndFreesNoValue) {
  const std::vector<std::pair<mt::value, std::optional<mt::timestamp>>> forms{
      {1'500'000'000, at("2017-07-14T02:40:00Z")},
      {1'700'000'000'000, at("2023-11-14T22:13:20Z")},
      {"1700000000", at("2023-11-14T22:13:20Z")},
      {"2026-01-01T00:00:00Z", at("2026-01-01")},
      {"never", std::nullopt},
      {true, std::nullopt}};
  for (std::size_t i = 0; i < forms.size(); ++i) {
    if (!is_local_engine() && forms[i].first.type() != mt::value_type::number)
      GTEST_SKIP() << "moto fails where it compares a number with another type";
    const std::string id = std::to_string(i);
    run(mt::create<tickets>({id, "old" + id}));
    tamper("TICKET#" + id, "T", mt::update_expression().set(mt::path("ttl"), forms[i].first));
    EXPECT_TRUE(run(mt::get<tickets>(id)).value().ends == forms[i].second) << id;
    EXPECT_TRUE(fails(attempt(mt::create<tickets>({id, "other"})), errc::already_exists));
    run(mt::update<tickets>(id).set(attr<&Ticket::code>, "new" + id));
    EXPECT_TRUE(fails(attempt(mt::create<tickets>({"x", "new" + id})), errc::unique_violation));
    run(mt::modify<tickets>(id).with([&id](Ticket& one) { one.code = "last" + id; }));
    EXPECT_TRUE(fails(attempt(mt::create<tickets>({"x", "last" + id})), errc::unique_violation));
    EXPECT_EQ(stored("TICKET#" + id, "T").at("ttl"), forms[i].first);
  }
  EXPECT_EQ(run(mt::scan<tickets>().count()), forms.size());
}

TEST_F(IgnoredExpiry, BeginsAtFiveYears) {
  const mt::timestamp five_years_ago = now.load() - std::chrono::days(5 * 365);
  run(mt::put<tickets>({"expired", "a", five_years_ago + 24h}));
  run(mt::put<tickets>({"kept", "b", five_years_ago - 72h}));
  run(mt::put<tickets>({"far", "c", at("9999-12-31")}));
  EXPECT_THAT(each(run(mt::scan<tickets>()).items, &Ticket::id),
              UnorderedElementsAre("kept", "far"));
  EXPECT_TRUE(run(mt::get<tickets>("far"))->ends == at("9999-12-31"));
}

struct Drawer {
  std::vector<int> slots;
  std::set<int> marks;
};
struct Chest {
  std::string id, name;
  std::vector<std::string> steps;
  std::set<std::string> tags;
  std::optional<mt::decimal> weight;
  std::optional<std::string> label;
  Drawer drawer;
};
constexpr auto chests = mt::entity<Chest>(shop, "Chest").key("CHEST#{id}", "C");

using StoredNulls = on_table<shop>;

TEST_F(StoredNulls, CountAsEmptyInUpdates) {
  const auto after = [this](const auto& update) {
    run(mt::put_item(shop, {{"pk", "CHEST#1"},
                            {"sk", "C"},
                            {"name", ""},
                            {"steps", nullptr},
                            {"tags", nullptr},
                            {"weight", nullptr},
                            {"label", nullptr},
                            {"drawer", mt::item{{"slots", nullptr}, {"marks", nullptr}}}}));
    return run(update);
  };
  const auto chest = mt::update<chests>("1");
  const auto drawer = attr<&Chest::drawer>;
  EXPECT_THAT(after(chest.append(attr<&Chest::steps>, {"x"})).steps, ElementsAre("x"));
  EXPECT_THAT(after(chest.prepend(attr<&Chest::steps>, {"x"})).steps, ElementsAre("x"));
  EXPECT_THAT(after(chest.add_to_set(attr<&Chest::tags>, {"x"})).tags, ElementsAre("x"));
  EXPECT_THAT(after(chest.remove_from_set(attr<&Chest::tags>, {"x"})).tags, IsEmpty());
  EXPECT_EQ(after(chest.increment(attr<&Chest::weight>, 2)).weight, 2);
  EXPECT_EQ(after(chest.set_if_absent(attr<&Chest::label>, "x")).label, "x");
  EXPECT_THAT(after(chest.append(drawer[attr<&Drawer::slots>], {1})).drawer.slots, ElementsAre(1));
  EXPECT_THAT(after(chest.add_to_set(drawer[attr<&Drawer::marks>], {1})).drawer.marks,
              ElementsAre(1));
}

TEST_F(StoredNulls, DoNotExist) {
  const auto store = [this](const char* id, const mt::value& label, const mt::value& slots) {
    run(mt::put_item(shop, {{"pk", std::string("CHEST#") + id},
                            {"sk", "C"},
                            {"id", id},
                            {"name", ""},
                            {"label", label},
                            {"drawer", mt::item{{"slots", slots}}}}));
  };
  store("null", nullptr, nullptr);
  store("full", "x", mt::list{1});
  const auto passing = [this](const auto& test) {
    return each(run(mt::scan<chests>().filter(test)).items, &Chest::id);
  };
  const auto label = attr<&Chest::label>;
  const auto slots = attr<&Chest::drawer>[attr<&Drawer::slots>];
  EXPECT_THAT(passing(label.exists()), ElementsAre("full"));
  EXPECT_THAT(passing(label.not_exists()), ElementsAre("null"));
  EXPECT_THAT(passing(slots.exists()), ElementsAre("full"));
  EXPECT_THAT(passing(slots.not_exists()), ElementsAre("null"));
  EXPECT_EQ(run(mt::update<chests>("null").set(label, "y").when(label.not_exists())).label, "y");
}

using TextSize = on_table<shop>;

TEST_F(TextSize, CountsUtf16Units) {
  // The library itself must test a compressed field.
  static constexpr auto zipped = chests.gzip("name");
  run(mt::put_all<zipped>({{"three", "Zo\u00EB"}, {"four", "Zo\U0001F600"}}));
  const auto of_size = [this](int size) {
    return each(run(mt::scan<zipped>().filter(attr<&Chest::name>.size() == size)).items,
                &Chest::id);
  };
  EXPECT_THAT(of_size(3), ElementsAre("three"));
  EXPECT_THAT(of_size(4), ElementsAre("four"));
}

struct Survey {
  std::string id, name;
  std::optional<std::string> note;
  int level = 0;
  std::vector<std::optional<std::string>> answers;
  std::vector<std::set<int>> groups;
  std::vector<int> slots;
};
constexpr auto surveys =
    mt::entity<Survey>(shop, "Survey").key("SURVEY#{id}", "S").default_value("level", 5);

class NullsAndElements : public on_table<shop> {
 protected:
  void SetUp() override {
    on_table::SetUp();
    run(mt::create<surveys>({"s", "Ann", "x", 1, {std::nullopt, "yes"}, {{1}, {2, 3}}, {10}}));
  }

  static auto update() { return mt::update<surveys>("s"); }
};

TEST_F(NullsAndElements, ANullIsCopiedAsNoValue) {
  const auto answers = attr<&Survey::answers>;
  EXPECT_TRUE(fails(db().run(update().set(attr<&Survey::name>, answers[0])), errc::invalid_value,
                    "needs a value"));
  run(update().set(attr<&Survey::note>, answers[0]).set(attr<&Survey::name>, answers[1]));
  EXPECT_FALSE(stored("SURVEY#s", "S").contains("note"));
  EXPECT_EQ(stored("SURVEY#s", "S").at("name"), "yes");
}

TEST_F(NullsAndElements, ANullElementHasNoValueYet) {
  const auto answers = attr<&Survey::answers>;
  const Survey after = run(update()
                               .set(attr<&Survey::name>, answers[0].or_default("Bo"))
                               .set_if_absent(answers[0], "no")
                               .set_if_absent(answers[1], "no"));
  EXPECT_EQ(after.name, "Bo");
  EXPECT_THAT(after.answers, ElementsAre("no", "yes"));
}

TEST_F(NullsAndElements, ElementsKeepTheirIndexes) {
  const auto groups = attr<&Survey::groups>;
  const auto slots = attr<&Survey::slots>;
  EXPECT_TRUE(
      fails(db().run(update().remove_from_set(groups[0], {1})), errc::invalid_value, "empty set"));
  EXPECT_TRUE(fails(db().run(update().increment(slots[3], 5)), errc::invalid_command, "too short"));
  const Survey after = run(update().remove_from_set(groups[1], {2}).increment(slots[1], 5));
  EXPECT_THAT(after.groups, ElementsAre(std::set{1}, std::set{3}));
  EXPECT_THAT(after.slots, ElementsAre(10, 5));
  EXPECT_THAT(run(update().set(slots[3], 7).set(slots[2], 6)).slots, ElementsAre(10, 5, 6, 7));
}

TEST_F(NullsAndElements, AFilterTakesAStoredNullAsAReadDoes) {
  mt::item item = stored("SURVEY#s", "S");
  item["level"] = item["slots"] = mt::value();
  run(mt::put_item(shop, item));
  EXPECT_EQ(run(mt::query<surveys>("s").filter(attr<&Survey::level> == 5).count()), 1);
  EXPECT_EQ(run(mt::query<surveys>("s").filter(attr<&Survey::level> != 5).count()), 0);
  EXPECT_EQ(run(mt::query<surveys>("s").filter(attr<&Survey::slots>.size() == 0).count()), 1);
}

}  // namespace
