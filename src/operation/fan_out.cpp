#include "operation/fan_out.hpp"

#include <algorithm>
#include <limits>

#include "monotable/detail/schema/link_rules.hpp"
#include "operation/bulk_writer.hpp"
#include "operation/fetch.hpp"
#include "operation/read.hpp"
#include "request/contribution.hpp"
#include "request/item_key.hpp"
#include "schema/ledger.hpp"
#include "value/attempt.hpp"
#include "value/text.hpp"
#include "versions/item_conversion.hpp"

namespace monotable::detail {
namespace {

constexpr std::size_t children_in_a_page = 200;
/// The waits between these come to about three seconds.
constexpr int most_idle_passes = 8;
constexpr std::size_t most_fan_outs_at_once = 16;

class item_collector final : public result_sink {
 public:
  void accept(const delivery& found) override { items.push_back(found.stored.to_item()); }

  std::vector<item> items;
};

/// Counts one fan-out as running, however it ends.
class running_fan_out {
 public:
  explicit running_fan_out(session& call) : call_(call) { ++call_.fan_outs_running; }
  running_fan_out(const running_fan_out&) = delete;
  running_fan_out& operator=(const running_fan_out&) = delete;
  ~running_fan_out() { --call_.fan_outs_running; }

 private:
  session& call_;
};

class fan_out {
 public:
  fan_out(session& call, work_note note) : call_(call), note_(std::move(note)), running_(call) {}

  task<bool> run() {
    for (int idle_passes = 0; idle_passes < most_idle_passes;) {
      co_await read_parent();
      const std::vector<child_link> due = links_due();
      // An erase that arrived very late may find that its link has stopped cascading.
      const auto refuses = [](const child_link& one) {
        return one.link.spec->rule == on_delete::refuse;
      };
      if (is_erased() && std::ranges::any_of(due, refuses)) break;
      if (due.empty()) {
        const bool is_closed = co_await close();
        if (is_closed) co_return true;
      }
      if (!due.empty() && call_.fan_out_left == 0) break;
      std::size_t changed = 0;
      for (const child_link& children : due) changed += co_await reach(children);
      idle_passes = changed > 0 ? 0 : idle_passes + 1;
      if (changed == 0) co_await wait(call_, doubled_delay(transient_base / 2, idle_passes - 1));
    }
    co_return false;
  }

 private:
  [[nodiscard]] const table& home() const { return *note_.home; }
  [[nodiscard]] bool is_erased() const { return stored_ && is_remnant(value_reader(*stored_)); }

  task<> read_parent() {
    const std::vector<wanted_item> wanted{{&home(), note_.subject}};
    const fetch_options options{.consistent = true};
    const fetched_items fetched = co_await fetch_items(call_, wanted, options);
    schema_leases leases(call_);
    leases.add(home());
    co_await leases.renew();
    record_ = leases.record_of(home());
    parent_ = nullptr;
    stored_.reset();
    if (!fetched.items.front() || !record_) co_return;

    table_ = {record_->tree().get(), record_->head().current};
    stored_ = fetched.items.front()->to_item();
    if (is_erased()) parent_ = &table_.at(table_.entity_named(entity_of_remnant(*stored_))).model();
    for (const lineage& entity : table_.tree->lineages()) {
      const entity_version* version = entity.version_of(*fetched.items.front());
      if (version == nullptr) continue;
      parent_ = &table_.at(entity).model();
      stored_ = convert_item(*stored_, *version, table_.at(entity), {.is_view = true});
      break;
    }
  }

  /// The links by which some children are still to be changed.
  [[nodiscard]] std::vector<child_link> links_due() const {
    std::vector<child_link> due;
    if (parent_ == nullptr) return due;
    for (const child_link& children : links_to(table_, *parent_)) {
      const link_spec& link = *children.link.spec;
      const bool is_due =
          is_erased()
              ? amount_in(stored_.value(), children_entry(children.child.spec.name, link.name)) > 0
              : has_stale_copies(children, *parent_, stored_.value());
      if (is_due) due.push_back(children);
    }
    return due;
  }

