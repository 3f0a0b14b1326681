#include <ranges>

#include "support/shop.hpp"

namespace {

struct Queries : on_table<shop> {
  void SetUp() override {
    engine_test::SetUp();
    run(mt::create<customers>(customer("c1")));
    run(mt::put_all<orders>(
        {order("1", 1, 50), order("10", 2, 150), order("2", 3, 250), order("3", 4, 350, "paid")}));
    run(mt::put_all<lines>({line(1, "1"), line(2, "1"), line(1, "10")}));
  }

  strings ids(const auto& query) { return each(run(query).items, &Order::order_id); }
};

TEST_F(Queries, HaveEveryKeyCondition) {
  const auto all = mt::query<orders>("c1");
  EXPECT_THAT(ids(all), ElementsAre("1", "10", "2", "3"));
  EXPECT_THAT(ids(all.reverse().consistent()), ElementsAre("3", "2", "10", "1"));
  EXPECT_THAT(ids(all.equal_to("1")), ElementsAre("1"));
  EXPECT_THAT(ids(mt::query<orders>("c1", "1")), ElementsAre("1"));
  EXPECT_THAT(ids(all.begins_with("1")), ElementsAre("1", "10"));
  EXPECT_THAT(ids(all.less_than("2")), ElementsAre("1", "10"));
  EXPECT_THAT(ids(all.at_most("2")), ElementsAre("1", "10", "2"));
  EXPECT_THAT(ids(all.greater_than("10")), ElementsAre("2", "3"));
  EXPECT_THAT(ids(all.at_least("10")), ElementsAre("10", "2", "3"));
  EXPECT_THAT(ids(all.between("10", "2")), ElementsAre("10", "2"));
  EXPECT_THAT(ids(all.between("3", "1")), IsEmpty());
  EXPECT_EQ(used.requests, 0);
}

TEST_F(Queries, ReadAnIndex) {
  const auto open = mt::query<orders, gsi1>("open");
  EXPECT_THAT(ids(open.between(at("2027-01-02"), at("2027-01-04"))), ElementsAre("10", "2"));
  EXPECT_THAT(ids(open.filter(attr<&Order::total> > 100).filter(attr<&Order::total> < 200)),
              ElementsAre("10"));
  EXPECT_EQ(run(open.count()), 3);
}

TEST_F(Queries, ReadACollectionInOneRequest) {
  const auto found = run(mt::collection<customers, orders>("c1"));
  EXPECT_THAT(used.requests, without_faults(1));
  ASSERT_EQ(found.items.size(), 5);
  EXPECT_EQ(std::get<Order>(found.items.front()).order_id, "1");
  EXPECT_EQ(std::get<Customer>(found.items.back()), customer("c1"));
  EXPECT_EQ(found.skipped, 3);
}

TEST_F(Queries, NarrowACollectionByItsSharedParts) {
  const auto found = run(mt::collection<orders, lines>("c1", "1"));
  EXPECT_EQ(found.items.size(), 3);
  EXPECT_EQ(used.items_read, 3);
  EXPECT_EQ(run(mt::collection<orders, lines>("c1")
                    .filter(attr<&Line::number> == 2)
                    .filter(attr<&Order::total> > 300)
                    .count()),
            2);
}

TEST_F(Queries, ScanReturnsOnlyItsEntities) {
  EXPECT_THAT(ids(mt::scan<orders>()), UnorderedElementsAre("1", "10", "2", "3"));
  EXPECT_THAT(ids(mt::scan<orders, gsi1>().filter(attr<&Order::status> == "paid")),
              ElementsAre("3"));
  EXPECT_EQ(run(mt::scan<customers, lines>()).items.size(), 4);
}

TEST_F(Queries, ScanInSegments) {
  std::vector<Line> spread;
  spread.reserve(40);
  for (int i = 0; i < 40; ++i)
    spread.push_back({"spread" + std::to_string(i), "o", 100 + i, "", 0});
  run(mt::put_all<lines>(spread));
  const auto scan = mt::scan<lines>().filter(attr<&Line::number> >= 100);
  EXPECT_THAT(run(scan.parallel(4)).items, testing::UnorderedElementsAreArray(spread));
  EXPECT_THAT(
      used.requests,
      without_faults(is_local_engine() ? 1 : 5));  // Another server is first asked what it is.
  EXPECT_EQ(run(scan.segment(0, 2).count()) + run(scan.segment(1, 2).count()), 40);

  std::vector<Line> paged;
  mt::cursor place;
  do {
    const auto page = run(scan.parallel(4).limit(7).after(place));
    paged.insert(paged.end(), page.items.begin(), page.items.end());
    place = page.cursor;
  } while (place);
  EXPECT_THAT(paged, testing::UnorderedElementsAreArray(spread));
}

TEST_F(Queries, AClientCanForbidScans) {
  mt::client_options strict = options();
  strict.allow_scans = false;
  const auto other = mt::client::connect(strict).value();
  EXPECT_TRUE(fails(other.run(mt::scan<orders>()), errc::scan_forbidden));
  EXPECT_TRUE(fails(other.run(mt::scan_items(shop)), errc::scan_forbidden));
  EXPECT_TRUE(other.run(mt::query<orders>("c1")));
}

TEST_F(Queries, LazyRangesFetchOnlyWhatIsTaken) {
  static_assert(std::ranges::input_range<decltype(db().items(mt::scan<orders>()))>);
  used = {};
  strings taken;
  for (const std::string& id :
       db().items(mt::query<orders, gsi1>("open").parameter("Limit", "1"), used) |
           std::views::transform(&Order::order_id) | std::views::take(1)) {
    taken.push_back(id);
  }
  EXPECT_THAT(taken, ElementsAre("1"));
  EXPECT_THAT(used.requests, without_faults(testing::Le(2)));
  EXPECT_EQ(std::ranges::distance(
                db().items(mt::scan<orders>().parallel(3).parameter("Limit", "1").read_budget(1))),
            4);
  EXPECT_TRUE(fails(thrown_by([&] {
                      return std::ranges::distance(db().items(mt::query<orders>("c1").after("x")));
                    }),
                    errc::invalid_cursor));
}

}  // namespace
