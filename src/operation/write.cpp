// Read, plan, send, and on a failed guard, plan again.

#include "operation/write.hpp"

#include <exception>
#include <utility>

#include "expression/evaluate.hpp"
#include "operation/fan_out.hpp"
#include "operation/fetch.hpp"
#include "operation/late_writes.hpp"
#include "operation/repeated_request.hpp"
#include "operation/schema_leases.hpp"
#include "request/receipt.hpp"
#include "request/transaction_plan.hpp"
#include "request/upkeep.hpp"
#include "value/attempt.hpp"
#include "value/text.hpp"

namespace monotable::detail {
namespace {

using refusal_kind = refusal_meaning::kind;

std::optional<item> item_or_none(json_node stored) {
  return stored ? std::optional(stored.as_item().to_item()) : std::nullopt;
}

/// One write, or the writes of one transaction.
class write_run {
 public:
  struct setup {
    std::span<write_planner> planners;
    /// Null for a write that stands alone.
    const transact_write_spec* transaction = nullptr;
    returning returns = returning::nothing;
    std::size_t slot = 0;
  };

  write_run(session& call, const setup& what, result_sink& sink)
      : call_(call),
        what_(what),
        sink_(sink),
        once_(what.transaction != nullptr ? what.transaction->once
                                          : what.planners.front().spec().once),
        parameters_(what.transaction != nullptr ? what.transaction->parameters
                                                : what.planners.front().spec().parameters),
        leases_(call) {
    for (const write_planner& planner : what.planners) leases_.add(planner.spec().address.entity);
  }

  task<> run() {
    for (int round = 0; round < call_.settings.max_conflict_attempts;) {
      if (!leases_.are_valid()) co_await leases_.renew();
      follow_schema();
      if (!has_fresh_head_ &&
          std::ranges::any_of(what_.planners, &write_planner::sees_unexpected_mark))
        co_await read_head_again();
      if (std::ranges::any_of(what_.planners, &write_planner::is_blocked_by_remnant)) {
        co_await clear_remnants();
        ++round;
        continue;
      }
      bool is_ready = false;
      bool is_refused = false;
      std::exception_ptr failure;
      try {
        is_ready = plan_all();
      } catch (const exception& thrown) {
        is_refused = is_schema_refusal(thrown.error());
        failure = std::current_exception();
      } catch (...) {
        // The function of a modify may throw anything.
        failure = std::current_exception();
      }
      if (is_refused && !has_fresh_head_) {
        co_await read_head_again();
        continue;
      }
      if (failure) {
        co_await fail_unless_repeat(failure);
        co_return;
      }
      if (!is_ready) {
        co_await read_items();
        continue;
      }
      const bool alone = what_.transaction == nullptr && !plans_.front().needs_transaction();
      const task<bool> sending = alone ? send_alone() : send_transaction();
      const bool done = co_await sending;
      if (done) {
        if (is_late_)
          co_await mend_late_writes(call_, leases_, generation_, what_.planners, plans_);
        if (std::ranges::any_of(plans_,
                                [](const write_plan& plan) { return plan.work_left.has_value(); }))
          co_await finish_work_of(call_, plans_);
        co_return;
      }
      has_fresh_head_ = false;
      // The refusal brought the item, so the first retries need no read. Later ones make way.
      ++round;
      if (round > 2) co_await make_way(round - 3);
    }
    fail(errc::contention,
         concat("other writers kept changing the item, through ",
                std::to_string(call_.settings.max_conflict_attempts), " attempts"));
  }

 private:
  /// Waits, and then reads again all that the write has seen.
  task<> make_way(int earlier_waits) {
    co_await wait(call_,
                  backoff(call_.world, conflict_base, earlier_waits, longest_conflict_backoff));
    mark_all_unread();
    co_await read_items();
  }

