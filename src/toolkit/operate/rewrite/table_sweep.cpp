#include "toolkit/operate/rewrite/table_sweep.hpp"

#include <algorithm>

#include "monotable/untyped.hpp"
#include "operation/scan_segments.hpp"
#include "request/transaction_plan.hpp"
#include "toolkit/operate/rewrite/claim_review.hpp"
#include "toolkit/operate/rewrite/patience.hpp"
#include "toolkit/operate/rewrite/related_rewrites.hpp"
#include "value/attempt.hpp"
#include "value/text.hpp"

namespace monotable::toolkit::operate {
namespace {

constexpr std::size_t most_items_in_a_page = 1000;
constexpr std::size_t rewrites_in_a_transaction = 25;
/// Well inside DynamoDB's 4 MB, as conditions repeat what they guard.
constexpr std::size_t bytes_in_a_transaction = std::size_t{1024} * 1024;

bool is_fault_of_item(const error& failure) {
  const errc code = failure.code();
  // Contention that DynamoDB did not report is over the lease.
  return code == errc::rejected || code == errc::invalid_value || code == errc::invalid_command ||
         (code == errc::contention && !failure.aws_type().empty());
}

}  // namespace

/// The actions of the first rewrites of a queue.
struct table_sweep::batch {
  std::vector<write_action> actions;
  /// Where each rewrite's actions start, and last, where they all end.
  std::vector<std::size_t> starts{0};
  std::size_t bytes = 0;

  batch(const std::deque<rewrite>& queue, std::size_t most, timestamp now) {
    for (const rewrite& next : queue) {
      if (next.fault || next.plan.transition || count() == most || bytes > bytes_in_a_transaction)
        break;
      for (transaction_step& step : transaction_steps({&next.plan, 1}, now))
        actions.push_back(std::move(step.action));
      actions.insert(actions.end(), next.checks.begin(), next.checks.end());
      const bool touches_other_items = actions.size() > starts.back() + 1;
      starts.push_back(actions.size());
      bytes += next.bytes();
      // Two rewrites can want one claim, and a transaction cannot touch an item twice.
      if (touches_other_items) break;
    }
  }

