#include "versions/relationship_fit.hpp"

#include <algorithm>

namespace monotable::detail {
namespace {

const lineage& parent_of(const table_version& table, const entity_version& child,
                         const field_model& sequence) {
  const entity_spec& entity = child.model().spec;
  return table.entity_named(
      entity.links[link_position(entity, names_followed_by(sequence).link)].to);
}

}  // namespace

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

earlier_numbers numbers_in(const table_version& table, const entity_version& from,
                           const entity_version& to, const field_model& sequence) {
  const field_model* earlier = field_across(to, from, sequence);
  if (earlier == nullptr) return earlier_numbers::none;
  if (earlier->upkeep != field_upkeep::sequence) return earlier_numbers::taken_over;
  const lineage& parent = parent_of(table, to, sequence);
  if (&parent != &parent_of(table, from, *earlier)) return earlier_numbers::taken_over;
  const entity_version& was = table.tree->at(parent, from.number);
  const entity_version& is = table.tree->at(parent, to.number);
  const field_model* counter =
      field_across(was, is, was.model().field(names_followed_by(*earlier).field));
  return counter != nullptr && counter->name == names_followed_by(sequence).field
             ? earlier_numbers::own
             : earlier_numbers::taken_over;
}

bool has_numbers(earlier_numbers sought, const table_version& table, const entity_version& from,
                 const entity_version& to) {
  return &from != &to && std::ranges::any_of(to.model().fields, [&](const field_model& field) {
    return field.upkeep == field_upkeep::sequence && numbers_in(table, from, to, field) == sought;
  });
}

}  // namespace monotable::detail
