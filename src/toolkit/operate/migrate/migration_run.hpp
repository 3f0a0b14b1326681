#pragma once

#include "monotable/toolkit/migration.hpp"
#include "toolkit/operate/migrate/migration_job.hpp"

namespace monotable::toolkit::operate {

/// Runs or resumes one migration under the lease. It does nothing if another runner has got there
/// first.
task<migration_report> run_migration(session& call, const migration_job& job,
                                     const migration_options& options);

/// Only reads and counts, as if the record were `tree`.
task<migration_report> rehearse_migration(session& call, const migration_job& job,
                                          std::shared_ptr<const version_tree> tree,
                                          version_span versions, const migration_options& options);

}  // namespace monotable::toolkit::operate
