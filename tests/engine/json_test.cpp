// JSON, merge patches, variants and strong ids.

#include "support/engine.hpp"

namespace json_test {

using DocId = mt::strong_id<struct DocIdTag>;

struct Card {
  std::string last4;
  std::optional<int> year;
};
struct Cash {
  mt::decimal amount;
};
struct Point {
  int x = 0, y = 0;
};
using Payment = std::variant<Card, Cash>;

struct Doc {
  DocId id;
  std::string title;
  Point origin;
  std::optional<Point> corner;
  std::map<std::string, Point> marks;
  std::set<std::string> tags;
  Payment payment;
  mt::value extra;
  int version = 0;
  std::string cache;
};
struct Exact {
  std::uint64_t big = 0;
  mt::decimal wide;
  double real = 0;
  std::chrono::sys_time<std::chrono::nanoseconds> at;
  mt::binary bytes;
  std::vector<std::optional<Point>> points;
};

}  // namespace json_test

template <>
struct monotable::tag_of<json_test::Cash> {
  static constexpr std::string_view name = "cash";
};
template <>
struct monotable::members<json_test::Point> {
  static constexpr auto list = member_list(member<&json_test::Point::x>("X"),
                                           member<&json_test::Point::y>("Y", format::string));
};

namespace json_test {

inline constexpr auto shelf = mt::table("Shelf", "pk");
inline constexpr auto docs = mt::entity<Doc>(shelf, "Doc")
                                 .key("D#{id}")
                                 .generate("id", mt::id_kind::ulid)
                                 .default_value("title", "none")
                                 .revision("version")
                                 .hidden("cache");

TEST(Json, KeepsEveryDigit) {
  const std::string text =
      R"({"big":18446744073709551615,"wide":1234567890123456789012345678.0123456789,"real":0.1,)"
      R"("at":"2027-01-02T03:04:05.123456789Z","bytes":"AP8=","points":[{"x":1,"y":-2},null]})";
  const Exact read = mt::from_json<Exact>(text).value();
  EXPECT_EQ(read.big, UINT64_MAX);
  EXPECT_EQ(read.bytes, (mt::binary{std::byte{0}, std::byte{255}}));
  EXPECT_EQ(read.points.at(0)->y, -2);
  EXPECT_EQ(mt::to_json(read).value(), text);
}

TEST(Json, AnErrorNamesThePath) {
  const auto field_of = [](const char* text) {
    return mt::from_json<std::vector<Point>>(text).error().field();
  };
  EXPECT_EQ(field_of(R"([{"x":1,"y":2},{"x":1.5,"y":2}])"), "[1].x");
  EXPECT_EQ(field_of(R"([{"x":2147483648,"y":2}])"), "[0].x");
  EXPECT_EQ(field_of(R"([{"x":"1","y":2}])"), "[0].x");
  EXPECT_EQ(field_of(R"([{"x":1}])"), "[0].y");
  EXPECT_EQ(field_of(R"([{"x":01,"y":2}])"), "[0].x");
  EXPECT_EQ(field_of(R"([{"x":1,"y":1e999}])"), "[0].y");
  EXPECT_EQ(field_of(R"([{"x":1,"x":2}])"), "[0].x");
  EXPECT_EQ(field_of(R"([{"x":1,"y":2,"X":3}])"), "[0].X");
  EXPECT_TRUE(fails(mt::from_json<Point>(R"({"x":1,"y":2} 3)"), errc::invalid_value));
  EXPECT_EQ(mt::to_json(mt::page<Exact>{{{}, {.real = NAN}}}).error().field(), "items[1].real");
}

TEST(Json, AnEntityGivesDefaultsAndHidesFields) {
  const std::string body = R"({"origin":{"x":0,"y":0},"payment":{"cash":{"amount":2}})";
  Doc doc = mt::from_json<docs>(body + "}").value();
  EXPECT_EQ(doc.title, "none");
  EXPECT_TRUE(fails(mt::from_json<Doc>(body + "}"), errc::invalid_value, "field id"));
  EXPECT_TRUE(
      fails(mt::from_json<docs>(body + R"(,"cache":""})"), errc::invalid_value, "field cache"));
  doc.cache = "private";
  const mt::page<Doc> page{{doc}, "next"};
  EXPECT_THAT(mt::to_json<docs>(page).value(), Not(HasSubstr("private")));
  const auto again = mt::from_json<mt::page<Doc>>(mt::to_json(page).value()).value();
  EXPECT_EQ(again.cursor.text(), "next");
  EXPECT_EQ(std::get<Cash>(again.items.at(0).payment).amount, 2);
}

struct Patches : on_table<shelf> {
  void SetUp() override {
    engine_test::SetUp();
    run(mt::create<docs>({id, "a", {1, 2}, {}, {{"m", {3, 4}}}, {"t"}, Card{"1234", 2030}}));
  }

  auto patch(const std::string& json) { return attempt(mt::update<docs>(id).patch(json)); }

