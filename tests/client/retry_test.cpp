#include <ranges>

#include "operation/session.hpp"
#include "support/raw_server.hpp"
#include "support/scratch.hpp"
#include "support/shop.hpp"
#include "wire/json_document.hpp"

namespace {

using namespace std::chrono_literals;
using Retries = scratch_test;

const auto a_get = mt::get<lines>("c1", "o1", 1);
const auto a_put = mt::put<lines>(line(1));
const auto an_increment =
    mt::update<lines>("c1", "o1", 1).increment(attr<&Line::quantity>).return_nothing();

http_answer cancelled(const std::string& code) {
  return answer(R"({"__type":"x#TransactionCanceledException","CancellationReasons":[{"Code":")" +
                    code + R"("}]})",
                400);
}

TEST_F(Retries, MakeFourAttemptsUnlessToldOtherwise) {
  const raw_server server({aws_error("InternalServerError", 500)});
  mt::usage used;
  EXPECT_TRUE(fails(server.client().run(a_get, used), errc::service_failed));
  EXPECT_EQ(used.requests, 4);
  EXPECT_EQ(used.retries, 3);
  set("AWS_MAX_ATTEMPTS", "2");
  EXPECT_FALSE(server.client().run(a_get));
  EXPECT_FALSE(server.client({.max_attempts = 1}).run(a_get));
  EXPECT_EQ(server.requests().size(), 4 + 2 + 1);
  set("AWS_MAX_ATTEMPTS", "many");
  EXPECT_TRUE(fails(mt::client::connect(), errc::invalid_configuration));
}

TEST_F(Retries, BackOffWithFullJitterUpToACap) {
  struct idle_carrier final : mt::detail::carrier {
    void start(mt::detail::exchange& /*wanted*/) override {}
    void abandon(mt::detail::exchange& /*unwanted*/) override {}
    [[nodiscard]] mt::timestamp now() const override { return {}; }
    [[nodiscard]] std::chrono::milliseconds elapsed() const override { return {}; }
  } world;
  for (const auto& [retry, ceiling] :
       std::map<int, std::chrono::milliseconds>{{0, 25ms}, {3, 200ms}, {40, 20s}}) {
    std::set<std::chrono::milliseconds> delays;
    for (int i = 0; i < 2000; ++i)
      delays.insert(mt::detail::backoff(world, mt::detail::transient_base, retry));
    EXPECT_LT(*delays.begin(), ceiling / 10);
    EXPECT_GT(*delays.rbegin(), ceiling * 9 / 10);
    EXPECT_LE(*delays.rbegin(), ceiling);
  }
}

TEST_F(Retries, StopWhenTheQuotaIsSpentAndResumeAsCallsSucceed) {
  std::atomic<bool> healthy = false;
  const raw_server server([&](const http_request&) {
    return healthy ? answer("{}") : aws_error("InternalServerError", 500);
  });
  const auto db = server.client({.max_attempts = 2});
  mt::usage used;
  for (int i = 0; i < 50; ++i) EXPECT_FALSE(db.run(a_get, used));
  EXPECT_EQ(used.retries, 500 / 14);
  healthy = true;
  for (int i = 0; i < 4; ++i) EXPECT_TRUE(db.run(a_get));
  healthy = false;
  for (int i = 0; i < 2; ++i) EXPECT_FALSE(db.run(a_get, used));
  EXPECT_EQ(used.retries, (500 + 4) / 14);
}

TEST_F(Retries, RepeatAnyWriteThatSurelyDidNotRun) {
  for (const http_answer& refusal :
       {aws_error("ProvisionedThroughputExceededException"), answer("slow down", 429),
        aws_error("TransactionConflictException"),
        aws_error("ReplicatedWriteConflictException", 409)}) {
    EXPECT_TRUE(raw_server({refusal, answer("{}")}).client().run(an_increment)) << refusal.bytes;
  }
  const std::string closed_port = raw_server({hang_up()}).url();
  mt::usage used;
  const auto untyped = mt::update_item(shop, {{"pk", "a"}, {"sk", "b"}},
                                       mt::update_expression().increment(mt::path("n"), 1));
  EXPECT_TRUE(fails(mt::client::connect({.endpoint = closed_port}).value().run(untyped, used),
                    errc::network_failed, "127.0.0.1"));
  EXPECT_EQ(used.retries, 3);
}

TEST_F(Retries, NeverRepeatAWriteThatMayHaveRun) {
  for (const http_answer& doubtful :
       {hang_up(), aws_error("InternalServerError", 500), answer("not JSON")}) {
    const raw_server server({answer("{}"), doubtful, answer("{}")});
    const auto db = server.client();
    db.run(a_get).value();  // libcurl would resend by itself on a reused connection.
    EXPECT_TRUE(fails(db.run(an_increment), errc::outcome_unknown));
    EXPECT_EQ(server.requests().size(), 2);
  }
}

TEST_F(Retries, RepeatAnUnguardedPutAndATransactionUnderItsToken) {
  EXPECT_TRUE(raw_server({hang_up(), answer("{}")}).client().run(a_put));
  EXPECT_TRUE(fails(raw_server({hang_up()}).client().run(a_put), errc::outcome_unknown));
  EXPECT_TRUE(fails(raw_server({hang_up(), answer("{}")}).client().run(a_put.return_old()),
                    errc::outcome_unknown));

  const raw_server server({hang_up(), aws_error("TransactionInProgressException"),
                           cancelled("TransactionConflict"), answer("{}")});
  EXPECT_TRUE(server.client().run(an_increment.exactly_once()));
  const strings bodies = each(server.requests(), &http_request::body);
  EXPECT_THAT(bodies, testing::AllOf(testing::SizeIs(4), testing::Each(bodies.front())));
  EXPECT_THAT(bodies.front(), HasSubstr("ClientRequestToken"));
}

