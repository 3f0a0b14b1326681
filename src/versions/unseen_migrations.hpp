#pragma once

#include <set>
#include <span>
#include <string>

#include "versions/entity_binding.hpp"

namespace monotable::detail {

/// The migrations that change fields in the record, and that the values of a program with these
/// entities have not been through. Its version may be older than the table's, or a migration may be
/// only announced. `record` may be null.
std::set<std::string> unseen_migrations(const schema_record* record,
                                        std::span<const entity_model* const> entities);

}  // namespace monotable::detail
