#include "toolkit/design/analysis/relations.hpp"

#include <algorithm>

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

std::vector<parent_key> parent_keys_of(const schema_file& schema, const entity_model& entity) {
  std::vector<parent_key> parents;
  parents.reserve(entity.links.size());
  for (const link_model& link : entity.links)
    parents.push_back({&schema.entity(link.spec->to), link.by});
  for (const field_model& field : entity.fields) {
    const entity_model* parent = id_owner(schema, entity, field);
    const auto is_linked = [&field](const link_model& link) { return has(link.by, &field); };
    if (parent == nullptr || parent->key_fields.empty() ||
        std::ranges::any_of(entity.links, is_linked) ||
        (parent == &entity && field.references.empty()))
      continue;
    std::string_view id = id_field_of(parent->spec);
    if (std::ranges::contains(parent->key_fields, field.name, &field_model::name)) id = field.name;
    if (id.empty()) id = parent->key_fields.back()->name;
    parent_key key{parent, {}};
    for (const field_model* part : parent->key_fields) {
      if (part->name == id) {
        key.fields.push_back(&field);
      } else if (has_field(entity.spec, part->name)) {
        key.fields.push_back(&entity.field(part->name));
      }
    }
    if (key.fields.size() == parent->key_fields.size()) parents.push_back(std::move(key));
  }
  return parents;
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
