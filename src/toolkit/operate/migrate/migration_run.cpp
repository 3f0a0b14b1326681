#include "toolkit/operate/migrate/migration_run.hpp"

#include <algorithm>
#include <cmath>

#include "operation/fan_out.hpp"
#include "operation/keyring_access.hpp"
#include "operation/scan_segments.hpp"
#include "request/restore_mark.hpp"
#include "schema/keyring.hpp"
#include "toolkit/operate/migrate/checkpoint.hpp"
#include "toolkit/operate/migrate/head_phases.hpp"
#include "toolkit/operate/migrate/item_pass.hpp"
#include "toolkit/operate/migrate/record_store.hpp"
#include "toolkit/operate/migrate/under_lease.hpp"
#include "toolkit/operate/rewrite/claim_review.hpp"
#include "toolkit/operate/rewrite/patience.hpp"
#include "value/attempt.hpp"
#include "versions/relationship_fit.hpp"

namespace monotable::toolkit::operate {
namespace {

class migration_run {
 public:
  migration_run(session& call, const migration_job& job, const migration_options& options)
      : call_(call),
        job_(job),
        migration_(job.migration),
        steps_(job.steps),
        way_(job.steps.way),
        options_(options),
        home_(*steps_.target().home),
        lease_(call, home_, options.lease),
        report_{migration_.name} {}

  task<migration_report> run() {
    const task<> running = under_lease(lease_, options_, report_, [this] { return migrate(); });
    co_await running;
    co_return report_;
  }

  task<migration_report> rehearse(std::shared_ptr<const version_tree> tree, version_span versions) {
    history_ = co_await read_history(call_, home_);
    if (!is_wanted()) co_return report_;
    is_unmarked_ = is_unmarked(history_, migration_);
    tree_ = std::move(tree);
    versions_ = versions;
    head_.present = {versions.before, versions.after};
    co_await change_items(choose_buckets());
    co_return report_;
  }

 private:
  [[nodiscard]] item_steps per_item() const { return {steps_, *tree_, versions_, is_unmarked_}; }

  /// It is asked for before anything is announced, as clients will need it from then on.
  [[nodiscard]] bool needs_keyring() const {
    return std::ranges::any_of(steps_.changes, [](const entity_change& change) {
      return !change.of.former->encrypted.empty() || !change.of.entity->encrypted.empty();
    });
  }

  /// Whether an item may be looked at twice. With marks, only a step in C++ cannot tell.
  [[nodiscard]] bool is_repeatable(const script& steps) const {
    return steps.is_repeatable || (!is_unmarked_ && steps.code.empty());
  }

  /// Whether any item may be other than the target version has it.
  [[nodiscard]] bool has_items_behind() const {
    const std::size_t target = per_item().target();
    return std::ranges::any_of(tree_->lineages(), [&](const lineage& entity) {
      return per_item().rebuilds(entity) ||
             std::ranges::any_of(head_.present, [&](std::size_t version) {
               return tree_->at(entity, version).mark != tree_->at(entity, target).mark;
             });
    });
  }

  [[nodiscard]] bool is_wanted() const {
    if (history_.unfinished && history_.unfinished->name == migration_.name) return true;
    if (history_.unfinished && !options_.dry_run)
      fail(errc::invalid_command,
           concat(history_.unfinished->name,
                  " is unfinished; finish it, or reverse it with `migrate down`"));
    if (way_ == direction::up) return !history_.has_applied(migration_.name);
    return !history_.applied.empty() && history_.applied.back().name == migration_.name;
  }

  /// Sets what is done already and what is to do, and returns the last bucket to reach.
  std::size_t choose_buckets() {
    std::size_t goal = way_ == direction::up
                           ? static_cast<std::size_t>(std::ceil(options_.canary_percent * 100))
                           : all_buckets;
    const unfinished_migration fresh{migration_.name, migration_.checksum, way_};
    if (!history_.unfinished || history_.unfinished->name != migration_.name)
      history_.unfinished = fresh;
    unfinished_migration& state = *history_.unfinished;
    if (state.way != way_ || state.checksum != migration_.checksum) {
      const bool starts_over =
          is_repeatable(steps_) && (state.way == way_ || is_repeatable(job_.opposite()));
      if (!starts_over && state.checksum != migration_.checksum)
        fail(errc::invalid_schema, concat(migration_.name,
                                          " was edited after it began, and cannot start over; undo "
                                          "the edit, or give --accept-edits"));
      if (!starts_over && (state.is_under_way() || way_ == direction::up))
        fail(errc::invalid_command,
             concat(migration_.name,
                    " stopped part way, and cannot turn back until it has been run to its end"));
      // Only the items of a canary are changed back.
      if (!starts_over) goal = state.done;
      surplus_segments_ = state.segments;
      state = fresh;
    } else if (state.is_under_way() && way_ == direction::down) {
      goal = state.goal;
    } else if (state.goal > goal) {
      fail(errc::invalid_command, concat(migration_.name, " has already gone beyond this canary"));
    }
    if (!is_unmarked_) {
      state.version_before = versions_.before;
      state.version_after = versions_.after;
    }
    return goal;
  }

