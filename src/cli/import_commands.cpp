#include <fmt/core.h>

#include <algorithm>
#include <deque>

#include "cli/audit_commands.hpp"
#include "cli/backup_commands.hpp"
#include "cli/commands.hpp"
#include "cli/migrate_commands.hpp"
#include "operation/keyring_access.hpp"
#include "toolkit/data/commands/item_commands.hpp"
#include "toolkit/data/transfer/import_parts.hpp"
#include "toolkit/support/files/files.hpp"
#include "toolkit/support/files/line_reader.hpp"
#include "toolkit/support/files/local_input.hpp"

namespace monotable::cli {
namespace {

struct import_arguments {
  std::vector<std::string> import_names, renamed, fixed;
  std::string decimal_mark, date_order, binary_form, json_form, list_separator;
  bool resumes = false;
  bool has_new_rows = false;
  data::import_options importing;
};

/// Runs a step that comes before the first write, and says so if it fails.
template <class Step>
auto before_writing(const Step& step) try {
  return step();
} catch (const exception& failure) {
  fail(failure.error().code(), "nothing was written: " + failure.error().cause());
}

convention::reading reading_named(const std::string& given, std::string_view first) {
  if (given.empty()) return convention::reading::unknown;
  return given == first ? convention::reading::first : convention::reading::second;
}

data::import_options import_options_of(workspace& work, const import_arguments& given) {
  data::import_options options = given.importing;
  options.home = work.schema().home;
  options.tenant = work.given.tenant;
  if (given.import_names.size() == 2)
    options.entity = &work.schema().entity(given.import_names.front());
  if (options.entity == nullptr && !options.input.columns.empty())
    fail(errc::invalid_command, "--columns needs an entity");
  if (!given.fixed.empty()) {
    if (options.entity == nullptr) fail(errc::invalid_command, "--set needs an entity");
    options.input.fixed = data::fields_from(*options.entity, data::arguments_in(given.fixed));
  }
  if (given.list_separator.size() > 1)
    fail(errc::invalid_command, "--list-separator takes one ASCII character");
  if (!given.list_separator.empty()) options.input.list_separator = given.list_separator.front();
  options.spellings.decimal_mark.declare(reading_named(given.decimal_mark, "point"));
  options.spellings.date_order.declare(reading_named(given.date_order, "dmy"));
  options.spellings.binary_form.declare(reading_named(given.binary_form, "hex"));
  options.spellings.json_form.declare(reading_named(given.json_form, "plain"));
  if (given.resumes) options.rows_like_earlier = data::known_rows::are_the_same;
  if (given.has_new_rows) options.rows_like_earlier = data::known_rows::are_new;
  for (const std::string& names : given.renamed) {
    const std::size_t equals = names.rfind('=');
    if (equals == std::string::npos)
      fail(errc::invalid_command, concat("--map takes COLUMN=FIELD, not '", names, "'"));
    options.input.renamed[names.substr(0, equals)] = names.substr(equals + 1);
  }
  return options;
}

/// The import of all that one path holds. Nothing is written until every part is checked.
class whole_import {
 public:
  whole_import(workspace& work, const std::string& file, std::vector<data::import_part> found,
               bool skips_bad_rows)
      : work_(work), job_(work.start_job(true)) {
    before_writing([&] {
      for (data::import_part& part : found)
        parts_.emplace_back(file + part.label, std::move(part.options), job_);
      for (named_part& part : parts_) reading_file(part.name, [&part] { part.rows.check(); });
    });
    for (const named_part& part : parts_) {
      for (const std::string& remark : part.rows.remarks) report(concat(part.name, ": ", remark));
    }
    if (refused() > 0 && !skips_bad_rows) {
      report_faults();
      fail(errc::invalid_value,
           fmt::format(
               "{} of {} rows are bad, so nothing was written; mend them, or give --skip-bad-rows",
               refused(), total(&data::importer::rows)));
    }
    // The search for an earlier run is untyped, which a tenant's client would refuse.
    runtime* const client = work.given.dry_run ? nullptr : work.whole_table().get();
    before_writing([&] {
      for (named_part& part : parts_) part.rows.choose_ids(client);
    });
  }

