#pragma once

#include <set>
#include <span>
#include <string>

#include "versions/schema_record.hpp"

namespace monotable::detail {

/// The migrations that the values of a program with these entities have been through, given those
/// that the table has `begun`. The program's version may be older or newer than the table's, or a
/// migration may be only announced. `record` may be null.
std::set<std::string> seen_migrations(std::set<std::string> begun, const schema_record* record,
                                      std::span<const entity_model* const> entities);

}  // namespace monotable::detail