  task<> migrate() {
    const std::shared_ptr<const schema_record> record = co_await read_record(call_, home_);
    history_ = co_await read_history(call_, home_);
    if (!is_wanted()) co_return;
    const std::optional<item> restore_mark =
        co_await read_bookkeeping(call_, home_, restore_mark_name({}));
    if (restore_mark) fail_as_half_restored();
    if (needs_keyring()) co_await confirm_keyring(call_, home_);
    if (!steps_.reencrypted.empty() && !current_keyring().file().next.empty())
      fail(errc::invalid_command,
           "the keyring's new key is only staged, so `reencrypt` would not use it; run `keyring "
           "rotate` first");
    is_unmarked_ = is_unmarked(history_, migration_);
    table_state state{history_, record_draft(record ? record->tree() : nullptr, home_.name()),
                      record ? record->head().current : 0};
    versions_ = place_job(state, job_);
    tree_ = state.draft.tree();
    if (is_unmarked_) {
      head_.present = {versions_.before, versions_.after};
    } else if (record && record->tree()->described().front() == tree_->described().front()) {
      head_ = record->head();
    } else {
      const auto make = [this] { return first_head(call_, home_); };
      head_ = co_await patiently(call_, make);
    }
    if (way_ == direction::down && history_.unfinished && history_.unfinished->way == direction::up)
      co_await settle_before_turning_back();
    const std::size_t goal = choose_buckets();
    const bool is_canary = way_ == direction::up && goal < all_buckets;
    co_await check_table_may_change();
    if (!is_unmarked_) co_await open_target();
    co_await change_table(steps_.before_items, is_canary);
    co_await change_items(goal);
    if (!is_canary) co_await change_table(steps_.after_items, false);
    co_await finish(is_canary);
    // Its steps may have erased parents, or changed what their children copy.
    if (!is_canary) co_await settle();
  }

  task<> settle() {
    if (!tree_->has_links()) co_return;
    discarding_sink settled;
    const auto finish_notes = [&] { return run_settle(call_, home_, settled); };
    co_await patiently(call_, finish_notes);
  }

  /// No query finds the children while their keys are changing, so such work has to wait.
  task<> settle_before_turning_back() {
    try {
      co_await settle();
    } catch (const exception& failure) {
      const errc code = failure.error().code();
      if (code != errc::index_not_ready && code != errc::incomplete) throw;
      fail(errc::index_not_ready,
           concat(migration_.name,
                  " was not reversed, as a cascade or copy is waiting for it to end; "
                  "mend any items that are at fault, finish it with `migrate up`, and then reverse "
                  "it"));
    }
  }

  task<> open_target() {
    const auto save = [this] { return save_head(); };
    const auto report = [this](std::string_view what) { report_waiting(options_, report_, what); };
    head_phases phases(call_, head_, save, report);
    // A cascade needs its link, which the target may lack. By then no client starts such a one.
    const task<> opening = phases.open(per_item().target(), [this] { return settle(); });
    co_await opening;
    if (has_items_behind()) co_await phases.wait_for_clients("clients to write the new version");
  }

  task<> save_head() {
    std::vector<write_action> actions = record_writes(home_, head_, *tree_);
    actions.push_back(history_.put(home_));
    co_await lease_.commit(std::move(actions));
    call_.settings.schemas.forget(home_.name());
  }

  /// A restore leaves checkpoints behind, as they are positions in the scan of another table.
  task<bool> lacks_checkpoints() {
    if (!history_.unfinished.value().is_under_way()) co_return false;
    bulk_pacer pacer(call_, {});
    std::vector<wanted_item> first{{&home_, checkpoint(home_, 0, {}).key()}};
    const auto stored = co_await read_items(call_, pacer, std::move(first));
    if (stored.front()) co_return false;
    if (is_repeatable(steps_)) co_return true;
    fail(errc::incomplete,
         concat(migration_.name,
                " must change each item once, and this table does not say how far it had come; "
                "restore a backup from before or after it"));
  }

