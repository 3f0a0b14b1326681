#pragma once

#include "cli/workspace.hpp"
#include "toolkit/data/transfer/export_summary.hpp"
#include "versions/entity_binding.hpp"

namespace monotable::cli {

/// Null if the table has none.
std::shared_ptr<const schema_record> schema_record_of(workspace& work);

/// Whether one is pending or unfinished.
bool has_migration_to_run(workspace& work);

struct history_difference {
  /// Empty if there is none.
  std::string migration;
  /// Whether it may give a row another meaning. Such a one is named before any other.
  bool may_change_meaning = false;
};

/// A migration that only one of the export and the table, as this schema sees it, has been through.
history_difference difference_from(workspace& work, const data::export_summary& exported);
/// Whether the table has been through one that is known to give a field's name another meaning.
bool has_changed_meaning(workspace& work);
bool may_delete_or_run_code(workspace& work, const std::string& migration);

/// Throws if a repair could undo or preempt the work of a migration.
void check_repair_is_safe(workspace& work, bool has_record, bool deletes);

/// Gives an empty table its schema record, and notes the migrations that it does not need.
void start_schema_record(workspace& work);

}  // namespace monotable::cli
