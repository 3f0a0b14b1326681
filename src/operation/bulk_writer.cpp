#include "operation/bulk_writer.hpp"

#include <algorithm>
#include <utility>

#include "monotable/dynamodb_json.hpp"
#include "operation/fetch.hpp"
#include "operation/late_writes.hpp"
#include "operation/write.hpp"
#include "request/item_key.hpp"
#include "request/transaction_plan.hpp"
#include "value/text.hpp"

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

}  // namespace

struct bulk_writer::guarded_write {
  guarded_write(write_spec command, std::size_t index, timestamp now)
      : spec(std::move(command)), position(index), planner(spec, now) {}

  write_spec spec;
  std::size_t position;
  write_planner planner;
};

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
  stopped_ = stopped_ || !is_about_one_item(failure.code());
  unfinished_.push_back({position, blamed(failure, kind, entity, position)});
}

task<> bulk_writer::add(const write_spec& spec) {
  const std::size_t position = taken_;
  ++taken_;
  std::optional<batched_write> write;
  try {
    leases_.add(spec.address.entity);
    // A batch checks its leases when it is sent, so they need only be fresh at the start of each.
    if (!leases_.are_known() || (batch_.empty() && !leases_.are_valid())) co_await renew_leases();
    const std::chrono::milliseconds correction = call_.world.clock_correction();
    write = batch_if_possible(spec, leases_.binding_of(spec.address.entity), call_.world.now(),
                              correction);
    if (!write) co_await add_guarded(spec, position);
  } catch (const exception& failure) {
    record_failure(spec.kind, spec.address.entity, position, failure.error());
  }
  if (!write) co_return;

  write->position = position;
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

task<> bulk_writer::add_guarded(const write_spec& spec, std::size_t position) {
  auto write = std::make_unique<guarded_write>(spec, position, call_.world.now());
  const std::string identity = identity_of(*spec.address.home, value_reader(write->planner.key()));
  if (std::ranges::find(batch_, identity, &batched_write::identity) != batch_.end())
    co_await flush();
  std::vector<std::size_t> items{hash_of(identity)};
  while (in_flight_.contains(items.front())) co_await finish_oldest();
  std::optional<error> failure = co_await admit(items, 1);
  jobs_.push_back({std::move(items), write_guarded(std::move(write), std::move(failure))});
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
    auto guarded =
        std::make_unique<guarded_write>(command_of(write), write.position, call_.world.now());
    const task<> writing = write_guarded(std::move(guarded), std::nullopt);
    co_await writing;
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
  if (!unprocessed.empty()) ++call_.throttles;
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

task<> bulk_writer::write_guarded(std::unique_ptr<guarded_write> write,
                                  std::optional<error> failure) {
  std::size_t undone = 1;
  const auto round = [&]() -> task<> {
    co_await run_planned_write(
        call_, write->planner,
        returns_stored_ ? returning_in_group(write->spec) : returning::nothing, write->position,
        sink_);
    ++sink_.count;
    undone = 0;
  };
  const auto left = [&] { return undone; };
  if (!failure) failure = co_await persist(call_, round, left);
  if (failure)
    record_failure(write->spec.kind, write->spec.address.entity, write->position, *failure);
}

task<> bulk_writer::finish(bool has_more) {
  co_await flush();
  while (!jobs_.empty()) co_await finish_oldest();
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
