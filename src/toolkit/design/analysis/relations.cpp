#include "toolkit/design/analysis/relations.hpp"

#include <algorithm>
#include <limits>

namespace monotable::toolkit::design {

const entity_model* id_owner(const schema_file& schema, const entity_model& entity,
                             const field_spec& field) {
  for (const link_spec& link : entity.spec.links) {
    if (!link.by.empty() && link.by[link.by.size() - 1] == field.name)
      return &schema.entity(link.to);
  }
  if (field.name == "id" && field.references.empty()) return &entity;
  const entity_model* owner = nullptr;
  for (const entity_model* other : schema.entities) {
    if (other->spec.name == field.references) return other;
    const auto own = std::ranges::find(other->key_fields, field.name, &field_model::name);
    if (!field.references.empty() || own == other->key_fields.end() || !(*own)->references.empty())
      continue;
    if (loose_name(field.name) == loose_name(other->spec.name) + "id") return other;
    if (owner == nullptr && other->key_fields.size() == 1 &&
        field.type->allowed_strings().empty() &&
        (other == &entity || loose_name(field.name).ends_with("id")))
      owner = other;
  }
  return owner;
}

double distinct_values(const schema_file& schema, const entity_model& entity,
                       const field_spec& field) {
  if (field.kind == field_kind::boolean) return 2;
  if (const auto choices = field.type->allowed_strings(); !choices.empty())
    return static_cast<double>(choices.size());
  const entity_model* owner = id_owner(schema, entity, field);
  return owner != nullptr && owner->spec.expected.items >= 1
             ? owner->spec.expected.items
             : std::numeric_limits<double>::infinity();
}

bool relation::is_one_to_one() const {
  return child->key_fields == std::vector{field} ||
         std::ranges::any_of(child->uniques, [this](const unique_model& unique) {
           return unique.field == field && unique.within.empty();
         });
}

std::vector<relation> relations_in(const schema_file& schema) {
  std::vector<relation> relations;
  for (const entity_model* child : schema.entities) {
    for (const field_model& field : child->fields) {
      const entity_model* parent = id_owner(schema, *child, field);
      if (parent != nullptr && (parent != child || !field.references.empty()))
        relations.push_back({parent, child, &field});
    }
  }
  return relations;
}

}  // namespace monotable::toolkit::design
