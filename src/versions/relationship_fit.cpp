#include "versions/relationship_fit.hpp"

#include <algorithm>

namespace monotable::detail {

std::vector<std::string_view> unrecorded_relationships(const entity_model& own,
                                                       const entity_model& recorded) {
  std::vector<std::string_view> names;
  if (!own.is_related()) return names;
  for (const link_spec& link : own.spec.links) {
    const auto is_same = [&link](const link_spec& other) {
      return other.name == link.name && other.to == link.to && other.rule == link.rule;
    };
    if (std::ranges::none_of(recorded.spec.links, is_same)) names.push_back(link.name);
  }
  for (const inbound_link& link : own.spec.inbound) {
    if (!std::ranges::contains(recorded.spec.inbound, link)) names.push_back(link.link);
  }
  for (const field_model& field : own.fields) {
    const auto is_same = [&field](const field_model& other) {
      return share_place(other, field) && other.upkeep == field.upkeep &&
             other.follows == field.follows;
    };
    if (field.is_kept() && std::ranges::none_of(recorded.fields, is_same))
      names.push_back(field.name);
  }
  return names;
}

const field_model* field_across(const entity_version& from, const entity_version& to,
                                const field_model& field) {
  const field_spec* declared = &from.model().spec.fields[field.position];
  for (const route_step& step : route_between(from, to)) {
    const std::vector<field_pair>& pairs = step.link().pairs();
    const auto pair = std::ranges::find_if(
        pairs, [&](const field_pair& one) { return &one.source(step.way) == declared; });
    if (pair == pairs.end()) return nullptr;
    declared = &pair->target(step.way);
  }
  return &to.model().field(declared->name);
}

bool records_condition_of(const table_version& table, const field_spec& tally) {
  const value wanted = describe_if_any(tally.counts_where);
  for (const entity_version& child : table.entity_named(names_followed_by(tally).entity).versions) {
    for (const link_spec& link : child.model().spec.links) {
      for (const tally_spec& one : link.tallies) {
        if (one.attribute == tally.stored_name && describe_if_any(one.where) == wanted) return true;
      }
    }
  }
  return false;
}

bool takes_over_numbers(const entity_version& from, const entity_version& to,
                        const field_model& field) {
  if (field.upkeep != field_upkeep::sequence) return false;
  const field_model* earlier = field_across(to, from, field);
  return earlier != nullptr && !earlier->is_kept();
}

bool takes_over_numbers(const entity_version& from, const entity_version& to) {
  return std::ranges::any_of(to.model().fields, [&](const field_model& field) {
    return takes_over_numbers(from, to, field);
  });
}

}  // namespace monotable::detail
