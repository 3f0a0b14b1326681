#include <future>
#include <latch>

#include "support/watched_table.hpp"

namespace {

using namespace std::chrono_literals;

struct Gathering : watched_shop {
  struct outcome {
    std::optional<mt::result<std::optional<Line>>> found;
    mt::usage used;
  };
  struct wish {
    int number;
    bool consistent = false;
    std::chrono::milliseconds timeout = 60s;
  };

  /// Starts all gets from one handler, so that they are waiting at one moment.
  static std::vector<outcome> get_at_once(const mt::client& client,
                                          const std::vector<wish>& wishes) {
    std::vector<outcome> outcomes(wishes.size());
    std::latch done(std::ssize(wishes));
    client.run_async(mt::query<orders>("nobody"), [&](const auto&) {
      for (std::size_t i = 0; i < wishes.size(); ++i) {
        const auto get = mt::get<lines>("c1", "o1", wishes[i].number);
        const auto keep = [&, i](auto found) {
          outcomes[i].found = std::move(found);
          done.count_down();
        };
        client.run_async(wishes[i].consistent ? get.consistent() : get, keep,
                         mt::call_options(outcomes[i].used).timeout(wishes[i].timeout));
      }
    });
    done.wait();
    return outcomes;
  }

  static std::optional<Line> line_of(const outcome& one) { return one.found.value().value(); }
};

TEST_F(Gathering, GetsShareRequestsOfAHundredAndKeepTheirOwnResults) {
  run(mt::put_all<lines>(many_lines(120)));
  std::vector<wish> wishes;
  wishes.reserve(150);
  for (int i = 0; i < 150; ++i) wishes.push_back({i * 7 % 130});
  const auto outcomes = get_at_once(watched({.gather_gets = true}), wishes);
  for (std::size_t i = 0; i < wishes.size(); ++i) {
    const int number = wishes[i].number;
    EXPECT_EQ(line_of(outcomes[i]), number < 120 ? std::optional(line(number)) : std::nullopt);
    EXPECT_EQ(outcomes[i].used.read_units, 0.5);
  }
  EXPECT_EQ(count_of("BatchGetItem"), 2);
  EXPECT_EQ(count_of("GetItem"), 0);
}

TEST_F(Gathering, IsOffByDefaultAndALoneGetGoesByItself) {
  run(mt::put<lines>(line(1)));
  get_at_once(watched({}), {{1}, {2}});
  EXPECT_EQ(line_of(get_at_once(watched({.gather_gets = true}), {{1}})[0]), line(1));
  EXPECT_EQ(count_of("GetItem"), 3);
  EXPECT_EQ(count_of("BatchGetItem"), 0);
}

TEST_F(Gathering, ConsistentGetsGoApart) {
  const auto outcomes =
      get_at_once(watched({.gather_gets = true}), {{1}, {2, true}, {3}, {4, true}});
  EXPECT_EQ(outcomes[1].used.read_units, 1);
  EXPECT_EQ(count_of("BatchGetItem"), 2);
  for (const http_request& sent : server.requests()) {
    if (sent.operation() != "BatchGetItem") continue;
    EXPECT_EQ(sent.body.contains("ConsistentRead"), sent.body.contains("LINE#0002"));
    EXPECT_NE(sent.body.contains("LINE#0001"), sent.body.contains("LINE#0004"));
  }
}

TEST_F(Gathering, ADeadlineEndsOnlyItsOwnGet) {
  run(mt::put_all<lines>(many_lines(3)));
  const auto client = watched({.gather_gets = true});
  meddle = [](const http_request& sent, http_answer& reply) {
    if (sent.operation() == "BatchGetItem") reply.delay = 600ms;
  };
  const auto outcomes = get_at_once(client, {{0, false, 100ms}, {1}, {2}});
  EXPECT_TRUE(fails(outcomes[0].found.value(), errc::deadline_exceeded));
  EXPECT_EQ(line_of(outcomes[1]), line(1));
  EXPECT_EQ(line_of(outcomes[2]), line(2));
}

TEST_F(Gathering, AGetNeverJoinsARequestThatWasSentBeforeIt) {
  run(mt::put_all<lines>(many_lines(2)));
  const auto client = watched({.gather_gets = true});
  std::latch was_read(1);
  std::latch may_answer(1);
  meddle = [&](const http_request& sent, http_answer&) {
    if (sent.operation() != "BatchGetItem") return;
    was_read.count_down();
    may_answer.wait();
  };
  auto earlier = std::async([&] { return get_at_once(client, {{0, true}, {1, true}}); });
  was_read.wait();
  run(mt::erase<lines>("c1", "o1", 1));
  EXPECT_EQ(line_of(get_at_once(client, {{1, true}})[0]), std::nullopt);
  may_answer.count_down();
  EXPECT_EQ(line_of(earlier.get()[1]), line(1));
}

TEST_F(Gathering, APolicyThatAllowsNoBatchesFailsNoGet) {
  run(mt::put_all<lines>(many_lines(2)));
  const auto client = watched({.gather_gets = true});
  meddle = [](const http_request& sent, http_answer& reply) {
    if (sent.operation() == "BatchGetItem") reply = aws_error("AccessDeniedException");
  };
  const auto outcomes = get_at_once(client, {{0}, {1}});
  EXPECT_EQ(line_of(outcomes[0]), line(0));
  EXPECT_EQ(line_of(outcomes[1]), line(1));
}

TEST_F(Gathering, AReplyThatAnswersNothingIsNotTakenForAbsence) {
  run(mt::put_all<lines>(many_lines(2)));
  const auto client = watched({.gather_gets = true});
  meddle = [](const http_request& sent, http_answer& reply) {
    if (sent.operation() == "BatchGetItem") reply = answer("{}");
  };
  EXPECT_TRUE(fails(get_at_once(client, {{0}, {1}})[0].found.value(), errc::service_failed));
}

TEST_F(Gathering, AnItemThatDoesNotDecodeFailsOnlyItsOwnGet) {
  run(mt::put_all<lines>(many_lines(2)));
  tamper("CUSTOMER#c1", "ORDER#o1#LINE#0000",
         mt::update_expression().set(mt::path("quantity"), "many"));
  const auto outcomes = get_at_once(watched({.gather_gets = true}), {{0}, {1}});
  EXPECT_TRUE(fails(outcomes[0].found.value(), errc::decode_failed));
  EXPECT_EQ(line_of(outcomes[1]), line(1));
}

TEST_F(Gathering, DestroyingTheClientCancelsEveryGet) {
  std::optional<mt::client> client = watched({.gather_gets = true});
  std::latch was_read(1);
  meddle = [&](const http_request& sent, http_answer& reply) {
    if (sent.operation() != "BatchGetItem") return;
    reply.delay = 60s;
    was_read.count_down();
  };
  std::atomic<int> cancelled = 0;
  client->run_async(mt::query<orders>("nobody"), [&cancelled, own = *client](const auto&) {
    for (const int number : {1, 2}) {
      own.run_async(mt::get<lines>("c1", "o1", number), [&](const auto& found) {
        if (fails(found, errc::cancelled)) ++cancelled;
      });
    }
  });
  was_read.wait();
  client.reset();
  EXPECT_EQ(cancelled, 2);
}

}  // namespace
