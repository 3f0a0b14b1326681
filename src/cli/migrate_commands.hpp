#pragma once

#include "cli/workspace.hpp"
#include "toolkit/data/transfer/export_summary.hpp"
#include "toolkit/operate/migrate/migration_set.hpp"
#include "versions/schema_record.hpp"

namespace monotable::cli {

/// Null if the table has none.
std::shared_ptr<const schema_record> schema_record_of(workspace& work);

/// Whether one is pending or unfinished.
bool has_migration_to_run(workspace& work);

/// The project's migrations, and those of them that the table has been through. It reads the
/// table's once, when they are first needed.
class table_history {
 public:
  struct difference {
    /// Empty if there is none.
    std::string migration;
    /// Whether it may give a row another meaning. Such a one is named before any other.
    bool may_change_meaning = false;
  };

  explicit table_history(workspace& work);

  [[nodiscard]] const operate::migration_set& migrations() const { return all_; }
  /// A migration that only one of the export and the table, as this schema sees it, has been
  /// through. `record` is the table's, or null if it has none.
  difference difference_from(const data::export_summary& exported, const schema_record* record);
  /// Whether the table has been through one that is known to give a field's name another meaning.
  bool has_changed_meaning();

 private:
  const std::set<std::string>& begun();

  workspace& work_;
  operate::migration_set all_;
  std::optional<std::set<std::string>> begun_;
};

/// Throws if a repair could undo or preempt the work of a migration.
void check_repair_is_safe(workspace& work, bool has_record, bool deletes);

/// Gives an empty table its schema record, and notes the migrations that it does not need.
void start_schema_record(workspace& work);

}  // namespace monotable::cli
