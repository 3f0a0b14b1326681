#include <algorithm>
#include <map>

#include "toolkit/design/analysis/obstacles.hpp"
#include "toolkit/design/keys/advice.hpp"

namespace monotable::toolkit::design {
namespace {

/// Each takes two small searches, so only so many of the dearest collections are tried, and only
/// where their entities have few patterns.
constexpr std::size_t most_tries = 8;
constexpr std::size_t most_patterns = 14;

struct identity_change {
  entity_list entities{};
  field_sequence fields{};
  /// The entities that are to get each list of fields.
  std::map<std::string, name_list> takers{};

  [[nodiscard]] std::string text() const {
    std::vector<std::string> steps;
    steps.reserve(takers.size());
    for (const auto& [added, names] : takers)
      steps.push_back(concat(added, " to the identity of ", in_prose(names)));
    return concat("add ", join(steps, ", and "),
                  ", if that never changes, and every writer of an item knows it");
  }
};

/// Whether nothing says that the field changes or may be absent.
bool may_join_identity(const entity_model& entity, const field_model& field) {
  return &entity.fields[field.position] == &field && !field.optional &&
         (!field.is_kept() || field.upkeep == field_upkeep::sequence) &&
         !entity.spec.expected.updated.contains(field.name) &&
         (field.role == field_role::none || field.role == field_role::created ||
          field.role == field_role::generated) &&
         field.kind != field_kind::boolean && field.type->allowed_strings().empty();
}

/// What the identities lack for the table to serve the need. Nothing if they cannot have it.
std::optional<identity_change> change_for(const key_need& need) {
  identity_change change;
  for (const key_need::member& member : (need.ranged ? *need.ranged : need).members) {
    const entity_model& entity = *member.entity;
    field_sequence lacking = member.by;
    if (member.range != nullptr) lacking.push_back(member.range);
    std::erase_if(lacking, [](const field_model* field) { return field->in_primary_key; });
    if (lacking.empty()) continue;
    const auto may_join = [&entity](const field_model* field) {
      return may_join_identity(entity, *field);
    };
    if (!std::ranges::all_of(lacking, may_join) || !entity.spec.inbound.empty() ||
        entity.key_fields.size() + lacking.size() > max_identity_fields)
      return std::nullopt;
    change.entities.push_back(&entity);
    change.fields.append_range(lacking);
    change.takers[in_prose(names_in(lacking, &field_model::name))].push_back(entity.spec.name);
  }
  return change.fields.empty() ? std::nullopt : std::optional(change);
}

/// The cost of the patterns' best keys; nothing if one of them gets none.
std::optional<double> least_cost(const std::vector<const access_pattern*>& patterns,
                                 const field_sequence& more_identity, need_maker& maker,
                                 const open_slots& slots, const key_pricer& prices) {
  slot_problem problem = slots.empty_problem();
  for (const access_pattern* pattern : patterns)
    slots.add_needs(problem, maker.needs_of(*pattern), more_identity);
  const slot_choice choice = choose_slots(problem, prices);
  const auto placed =
      std::ranges::count_if(choice.slots, [](std::size_t slot) { return slot != no_slot; });
  return placed == std::ssize(patterns) ? std::optional(choice.cost) : std::nullopt;
}

}  // namespace

std::vector<piece_of_advice> advice_on_identities(const std::vector<need_list>& collections,
                                                  const schema_file& draft, need_maker& maker,
                                                  const open_slots& slots,
                                                  const key_pricer& prices) {
  std::vector<std::pair<double, identity_change>> candidates;
  for (const need_list& needs : collections) {
    const double cost = prices.least_index_cost(needs);
    for (const key_need* need : needs) {
      const std::optional<identity_change> change = change_for(*need);
      if (change && cost > slots.empty_problem().slot_cost) candidates.emplace_back(cost, *change);
    }
  }
  std::ranges::stable_sort(candidates, std::greater(), &std::pair<double, identity_change>::first);
  candidates.resize(std::min(candidates.size(), most_tries));

  std::vector<std::pair<piece_of_advice, entity_list>> found;
  for (const auto& [cost, change] : candidates) {
    std::vector<const access_pattern*> patterns;
    for (const access_pattern& pattern : draft.patterns) {
      if (std::ranges::find_first_of(pattern.entities, change.entities) != pattern.entities.end() &&
          !obstacle_to(pattern))
        patterns.push_back(&pattern);
    }
    if (patterns.size() > most_patterns) continue;
    const std::optional<double> before = least_cost(patterns, {}, maker, slots, prices);
    const std::optional<double> after = least_cost(patterns, change.fields, maker, slots, prices);
    if (!before || !after || *before >= cost_of_heat / 100) continue;
    found.emplace_back(piece_of_advice{*before - *after, change.text()}, change.entities);
  }

  // An entity can follow only one of them.
  std::ranges::stable_sort(found, std::greater(), [](const auto& one) { return one.first.saving; });
  std::vector<piece_of_advice> advice;
  entity_list advised;
  for (const auto& [piece, entities] : found) {
    if (std::ranges::find_first_of(entities, advised) != entities.end()) continue;
    advised.append_range(entities);
    advice.push_back(piece);
  }
  return advice;
}

}  // namespace monotable::toolkit::design
