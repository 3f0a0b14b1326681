#include "toolkit/data/transfer/whole_items.hpp"

#include <algorithm>

#include "monotable/detail/value/value_helpers.hpp"
#include "schema/encryption.hpp"
#include "schema/item_reading.hpp"

namespace monotable::toolkit::data {
namespace {

bool has_other_items(const entity_model& entity) {
  return !entity.uniques.empty() || entity.is_related();
}

}  // namespace

void whole_item_survey::add(const item& whole) {
  const value_reader stored(whole);
  for (const entity_model* entity : schema_.entities) {
    if (has_other_items(*entity) && belongs_to(*entity, stored)) needs_audit = true;
  }
  if (!record_ || is_remnant(stored)) return;

  const version_tree& tree = *record_->tree();
  for (const lineage& entity : tree.lineages()) {
    const entity_version* version = entity.version_of(stored);
    if (version == nullptr) continue;
    const entity_version& current = tree.at(entity, record_->head().current);
    if (has_other_items(current.model()) || version->mark != current.mark) needs_audit = true;
    if (std::ranges::contains(current.model().fields, field_upkeep::counter, &field_model::upkeep))
      has_counters = true;
    const auto changes_reading = [](const version_link& link) { return link.changes_reading(); };
    if (mark_of(stored).empty() && any_link_between(*version, current, changes_reading))
      ++taken_for_older;
    return;
  }
  if (!mark_of(stored).empty()) {
    fail(errc::invalid_value,
         "it is marked as of a schema version that this table does not have; export it again with "
         "a schema file that has its entity");
  }
}

void whole_item_survey::check_ciphertexts(const item& whole) const {
  if (!record_) return;
  const value_reader stored(whole);
  for (const lineage& entity : record_->tree()->lineages()) {
    const entity_version* version = entity.version_of(stored);
    if (version == nullptr) continue;
    for (const field_model* field : version->model().encrypted) {
      const value* held = find(whole, field->stored_name);
      if (held == nullptr || held->is_null()) continue;
      within_field(*field, [&] {
        from_stored_in({version->model().home(), stored}, *field, value_reader(*held));
      });
    }
  }
}

}  // namespace monotable::toolkit::data
