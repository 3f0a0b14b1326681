// Stored format 1. A change to an expected value here breaks every user's table.

#include <rapidcheck.h>

#include "schema/entity_model.hpp"
#include "support/awkward.hpp"
#include "support/checks.hpp"

namespace {

struct Parts {
  std::string a, b;
  mt::decimal n;
  mt::timestamp t;
  bool flag = false;
};

constexpr auto keys = mt::table("Keys", "pk");

/// One template, outside any command.
class key_template {
 public:
  explicit key_template(std::string_view text)
      : declared_(mt::entity<Parts>(keys, "Parts").key("P").attribute("built", text)),
        model_(mt::detail::spec_of(declared_)) {
    mt::detail::check_entity(mt::detail::spec_of(declared_));
  }

  [[nodiscard]] std::string build(const mt::item& fields) const {
    return build_attribute(model_.attributes.back(), fields).value().as_string();
  }
  [[nodiscard]] std::optional<mt::list> parse(const mt::value& key) const {
    return parse_attribute(model_.attributes.back(), mt::detail::value_reader(key));
  }

 private:
  mt::entity_declaration<Parts> declared_;
  mt::detail::entity_model model_;
};

std::string built(std::string_view text, const mt::item& fields) {
  return key_template(text).build(fields);
}

TEST(KeyFormat, Strings) {
  EXPECT_EQ(built("A#{a}", {{"a", "Mixed case!#$é"}}), "A#Mixed case!$23$24é");
  EXPECT_EQ(built("{a}#B", {{"a", "a b!\"#$%\n"}}), "a$20b$21$22$23$24%$0A#B");
  EXPECT_EQ(built("{a:raw}|{b:raw}", {{"a", "x#$ y"}, {"b", "|"}}), "x#$ y||");
  EXPECT_EQ(built("{a:lower}#{b:upper}", {{"a", "ÀB ΟΔΟΣ"}, {"b", "straße"}}), "àb$20οδος#STRASSE");
  EXPECT_EQ(built("{a:raw:lower}", {{"a", "A#B"}}), "a#b");
  EXPECT_EQ(built("{a:raw:lower}#X", {{"a", "ΟΔΟΣ"}}), "οδος#X");
  EXPECT_THROW(built("{a:raw:lower}.{b}", {{"a", "ΟΔΟΣ"}, {"b", "x"}}), mt::exception);
  EXPECT_EQ(built("{flag}", {{"flag", true}}), "true");
  // The CRC-32 of "123456789" is 0xCBF43926, the algorithm's published check value.
  EXPECT_EQ(built("S#{a:shard(256)}", {{"a", "123456789"}}), "S#38");
}

TEST(KeyFormat, Times) {
  const mt::item time{{"t", at("2027-01-02T03:04:05.006Z")}};
  const std::map<std::string, std::string> cases{{"{t}", "2027-01-02T03:04:05.006Z"},
                                                 {"{t:desc}", "7972-98-97T96:95:94.993Z"},
                                                 {"{t:year}", "2027"},
                                                 {"{t:month}", "2027-01"},
                                                 {"{t:date}", "2027-01-02"},
                                                 {"{t:hour}", "2027-01-02T03"},
                                                 {"{t:seconds}", "2027-01-02T03:04:05"},
                                                 {"{t:epoch_seconds}", "1798859045"},
                                                 {"{t:epoch_millis:015}", "001798859045006"}};
  for (const auto& [text, key] : cases) EXPECT_EQ(built(text, time), key);
}

TEST(KeyFormat, Numbers) {
  const auto number = [](const char* text, const char* digits) {
    return built(text, {{"n", mt::decimal(digits)}});
  };
  EXPECT_EQ(number("{n}", "-1.50"), "-1.5");
  EXPECT_EQ(number("{n:08}", "42"), "00000042");
  EXPECT_EQ(number("{n:04:desc}", "42"), "9957");
  EXPECT_EQ(number("{n:ordered}", "42"), "P50142");
  EXPECT_EQ(number("{n:ordered}", "0.05"), "P4985");
  EXPECT_EQ(number("{n:ordered}", "0"), "O");
  EXPECT_EQ(number("{n:ordered}", "-42"), "N49857~");
  EXPECT_EQ(number("{n:desc}", "42"), "N49857~");
  for (const char* unfit : {"-1", "100", "1.5"})
    EXPECT_TRUE(
        fails(thrown_by([&] { return number("{n:02}", unfit); }), errc::invalid_key, "field n"));
}

TEST(KeyFormat, RefusesAnAmbiguousRawValue) {
  EXPECT_TRUE(fails(thrown_by([] { return built("{a:raw}|{b}", {{"a", "x|y"}, {"b", "z"}}); }),
                    errc::invalid_key, "field a"));
  EXPECT_TRUE(fails(thrown_by([] { return built("{a:raw}--{b}", {{"a", "x-"}, {"b", "z"}}); }),
                    errc::invalid_key, "ambiguous"));
}

TEST(KeyFormat, ParsesOnlyWhatItWouldBuild) {
  const key_template pattern("A#{a}#{n:04}");
  EXPECT_EQ(pattern.parse("A#x$23#0007"), (mt::list{"x#", 7}));
  for (const char* other : {"B#x#0007", "A#x#007", "A#x#00070", "A#x y#0007", "A#x$41#0007",
                            "A#x$#0007", "A#x#-007", "A#x"}) {
    EXPECT_EQ(pattern.parse(other), std::nullopt) << other;
  }
}

rc::Gen<mt::decimal> any_decimal() {
  return rc::gen::apply(
      [](std::int64_t digits, int power) {
        return mt::decimal(std::to_string(digits) + "e" + std::to_string(power));
      },
      rc::gen::oneOf(rc::gen::inRange<std::int64_t>(-120, 120), rc::gen::arbitrary<std::int64_t>()),
      rc::gen::element(-130, -2, -1, 0, 0, 1, 100));
}

/// Keys parse back, which makes them one-to-one, and they sort as their parts do.
template <class First>
void check_pairs(std::string_view text, const char* name, const rc::Gen<First>& generate,
                 bool descends) {
  const key_template pattern(text);
  EXPECT_TRUE(rc::check([&] {
    const std::pair left(*generate, *awkward_text());
    const std::pair right(*rc::gen::oneOf(generate, rc::gen::just(left.first)), *awkward_text());
    const std::string left_key = pattern.build({{name, left.first}, {"b", left.second}});
    const std::string right_key = pattern.build({{name, right.first}, {"b", right.second}});
    RC_ASSERT(pattern.parse(left_key).value() == (mt::list{left.first, left.second}));
    RC_ASSERT((left_key < right_key) ==
              (descends && left.first != right.first ? left > right : left < right));
  })) << text;
}

TEST(KeyProperties, AreOneToOneParseBackAndKeepOrder) {
  const auto padded =
      rc::gen::map(rc::gen::inRange(0, 10000), [](int number) { return mt::decimal(number); });
  const auto times = rc::gen::map(
      rc::gen::inRange<std::int64_t>(-62'000'000'000'000, 253'000'000'000'000),
      [](std::int64_t millis) { return mt::timestamp(std::chrono::milliseconds(millis)); });
  check_pairs("K#{a}#{b}", "a", awkward_text(), false);
  check_pairs("{n:ordered}#{b}", "n", any_decimal(), false);
  check_pairs("{n:desc}#{b}", "n", any_decimal(), true);
  check_pairs("{n:04}{b}", "n", padded, false);
  check_pairs("{n:04:desc}-{b}", "n", padded, true);
  check_pairs("{t}{b}", "t", times, false);
  check_pairs("{t:desc}#{b}", "t", times, true);
  check_pairs("{t:epoch_millis:ordered}#{b}", "t", times, false);
}

}  // namespace
