#include "operation/bulk_write.hpp"

#include <algorithm>
#include <deque>
#include <memory>
#include <set>
#include <unordered_set>
#include <utility>

#include "operation/bulk_pacer.hpp"
#include "operation/fetch.hpp"
#include "operation/read.hpp"
#include "operation/write.hpp"
#include "request/item_key.hpp"
#include "request/transaction_plan.hpp"
#include "value/attempt.hpp"
#include "value/text.hpp"

namespace monotable::detail {
namespace {

constexpr std::size_t max_batch_writes = 25;
constexpr std::size_t max_batch_bytes = 15'000'000;
constexpr std::size_t bytes_per_write_unit = 1024;

struct bulk_entry {
  bulk_entry(write_spec command, std::size_t index, timestamp now)
      : spec(std::move(command)),
        position(index),
        planner(spec, now),
        identity(identity_of(*spec.address.home, value_reader(planner.key()))) {}

  write_spec spec;
  std::size_t position;
  write_planner planner;
  std::string identity;
  /// Set when it can go in a BatchWriteItem.
  std::optional<write_plan> plan;
  /// A later write in the same batch is to the same item, and is sent in its place.
  bool superseded = false;
};
using entry_list = std::vector<std::unique_ptr<bulk_entry>>;

/// BatchWriteItem takes no conditions, so it serves only writes that have none.
bool may_be_batched(const write_spec& spec) {
  const entity_model* entity = spec.address.entity;
  return (spec.kind == write_kind::put || spec.kind == write_kind::erase) && spec.when.empty() &&
         !spec.once.wanted && spec.parameters.empty() &&
         (entity == nullptr || !entity->has_guards() || (!spec.whole && entity->uniques.empty()));
}

/// Whether the rest of the work could still succeed.
bool is_about_one_item(errc code) {
  return code <= errc::result_unavailable && code != errc::invalid_configuration;
}

std::string batch_body(const request_context& context, const entry_list& entries,
                       const raw_parameters& parameters) {
  std::set<std::string_view> tables;
  for (const auto& entry : entries) tables.insert(context.name_of(*entry->spec.address.home));
  json_writer out;
  out.open_object().key("RequestItems").open_object();
  for (const std::string_view name : tables) {
    out.key(name).open_array();
    for (const auto& entry : entries) {
      const write_action& action = entry->plan.value().action;
      if (entry->superseded || (tables.size() > 1 && context.name_of(*action.home) != name))
        continue;
      action.write_members(
          out.open_object()
              .key(action.what == write_action::verb::put ? "PutRequest" : "DeleteRequest")
              .open_object());
      out.close_object().close_object();
    }
    out.close_array();
  }
  return context.close(out.close_object(), parameters);
}

std::set<std::string> unprocessed_in(const json_document& reply, const request_context& context,
                                     const entry_list& entries) {
  std::set<const table*> tables;
  for (const auto& entry : entries) tables.insert(entry->spec.address.home);
  std::set<std::string> identities;
  for (const table* home : tables) {
    for (const json_node left :
         table_entry(reply["UnprocessedItems"], context.name_of(*home)).elements()) {
      const json_node put = left["PutRequest"];
      identities.insert(
          identity_of(*home, (put ? put["Item"] : left["DeleteRequest"]["Key"]).as_item()));
    }
  }
  return identities;
}

/// Takes writes one at a time, and keeps many requests in flight. Writes to one item keep their
/// order.
class bulk_writer {
 public:
  bulk_writer(session& call, const bulk_limits& limits, const raw_parameters& parameters,
              bool returns_stored, result_sink& sink)
      : call_(call),
        pacer_(call, limits),
        parameters_(parameters),
        returns_stored_(returns_stored),
        sink_(sink) {}

  [[nodiscard]] bool has_stopped() const { return stopped_; }
  void stop(error failure) {
    stopped_ = true;
    unfinished_.push_back({taken_, std::move(failure)});
  }