  void mark_all_unread() {
    for (std::size_t i = 0; i < what_.planners.size(); ++i) {
      what_.planners[i].forget_number();
      if (what_.planners[i].has_seen_item()) unread_.push_back(i);
    }
    unread_parents_ = parents_.all();
  }

  /// A child and its parent that were read at different moments can give a count that never was,
  /// such as -1. Two readings that agree show a state that did exist.
  bool doubts(const error& failure) {
    constexpr std::size_t most_readings = 10;
    if (parents_.empty() || doubted_.size() == most_readings ||
        (failure.code() != errc::invalid_key && failure.code() != errc::invalid_value))
      return false;
    std::vector<std::optional<item>> reading;
    for (const auto& parent : parents_.all()) reading.push_back(parent.stored);
    for (const write_plan& plan : plans_) {
      if (plan.transition) reading.push_back(plan.transition->before);
    }
    if (has(doubted_, reading)) return false;
    doubted_.push_back(std::move(reading));
    return true;
  }

  [[nodiscard]] returning returns_of(const write_planner& planner) const {
    return what_.transaction == nullptr ? what_.returns : returning_in_group(planner.spec());
  }

  [[noreturn]] void fail_command(std::size_t position, error failure) const {
    fail(blamed(std::move(failure), what_.planners[position].spec().kind,
                what_.planners[position].spec().address.entity,
                what_.transaction != nullptr ? std::optional(position) : std::nullopt));
  }

  void follow_schema() {
    for (write_planner& planner : what_.planners) {
      planner.follow(leases_.binding_of(planner.spec().address.entity));
      if (generation_ != leases_.generation()) planner.forget_absence();
    }
  }

  task<> read_head_again() {
    co_await leases_.read_again();
    has_fresh_head_ = true;
    follow_schema();
  }

  /// An erased parent's key is free again only when its children are gone.
  task<> clear_remnants() {
    for (std::size_t i = 0; i < what_.planners.size(); ++i) {
      if (!what_.planners[i].is_blocked_by_remnant()) continue;
      const work_note note{home_of(i), what_.planners[i].key()};
      bool is_gone = false;
      try {
        is_gone = co_await finish_work(call_, note);
      } catch (const exception& failure) {
        // These two would speak of the children's writes, as if they were this one.
        const errc code = failure.error().code();
        if (code != errc::incomplete && code != errc::outcome_unknown) throw;
      }
      if (!is_gone) {
        fail_command(i, {errc::has_children,
                         "an item with this key was erased, and some of its children are still to "
                         "go; `settle` finishes that"});
      }
      what_.planners[i].see(std::nullopt);
    }
  }

  /// False when some items must be read first.
  bool plan_all() {
    for (write_planner& planner : what_.planners) planner.forget_number();
    while (plan_each()) {
      if (std::ranges::none_of(plans_,
                               [](const write_plan& plan) { return bool{plan.transition}; }))
        return true;
      for (std::size_t i = 0; i < plans_.size(); ++i)
        plans_[i].action.key = what_.planners[i].key();
      result<upkeep_needs> needs = attempt([this] { return keep_relationships(plans_, parents_); });
      if (!needs && doubts(needs.error())) {
        mark_all_unread();
        return false;
      }
      if (!needs)
        fail_command(needs.error().command_index().value(), with_last_refusal(needs.error()));
      if (needs->are_met()) {
        for (std::size_t i = 0; i < plans_.size(); ++i)
          what_.planners[i].take_outcome(plans_[i], returns_of(what_.planners[i]));
        return true;
      }
      unread_parents_ = std::move(needs->unread);
      if (!unread_parents_.empty()) return false;
      meet(*needs);
    }
    return false;
  }

