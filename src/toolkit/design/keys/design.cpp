#include "toolkit/design/keys/design.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "toolkit/design/analysis/finding_list.hpp"
#include "toolkit/design/analysis/obstacles.hpp"
#include "toolkit/design/keys/joining.hpp"
#include "toolkit/design/keys/key_writer.hpp"
#include "toolkit/design/keys/link_keys.hpp"
#include "toolkit/schema/file/relationship_loader.hpp"
#include "toolkit/support/yaml/yaml_text.hpp"

namespace monotable::toolkit::design {
namespace {

constexpr std::size_t most_included_attributes = 100;
constexpr std::size_t most_local_indexes = 5;
/// Advice is given if it saves at least this share of the bill, and more than a tie.
constexpr double least_advised_share = 0.002;

std::size_t index_count(const table& home, bool local) {
  return static_cast<std::size_t>(
      std::ranges::count(home.indexes(), local, &secondary_index::is_local));
}

std::vector<need_list> collections_of(const need_list& needs) {
  std::vector<need_list> collections;
  for (const std::vector<std::size_t>& group : linked_groups(needs)) {
    need_list& collection = collections.emplace_back();
    for (const std::size_t position : group) collection.push_back(needs[position]);
  }
  return collections;
}

/// What earlier tries at a design have found not to work.
struct setbacks {
  /// The patterns that the layout could not serve beside others, and not by themselves either.
  std::set<std::string> alone, failed;
  bool has_no_local_indexes = false;
};

class designer {
 public:
  designer(const schema_editor& start, std::string file, const price_list& prices, setbacks& known)
      : start_(start),
        file_(std::move(file)),
        prices_(prices),
        known_(known),
        schema_(start.load()),
        counts_(schema_),
        keyless_(find_keyless()),
        maker_(counts_),
        pricer_(counts_, prices, keyless_),
        open_(counts_, keyless_, prices),
        problem_(open_.empty_problem()) {}

  /// Nothing if it has met a new setback, and is to be tried again.
  std::optional<table_design> run() {
    gather_needs();
    const key_plan plan = choose_keys();
    key_writer writer({start_, counts_, keyless_, open_, pricer_, maker_, gets_}, plan);
    for (;;) {
      schema_editor written = writer.write();
      schema_file designed = written.load();
      if (name_indexes(written, designed, writer.places())) designed = written.load();
      const census counts(designed);
      const table_usage usage = usage_of(designed);
      const std::vector<partition_load> loads = partition_loads(counts, usage);
      if (writer.relieve(loads, prices_)) continue;
      if (meets_setback(written, counts, writer) || outgrows_local_indexes(counts, usage, loads))
        return std::nullopt;
      return finish(written, designed, usage, writer);
    }
  }

 private:
  [[nodiscard]] entity_list find_keyless() const {
    entity_list keyless = schema_.entities;
    std::erase_if(keyless, [this](const entity_model* entity) {
      return !start_.lacks_key(entity->spec.name);
    });
    return keyless;
  }

  [[nodiscard]] std::string why_unplaced(const access_pattern& pattern) const {
    if (!pattern.named_index.empty() || pattern.is_on_table) {
      return concat("it names ", place_name(pattern.index),
                    ", whose keys do not serve it and cannot be changed. Remove `index`, and "
                    "another will be found.");
    }
    if (pattern.consistent) {
      return "only the table's key or a local index can be read consistently, and neither can "
             "safely serve it. Put its fields in the identity, add `may_filter: true`, or remove "
             "`consistent`.";
    }
    if (known_.failed.contains(std::string(pattern.name))) {
      return "no key can put its entities side by side in that order. Read them with a pattern "
             "each.";
    }
    return "it needs a key of its own, and a table has at most 20 global indexes. Read it through "
           "another pattern with a filter, or from an export.";
  }

  void gather_needs() {
    std::map<const entity_model*, std::size_t> local_needs;
    for (const access_pattern& pattern : schema_.patterns) {
      if (is_served(start_, counts_, pattern)) {
        const pattern_route route = route_of(pattern);
        places_[pattern.name] = route.index;
        if (route.is_get) gets_[pattern.entities.front()].push_back(pattern.name);
        continue;
      }
      if (const auto obstacle = obstacle_to(pattern)) {
        refusals_[&pattern] = *obstacle;
        continue;
      }
      std::vector<key_need> needs = maker_.needs_of(pattern);
      const std::string name(pattern.name);
      for (key_need& need : needs) need.is_alone = known_.alone.contains(name);
      std::erase_if(needs, [&](const key_need& need) {
        return known_.failed.contains(name) ||
               (need.is_local && (known_.has_no_local_indexes ||
                                  ++local_needs[pattern.entities.front()] > most_local_indexes));
      });
      open_.add_needs(problem_, std::move(needs));
      refusals_[&pattern] = why_unplaced(pattern);
    }
  }

  key_plan choose_keys() {
    const slot_choice choice = choose_slots(problem_, pricer_);
    std::vector<need_list> slots(no_slot);
    for (std::size_t i = 0; i < problem_.needs.size(); ++i) {
      if (choice.slots[i] == no_slot) continue;
      slots[choice.slots[i]].push_back(&problem_.needs[i]);
      refusals_.erase(problem_.needs[i].pattern);
    }
    std::vector<index_plan> added;
    std::map<const entity_model*, std::set<std::size_t>> indexes_of;
    for (std::size_t slot = problem_.first_new_slot(); slot < slots.size(); ++slot) {
      if (slots[slot].empty()) continue;
      added.push_back({collections_of(slots[slot])});
      indexed_.append_range(added.back().collections);
      for (const key_need* need : slots[slot]) {
        for (const key_need::member& member : need->members) indexes_of[member.entity].insert(slot);
      }
    }
    for (const auto& [entity, indexes] : indexes_of)
      pricer_.set_index_count(entity, indexes.size());
    index_room room{problem_.most_new_slots, most_included_attributes, prices_.tie()};
    for (const index_form& form : problem_.existing_indexes)
      room.included_attributes -= form.attributes.size();
    slots.resize(problem_.first_new_slot());
    return {std::move(slots), pack_indexes(added, pricer_, room)};
  }

