// Guarantee 17 under random commands, races, conflicts, lagging indexes and faults.

#include <random>

#include "guarantees/forge.hpp"
#include "request/item_key.hpp"
#include "support/raw_server.hpp"
#include "wire/json_document.hpp"

namespace forge {
namespace {

using namespace std::chrono_literals;

/// Chooses commands on a few users, repositories and issues, so that they often meet.
class command_source {
 public:
  explicit command_source(unsigned seed) : random_(seed) {}

  /// Runs one, and returns its failure if it has any.
  std::optional<mt::error> run_one(const mt::client& db) {
    const std::string user = any({"ann", "bo", "cy"});
    const std::string repo = any({"app", "lib"});
    const int number = 1 + pick(6);
    const auto issue = mt::update<issues>("ann", repo, number);
    const auto run = [&db](const auto& command) {
      const auto outcome = db.run(command);
      return outcome ? std::nullopt : std::optional(outcome.error());
    };
    switch (pick(20)) {
      case 0: return run(mt::put<users>({user, any({"A", "B", "C"})}));
      case 1: return run(mt::update<users>(user).set(attr<&User::name>, any({"A", "D"})));
      case 2: return run(mt::erase<users>(user));
      case 3: return run(mt::create<repos>({"ann", repo}));
      case 4: return pick(3) == 0 ? run(mt::erase<repos>("ann", repo)) : std::nullopt;
      case 5: return run(mt::modify<repos>("ann", repo).with([](Repo& one) { one.about += "."; }));
      case 6:
      case 7:
        return run(mt::create<issues>({"ann", repo, 0, user, "open", pick(5), any({"ann", "bo"})}));
      case 8: return run(issue.set(attr<&Issue::state>, any({"open", "closed"})));
      case 9: return run(issue.increment(attr<&Issue::hours>).set(attr<&Issue::assignee>, user));
      case 10: return run(issue.set(attr<&Issue::author_id>, user));
      case 11: return run(mt::erase<issues>("ann", repo, number));
      case 12:
        return run(mt::put_all<comments>({{"ann", repo, number, user}, {"ann", repo, 1, "first"}}));
      case 13: return run(mt::put<stars>({"ann", repo, user}));
      case 14: return run(mt::erase<stars>("ann", repo, user));
      case 15:
        return run(
            mt::move_item<stars>("ann", repo, user).set(attr<&Star::repo>, any({"app", "lib"})));
      case 16:
        return run(
            mt::upsert<pulls>(user).set(attr<&Pull::owner>, "ann").set(attr<&Pull::repo>, repo));
      case 17:
        return run(mt::put<folders>(
            {user, pick(3) == 0 ? std::nullopt : std::optional(any({"ann", "bo", "cy"}))}));
      case 18: return run(mt::erase<folders>(user));
      default:
        return run(mt::transaction(mt::put<users>({user, any({"A", "E"})}),
                                   issue.set(attr<&Issue::author_id>, user)));
    }
  }

  int pick(int count) { return static_cast<int>(random_() % count); }

 private:
  std::string any(const strings& texts) { return texts[pick(static_cast<int>(texts.size()))]; }

  std::mt19937 random_;
};

/// Whether the command was ruled out by what the table held.
bool is_refusal(const mt::error& failure) {
  const errc code = failure.code();
  if (code == errc::incomplete) return is_refusal(failure.unfinished().front().error);
  return code == errc::parent_missing || code == errc::has_children || code == errc::not_found ||
         code == errc::already_exists;
}

class RelatedModel : public with_forge {};

TEST_F(RelatedModel, KeepsEveryRelationshipAfterEachCommand) {
  command_source commands(count_from("MONOTABLE_SEED", 1));
  int done = 0;
  for (std::size_t step = 0; step < count_from("MONOTABLE_STEPS", 400) && !HasFailure(); ++step) {
    const std::optional<mt::error> failure = commands.run_one(db());
    SCOPED_TRACE("step " + std::to_string(step));
    if (failure) {
      ASSERT_TRUE(is_refusal(*failure)) << failure->message();
    } else {
      ++done;
    }
    expect_all_kept();
  }
  EXPECT_GT(done, 100);
}

class RelatedRaces : public with_forge {
 protected:
  /// Runs `work` on so many threads, each with a client of its own that goes through `proxy`.
  void race(int threads, const raw_server& proxy,
            const std::function<void(const mt::client&, int)>& work) {
    std::vector<std::jthread> workers;
    workers.reserve(threads);
    for (int i = 0; i < threads; ++i)
      workers.emplace_back([&, i] { work(proxy.client(options()), i); });
  }

  [[nodiscard]] http_answer pass_on(const http_request& request) const {
    const auto [status, body] = forward(db().endpoint(), request);
    return answer(body, status);
  }

  /// As DynamoDB does, this refuses a transaction while another has one of its items.
  http_answer pass_on_unless_conflicting(const http_request& request) {
    std::vector<std::string> items;
    const mt::detail::json_document body(request.body);
    for (const mt::detail::json_node element : body["TransactItems"].elements()) {
      const mt::detail::json_node action = element.members().front().second;
      items.push_back(mt::detail::identity_of(
          home, (action["Key"] ? action["Key"] : action["Item"]).as_item()));
    }
    std::string reasons;
    {
      const std::scoped_lock lock(mutex);
      for (const std::string& one : items)
        reasons +=
            std::string(reasons.empty() ? "" : ",") +
            (held.contains(one) ? R"({"Code":"TransactionConflict"})" : R"({"Code":"None"})");
      if (!reasons.contains("Conflict")) held.insert(items.begin(), items.end());
    }
    http_answer reply = answer(
        R"({"__type":"TransactionCanceledException","CancellationReasons":[)" + reasons + "]}",
        400);
    if (reasons.contains("Conflict")) {
      ++conflicts;
      reply.delay = 8ms;
      return reply;
    }
    reply = pass_on(request);
    std::this_thread::sleep_for(8ms);
    const std::scoped_lock lock(mutex);
    for (const std::string& one : items) held.erase(one);
    return reply;
  }

