#pragma once

#include <functional>

#include "cli/workspace.hpp"

namespace monotable::cli {

/// Audits the items that `covers` passes, and prints the findings.
bool audit_shows_drift(workspace& work, std::function<bool(const item&)> covers);
/// Audits the table, and prints only the findings about claims, relationships and versions.
bool audit_shows_broken_upkeep(workspace& work);
/// The same for unique values and numbers that two items have.
bool audit_shows_repeats(workspace& work);

}  // namespace monotable::cli