  task<> add(write_spec spec) {
    std::unique_ptr<bulk_entry> entry = prepare(std::move(spec));
    if (!entry) co_return;
    if (entry->plan) {
      for (const auto& earlier : batch_)
        earlier->superseded = earlier->superseded || earlier->identity == entry->identity;
    } else if (std::ranges::any_of(batch_, [&](const auto& earlier) {
                 return earlier->identity == entry->identity;
               })) {
      co_await flush();
    }
    while (in_flight_.contains(entry->identity)) co_await finish_oldest();
    if (!entry->plan) {
      entry_list alone;
      alone.push_back(std::move(entry));
      co_await launch(std::move(alone));
      co_return;
    }
    const std::size_t bytes = entry->plan->action.item_json.size();
    if (batch_bytes_ + bytes > max_batch_bytes) co_await flush();
    batch_bytes_ += bytes;
    batch_.push_back(std::move(entry));
    if (batch_.size() == max_batch_writes) co_await flush();
  }

  /// Throws `incomplete` unless every write was done. `has_more` says that input was left.
  task<> finish(bool has_more) {
    co_await flush();
    while (!jobs_.empty()) co_await finish_oldest();
    if (unfinished_.empty()) co_return;
    std::ranges::stable_sort(unfinished_, {}, &unfinished_command::index);
    error failure(errc::incomplete,
                  concat(std::to_string(sink_.count), " done, ", std::to_string(unfinished_.size()),
                         " failed", has_more ? ", and the rest not tried" : "",
                         "; the first failure is ", unfinished_.front().error.message()));
    if (has_more) failure.details().stopped_at = taken_;
    failure.details().unfinished = std::move(unfinished_);
    failure.details().partial = sink_.take_partial();
    fail(std::move(failure));
  }

 private:
  struct job {
    std::vector<std::string> identities;
    task<> running;
  };

  [[nodiscard]] returning returns_of(const bulk_entry& entry) const {
    return returns_stored_ ? returning_in_group(entry.spec) : returning::nothing;
  }

  void record_failure(const write_spec& spec, std::size_t position, const error& failure) {
    stopped_ = stopped_ || !is_about_one_item(failure.code());
    unfinished_.push_back({position, blamed(failure, spec, position)});
  }

  /// Null when the write is refused.
  std::unique_ptr<bulk_entry> prepare(write_spec spec) {
    const std::size_t position = taken_++;
    write_spec named;
    named.kind = spec.kind;
    named.address.entity = spec.address.entity;
    try {
      const timestamp now = call_.world.now();
      auto entry = std::make_unique<bulk_entry>(std::move(spec), position, now);
      if (may_be_batched(entry->spec)) entry->plan = entry->planner.plan(now, returning::nothing);
      if (entry->plan && !entry->plan->is_repeatable()) entry->plan.reset();
      return entry;
    } catch (const exception& failure) {
      record_failure(named, position, failure.error());
      return nullptr;
    }
  }

  task<> flush() {
    batch_bytes_ = 0;
    if (!batch_.empty()) co_await launch(std::exchange(batch_, {}));
  }

  task<> finish_oldest() {
    co_await jobs_.front().running;
    for (const std::string& identity : jobs_.front().identities) in_flight_.erase(identity);
    jobs_.pop_front();
    pacer_.finished_one();
  }

  task<> launch(entry_list entries) {
    while (jobs_.size() >= pacer_.width()) co_await finish_oldest();
    std::size_t units = 0;
    std::vector<std::string> identities;
    identities.reserve(entries.size());
    for (const auto& entry : entries) {
      units += 1 + (entry->plan ? entry->plan->action.item_size / bytes_per_write_unit : 0);
      identities.push_back(entry->identity);
      in_flight_.insert(entry->identity);
    }
    std::optional<error> failure;
    try {
      co_await pacer_.admit(static_cast<double>(units));
    } catch (const exception& interrupted) {
      failure = interrupted.error();
    }
    jobs_.push_back({std::move(identities), write_all(std::move(entries), std::move(failure))});
  }