  void meet(const upkeep_needs& needs) {
    for (const std::size_t position : needs.lacking_transition) {
      if (leases_.binding_of(what_.planners[position].spec().address.entity) == nullptr) {
        fail_command(position, {errc::invalid_command,
                                "another command of the transaction has this item as its parent, "
                                "so this one must be on the parent's entity"});
      }
      what_.planners[position].ask_for_transition();
    }
    if (!needs.lacking_transition.empty()) return;
    for (const auto& [position, attribute, number] : needs.numbers) {
      const auto taken = attempt([&] { what_.planners[position].take_number(attribute, number); });
      if (!taken) fail_command(position, taken.error());
    }
  }

  /// Plans each write by itself. False when some items must be read first.
  bool plan_each() {
    generation_ = leases_.generation();
    unread_.clear();
    const std::chrono::milliseconds earlier_correction =
        std::exchange(correction_, call_.world.clock_correction());
    now_ = call_.world.now();
    surely_past_ = call_.world.is_clock_checked() ? now_ : now_ - largest_accepted_skew;
    plans_.clear();
    for (std::size_t i = 0; i < what_.planners.size(); ++i) {
      write_planner& planner = what_.planners[i];
      const entity_model* entity = planner.spec().address.entity;
      try {
        if (entity != nullptr && entity->is_related() && leases_.binding_of(entity) == nullptr)
          fail(unpublished_relationship_error());
        if (correction_ != earlier_correction) planner.remake_key(now_);
        if (auto plan = planner.plan(now_, returns_of(planner), surely_past_)) {
          plans_.push_back(std::move(*plan));
        } else {
          unread_.push_back(i);
        }
      } catch (const exception& failure) {
        fail_command(i, with_last_refusal(failure.error()));
      }
    }
    return unread_.empty();
  }

  [[nodiscard]] error with_last_refusal(error failure) const {
    if (!last_refusal_) return failure;
    details_of(failure).aws_type = last_refusal_->aws_type();
    details_of(failure).request_id = last_refusal_->request_id();
    return failure;
  }

  task<fetched_items> read_consistently(std::vector<wanted_item> wanted) {
    const fetch_options options{.consistent = true};
    fetched_items fetched = co_await fetch_items(call_, wanted, options);
    co_return fetched;
  }

  [[nodiscard]] const table* home_of(std::size_t position) const {
    return what_.planners[position].spec().address.home;
  }

  task<> read_items() {
    std::vector<wanted_item> wanted;
    wanted.reserve(unread_.size());
    for (const std::size_t i : unread_) wanted.push_back({home_of(i), what_.planners[i].key()});
    for (const auto& parent : unread_parents_) wanted.push_back({parent.home, parent.key});
    const fetched_items fetched = co_await read_consistently(std::move(wanted));
    has_fresh_head_ = false;
    for (std::size_t n = 0; n < unread_parents_.size(); ++n) {
      const auto& stored = fetched.items[unread_.size() + n];
      parents_.see({unread_parents_[n].home, unread_parents_[n].key,
                    stored ? std::optional(stored->to_item()) : std::nullopt});
    }
    unread_parents_.clear();
    for (std::size_t n = 0; n < unread_.size(); ++n) {
      const auto& stored = fetched.items[n];
      what_.planners[unread_[n]].see(stored ? std::optional(stored->to_item()) : std::nullopt);
    }
    unread_.clear();
  }

  /// Takes in why a command's own action was refused. Throws if the user's condition is to blame.
  void learn_from_refusal(std::size_t position, json_node old) {
    std::optional<item> stored = item_or_none(old);
    const write_action& action = plans_[position].action;
    // A late request may have missed an item that a migration had moved.
    if (holds(action.guard && action.mark_guard, stored.value_or(item())) &&
        (stored || !is_late_)) {
      fail_command(
          position,
          with_last_refusal(
              {errc::condition_failed,
               stored ? "the command's condition does not hold"
                      : "the command's condition does not hold, as the item does not exist"}));
    }
    what_.planners[position].see(std::move(stored));
  }

