#include "versions/shape_rules.hpp"

#include <algorithm>

#include "expression/inspect.hpp"
#include "monotable/detail/schema/entity_rules.hpp"
#include "monotable/detail/schema/format_traits.hpp"
#include "value/text.hpp"
#include "value/vectors.hpp"
#include "versions/stored_words.hpp"

namespace monotable::detail {
namespace {

using field_namer = function_ref<std::string(const field_model&)>;

std::string recipe_of(const entity_model& entity, const attribute_model& attribute,
                      field_namer identity_of) {
  list terms{attribute.name, attribute.lead};
  for (const auto& part : attribute.parts) {
    terms.emplace_back(list{identity_of(entity.fields[part.position]), part.followed_by, part.raw,
                            part.ordered, part.descending, part.optional,
                            static_cast<int>(part.casing), traits_of(part.time).name, part.width,
                            part.filled_width, int{part.filler}, int{part.excluded}, part.shards,
                            part.piece, part.pieces, int{part.delimiter}});
    if (part.is_hashed) terms.emplace_back("hashed");
    if (!part.member_place) continue;
    for (const path::step& next : part.member_place->steps()) terms.emplace_back(next.name);
  }
  return to_string(value(std::move(terms)));
}

std::string recipe_of(const entity_model& entity, const condition& when, field_namer identity_of) {
  const auto renamed = [&](const operand& leaf) -> operand {
    if (leaf.type() != operand::kind::path) return leaf;
    path place(identity_of(entity.field(leaf.place().root())));
    for (const path::step& next : leaf.place().steps()) place = place[next];
    return place;
  };
  return to_string(describe_condition(map_tests(when, [&](const condition& test) -> condition {
    std::vector<operand> operands;
    operands.reserve(test.operands().size());
    for (const operand& term : test.operands()) operands.push_back(map_leaves(term, renamed));
    return {test.type(), std::move(operands)};
  })));
}

std::string recipe_of(const entity_model& entity, const unique_model& unique,
                      field_namer identity_of) {
  list terms{entity.spec.marker_value, unique.field->stored_name, identity_of(*unique.field),
             unique.ignore_case};
  if (!unique.name_space.empty()) terms.emplace_back(unique.name_space);
  if (!unique.when.empty()) terms.emplace_back(recipe_of(entity, unique.when, identity_of));
  for (const field_model* scope : unique.within) terms.emplace_back(identity_of(*scope));
  for (const attribute_model& attribute : unique.claim)
    terms.emplace_back(recipe_of(entity, attribute, identity_of));
  return to_string(value(std::move(terms)));
}

}  // namespace

path place_of(const field_spec& field) {
  if (field.storage == field_storage::packed) return path(field.packed_in)[field.stored_name];
  return field.storage == field_storage::attribute ? path(field.stored_name)
                                                   : path(concat(reserved_prefix, field.name));
}

std::string stored_identity(const field_spec& field) {
  const field_kind kind = is_number(field.kind) ? field_kind::decimal : field.kind;
  return to_string(value(list{place_of(field).to_string(), static_cast<int>(kind),
                              traits_of(field.stored_format).name, field.default_value.get()}));
}

shape_rules::shape_rules(const entity_model& entity)
    : shape_rules(entity, [](const field_model& field) { return stored_identity(field); }) {}

shape_rules::shape_rules(const entity_model& entity, field_namer identity_of) {
  for (const attribute_model* attribute : entity.key().attributes)
    primary_key += recipe_of(entity, *attribute, identity_of);
  for (const auto& [name, content] : entity.fixed_attributes)
    attributes.insert(to_string(value(list{name, content})));
  for (const attribute_group& group : entity.groups) {
    std::string recipe = recipe_of(entity, group.when, identity_of);
    bool is_filled = false;
    for (const attribute_model* attribute : group.attributes) {
      recipe += recipe_of(entity, *attribute, identity_of);
      is_filled = is_filled || (attribute->is_derived() && !attribute->primary);
    }
    if (is_filled) attributes.insert(recipe);
    if (!group.index.empty()) indexes.emplace(group.index, std::move(recipe));
  }
  for (const unique_model& unique : entity.uniques)
    claims.push_back(recipe_of(entity, unique, identity_of));
}

bool shape_rules::includes(const shape_rules& other) const {
  return primary_key == other.primary_key && std::ranges::includes(attributes, other.attributes) &&
         std::ranges::all_of(other.claims,
                             [this](const std::string& claim) { return has(claims, claim); });
}

std::vector<std::string_view> filled_attributes(const entity_model& entity) {
  std::vector<std::string_view> names;
  for (const auto& fixed : entity.fixed_attributes) {
    if (!entity.home().key().has(fixed.first)) names.emplace_back(fixed.first);
  }
  for (const attribute_model& attribute : entity.attributes) {
    if (attribute.is_derived() && !attribute.primary) names.emplace_back(attribute.name);
  }
  return names;
}

}  // namespace monotable::detail
