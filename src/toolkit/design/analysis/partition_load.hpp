#pragma once

// What the busiest partition key of each shape takes.

#include <cstddef>
#include <string_view>
#include <vector>

#include "toolkit/design/analysis/bill.hpp"

namespace monotable::toolkit::design {

/// What DynamoDB lets one partition take in a second.
inline constexpr double partition_read_limit = 3000;
inline constexpr double partition_write_limit = 1000;
/// What one partition holds, and so what a local index allows an item collection.
inline constexpr double collection_limit = 10 * gigabyte_bytes;

/// The terms of the entity's partition key, apart from shards and time buckets.
term_list partition_terms(const entity_model& entity, std::string_view index);

/// The read units a second on the busiest of the table's partitions, if the pattern fetches the
/// entity's items at `units` a call, and those lie in so many partitions.
double busiest_fetches(const census& counts, const access_pattern& pattern,
                       const entity_model& entity, double units, double item_bytes,
                       double partitions);

/// The item collections of the table, or of a global index, that have one shape of partition key.
struct partition_load {
  struct reader {
    /// In a second, over all values of the key; and how many those are.
    double calls;
    double partitions;
    double bytes;
    /// Whether each call reads every shard. If not, it gives enough fields to name one.
    bool asks_every_shard;
    /// Zero for none.
    std::size_t limit = 0;

    /// The units of one call, over all the shards that it reads.
    [[nodiscard]] double units_with(std::size_t shards) const;
  };

  std::string_view index{};
  std::vector<const entity_model*> entities{};
  std::size_t shards = 1;
  /// In one second, for the busiest value of the key, over all its shards.
  double write_units = 0;
  double fetch_units = 0;
  std::vector<reader> readers{};
  /// Whether a key has more shards than its field has values. `shards` counts only those in use.
  bool has_idle_shards = false;
  /// The index whose queries fetch the most from it.
  std::string_view fetching_index{};

  /// The units that each shard takes in one second, if there are `count` shards.
  [[nodiscard]] double reads_on(std::size_t count) const;
  [[nodiscard]] double writes_on(std::size_t count) const;
  [[nodiscard]] bool is_hot(std::size_t count) const;
  /// What the readers cost in a month.
  [[nodiscard]] double read_cost(std::size_t count, const price_list& prices) const;
  /// The fewest shards that leave half of each limit spare, or a fifth where that makes the reads
  /// cheaper. If no number does, it is the fewest beyond which more would not help.
  [[nodiscard]] std::size_t shards_needed(const price_list& prices) const;

 private:
  [[nodiscard]] std::size_t shards_to_fill(double share) const;
};

std::vector<partition_load> partition_loads(const census& counts, const table_usage& usage);

/// What one of the table's item collections can come to in five years, with its local entries.
struct collection_growth {
  double bytes = 0;
  /// The entities whose number nothing bounds, and which `bytes` leaves out.
  name_list unbounded{};
};

collection_growth growth_of(const census& counts, const table_usage& usage,
                            const partition_load& load);

}  // namespace monotable::toolkit::design