  /// Deletes the note, and any remnant. False if the remnant has changed since it was read.
  task<bool> close() {
    if (!is_erased()) {
      // A refusal means that a later write has left its own note, and sees to that.
      if (!note_.token.empty()) {
        co_await send(call_, "DeleteItem",
                      single_write_body(call_.context, erase_note(note_), returning::nothing, {}),
                      effect::repeatable_write);
      }
      co_return true;
    }
    const std::vector<write_action> actions{
        {.what = write_action::verb::erase,
         .home = &home(),
         .key = note_.subject,
         .guard =
             path(mark_attribute) == remnant_mark && is_as_in(stored_.value(), path(ledger_stamp))},
        erase_note({&home(), note_.subject})};
    const response received =
        co_await send(call_, "TransactWriteItems", transaction_body(call_.context, actions),
                      effect::repeatable_write);
    co_return !received.refusal;
  }

  [[nodiscard]] read_spec query_of(const child_link& children) const {
    const pattern_route route =
        route_to_children(children.child.spec, *children.link.spec, parent_->spec);
    const entity_model* const child = &children.child;
    read_spec query = query_along({}, route, {&child, 1}, key_values_of(*parent_, stored_.value()));
    query.consistent = route.index.empty() || child->home().index_named(route.index).is_local();
    query.keys_only = true;
    return query;
  }

  /// Nothing if the item is not a child that needs a change. The command fails its condition if the
  /// item has got another parent by then.
  [[nodiscard]] std::optional<write_spec> command_for(const child_link& children,
                                                      const item& stored) const {
    const entity_model& child = children.child;
    const link_model& link = children.link;
    const entity_version* version = children.entity.version_of(value_reader(stored));
    if (version == nullptr) return std::nullopt;
    const item view = convert_item(stored, *version, table_.at(children.entity),
                                   {.is_view = true, .skips_faults = true});
    const std::optional<contribution> added = contribution_of(table_, child, link, view);
    if (!added || added->key != note_.subject) return std::nullopt;

    write_spec command = write_of(write_kind::rewrite, returning::nothing, {&child, {}});
    command.address.key = table_key_of(home(), stored);
    if (!is_erased()) {
      const list values = values_to_copy(link, *parent_, stored_.value());
      const std::string right = copies_entry(child.spec.name, link.spec->name, values);
      return added->amounts.contains(right) ? std::nullopt : std::optional(command);
    }
    command.kind = link.spec->rule == on_delete::clear ? write_kind::update : write_kind::erase;
    command.address.parts = key_values_of(child, view);
    const item fields = read_fields(child, value_reader(view), link.by);
    for (const field_model* field : link.by) {
      const path place(field->name);
      if (!field->in_primary_key)
        command.when = command.when && place == *find(fields, field->name);
      if (command.kind == write_kind::update && field->optional && field->default_value.empty())
        command.changes.remove(place);
    }
    return command;
  }

  /// Makes one pass over the children, and returns how many it changed.
  task<std::size_t> reach(const child_link& children) {
    read_spec query = query_of(children);
    query.limit = children_in_a_page;
    discarding_sink done;
    const raw_parameters none;
    bulk_writer writer(call_, {}, none, false, done);
    writer.skips_unmet_conditions = true;
    do {
      item_collector found;
      co_await run_read(call_, query, found);
      query.cursor = found.cursor;
      std::vector<wanted_item> wanted;
      wanted.reserve(found.items.size());
      for (const item& entry : found.items)
        wanted.push_back({&home(), table_key_of(home(), entry)});
      const fetch_options options{.consistent = true};
      const fetched_items fetched = co_await fetch_items(call_, wanted, options);
      for (const std::optional<value_reader>& child : fetched.items) {
        if (!child || call_.fan_out_left == 0) continue;
        const item stored = child->to_item();
        const std::optional<write_spec> command = command_for(children, stored);
        if (!command) continue;
        --call_.fan_out_left;
        co_await writer.add(*command, &stored);
      }
    } while (!query.cursor.empty() && call_.fan_out_left > 0 && !writer.has_stopped());
    try {
      co_await writer.finish(false);
    } catch (const exception& failure) {
      // The ledger will show what became of a write whose reply was lost.
      const auto is_lost = [](const unfinished_command& one) {
        return one.error.code() == errc::outcome_unknown;
      };
      if (!std::ranges::all_of(failure.error().unfinished(), is_lost)) throw;
    }
    co_return done.count;
  }

