#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "toolkit/data/transfer/job.hpp"
#include "toolkit/data/transfer/table_writer.hpp"
#include "toolkit/schema/file/schema_file.hpp"
#include "versions/schema_record.hpp"

namespace monotable::toolkit::data {

struct export_options {
  /// A folder, or for SQLite a file. It appears only once the export is whole.
  std::string path{};
  /// For a path in S3.
  client_options aws{};
  export_format format = export_format::jsonl;
  /// An S3 export to read in place of the table.
  std::string source{};
  std::size_t segments = 4;
  std::optional<std::string> tenant{};
  bool decrypts = false;
  std::string athena_location = "s3://BUCKET/PREFIX/";
  /// If it is set, it is called before the output gets its name, and throws if rows may be missing.
  std::function<void()> check_after_reading{};
};

struct export_counts {
  /// How many rows each of the schema's entities has.
  std::vector<std::size_t> rows;
  /// Items of no entity, and those that do not decode.
  std::size_t unmatched = 0;
  /// Items past their expiry. They are left out, as no read returns them.
  std::size_t expired = 0;
  /// Erased parents whose children were still there.
  std::size_t unsettled = 0;

  [[nodiscard]] bool is_empty() const;
};

/// Reads a file or folder of DynamoDB JSON, and reports its progress as `stage`.
void for_each_item(const std::string& path, const table& home, std::string_view stage, job& work,
                   const std::function<void(const item&)>& take);

/// The scan that an export makes.
read_spec export_scan(const schema_file& schema, const export_options& options);

/// `client` may be null when there is a source, and `record` when the table has no schema record.
export_counts export_table(const schema_file& schema, const export_options& options,
                           const schema_record* record, const std::shared_ptr<runtime>& client,
                           job& work);

}  // namespace monotable::toolkit::data
