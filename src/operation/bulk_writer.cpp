#include "operation/bulk_writer.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "monotable/dynamodb_json.hpp"
#include "operation/fetch.hpp"
#include "operation/late_writes.hpp"
#include "operation/write.hpp"
#include "operation/write_region.hpp"
#include "request/item_key.hpp"
#include "request/transaction_plan.hpp"
#include "value/text.hpp"
#include "value/vectors.hpp"

namespace monotable::detail {
namespace {

constexpr std::size_t bytes_per_write_unit = 1024;

std::size_t hash_of(const std::string& identity) { return std::hash<std::string>()(identity); }

/// Whether a failure concerns only its own write, so that the other writes could still succeed.
bool is_about_one_item(errc code) {
  switch (code) {
    case errc::invalid_schema:
    case errc::invalid_command:
    case errc::invalid_value:
    case errc::invalid_key:
    case errc::invalid_cursor:
    case errc::decode_failed:
    case errc::not_found:
    case errc::already_exists:
    case errc::stale_revision:
    case errc::unique_violation:
    case errc::parent_missing:
    case errc::has_children:
    case errc::condition_failed:
    case errc::contention:
    case errc::outcome_unknown:
    case errc::result_unavailable:
    case errc::idempotency_key_reused: return true;
    case errc::invalid_configuration:
    case errc::incomplete:
    case errc::read_budget_exceeded:
    case errc::scan_forbidden:
    case errc::table_not_found:
    case errc::table_exists:
    case errc::throttled:
    case errc::access_denied:
    case errc::no_credentials:
    case errc::rejected:
    case errc::service_failed:
    case errc::network_failed:
    case errc::deadline_exceeded:
    case errc::cancelled:
    case errc::engine_unavailable:
    case errc::schema_outdated:
    case errc::index_not_ready:
    case errc::wrong_tenant:
    case errc::wrong_region:
    case errc::key_unavailable:
    case errc::file_failed: return false;
  }
  return false;
}

/// Runs `round` until `left` says that no writes remain, and returns the failure that stopped it,
/// if any. A throttled round is tried again, so bulk work outlasts throttling that would fail a
/// single call.
template <class Round, class Left>
task<std::optional<error>> persist(session& call, const Round& round, const Left& left) {
  try {
    for (resend_schedule schedule; left() > 0;) {
      const std::size_t before = left();
      try {
        co_await round();
      } catch (const exception& refused) {
        if (refused.error().code() != errc::throttled) throw;
      }
      if (left() > 0) co_await wait(call, schedule.after_round(call.world, left() < before));
    }
  } catch (const exception& stopped) {
    co_return stopped.error();
  }
  co_return std::nullopt;
}

/// Passes on each result of a transaction, as that of its write's position in a bulk command.
class renumbering_sink final : public result_sink {
 public:
  /// With a null `results`, it drops them.
  renumbering_sink(result_sink* results, std::span<const std::size_t> positions)
      : results_(results), positions_(positions) {}

  void accept(const delivery& found) override {
    delivery renumbered = found;
    renumbered.slot = positions_[found.slot];
    if (results_ != nullptr) results_->accept(renumbered);
  }

