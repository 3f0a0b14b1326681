#pragma once

#include <set>

#include "monotable/toolkit/migration.hpp"
#include "operation/procedure.hpp"
#include "toolkit/operate/migrate/history.hpp"
#include "toolkit/operate/migrate/migration_file.hpp"
#include "toolkit/operate/migrate/migration_run.hpp"

namespace monotable::toolkit::operate {

/// A table's migrations, in order. Every method throws on failure.
class migration_set {
 public:
  /// Runs a procedure on some client, and throws if it fails.
  using executor = function_ref<void(const procedure&)>;

  explicit migration_set(schema_view current) : current_(std::move(current)) {}

  [[nodiscard]] const schema_view& current() const { return current_; }
  void add(known_migration migration);
  void add_folder(const std::string& folder);

  [[nodiscard]] std::vector<migration_status> status(executor execute) const;
  /// A migration that has begun or ended on the table, and that either leads away from this schema
  /// or is not in this set. Empty if there is none.
  [[nodiscard]] std::string applied_beyond(executor execute, const yaml_node& schema) const;
  /// The migrations that give a field's name another meaning.
  [[nodiscard]] std::set<std::string> changers_of_meaning() const;
  /// Whether it has work that a reader cannot do for the items that it has yet to reach. One that
  /// is not known may have.
  [[nodiscard]] bool may_delete_or_run_code(std::string_view name) const;
  /// Whether a row from one side of it may mean something else on the other. One that is not known
  /// may.
  [[nodiscard]] bool may_change_rows(std::string_view name) const;
  /// Whether this set has another migration under that name.
  [[nodiscard]] bool is_edited(std::string_view name, std::string_view checksum) const;
  /// An empty table needs none of the migrations that led to its schema, and must never run them on
  /// items that are new. This gives it a schema record, and notes those as applied. It returns
  /// their number, or nothing if the table is not empty.
  [[nodiscard]] std::optional<std::size_t> start_empty_table(executor execute) const;
  [[nodiscard]] std::vector<migration_report> up(executor execute,
                                                 const migration_options& options) const;
  [[nodiscard]] migration_report down(executor execute, const migration_options& options) const;

 private:
  [[nodiscard]] const known_migration* named(std::string_view name) const;
  [[nodiscard]] history read(executor execute) const;
  [[nodiscard]] std::size_t count_leading_to_current() const;
  /// The applied migration that this one is a copy of, under a name that no file has any more.
  [[nodiscard]] const applied_migration* renamed_from(const known_migration& known,
                                                      const history& recorded) const;
  void accept_edits(history& recorded) const;
  /// The table's state, once the options and any edits have been checked.
  [[nodiscard]] table_state begin(executor execute, const migration_options& options) const;
  [[nodiscard]] std::vector<const known_migration*> pending(const history& recorded,
                                                            const migration_options& options) const;
  [[nodiscard]] script compile(const known_migration& migration, direction way) const;
  [[nodiscard]] std::vector<migration_report> run_all(executor execute, table_state state,
                                                      std::span<const known_migration* const> all,
                                                      direction way,
                                                      const migration_options& options) const;

  schema_view current_;
  std::vector<known_migration> known_;
};

}  // namespace monotable::toolkit::operate