  [[nodiscard]] std::map<const entity_model*, std::size_t> rows_by_entity() const {
    std::map<const entity_model*, std::size_t> counts;
    for (const named_part& part : parts_) counts[part.rows.entity()] += part.rows.rows;
    return counts;
  }

  /// Throws unless every row is in the table.
  void finish(const data::import_survey& survey) {
    work_.require_yes_if_protected(
        concat("Import ", count_of(total(&data::importer::rows), "row"), " into it?"));
    if (survey.has_ciphertexts && !work_.given.dry_run) {
      before_writing([this] {
        work_.perform("confirm_keyring", [this](session& call) {
          return confirm_keyring(call, *work_.schema().home);
        });
      });
    }
    std::optional<error> stopped;
    try {
      if (work_.given.dry_run) {
        show_first_write();
      } else {
        write();
      }
    } catch (const exception& failure) {
      stopped = failure.error();
    }
    report_faults();
    const std::size_t written = total(&data::importer::written);
    const std::size_t unchanged = total(&data::importer::unchanged);
    report(fmt::format("{}: {} written, {} already there, {} refused ({})",
                       count_of(total(&data::importer::rows), "row"), written, unchanged, refused(),
                       work_.meter.totals(written + unchanged, job_.used)));
    if (stopped) {
      report(concat("The import is not finished. Mend the cause and run it again",
                    holds_for_any(&data::importer::can_resume) ? " with --resume" : "",
                    " to go on: each row is written only once."));
      fail(*stopped);
    }
    if (refused() > 0) {
      fail(errc::incomplete, fmt::format("{} of {} rows were not imported{}", refused(),
                                         total(&data::importer::rows), advice_on_rest()));
    }
  }

 private:
  struct named_part {
    named_part(std::string shown, data::import_options options, data::job& work)
        : name(std::move(shown)), rows(std::move(options), work) {}

    std::string name;
    data::importer rows;
  };

  void write() {
    for (named_part& part : parts_) part.rows.write(*work_.client());
    for (bool has_written = true; has_written;) {
      has_written = false;
      for (named_part& part : parts_)
        has_written = part.rows.write_waiting(*work_.client(), false) || has_written;
    }
    for (named_part& part : parts_) part.rows.write_waiting(*work_.client(), true);
    workspace::require_settled(job_.used);
  }

  void show_first_write() {
    for (named_part& part : parts_) {
      if (const auto first = part.rows.first_write()) {
        work_.show(&*first);
        return;
      }
    }
  }

  [[nodiscard]] std::size_t total(std::size_t data::importer::* count) const {
    std::size_t sum = 0;
    for (const named_part& part : parts_) sum += part.rows.*count;
    return sum;
  }

  [[nodiscard]] std::size_t refused() const {
    std::size_t sum = 0;
    for (const named_part& part : parts_) sum += part.rows.faults.count;
    return sum;
  }

  [[nodiscard]] bool holds_for_any(bool (data::importer::*test)() const) const {
    return std::ranges::any_of(parts_, test, &named_part::rows);
  }

  [[nodiscard]] std::string_view advice_on_rest() const {
    if (holds_for_any(&data::importer::edits_change_ids)) {
      return "; an edited file gets new generated ids, so import only rows that the table lacks, "
             "from a file of their own";
    }
    return holds_for_any(&data::importer::can_resume)
               ? "; mend them, and import the file again with --resume"
               : "";
  }

  void report_faults() const {
    for (const named_part& part : parts_) {
      const data::row_faults& faults = part.rows.faults;
      for (const std::string& message : faults.messages)
        report(printable(concat(part.name, ", ", message)));
      if (faults.count > faults.messages.size())
        report(fmt::format("... and {} more", faults.count - faults.messages.size()));
    }
  }