  session& call_;
  work_note note_;
  running_fan_out running_;
  std::shared_ptr<const schema_record> record_;
  table_version table_;
  /// The parent's entity, and its remnant or its item, both in the table's version.
  const entity_model* parent_ = nullptr;
  std::optional<item> stored_;
};

task<> try_work(session& call, work_note note) {
  bool is_finished = false;
  try {
    is_finished = co_await finish_work(call, std::move(note));
  } catch (const exception&) {
    is_finished = false;
  }
  if (!is_finished) ++call.used.unsettled;
}

task<std::vector<work_note>> read_notes(session& call, const table& home, std::size_t partition) {
  constexpr std::size_t notes_at_once = 1000;
  read_spec query;
  query.home = &home;
  query.sources.emplace_back();
  query.untyped_key = path(home.key().attributes[0].name) == work_partition_key(home, partition);
  query.consistent = true;
  query.limit = notes_at_once;
  std::vector<work_note> notes;
  do {
    item_collector found;
    co_await run_read(call, query, found);
    query.cursor = found.cursor;
    for (const item& stored : found.items) notes.push_back(note_from(home, stored));
  } while (!query.cursor.empty());
  co_return notes;
}

}  // namespace

task<bool> finish_work(session& call, work_note note) {
  fan_out work(call, std::move(note));
  co_return co_await work.run();
}

task<> finish_work_of(session& call, std::span<const write_plan> plans) {
  std::vector<task<>> running;
  for (const write_plan& plan : plans) {
    if (!plan.work_left) continue;
    running.push_back(try_work(call, *plan.work_left));
    if (call.fan_outs_running > most_fan_outs_at_once) co_await running.back();
  }
  for (const task<>& one : running) co_await one;
}

task<> run_settle(session& call, const table& home, result_sink& sink) {
  if (!can_hold_record(home) || home.key().attributes.size() < 2) co_return;
  call.fan_out_left = std::numeric_limits<std::size_t>::max();
  // The work of one note can leave others, in partitions that have been read already.
  for (bool is_last_round = false;;) {
    const std::size_t unsettled = call.used.unsettled;
    std::vector<task<std::vector<work_note>>> reads;
    reads.reserve(work_partitions);
    for (std::size_t partition = 0; partition < work_partitions; ++partition)
      reads.push_back(read_notes(call, home, partition));
    std::vector<work_note> notes;
    for (const auto& read : reads) notes.append_range(co_await read);

    std::vector<std::string> reasons;
    for (const work_note& note : notes) {
      std::string reason =
          "its ledger counts children that cannot be found; `audit --repair` counts them again";
      try {
        const bool is_finished = co_await finish_work(call, note);
        if (is_finished) reason.clear();
      } catch (const exception& failure) {
        if (failure.error().code() != errc::incomplete &&
            failure.error().code() != errc::decode_failed)
          throw;
        reason = failure.error().message();
      }
      if (reason.empty()) {
        ++sink.count;
      } else {
        reasons.push_back(concat(to_string(note.subject), ": ", reason));
      }
    }
    const bool has_left_notes = std::exchange(call.used.unsettled, unsettled) > unsettled;
    if (has_left_notes && !std::exchange(is_last_round, reasons.size() == notes.size())) continue;
    if (reasons.empty()) co_return;
    fail(errc::incomplete, concat("the work of ", std::to_string(reasons.size()),
                                  " items is left, and the first is ", reasons.front()));
  }
}

}  // namespace monotable::detail
