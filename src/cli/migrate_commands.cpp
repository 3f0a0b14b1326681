#include "cli/migrate_commands.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "cli/commands.hpp"
#include "toolkit/design/analysis/bill.hpp"
#include "toolkit/operate/migrate/migration_set.hpp"
#include "toolkit/operate/migrate/plan_files.hpp"
#include "toolkit/operate/migrate/record_store.hpp"
#include "toolkit/support/files/files.hpp"
#include "toolkit/support/text/enum_words.hpp"
#include "toolkit/support/text/field_output.hpp"
#include "versions/seen_migrations.hpp"

namespace monotable::cli {
namespace {

struct migrate_arguments {
  std::string folder, old_schema, name;
  operate::plan_choices choices;
  migration_options options;
  double lease_seconds = std::chrono::duration<double>(options.lease).count();
};

std::string migration_folder(const workspace& work, const migrate_arguments& given) {
  return given.folder.empty() ? operate::migration_folder_beside(work.given.schema) : given.folder;
}

operate::migration_set migrations_of(workspace& work, const migrate_arguments& given) {
  operate::migration_set all({work.schema().home, work.schema().entities});
  // A project whose migrations are all in C++ has no folder, and still has a history.
  if (const std::string folder = migration_folder(work, given);
      !given.folder.empty() || std::filesystem::exists(folder))
    all.add_folder(folder);
  return all;
}

auto executor_of(workspace& work) {
  return [&work](const procedure& one) { work.execute(one); };
}

std::set<std::string> migrations_begun(workspace& work, const operate::migration_set& all) {
  std::set<std::string> names;
  if (!can_hold_record(*work.schema().home)) return names;
  for (const migration_status& one : all.status(executor_of(work))) {
    if (one.is != migration_status::state::pending) names.insert(one.name);
  }
  return names;
}

outcome run_migrate_plan(workspace& work, const migrate_arguments& given) {
  const std::string folder = migration_folder(work, given);
  const operate::planned_files planned =
      plan_files(given.old_schema, work.given.schema, folder, given.name, given.choices);
  if (!work.given.dry_run) write_files(planned.prepare());
  for (const auto& [path, text] : planned.migrations)
    print(concat(heading("# " + printable(path)), "\n", text, "\n"));
  flush_output();
  if (planned.migrations.empty()) report("No stored item or index needs to change.");
  for (const std::string& note : planned.notes) report(note);
  return outcome::success;
}

void report_versions(const schema_record& record) {
  const version_tree& tree = *record.tree();
  std::vector<std::string> marks;
  for (const lineage& entity : tree.lineages()) {
    const entity_version& version = tree.at(entity, record.head().current);
    if (!version.mark.empty())
      marks.push_back(concat(version.model().spec.name, "=", version.mark));
  }
  report(printable(fmt::format("The table's schema is at version {}{}{}.", record.head().current,
                               marks.empty() ? "" : ", with the marks ", join(marks))));
}

outcome run_migrate_status(workspace& work, const migrate_arguments& given) {
  const auto all = migrations_of(work, given).status(executor_of(work));
  for (const auto& [name, is, detail] : all) {
    const std::string_view word = word_for(is);
    print(printable(work.wants_table()
                        ? fmt::format("{:<10}  {}  {}", word, name, detail)
                        : plain_json(nullptr,
                                     item{{"name", name}, {"state", word}, {"detail", detail}})) +
          "\n");
  }
  if (all.empty()) report("There are no migrations.");
  if (const auto record = schema_record_of(work)) report_versions(*record);
  const bool is_edited =
      std::ranges::count(all, migration_status::state::edited, &migration_status::is) > 0;
  return is_edited ? outcome::failure : outcome::success;
}

void report_end(workspace& work, const migration_report& done) {
  const std::string faults = done.faults > 0 ? fmt::format(", {} at fault", done.faults) : "";
  report(fmt::format("{} items read, {} {}{} ({})", done.scanned, done.changed,
                     work.given.dry_run ? "to change" : "changed", faults,
                     work.meter.totals(done.scanned, done.used)));
  if (!work.given.dry_run) return;
  const design::price_list prices;
  const double cost = ((done.used.read_units * prices.million_reads) +
                       (done.write_units_needed * prices.million_writes)) /
                      1e6;
  report(fmt::format("It would take about {} read and {} write units: ${:.4f} on demand in {}.",
                     done.used.read_units, done.write_units_needed, cost, prices.region));
}

migration_options options_of(workspace& work, const migrate_arguments& given) {
  migration_options options = given.options;
  options.dry_run = work.given.dry_run;
  options.units_per_second = work.given.capacity;
  options.lease = std::chrono::ceil<std::chrono::milliseconds>(
      std::chrono::duration<double>(given.lease_seconds));
  options.confirm = [&work](const std::string& name, const std::vector<std::string>& losses) {
    const std::string consequences = concat(name, " will ", join(losses, ", and "), ".");
    if (work.given.yes) report(printable(consequences));
    work.require_yes(concat(consequences, " Go on?"));
    return true;
  };
  options.on_start = [&work](const std::string& name, const std::vector<std::string>& steps) {
    report(concat(name, steps.empty() ? "" : ":\n  ", join(steps, "\n  ")));
    work.meter = {};
  };
  options.on_progress = [&work](const migration_report& so_far, std::string_view waiting_for) {
    if (waiting_for.empty()) {
      work.meter.update(fmt::format("read, {} changed", so_far.changed), so_far.scanned,
                        so_far.used);
    } else {
      work.meter.show(concat("Waiting for ", waiting_for));
    }
  };
  options.on_fault = [](const item& key, const error& fault) {
    report(printable(concat(plain_json(nullptr, key), ": ", fault.message())));
  };
  options.on_end = [&work](const migration_report& done) { report_end(work, done); };
  return options;
}

outcome run_migrate_up(workspace& work, const migrate_arguments& given) {
  work.require_yes_if_protected("Run its pending migrations?");
  const auto done = migrations_of(work, given).up(executor_of(work), options_of(work, given));
  if (done.empty()) {
    report("There is no migration to run.");
  } else if (!work.given.dry_run) {
    report(given.options.canary_percent < 100
               ? "The canary is done. Go on with `migrate up`, or back with `migrate down`."
               : concat("The table is at ", done.back().name, "."));
  }
  return outcome::success;
}

outcome run_migrate_down(workspace& work, const migrate_arguments& given) {
  work.require_yes_if_protected("Reverse its last migration?");
  const migration_report done =
      migrations_of(work, given).down(executor_of(work), options_of(work, given));
  if (!work.given.dry_run) report(concat(done.name, " is reversed."));
  return outcome::success;
}

void add_runner_options(CLI::App& command, command_line& line, migrate_arguments& to) {
  add_segments(command, to.options.segments);
  command
      .add_option("--concurrency", to.options.concurrency,
                  "How many writes to keep in flight; 64 by default")
      ->type_name("N")
      ->check(CLI::Range(1, 256).description(""));
  add_capacity(command, line.given);
  command
      .add_option("--lease", to.lease_seconds,
                  "How long the next runner waits if this one dies; 10 by default")
      ->type_name("SECONDS")
      ->check(CLI::Range(0.1, 3600.0).description(""));
  command.add_flag("--accept-edits", to.options.accepts_edits,
                   "Go on although a migration was edited or renamed after it ran");
  add_ignore_stack(command, to.options.ignores_stack);
  add_yes(command, line.given);
}

}  // namespace

bool has_migration_to_run(workspace& work) {
  if (!can_hold_record(*work.schema().home)) return false;
  return std::ranges::any_of(migrations_of(work, {}).status(executor_of(work)),
                             [](const migration_status& one) {
                               return one.is == migration_status::state::pending ||
                                      one.is == migration_status::state::unfinished;
                             });
}

table_history::table_history(workspace& work) : work_(work), all_(migrations_of(work, {})) {}

const std::set<std::string>& table_history::begun() {
  if (!begun_) begun_ = migrations_begun(work_, all_);
  return *begun_;
}

table_history::difference table_history::difference_from(const data::export_summary& exported,
                                                         const schema_record* record) {
  const std::set<std::string> own = seen_migrations(begun(), record, work_.schema().entities);
  std::vector<std::string> different;
  std::ranges::set_symmetric_difference(own, exported.migrations.value(),
                                        std::back_inserter(different));
  for (const auto& [name, checksum] : exported.checksums) {
    if (own.contains(name) && all_.is_edited(name, checksum))
      return {concat(name, " as it is now"), true};
  }
  for (const std::string& name : different) {
    if (all_.may_change_rows(name)) return {name, true};
  }
  return {different.empty() ? "" : different.back(), false};
}

bool table_history::has_changed_meaning() {
  return std::ranges::any_of(all_.changers_of_meaning(),
                             [this](const std::string& name) { return begun().contains(name); });
}

void check_repair_is_safe(workspace& work, bool has_record, bool deletes) {
  if (!can_hold_record(*work.schema().home)) return;
  const operate::migration_set all = migrations_of(work, {});
  for (const migration_status& one : all.status(executor_of(work))) {
    using enum migration_status::state;
    if (one.is == unfinished) {
      fail(errc::invalid_command,
           concat("nothing was changed, as the migration ", one.name,
                  " is unfinished; run `migrate up` or `migrate down` first"));
    }
    if (one.is == pending && deletes) {
      fail(errc::invalid_command,
           concat("nothing was changed, as the migration ", one.name,
                  " is pending and may mend the items that would be deleted; run it first"));
    }
  }
  // With no record to follow, the file is all that there is to go by.
  const std::string later =
      has_record ? "" : all.applied_beyond(executor_of(work), *work.schema().root);
  if (later.empty()) return;
  work.require_yes(
      concat("The table has had the migration ", later, ", and ", work.given.schema,
             " may be from before it. Go on, and put keys and claims as that schema has them?"));
}

std::shared_ptr<const schema_record> schema_record_of(workspace& work) {
  return work.perform("read_schema", [&work](session& call) {
    return operate::read_record(call, *work.schema().home);
  });
}

void start_schema_record(workspace& work) {
  if (!can_hold_record(*work.schema().home)) return;
  const std::size_t count =
      migrations_of(work, {}).start_empty_table(executor_of(work)).value_or(0);
  if (count > 0)
    report(concat("It is empty, so it starts after ", count_of(count, "migration"),
                  "; see `monotable migrate status`."));
}

void add_migrate_commands(command_line& line) {
  auto& to = line.keep<migrate_arguments>();
  line.add_group("migrate", "Change stored items while the application writes");
  auto& plan =
      line.add("migrate plan", "Write the migrations that lead from an older schema to this one",
               "  git show HEAD:monotable.yaml > old.yaml\n  monotable migrate plan old.yaml "
               "--rename Customer.name=full_name",
               with(to, run_migrate_plan));
  plan.add_option("old-schema", to.old_schema, "The schema that the table's items follow now")
      ->type_name("FILE")
      ->required();
  plan.add_option("--name", to.name, "What to call the migration")->type_name("WORDS");
  add_repeated(plan, "--rename", to.choices.renamed, "[ENTITY.]OLD=NEW",
               "This field, member or entity was renamed");
  add_repeated(plan, "--compute", to.choices.computed, "ENTITY.FIELD=FORMULA",
               "Compute this new field from others");
  add_repeated(plan, "--drop", to.choices.dropped, "ENTITY[.FIELD]",
               "This field or entity is to be deleted");

  auto& status =
      line.add("migrate status", "List the migrations; exit 1 if one was edited after it ran",
               "  monotable --table shop-prod migrate status", with(to, run_migrate_status));
  auto& up = line.add("migrate up", "Run or resume the pending migrations",
                      "  monotable migrate up --dry-run\n  monotable migrate up --canary 1\n  "
                      "monotable migrate up --capacity 500",
                      with(to, run_migrate_up));
  up.add_option("--to", to.options.up_to, "Stop after this migration")->type_name("NAME");
  up.add_option("--canary", to.options.canary_percent,
                "Change only this share of the items, in the next migration")
      ->type_name("PERCENT")
      ->check(CLI::Range(0.01, 100.0).description(""));
  auto& down = line.add("migrate down", "Reverse the last migration",
                        "  monotable migrate down --dry-run", with(to, run_migrate_down));
  for (CLI::App* command : {&up, &down}) add_runner_options(*command, line, to);
  for (CLI::App* command : {&plan, &status, &up, &down})
    command
        ->add_option("--migrations", to.folder,
                     "By default the folder `migrations` beside the schema")
        ->type_name("FOLDER");
}

}  // namespace monotable::cli
