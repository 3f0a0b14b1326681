#pragma once

// Work that only the holder of the runners' lease may do.

#include "monotable/toolkit/migration.hpp"
#include "toolkit/operate/migrate/lease.hpp"
#include "toolkit/operate/migrate/migration_job.hpp"

namespace monotable::toolkit::operate {

void report_waiting(const migration_options& options, const migration_report& report,
                    std::string_view what);

/// Runs `work` while holding the lease, and gives it up whatever comes of it.
task<> under_lease(lease& held, const migration_options& options, const migration_report& report,
                   std::function<task<>()> work);

/// Gives a table that has no schema record one, unless it has an unfinished migration.
task<> ensure_record(session& call, const schema_view& schema, const migration_options& options);

/// Changes the history under the lease.
task<> edit_history(session& call, const table& home, const migration_options& options,
                    std::function<void(history&)> edit);

}  // namespace monotable::toolkit::operate