  void deliver(std::size_t position, const value_reader& stored) {
    const entity_model* entity = what_.planners[position].spec().address.entity;
    const bool old = returns_of(what_.planners[position]) == returning::old;
    if (old && entity != nullptr &&
        (!belongs_to(*entity, stored) || is_expired(*entity, stored, now_)))
      return;
    try {
      sink_.accept({.slot = what_.slot + position, .entity = entity, .stored = stored});
    } catch (const exception& failure) {
      fail_without_result(failure.error());
    }
  }

  /// Delivers an item that came from the table, and so may be in another version.
  void deliver_stored(std::size_t position, const value_reader& stored) {
    const entity_model* entity = what_.planners[position].spec().address.entity;
    const entity_binding* binding = leases_.binding_of(entity);
    if (binding == nullptr || binding->reads_as_it_is(stored)) {
      deliver(position, stored);
      return;
    }
    const result<item> view = attempt([&] { return binding->view_of(stored); });
    if (!view) fail_without_result(view.error());
    deliver(position, value_reader(*view));
  }

  [[noreturn]] static void fail_without_result(error failure) {
    details_of(failure).code = errc::result_unavailable;
    details_of(failure).cause.insert(0, "the write was applied, but its item cannot be returned: ");
    fail(std::move(failure));
  }

  /// Delivers a result that needs no reply, if it is one.
  bool deliver_known(std::size_t position) {
    const write_planner& planner = what_.planners[position];
    const write_plan& plan = plans_[position];
    if (returns_of(planner) == returning::nothing) return true;
    if (!plan.result_is_known) return false;
    if (plan.known_item) {
      deliver(position, value_reader(*plan.known_item));
    } else if (returns_of(planner) == returning::stored) {
      sink_.accept({.slot = what_.slot + position,
                    .entity = planner.spec().address.entity,
                    .written = planner.written(),
                    .stamps = &plan.stamps});
    }
    return true;
  }

  task<bool> send_alone() {
    const write_plan& plan = plans_.front();
    if (plan.has_nothing_to_do) co_return true;
    const returning asked = plan.result_is_known ? returning::nothing : what_.returns;
    const effect repeat = plan.is_repeatable() && asked != returning::old ? effect::repeatable_write
                                                                          : effect::single_write;
    const response received =
        co_await send(call_, operation_name(plan.action),
                      single_write_body(call_.context, plan.action, asked, parameters_), repeat,
                      correction_, &leases_);
    is_late_ = received.is_late;
    if (received.is_outdated) co_return false;
    if (received.refusal) {
      if (received.follows_lost_attempt) fail(as_outcome_unknown(*received.refusal));
      last_refusal_ = received.refusal;
      learn_from_refusal(0, received.body["Item"]);
      co_return false;
    }
    const json_node stored = received.body["Attributes"];
    // Where an update makes its item, dynoxide gives the bare key as the old one.
    const bool is_bare_key = asked == returning::old &&
                             plan.action.what == write_action::verb::update &&
                             stored.members().size() == plan.action.home->key().attributes.size() &&
                             what_.planners.front().spec().kind == write_kind::upsert;
    if (!deliver_known(0) && ((stored && !is_bare_key) || asked == returning::stored))
      deliver_stored(0, stored.as_item());
    co_return true;
  }

  [[nodiscard]] std::string transaction_body(const std::vector<transaction_step>& steps) const {
    const raw_parameters none;
    const auto write_elements = [&](json_writer& out) {
      for (const transaction_step& step : steps) {
        const bool has_own =
            what_.transaction != nullptr && step.refusal.what == refusal_kind::item_differs;
        write_transaction_element(out, call_.context, step.action,
                                  has_own ? what_.planners[step.command].spec().parameters : none);
      }
    };
    return detail::transaction_body(call_.context, write_elements, parameters_);
  }

  std::vector<transaction_step> plan_transaction() {
    for (std::size_t i = 0; i < plans_.size(); ++i) plans_[i].action.key = what_.planners[i].key();
    if (once_.key) add_receipt(what_.planners, plans_, *once_.key, now_);
    auto steps = attempt([this] { return transaction_steps(plans_, surely_past_); });
    if (steps) return std::move(*steps);
    if (const auto position = steps.error().command_index()) fail_command(*position, steps.error());
    fail(steps.error());
  }