  workspace& work_;
  data::job job_;
  std::deque<named_part> parts_;
};

/// A value does not show which meaning it has, so where that may be another, only the user knows.
void ask_about_versions(workspace& work, const data::export_summary& exported,
                        const data::import_survey& survey, const schema_record* record) {
  if (!exported.migrations && exported.unfinished.empty() && !survey.has_whole_items) return;
  table_history history(work);
  if (exported.migrations) {
    const auto [name, may_change_meaning] = history.difference_from(exported, record);
    const std::string lead = concat("Only one of the export and the table has been through ", name);
    if (may_change_meaning) {
      work.require_yes(concat(
          lead, ", which may change what stored values mean. Import the values as they are?"));
    } else if (!name.empty() && survey.has_unmatched_items) {
      work.require_yes(concat(lead,
                              ", and the items in _unmatched cannot be converted as rows are. "
                              "Import them as they are?"));
    }
  }
  if (!exported.unfinished.empty() &&
      history.migrations().may_delete_or_run_code(exported.unfinished)) {
    work.require_yes(concat("The export was made while ", exported.unfinished,
                            " was unfinished, so it may have rows which that migration would have "
                            "deleted or changed. Import them as they are?"));
  }
  if (survey.has_whole_items && (survey.has_changed_meaning || history.has_changed_meaning())) {
    work.require_yes(
        "A migration has changed what stored values mean, and only the table that an item comes "
        "from can tell by its version mark whether it was converted. Are these items from this "
        "table, or from a copy of it?");
  }
}

void ask_about_survey(workspace& work, const data::import_survey& survey, bool overwrites) {
  if (survey.taken_for_older > 0) {
    work.require_yes(concat(
        "The table would take ", count_of(survey.taken_for_older, "item"),
        " with no version mark for ones from before its migrations, and convert them. For newer "
        "items that is wrong: import those as rows, which `scan` and `export` give. Are they from "
        "before?"));
  }
  if (survey.has_undeclared_expiry) {
    work.require_yes(
        "Some rows have a number in `_stored` under the name of the table's time to live, although "
        "their entity does not expire. DynamoDB will delete those items at that time. Import "
        "them?");
  }
  if (survey.has_counters && overwrites) {
    work.require_yes(
        "Whole items replace the counters of sequences too, so numbers could be given again. Rows "
        "keep the higher counter. Overwrite with whole items?");
  }
}

outcome run_import(workspace& work, const import_arguments& given) {
  const std::string& file = given.import_names.back();
  data::import_options options = import_options_of(work, given);
  const local_input input = work.input_named(file);
  options.input.path = input.path();
  if (!work.given.dry_run) work.client();  // A wrong setting should show before a long check.
  work.take_keys();
  const auto check = [&file](const auto& step) {
    return before_writing([&] { return reading_file(file, step); });
  };
  std::vector<data::import_part> parts = check([&] { return parts_of(work.schema(), options); });
  const bool has_whole_items = parts.size() == 1 && parts.front().options.entity == nullptr &&
                               parts.front().options.origin == write_origin::file;
  if (has_whole_items) {
    if (!options.input.ignored.empty() || !options.input.renamed.empty())
      fail(errc::invalid_command,
           "--map and --ignore-column need an entity; whole items are written with all that they "
           "have");
    data::job restoring = work.start_job(true);
    const auto backup =
        check([&] { return operate::feed_from_backup(input.path(), *options.home, restoring); });
    if (backup) return run_restore(work, *backup, restoring);
    if (options.tenant)
      fail(errc::wrong_tenant,
           "whole items cannot be imported with --tenant; import them without it, or as rows");
  }

  const auto is_of_whole_items = [](const data::import_part& part) {
    return part.options.entity == nullptr;
  };
  // Rows can be checked without the table, so that a bad file shows before any request.
  const bool checks_by_record = std::ranges::any_of(parts, is_of_whole_items);
  std::shared_ptr<const schema_record> record;
  if (checks_by_record && !work.given.dry_run) record = schema_record_of(work);
  data::import_survey survey(work.schema(), record);
  for (data::import_part& part : parts) part.options.survey = &survey;
  whole_import rows(work, file, std::move(parts), options.skips_bad_rows);
  const auto exported = check([&] { return data::export_summary::read(input.path()); });
  const auto losses = lost_rows(work.schema(), exported, options.entity, rows.rows_by_entity());
  if (!losses.empty())
    work.require_yes(concat(file, " has only ", join(losses), ". Import what is left?"));
  if (data::export_summary::is_lost_from(input.path())) {
    work.require_yes(concat(file, " has lost its ", data::export_summary::file_name,
                            ", so nothing shows whether its rows are all there. Import them?"));
  }
  if (!checks_by_record && !work.given.dry_run) record = schema_record_of(work);
  if (!work.given.dry_run) ask_about_versions(work, exported, survey, record.get());
  ask_about_survey(work, survey, options.overwrites);
  rows.finish(survey);
  if (work.given.dry_run) return outcome::success;
  if (survey.needs_audit && audit_shows_broken_upkeep(work)) {
    fail(
        errc::incomplete,
        "all items are there, but the audit has findings, since DynamoDB JSON is written as it is. "
        "Give each orphan its parent, change each value that repeats, and run `audit --repair` for "
        "the rest");
  }
  if (!survey.needs_audit && record && survey.may_repeat_numbers(*record) &&
      audit_shows_repeats(work))
    fail(errc::incomplete,
         "all rows are there, but a row keeps its number, and some now repeat; give those items "
         "higher ones");
  return outcome::success;
}

}  // namespace

void add_import_commands(command_line& line) {
  auto& to = line.keep<import_arguments>();
  auto& in = line.add(
      "import", "Load rows into an entity, a whole export or DynamoDB JSON, or restore a backup",
      "  monotable import Customer customers.csv --map 'E-mail address=email' "
      "--date-order dmy\n  monotable import shop.sqlite\n  monotable import s3-export-folder",
      with(to, run_import));
  in.add_option("entity-and-file", to.import_names,
                "ENTITY FILE, or just the file or folder of an export or of DynamoDB JSON, here or "
                "under s3://; - is standard input")
      ->required()
      ->expected(1, 2);
  in.add_option("--null", to.importing.input.null_text, "A cell with this text has no value")
      ->type_name("TEXT");
  add_repeated(in, "--map", to.renamed, "COLUMN=FIELD",
               "Read a column into a field of another name");
  add_repeated(in, "--ignore-column", to.importing.input.ignored, "COLUMN", "Leave a column out");
  in.add_option("--columns", to.importing.input.columns,
                "Name the columns of a CSV file that has no header")
      ->type_name("NAMES")
      ->delimiter(',')
      ->allow_extra_args(false);
  add_repeated(in, "--set", to.fixed, "FIELD=VALUE", "Give every row this value");
  in.add_option("--list-separator", to.list_separator,
                "Read lists and sets from cells such as a;b, and not as JSON")
      ->type_name("CHARACTER");
  in.add_option("--encoding", to.importing.input.encoding,
                "Such as windows-1252 or utf-16; UTF-8 by default")
      ->type_name("NAME");
  in.add_option("--decimal", to.decimal_mark, "The decimal mark")
      ->check(CLI::IsMember({"point", "comma"}));
  in.add_option("--date-order", to.date_order, "How to read 01/02/2027")
      ->check(CLI::IsMember({"dmy", "mdy"}));
  in.add_option("--binary", to.binary_form, "How to read 0xCAFE01")
      ->check(CLI::IsMember({"hex", "base64"}));
  in.add_option("--json-cells", to.json_form, R"(How to read [{"S": "red"}] in a CSV cell)")
      ->check(CLI::IsMember({"plain", "dynamodb"}));
  in.add_flag("--overwrite", to.importing.overwrites, "Replace existing items that differ");
  in.add_flag("--skip-bad-rows", to.importing.skips_bad_rows,
              "Write the good rows although others are bad");
  auto* const resume = in.add_flag("--resume", to.resumes,
                                   "This file, mended or not, was imported with --skip-bad-rows");
  in.add_flag("--new-rows", to.has_new_rows,
              "It is another file, although it has rows like that one's")
      ->excludes(resume);
  add_capacity(in, line.given);
  add_yes(in, line.given);
}

}  // namespace monotable::cli
