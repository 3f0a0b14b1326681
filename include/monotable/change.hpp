#pragma once

// One change to an entity's item, and a page of such changes, as read from a table's stream.

#include <optional>
#include <vector>

#include "monotable/stream_position.hpp"

namespace monotable {

/// One change to an item whose struct is `T`, with the item as it was and as it became.
template <class T>
struct change : change_info {
  /// The item before the change. It is empty if there was no such item, or if the
  /// stream's view leaves it out. It is a `decode_failed` error if the item does not fit the
  /// entity, as one from before a migration may not.
  result<std::optional<T>> before = std::optional<T>();
  /// The same for the item after the change.
  result<std::optional<T>> after = std::optional<T>();
};

/// The result of one `read_changes`.
template <class Change>
struct change_page {
  /// The changes that were read. Those of any one item are in order.
  std::vector<Change> changes;
  /// The place after these changes. Read on from it, and save its text once they have been handled.
  stream_position position;
  /// Whether no shard had anything new, so that it is worth pausing before the next read. A page
  /// with no changes need not be idle, as its records may have been other entities'.
  bool is_idle = false;
};

}  // namespace monotable