TEST_F(Retries, DrawNoConclusionFromAConditionThatFailsAfterALostReply) {
  const raw_server server({hang_up(), cancelled("ConditionalCheckFailed")});
  EXPECT_TRUE(fails(server.client().run(mt::transaction(mt::create<lines>(line(1)))),
                    errc::outcome_unknown));
}

TEST_F(Retries, RebuildATransactionUnderANewTokenWhenAGuardFails) {
  const auto order_placed = [](const std::string& day) {
    return R"({"pk":{"S":"CUSTOMER#c1"},"sk":{"S":"ORDER#o1"},"placed_at":{"S":")" + day +
           R"(T00:00:00.000Z"}})";
  };
  const raw_server server({answer(R"({"Item":)" + order_placed("2027-01-01") + "}"),
                           cancelled(R"(ConditionalCheckFailed","Item":)" +
                                     order_placed("2027-02-02") + R"(,"Message":")"),
                           answer("{}")});
  EXPECT_TRUE(server.client().run(
      mt::transaction(mt::update<orders>("c1", "o1").set(attr<&Order::status>, "paid"))));
  const auto requests = server.requests();
  ASSERT_EQ(requests.size(), 3);
  EXPECT_THAT(requests[2].body,
              testing::AllOf(HasSubstr("2027-02-02"), Not(HasSubstr("2027-01-01"))));
  EXPECT_NE(mt::detail::json_document(requests[1].body)["ClientRequestToken"].text(),
            mt::detail::json_document(requests[2].body)["ClientRequestToken"].text());
}

TEST_F(Retries, GiveUpOnEndlessConflicts) {
  const raw_server server({aws_error("TransactionConflictException")});
  EXPECT_TRUE(
      fails(server.client({.max_conflict_attempts = 3}).run(an_increment), errc::contention));
  EXPECT_EQ(server.requests().size(), 3);
}

TEST_F(Retries, WaitAsLongAsTheServerAsks) {
  const raw_server server(
      {aws_error("InternalServerError", 500, "x-amz-retry-after: 4000\r\n"), answer("{}")});
  EXPECT_TRUE(fails(server.client().run(a_get, mt::call_options().timeout(500ms)),
                    errc::deadline_exceeded));
  EXPECT_EQ(server.requests().size(), 1);
}

TEST_F(Retries, TimeInTheCallersOwnCodeIsNotATimeout) {
  const raw_server server({answer("{}")});
  const auto slow_input = std::views::iota(0, 6) | std::views::transform([](int number) {
                            if (number == 4) std::this_thread::sleep_for(1500ms);
                            return line(number);
                          });
  EXPECT_TRUE(
      server.client({.request_timeout = 1s}).run(mt::create_all<lines>(slow_input).concurrency(2)));
}

TEST_F(Retries, AStoredTextCannotExpireTheCredentials) {
  const raw_server server({answer(
      R"({"__type":"#ConditionalCheckFailedException","Item":{"pk":{"S":"ExpiredToken"},"_type":{"S":"Line"}}})",
      400)});
  std::atomic<int> fetches = 0;
  const auto db = server.client({.credentials = [&] {
    ++fetches;
    return mt::credentials{"id", "secret"};
  }});
  for (int i = 0; i < 2; ++i)
    EXPECT_TRUE(fails(db.run(mt::create<lines>(line(1))), errc::already_exists));
  EXPECT_EQ(fetches, 1);
}

TEST_F(Retries, CorrectASkewedClock) {
  const raw_server server([](const http_request& request) {
    return request.header("x-amz-date").starts_with("20400102T03")
               ? answer("{}")
               : aws_error("InvalidSignatureException", 400,
                           "Date: Mon, 02 Jan 2040 03:04:05 GMT\r\n");
  });
  const auto db = server.client();
  EXPECT_TRUE(db.run(an_increment));
  EXPECT_TRUE(db.run(an_increment));
  EXPECT_EQ(server.requests().size(), 3);
}

TEST_F(Retries, ADeadlineOrCancellationEndsACallAndSaysIfAWriteMayHaveRun) {
  std::stop_source stopper;
  const raw_server server([&](const http_request& request) {
    if (request.operation() == "Query") stopper.request_stop();
    return http_answer{.delay = 1h};
  });
  const auto db = server.client({.request_timeout = 1h});
  const auto soon = mt::call_options().timeout(200ms);
  EXPECT_TRUE(fails(db.run(a_get, soon), errc::deadline_exceeded));
  EXPECT_TRUE(fails(db.run(an_increment, soon), errc::outcome_unknown, "deadline"));
  const auto stoppable = mt::call_options().cancel_on(stopper.get_token());
  EXPECT_TRUE(fails(db.run(mt::query<lines>("c1"), stoppable), errc::cancelled));
  EXPECT_TRUE(fails(db.run(an_increment, stoppable), errc::cancelled));
  EXPECT_TRUE(
      fails(db.run(an_increment, mt::call_options().deadline(std::chrono::steady_clock::now())),
            errc::deadline_exceeded));
  EXPECT_EQ(server.requests().size(), 3);
}

}  // namespace
