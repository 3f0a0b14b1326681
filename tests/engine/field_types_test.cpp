#include <cmath>
#include <deque>
#include <limits>
#include <unordered_map>

#include "support/engine.hpp"

namespace {

enum class Colour : std::uint8_t { red = 0, dark_green = 7 };
enum Size : std::uint8_t { small, large };

struct Address {
  std::string city;
  std::optional<int> floor;
  std::set<std::string> tags;
  bool operator==(const Address&) const = default;
};

struct Tree {
  std::string name;
  std::vector<Tree> children;
  bool operator==(const Tree&) const = default;
};

struct Everything {
  std::string id, text;
  std::int8_t i8;
  std::uint8_t u8;
  std::int16_t i16;
  std::uint32_t u32;
  std::int64_t i64;
  std::uint64_t u64;
  float single;
  double real;
  long double wide;
  mt::decimal exact;
  bool flag;
  mt::binary bytes;
  std::vector<std::uint8_t> octets;
  std::nullptr_t nothing;
  std::set<std::string> words;
  std::set<int> numbers;
  std::set<mt::binary> blobs;
  std::vector<bool> bits;
  std::deque<std::optional<int>> gaps;
  std::map<std::string, double> scores;
  std::optional<std::string> maybe = "unless read";
  Colour colour;
  Size size;
  mt::value dynamic;
  mt::timestamp time;
  std::chrono::sys_days day;
  Address home;
  std::vector<Address> past;
  std::unordered_map<std::string, Address> named;
  Tree tree;
  bool operator==(const Everything&) const = default;
};

constexpr auto values = mt::table("Values", "id");
constexpr auto everythings = mt::entity<Everything>(values, "Everything").key("{id}");
using FieldTypes = on_table<values>;

Everything plain() { return {.id = "e", .maybe = std::nullopt}; }

Everything extreme() {
  return {"e",
          "\"quoted\" \\ \n\t\x01 é 漢 😀",
          INT8_MIN,
          UINT8_MAX,
          INT16_MIN,
          UINT32_MAX,
          INT64_MIN,
          UINT64_MAX,
          0.1F,
          1e-7,
          1.0L / 3,
          mt::decimal("1234567890123456789.0123456789012345678"),
          true,
          {std::byte{0}, std::byte{0xFF}},
          {1, 2},
          nullptr,
          {"", "b"},
          {-1, 2},
          {{std::byte{1}}},
          {true, false},
          {1, std::nullopt},
          {{"a.b[0]", 1.5}, {"size", -2}},
          "",
          Colour::dark_green,
          large,
          mt::item{{"any", mt::list{1, "two", nullptr}}},
          at("1969-12-31T23:59:59.999Z"),
          std::chrono::year(2027) / 1 / 2,
          {"Oslo", 3, {"x"}},
          {{"Rome", {}, {}}},
          {{"work", {"Bern", 1, {}}}},
          {"root", {{"leaf", {}}}}};
}

TEST_F(FieldTypes, SurviveExactly) {
  for (const Everything& written : {plain(), extreme()}) {
    run(mt::put<everythings>(written));
    EXPECT_EQ(run(mt::get<everythings>("e")), written);
  }
}

TEST_F(FieldTypes, AreStoredAsDynamoDbsOwn) {
  run(mt::put<everythings>(extreme()));
  const mt::item item = stored("e");
  EXPECT_EQ(item.at("u64"), mt::decimal("18446744073709551615"));
  EXPECT_EQ(item.at("single"), mt::decimal("0.1"));
  EXPECT_EQ(item.at("real"), mt::decimal("0.0000001"));
  EXPECT_EQ(item.at("octets"), (mt::binary{std::byte{1}, std::byte{2}}));
  EXPECT_EQ(item.at("nothing"), mt::value());
  EXPECT_EQ(item.at("words"), (mt::string_set{"", "b"}));
  EXPECT_EQ(item.at("numbers"), (mt::number_set{-1, 2}));
  EXPECT_EQ(item.at("blobs").type(), mt::value_type::binary_set);
  EXPECT_EQ(item.at("gaps"), (mt::list{1, nullptr}));
  EXPECT_EQ(item.at("colour"), "dark_green");
  EXPECT_EQ(item.at("size"), "large");
  EXPECT_EQ(item.at("time"), "1969-12-31T23:59:59.999Z");
  EXPECT_EQ(item.at("past"), (mt::list{mt::item{{"city", "Rome"}}}));
}

TEST_F(FieldTypes, EmptySetsAndOptionalsAreStoredAsAbsence) {
  run(mt::put<everythings>(plain()));
  EXPECT_FALSE(stored("e").contains("words"));
  EXPECT_FALSE(stored("e").contains("maybe"));
  tamper("e", {}, mt::update_expression().set(mt::path("maybe"), nullptr));
  EXPECT_EQ(run(mt::get<everythings>("e")), plain());
}

TEST_F(FieldTypes, AStoredValueThatDoesNotFitNamesTheItemAndPath) {
  const auto reading = [&](const mt::update_expression& damage) {
    run(mt::put<everythings>(extreme()));
    tamper("e", {}, damage);
    return attempt(mt::get<everythings>("e"));
  };
  const auto with = [&](const mt::path& place, const mt::value& content) {
    return reading(mt::update_expression().set(place, content));
  };
  EXPECT_TRUE(fails(with(mt::path("u8"), 256), errc::decode_failed,
                    R"(field u8: 256 is not a whole number from 0 to 255, in the item {id: "e"})"));
  EXPECT_TRUE(fails(with(mt::path("u64"), -1), errc::decode_failed, "field u64"));
  EXPECT_TRUE(fails(with(mt::path("i64"), 1.5), errc::decode_failed, "field i64"));
  EXPECT_TRUE(fails(with(mt::path("single"), 1e100), errc::decode_failed, "field single"));
  EXPECT_TRUE(fails(with(mt::path("text"), 1), errc::decode_failed, "expected type S but found N"));
  EXPECT_TRUE(fails(with(mt::path("text"), nullptr), errc::decode_failed, "field text"));
  EXPECT_TRUE(fails(with(mt::path("colour"), "blue"), errc::decode_failed, "'blue'"));
  EXPECT_TRUE(fails(with(mt::path("time"), "yesterday"), errc::decode_failed, "field time"));
  EXPECT_TRUE(fails(with(mt::path("day"), "2027-01-02T01:00:00Z"), errc::decode_failed, "finer"));
  EXPECT_TRUE(
      fails(with(mt::path("past")[0]["city"], 1), errc::decode_failed, "field past[0].city"));
  EXPECT_TRUE(fails(reading(mt::update_expression().remove(mt::path("flag"))), errc::decode_failed,
                    "field flag"));
  EXPECT_TRUE(fails(reading(mt::update_expression().remove(mt::path("named")["work"]["city"])),
                    errc::decode_failed, "field named.work.city"));
}

TEST_F(FieldTypes, WhatCannotBeStoredIsRefusedBeforeSending) {
  const auto refused = [&](auto spoil, const char* text) {
    Everything written = plain();
    spoil(written);
    EXPECT_TRUE(fails(attempt(mt::put<everythings>(written)), errc::invalid_value, text));
    EXPECT_EQ(used.requests, 0);
  };
  refused([](Everything& e) { e.real = std::nan(""); }, "field real");
  refused([](Everything& e) { e.scores["x"] = std::numeric_limits<double>::infinity(); },
          "field scores.x");
  refused([](Everything& e) { e.real = 1e300; }, "outside DynamoDB's range");
  refused([](Everything& e) { e.past = {{"\xC3("}}; },
          "field past[0].city: the text is not valid UTF-8");
  refused([](Everything& e) { e.text.assign(409'600, 'x'); }, "DynamoDB allows 409600");
  refused([](Everything& e) { e.colour = std::bit_cast<Colour>(std::uint8_t{3}); }, "field colour");
  refused([](Everything& e) { e.dynamic = mt::list{mt::string_set()}; },
          "field dynamic[0]: DynamoDB cannot store an empty set");
  refused(
      [](Everything& e) {
        for (int i = 0; i < 32; ++i) e.dynamic = mt::list{e.dynamic};
      },
      "32 levels");
  EXPECT_TRUE(
      fails(attempt(mt::update<everythings>("e").set(attr<&Everything::real>, std::nan(""))),
            errc::invalid_value, "field real"));
  EXPECT_TRUE(fails(attempt(mt::update<everythings>("e").set(attr<&Everything::text>, "\xFF")),
                    errc::invalid_value, "field text"));
  EXPECT_TRUE(fails(attempt(mt::update<everythings>("e").set(attr<&Everything::u8>, 256)),
                    errc::invalid_value, "field u8"));
}

TEST_F(FieldTypes, NoUpdateTakesAFieldOutOfItsType) {
  run(mt::put<everythings>(extreme()));
  const auto update = mt::update<everythings>("e");
  for (const auto& spoiling :
       {update.decrement(attr<&Everything::i64>), update.set(attr<&Everything::single>, 1e100),
        update.set(attr<&Everything::u32>, attr<&Everything::exact>)}) {
    EXPECT_TRUE(fails(attempt(spoiling), errc::invalid_value));
  }
  EXPECT_EQ(run(update.set(attr<&Everything::day>, now.load())), extreme());
}

TEST_F(FieldTypes, AnEmptySetInAStructIsEmptyToAFilter) {
  run(mt::put<everythings>(plain()));
  EXPECT_EQ(run(mt::scan<everythings>()
                    .filter(attr<&Everything::home>[attr<&Address::tags>].size() == 0)
                    .count()),
            1);
}

TEST_F(FieldTypes, AnItemThatFailsToDecodeIsNeverHandedOut) {
  run(mt::put_all<everythings>({plain(), {.id = "f"}}));
  tamper("f", {}, mt::update_expression().set(mt::path("u8"), -1));
  const auto both = mt::get_all<everythings>(strings{"e", "f"});
  EXPECT_THAT(*attempt(both).error().partial<std::vector<std::optional<Everything>>>(),
              ElementsAre(plain()));
  auto lazily = db().items(mt::query<everythings>("f"));
  for (int i = 0; i < 2; ++i)
    EXPECT_TRUE(
        fails(thrown_by([&] { return lazily.begin() == lazily.end(); }), errc::decode_failed));
}

TEST_F(FieldTypes, AnItemOfExactlyTheLimitIsStored) {
  if (!is_local_engine()) GTEST_SKIP() << "moto's limit is lower than DynamoDB's";
  const std::size_t room = 409'600 - std::string(
                                         "id"
                                         "e"
                                         "text")
                                         .size();
  EXPECT_TRUE(attempt(mt::put_item(values, {{"id", "e"}, {"text", std::string(room, 'x')}})));
  EXPECT_TRUE(
      fails(attempt(mt::put_item(values, {{"id", "e"}, {"text", std::string(room + 1, 'x')}})),
            errc::invalid_value));
}

}  // namespace
