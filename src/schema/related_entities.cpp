#include "schema/related_entities.hpp"

#include <algorithm>
#include <tuple>

#include "monotable/detail/schema/link_rules.hpp"

namespace monotable::detail {
namespace {

bool holds_every_value_of(const type_spec& copy, const type_spec& source) {
  const auto is_allowed = [&copy](std::string_view text) {
    return std::ranges::contains(copy.allowed_strings(), text);
  };
  const bool allows_strings =
      copy.allowed_strings().empty() || (!source.allowed_strings().empty() &&
                                         std::ranges::all_of(source.allowed_strings(), is_allowed));
  return allows_strings && copy.least <= source.least && copy.most >= source.most &&
         (!copy.single_precision || source.single_precision);
}

}  // namespace

related_entities::related_entities(std::span<const entity_spec> declared)
    : specs_(declared.begin(), declared.end()) {
  check_relationships(declared);
  for (const entity_spec& entity : declared) {
    parts_.push_back({{entity.fields.begin(), entity.fields.end()},
                      {entity.links.begin(), entity.links.end()},
                      {}});
  }
  for (std::size_t i = 0; i < specs_.size(); ++i) {
    for (link_spec& link : parts_[i].links) relate(specs_[i], link);
  }
  for (std::size_t i = 0; i < specs_.size(); ++i) {
    // The order in which entities are listed must not change their shapes.
    std::ranges::sort(parts_[i].inbound, {},
                      [](const inbound_link& one) { return std::tie(one.child, one.link); });
    specs_[i].fields = parts_[i].fields;
    specs_[i].links = parts_[i].links;
    specs_[i].inbound = parts_[i].inbound;
  }
}

related_entities::parts& related_entities::parts_of(std::string_view entity) {
  return parts_[static_cast<std::size_t>(&entity_named(specs_, entity) - specs_.data())];
}

void related_entities::relate(const entity_spec& child, link_spec& link) {
  parts& parent = parts_of(link.to);
  link.former_by = link.declared_by();
  link.by = in_parents_order(link, entity_named(specs_, link.to));
  if (link.rule != on_delete::keep) parent.inbound.push_back({child.name, link.name, link.rule});

  std::vector<tally_spec>& tallies = tallies_.emplace_back();
  for (const field_spec& field : parent.fields) {
    const followed_names names = names_followed_by(field);
    if (field.is_tally() && names.entity == child.name && names.link == link.name)
      tallies.push_back({field.stored_name, names.field, field.counts_where});
  }
  link.tallies = tallies;

  for (const field_spec& field : child.fields) {
    const bool is_copy = field.upkeep == field_upkeep::copy;
    const followed_names names = names_followed_by(field);
    if ((!is_copy && field.upkeep != field_upkeep::sequence) || names.link != link.name) continue;
    field_spec& source = parent.fields[field_position(parent.fields, names.field)];
    if (is_copy) {
      require(holds_every_value_of(*field.type, *source.type), field.name,
              "a copy must be able to hold every value of its source");
      source.is_copied = true;
    } else {
      source.upkeep = field_upkeep::counter;
    }
    require(
        !source.is_copied || source.upkeep != field_upkeep::counter, field.name,
        "a sequence's counter cannot be copied, as each child would then rewrite all the copies");
  }
}

}  // namespace monotable::detail
