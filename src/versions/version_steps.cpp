#include "versions/version_steps.hpp"

#include "monotable/detail/value/value_helpers.hpp"
#include "versions/stored_words.hpp"

namespace monotable::detail {
namespace {

list list_of(const std::vector<std::string>& texts) { return {texts.begin(), texts.end()}; }

value describe_rule(const field_rule& rule) {
  list changes;
  for (const value_change& change : rule.changes) {
    item described =
        without_blanks({{"values", item(change.replacements.begin(), change.replacements.end())},
                        {"where", describe_condition(change.where)}});
    if (change.factor) described.emplace("multiply", *change.factor);
    changes.emplace_back(std::move(described));
  }
  return without_blanks({{"from", list_of(rule.from)},
                         {"to", list_of(rule.to)},
                         {"changes", std::move(changes)},
                         {"lossy", rule.is_lossy},
                         {"prefers_later", rule.prefers_later}});
}

field_rule rule_from(const value& described) {
  field_rule rule{.from = texts_of(described, "from"),
                  .to = texts_of(described, "to"),
                  .is_lossy = flag_of(described, "lossy"),
                  .prefers_later = flag_of(described, "prefers_later")};
  if (rule.from.empty() || rule.from.size() != rule.to.size()) fail_damaged_record("from");
  for (const value& one : elements_of(described, "changes")) {
    value_change& change = rule.changes.emplace_back();
    if (const value* factor = find(one.as_map(), "multiply")) change.factor = factor->as_number();
    if (const value* where = find(one.as_map(), "where")) change.where = condition_from(*where);
    if (const value* values = find(one.as_map(), "values")) {
      for (const auto& [from, to] : values->as_map())
        change.replacements.emplace(from, to.as_string());
    }
  }
  return rule;
}

}  // namespace

bool value_change::compounds() const {
  return factor || std::ranges::any_of(replacements, [this](const auto& entry) {
           return entry.first != entry.second && replacements.contains(entry.second);
         });
}

value describe_steps(const version_steps& steps) {
  list rules;
  for (const field_rule& rule : steps.rules) rules.push_back(describe_rule(rule));
  list fills;
  for (const field_fill& fill : steps.fills) {
    fills.emplace_back(without_blanks(
        {{"field", fill.field}, {"formula", fill.formula}, {"unless", list_of(fill.unless)}}));
  }
  list dropped;
  for (const path& place : steps.dropped) {
    dropped.emplace_back(without_blanks(
        {{"attribute", place.root()},
         {"member", place.is_nested() ? place.steps().front().name : std::string()}}));
  }
  return without_blanks({{"rules", std::move(rules)},
                         {"fills", std::move(fills)},
                         {"dropped", std::move(dropped)},
                         {"unfilled_indexes", list_of(steps.unfilled_indexes)},
                         {"rebuilds", steps.rebuilds},
                         {"drops_keys", steps.drops_keys},
                         {"drops_claims", steps.drops_claims},
                         {"moves_items", steps.moves_items},
                         {"opaque", steps.is_opaque}});
}

version_steps steps_from(const value& described) {
  version_steps steps;
  for (const value& rule : elements_of(described, "rules")) steps.rules.push_back(rule_from(rule));
  for (const value& fill : elements_of(described, "fills")) {
    steps.fills.push_back({std::string(text_of(fill, "field")), member_of(fill, "formula"),
                           texts_of(fill, "unless")});
  }
  for (const value& place : elements_of(described, "dropped")) {
    const path attribute(text_of(place, "attribute"));
    const std::string_view member = text_of(place, "member");
    steps.dropped.push_back(member.empty() ? attribute : attribute[member]);
  }
  steps.unfilled_indexes = texts_of(described, "unfilled_indexes");
  steps.rebuilds = flag_of(described, "rebuilds");
  steps.drops_keys = flag_of(described, "drops_keys");
  steps.drops_claims = flag_of(described, "drops_claims");
  steps.moves_items = flag_of(described, "moves_items");
  steps.is_opaque = flag_of(described, "opaque");
  return steps;
}

}  // namespace monotable::detail
