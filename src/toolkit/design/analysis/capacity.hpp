#pragma once

// The capacity units that each pattern and each write uses.

#include <cstddef>
#include <string>
#include <vector>

#include "toolkit/design/analysis/census.hpp"
#include "toolkit/design/analysis/write_cost.hpp"

namespace monotable::toolkit::design {

/// For an eventually consistent read of this many bytes.
double read_units_for(double bytes);

/// The pattern's calls in a second. Before an index is made to fetch for a pattern that declares no
/// rate, that is taken to be one.
double calls_that_fetch(const access_pattern& pattern);

/// The share of a query's items that each of its shards gives. With a limit, each is asked for more
/// than its even share.
double share_of_a_shard(std::size_t shards, std::size_t limit);

/// The fields among which an item's declared size is shared, beyond what its sample has. `is_keyed`
/// tells those that keys are made from, which are short.
field_sequence bulky_fields(const entity_model& entity,
                            function_ref<bool(const field_model&)> is_keyed);

/// The fields that a usual update sets: those that are declared, or else the last that is not
/// keyed, or else any.
name_list usual_update(const entity_model& entity, function_ref<bool(const field_model&)> is_keyed);

struct write_usage : write_cost {
  /// "create", "put", "update", "delete", or "update" and a field.
  std::string what{};
  /// The fields that it changes.
  name_list changed{};
  double per_second = 0;
  /// For the consistent reads that it needs, if any.
  double read_units = 0;
  /// The entity of each parent that its transaction writes or checks.
  std::vector<const entity_model*> parents{};
};

struct entity_usage {
  const entity_model* entity = nullptr;
  /// The declared size, or else that of a typical sample.
  double bytes = 0;
  /// The size of its entry in each of the table's indexes; zero where it has none.
  std::vector<double> entry_bytes{};
  /// The share of its items that each index holds.
  std::vector<double> index_shares{};
  /// The size of its unique claims, one for each.
  std::vector<double> claim_bytes{};
  std::vector<write_usage> writes{};
};

struct pattern_usage {
  const access_pattern* pattern = nullptr;
  pattern_route route{};
  /// Declared, or else worked out from the entities' counts, or else assumed.
  double items = 0;
  /// The same with those that a filter removes.
  double items_read = 0;
  /// What one call reads from the table or index, over all its shards.
  double bytes = 0;
  std::size_t shards_read = 1;
  /// For whole items from the table, where the index projects too little.
  double fetch_units = 0;
  /// The part of that for each of the pattern's entities.
  std::vector<double> entity_fetch_units{};

  [[nodiscard]] double query_units() const;
  [[nodiscard]] double read_units() const { return query_units() + fetch_units; }
};

struct table_usage {
  /// In the schema's order.
  std::vector<entity_usage> entities;
  /// Those that a key serves.
  std::vector<pattern_usage> patterns;

  [[nodiscard]] const entity_usage& of(const entity_model& entity) const;
};

/// Plans each write with the library's own planner, on a sample item. It borrows the schema.
table_usage usage_of(const schema_file& schema);

/// The usage, if one entity's items had another size.
table_usage with_item_size(const census& counts, table_usage usage, const entity_model& entity,
                           double bytes);

}  // namespace monotable::toolkit::design