  task<> change_items(std::size_t goal) {
    unfinished_migration& state = history_.unfinished.value();
    const bool has_work = !steps_.code.empty() || !steps_.deletions.empty() ||
                          !steps_.released.empty() || has_items_behind();
    item_pass pass(call_, per_item(), is_repeatable(steps_), options_, lease_, report_);
    const auto begin = [this](std::vector<write_action> takings) {
      return save_history(std::move(takings));
    };
    while (has_work && state.done < goal) {
      const auto ask = [this] { return can_scan_in_segments(call_, home_); };
      const bool has_segments = co_await patiently(call_, ask);
      const bool is_restored = co_await lacks_checkpoints();
      const bool starts_over =
          is_restored || (!has_segments && state.segments > 1 && is_repeatable(steps_));
      const bool resumes = state.is_under_way() && !starts_over;
      if (!resumes) {
        surplus_segments_ = std::max(surplus_segments_, state.segments);
        state.goal = goal;
        state.segments = has_segments ? options_.segments : 1;
      }
      const task<> passing = pass.migrate_items(state, resumes, begin);
      co_await passing;
      if (report_.faults > 0) break;
      state.done = state.goal;
      surplus_segments_ = std::max(surplus_segments_, std::exchange(state.segments, 0));
    }
    const bool is_whole = way_ == direction::down || goal == all_buckets;
    if (!steps_.code.empty() && report_.faults == 0 && is_whole && has_items_behind()) {
      co_await save_history(std::vector<write_action>());
      co_await pass.catch_up_after_code();
    }
    if (report_.faults == 0 && is_whole && !options_.dry_run && starts_sequence())
      co_await pass.fault_repeated_numbers();
    report_.used = call_.used;
    if (options_.on_end) options_.on_end(report_);
    if (report_.faults > 0) {
      fail(errc::incomplete,
           concat(std::to_string(report_.faults), " items cannot be migrated by ", migration_.name,
                  "; mend them and run it again, or turn back with `migrate ",
                  way_ == direction::up ? "down" : "up", "`. The first is ", pass.first_fault()));
    }
    state.done = state.goal = goal;
  }

  /// Even a new field may have numbers already, from a formula or from another program.
  [[nodiscard]] bool starts_sequence() const {
    const table_version table{tree_.get(), per_item().target()};
    return std::ranges::any_of(tree_->lineages(), [&](const lineage& entity) {
      return std::ranges::any_of(head_.present, [&](std::size_t version) {
        const entity_version& from = tree_->at(entity, version);
        return has_numbers(earlier_numbers::none, table, from, table.at(entity)) ||
               has_numbers(earlier_numbers::taken_over, table, from, table.at(entity));
      });
    });
  }

  task<> finish(bool is_canary) {
    std::vector<write_action> record;
    if (!is_canary) {
      history_.unfinished.reset();
      std::erase_if(history_.applied,
                    [this](const applied_migration& one) { return one.name == migration_.name; });
      if (way_ == direction::up) {
        history_.applied.push_back({migration_.name, migration_.checksum,
                                    to_iso8601(call_.world.now()),
                                    is_unmarked_ ? 0 : versions_.before});
      }
      head_.present = {head_.current};
      if (!is_unmarked_) record = record_writes(home_, head_, *tree_);
    }
    co_await save_history(std::vector<write_action>(), std::move(record));
    call_.settings.schemas.forget(home_.name());
  }

  /// A refusal should come before anything is announced.
  task<> check_table_may_change() {
    std::vector<table_change> changes = steps_.before_items;
    changes.append_range(steps_.after_items);
    const auto check = [&] { return check_changes(call_, home_, changes, options_.ignores_stack); };
    if (!changes.empty()) co_await patiently(call_, check);
  }

  task<> change_table(std::vector<table_change> changes, bool is_canary) {
    if (is_canary)
      std::erase_if(changes, [](const table_change& change) { return change.destroys(); });
    if (changes.empty()) co_return;
    co_await lease_.check();
    const apply_options how{true, [this](const table_change& change) {
                              report_waiting(options_, report_, "DynamoDB to " + change.describe());
                            }};
    const auto apply = [&] { return apply_changes(call_, home_, changes, how); };
    co_await patiently(call_, apply);
  }

  /// `actions` has one for each checkpoint that is in use. The others go.
  task<> save_history(std::vector<write_action> actions) {
    return save_history(std::move(actions), {});
  }

  task<> save_history(std::vector<write_action> actions, std::vector<write_action> others) {
    if (options_.dry_run) co_return;
    for (std::size_t segment = actions.size(); segment < surplus_segments_; ++segment)
      actions.push_back(checkpoint(home_, segment, {}).erase());
    surplus_segments_ = 0;
    std::ranges::move(others, std::back_inserter(actions));
    actions.push_back(history_.put(home_));
    co_await lease_.commit(std::move(actions));
  }

  session& call_;
  const migration_job& job_;
  const known_migration& migration_;
  const script& steps_;
  direction way_;
  const migration_options& options_;
  const table& home_;
  lease lease_;
  history history_;
  std::shared_ptr<const version_tree> tree_;
  schema_head head_;
  version_span versions_;
  bool is_unmarked_ = false;
  /// How many checkpoints an earlier pass left in the table.
  std::size_t surplus_segments_ = 0;
  migration_report report_;
};

}  // namespace

task<migration_report> run_migration(session& call, const migration_job& job,
                                     const migration_options& options) {
  migration_run run(call, job, options);
  co_return co_await run.run();
}

task<migration_report> rehearse_migration(session& call, const migration_job& job,
                                          std::shared_ptr<const version_tree> tree,
                                          version_span versions, const migration_options& options) {
  migration_run run(call, job, options);
  co_return co_await run.rehearse(std::move(tree), versions);
}

}  // namespace monotable::toolkit::operate
