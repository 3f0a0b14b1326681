// Rows from a SQLite file, such as `export` writes.

#include <fmt/core.h>
#include <sqlite3.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "schema/encryption.hpp"
#include "toolkit/data/transfer/export_summary.hpp"
#include "toolkit/data/transfer/row_source.hpp"
#include "toolkit/data/transfer/table_writer.hpp"
#include "value/attempt.hpp"
#include "wire/json_document.hpp"

namespace monotable::toolkit::data {
namespace {

/// The rows that one SELECT gives.
class selection {
 public:
  selection(const std::string& path, const std::string& sql) {
    sqlite3* opened = nullptr;
    const int status = sqlite3_open_v2(std::filesystem::absolute(path).c_str(), &opened,
                                       SQLITE_OPEN_READONLY, nullptr);
    database_.reset(opened);
    if (status != SQLITE_OK) refuse();
    sqlite3_stmt* prepared = nullptr;
    if (sqlite3_prepare_v2(opened, sql.c_str(), -1, &prepared, nullptr) != SQLITE_OK) refuse();
    select_.reset(prepared);
  }

  bool advance() {
    if (has_ended_) return false;  // Another step would start again.
    const int status = sqlite3_step(select_.get());
    if (status != SQLITE_ROW && status != SQLITE_DONE) refuse();
    has_ended_ = status == SQLITE_DONE;
    return !has_ended_;
  }

  [[nodiscard]] int width() const { return sqlite3_column_count(select_.get()); }
  [[nodiscard]] std::string title(int column) const {
    return sqlite3_column_name(select_.get(), column);
  }

  /// A blob is in base64. Nothing for NULL.
  [[nodiscard]] std::optional<std::string> text(int column) const {
    const int type = sqlite3_column_type(select_.get(), column);
    if (type == SQLITE_NULL) return std::nullopt;
    // SQLite's own text for a double has too few digits.
    if (type == SQLITE_FLOAT)
      return fmt::format("{}", sqlite3_column_double(select_.get(), column));
    const auto* const start = static_cast<const char*>(sqlite3_column_blob(select_.get(), column));
    const std::string_view bytes(
        start, static_cast<std::size_t>(sqlite3_column_bytes(select_.get(), column)));
    if (bytes.empty()) return std::string();
    return type == SQLITE_BLOB ? to_base64(bytes) : std::string(bytes);
  }

  [[nodiscard]] bool is_blob(int column) const {
    return sqlite3_column_type(select_.get(), column) == SQLITE_BLOB;
  }

 private:
  [[noreturn]] void refuse() const {
    fail(errc::invalid_value,
         concat("cannot read the database: ", sqlite3_errmsg(database_.get())));
  }

  std::unique_ptr<sqlite3, int (*)(sqlite3*)> database_{nullptr, sqlite3_close};
  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> select_{nullptr, sqlite3_finalize};
  bool has_ended_ = false;
};

class table_rows final : public row_source {
 public:
  table_rows(const entity_model& entity, const input_options& options, conventions& file)
      : row_source("row"),
        entity_(entity),
        file_(file),
        rows_(options.path, "SELECT * FROM " + sql_name(options.table)) {
    file.strict_numbers = true;
    for (int i = 0; i < rows_.width(); ++i) add_column(rows_.title(i), options);
  }

  bool advance() override {
    ++line_;
    if (!rows_.advance()) return false;
    for (int i = 0; i < rows_.width(); ++i) {
      column& current = columns_[static_cast<std::size_t>(i)];
      // Reading a cell can change the type that SQLite gives for it.
      current.is_blob = rows_.is_blob(i);
      current.cell = rows_.text(i);
    }
    return true;
  }

  input_row row() override {
    input_row read{std::make_shared<value_record>(entity_), {}, 0};
    for (const column& one : columns_) {
      if (!one.cell) continue;
      read.bytes += one.cell->size();
      if (one.holds_stored_forms) read.fields->stored_forms = *one.cell;
      if (one.field == nullptr) continue;
      read.fields->fields[one.field->position] =
          within(one.title, [&] { return concealing(one.field, [&] { return value_in(one); }); });
    }
    return read;
  }

