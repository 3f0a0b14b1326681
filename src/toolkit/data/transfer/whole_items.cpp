#include "toolkit/data/transfer/whole_items.hpp"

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

}  // namespace monotable::toolkit::data
