#include "toolkit/design/keys/design.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <limits>

#include "toolkit/design/analysis/bill.hpp"
#include "toolkit/design/analysis/key_overlap.hpp"
#include "toolkit/design/analysis/partition_load.hpp"
#include "toolkit/design/keys/explanation.hpp"
#include "toolkit/design/keys/joining.hpp"
#include "toolkit/design/keys/link_keys.hpp"
#include "toolkit/design/keys/slot_search.hpp"
#include "toolkit/schema/file/relationship_loader.hpp"
#include "toolkit/support/yaml/yaml_text.hpp"

namespace monotable::toolkit::design {
namespace {

constexpr std::size_t most_global_indexes = 20;

std::size_t global_index_count(const table& home) {
  return static_cast<std::size_t>(
      std::ranges::count(home.indexes(), false, &secondary_index::is_local));
}

bool gives_identity(const key_need& need) {
  const key_need::member& only = need.members.front();
  return need.members.size() == 1 &&
         std::ranges::all_of(only.entity->key_fields,
                             [&only](const field_model* field) { return has(only.by, field); });
}

/// The monthly prices of the choices that the search has.
class choice_prices {
 public:
  explicit choice_prices(const schema_file& schema) : schema_(schema), usage_(usage_of(schema)) {}

  [[nodiscard]] double index_cost(const entity_model* entity) const {
    // An entity with no declared rates counts as written now and then.
    const double gigabytes =
        entity->spec.expected.items * stored_bytes(usage_.of(*entity).bytes) / 1e9;
    return on_demand_cost(prices_, 0, std::max(write_units(*entity), 0.001)) +
           (gigabytes * prices_.gigabyte_month);
  }

  /// Under a wider need's partition key, a query pays for that key's shards, and may overheat it.
  [[nodiscard]] double sharing_cost(const key_need& wide, const key_need& narrow) const {
    if (wide.depth() == narrow.depth() || gives_identity(narrow)) return 0;
    const double least_units = narrow.pattern->per_second * read_units_for(0);
    if (least_units / partitions(wide) > partition_read_limit &&
        least_units / partitions(narrow) <= partition_read_limit)
      return std::numeric_limits<double>::infinity();
    partition_load load;
    for (const key_need::member& member : wide.members)
      load.write_units += write_units(*member.entity) / partitions(wide);
    return load.is_hot(1)
               ? on_demand_cost(prices_,
                                least_units * static_cast<double>(load.shards_needed() - 1), 0)
               : 0;
  }

 private:
  [[nodiscard]] double write_units(const entity_model& entity) const {
    const workload& rates = entity.spec.expected;
    return (rates.creates_per_second + rates.updates_per_second + rates.deletes_per_second) *
           write_units_for(usage_.of(entity).bytes);
  }

  [[nodiscard]] double partitions(const key_need& need) const {
    double count = 1;
    for (const field_model* field : need.members[0].by)
      count *= distinct_values(schema_, *need.members[0].entity, *field);
    return count;
  }

  const schema_file& schema_;
  table_usage usage_;
  price_list prices_;
};

class designer {
 public:
  designer(const schema_editor& start, std::string file)
      : start_(start), file_(std::move(file)), schema_(start.load()), home_(*schema_.home) {}

  table_design run() {
    gather_needs();
    const choice_prices prices(schema_);
    problem_.index_cost = [&](const entity_model* entity) { return prices.index_cost(entity); };
    problem_.sharing_cost = [&](const key_need& wide, const key_need& narrow) {
      return prices.sharing_cost(wide, narrow);
    };
    choice_ = choose_slots(problem_);
    fill_slots();
    for (;;) {
      schema_editor written = write_keys();
      const schema_file designed = written.load();
      if (!relieve(designed)) return finish(written, designed);
    }
  }

 private:
  [[nodiscard]] bool lacks_key(const entity_model* entity) const {
    return start_.lacks_key(entity->spec.name);
  }

  /// Whether no new partition key could stay clear of those in the index.
  [[nodiscard]] bool is_full(const secondary_index& index) const {
    // No label starts with `~`, so a template that can give such a key can give any.
    const std::vector<key_symbol> unheard_of{{.exactly = '~'}, {.exactly = '#'}, {.repeats = true}};
    return std::ranges::any_of(partitions_in(index.name()), [&](const auto& symbols) {
      return can_match_same_text(symbols, unheard_of);
    });
  }

