#include "versions/seen_migrations.hpp"

#include <algorithm>

#include "versions/stored_words.hpp"

namespace monotable::detail {
namespace {

/// Empty unless the version changes fields.
std::string_view migration_that_made(const entity_version& version, const version_tree& tree) {
  if (!version.link || version.link->changed().empty()) return {};
  return text_of(tree.described()[version.number - 1], "migration");
}

/// Null if the migration made neither this version nor one that it descends from.
const entity_version* latest_made_by(std::string_view migration, const entity_version* version,
                                     const version_tree& tree) {
  while (version != nullptr && migration_that_made(*version, tree) != migration)
    version = version->parent;
  return version;
}

}  // namespace

std::set<std::string> seen_migrations(std::set<std::string> begun, const schema_record* record,
                                      std::span<const entity_model* const> entities) {
  std::set<std::string> unseen;
  for (const entity_model* entity : entities) {
    const entity_binding* binding = record != nullptr ? record->binding_of(*entity) : nullptr;
    if (binding == nullptr || binding->refusal() != nullptr) continue;
    for (const entity_version& version : binding->versions().versions) {
      const std::string_view name = migration_that_made(version, *record->tree());
      if (name.empty()) continue;
      const entity_version* latest = latest_made_by(name, &binding->version(), *record->tree());
      // A migration that is only ever reversed here ran before the table's first version.
      const bool is_unseen = latest != nullptr ? latest->is_reversed : !version.is_reversed;
      if (is_unseen) {
        unseen.emplace(name);
      } else {
        begun.emplace(name);
      }
    }
  }
  for (const std::string& name : unseen) begun.erase(name);
  return begun;
}

}  // namespace monotable::detail
