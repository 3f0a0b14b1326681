#include "toolkit/operate/audit/audited_schema.hpp"

#include <algorithm>

#include "request/bookkeeping.hpp"
#include "value/vectors.hpp"

namespace monotable::toolkit::operate {

std::vector<const entity_model*> entities_to_audit(entity_list own, const schema_record* record,
                                                   bool repairs) {
  std::vector<const entity_model*> chosen(own.begin(), own.end());
  if (record == nullptr) return chosen;
  std::vector<const lineage*> covered;
  for (const entity_model*& entity : chosen) {
    const entity_binding* binding = record->binding_of(*entity);
    if (binding == nullptr) continue;
    covered.push_back(&binding->versions());
    if (!binding->fit().obstacle.empty()) {
      if (repairs) fail(*binding->refusal());
      continue;
    }
    const entity_version& target = binding->target();
    if (binding->version().mark != target.mark || !shape_fit(*entity, target.model()).is_complete())
      entity = &target.model();
  }
  for (const lineage& entity : record->tree()->lineages()) {
    const entity_version& target = record->tree()->at(entity, record->head().current);
    if (!has(covered, &entity) && !target.has_ended()) chosen.push_back(&target.model());
  }
  return chosen;
}

std::vector<std::string_view> recorded_attributes(const entity_model& entity,
                                                  const schema_record* record) {
  std::vector<std::string_view> names{mark_attribute};
  const entity_binding* binding = record != nullptr ? record->binding_of(entity) : nullptr;
  if (binding == nullptr) return names;
  for (const lingering_rules& left : binding->target().lingering) {
    names.append_range(left.attributes);
    for (const field_model* field : left.fields)
      names.emplace_back(field->locations.front().root());
  }
  return names;
}

bool is_lingering_claim(const item& stored, const schema_record* record) {
  if (record == nullptr) return false;
  for (const lineage& entity : record->tree()->lineages()) {
    for (const lingering_rules& left :
         record->tree()->at(entity, record->head().current).lingering) {
      const auto is_on = [&](const unique_model* unique) {
        return is_claim_on(left.owner->model(), *unique, stored);
      };
      if (std::ranges::any_of(left.uniques, is_on)) return true;
    }
  }
  return false;
}

}  // namespace monotable::toolkit::operate
