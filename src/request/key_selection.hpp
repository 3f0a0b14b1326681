#pragma once

#include <string>
#include <vector>

#include "monotable/detail/request/command_spec.hpp"
#include "request/key_range.hpp"
#include "schema/entity_model.hpp"

namespace monotable::detail {

/// The keys that a query asks for, of one entity.
struct key_selection {
  /// For each shard, the attributes that must be equal: the partition key's, and leading ones of a
  /// multi-attribute sort key.
  std::vector<item> partitions;
  /// The attribute that `range` applies to; empty when there is no sort key.
  std::string ranged;
  key_range range;
  /// Whether the first part that is not given sorts in reverse.
  bool is_descending = false;
};

key_selection select_keys(const entity_model& entity, const read_spec& query);

}  // namespace monotable::detail
