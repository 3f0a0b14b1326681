#include "cli/commands.hpp"
#include "cli/migrate_commands.hpp"
#include "monotable/detail/schema/schema_rules.hpp"
#include "monotable/detail/typed/sinks.hpp"
#include "toolkit/operate/live_table/setting_requests.hpp"
#include "toolkit/operate/live_table/table_settings.hpp"

namespace monotable::cli {
namespace {

std::string_view declared_expiry(workspace& work) {
  return expiry_attribute_of(*work.schema().home, work.schema().specs());
}

/// Nothing if there is no table.
std::optional<operate::table_difference> settings_difference(workspace& work) {
  return work.perform("diff_table", [&](session& call) {
    return operate::diff_settings(call, *work.schema().home, work.schema().deployed);
  });
}

void make_changes(workspace& work, const std::vector<operate::table_change>& changes,
                  operate::apply_options options) {
  options.watch = [&work](const operate::table_change& change) {
    work.meter.show("Working to " + change.describe());
  };
  work.perform("apply_table", [&](session& call) {
    return apply_changes(call, *work.schema().home, changes, options);
  });
}

/// A table that is there already may be in use, so only `table apply` changes its settings.
void check_existing_settings(workspace& work) {
  const auto existing = settings_difference(work);
  if (!existing || existing->changes.empty()) return;
  std::vector<std::string> needed;
  needed.reserve(existing->changes.size());
  for (const operate::table_change& change : existing->changes) needed.push_back(change.describe());
  fail(errc::table_exists,
       concat("the table ", work.table_name(),
              " exists, with other settings than the schema's.\n`monotable table apply` would ",
              join(needed), "."));
}

/// Applies the settings that a new table or index could not be made with. Returns the notes.
std::vector<std::string> complete_settings(workspace& work) {
  operate::table_difference left = settings_difference(work).value_or(operate::table_difference());
  make_changes(work, left.changes, {.ignores_stack = true});
  return std::move(left.notes);
}

outcome run_table_create(workspace& work) {
  const table& home = *work.schema().home;
  const deployment& settings = work.schema().deployed;
  const bool has_settings = operate::states_table_settings(settings);
  if (has_settings && !work.given.dry_run) check_existing_settings(work);
  const table_spec command{&home, true, declared_expiry(work),
                           operate::creation_parameters(home, settings)};
  void_sink nothing;
  if (!work.run(&command, nothing)) return outcome::success;
  if (has_settings) {
    for (const std::string& note : complete_settings(work)) report(note);
  }
  report(concat("The table ", work.table_name(), " is ready."));
  start_schema_record(work);
  return outcome::success;
}

outcome run_table_delete(workspace& work) {
  work.require_yes_to_table(concat("Delete the table ", work.table_name(), " and all its items?"));
  const table_spec command{work.schema().home, false, {}, {}};
  void_sink nothing;
  if (work.run(&command, nothing)) report(concat("The table ", work.table_name(), " is deleted."));
  return outcome::success;
}

std::vector<operate::table_change> print_table_changes(workspace& work) {
  operate::table_difference found = work.perform("diff_table", [&](session& call) {
    return operate::diff_table(call, *work.schema().home, declared_expiry(work),
                               work.schema().deployed);
  });
  for (const operate::table_change& change : found.changes)
    print(printable(change.describe()) + "\n");
  flush_output();
  for (const std::string& note : found.notes) report(note);
  if (found.changes.empty()) {
    report(concat(found.notes.empty() ? "The table " : "In all else, the table ", work.table_name(),
                  " matches the schema."));
  }
  return std::move(found.changes);
}

outcome run_table_diff(workspace& work) {
  return print_table_changes(work).empty() ? outcome::success : outcome::failure;
}

void check_nothing_else_expires(workspace& work, const std::string& attribute) {
  const std::shared_ptr<const schema_record> record = schema_record_of(work);
  const std::string field = record ? record->lasting_field_in(attribute) : "";
  if (field.empty()) return;
  fail(errc::invalid_command,
       concat("nothing was changed, as the table's items still have ", field, " in ", attribute,
              ", so DynamoDB would delete them; run `migrate up` first"));
}

outcome run_table_apply(workspace& work, const operate::apply_options& given) {
  const auto changes = print_table_changes(work);
  check_possible(changes);

  std::vector<std::string> losses;
  for (const operate::table_change& change : changes) {
    if (change.what == operate::table_change::kind::drop_index)
      work.schema().check_no_pattern_reads(change.subject);
    if (change.what == operate::table_change::kind::enable_expiry)
      check_nothing_else_expires(work, change.subject);
    if (change.destroys()) losses.push_back(change.describe());
  }
  if (changes.empty() || work.given.dry_run) return outcome::success;
  if (!losses.empty()) work.require_yes_to_table(concat("This will ", join(losses), ". Go on?"));
  if (losses.empty()) work.require_yes_if_protected("Make these changes?");
  make_changes(work, changes, given);
  const bool adds_index = std::ranges::count(changes, operate::table_change::kind::add_index,
                                             &operate::table_change::what) > 0;
  // A new index has settings of its own, which can be compared only once it is there.
  if (adds_index && operate::states_table_settings(work.schema().deployed)) complete_settings(work);
  report(concat("The table ", work.table_name(), " now matches the schema."));
  if (adds_index)
    report(
        "Items enter a new index once they have its keys, which `migrate plan` and `migrate up` "
        "give them.");
  return outcome::success;
}

}  // namespace

void add_table_commands(command_line& line) {
  line.add_group("table", "Create, compare, change or delete the table");
  line.add("table create", "Create the table, with its indexes and the settings that are stated",
           "  monotable --local shop.db table create", run_table_create);
  line.add("table diff", "List what the live table needs to match the schema; exit 1 if anything",
           "  monotable --table shop-prod table diff", run_table_diff);
  auto& options = line.keep<operate::apply_options>();
  auto& apply = line.add(
      "table apply", "Add and delete indexes, and set the time to live, stream and settings",
      "  monotable --table shop-prod table apply", with(options, run_table_apply));
  add_yes(apply, line.given);
  add_ignore_stack(apply, options.ignores_stack);
  add_yes(line.add("table delete", "Delete the table and all its items",
                   "  monotable --table shop-test table delete --yes", run_table_delete),
          line.given);
}

}  // namespace monotable::cli