  [[nodiscard]] std::vector<std::vector<key_symbol>> partitions_in(std::string_view index) const {
    std::vector<std::vector<key_symbol>> taken;
    for (const entity_model* entity : schema_.entities) {
      if (!is_held_in(*entity, index) || (index.empty() && lacks_key(entity))) continue;
      const key_template partition =
          source_of(entity->spec, home_.key_of(index).attributes[0].name).pattern;
      taken.push_back(symbols_of(entity->spec, partition));
    }
    return taken;
  }

  [[nodiscard]] slot_set slots_for(const key_need& need, slot_set open) const {
    const std::string_view named = need.pattern->index;
    for (std::size_t slot = 0; slot < open.size(); ++slot) {
      if (!named.empty() && slot != home_.index_position(named) + 1) open.reset(slot);
    }
    for (const key_need::member& member : need.members) {
      if (!lacks_key(member.entity) ||
          !std::ranges::all_of(member.by, &field_model::in_primary_key) ||
          (member.range != nullptr && !member.range->in_primary_key))
        open.reset(0);
      for (std::size_t i = 0; i < home_.indexes().size(); ++i) {
        if (!is_free_in(*member.entity, home_.indexes()[i])) open.reset(i + 1);
      }
    }
    return open;
  }

  void gather_needs() {
    problem_.first_new_slot = home_.indexes().size() + 1;
    problem_.most_new_slots = most_global_indexes - global_index_count(home_);
    slot_set open = slot_set().set();
    open[0] = home_.key().sort_size() > 0;
    for (std::size_t i = 0; i < home_.indexes().size(); ++i)
      open[i + 1] = can_overload(home_, home_.indexes()[i]) && !is_full(home_.indexes()[i]);

    for (const access_pattern& pattern : schema_.patterns) {
      if (is_served(start_, schema_, pattern)) {
        const pattern_route route = route_of(pattern);
        places_[pattern.name] = route.index;
        if (route.is_get) gets_[pattern.entities.front()].push_back(pattern.name);
        continue;
      }
      key_need need = key_need::of(pattern);
      const slot_set allowed = slots_for(need, open);
      if (const auto obstacle = obstacle_to(need)) {
        refusals_.emplace_back(&pattern, *obstacle);
      } else if (allowed.none()) {
        refusals_.emplace_back(&pattern,
                               concat("it names ", pattern.index,
                                      ", whose keys do not serve it and cannot be changed. "
                                      "Remove `index`, and another will be found."));
      } else {
        problem_.needs.push_back(std::move(need));
        problem_.allowed.push_back(allowed);
      }
    }
  }

  /// An entity that no query places in the table goes under its parent, if its identity has one.
  void complete_primary_key(const entity_model* entity) {
    const auto parent = std::ranges::find_if(entity->key_fields, [&](const field_model* field) {
      return field->name != "id" && holds_id(schema_, *entity, *field);
    });
    if (slots_[0].has_sort_key && parent != entity->key_fields.end() &&
        std::ranges::none_of(slots_[0].needs,
                             [entity](const key_need* need) { return need->part_of(entity); }))
      add_implied_need(entity, {*parent});
    add_implied_need(entity, entity->key_fields);
  }

  /// Makes the table's key serve a read of the entity `by` these fields, which no pattern asks for.
  void add_implied_need(const entity_model* entity, const field_sequence& by) {
    implied_.push_back({nullptr, {{entity, by}}});
    slots_[0].needs.push_back(&implied_.back());
  }

  void fill_slots() {
    slots_.resize(problem_.first_new_slot + choice_.new_slots);
    slots_[0] = {true, home_.key().sort_size() > 0, {}, partitions_in({})};
    for (std::size_t i = 0; i < home_.indexes().size(); ++i)
      slots_[i + 1].taken = partitions_in(home_.indexes()[i].name());
    for (std::size_t i = 0; i < problem_.needs.size(); ++i) {
      if (choice_.slots[i] != no_slot) {
        slots_[choice_.slots[i]].needs.push_back(&problem_.needs[i]);
        continue;
      }
      refusals_.emplace_back(
          problem_.needs[i].pattern,
          "it needs a key of its own, and a table has at most 20 global indexes. "
          "Read it through another pattern with a filter, or from an export.");
    }
    for (const entity_model* entity : schema_.entities) {
      if (lacks_key(entity)) complete_primary_key(entity);
    }
  }