  [[nodiscard]] std::string content(const conventions& file) const override {
    row_content gathered;
    for (const column& one : columns_) {
      if (one.cell) gathered.add(one.title, one.field, is_utf8(*one.cell) ? *one.cell : "", file);
    }
    return gathered.text();
  }

 private:
  struct column {
    std::string title;
    const field_model* field = nullptr;
    bool holds_stored_forms = false;
    /// The column's cell in the present row.
    std::optional<std::string> cell{};
    bool is_blob = false;
  };

  void add_column(const std::string& title, const input_options& options) {
    column added{title};
    if (const auto name = name_for(title, options)) {
      const std::vector<std::string> exported = database_columns(entity_);
      const name_list fields = field_names(entity_);
      const auto position =
          static_cast<std::size_t>(std::ranges::find(exported, *name) - exported.begin());
      added.holds_stored_forms = position == fields.size();
      if (!added.holds_stored_forms) {
        added.field = match_field(entity_, position < fields.size() ? fields[position] : *name);
        if (added.field == nullptr)
          fail(errc::invalid_value, unknown_column_fault(entity_, title, *name));
      }
    }
    if (added.field != nullptr &&
        std::ranges::find(columns_, added.field, &column::field) != columns_.end())
      fail(errc::invalid_value, repeated_column_fault(*added.field));
    columns_.push_back(std::move(added));
  }

  value value_in(const column& one) {
    const type_spec& type = *one.field->type;
    const std::string& cell = one.cell.value();
    if (one.is_blob) {
      if (type.kind != field_kind::binary)
        fail(errc::invalid_value, "the cell is a blob, and the field is not binary");
      return as_bytes(from_base64(cell).value());
    }
    if (is_scalar(type.kind)) return from_text(type, cell, file_);
    conventions printed = file_;
    printed.expect_own_output();
    return from_text(type, cell, printed);
  }

  const entity_model& entity_;
  conventions& file_;
  selection rows_;
  std::vector<column> columns_;
};

class unmatched_rows final : public row_source {
 public:
  explicit unmatched_rows(const std::string& path)
      : row_source("row"), rows_(path, concat("SELECT item FROM ", unmatched_table)) {}

  bool advance() override {
    ++line_;
    return rows_.advance();
  }
  input_row row() override {
    const std::string text = rows_.text(0).value_or("");
    return {nullptr, json_document(text).root().as_item().to_item(), text.size()};
  }

 private:
  selection rows_;
};

}  // namespace

bool is_database(const std::string& path) {
  constexpr std::string_view magic = "SQLite format 3";
  std::string start;
  start.resize(magic.size());
  std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  return start == magic;
}

std::optional<std::string> summary_in_database(const std::string& path) {
  const std::string_view view = export_summary::view_name;
  if (!selection(path,
                 concat("SELECT 1 FROM sqlite_master WHERE type = 'view' AND name = '", view, "'"))
           .advance())
    return std::nullopt;
  selection summary(path, concat("SELECT summary FROM ", view));
  return summary.advance() ? summary.text(0) : std::nullopt;
}

std::vector<std::string> tables_with_rows(const std::string& database_path) {
  std::vector<std::string> names;
  selection tables(
      database_path,
      "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB 'sqlite_*'");
  while (tables.advance()) {
    std::string name = tables.text(0).value();
    if (selection(database_path, "SELECT 1 FROM " + sql_name(name)).advance())
      names.push_back(std::move(name));
  }
  return names;
}

std::unique_ptr<row_source> open_database_rows(const entity_model& entity,
                                               const input_options& options, conventions& file) {
  return std::make_unique<table_rows>(entity, options, file);
}

std::unique_ptr<row_source> open_database_items(const std::string& path) {
  return std::make_unique<unmatched_rows>(path);
}

}  // namespace monotable::toolkit::data
