#include "toolkit/operate/migrate/migration_job.hpp"

#include <algorithm>

#include "toolkit/operate/migrate/record_store.hpp"
#include "value/attempt.hpp"

namespace monotable::toolkit::operate {
namespace {

/// Whether the record is no more than a guess that `migrate up` made when it had nothing to run.
bool is_only_assumed(const table_state& state, const migration_job& job) {
  const version_tree& tree = *state.draft.tree();
  const auto is_assumed = [](const lineage& one) { return one.versions.front().is_assumed; };
  return tree.described().size() == 1 && std::ranges::all_of(tree.lineages(), is_assumed) &&
         state.recorded.applied.empty() && !state.recorded.unfinished && job.steps.has_start;
}

}  // namespace

bool is_unmarked(const history& recorded, const known_migration& migration) {
  return recorded.unfinished && recorded.unfinished->name == migration.name &&
         recorded.unfinished->version_after == 0;
}

task<table_state> read_state(session& call, const table& home) {
  history recorded = co_await read_history(call, home);
  const std::shared_ptr<const schema_record> record = co_await read_record(call, home);
  record_draft draft(record ? record->tree() : nullptr, home.name());
  co_return table_state{std::move(recorded), std::move(draft), record ? record->head().current : 0};
}

version_span place_job(table_state& state, const migration_job& job) {
  const known_migration& migration = job.migration;
  const script& steps = job.steps;
  const std::string_view table_name = steps.to.home->name();
  const std::optional<unfinished_migration>& begun = state.recorded.unfinished;
  if (is_unmarked(state.recorded, migration)) {
    state.draft = record_draft(nullptr, table_name);
    return publish_up(state.draft, 0, migration, steps, nullptr);
  }
  if (begun && begun->name == migration.name) {
    // An edited migration starts over. Items that it has reached go by way of its start.
    if (steps.way == direction::up && begun->checksum != migration.checksum)
      return publish_up(state.draft, begun->version_before, migration, steps, job.previous);
    return {begun->version_before, begun->version_after};
  }
  if (steps.way == direction::down) {
    const std::size_t before = state.recorded.applied.back().version_before;
    if (before != 0 && state.version != 0) return {before, state.version};
    return publish_down(state.draft, state.version, migration, steps, job.previous);
  }
  if (is_only_assumed(state, job)) {
    record_draft trial = state.draft;
    if (!attempt([&] { publish_up(trial, state.version, migration, steps, job.previous); })) {
      state.draft = record_draft(nullptr, table_name);
      state.version = 0;
    }
  }
  return publish_up(state.draft, state.version, migration, steps, job.previous);
}

}  // namespace monotable::toolkit::operate