  /// One request's worth. Removes the entries that it gets done.
  task<> write_once(entry_list& entries) {
    if (bulk_entry& only = *entries.front(); !only.plan) {
      co_await run_planned_write(call_, only.planner, returns_of(only), only.position, sink_);
      ++sink_.count;
      entries.clear();
      co_return;
    }
    const response received =
        co_await send(call_, "BatchWriteItem", batch_body(call_.context, entries, parameters_),
                      effect::repeatable_write);
    if (received.refusal) fail(*received.refusal);
    const std::set<std::string> unprocessed = unprocessed_in(received.body, call_.context, entries);
    call_.throttles += unprocessed.empty() ? 0U : 1U;
    sink_.count += std::erase_if(entries, [&](const std::unique_ptr<bulk_entry>& entry) {
      if (unprocessed.contains(entry->identity)) return false;
      if (returns_of(*entry) == returning::stored) {
        sink_.accept({.slot = entry->position,
                      .entity = entry->spec.address.entity,
                      .written = entry->planner.written(),
                      .stamps = &entry->plan.value().stamps});
      }
      return true;
    });
  }

  task<> write_all(entry_list entries, std::optional<error> failure) {
    try {
      for (resend_schedule schedule; !failure && !entries.empty();) {
        const std::size_t before = entries.size();
        try {
          co_await write_once(entries);
        } catch (const exception& refused) {
          // Bulk work outlasts throttling that a single call would give up on.
          if (refused.error().code() != errc::throttled) throw;
        }
        if (!entries.empty()) co_await wait(call_, schedule.after_round(entries.size() < before));
      }
    } catch (const exception& stopped) {
      failure = stopped.error();
    }
    for (const auto& entry : entries) record_failure(entry->spec, entry->position, failure.value());
    // A batch fails as a whole only when the table or the network does.
    stopped_ = stopped_ || (!entries.empty() && entries.front()->plan);
  }

  session& call_;
  bulk_pacer pacer_;
  const raw_parameters& parameters_;
  bool returns_stored_;
  result_sink& sink_;

  std::size_t taken_ = 0;
  bool stopped_ = false;
  entry_list batch_;
  std::size_t batch_bytes_ = 0;
  std::unordered_set<std::string> in_flight_;
  std::vector<unfinished_command> unfinished_;
  std::deque<job> jobs_;  // Last, as its tasks use the rest.
};

/// Turns the items that a query finds into commands that erase them.
class erase_collector final : public result_sink {
 public:
  void accept(const delivery& found) override {
    write_spec& erase = erases.emplace_back();
    const table& home = found.entity->home();
    erase.kind = write_kind::erase;
    erase.address = {home, extract_key(home.key(), found.stored)};
    erase.address.entity = found.entity;
  }

  std::vector<write_spec> erases;
};

}  // namespace

task<> run_bulk_write(session& call, const bulk_spec<write_spec>& bulk, result_sink& sink) {
  bulk_writer writer(call, bulk.limits, bulk.parameters, bulk.returns_stored, sink);
  const auto feed = bulk.open();
  bool has_more = true;
  while (has_more) {
    write_spec next;
    // The input may be a lazy read, which can fail too.
    const result<bool> fed = attempt([&] { return feed(next); });
    if (!fed) writer.stop(fed.error());
    has_more = fed.value_or(true);
    if (!has_more || writer.has_stopped()) break;
    co_await writer.add(std::move(next));
  }
  co_await writer.finish(has_more);
}

task<> run_erase_collection(session& call, const erase_collection_spec& collection,
                            result_sink& sink) {
  constexpr std::size_t items_per_round = 1000;
  read_spec query = collection.query;
  query.limit = items_per_round;
  query.consistent = query.index.empty();
  query.with_expired = true;
  query.keys_only = true;

  bulk_writer writer(call, collection.limits, collection.parameters, false, sink);
  bool has_more = true;
  while (has_more && !writer.has_stopped()) {
    erase_collector found;
    try {
      co_await run_read(call, query, found);
    } catch (const exception& failure) {
      if (query.cursor.empty()) throw;
      writer.stop(failure.error());
      break;
    }
    for (write_spec& erase : found.erases) co_await writer.add(std::move(erase));
    query.cursor = found.cursor;
    has_more = !query.cursor.empty();
  }
  co_await writer.finish(has_more);
}

}  // namespace monotable::detail