  [[nodiscard]] std::size_t count() const { return starts.size() - 1; }
};

table_sweep::table_sweep(session& call, const table& home, entity_list entities,
                         const sweep_limits& limits, rules how)
    : call_(call),
      home_(home),
      entities_(entities),
      limits_(limits),
      rules_(std::move(how)),
      pacer_(call, limits.pace),
      scan_(spec_of(scan_items(home).consistent().parallel(limits.segments))),
      scan_plan_(scan_) {
  if (!call.settings.allow_scans)
    fail(errc::scan_forbidden, "this needs a scan, which the client does not allow");
  call.context.reports_capacity = true;
}

task<> table_sweep::read_all(std::function<void(const std::vector<item>&)> take_page) {
  const auto read_segment = [&](std::size_t segment) -> task<> {
    for (page found;;) {
      const item start = std::move(found.next);
      found = co_await scan(segment, start);
      take_page(found.items);
      if (found.next.empty()) break;
    }
  };
  const task<> reading = for_each_segment(read_segment);
  co_await reading;
}

void table_sweep::check_going() const {
  if (failure_) fail(errc::cancelled, "another segment failed");
}

task<> table_sweep::run_segment(const std::function<task<>(std::size_t)>& work,
                                std::size_t segment) {
  ++running_;
  try {
    co_await work(segment);
  } catch (...) {
    if (!failure_) failure_ = std::current_exception();
  }
  --running_;
}

task<> table_sweep::for_each_segment(std::function<task<>(std::size_t)> work) {
  if (limits_.segments > 1 && !limits_.resumes) {
    const bool has_segments = co_await can_scan_in_segments(call_, home_);
    if (!has_segments) limits_.segments = scan_.segments = 1;
  }
  std::vector<task<>> segments;
  segments.reserve(limits_.segments);
  for (std::size_t segment = 0; segment < limits_.segments; ++segment)
    segments.push_back(run_segment(work, segment));
  for (const task<>& segment : segments) co_await segment;
  if (failure_) std::rethrow_exception(failure_);
}

task<response> table_sweep::send_patiently(std::string_view operation, std::string body,
                                           effect repeat) {
  bool is_retry = false;
  const auto send_once = [&]() -> task<response> {
    if (std::exchange(is_retry, true)) pacer_.finished_one();
    if (repeat != effect::read && rules_.before_write) co_await rules_.before_write();
    check_going();
    co_return co_await send(call_, operation, body, repeat);
  };
  co_return co_await patiently(call_, send_once);
}

/// An empty last page proves nothing on dynoxide if the item at its start key is gone.
task<> table_sweep::check_segment_has_ended(const item& start) {
  const bool has_segments = co_await can_scan_in_segments(call_, home_);
  if (has_segments) co_return;
  std::vector<wanted_item> wanted{{&home_, start}};
  const auto found = co_await read_items(call_, pacer_, std::move(wanted));
  if (found.front()) co_return;
  fail(errc::incomplete,
       concat(
           "this was begun in several segments, and the local engine cannot go on with one after ",
           to_string(start),
           ", which has been deleted; put an item with only that key, run it "
           "again, and then delete the item"));
}

task<table_sweep::page> table_sweep::scan(std::size_t segment, const item& start) {
  std::size_t limit = std::clamp(call_.used.items_read / limits_.segments, items_in_first_page,
                                 most_items_in_a_page);
  // Small pages spread a small budget evenly.
  const double budget = limits_.pace.units_per_second / static_cast<double>(limits_.segments);
  if (budget > 0)
    limit = static_cast<std::size_t>(std::clamp(budget, 1.0, static_cast<double>(limit)));
  co_await pacer_.admit(1);
  const response received = co_await send_patiently(
      "Scan", scan_plan_.body(call_.context, segment, {}, start, limit), effect::read);
  page read;
  for (const json_node stored : received.body["Items"].elements())
    read.items.push_back(stored.as_item().to_item());
  if (const json_node next = received.body["LastEvaluatedKey"])
    read.next = next.as_item().to_item();
  if (limits_.segments > 1 && !start.empty() && read.items.empty() && read.next.empty())
    co_await check_segment_has_ended(start);
  for (const item& stored : read.items) {
    if (!is_bookkeeping(home_, value_reader(stored))) ++scanned;
  }
  call_.used.items_read += read.items.size();
  co_return read;
}

task<std::vector<rewrite>> table_sweep::prepare(std::span<const item> items) {
  std::vector<rewrite> rewrites;
  for (const item& stored : items) {
    result<rewrite> planned = attempt([&] { return rules_.plan(stored); });
    if (!planned) {
      rewrites.push_back({.before = stored, .fault = planned.error()});
    } else if (planned->is_due()) {
      rewrites.push_back(std::move(*planned));
      add_transition(rewrites.back(), {rules_.versions, rules_.version}, call_.world.now());
    }
  }
  co_await review_claims(call_, pacer_, home_, {entities_, rules_.versions, rules_.version},
                         rewrites);
  for (rewrite& one : rewrites) {
    if (!one.duplicates.empty() && !rules_.tolerates_duplicates) one.fault = one.duplicates.front();
  }
  std::erase_if(rewrites,
                [](const rewrite& one) { return !one.is_due() && one.duplicates.empty(); });
  co_return rewrites;
}

task<response> table_sweep::send_batch(const batch& sent) {
  const bool alone = sent.actions.size() == 1;
  const std::size_t units = (sent.actions.size() + (sent.bytes / 1024)) * (alone ? 1 : 2);
  co_await pacer_.admit(static_cast<double>(units));
  // A second copy of any of these fails its condition, and the item is then planned again.
  const write_action& first = sent.actions.front();
  const std::string_view operation = alone ? operation_name(first) : "TransactWriteItems";
  std::string body = alone ? single_write_body(call_.context, first, returning::nothing, {})
                           : transaction_body(call_.context, sent.actions);
  response received = co_await send_patiently(operation, std::move(body), effect::repeatable_write);
  pacer_.finished_one();
  co_return received;
}

task<> table_sweep::plan_again(std::deque<rewrite>& queue, const batch& sent,
                               const response& refusal) {
  const auto reasons = refusal.body["CancellationReasons"].elements();
  for (std::size_t i = sent.count(); i-- > 0;) {
    const auto reason = [&](std::size_t action) {
      return action < reasons.size() ? reasons[action] : refusal.body.root();
    };
    std::size_t action = sent.starts[i];
    while (action < sent.starts[i + 1] && reason(action)["Code"].text() == "None") ++action;
    if (action == sent.starts[i + 1]) continue;
    const std::string_view code = reason(action)["Code"].text();
    const json_node stored = reason(action)["Item"];
    const bool is_arrival = action == sent.starts[i] + 1 && queue[i].plan.arrival;
    if (code == "ValidationError" || code == "ItemCollectionSizeLimitExceeded") {
      queue[i].fault.emplace(errc::rejected, concat(code, ": ", reason(action)["Message"].text()));
    } else if (is_arrival && stored) {
      queue[i].fault.emplace(errc::already_exists, concat("its new key is taken, by ",
                                                          describe_key(home_, stored.as_item())));
    } else {
      std::vector<item> current;
      if (action != sent.starts[i] || (!code.empty() && code != "ConditionalCheckFailed")) {
        current.push_back(std::move(queue[i].before));
      } else if (stored) {
        current.push_back(stored.as_item().to_item());
      }
      std::vector<rewrite> again = co_await prepare(current);
      if (again.empty() || !again.front().is_due()) {
        queue.erase(queue.begin() + static_cast<std::ptrdiff_t>(i));
      } else {
        queue[i] = std::move(again.front());
      }
    }
  }
}

task<bool> table_sweep::write_in_order(std::deque<rewrite> queue, progress_mark* mark) {
  // Each refusal brings the item as it is at that moment, so there is nothing to gain by waiting.
  const int most_refusals = call_.settings.max_conflict_attempts;
  int refusals = 0;
  std::size_t batch_size = rewrites_in_a_transaction;
  const auto note_refusal = [&] {
    ++refusals;
    batch_size = std::max<std::size_t>(1, batch_size / 2);
  };
  while (!queue.empty()) {
    if (refusals > most_refusals)
      queue.front().fault.emplace(errc::contention, "other writers kept changing it");
    if (!queue.front().fault && queue.front().plan.transition)
      co_await complete_rewrite(call_, pacer_, queue.front(), refusals > 0);
    if (queue.front().fault) {
      rules_.on_fault(queue.front().before, *queue.front().fault);
      co_return false;
    }
    batch sent(queue, batch_size, call_.world.now());
    if (mark != nullptr)
      sent.actions.push_back(mark->move_past(table_key_of(home_, queue[sent.count() - 1].before)));
    response received;
    try {
      received = co_await send_batch(sent);
    } catch (const exception& failure) {
      if (!is_fault_of_item(failure.error())) throw;
      // Ever smaller batches find the item that is to blame.
      if (sent.count() == 1) queue.front().fault = failure.error();
      note_refusal();
      continue;
    }
    if (!received.refusal) {
      if (mark != nullptr) mark->moved();
      written += sent.count();
      queue.erase(queue.begin(), queue.begin() + static_cast<std::ptrdiff_t>(sent.count()));
      refusals = 0;
      batch_size = rewrites_in_a_transaction;
      continue;
    }
    const auto reasons = received.body["CancellationReasons"].elements();
    if (mark != nullptr && (reasons.size() != sent.actions.size() ||
                            reasons.back()["Code"].text() == "ConditionalCheckFailed"))
      mark->refused(received.follows_lost_attempt);
    note_refusal();
    co_await plan_again(queue, sent, received);
  }
  co_return true;
}

/// Transactions on one parent would only conflict, so those of its children take turns.
task<bool> table_sweep::write_in_turn(std::deque<rewrite> one) {
  std::vector<std::string> parents;
  if (one.front().plan.transition) parents = parents_of(one.front());
  const auto is_busy = [this](const std::string& parent) { return busy_parents_.contains(parent); };
  while (std::ranges::any_of(parents, is_busy)) {
    check_going();
    co_await wait(call_, backoff(call_.world, conflict_base, 3));
  }
  busy_parents_.insert(parents.begin(), parents.end());
  const bool done = co_await write_in_order(std::move(one), nullptr);
  for (const std::string& parent : parents) busy_parents_.erase(parent);
  co_return done;
}

task<bool> table_sweep::write(std::vector<rewrite> rewrites) {
  bool all = true;
  auto next = rewrites.begin();
  std::size_t lanes = 0;
  const auto share = [this] { return std::max<std::size_t>(1, pacer_.width() / running_); };
  const auto run_lane = [&]() -> task<> {
    ++lanes;
    // The pacer narrows the work when DynamoDB pushes back.
    while (next != rewrites.end() && lanes <= share()) {
      std::deque<rewrite> one;
      one.push_back(std::move(*next));
      ++next;
      if (!one.front().is_due()) continue;
      const bool done = co_await write_in_turn(std::move(one));
      all = all && done;
    }
    --lanes;
  };
  std::deque<task<>> running;
  while (next != rewrites.end() || !running.empty()) {
    while (next != rewrites.end() && lanes < share()) running.push_back(run_lane());
    co_await running.front();
    running.pop_front();
  }
  co_return all;
}

}  // namespace monotable::toolkit::operate
