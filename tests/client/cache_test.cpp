#include <future>
#include <latch>
#include <random>

#include "support/watched_table.hpp"

namespace {

using namespace std::chrono_literals;
using Cache = watched_shop;

auto line_at(int number) { return mt::get<lines>("c1", "o1", number); }

std::optional<Line> cached(const mt::client& client, int number) {
  return client.run(line_at(number).max_age(1h)).value();
}

TEST_F(Cache, AnswersOnlyGetsThatAcceptItsAge) {
  run(mt::put<lines>(line(1)));
  const auto client = watched({});
  EXPECT_EQ(cached(client, 1), line(1));
  run(mt::erase<lines>("c1", "o1", 1));
  mt::usage hit;
  EXPECT_EQ(client.run(line_at(1).max_age(1h), hit).value(), line(1));
  EXPECT_EQ(hit.requests, 0);
  EXPECT_EQ(hit.cache_hits, 1);

  EXPECT_EQ(client.run(line_at(1)).value(), std::nullopt);
  EXPECT_EQ(client.run(line_at(1).max_age(1h).consistent()).value(), std::nullopt);
  std::this_thread::sleep_for(50ms);
  EXPECT_EQ(client.run(line_at(1).max_age(20ms)).value(), std::nullopt);
}

TEST_F(Cache, ShowsEveryKindOfOwnWrite) {
  const auto client = watched({});
  std::map<int, Line> model;
  std::mt19937 random(testing::UnitTest::GetInstance()->random_seed());
  for (int step = 0; step < 120; ++step) {
    Line changed = line(static_cast<int>(random() % 3));
    changed.quantity = step;
    const int number = changed.number;
    const auto erase = mt::erase<lines>("c1", "o1", number);
    const auto way = random() % 7;
    if (way == 0) client.run(mt::put<lines>(changed)).value();
    if (way == 1) client.run(mt::put_all<lines>({changed})).value();
    if (way == 2)
      client.run(mt::transaction(mt::put<lines>(changed), mt::put<lines>(line(9)))).value();
    if (way == 3)
      client
          .run(mt::upsert<lines>("c1", "o1", number)
                   .set(attr<&Line::sku>, changed.sku)
                   .set(attr<&Line::quantity>, step))
          .value();
    if (way == 4) client.run(erase).value();
    if (way == 5) client.run(mt::erase_all<lines>(std::vector{changed})).value();
    if (way == 6) client.run(mt::transaction(erase, mt::put<lines>(line(9)))).value();
    model[number] = changed;
    if (way >= 4) model.erase(number);
    for (int read = 0; read < 3; ++read)
      ASSERT_EQ(cached(client, read),
                model.contains(read) ? std::optional(model[read]) : std::nullopt)
          << way;
  }
  EXPECT_EQ(count_of("GetItem"), 3);
}

TEST_F(Cache, ForgetsAnItemWhoseWriteHasAnUnknownOutcome) {
  run(mt::put<lines>(line(1)));
  const auto client = watched({});
  cached(client, 1);
  meddle = [](const http_request& sent, http_answer& reply) {
    if (sent.operation() == "UpdateItem") reply = hang_up();
  };
  EXPECT_TRUE(fails(client.run(mt::update<lines>("c1", "o1", 1).increment(attr<&Line::quantity>)),
                    errc::outcome_unknown));
  EXPECT_EQ(cached(client, 1).value().quantity, 2);
}

TEST_F(Cache, AWriteThatArrivesAfterItWasGivenUpIsSeen) {
  run(mt::put<lines>(line(1)));
  const auto client = watched({});
  cached(client, 2);
  meddle = [](const http_request& sent, http_answer& reply) {
    if (sent.operation() == "UpdateItem") reply = hang_up();
  };
  const auto increment = mt::update<lines>("c1", "o1", 1).increment(attr<&Line::quantity>);
  EXPECT_TRUE(fails(client.run(increment), errc::outcome_unknown));
  cached(client, 1);
  run(increment);  // Stands for the late arrival.
  EXPECT_EQ(cached(client, 1).value().quantity, 3);
}

TEST_F(Cache, AnEraseThatFindsNothingToDoIsSeen) {
  run(mt::create<customers>(customer("c1")));
  const auto client = watched({});
  const auto get = mt::get<customers>("c1").max_age(1h);
  EXPECT_TRUE(client.run(get).value());
  run(mt::erase<customers>("c1"));
  client.run(mt::erase<customers>("c1")).value();
  EXPECT_FALSE(client.run(get).value());
}

TEST_F(Cache, AHandlerDoesNotWaitForAMissThatItHoldsUp) {
  run(mt::put<lines>(line(1)));
  const auto client = watched({});
  std::latch may_answer(1);
  std::atomic<bool> is_first = true;
  std::latch was_read(1);
  meddle = [&](const http_request&, http_answer&) {
    if (!is_first.exchange(false)) return;
    was_read.count_down();
    may_answer.wait();
  };
  auto missing = client.start(line_at(1).max_age(1h));
  was_read.wait();
  client.run_async(line_at(2), [&](const auto&) {
    EXPECT_TRUE(client.run(line_at(1).max_age(1h), mt::call_options().timeout(20s)));
    may_answer.count_down();
  });
  EXPECT_EQ(missing.get().value(), line(1));
}

TEST_F(Cache, AfterAFailedMissThoseWhoWaitedTrySideBySide) {
  const auto client = watched({.max_attempts = 1});
  std::atomic<bool> is_first = true;
  std::latch others_arrived(4);
  meddle = [&](const http_request&, http_answer& reply) {
    if (is_first.exchange(false)) {
      reply = aws_error("InternalServerError", 500);
      reply.delay = 1s;
    } else {
      others_arrived.arrive_and_wait();
    }
  };
  std::vector<std::future<bool>> reads(5);
  for (auto& one : reads)
    one = std::async([&] { return client.run(line_at(1).max_age(1h)).has_value(); });
  EXPECT_EQ(std::ranges::count_if(reads, [](auto& one) { return one.get(); }), 4);
}

TEST_F(Cache, ASlowReadDoesNotHideALaterWrite) {
  run(mt::put<lines>(line(1)));
  const auto client = watched({});
  std::latch was_read(1);
  std::latch may_answer(1);
  std::atomic<bool> is_first = true;
  meddle = [&](const http_request& sent, http_answer&) {
    if (sent.operation() != "GetItem" || !is_first.exchange(false)) return;
    was_read.count_down();
    may_answer.wait();
  };
  auto slow = std::async([&] { return cached(client, 1); });
  was_read.wait();
  client.run(mt::erase<lines>("c1", "o1", 1)).value();
  may_answer.count_down();
  EXPECT_EQ(slow.get(), line(1));
  EXPECT_EQ(cached(client, 1), std::nullopt);
}

TEST_F(Cache, ManyMissesOfOneKeyMakeOneRequest) {
  run(mt::put<lines>(line(1)));
  const auto client = watched({});
  meddle = [](const http_request&, http_answer& reply) { reply.delay = 100ms; };
  std::vector<std::future<std::optional<Line>>> reads;
  for (int i = 0; i < 8; ++i) {
    reads.push_back(std::async([&] { return cached(client, 1); }));
    reads.push_back(std::async([&] { return client.start(line_at(1).max_age(1h)).get().value(); }));
  }
  for (auto& one : reads) EXPECT_EQ(one.get(), line(1));
  EXPECT_EQ(count_of("GetItem"), 1);
}

TEST_F(Cache, IsNeverUsedForAGuard) {
  run(mt::create<orders>(order("o1")));
  const auto client = watched({});
  client.run(mt::get<orders>("c1", "o1").max_age(1h)).value();
  run(mt::update<orders>("c1", "o1").increment(attr<&Order::total>, 5));
  const auto doubled = mt::modify<orders>("c1", "o1").with([](Order& one) { one.total *= 2; });
  EXPECT_EQ(client.run(doubled).value().total, 30);
}

TEST_F(Cache, KeepsWhatWasUsedLastWithinItsBound) {
  run(mt::put_all<lines>(many_lines(100)));
  const auto client = watched({.cache_bytes = 20'000});
  for (int number = 1; number < 100; ++number) {
    cached(client, 0);
    cached(client, number);
  }
  EXPECT_EQ(count_of("GetItem"), 100);
  EXPECT_EQ(cached(client, 1), line(1));
  EXPECT_EQ(count_of("GetItem"), 101);
}

}  // namespace