  schema_editor write_keys() {
    schema_editor written = start_;
    new_keys_.clear();
    for (std::size_t i = 0; i < slots_.size(); ++i) {
      const std::vector<laid_key> keys = lay_out(schema_, slots_[i]);
      std::string index;
      if (i >= problem_.first_new_slot) {
        index = written.add_index(explain_index(keys));
      } else if (i > 0) {
        index = home_.indexes()[i - 1].name();
      }
      for (const laid_key& key : keys) {
        std::vector templates{key.partition};
        if (slots_[i].has_sort_key) templates.push_back(key.sort);
        written.set_key(key.entity->spec.name, index, templates,
                        explain_key(key, slots_[i], gets_[key.entity]));
        if (i == 0) follow_new_key(written, schema_, *key.entity, join(templates));
        new_keys_[{index, key.entity->spec.name}] = &slots_[i].reliefs[key.leader];
      }
      for (const key_need* need : slots_[i].needs) {
        if (need->pattern != nullptr) places_[need->pattern->name] = index;
      }
    }
    return written;
  }

  /// Parts the entities of a hot partition, or if they must stay together, shards it. Returns
  /// whether anything changed.
  bool relieve(const schema_file& designed) {
    bool has_changed = false;
    for (const partition_load& load : partition_loads(designed, usage_of(designed))) {
      if (!load.is_hot(load.shards)) continue;
      std::vector<relief*> groups;
      for (const entity_model* entity : load.entities) {
        const auto found = new_keys_.find({std::string(load.index), entity->spec.name});
        if (found != new_keys_.end()) add_once(groups, found->second);
      }
      const bool is_one_group = groups.size() == 1;
      for (relief* group : groups) {
        const bool can_help = is_one_group ? load.shards_needed() > group->shards : !group->apart;
        if (!can_help) continue;
        *group = {.apart = true, .shards = is_one_group ? load.shards_needed() : 1};
        has_changed = true;
      }
    }
    return has_changed;
  }

  table_design finish(schema_editor& written, const schema_file& designed) {
    table_design design;
    for (const access_pattern& pattern : designed.patterns) {
      const auto place = places_.find(pattern.name);
      if (place != places_.end() && route_of(pattern).index != place->second)
        written.explain_pattern(pattern.name,
                                "An earlier key fits too, but this is the one made for it.",
                                place->second);
    }
    for (const auto& [pattern, reason] : refusals_) {
      const yaml_node& at = *key_of(entry_of(schema_.root.get(), "patterns"), pattern->name);
      design.unserved.push_back(fmt::format("{}:{}:{}: {} cannot be served: {}", file_, at.line,
                                            at.column, pattern->name, reason));
      written.explain_pattern(pattern->name, "Cannot be served: " + reason);
    }
    const std::size_t indexes = global_index_count(*designed.home);
    design.summary = fmt::format("{} of {} served, with {}", places_.size(),
                                 count_of(designed.patterns.size(), "pattern"),
                                 count_of(indexes, "global index", "global indexes"));
    if (global_index_count(home_) > 0) design.summary += fmt::format(", {} new", choice_.new_slots);
    if (choice_.new_slots > 0)
      design.summary +=
          choice_.is_fewest ? "; fewer cannot do it" : "; the search found no way with fewer";
    design.summary += '.';
    name_list stored;
    for (const auto& entry : new_keys_) {
      const auto& [index, entity] = entry.first;
      if (!index.empty() && !start_.lacks_key(entity)) add_once(stored, entity);
    }
    if (!stored.empty())
      design.summary += concat(" Stored items of ", in_prose(stored),
                               " need their new keys; see `monotable migrate plan`.");
    // The keys may still not suit a link, as when they keep a case that its parent's do not.
    problem_list problems(file_);
    if (design.unserved.empty()) check_routes_to_children(designed, problems);
    problems.fail_if_any();
    design.text = written.text();
    return design;
  }

  const schema_editor& start_;
  std::string file_;
  schema_file schema_;
  const table& home_;

  slot_problem problem_;
  slot_choice choice_;
  std::deque<key_need> implied_;
  std::vector<slot_needs> slots_;
  std::map<const entity_model*, name_list> gets_;
  std::vector<std::pair<const access_pattern*, std::string>> refusals_;
  /// For each pattern that is served, its index.
  std::map<std::string_view, std::string> places_;
  /// For each new key, by index and entity, the relief of the entity's group in `slots_`.
  std::map<std::pair<std::string, std::string_view>, relief*> new_keys_;
};

}  // namespace

table_design design_table(const std::string& text, const std::string& file) {
  schema_editor start(text, file);
  add_link_patterns(start);
  join_collections(start);
  return designer(start, file).run();
}

}  // namespace monotable::toolkit::design
