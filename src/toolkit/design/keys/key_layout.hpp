#pragma once

// Turns the needs that share a slot into key templates.

#include <map>
#include <string>
#include <vector>

#include "monotable/detail/schema/schema_rules.hpp"
#include "toolkit/design/analysis/census.hpp"
#include "toolkit/design/keys/key_need.hpp"

namespace monotable::toolkit::design {

/// "ORDER_LINE" for `OrderLine`.
std::string label_of(std::string_view name);
/// The field as a part of a sort key, with its `#` before it.
std::string sort_part(const field_model& field, bool is_descending = false);

/// Whether the field holds an entity's id, its own or another's.
bool holds_id(const schema_file& schema, const entity_model& entity, const field_model& field);

/// What is done for a group of entities that patterns read together, when their partitions are hot
/// or would grow without end.
struct relief {
  /// They share their partitions with no others.
  bool apart = false;
  std::size_t shards = 1;
  format bucket = format::native;
};

struct slot_needs {
  bool is_table = false;
  bool has_sort_key = true;
  bool has_number_sort = false;
  need_list needs{};
  /// The partition keys that entities have there already, which new ones must stay clear of.
  std::vector<std::vector<key_symbol>> taken{};
  /// The relief for each group of entities, found by the `leader` of its keys.
  std::map<const entity_model*, relief> reliefs{};
};

struct laid_key {
  const entity_model* entity = nullptr;
  /// The first of the entities that patterns read together with it.
  const entity_model* leader = nullptr;
  std::string partition{}, sort{};
  /// The fields of both templates, in order. The first `partition_size` are the partition key's.
  field_sequence fields{};
  std::size_t partition_size = 0;
  std::size_t shards = 1;
  format bucket = format::native;
  /// The field that sorts in reverse, or null.
  const field_model* turned = nullptr;
  /// The condition under which an item has the key. Empty if all do.
  std::string when{};
  /// Whether the sort key starts with a number that puts its entity next to certain others.
  bool is_numbered = false;
  /// The other entities in its item collections.
  entity_list neighbours{};
};

/// No two of the needs may conflict. In the table, each entity must have one for its identity.
std::vector<laid_key> lay_out(const census& counts, const slot_needs& slot);

}  // namespace monotable::toolkit::design
