#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "toolkit/support/text/field_input.hpp"
#include "wire/json_document.hpp"

namespace monotable::toolkit::data {

/// How to read a file of rows.
struct input_options {
  std::string path;
  /// For a SQLite file.
  std::string table;
  /// Passes over rows whose `_type`, or whose key in a CSV of stored attributes, is another
  /// entity's.
  bool skips_other_entities = false;
  std::string encoding;
  /// A cell with this text has no value.
  std::optional<std::string> null_text;
  /// Fields by the names of their columns, where those differ.
  std::map<std::string, std::string> renamed;
  std::vector<std::string> ignored;
  /// The names of the columns, for a CSV file that has no header.
  std::vector<std::string> columns;
  /// Plain values that every row has, by field name.
  item fixed;
  /// Parts a cell into the elements of a list or set. Without it, such a cell is JSON.
  std::optional<char> list_separator;
};

/// One row: an entity's value, or with no entity, a whole item.
struct input_row {
  std::shared_ptr<value_record> fields;
  item whole;
  /// About how much memory it takes.
  std::size_t bytes = 0;
};

/// What a row says, as text that is the same however the file is laid out, in whatever order its
/// columns come, and whichever fields the schema has for them.
class row_content {
 public:
  /// `field` is null for a column that is no field. A cell that does not fit counts as it is spelt.
  void add(std::string_view column, const field_model* field, std::string_view cell,
           conventions file);
  [[nodiscard]] std::string text();

 private:
  std::vector<std::string> cells_;
};

/// Applies --map and --ignore-column. Nothing for a column that is ignored.
std::optional<std::string_view> name_for(std::string_view column, const input_options& options);

/// The faults of a header, where `name` is what `name_for` gave for the column's `title`.
std::string unknown_column_fault(const entity_model& entity, std::string_view title,
                                 std::string_view name);
std::string repeated_column_fault(const field_model& field);

/// Reads rows in order.
class row_source {
 public:
  /// `unit` is what messages call the places that `line` counts.
  explicit row_source(std::string_view unit = "line") : unit_(unit) {}
  row_source(const row_source&) = delete;
  row_source& operator=(const row_source&) = delete;
  virtual ~row_source() = default;

  /// Moves to the next row; false at the end. Throws for a fault that spoils the rest of the file.
  virtual bool advance() = 0;
  /// Throws for a fault of this row alone, with its column as the error's field.
  virtual input_row row() = 0;
  /// The row's `row_content`, also if it is bad. Empty for whole items.
  [[nodiscard]] virtual std::string content(const conventions& /*file*/) const { return {}; }
  /// Where the row starts, counting from 1.
  [[nodiscard]] std::size_t line() const { return line_; }
  /// Such as "line 7", for any value that `line` gave.
  [[nodiscard]] virtual std::string place(std::size_t line) const {
    return concat(unit_, " ", std::to_string(line));
  }
  /// Things that the user should know of how the file was read.
  [[nodiscard]] virtual std::vector<std::string> remarks() const { return {}; }

 protected:
  std::size_t line_ = 0;

 private:
  std::string_view unit_;
};

/// For CSV, JSON Lines, a JSON array or SQLite, told apart by their content. The arguments must
/// outlive it.
std::unique_ptr<row_source> open_rows(const entity_model& entity, const input_options& options,
                                      conventions& file);

std::unique_ptr<row_source> open_csv_rows(const entity_model& entity, const input_options& options,
                                          conventions& file);
std::unique_ptr<row_source> open_database_rows(const entity_model& entity,
                                               const input_options& options, conventions& file);

/// For the whole items in a SQLite file's `_unmatched`.
std::unique_ptr<row_source> open_database_items(const std::string& path);
/// For the text of a NoSQL Workbench model.
std::unique_ptr<row_source> open_model(const std::string& text, std::string_view table_name);

/// For DynamoDB JSON, in any of the files and folders that other tools write. It borrows the table.
std::unique_ptr<row_source> open_items(const std::string& path, const table& home);
/// Whether one JSON text holds items of the table in DynamoDB JSON.
bool has_dynamodb_json(const table& home, json_node document);

/// Tells JSON from CSV.
bool is_json(const input_options& options);
bool is_database(const std::string& path);
/// The JSON of its `export_summary`, if it has one.
std::optional<std::string> summary_in_database(const std::string& path);
std::vector<std::string> tables_with_rows(const std::string& database_path);

}  // namespace monotable::toolkit::data
