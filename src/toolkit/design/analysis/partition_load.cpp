#include "toolkit/design/analysis/partition_load.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "toolkit/design/analysis/key_overlap.hpp"

namespace monotable::toolkit::design {
namespace {

constexpr std::size_t most_shards = 256;

class load_list {
 public:
  load_list(const census& counts, const table_usage& usage)
      : counts_(counts), usage_(usage), home_(*counts.schema().home) {}

  void add_writes(const entity_usage& sized) {
    const entity_model& entity = *sized.entity;
    for (std::size_t i = 0; i <= home_.indexes().size(); ++i) {
      const std::string_view index = i == 0 ? "" : home_.indexes()[i - 1].name();
      if (!is_held_in(entity, index)) continue;
      partition_load& load = load_of(entity, index);
      write_traffic traffic;
      for (const write_usage& write : sized.writes) {
        if (write.per_second == 0) continue;
        double* units = &traffic.updates;
        if (write.what == "create") units = &traffic.creates;
        if (write.what == "delete") units = &traffic.deletes;
        *units += write.per_second * (i == 0 ? write.item_units : write.index_units[i - 1]);
        traffic.changed.append_range(write.changed);
        if (i == 0 && write.read_units > 0)
          load.readers.push_back(
              {2 * write.per_second, partitions(entity, {}), sized.bytes, false});
      }
      load.write_units += counts_.busiest_writes(entity, partition_terms(entity, index), traffic);
    }
  }

  void add_reads(const pattern_usage& read) {
    const access_pattern& pattern = *read.pattern;
    const entity_model& first = *pattern.entities.front();
    partition_load& load = load_of(first, read.route.index);
    load.readers.push_back(
        {pattern.per_second * (pattern.consistent ? 2 : 1), partitions(first, read.route.index),
         read.bytes, load.shards > 1 ? read.shards_read > 1 : !gives_identity(pattern, first.spec),
         pattern.limit});
    for (std::size_t i = 0; read.fetch_units > 0 && i < pattern.entities.size(); ++i) {
      const entity_model& entity = *pattern.entities[i];
      partition_load& fetched = load_of(entity, {});
      const double units = busiest_fetches(counts_, pattern, entity, read.entity_fetch_units[i],
                                           usage_.of(entity).bytes, partitions(entity, {}));
      if (units > fetched.fetch_units) fetched.fetching_index = read.route.index;
      fetched.fetch_units += units;
    }
  }

  std::vector<partition_load> loads;

 private:
  [[nodiscard]] double partitions(const entity_model& entity, std::string_view index) const {
    return counts_.values_in_use(entity, partition_terms(entity, index));
  }

  partition_load& load_of(const entity_model& entity, std::string_view index) {
    // A local index lives in the table's partitions.
    if (!index.empty() && home_.index_named(index).is_local()) index = {};
    const auto [found, is_new] =
        positions_.try_emplace({index, partition_shape(entity, index)}, loads.size());
    if (is_new) loads.emplace_back(index);
    partition_load& load = loads[found->second];
    add_once(load.entities, &entity);
    for (const attribute_model* attribute : partition_side(entity.key(index))) {
      for (const attribute_model::part& part : attribute->parts) {
        if (part.shards == 0) continue;
        const auto in_use = static_cast<std::size_t>(
            std::min(static_cast<double>(part.shards), counts_.variety_of(entity, *part.source)));
        load.shards = std::max(load.shards, in_use);
        load.has_idle_shards = load.has_idle_shards || in_use < part.shards;
      }
    }
    return load;
  }

  const census& counts_;
  const table_usage& usage_;
  const table& home_;
  std::map<std::pair<std::string_view, std::string>, std::size_t> positions_;
};

}  // namespace

term_list partition_terms(const entity_model& entity, std::string_view index) {
  term_list terms;
  for (const attribute_model* attribute : partition_side(entity.key(index))) {
    for (const attribute_model::part& part : attribute->parts) {
      if (part.shards == 0 && !is_time_bucket(part.time)) add_once(terms, part.source);
    }
  }
  return terms;
}

double busiest_fetches(const census& counts, const access_pattern& pattern,
                       const entity_model& entity, double units, double item_bytes,
                       double partitions) {
  // Calls with the same values fetch the same items, however many others there are.
  const double on_one_item =
      read_units_for(item_bytes) / counts.values_in_use(entity, all_terms(pattern, entity));
  return pattern.per_second * std::max(units / partitions, on_one_item);
}

double partition_load::reader::units_with(std::size_t shards) const {
  if (!asks_every_shard) return read_units_for(bytes);
  return static_cast<double>(shards) * read_units_for(bytes * share_of_a_shard(shards, limit));
}

double partition_load::reads_on(std::size_t count) const {
  double units = fetch_units;
  for (const reader& read : readers) units += read.calls / read.partitions * read.units_with(count);
  return units / static_cast<double>(count);
}

double partition_load::writes_on(std::size_t count) const {
  return write_units / static_cast<double>(count);
}

bool partition_load::is_hot(std::size_t count) const {
  return reads_on(count) >= partition_read_limit || writes_on(count) >= partition_write_limit;
}

double partition_load::read_cost(std::size_t count, const price_list& prices) const {
  double units = 0;
  for (const reader& read : readers) units += read.calls * read.units_with(count);
  return on_demand_cost(prices, units, 0);
}

std::size_t partition_load::shards_to_fill(double share) const {
  const double read_goal = std::max(partition_read_limit * share, reads_on(most_shards));
  std::size_t count = 1;
  while (count < most_shards &&
         (reads_on(count) > read_goal || writes_on(count) > partition_write_limit * share))
    ++count;
  return count;
}

std::size_t partition_load::shards_needed(const price_list& prices) const {
  const std::size_t ample = shards_to_fill(0.5);
  const std::size_t tight = shards_to_fill(0.8);
  return read_cost(ample, prices) - read_cost(tight, prices) > prices.tie() ? tight : ample;
}

std::vector<partition_load> partition_loads(const census& counts, const table_usage& usage) {
  load_list all(counts, usage);
  for (const entity_usage& sized : usage.entities) all.add_writes(sized);
  for (const pattern_usage& read : usage.patterns) all.add_reads(read);
  return std::move(all.loads);
}

collection_growth growth_of(const census& counts, const table_usage& usage,
                            const partition_load& load) {
  collection_growth growth;
  for (const entity_model* entity : load.entities) {
    const key_signature& key = entity->key().signature;
    term_list sorted_by;
    for (std::size_t i = key.partition_size; i < key.arguments.size(); ++i)
      sorted_by.push_back(&entity->fields[key.arguments[i].field]);
    const double most_items = counts.values_of(*entity, sorted_by);
    const double items = entity->spec.expected.items;
    if (items == 0) {
      if (std::isinf(most_items)) growth.unbounded.push_back(entity->spec.name);
      continue;
    }
    const entity_usage& sized = usage.of(*entity);
    double size = stored_bytes(sized.bytes);
    for (std::size_t i = 0; i < sized.entry_bytes.size(); ++i)
      size += entity->home().indexes()[i].is_local() ? stored_bytes(sized.entry_bytes[i]) : 0;
    // With no telling how many partitions there are, one may hold everything.
    const double partitions = counts.values_in_use(*entity, partition_terms(*entity, {}));
    const double share = (items + (growth_of(*entity) * five_years)) /
                         (partitions != items ? partitions : 1) / static_cast<double>(load.shards);
    growth.bytes += size * std::min(share, most_items);
  }
  return growth;
}

}  // namespace monotable::toolkit::design
