#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "toolkit/data/transfer/export_summary.hpp"
#include "toolkit/support/files/output_folder.hpp"
#include "toolkit/support/text/field_output.hpp"

namespace monotable::toolkit::data {

enum class export_format : std::uint8_t { jsonl, csv, sqlite };

/// Where an export's rows go: one table for each entity. Each method throws if it cannot write.
class table_writer {
 public:
  table_writer() = default;
  table_writer(const table_writer&) = delete;
  table_writer& operator=(const table_writer&) = delete;
  virtual ~table_writer() = default;

  virtual void write(std::size_t entity, text_row& row) = 0;
  /// `item_json` is in DynamoDB JSON.
  virtual void write_unmatched(std::string_view reason, std::string_view item_json) = 0;
  /// Puts everything safely on the disk, with the summary, whose counts of rows it fills in.
  virtual void finish(export_summary summary) = 0;
};

/// Takes `name`, with underscores added until it differs in more than case from all of `taken`.
std::string take_distinct_name(std::string name, std::set<std::string>& taken);
/// A name for each entity that is safe in a path, and differs from the others in more than case.
std::vector<std::string> table_names(std::span<const entity_model* const> entities);
/// SQLite's name for each stored field, and last for `_stored`. They too differ in more than case.
std::vector<std::string> database_columns(const entity_model& entity);
std::string sql_name(std::string_view name);

inline constexpr std::string_view unmatched_table = "_unmatched";

/// Files in `folder`, which it borrows. With them go a script for DuckDB, and Athena's definitions
/// of them under the S3 prefix `location`.
std::unique_ptr<table_writer> open_files(output_folder& folder, export_format format,
                                         std::span<const entity_model* const> entities,
                                         std::string location);
std::unique_ptr<table_writer> open_database(const std::filesystem::path& file,
                                            std::span<const entity_model* const> entities);

}  // namespace monotable::toolkit::data