 private:
  result_sink* results_;
  std::span<const std::size_t> positions_;
};

}  // namespace

bulk_writer::bulk_writer(session& call, const bulk_limits& limits, const raw_parameters& parameters,
                         bool returns_stored, result_sink& sink)
    : call_(call),
      pacer_(call, limits),
      leases_(call),
      parameters_(parameters),
      returns_stored_(returns_stored),
      sink_(sink) {}

void bulk_writer::stop(error failure) {
  stopped_ = true;
  unfinished_.push_back({taken_, std::move(failure)});
}

void bulk_writer::record_failure(write_kind kind, const entity_model* entity, std::size_t position,
                                 const error& failure) {
  // A failure that names a field is of its type's guard, and not of the filter.
  const bool is_unmet = (failure.code() == errc::condition_failed && failure.field().empty()) ||
                        failure.code() == errc::not_found;
  if (skips_unmet_conditions && is_unmet) return;
  stopped_ = stopped_ || !is_about_one_item(failure.code());
  unfinished_.push_back({position, blamed(failure, kind, entity, position)});
}

task<> bulk_writer::add(const write_spec& spec, const item* seen) {
  const std::size_t position = taken_;
  ++taken_;
  std::optional<batched_write> write;
  try {
    check_write_region(call_, *spec.address.home);
    leases_.add(spec.address.entity);
    // A batch checks its leases when it is sent, so they need only be fresh at the start of each.
    if (!leases_.are_known() || (batch_.empty() && !leases_.are_valid())) co_await renew_leases();
    const std::chrono::milliseconds correction = call_.world.clock_correction();
    write = batch_if_possible(spec, leases_.binding_of(spec.address.entity), call_.world.now(),
                              correction);
    if (!write) co_await add_guarded(spec, position, seen);
  } catch (const exception& failure) {
    record_failure(spec.kind, spec.address.entity, position, failure.error());
  }
  if (!write) co_return;

  write->position = position;
  if (has(group_.written, write->identity) || has(group_.parents, write->identity))
    co_await flush_group();
  if (batch_bytes_ + write->json.size() > max_batch_bytes) co_await flush();
  while (!in_flight_.empty() && in_flight_.contains(hash_of(write->identity)))
    co_await finish_oldest();
  for (batched_write& earlier : batch_)
    earlier.superseded = earlier.superseded || earlier.identity == write->identity;
  batch_bytes_ += write->json.size();
  batch_.reserve(max_batch_writes);
  batch_.push_back(std::move(*write));
  if (batch_.size() == max_batch_writes) co_await flush();
}

task<> bulk_writer::add_guarded(const write_spec& spec, std::size_t position, const item* seen) {
  const entity_binding* binding = leases_.binding_of(spec.address.entity);
  write_group single;
  write_planner& planner = single.add(spec, position, call_.world.now(), seen);
  planner.follow(binding);
  if (write_group::suits(planner)) {
    if (!group_.has_room_for(single, *binding)) co_await flush_group();
    group_.take(std::move(single), *binding);
    co_return;
  }
  if (spec.kind == write_kind::move) {
    const std::optional<item> destination = planner.destination(call_.world.now());
    if (!destination) {
      // It may go to any key, so no other write runs beside it.
      co_await finish_all_begun();
      co_await start_group(std::move(single));
      co_await finish_all_begun();
      co_return;
    }
    add_once(single.written, identity_of(*spec.address.home, value_reader(*destination)));
  }
  if (planner.concerns_relationships()) single.parents = planner.likely_parents();
  const auto is_in_group = [this](const std::string& identity) {
    return has(group_.written, identity) || has(group_.parents, identity);
  };
  if (std::ranges::any_of(single.written, is_in_group) ||
      std::ranges::any_of(single.parents, is_in_group))
    co_await flush_group();
  co_await start_group(std::move(single));
}

task<> bulk_writer::flush_group() {
  if (!group_.empty()) co_await start_group(std::exchange(group_, {}));
}

/// Starts it once all earlier writes of its items and their parents are done.
task<> bulk_writer::start_group(write_group group) {
  std::vector<std::size_t> items;
  for (const auto* identities : {&group.written, &group.parents}) {
    for (const std::string& identity : *identities) {
      if (std::ranges::contains(batch_, identity, &batched_write::identity)) co_await flush();
      items.push_back(hash_of(identity));
      while (in_flight_.contains(items.back())) co_await finish_oldest();
    }
  }
  std::optional<error> failure = co_await admit(items, group.planners.size());
  jobs_.push_back({std::move(items), write_together(std::move(group), std::move(failure))});
}

task<> bulk_writer::flush() {
  if (batch_.empty()) co_return;
  std::vector<std::size_t> items;
  items.reserve(batch_.size());
  std::size_t units = 0;
  for (const batched_write& write : batch_) {
    items.push_back(hash_of(write.identity));
    units += 1 + (write.size / bytes_per_write_unit);
  }
  std::optional<error> failure = co_await admit(items, units);
  batch_bytes_ = 0;
  jobs_.push_back({std::move(items), write_batch(std::exchange(batch_, {}), std::move(failure))});
}

task<std::optional<error>> bulk_writer::admit(const std::vector<std::size_t>& items,
                                              std::size_t units) {
  while (jobs_.size() >= pacer_.width()) co_await finish_oldest();
  in_flight_.insert(items.begin(), items.end());
  try {
    co_await pacer_.admit(static_cast<double>(units));
  } catch (const exception& interrupted) {
    co_return interrupted.error();
  }
  co_return std::nullopt;
}

task<> bulk_writer::finish_oldest() {
  co_await jobs_.front().running;
  for (const std::size_t hash : jobs_.front().items) in_flight_.erase(in_flight_.find(hash));
  jobs_.pop_front();
  pacer_.finished_one();
}

task<> bulk_writer::renew_leases() {
  bool is_renewed = false;
  const auto attempt_renewal = [&]() -> task<> {
    co_await leases_.renew();
    is_renewed = true;
  };
  const auto left = [&is_renewed] { return is_renewed ? std::size_t{0} : std::size_t{1}; };
  const std::optional<error> failure = co_await persist(call_, attempt_renewal, left);
  if (failure) fail(*failure);
}

/// For a batch that was made before a migration was announced.
task<> bulk_writer::send_one_by_one(std::vector<batched_write>& writes) {
  for (const batched_write& write : std::exchange(writes, {})) {
    const write_spec command = command_of(write);
    write_planner planner(command, call_.world.now());
    co_await write_alone(planner, write.position);
  }
}

/// A batch tests no marks, so one that ran late may have replaced items of a later version.
task<> bulk_writer::check_late_batch(const std::vector<batched_write>& writes,
                                     std::size_t generation) {
  std::vector<item_address> written;
  written.reserve(writes.size());
  for (const batched_write& write : writes) {
    const item key = table_key_of(*write.home, from_dynamodb_json(write.json).value());
    written.emplace_back(*write.home, key).entity = write.entity;
  }
  const bool has_changed = co_await mend_late_items(call_, leases_, generation, std::move(written));
  if (!has_changed) co_return;
  fail(errc::outcome_unknown,
       "the batch was answered after a migration had begun, so it may have replaced fields and "
       "claims of the new version; `audit` finds what is amiss");
}

/// Sends one BatchWriteItem, and removes from `writes` those that DynamoDB has processed.
task<> bulk_writer::send_batch(std::vector<batched_write>& writes) {
  const std::chrono::milliseconds correction = call_.world.clock_correction();
  std::optional<std::chrono::milliseconds> planned_under;
  const entity_model* entity = nullptr;
  const entity_binding* binding = nullptr;
  for (batched_write& write : writes) {
    if (write.entity != entity) binding = leases_.binding_of(write.entity);
    entity = write.entity;
    if (!may_stay_batched(write, binding)) {
      co_await send_one_by_one(writes);
      co_return;
    }
    if (!write.planned_under) continue;
    follow_clock(write, binding, call_.world.now(), correction);
    planned_under = correction;
  }
  const std::size_t generation = leases_.generation();
  const response received =
      co_await send(call_, "BatchWriteItem", batch_write_body(call_.context, writes, parameters_),
                    effect::repeatable_write, planned_under, &leases_);
  if (received.is_late) co_await check_late_batch(writes, generation);
  if (received.is_outdated) co_return;
  if (received.refusal) fail(*received.refusal);
  const std::set<std::string> unprocessed =
      unprocessed_writes(received.body, call_.context, writes);
  if (!unprocessed.empty()) call_.note_throttling();
  sink_.count += std::erase_if(writes, [&](const batched_write& write) {
    if (unprocessed.contains(write.identity)) return false;
    if (returns_stored_ && write.kind == write_kind::put && write.written) {
      sink_.accept({.slot = write.position,
                    .entity = write.entity,
                    .written = write.written.get(),
                    .stamps = &write.stamps});
    }
    return true;
  });
}

task<> bulk_writer::write_batch(std::vector<batched_write> writes, std::optional<error> failure) {
  const auto round = [&] { return send_batch(writes); };
  const auto left = [&] { return writes.size(); };
  if (!failure) failure = co_await persist(call_, round, left);
  if (!failure) co_return;
  for (const batched_write& write : writes)
    record_failure(write.kind, write.entity, write.position, *failure);
  // A batch fails as a whole only when the table or the network does.
  stopped_ = true;
}

task<> bulk_writer::write_alone(write_planner& planner, std::size_t position) {
  const write_spec& spec = planner.spec();
  std::size_t undone = 1;
  const auto round = [&]() -> task<> {
    co_await run_planned_write(call_, planner,
                               returns_stored_ ? returning_in_group(spec) : returning::nothing,
                               position, sink_);
    ++sink_.count;
    undone = 0;
  };
  const auto left = [&] { return undone; };
  const std::optional<error> failure = co_await persist(call_, round, left);
  if (failure && failure->code() == errc::has_children && postpones_parents) {
    postponed_.push_back({spec, position, *failure});
  } else if (failure) {
    record_failure(spec.kind, spec.address.entity, position, *failure);
  }
}

/// Each pass goes the other way than the one before, so a chain in either order takes two at most.
task<> bulk_writer::erase_postponed() {
  for (bool has_progressed = true; has_progressed && !stopped_ && !postponed_.empty();) {
    const std::vector<postponed_erase> pass = std::exchange(postponed_, {});
    for (const postponed_erase& one : pass | std::views::reverse) {
      write_planner planner(one.spec, call_.world.now());
      co_await write_alone(planner, one.position);
    }
    has_progressed = postponed_.size() < pass.size();
  }
  for (const postponed_erase& one : postponed_)
    record_failure(one.spec.kind, one.spec.address.entity, one.position, one.failure);
}

task<> bulk_writer::write_together(write_group group, std::optional<error> failure) {
  std::size_t undone = group.planners.size();
  bool goes_one_by_one = !failure && undone == 1;
  if (!failure && undone > 1) {
    renumbering_sink results(returns_stored_ ? &sink_ : nullptr, group.positions);
    const auto round = [&]() -> task<> {
      co_await run_planned_transaction(call_, group.planners, results);
      sink_.count += std::exchange(undone, 0);
    };
    const auto left = [&] { return undone; };
    failure = co_await persist(call_, round, left);
    // The failure of one write, or a transaction that is too large, must not keep the others back.
    goes_one_by_one = failure && failure->code() != errc::outcome_unknown &&
                      failure->code() != errc::result_unavailable &&
                      (is_about_one_item(failure->code()) || failure->code() == errc::rejected);
  }
  for (std::size_t i = 0; i < undone; ++i) {
    const write_spec& spec = group.planners[i].spec();
    if (goes_one_by_one) {
      co_await write_alone(group.planners[i], group.positions[i]);
    } else {
      record_failure(spec.kind, spec.address.entity, group.positions[i], failure.value());
    }
  }
}

task<> bulk_writer::finish_all_begun() {
  co_await flush_group();
  co_await flush();
  while (!jobs_.empty()) co_await finish_oldest();
}

task<> bulk_writer::finish(bool has_more) {
  co_await finish_all_begun();
  co_await erase_postponed();
  if (unfinished_.empty()) co_return;
  std::ranges::stable_sort(unfinished_, {}, &unfinished_command::index);
  error failure(errc::incomplete,
                concat(std::to_string(sink_.count), " done, ", std::to_string(unfinished_.size()),
                       " failed", has_more ? ", and the rest not tried" : "",
                       "; the first failure is ", unfinished_.front().error.message()));
  if (has_more) details_of(failure).stopped_at = taken_;
  details_of(failure).unfinished = std::move(unfinished_);
  details_of(failure).partial = sink_.take_partial();
  fail(std::move(failure));
}

}  // namespace monotable::detail