  const DocId id{"d"};
};

// The examples in appendix A of RFC 7396.
TEST_F(Patches, FollowTheRfc) {
  const std::vector<std::array<std::string, 3>> cases{
      {R"({"a":"b"})", R"({"a":"c"})", R"({"a":"c"})"},
      {R"({"a":"b"})", R"({"b":"c"})", R"({"a":"b","b":"c"})"},
      {R"({"a":"b"})", R"({"a":null})", "{}"},
      {R"({"a":["b"]})", R"({"a":"c"})", R"({"a":"c"})"},
      {R"({"a":{"b":"c"}})", R"({"a":{"b":"d","c":null}})", R"({"a":{"b":"d"}})"},
      {R"({"a":[{"b":"c"}]})", R"({"a":[1]})", R"({"a":[1]})"},
      {R"({"a":"b"})", R"(["c"])", R"(["c"])"},
      {R"({"a":"foo"})", "null", "null"},
      {R"({"e":null})", R"({"a":1})", R"({"a":1,"e":null})"},
      {"[1,2]", R"({"a":"b","c":null})", R"({"a":"b"})"},
      {"{}", R"({"a":{"bb":{"ccc":null}}})", R"({"a":{"bb":{}}})"}};
  for (const auto& [original, change, expected] : cases) {
    run(mt::update<docs>(id).set(attr<&Doc::extra>, mt::from_json<mt::value>(original).value()));
    EXPECT_EQ(mt::to_json(patch(R"({"extra":)" + change + "}").value().extra).value(), expected);
  }
}

TEST_F(Patches, MergeIntoStructsAndMaps) {
  const Doc first =
      patch(R"({"title":null,"origin":{"y":9},"tags":["u"],"marks":{"gone":null}})").value();
  EXPECT_THAT(used.requests, without_faults(1));
  EXPECT_EQ(std::tie(first.title, first.origin.x, first.origin.y, first.version),
            std::tuple("none", 1, 9, 2));
  EXPECT_THAT(first.tags, ElementsAre("u"));
  EXPECT_TRUE(fails(patch(R"({"corner":{"x":5}})"), errc::invalid_value, "corner.y"));
  patch(R"({"corner":{"x":5,"y":6}})").value();
  const Doc last = patch(R"({"corner":{"y":7},"marks":{"m":{"x":0},"a.b":{"x":1,"y":1}}})").value();
  EXPECT_EQ(mt::to_json(last.corner).value(), R"({"x":5,"y":7})");
  EXPECT_EQ(mt::to_json(last.marks).value(), R"({"a.b":{"x":1,"y":1},"m":{"x":0,"y":4}})");
}

TEST_F(Patches, CannotTouchWhatIsNotTheirs) {
  for (const std::string field : {"id", "version", "cache", "unknown"})
    EXPECT_TRUE(fails(patch(R"({"title":"b",")" + field + R"(":"1"})"), errc::invalid_value,
                      "field " + field));
  EXPECT_TRUE(fails(patch(R"({"origin":null})"), errc::invalid_value, "field origin"));
  EXPECT_TRUE(fails(patch("[]"), errc::invalid_value));
  EXPECT_TRUE(fails(attempt(mt::update<docs>(id).patch(R"({"tags":[]})", attr<&Doc::title>)),
                    errc::invalid_value, "field tags"));
  EXPECT_EQ(run(mt::get<docs>(id))->version, 1);
}

TEST_F(Patches, AVariantAlwaysHasOneAlternative) {
  const auto payment = attr<&Doc::payment>;
  EXPECT_EQ(stored("D#d").at("payment"),
            (mt::item{{"Card", mt::item{{"last4", "1234"}, {"year", 2030}}}}));
  const auto to_cash = mt::update<docs>(id).set(payment, Cash{5});
  EXPECT_TRUE(fails(attempt(mt::update<docs>(id).set(payment.as<Cash>(), Cash{5})),
                    errc::invalid_value, "exactly one"));
  EXPECT_TRUE(fails(attempt(mt::update<docs>(id).remove(payment.as<Card>())), errc::invalid_value,
                    "exactly one"));
  EXPECT_TRUE(
      fails(patch(R"({"payment":{"cash":{"amount":1}}})"), errc::invalid_value, "exactly one"));
  EXPECT_EQ(std::get<Card>(patch(R"({"payment":{"Card":{"year":null}}})").value().payment).last4,
            "1234");
  EXPECT_TRUE(fails(attempt(to_cash.when(payment.as<Cash>().exists())), errc::condition_failed));
  EXPECT_EQ(run(to_cash.when(payment.as<Card>()[attr<&Card::last4>] == "1234")).payment.index(), 1);

  const Doc read = run(mt::get<docs>(id)).value();
  tamper("D#d", {},
         mt::update_expression().set(mt::path("payment"), mt::item{{"Bank", mt::item()}}));
  EXPECT_TRUE(fails(attempt(mt::get<docs>(id)), errc::decode_failed, "field payment"));
  run(mt::replace<docs>(read));
  EXPECT_EQ(stored("D#d").at("payment").as_map().size(), 1);
}

TEST_F(Patches, AnEraseCanRequireItsItem) {
  const auto erase = mt::erase<docs>(id).must_exist();
  run(erase);
  EXPECT_TRUE(fails(attempt(erase), errc::not_found));
  EXPECT_TRUE(fails(attempt(mt::transaction(erase)), errc::not_found));
  EXPECT_TRUE(fails(attempt(mt::batch(erase)), errc::incomplete));
  EXPECT_TRUE(fails(attempt(mt::erase_item(shelf, {{"pk", "x"}}).must_exist()), errc::not_found));
}

}  // namespace json_test
