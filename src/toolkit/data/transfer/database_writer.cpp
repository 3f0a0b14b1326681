#include <sqlite3.h>

#include "toolkit/data/transfer/export_summary.hpp"
#include "toolkit/data/transfer/table_writer.hpp"
#include "toolkit/support/text/field_input.hpp"
#include "value/text.hpp"

namespace monotable::toolkit::data {
namespace {

/// A column with no type keeps each value as it is given, which a long number needs.
std::string_view column_type(const field_model& field) {
  if (field.kind == field_kind::decimal ||
      (field.kind == field_kind::integer && field.type->most > INT64_MAX))
    return "";
  if (field.kind == field_kind::integer || field.kind == field_kind::boolean) return " INTEGER";
  if (field.kind == field_kind::floating) return " REAL";
  return field.kind == field_kind::binary ? " BLOB" : " TEXT";
}

class database_writer final : public table_writer {
 public:
  database_writer(const std::filesystem::path& file,
                  std::span<const entity_model* const> entities) {
    sqlite3* opened = nullptr;
    const int status = sqlite3_open(std::filesystem::absolute(file).c_str(), &opened);
    database_.reset(opened);
    check(status);
    // The file gets its name only when it is whole, so it needs no journal.
    execute("PRAGMA journal_mode = OFF; BEGIN; CREATE TABLE _unmatched (reason TEXT, item TEXT)");
    unmatched_ = prepare("INSERT INTO _unmatched VALUES (?, ?)");
    const auto names = table_names(entities);
    for (std::size_t i = 0; i < entities.size(); ++i) create(names[i], text_row(*entities[i]));
  }

  void write(std::size_t entity, text_row& row) override {
    entity_table& into = tables_[entity];
    if (!into.has_stored_column && !row.stored_forms.empty()) {
      execute(concat("ALTER TABLE ", into.name, " ADD COLUMN ",
                     sql_name(database_columns(row.entity()).back()), " TEXT"));
      into.insert = prepare_insert(into.name, row.cells().size() + 1);
      into.has_stored_column = true;
    }
    sqlite3_stmt* insert = into.insert.get();
    int position = 1;
    for (const text_row::cell& cell : row.cells()) {
      check(bind(insert, position, cell));
      ++position;
    }
    if (into.has_stored_column) {
      check(row.stored_forms.empty() ? sqlite3_bind_null(insert, position)
                                     : bind_text(insert, position, row.stored_forms));
    }
    step(insert);
  }

  void write_unmatched(std::string_view reason, std::string_view item_json) override {
    sqlite3_stmt* insert = unmatched_.get();
    check(bind_text(insert, 1, reason));
    check(bind_text(insert, 2, item_json));
    step(insert);
  }

  void finish(export_summary summary) override {
    execute(concat("CREATE VIEW ", export_summary::view_name, " AS SELECT CAST(x'",
                   to_hex(summary.json()), "' AS TEXT) AS summary; COMMIT"));
  }

 private:
  using statement = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;
  struct entity_table {
    /// The name is in quotes, ready for SQL.
    std::string name;
    statement insert;
    /// The table gets the column `_stored` when a row first needs it.
    bool has_stored_column = false;
  };

  void check(int status) const {
    if (status != SQLITE_OK && status != SQLITE_DONE)
      fail(errc::file_failed,
           concat("cannot write the database: ", sqlite3_errmsg(database_.get())));
  }
  void execute(const std::string& sql) const {
    check(sqlite3_exec(database_.get(), sql.c_str(), nullptr, nullptr, nullptr));
  }
  void step(sqlite3_stmt* insert) const {
    check(sqlite3_step(insert));
    check(sqlite3_reset(insert));
  }

  [[nodiscard]] statement prepare(const std::string& sql) const {
    sqlite3_stmt* prepared = nullptr;
    check(sqlite3_prepare_v2(database_.get(), sql.c_str(), -1, &prepared, nullptr));
    return {prepared, sqlite3_finalize};
  }

  [[nodiscard]] statement prepare_insert(const std::string& name, std::size_t columns) const {
    return prepare(concat("INSERT INTO ", name, " VALUES (", join(name_list(columns, "?")), ")"));
  }

  void create(const std::string& table_name, const text_row& row) {
    std::vector<std::string> columns = database_columns(row.entity());
    columns.pop_back();
    for (std::size_t i = 0; i < columns.size(); ++i)
      columns[i] = concat(sql_name(columns[i]), column_type(*row.cells()[i].field));
    const std::string name = sql_name(table_name);
    execute(concat("CREATE TABLE ", name, " (", join(columns), ")"));
    tables_.push_back({name, prepare_insert(name, columns.size())});
  }

  /// The text must last until the statement has run.
  static int bind_text(sqlite3_stmt* insert, int position, std::string_view text) {
    return sqlite3_bind_text64(insert, position, text.data(), text.size(), nullptr, SQLITE_UTF8);
  }

  static int bind(sqlite3_stmt* insert, int position, const text_row::cell& cell) {
    constexpr std::size_t digits_in_a_double = 15;
    const field_kind kind = cell.field->kind;
    if (!cell.present) return sqlite3_bind_null(insert, position);
    if (kind == field_kind::boolean)
      return sqlite3_bind_int(insert, position, cell.text == "true" ? 1 : 0);
    if (kind == field_kind::binary) {
      const std::string bytes = from_base64(cell.text).value();
      return sqlite3_bind_blob64(insert, position, bytes.data(), bytes.size(),
                                 SQLITE_TRANSIENT);  // NOLINT(performance-no-int-to-ptr)
    }
    if (is_number(kind)) {
      const decimal number(cell.text);
      if (const auto whole = number.to_int64()) return sqlite3_bind_int64(insert, position, *whole);
      if (kind == field_kind::floating || number.digits().size() <= digits_in_a_double)
        return sqlite3_bind_double(insert, position, number.to_double());
    }
    return bind_text(insert, position, cell.text);
  }

  std::unique_ptr<sqlite3, int (*)(sqlite3*)> database_{nullptr, sqlite3_close};
  std::vector<entity_table> tables_;
  statement unmatched_{nullptr, sqlite3_finalize};
};

}  // namespace

std::string sql_name(std::string_view name) {
  std::string quoted = "\"";
  for (const char c : name) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + "\"";
}

std::vector<std::string> database_columns(const entity_model& entity) {
  const std::string last = stored_column(entity);
  name_list wanted = field_names(entity);
  wanted.emplace_back(last);
  std::set<std::string> taken;
  std::vector<std::string> names;
  names.reserve(wanted.size());
  for (const std::string_view field : wanted)
    names.push_back(take_distinct_name(printable(field), taken));
  return names;
}

std::unique_ptr<table_writer> open_database(const std::filesystem::path& file,
                                            std::span<const entity_model* const> entities) {
  return std::make_unique<database_writer>(file, entities);
}

}  // namespace monotable::toolkit::data
