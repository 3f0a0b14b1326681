#include "toolkit/design/analysis/partition_review.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "toolkit/design/analysis/key_overlap.hpp"
#include "toolkit/design/analysis/partition_load.hpp"

namespace monotable::toolkit::design {
namespace {

/// The field whose hash best spreads the entity's items of one partition. Null if its key cannot
/// take a shard part.
const field_model* field_to_shard_by(const census& counts, const entity_model& entity,
                                     std::string_view index) {
  const key_model& key = entity.key(index);
  const attribute_model& last = *partition_side(key).back();
  if (!last.is_derived() || last.type != key_type::string || sort_side(key).size() > 1 ||
      (!index.empty() && last.primary))
    return nullptr;
  const term_list given = partition_terms(entity, index);
  const auto variety = [&](const field_model* field) { return counts.variety_of(entity, *field); };
  const field_model* best = nullptr;
  for (const field_model* field : entity.key_fields) {
    if (std::ranges::contains(given, field)) continue;
    if (best == nullptr || variety(field) >= variety(best)) best = field;
  }
  return best;
}

std::string cure_for(const census& counts, const partition_load& load) {
  partition_load unfetched = load;
  unfetched.fetch_units = 0;
  if (!unfetched.is_hot(load.shards)) {
    return concat("give ", load.fetching_index,
                  " `project: all`, so that its queries fetch nothing from the table");
  }
  const std::size_t shards = load.shards_needed({});
  std::vector<std::string> endings;
  for (const entity_model* entity : load.entities) {
    const field_model* field = field_to_shard_by(counts, *entity, load.index);
    if (field == nullptr || counts.variety_of(*entity, *field) < static_cast<double>(shards))
      continue;
    const std::string whose = load.entities.size() > 1 ? concat(" of ", entity->spec.name) : "";
    endings.push_back(
        fmt::format("the partition key{} with #{{{}:shard({})}}", whose, field->name, shards));
  }
  if (!load.is_hot(shards) && load.has_idle_shards && endings.size() == load.entities.size())
    return "remove the shard part, whose field has too few values, and end " +
           join(endings, ", and ");
  if (!load.is_hot(shards) && load.shards > 1 && !load.has_idle_shards)
    return fmt::format("change shard({}) to shard({})", load.shards, shards);
  if (!load.is_hot(shards) && !load.has_idle_shards && endings.size() == load.entities.size())
    return "end " + join(endings, ", and ");
  if (load.writes_on(load.shards) >= partition_write_limit) {
    return fmt::format(
        "add a field with at least {} evenly used values to the partition key, such as a number "
        "that each writer picks at random, and read them all",
        shards * load.shards);
  }
  return "cache the reads, or add a field with more values to the partition key and to the "
         "patterns; shards are not enough, because a query asks every one of them";
}

void review_heat(const census& counts, const partition_load& load, finding_list& findings) {
  if (!load.is_hot(load.shards)) return;
  const bool by_writes = load.writes_on(load.shards) >= partition_write_limit;
  findings.warn(
      "hot_partition", keys_place(*load.entities.front(), load.index),
      fmt::format("the busiest partition of {} in {} takes about {} {} units a second{}, and "
                  "DynamoDB allows {}",
                  in_prose(entity_names(load.entities)), place_name(load.index),
                  amount_text(by_writes ? load.writes_on(load.shards) : load.reads_on(load.shards)),
                  by_writes ? "write" : "read",
                  by_writes || load.fetch_units == 0
                      ? ""
                      : concat(", with fetches from ", load.fetching_index),
                  by_writes ? "1,000" : "3,000"),
      cure_for(counts, load));
}

void review_size(const collection_growth& growth, const partition_load& load,
                 std::string_view local_index, finding_list& findings) {
  if (growth.unbounded.empty() && growth.bytes <= collection_limit) return;
  const std::string danger =
      growth.unbounded.empty()
          ? fmt::format("one of {} can reach {} GB within five years",
                        in_prose(entity_names(load.entities)),
                        amount_text(growth.bytes / gigabyte_bytes))
          : concat("nothing bounds the number of ", in_prose(growth.unbounded), " in one");
  findings.warn(
      "collection_too_large", keys_place(*load.entities.front(), {}),
      fmt::format(
          "with the local index {}, DynamoDB refuses writes once one partition holds 10 GB, and {}",
          local_index, danger),
      concat("use a global index in its place",
             growth.unbounded.empty()
                 ? ", or add a field with more values to the partition key"
                 : "; or say how many items and parents there will be, with `expect: {items: N}`"));
}

}  // namespace

void review_partitions(const census& counts, const table_usage& usage, finding_list& findings) {
  const auto& indexes = counts.schema().home->indexes();
  const secondary_index* local = std::ranges::find_if(indexes, &secondary_index::is_local);
  for (const partition_load& load : partition_loads(counts, usage)) {
    if (load.index.empty() && local != indexes.end())
      review_size(growth_of(counts, usage, load), load, local->name(), findings);
    review_heat(counts, load, findings);
  }
}

}  // namespace monotable::toolkit::design
