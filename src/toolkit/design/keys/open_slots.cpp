#include "toolkit/design/keys/open_slots.hpp"

#include <algorithm>

#include "toolkit/design/analysis/key_overlap.hpp"
#include "toolkit/design/keys/joining.hpp"
#include "toolkit/design/keys/need_maker.hpp"

namespace monotable::toolkit::design {

open_slots::open_slots(const census& counts, const entity_list& keyless, const price_list& prices)
    : counts_(counts), keyless_(keyless), home_(*counts.schema().home), open_(slot_set().set()) {
  constexpr std::size_t most_global_indexes = 20;
  empty_.most_new_slots = most_global_indexes;
  empty_.slot_cost = prices.tie();
  open_[0] = home_.key().sort_size() > 0;
  for (const secondary_index& index : home_.indexes()) {
    if (!index.is_local()) --empty_.most_new_slots;
    empty_.existing_indexes.push_back(index_form::of(index));
    open_[empty_.existing_indexes.size()] = can_overload(home_, index) && !is_full(index);
  }
}

std::vector<std::vector<key_symbol>> open_slots::partitions_in(std::string_view index) const {
  std::vector<std::vector<key_symbol>> taken;
  for (const entity_model* entity : counts_.schema().entities) {
    if (!is_held_in(*entity, index) || (index.empty() && has(keyless_, entity))) continue;
    const key_template partition =
        source_of(entity->spec, home_.key_of(index).attributes[0].name).pattern;
    taken.push_back(symbols_of(entity->spec, partition));
  }
  return taken;
}

/// Whether no new partition key could stay clear of those in the index.
bool open_slots::is_full(const secondary_index& index) const {
  // No label starts with `~`, so a template that can give such a key can give any.
  const std::vector<key_symbol> unheard_of{{.exactly = '~'}, {.exactly = '#'}, {.repeats = true}};
  return std::ranges::any_of(partitions_in(index.name()), [&](const auto& symbols) {
    return can_match_same_text(symbols, unheard_of);
  });
}

bool open_slots::fits_table(const key_need& need, const field_sequence& more_identity) const {
  // A local index can be made only with its table.
  if (need.is_local && keyless_.size() < counts_.schema().entities.size()) return false;
  const auto is_identity = [&](const field_model* field) {
    return field == nullptr || field->in_primary_key || has(more_identity, field);
  };
  const auto fits = [&](const key_need::member& member) {
    return has(keyless_, member.entity) && member.when.empty() &&
           std::ranges::all_of(member.by, is_identity) && is_identity(member.range) &&
           !are_too_few_for_table(counts_, *member.entity, member.by);
  };
  return std::ranges::all_of(need.members, fits) &&
         (!need.ranged || std::ranges::all_of(need.ranged->members, fits));
}

bool open_slots::add_needs(slot_problem& problem, std::vector<key_need> needs,
                           const field_sequence& more_identity) const {
  const std::size_t before = problem.needs.size();
  for (key_need& need : needs) {
    slot_set allowed = open_;
    if (!fits_table(need, more_identity)) allowed.reset(0);
    if (need.pattern->consistent || need.pattern->is_on_table || need.is_for_table)
      allowed &= slot_set().set(0);
    if (!need.pattern->named_index.empty())
      allowed &= slot_set().set(home_.index_position(need.pattern->named_index) + 1);
    for (const key_need::member& member : need.members) {
      for (std::size_t i = 0; i < home_.indexes().size(); ++i) {
        if (!is_free_in(*member.entity, home_.indexes()[i])) allowed.reset(i + 1);
      }
    }
    if (allowed.none()) continue;
    problem.needs.push_back(std::move(need));
    problem.allowed.push_back(allowed);
  }
  return problem.needs.size() > before;
}

}  // namespace monotable::toolkit::design