  /// Makes each pattern name its index, where it would take another. Returns whether any did.
  bool name_indexes(schema_editor& written, const schema_file& designed,
                    const std::map<std::string_view, std::string>& new_places) const {
    bool has_changed = false;
    for (const access_pattern& pattern : designed.patterns) {
      const auto& places = new_places.contains(pattern.name) ? new_places : places_;
      const auto place = places.find(pattern.name);
      if (place == places.end() || route_of(pattern).index == place->second) continue;
      written.explain_pattern(pattern.name,
                              "Another key fits too, but this is the one made for it.", "index",
                              place->second.empty() ? table_word : place->second);
      has_changed = true;
    }
    return has_changed;
  }

  /// The search knows which pairs of needs can share a key, and a few larger sets cannot.
  bool meets_setback(const schema_editor& written, const census& counts, const key_writer& writer) {
    bool is_met = false;
    for (const access_pattern& pattern : counts.schema().patterns) {
      if (!writer.places().contains(pattern.name) || is_served(written, counts, pattern)) continue;
      const std::string name(pattern.name);
      if (!known_.alone.insert(name).second) known_.failed.insert(name);
      is_met = true;
    }
    return is_met;
  }

  bool outgrows_local_indexes(const census& counts, const table_usage& usage,
                              const std::vector<partition_load>& loads) {
    if (index_count(*counts.schema().home, true) == index_count(*schema_.home, true)) return false;
    known_.has_no_local_indexes = std::ranges::any_of(loads, [&](const partition_load& load) {
      return load.index.empty() && growth_of(counts, usage, load).bytes > collection_limit;
    });
    return known_.has_no_local_indexes;
  }

  [[nodiscard]] std::string summary_of(const schema_file& designed, double bill,
                                       const key_writer& writer) const {
    const std::size_t indexes = index_count(*designed.home, false);
    const std::size_t earlier = index_count(*schema_.home, false);
    std::string summary =
        fmt::format("{} of {} served, with {}", designed.patterns.size() - refusals_.size(),
                    count_of(designed.patterns.size(), "pattern"),
                    count_of(indexes, "global index", "global indexes"));
    if (earlier > 0) summary += fmt::format(", {} new", indexes - earlier);
    if (bill > 0) summary += concat(", for ", money_text(bill, prices_), " a month on demand");
    summary += '.';
    if (const name_list stored = writer.stored_entities(); !stored.empty()) {
      summary += concat(" Stored items of ", in_prose(stored),
                        " need their new keys; see `monotable migrate plan`.");
    }
    return summary;
  }

  table_design finish(schema_editor& written, const schema_file& designed, const table_usage& usage,
                      const key_writer& writer) {
    table_design design;
    for (const auto& [pattern, reason] : refusals_) {
      const yaml_node& at = *key_of(entry_of(schema_.root.get(), "patterns"), pattern->name);
      design.unserved.push_back(fmt::format("{}:{}:{}: {} cannot be served: {}", file_, at.line,
                                            at.column, pattern->name, reason));
      written.explain_pattern(pattern->name, "Cannot be served: " + reason);
    }
    // The keys may still not suit a link, as when they keep a time that its parent's cut.
    problem_list problems(file_);
    check_tenants(designed, problems);
    if (design.unserved.empty()) check_routes_to_children(designed, problems);
    problems.fail_if_any();
    design.text = written.text();

    const double bill = on_demand_total(designed, usage, prices_);
    design.summary = summary_of(designed, bill, writer);
    if (bill <= prices_.tie()) return design;
    design.advice = advice_on_items(designed, usage, prices_);
    design.advice.append_range(advice_on_identities(indexed_, schema_, maker_, open_, pricer_));
    const double least = std::max(prices_.tie(), bill * least_advised_share);
    std::erase_if(design.advice,
                  [least](const piece_of_advice& one) { return one.saving < least; });
    std::ranges::stable_sort(design.advice, std::greater(), &piece_of_advice::saving);
    return design;
  }

  const schema_editor& start_;
  std::string file_;
  const price_list& prices_;
  setbacks& known_;
  schema_file schema_;
  census counts_;
  entity_list keyless_;
  need_maker maker_;
  key_pricer pricer_;
  open_slots open_;

  slot_problem problem_;
  /// The collections that new indexes hold.
  std::vector<need_list> indexed_;
  std::map<const entity_model*, name_list> gets_;
  /// In the file's order, as the patterns lie in one vector.
  std::map<const access_pattern*, std::string> refusals_;
  /// For each pattern that was served from the start, its index.
  std::map<std::string_view, std::string> places_;
};

}  // namespace

table_design design_table(const std::string& text, const std::string& file,
                          const price_list& prices) {
  schema_editor start(text, file);
  add_link_patterns(start);
  join_collections(start);
  for (setbacks known;;) {
    if (std::optional<table_design> design = designer(start, file, prices, known).run())
      return std::move(*design);
  }
}

}  // namespace monotable::toolkit::design
