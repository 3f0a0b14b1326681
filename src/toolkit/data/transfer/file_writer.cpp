#include <algorithm>
#include <deque>
#include <fstream>
#include <optional>

#include "toolkit/data/rows/tagged_cells.hpp"
#include "toolkit/data/transfer/athena.hpp"
#include "toolkit/data/transfer/csv.hpp"
#include "toolkit/data/transfer/duckdb.hpp"
#include "toolkit/data/transfer/export_summary.hpp"
#include "toolkit/data/transfer/table_writer.hpp"
#include "toolkit/support/files/files.hpp"
#include "toolkit/support/text/field_input.hpp"

namespace monotable::toolkit::data {
namespace {

/// An entity's CSV file. It gets the column `_stored` only when a row first needs it, unless it
/// goes to S3, where it cannot be written again.
class csv_file {
 public:
  csv_file(output_folder& folder, std::string name, const text_row& row)
      : folder_(folder),
        name_(std::move(name)),
        file_(folder.create(name_)),
        has_stored_column_(!folder.local_path()) {
    for (const text_row::cell& cell : row.cells()) {
      if (!line_.empty()) line_ += ',';
      append_csv_cell(line_, cell.field->name, true);
    }
    if (has_stored_column_) line_ += "," + stored_column(row.entity());
    file_->write_line(line_);
  }

  void write(const text_row& row) {
    const auto& cells = row.cells();
    // An import passes over repeated headers and empty lines. So a row that is like the header is
    // put in quotes, and one with no values gets an empty `_stored`.
    const bool is_like_header = std::ranges::all_of(
        cells, [](const text_row::cell& cell) { return cell.text == cell.field->name; });
    const bool is_empty = std::ranges::none_of(cells, &text_row::cell::present);
    const std::string_view forms =
        is_empty && row.stored_forms.empty() ? std::string_view("{}") : row.stored_forms;
    if (!has_stored_column_ && (!forms.empty() || std::ranges::any_of(cells, could_be_misread)))
      add_stored_column(row.entity());

    line_.clear();
    for (const text_row::cell& cell : cells) {
      if (&cell != cells.data()) line_ += ',';
      if (cell.present) append_csv_cell(line_, cell.text, cell.is_text(), is_like_header);
    }
    if (has_stored_column_) line_ += ',';
    if (!forms.empty()) append_csv_cell(line_, forms, false);
    file_->write_line(line_);
  }

  void finish() { file_->finish(); }
  [[nodiscard]] bool has_stored_column() const { return has_stored_column_; }

 private:
  /// Whether an import could take it for hexadecimal or DynamoDB JSON, which it does not look for
  /// in a file that has `_stored`.
  static bool could_be_misread(const text_row::cell& cell) {
    if (!cell.present) return false;
    const std::string_view text = cell.text;
    if (cell.field->kind == field_kind::binary)
      return text.starts_with("0x") || text.starts_with("0X");
    return !is_scalar(cell.field->kind) &&
           (mentions_type_tag(text) || text.contains("\"0x") || text.contains("\"0X"));
  }

  /// Writes the file again, with one more cell in each record.
  void add_stored_column(const entity_model& entity) {
    finish();
    const std::filesystem::path path = folder_.local_path().value() / name_;
    std::ifstream narrow(path, std::ios::binary);
    std::filesystem::remove(path);
    file_ = folder_.create(name_);
    // The header gets the name of the column, and each other record an empty cell.
    std::string cell = stored_column(entity);
    bool is_in_quotes = false;
    for (std::string line; std::getline(narrow, line);) {
      if (std::ranges::count(line, '"') % 2 != 0) is_in_quotes = !is_in_quotes;
      if (!is_in_quotes) {
        line += "," + cell;
        cell.clear();
      }
      file_->write_line(line);
    }
    if (!narrow.eof()) fail_to_write(name_);
    has_stored_column_ = true;
  }

  output_folder& folder_;
  std::string name_;
  std::unique_ptr<output_file> file_;
  bool has_stored_column_;
  std::string line_;
};

class file_writer final : public table_writer {
 public:
  file_writer(output_folder& folder, export_format format,
              std::span<const entity_model* const> entities, std::string location)
      : folder_(folder), is_csv_(format == export_format::csv), location_(std::move(location)) {
    const auto names = table_names(entities);
    for (std::size_t i = 0; i < entities.size(); ++i) {
      const text_row row(*entities[i]);
      if (is_csv_) {
        csv_files_.emplace_back(folder_, names[i] + ".csv", row);
      } else {
        files_.push_back(folder_.create(names[i] + ".jsonl"));
      }
      tables_.emplace_back(row, names[i]);
    }
  }

  void write(std::size_t entity, text_row& row) override {
    tables_[entity].measure(row);
    ++row_counts_[tables_[entity].name];
    if (is_csv_) {
      tables_[entity].note_characters(row);
      csv_files_[entity].write(row);
    } else {
      files_[entity]->write_line(row.json());
    }
  }

  void write_unmatched(std::string_view reason, std::string_view item_json) override {
    if (!unmatched_) unmatched_ = folder_.create(concat(unmatched_table, ".jsonl"));
    ++row_counts_[std::string(unmatched_table)];
    unmatched_->write_line(
        concat(R"({"reason":)", json_string(reason), R"(,"Item":)", item_json, "}"));
  }

  void finish(export_summary summary) override {
    for (std::size_t i = 0; i < csv_files_.size(); ++i)
      tables_[i].has_stored_column = csv_files_[i].has_stored_column();
    folder_.add("athena.sql", athena_definitions(tables_, is_csv_, location_) + "\n");
    folder_.add("duckdb.sql", duckdb_script(tables_, is_csv_));
    summary.rows = row_counts_;
    folder_.add(std::string(export_summary::file_name), summary.json());
    for (const auto& file : files_) file->finish();
    for (csv_file& file : csv_files_) file.finish();
    if (unmatched_) unmatched_->finish();
  }

 private:
  output_folder& folder_;
  bool is_csv_;
  std::string location_;
  std::map<std::string, std::size_t> row_counts_;
  std::vector<std::unique_ptr<output_file>> files_;
  std::deque<csv_file> csv_files_;
  std::unique_ptr<output_file> unmatched_;
  std::vector<exported_table> tables_;
};

}  // namespace

std::string take_distinct_name(std::string name, std::set<std::string>& taken) {
  while (!taken.insert(fold_case(name)).second) name += '_';
  return name;
}

std::vector<std::string> table_names(std::span<const entity_model* const> entities) {
  std::set<std::string> taken{std::string(unmatched_table), std::string(export_summary::view_name)};
  std::vector<std::string> names;
  for (const entity_model* entity : entities) {
    std::string name = printable(entity->spec.name);
    std::ranges::replace_if(
        name, [](char c) { return std::string_view("/\\:*?\"'<>|.").contains(c); }, '_');
    names.push_back(take_distinct_name(std::move(name), taken));
  }
  return names;
}

std::unique_ptr<table_writer> open_files(output_folder& folder, export_format format,
                                         std::span<const entity_model* const> entities,
                                         std::string location) {
  return std::make_unique<file_writer>(folder, format, entities, std::move(location));
}

}  // namespace monotable::toolkit::data
