#pragma once

// A field that a migration computes follows its inputs, when a program that has no such field
// changes those.

#include <vector>

#include "versions/version_tree.hpp"

namespace monotable::detail {

/// One write of an older program to a stored item.
struct older_write {
  /// The program's version, and in it, the item before and after the write.
  const entity_version& version;
  const item& before;
  const item& after;
  const entity_version& stored_in;
};

/// The formulas on the way to `target` that give another value after the write. Throws
/// `schema_outdated` if one of them needs a field that a later migration has removed.
std::vector<const field_fill*> stale_fills(const older_write& write, const entity_version& target);

}  // namespace monotable::detail
