#include "cli/backup_commands.hpp"

#include <fmt/core.h>

#include "cli/audit_commands.hpp"
#include "cli/commands.hpp"
#include "cli/migrate_commands.hpp"
#include "monotable/detail/schema/schema_rules.hpp"
#include "operation/fan_out.hpp"
#include "toolkit/operate/backup/backup.hpp"
#include "toolkit/operate/backup/restore.hpp"
#include "toolkit/operate/live_table/table_changes.hpp"
#include "toolkit/operate/rewrite/patience.hpp"
#include "value/attempt.hpp"
#include "versions/schema_head.hpp"

namespace monotable::cli {
namespace {

struct copy_options {
  table_place to;
  std::size_t segments = 4;
};

/// What is not said of the destination is as for the source, unless it is named whole.
table_place destination_of(const table_place& source, table_place to) {
  const bool is_elsewhere = !to.endpoint.empty() || !to.profile.empty() || !to.region.empty();
  if (!to.environment.empty() || !to.local_file.empty()) return to;
  if (to.table.empty() && !is_elsewhere)
    fail(errc::invalid_command,
         "name the destination, with --to-env, --to-table, --to-local or the like");
  if (!is_elsewhere) to.local_file = source.local_file;
  for (const auto part :
       {&table_place::table, &table_place::endpoint, &table_place::profile, &table_place::region}) {
    if ((to.*part).empty()) to.*part = source.*part;
  }
  return to;
}

outcome run_copy(workspace& work, const copy_options& given) {
  global_options other = work.given;
  static_cast<table_place&>(other) = destination_of(work.given, given.to);
  workspace destination(other, work);
  data::job copying = destination.start_job(true);
  operate::raw_table source(*work.whole_table(), *work.schema().home, copying);
  return run_restore(destination, *operate::feed_from_table(source, given.segments), copying);
}

/// DynamoDB would delete restored items by an attribute that the schema gives no such meaning.
void ask_about_expiry(workspace& work, const operate::item_feed& source) {
  // A restore does not need the permission to read this setting.
  const result<std::string> live = attempt([&work] {
    return work.perform("describe_time_to_live", [&work](session& call) {
      return operate::live_expiry_attribute(call, *work.schema().home);
    });
  });
  if (!live && live.error().code() != errc::access_denied) fail(live.error());
  if (!live || live->empty()) return;
  const auto record = source.records.schema(*work.schema().home);
  if (const std::string field = record ? record->lasting_field_in(*live) : ""; !field.empty()) {
    work.require_yes(concat("The destination's time to live is on ", *live,
                            ", where the source has ", field,
                            ", so DynamoDB may delete restored items. Restore all the same?"));
  }
  if (*live == expiry_attribute_of(*work.schema().home, work.schema().specs())) return;
  work.require_yes(concat("The destination's time to live is on ", *live,
                          ", and the schema's is not, so DynamoDB may delete restored items; "
                          "`table apply` changes that. Restore all the same?"));
}

void settle_restored(workspace& work, const operate::item_feed& source) {
  const table& home = *work.schema().home;
  const auto record = source.records.schema(home);
  if (!record || !record->tree()->has_links()) return;
  discarding_sink settled;
  work.perform("settle", [&](session& call) {
    return operate::patiently(call, [&] { return run_settle(call, home, settled); });
  });
}

}  // namespace

outcome run_backup(workspace& work, const std::string& path, std::size_t segments) {
  const schema_file& schema = work.schema();
  data::job exporting = work.start_job(true);
  operate::raw_table table(*work.whole_table(), *schema.home, exporting);
  const std::unique_ptr<operate::item_feed> source = operate::feed_from_table(table, segments);
  const operate::item_scope scope(schema, source->records, work.given.tenant);
  const std::size_t count = write_backup(*source, scope, *schema.home,
                                         *open_output_folder(path, work.aws_options()), exporting);
  report(fmt::format("Exported {} to {} ({})", count_of(count, "stored item"), path,
                     work.meter.totals(count, exporting.used)));
  if (source->records.has_unfinished_migration())
    report(
        "A migration is unfinished. If it has a C++ step that must run once, it cannot be finished "
        "after a restore.");
  return outcome::success;
}

outcome run_restore(workspace& work, operate::item_feed& source, data::job& restoring) {
  const schema_file& schema = work.schema();
  if (source.tenant && work.given.tenant && source.tenant != work.given.tenant)
    fail(errc::wrong_tenant, concat("the backup has only the tenant ", *source.tenant));
  const operate::item_scope scope(schema, source.records,
                                  source.tenant ? source.tenant : work.given.tenant);
  operate::raw_table destination(*work.whole_table(), *schema.home, restoring);
  operate::restore writing(source, scope, destination);
  if (work.given.dry_run) {
    report(concat(
        "The table ", work.table_name(),
        writing.resumes() ? " would get the rest of these items." : " would take these items."));
    return outcome::success;
  }
  work.require_yes_if_protected("Restore into it?");
  ask_about_expiry(work, source);
  if (writing.resumes()) report("Going on from an earlier run.");

  const auto allow_erasing = [&work](std::size_t count) {
    work.require_yes_to_table(concat("The destination has ", count_of(count, "stored item"),
                                     " that the source does not have. Delete them?"));
  };
  if (const result<void> ran = attempt([&] { writing.run(allow_erasing); }); !ran) {
    if (writing.has_begun()) {
      report(concat("The table ", work.table_name(), " is not whole yet. ",
                    can_hold_record(*schema.home) ? "Run this again to go on."
                                                  : "Delete it, and start again."));
    }
    fail(ran.error());
  }
  report(fmt::format("The table {} has {} ({})", work.table_name(),
                     count_of(writing.count(), "stored item"),
                     work.meter.totals(writing.count(), restoring.used)));

  const result<bool> has_drift = attempt([&] {
    settle_restored(work, source);
    // An audit judges by the schema file, which the items do not match yet.
    if (has_migration_to_run(work)) {
      report(
          "A migration is pending or unfinished there, so nothing is audited yet. Run `migrate "
          "up`, and then `audit`.");
      return false;
    }
    return audit_shows_drift(work, [&scope](const item& stored) { return scope.holds(stored); });
  });
  if (!has_drift) {
    report(
        "All items are there, but they are not checked. Run `settle` and `audit` on the "
        "destination.");
    fail(has_drift.error());
  }
  if (!*has_drift) return outcome::success;
  fail(errc::incomplete,
       "all items are there, but they have drifted: the source had these findings, or was written "
       "while it was read. Run `audit --repair` on the destination");
}

void add_backup_commands(command_line& line) {
  auto& options = line.keep<copy_options>();
  auto& copy = line.add(
      "copy", "Copy every item as it is stored to an empty table, which the --to options name",
      "  monotable --env prod copy --to-env staging --capacity 500\n"
      "  monotable --env prod --tenant acme copy --to-local acme.db",
      with(options, run_copy));
  add_place(copy, "--to-", options.to);
  add_segments(copy, options.segments);
  add_capacity(copy, line.given);
  add_yes(copy, line.given);
}

}  // namespace monotable::cli
