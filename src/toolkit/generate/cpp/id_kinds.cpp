#include "toolkit/generate/cpp/id_kinds.hpp"

#include "monotable/detail/schema/link_rules.hpp"
#include "value/text.hpp"

namespace monotable::toolkit::generate {
namespace {

bool can_be_id(const field_model& field) {
  return field.kind == field_kind::string && field.type->allowed_strings().empty() &&
         field.cpp_type.empty();
}

/// `steps` is how many links may still be followed, as they can form a cycle.
std::string follow_to_id(const schema_file& schema, const entity_model& entity,
                         const field_model& field, std::size_t steps) {
  if (!can_be_id(field)) return {};
  for (const link_model& link : entity.links) {
    const entity_model& parent = schema.entity(link.spec->to);
    for (std::size_t i = 0; i < link.by.size() && steps > 0; ++i) {
      if (link.by[i] == &field && parent.key_fields[i] != &field)
        return follow_to_id(schema, parent, *parent.key_fields[i], steps - 1);
    }
  }
  if (!field.references.empty() && steps > 0) {
    const entity_model& target = schema.entity(field.references);
    if (const std::string_view id = id_field_of(target.spec); !id.empty())
      return follow_to_id(schema, target, target.field(id), steps - 1);
  }
  if (loose_name(field.name) == "id")
    return field.in_primary_key ? concat(entity.spec.name, " id") : "";
  for (const entity_model* other : schema.entities) {
    const auto same = std::ranges::find(other->key_fields, field.name, &field_model::name);
    if (same != other->key_fields.end() && can_be_id(**same))
      return loose_name(field.name).ends_with("id") ? std::string(field.name)
                                                    : concat(field.name, " id");
  }
  return {};
}

}  // namespace

std::string id_kind_of(const schema_file& schema, const entity_model& entity,
                       std::string_view field) {
  return follow_to_id(schema, entity, entity.field(field), schema.entities.size());
}

}  // namespace monotable::toolkit::generate
