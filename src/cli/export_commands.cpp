#include <fmt/core.h>

#include <filesystem>

#include "cli/backup_commands.hpp"
#include "cli/commands.hpp"
#include "cli/migrate_commands.hpp"
#include "toolkit/data/transfer/export.hpp"
#include "toolkit/operate/backup/table_records.hpp"
#include "toolkit/support/files/files.hpp"
#include "toolkit/support/files/line_reader.hpp"
#include "toolkit/support/files/s3_bucket.hpp"

namespace monotable::cli {
namespace {

struct export_arguments {
  std::string format;
  data::export_options exporting;
};

/// A migration may move items from the part that is still to be read to the part that has been.
void check_no_migration_ran(workspace& work, const schema_record* before) {
  const std::shared_ptr<const schema_record> after = schema_record_of(work);
  if (!after || (before != nullptr && before->head().serial == after->head().serial)) return;
  fail(errc::contention,
       "a migration began or ended while the table was being read, so rows may be missing; export "
       "again");
}

outcome run_export(workspace& work, const export_arguments& given) {
  const schema_file& schema = work.schema();
  data::export_options options = given.exporting;
  options.tenant = work.given.tenant;
  if (!is_s3_url(options.path)) require_local_path(options.path);
  options.aws = work.aws_options();
  const bool is_backup = given.format == "dynamodb-json";
  if (is_backup && (options.decrypts || !options.source.empty()))
    fail(errc::invalid_command,
         "dynamodb-json has a table's items as they are stored, so it takes no --decrypt or "
         "--source");
  const std::string& format = given.format;
  const std::string extension = std::filesystem::path(options.path).extension();
  if (format == "csv") options.format = data::export_format::csv;
  if (format == "sqlite" ||
      (format.empty() && has(name_list{".sqlite", ".sqlite3", ".db"}, extension)))
    options.format = data::export_format::sqlite;
  if (work.given.dry_run) {
    const read_spec scan = export_scan(schema, options);
    if (options.source.empty() && !options.tenant) work.show(&scan);
    report(concat("It would export to ", options.path, "."));
    return outcome::success;
  }

  if (is_backup) return run_backup(work, options.path, options.segments);
  const local_input input = work.input_named(options.source);
  options.source = input.path();
  const std::shared_ptr<runtime> client = options.source.empty() ? work.whole_table() : nullptr;
  if (!client && options.decrypts) work.take_keys();
  if (options.decrypts) make_new_files_private();
  data::job exporting = work.start_job(true);
  const std::string source = client ? work.table_name() : given.exporting.source;
  const std::shared_ptr<const schema_record> record =
      client ? schema_record_of(work) : reading_file(source, [&] {
        return operate::table_records::read(options.source, *schema.home, exporting)
            .schema(*schema.home);
      });
  if (client) options.check_after_reading = [&] { check_no_migration_ran(work, record.get()); };
  const data::export_counts counts = reading_file(
      source, [&] { return export_table(schema, options, record.get(), client, exporting); });
  std::size_t total = 0;
  for (std::size_t i = 0; i < counts.rows.size(); ++i) {
    report(fmt::format("{:>9} {}", counts.rows[i], printable(schema.entities[i]->spec.name)));
    total += counts.rows[i];
  }
  if (counts.unmatched > 0)
    report(
        fmt::format("{:>9} in _unmatched: of no entity, or not fitting theirs", counts.unmatched));
  if (counts.expired > 0) report(fmt::format("{:>9} expired, and left out", counts.expired));
  if (counts.unsettled > 0) {
    report(
        fmt::format("{:>9} erased, with children that an import will refuse; `monotable settle` "
                    "before an export avoids that",
                    counts.unsettled));
  }
  report(
      fmt::format("Exported to {} ({})", options.path, work.meter.totals(total, exporting.used)));
  return outcome::success;
}

}  // namespace

void add_export_commands(command_line& line) {
  auto& to = line.keep<export_arguments>();
  auto& out = line.add("export", "Write one table for each entity, or a backup",
                       "  monotable export out --format csv\n  monotable export shop.sqlite "
                       "--source s3-export-folder\n  monotable export s3://backups/shop/monday "
                       "--format dynamodb-json",
                       with(to, run_export));
  out.add_option("path", to.exporting.path, "A new folder or SQLite file, here or under s3://")
      ->required();
  out.add_option("--format", to.format,
                 "By default sqlite for a .sqlite or .db path, and otherwise jsonl; dynamodb-json "
                 "is a backup")
      ->check(CLI::IsMember({"jsonl", "csv", "sqlite", "dynamodb-json"}));
  out.add_option("--source", to.exporting.source, "Read an S3 export in place of the table")
      ->type_name("PLACE");
  out.add_flag("--decrypt", to.exporting.decrypts, "Write encrypted fields in plain text");
  add_segments(out, to.exporting.segments);
  out.add_option("--location", to.exporting.athena_location, "The S3 prefix to name in athena.sql")
      ->type_name("URL");
  add_capacity(out, line.given);
}

}  // namespace monotable::cli
