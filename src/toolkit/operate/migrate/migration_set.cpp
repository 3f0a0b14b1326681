#include "toolkit/operate/migrate/migration_set.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "toolkit/operate/live_table/perform.hpp"
#include "toolkit/operate/migrate/consequences.hpp"
#include "toolkit/operate/migrate/migration_run.hpp"
#include "toolkit/operate/migrate/record_store.hpp"
#include "toolkit/operate/migrate/relationship_checks.hpp"
#include "toolkit/operate/migrate/under_lease.hpp"
#include "value/attempt.hpp"
#include "versions/shape_fit.hpp"

namespace monotable::toolkit::operate {
namespace {

using state = migration_status::state;

std::string progress_of(const unfinished_migration& begun) {
  const auto percent = [](std::size_t buckets) {
    return static_cast<double>(buckets) * 100 / all_buckets;
  };
  if (!begun.is_under_way() && begun.done > 0)
    return fmt::format("a canary of {}% is done", percent(begun.done));
  if (begun.way == direction::down) return "part way down";
  return begun.goal == all_buckets || !begun.is_under_way()
             ? "part way up"
             : fmt::format("part way through a canary of {}%", percent(begun.goal));
}

/// Tests whether a schema file, if there is one, means the same as `schema`.
auto is_same_schema_as(const yaml_node& schema) {
  return [meaning = meaning_of(schema)](const std::string& path) {
    return !path.empty() && yaml_file(path, "schema").meaning() == meaning;
  };
}

/// How far one schema is from another. Nothing if its code could not use the other's items.
std::optional<std::size_t> distance_between(const schema_view& own, const schema_view& other) {
  constexpr std::size_t lacking_entity = 100'000;
  std::size_t distance = 0;
  for (const entity_model* entity : own.entities) {
    const entity_model* same = other.counterpart(*entity);
    if (same == nullptr) {
      distance += lacking_entity;
      continue;
    }
    const shape_fit fit(*entity, *same);
    if (!fit.obstacle.empty()) return std::nullopt;
    distance += fit.distance;
  }
  for (const entity_model* entity : other.entities) {
    if (own.counterpart(*entity) == nullptr) distance += lacking_entity;
  }
  return distance;
}

/// A migration that is about to run, and what it will do to the schema record.
struct placed_migration {
  const known_migration* migration;
  const known_migration* previous;
  script steps;
  std::shared_ptr<const version_tree> tree{};
  version_span versions{};
};

void announce_and_confirm(const placed_migration& next, const migration_options& options) {
  const std::string& name = next.migration->name;
  const std::vector<std::string>& losses = next.steps.losses;
  if (options.on_start) options.on_start(name, next.steps.lines);
  if (!losses.empty() && !options.dry_run && !(options.confirm && options.confirm(name, losses)))
    fail(errc::invalid_command,
         concat(name, " was not run, as it needs a yes to ", join(losses, ", and to ")));
}

}  // namespace

void migration_set::add(known_migration migration) {
  if (named(migration.name) != nullptr)
    fail(errc::invalid_command, concat("two migrations are named ", migration.name));
  const auto order = [](const known_migration& one) {
    return std::pair(migration_number(one.name), std::string_view(one.name));
  };
  const auto place = std::ranges::upper_bound(known_, order(migration), {}, order);
  known_.insert(place, std::move(migration));
}

void migration_set::add_folder(const std::string& folder) {
  for (known_migration& migration : load_migrations(folder, current_)) add(std::move(migration));
}

const known_migration* migration_set::named(std::string_view name) const {
  const auto found = std::ranges::find(known_, name, &known_migration::name);
  return found != known_.end() ? &*found : nullptr;
}

history migration_set::read(executor execute) const {
  return perform(
      "migrate", [this](session& call) { return read_history(call, *current_.home); }, execute);
}

std::vector<migration_status> migration_set::status(executor execute) const {
  const history recorded = read(execute);
  const auto is_begun = [&](std::string_view name) {
    return recorded.unfinished && recorded.unfinished->name == name;
  };
  std::vector<migration_status> all;
  for (const applied_migration& applied : recorded.applied) {
    if (is_begun(applied.name)) continue;
    state is = state::unknown;
    if (const known_migration* known = named(applied.name))
      is = known->checksum == applied.checksum ? state::applied : state::edited;
    all.push_back({applied.name, is, applied.applied_at});
  }
  if (recorded.unfinished)
    all.push_back(
        {recorded.unfinished->name, state::unfinished, progress_of(*recorded.unfinished)});
  for (const known_migration& known : known_) {
    if (!recorded.has_applied(known.name) && !is_begun(known.name)) all.push_back({known.name});
  }
  return all;
}

std::string migration_set::applied_beyond(executor execute, const yaml_node& schema) const {
  const auto is_schema = is_same_schema_as(schema);
  const history recorded = read(execute);
  name_list names = names_in(recorded.applied, &applied_migration::name);
  if (recorded.unfinished) names.emplace_back(recorded.unfinished->name);
  for (const std::string_view name : names | std::views::reverse) {
    const known_migration* known = named(name);
    if (known != nullptr && is_schema(known->to_path)) break;
    if (known == nullptr || is_schema(known->from_path)) return std::string(name);
  }
  return {};
}

std::set<std::string> migration_set::changers_of_meaning() const {
  std::set<std::vector<std::string>> names_taken_later;
  std::set<std::string> changers;
  for (const known_migration& known : known_ | std::views::reverse) {
    // The schema of an old migration need not load any more.
    const result<script> steps = attempt([&] { return compile(known, direction::up); });
    if (steps && gives_name_another_meaning(*steps, names_taken_later)) changers.insert(known.name);
  }
  return changers;
}

bool migration_set::may_change_rows(std::string_view name) const {
  const known_migration* known = named(name);
  if (known == nullptr) return true;
  const result<bool> changes = attempt([&] {
    const script steps = compile(*known, direction::up);
    return std::ranges::any_of(steps.all_changes(), changes_rows);
  });
  return changes.value_or(true);
}

bool migration_set::is_edited(std::string_view name, std::string_view checksum) const {
  const known_migration* known = named(name);
  return known != nullptr && known->checksum != checksum;
}

bool migration_set::may_delete_or_run_code(std::string_view name) const {
  const known_migration* known = named(name);
  if (known == nullptr) return true;
  const result<script> steps = attempt([&] { return compile(*known, direction::up); });
  return !steps || !steps->deletions.empty() || !steps->code.empty();
}

/// Of schemas that are as near to the current one, the latest counts.
std::size_t migration_set::count_leading_to_current() const {
  std::size_t count = known_.size();
  std::optional<std::size_t> nearest;
  const auto consider = [&](const std::function<schema_view()>& schema, std::size_t applied) {
    // The schema of an old migration need not load any more.
    const auto distance = attempt([&] { return distance_between(current_, schema()); });
    if (!distance || !*distance || (nearest && *nearest <= **distance)) return;
    nearest = *distance;
    count = applied;
  };
  for (std::size_t end = known_.size(); end > 0; --end) {
    const known_migration& last = known_[end - 1];
    // Migrations that name no schema go with the one before them.
    std::size_t through = end;
    while (through < known_.size() && !known_[through].start) ++through;
    if (last.end) consider(last.end, through);
    if (last.start && last.end) consider(last.start, end - 1);
  }
  // The two files of a plan start from the same schema.
  while (count > 0 && count < known_.size() && !known_[count].from_path.empty() &&
         known_[count - 1].from_path == known_[count].from_path &&
         known_[count - 1].to_path == known_[count].to_path)
    --count;
  return count;
}

std::optional<std::size_t> migration_set::start_empty_table(executor execute) const {
  const std::size_t count = count_leading_to_current();
  std::vector<applied_migration> applied;
  for (const known_migration& known : std::span(known_).first(count))
    applied.push_back({known.name, known.checksum, {}});
  const auto start = [&](session& call) { return start_record(call, current_, applied); };
  return perform("migrate", start, execute) ? std::optional(count) : std::nullopt;
}

const applied_migration* migration_set::renamed_from(const known_migration& known,
                                                     const history& recorded) const {
  if (!known.has_own_checksum || recorded.has_applied(known.name)) return nullptr;
  const auto is_lost_twin = [&](const applied_migration& applied) {
    return applied.checksum == known.checksum && named(applied.name) == nullptr;
  };
  const auto found = std::ranges::find_if(recorded.applied, is_lost_twin);
  return found != recorded.applied.end() ? &*found : nullptr;
}

void migration_set::accept_edits(history& recorded) const {
  for (const known_migration& known : known_) {
    const applied_migration* twin = renamed_from(known, recorded);
    for (applied_migration& applied : recorded.applied) {
      if (&applied == twin) applied.name = known.name;
      if (applied.name == known.name) applied.checksum = known.checksum;
    }
    std::optional<unfinished_migration>& begun = recorded.unfinished;
    if (!begun || begun->name != known.name) continue;
    // One that can start over does so instead.
    const script steps = compile(known, begun->way);
    if (!steps.is_repeatable && (begun->version_after == 0 || !steps.code.empty()))
      begun->checksum = known.checksum;
  }
}

table_state migration_set::begin(executor execute, const migration_options& options) const {
  const bool is_share = options.canary_percent > 0 && options.canary_percent <= 100;
  if (!is_share || options.segments < 1 || options.segments > 64 ||
      options.lease < std::chrono::milliseconds(100)) {
    fail(errc::invalid_command,
         "a canary is above 0 and at most 100 percent, there are 1 to 64 segments, and a lease "
         "lasts at least 100 ms");
  }
  const table& home = *current_.home;
  const auto accept = [this](history& recorded) { accept_edits(recorded); };
  if (options.accepts_edits && !options.dry_run)
    perform(
        "migrate", [&](session& call) { return edit_history(call, home, options, accept); },
        execute);
  table_state state =
      perform("migrate", [&home](session& call) { return read_state(call, home); }, execute);
  if (options.accepts_edits) accept(state.recorded);

  for (const applied_migration& applied : state.recorded.applied) {
    const known_migration* known = named(applied.name);
    if (known == nullptr || known->checksum == applied.checksum) continue;
    fail(errc::invalid_schema,
         concat(applied.name, " was edited after it ran on ", applied.applied_at,
                "; undo the edit and add a new migration, or give --accept-edits"));
  }
  for (const known_migration& known : known_) {
    const applied_migration* twin = renamed_from(known, state.recorded);
    if (twin == nullptr) continue;
    fail(errc::invalid_schema,
         concat(known.name, " is the same as ", twin->name, ", which ran on ", twin->applied_at,
                " and has no file now; give the file its old name back, or give --accept-edits to "
                "record the new one"));
  }
  return state;
}

/// A migration that names no schema leads to the one that the next to name any starts from.
script migration_set::compile(const known_migration& migration, direction way) const {
  const auto later =
      std::span(known_).subspan(static_cast<std::size_t>(&migration - known_.data()) + 1);
  const auto names_start = [](const known_migration& one) { return bool{one.start}; };
  const auto next = std::ranges::find_if(later, names_start);
  const bool goes_by_next = !migration.start && !migration.end && next != later.end();
  return migration.compile(way, goes_by_next ? next->start() : current_);
}

std::vector<const known_migration*> migration_set::pending(const history& recorded,
                                                           const migration_options& options) const {
  std::vector<const known_migration*> all;
  const known_migration* begun = recorded.unfinished ? named(recorded.unfinished->name) : nullptr;
  const bool is_past_goal =
      begun != nullptr && !options.up_to.empty() && begun > named(options.up_to);
  if (begun != nullptr && !is_past_goal) all.push_back(begun);
  for (const known_migration& known : known_) {
    if (&known != begun && !recorded.has_applied(known.name)) all.push_back(&known);
    if (known.name == options.up_to) break;
  }
  if (options.canary_percent < 100 && !all.empty()) all = {all.front()};
  return all;
}

std::vector<migration_report> migration_set::run_all(executor execute, table_state state,
                                                     std::span<const known_migration* const> all,
                                                     direction way,
                                                     const migration_options& options) const {
  const auto job_of = [this, way](const placed_migration& one) -> migration_job {
    const direction back = way == direction::up ? direction::down : direction::up;
    return {*one.migration, one.steps, one.previous,
            [this, &one, back] { return compile(*one.migration, back); }};
  };
  // A fault in a later file, or a break in the chain, should show before anything is changed.
  std::vector<placed_migration> placed;
  for (const known_migration* migration : all) {
    const known_migration* previous = placed.empty() ? nullptr : placed.back().migration;
    for (const applied_migration& applied : state.recorded.applied) {
      if (placed.empty() && applied.name != migration->name) previous = named(applied.name);
    }
    placed_migration next{migration, previous, compile(*migration, way)};
    const std::optional<unfinished_migration>& begun = state.recorded.unfinished;
    const bool is_unmarked = begun && begun->version_after == 0;
    next.versions = place_job(state, job_of(next));
    next.tree = state.draft.tree();
    if (!is_unmarked) add_consequences(state.draft, next.steps);
    add_relationship_losses(next.steps, begun && begun->way != way);
    add_counter_losses(next.steps, *next.tree, next.versions);
    add_guessed_keys(next.steps, *next.tree, next.versions);
    state.draft.retirements.clear();
    state.draft.hazards.clear();
    state.version = next.versions.after;
    state.recorded.unfinished.reset();
    state.recorded.applied.push_back({migration->name, migration->checksum, {}});
    placed.push_back(std::move(next));
  }
  std::vector<migration_report> reports;
  for (const placed_migration& next : placed) {
    announce_and_confirm(next, options);
    const migration_job job = job_of(next);
    const auto start = [&](session& call) {
      return options.dry_run ? rehearse_migration(call, job, next.tree, next.versions, options)
                             : run_migration(call, job, options);
    };
    reports.push_back(perform("migrate", start, execute));
  }
  return reports;
}

std::vector<migration_report> migration_set::up(executor execute,
                                                const migration_options& options) const {
  if (!options.up_to.empty() && named(options.up_to) == nullptr)
    fail(errc::invalid_command,
         concat("there is no migration '", options.up_to, "'",
                suggestion(options.up_to, names_in(known_, &known_migration::name))));
  table_state state = begin(execute, options);
  const std::vector<const known_migration*> all = pending(state.recorded, options);
  const bool has_record = state.version != 0;
  const known_migration* last = nullptr;
  if (!state.recorded.applied.empty()) last = named(state.recorded.applied.back().name);
  if (!all.empty()) last = all.back();

  std::vector<migration_report> reports =
      run_all(execute, std::move(state), all, direction::up, options);
  if (has_record || options.dry_run) return reports;
  const schema_view reached = last != nullptr && last->end ? last->end() : current_;
  perform("migrate", [&](session& call) { return ensure_record(call, reached, options); }, execute);
  return reports;
}

migration_report migration_set::down(executor execute, const migration_options& options) const {
  table_state state = begin(execute, options);
  const history& recorded = state.recorded;
  if (!recorded.unfinished && recorded.applied.empty())
    fail(errc::not_found, "no migration has been run");
  const std::string& name =
      recorded.unfinished ? recorded.unfinished->name : recorded.applied.back().name;
  const known_migration* last = named(name);
  if (last == nullptr)
    fail(errc::not_found,
         concat("the last migration is ", name, ", which this program does not have"));
  return run_all(execute, std::move(state), {&last, 1}, direction::down, options).front();
}

}  // namespace monotable::toolkit::operate
