#pragma once

// The expected size and traffic of an entity, which `entity_declaration::expect` takes.

namespace monotable {

/// How much of an entity there will be, for `monotable design`, `check` and `cost`. Reads and
/// writes never look at it. Zero means not known.
struct workload {
  /// The number of items that the table will hold of this entity.
  double items = 0;
  /// The size of a usual item, as DynamoDB counts it.
  double bytes = 0;
  /// How many items are created each second.
  double creates_per_second = 0;
  /// How many are updated.
  double updates_per_second = 0;
  /// How many are deleted.
  double deletes_per_second = 0;
};

}  // namespace monotable