  /// Learns from each cancellation reason, and throws if one of them is final.
  void learn_from_cancellation(const std::vector<transaction_step>& steps,
                               const std::vector<json_node>& reasons, const error& refusal) {
    std::vector<std::size_t> outdated;
    bool can_retry = false;
    for (std::size_t i = 0; i < std::min(steps.size(), reasons.size()); ++i) {
      const transaction_step& step = steps[i];
      const std::string_view code = reasons[i]["Code"].text();
      if (code == "ValidationError" || code == "ItemCollectionSizeLimitExceeded") {
        fail_command(
            step.command,
            with_last_refusal({errc::rejected, concat(code, ": ", reasons[i]["Message"].text())}));
      }
      // Companions that were planned from an outdated item say nothing, unless they bring a parent.
      const bool is_moot =
          has(outdated, step.command) && step.refusal.what != refusal_kind::parent_differs;
      if (code != "ConditionalCheckFailed" || is_moot) continue;
      can_retry = true;
      const refusal_meaning& meaning = step.refusal;
      switch (meaning.what) {
        case refusal_kind::item_differs:
          learn_from_refusal(step.command, reasons[i]["Item"]);
          outdated.push_back(step.command);
          break;
        case refusal_kind::parent_differs:
          parents_.see({step.action.home, step.action.key, item_or_none(reasons[i]["Item"])});
          break;
        case refusal_kind::is_needless:
          what_.planners[step.command].leave_out(step.action.key);
          break;
        case refusal_kind::rules_out_write:
          // It may yet pass when another command is planned again, or now that a reply has shown
          // the time.
          if (!outdated.empty() || (meaning.depends_on_clock && surely_past_ != now_)) break;
          fail_command(step.command, with_last_refusal({meaning.code, std::string(meaning.cause),
                                                        meaning.field}));
        // The refusal did not bring the earlier call's receipt, so there is nothing to go by.
        case refusal_kind::was_done_before: break;
      }
    }
    if (!can_retry) fail(refusal);
  }

  task<bool> send_transaction() {
    const auto steps = plan_transaction();
    const effect repeat = call_.settings.remembers_tokens || once_.key ? effect::repeatable_write
                                                                       : effect::single_write;
    const response received = co_await send(call_, "TransactWriteItems", transaction_body(steps),
                                            repeat, correction_, &leases_);
    is_late_ = received.is_late;
    if (received.is_outdated) co_return false;
    if (!received.refusal) {
      if (what_.transaction != nullptr) {
        for (std::size_t i = 0; i < plans_.size(); ++i) deliver_known(i);
      } else if (!deliver_known(0)) {
        co_await deliver_as_stored(keys_written(what_.planners, plans_));
      }
      co_return true;
    }
    last_refusal_ = received.refusal;
    const auto reasons = received.body["CancellationReasons"].elements();
    for (std::size_t i = 0; i < std::min(steps.size(), reasons.size()); ++i) {
      if (steps[i].refusal.what != refusal_kind::was_done_before || !reasons[i]["Item"]) continue;
      co_await deliver_repeat(reasons[i]["Item"].as_item().to_item());
      co_return true;
    }
    // With a receipt, its absence proves that no attempt ran.
    if (received.follows_lost_attempt && !once_.key) fail(as_outcome_unknown(*received.refusal));
    learn_from_cancellation(steps, reasons, *received.refusal);
    co_return false;
  }

