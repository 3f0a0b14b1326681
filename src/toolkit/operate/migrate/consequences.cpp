#include "toolkit/operate/migrate/consequences.hpp"

#include <algorithm>

#include "toolkit/support/text/names.hpp"
#include "versions/formula.hpp"
#include "versions/item_conversion.hpp"

namespace monotable::toolkit::operate {
namespace {

/// After `migrate down`, older code no longer keeps the rules that only the newer schema has.
void add_losses_of_reversal(const entity_change& change, std::vector<std::string>& losses) {
  const auto [former, entity] = change.of;
  const std::string_view name = entity->spec.name;
  if (!entity->encrypted.empty())
    losses.append_range(plain_text_hazards({*former, *entity, change.steps}, crossing::backward));
  if (entity->uniques.size() > former->uniques.size()) {
    losses.push_back(concat("let values repeat in the fields of ", name,
                            " that it made unique, for newer code too"));
  }
  if (former->revision == nullptr && entity->revision != nullptr) {
    losses.push_back(concat("stop older code from raising ", name, ".", entity->revision->name,
                            ", so that newer code can overwrite its writes"));
  }
  if (former->expiry != nullptr && entity->expiry == nullptr)
    losses.push_back(
        concat("make every ", name, " expire by its ", former->expiry->name, " again"));
  if (former->expiry == nullptr && entity->expiry != nullptr) {
    losses.push_back(concat("leave each ", name, " to expire by any ", entity->expiry->name,
                            " that it has, although older code takes it for live"));
  }
}

}  // namespace

bool gives_name_another_meaning(const script& steps,
                                std::set<std::vector<std::string>>& names_taken) {
  std::vector<field_rule> rules;
  for (const entity_change& change : steps.changes) rules.append_range(change.steps.rules);
  for (const field_rule& rule : rules) {
    if (rule.from != rule.to) names_taken.insert(rule.to);
  }
  return std::ranges::any_of(rules, [&](const field_rule& rule) {
    return rule.from == rule.to ? std::ranges::any_of(rule.changes, &value_change::alters)
                                : names_taken.contains(rule.from);
  });
}

bool changes_rows(const entity_change& change) {
  const auto [former, entity] = change.of;
  const auto gives_default = [entity](const field_fill& fill) {
    return fill.formula == constant_formula(entity->field(fill.field).default_value.get());
  };
  return former->spec.name != entity->spec.name || !change.steps.dropped.empty() ||
         !change.steps.rules.empty() || !std::ranges::all_of(change.steps.fills, gives_default) ||
         !version_link(*former, *entity, change.steps).changed().empty();
}

void add_consequences(const record_draft& draft, script& steps) {
  const auto moves = [](const entity_change& change) { return change.steps.moves_items; };
  // A step that retires old code by its very nature has said so already.
  if (steps.losses.empty() && steps.code.empty() && std::ranges::none_of(steps.changes, moves))
    steps.losses = draft.retirements;
  steps.lines.append_range(draft.retirements);
  steps.losses.append_range(draft.hazards);
  for (const entity_change& change : steps.all_changes()) {
    const auto [former, entity] = change.of;
    if (steps.way == direction::down) add_losses_of_reversal(change, steps.losses);
    if (steps.way == direction::up && former->expiry == nullptr && entity->expiry != nullptr &&
        has_field(former->spec, entity->expiry->name)) {
      steps.losses.push_back(concat("make every ", entity->spec.name, " expire by its ",
                                    entity->expiry->name, ", at once if that is past"));
    }
  }
}

void add_guessed_keys(script& steps, const version_tree& tree, version_span versions) {
  const item_steps per_item{steps, tree, versions, false};
  for (const entity_model* entity : steps.target().entities) {
    const lineage* recorded = tree.lineage_of(*entity, per_item.target());
    if (recorded == nullptr || entity->spec.inferred.empty()) continue;
    const entity_version& before = tree.at(*recorded, versions.before);
    const entity_version& after = tree.at(*recorded, versions.after);
    name_list guesses(std::from_range, entity->spec.inferred);
    if (!per_item.rebuilds(*recorded) &&
        !std::ranges::contains(steps.code, entity, &entity_code::entity)) {
      const name_list spared = guesses_left_alone(before, after);
      std::erase_if(guesses, [&](std::string_view name) {
        return before.mark == after.mark || std::ranges::contains(spared, name);
      });
    }
    if (guesses.empty()) continue;
    steps.losses.push_back(
        concat("write ", join(guesses), " for every ", entity->spec.name,
               " as `adopt` guessed them, though they are still listed as `inferred`"));
  }
}

}  // namespace monotable::toolkit::operate
