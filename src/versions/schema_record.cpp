#include "versions/schema_record.hpp"

#include <algorithm>

#include "value/text.hpp"

namespace monotable::detail {

const entity_binding* schema_record::binding_of(const entity_model& own) const {
  const std::scoped_lock lock(mutex_);
  if (const auto known = bindings_.find(own.serial); known != bindings_.end())
    return known->second.get();

  const lineage* entity = tree_->lineage_of(own, head_.current);
  // The entity may have had another name when the program was built, or be about to get this one.
  for (const lineage& other : tree_->lineages()) {
    const auto is_own = [&own](const entity_version& one) {
      return is_same_entity(own, one.model());
    };
    if (entity == nullptr && std::ranges::any_of(other.versions, is_own)) entity = &other;
  }
  std::unique_ptr<const entity_binding> made;
  if (entity != nullptr) made = std::make_unique<entity_binding>(own, *tree_, *entity, head_);
  return bindings_.emplace(own.serial, std::move(made)).first->second.get();
}

std::string schema_record::lasting_field_in(std::string_view attribute) const {
  for (const lineage& entity : tree_->lineages()) {
    for (const std::size_t number : head_.present) {
      const entity_version& version = tree_->at(entity, number);
      const field_model* field = version.model().field_stored_as(attribute);
      if (field != nullptr && field->role != field_role::expiry && !version.has_ended())
        return concat(version.model().spec.name, ".", field->name);
    }
  }
  return {};
}

std::shared_ptr<const schema_record> first_record(const table& home,
                                                  std::span<const entity_model* const> entities) {
  list described;
  for (const entity_model* entity : entities)
    described.emplace_back(item{{"id", described.size()}, {"shape", describe_shape(*entity)}});
  const std::vector<value> versions(1, item{{"entities", std::move(described)}});
  return std::make_shared<schema_record>(
      schema_head{.id = {}, .count = 1, .current = 1, .present = {1}},
      std::make_shared<version_tree>(versions, home.name()));
}

}  // namespace monotable::detail