  /// A repeated write can be ruled out by its own first run, so its receipt has the last word.
  task<> fail_unless_repeat(std::exception_ptr failure) {
    const bool has_seen_any =
        !parents_.empty() || std::ranges::any_of(what_.planners, &write_planner::has_seen_item);
    if (!once_.key || !has_seen_any) std::rethrow_exception(failure);
    const std::optional<item> receipt = co_await read_receipt(call_, what_.planners, *once_.key);
    if (!receipt) std::rethrow_exception(failure);
    co_await deliver_repeat(*receipt);
  }

  task<> deliver_repeat(item receipt) {
    co_await check_is_repeat(call_, what_.planners, receipt);
    co_await deliver_as_stored(keys_in_receipt(receipt));
  }

  /// Answers with the items as they are now, as a transaction returns none.
  task<> deliver_as_stored(std::vector<item> keys) {
    std::vector<std::size_t> positions;
    std::vector<wanted_item> wanted;
    for (std::size_t i = 0; i < keys.size(); ++i) {
      const returning returns = returns_of(what_.planners[i]);
      if (returns == returning::old)
        fail_without_result(
            {errc::not_found, "it ran in an earlier call, and the old item is gone"});
      if (returns == returning::nothing) continue;
      positions.push_back(i);
      wanted.push_back({home_of(i), keys[i]});
    }
    fetched_items fetched;
    try {
      fetched = co_await read_consistently(std::move(wanted));
      if (!leases_.are_valid()) co_await leases_.renew();
    } catch (const exception& failure) {
      fail_without_result(failure.error());
    }
    for (std::size_t n = 0; n < positions.size(); ++n) {
      const auto& stored = fetched.items[n];
      if (!stored) fail_without_result({errc::not_found, "it has since been erased"});
      deliver_stored(positions[n], *stored);
    }
  }

  session& call_;
  setup what_;
  result_sink& sink_;
  const exactly_once_spec& once_;
  const raw_parameters& parameters_;
  schema_leases leases_;
  /// That of the leases, when the plans were made.
  std::size_t generation_ = 0;
  /// Whether the head was read after the items were last seen.
  bool has_fresh_head_ = false;
  bool is_late_ = false;
  timestamp now_;
  /// A write takes the place or the claim of an item only if that had expired by this time.
  timestamp surely_past_;
  /// The clock's correction in `now_`, or before the first plan, in the planners' keys.
  std::chrono::milliseconds correction_ = call_.world.clock_correction();
  std::vector<write_plan> plans_;
  std::vector<std::size_t> unread_;
  parent_sightings parents_;
  std::vector<std::vector<std::optional<item>>> doubted_;
  std::vector<parent_sightings::parent> unread_parents_;
  std::optional<error> last_refusal_;
};

}  // namespace

task<> run_planned_write(session& call, write_planner& planner, returning returns, std::size_t slot,
                         result_sink& sink) {
  write_run run(call, {.planners = {&planner, 1}, .returns = returns, .slot = slot}, sink);
  co_await run.run();
}

task<> run_planned_transaction(session& call, std::span<write_planner> planners,
                               result_sink& sink) {
  const transact_write_spec plain;
  write_run run(call, {.planners = planners, .transaction = &plain}, sink);
  co_await run.run();
}

task<> run_write(session& call, const write_spec& write, result_sink& sink) {
  write_planner planner(write, call.world.now());
  co_await run_planned_write(call, planner, write.returns, 0, sink);
}

task<> run_transaction(session& call, const transact_write_spec& transaction, result_sink& sink) {
  if (transaction.writes.empty()) co_return;
  std::vector<write_planner> planners;
  planners.reserve(transaction.writes.size());
  for (const write_spec& write : transaction.writes) {
    try {
      if (write.once.key)
        fail(errc::invalid_command,
             "give the idempotency key to the transaction, not to one of its commands");
      planners.emplace_back(write, call.world.now());
    } catch (const exception& failure) {
      fail(blamed(failure.error(), write.kind, write.address.entity, planners.size()));
    }
  }
  write_run run(call, {.planners = planners, .transaction = &transaction}, sink);
  co_await run.run();
}

}  // namespace monotable::detail
