#include <sstream>

#include "support/raw_server.hpp"
#include "support/shop.hpp"
#include "wire/json_document.hpp"

namespace {

struct Observability : on_table<shop> {
  mt::client observed_by(mt::call_hook hook) {
    mt::client_options observed = options();
    observed.on_call = std::move(hook);
    return mt::client::connect(observed).value();
  }
};

TEST_F(Observability, TheHookSeesEachCallOfEachKindOnce) {
  run(mt::put_all<orders>({order("o1", 1, 5), order("o2", 2, 50)}));
  strings calls;
  mt::usage last;
  const auto observed = observed_by([&](const mt::call_report& call) {
    calls.push_back(std::string(call.operation) + " " + std::string(call.entity) + " " +
                    std::string(call.index) + (call.failure != nullptr ? "failed" : ""));
    last = call.used;
    EXPECT_GT(call.latency.count(), 0);
  });
  observed.run(mt::query<orders, gsi1>("open").filter(attr<&Order::total> > 10)).value();
  EXPECT_EQ(last.items_read, 2);
  EXPECT_EQ(last.items_returned, 1);
  EXPECT_EQ(last.read_units, 0.5);
  EXPECT_FALSE(observed.start(mt::create<orders>(order("o1"))).get());
  EXPECT_EQ((*observed.items(mt::collection<customers, orders>("c1")).begin()).index(), 1);
  observed.run(mt::update<orders>("c1", "o1").set(attr<&Order::status>, "paid")).value();
  EXPECT_EQ(last.requests, 2);
  EXPECT_THAT(calls, ElementsAre("query Order gsi1", "create Order failed", "query Customer+Order ",
                                 "update Order "));
}

TEST_F(Observability, TheLoggerWritesOneLineWithNoItemData) {
  std::ostringstream log;
  const auto observed = observed_by(mt::request_logger(log));
  EXPECT_FALSE(observed.run(mt::replace<lines>(line(1))));
  EXPECT_THAT(
      log.str(),
      testing::MatchesRegex(
          "monotable operation=replace entity=Line result=not_found ms=[0-9.]+ requests=1 "
          "retries=0 "
          "read_units=0 write_units=0 items_read=0 items_returned=0 request_id=[0-9A-Za-z]+\n"));
}

TEST_F(Observability, MetricsAreInCloudWatchsEmbeddedFormat) {
  std::ostringstream log;
  observed_by(mt::embedded_metrics(log, "My \"Shop\"")).run(mt::put<lines>(line(1))).value();
  const mt::detail::json_document line(log.str());
  const auto directive = line["_aws"]["CloudWatchMetrics"].elements().at(0);
  EXPECT_GT(line["_aws"]["Timestamp"].number(), 1e12);
  EXPECT_EQ(directive["Namespace"].text(), "My \"Shop\"");
  for (const auto& dimension : directive["Dimensions"].elements().at(0).elements())
    EXPECT_NE(line[dimension.text()].text(), "");
  for (const auto& metric : directive["Metrics"].elements())
    EXPECT_TRUE(line[metric["Name"].text()].number());
  EXPECT_EQ(line["Entity"].text(), "Line");
  EXPECT_EQ(line["WriteUnits"].number(), 1);
}

TEST_F(Observability, ACallCarriesItsLabelAndContextToEveryHook) {
  strings events;
  mt::client_options traced = options();
  traced.on_start = [&, caller = std::this_thread::get_id()](const mt::call_info& call) {
    EXPECT_EQ(std::this_thread::get_id(), caller);
    *call.context = std::string(call.label) + std::to_string(std::any_cast<int>(*call.context));
  };
  const auto note = [&](const mt::call_info& call, std::string_view what) {
    events.push_back(std::any_cast<std::string>(*call.context) + " " + std::string(what));
  };
  traced.on_request = [&](const mt::request_report& request) {
    note(request.call, request.operation);
  };
  traced.on_call = [&](const mt::call_report& call) { note(call, call.entity); };
  const auto both = mt::transaction(mt::put<orders>(order("o1")), mt::put<orders>(order("o2")),
                                    mt::erase<customers>("c2"));
  mt::client::connect(traced)
      .value()
      .start(both, mt::call_options().label("pay").context(7))
      .get()
      .value();
  EXPECT_EQ(events.front(), "pay7 GetItem");
  EXPECT_THAT(std::vector(events.end() - 2, events.end()),
              ElementsAre("pay7 TransactWriteItems", "pay7 Order+Customer"));
}

TEST(Throttling, AnErrorHasAwsReason) {
  for (const std::string member : {"ThrottlingReasons", "throttlingReasons"}) {
    const raw_server server(
        {answer(R"({"__type":"x#ThrottlingException",")" + member +
                    R"(":[{"reason":"IndexWriteKeyRangeThroughputExceeded","resource":"arn:i"}]})",
                400)});
    const auto outcome = server.client({.max_attempts = 1}).run(mt::get<customers>("c1"));
    EXPECT_TRUE(fails(outcome, errc::throttled, "IndexWriteKeyRangeThroughputExceeded"));
    EXPECT_EQ(outcome.error().throttling_reasons().at(0).resource, "arn:i");
  }
}

}  // namespace
