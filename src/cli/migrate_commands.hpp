#pragma once

#include "cli/workspace.hpp"
#include "versions/entity_binding.hpp"

namespace monotable::cli {

/// Null if the table has none.
std::shared_ptr<const schema_record> schema_record_of(workspace& work);

/// Whether one is pending or unfinished.
bool has_migration_to_run(workspace& work);

/// A migration that may give a field's name another meaning, and that only one of these and the
/// table, as this schema sees it, has been through. Empty if there is none.
std::string meaning_differs_by(workspace& work, const std::vector<std::string>& migrations);
/// Whether the table has been through one that is known to.
bool has_changed_meaning(workspace& work);
bool may_delete_or_run_code(workspace& work, const std::string& migration);

/// Throws if a repair could undo or preempt the work of a migration.
void check_repair_is_safe(workspace& work, bool has_record, bool deletes);

/// Gives an empty table its schema record, and notes the migrations that it does not need.
void start_schema_record(workspace& work);

}  // namespace monotable::cli
