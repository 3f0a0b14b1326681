#pragma once

// Writing a table's schema record. Only the holder of the runner's lease may change one.

#include "operation/record_writing.hpp"
#include "operation/schema_leases.hpp"
#include "toolkit/operate/migrate/history.hpp"
#include "toolkit/operate/migrate/record_draft.hpp"

namespace monotable::toolkit::operate {

/// `read_schema_record`, outlasting any throttling.
task<std::shared_ptr<const schema_record>> read_record(session& call, const table& home);

/// Gives a table that has no items at all a record of this schema, and a history of these
/// migrations. Returns whether it did.
task<bool> start_record(session& call, const schema_view& schema,
                        std::vector<applied_migration> applied);

}  // namespace monotable::toolkit::operate