  std::mutex mutex;
  std::set<std::string> held;
  std::atomic<int> conflicts = 0;
};

TEST_F(RelatedRaces, SixtyFourClientsStarOneRepository) {
  const int each = static_cast<int>(count_from("MONOTABLE_STARS_EACH", 2));
  std::vector<User> fans;
  fans.reserve(64 * static_cast<std::size_t>(each));
  for (int i = 0; i < 64 * each; ++i) fans.push_back({std::to_string(i), "Fan"});
  run(mt::put_all<users>(fans));
  const raw_server proxy(
      [this](const http_request& request) { return pass_on_unless_conflicting(request); },
      raw_server::record_reads::handled);
  race(64, proxy, [each](const mt::client& client, int number) {
    for (int i = 0; i < each; ++i) {
      const auto starred =
          client.run(mt::create<stars>({"ann", "app", std::to_string((number * each) + i)}));
      EXPECT_TRUE(starred) << starred.error().message();
    }
  });
  EXPECT_GT(conflicts, 64);
  EXPECT_EQ(app().stars, 64 * each);
}

TEST_F(RelatedRaces, ASequenceHasNoGapOrRepeat) {
  const raw_server proxy(
      [this](const http_request& request) { return pass_on_unless_conflicting(request); },
      raw_server::record_reads::handled);
  race(12, proxy, [](const mt::client& client, int /*number*/) {
    for (int i = 0; i < 3; ++i)
      EXPECT_TRUE(client.run(mt::create<issues>({"ann", "app", 0, "bo"})));
  });
  EXPECT_EQ(app().last_number, 36);
  EXPECT_EQ(app().open_issues, 36);
  expect_all_kept();
}

TEST_F(RelatedRaces, LeaveNothingOutOfStep) {
  const raw_server proxy([this](const http_request& request) { return pass_on(request); },
                         raw_server::record_reads::handled);
  race(8, proxy, [](const mt::client& client, int number) {
    command_source commands(number);
    for (std::size_t step = 0; step < count_from("MONOTABLE_STEPS", 80); ++step) {
      const std::optional<mt::error> failure = commands.run_one(client);
      EXPECT_TRUE(!failure || is_refusal(*failure)) << failure.value().message();
    }
  });
  expect_all_kept();
}

TEST_F(RelatedRaces, ALaggingIndexDoesNotEndTheWork) {
  run(mt::create_all<issues>(std::vector<Issue>(3, {"ann", "app", 0, "bo"})));
  std::atomic<int> empty_pages = 3;
  const auto lag = [&](const http_request& request) {
    const bool lags = request.body.contains("IndexName") && empty_pages-- > 0;
    return lags ? answer(R"({"Items":[],"Count":0,"ScannedCount":0})") : pass_on(request);
  };
  const raw_server proxy(lag, raw_server::record_reads::handled);
  proxy.client(options()).run(mt::update<users>("bo").set(attr<&User::name>, "Bob")).value();
  expect_all_kept();
}

TEST_F(RelatedRaces, AWriteByQueryTestsEachItemAgain) {
  run(mt::create_all<issues>(std::vector<Issue>(4, {"ann", "app", 0, "bo"})));
  const auto interfere = [this](const http_request& request) {
    const http_answer reply = pass_on(request);
    if (request.operation() == "Query") {
      db().run(mt::update<issues>("ann", "app", 1).set(attr<&Issue::author_id>, "ann")).value();
      db().run(mt::update<issues>("ann", "app", 2).set(attr<&Issue::hours>, 5)).value();
    }
    return reply;
  };
  const raw_server proxy(interfere, raw_server::record_reads::handled);
  const auto idle = mt::query<issues, by_author>("bo").filter(attr<&Issue::hours> == 0);
  EXPECT_EQ(proxy.client(options()).run(mt::erase_all(idle)).value(), 2);
  EXPECT_THAT(each(run(mt::query<issues>("ann", "app")).items, &Issue::number), ElementsAre(1, 2));
}

using RelatedFaults = RelatedRaces;

TEST_F(RelatedFaults, LeaveOnlyWorkThatSettleFinishes) {
  command_source odds(7);
  const auto misbehave = [&](const http_request& request) {
    std::unique_lock lock(mutex);
    const int choice = odds.pick(10);
    lock.unlock();
    if (choice == 0) return hang_up();
    // This ends a call wherever it is, as a crash would.
    if (choice == 1) return aws_error("AccessDeniedException");
    const http_answer reply = pass_on(request);
    if (choice == 2) return hang_up();
    return choice == 3 ? aws_error("InternalServerError", 500) : reply;
  };
  const raw_server proxy(misbehave, raw_server::record_reads::handled);
  race(6, proxy, [](const mt::client& client, int number) {
    command_source commands(number);
    for (std::size_t step = 0; step < count_from("MONOTABLE_STEPS", 100); ++step)
      commands.run_one(client);
  });
  run(mt::settle(home));
  expect_all_kept();
}

}  // namespace
}  // namespace forge
