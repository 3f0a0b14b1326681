#pragma once

#include <memory>

#include "toolkit/operate/migrate/script.hpp"
#include "versions/version_tree.hpp"

namespace monotable::toolkit::operate {

/// One entity's part in a new version.
struct version_entry {
  /// Finds the entity in the parent version.
  const entity_model* former;
  const entity_model* entity;
  version_steps steps{};
  bool ends = false;
  /// The steps lead from `entity` to the parent's.
  bool is_reversed = false;
};

/// For people: each plain field that gets its value from an encrypted one on that way.
std::vector<std::string> plain_text_hazards(const version_link& link, crossing way);

/// The versions of a table's schema record while more are added, before any of those is stored.
class record_draft {
 public:
  /// `stored` is null for a table that has no record.
  record_draft(std::shared_ptr<const version_tree> stored, std::string_view table_name);

  [[nodiscard]] const std::shared_ptr<const version_tree>& tree() const { return tree_; }
  [[nodiscard]] std::size_t count() const { return tree_->described().size(); }
  /// Null if that version of the table does not have the entity.
  [[nodiscard]] const entity_version* find(const entity_model& entity, std::size_t version) const;

  /// Adds a child of `parent`, which is zero for the first, and returns its number. If no entry
  /// changes anything, it adds none and returns `parent`. `is_assumed` says that the table may have
  /// items of the entities that are new to the record.
  std::size_t add(std::size_t parent, std::span<const version_entry> entries,
                  std::string_view migration, bool is_assumed);

  /// For people: whose code each version that was added refuses.
  std::vector<std::string> retirements;
  /// For people: what the versions that were added do that needs a yes, beyond their steps.
  std::vector<std::string> hazards;

 private:
  [[nodiscard]] std::optional<item> describe(const version_entry& entry, const lineage& entity,
                                             std::size_t parent);

  std::string table_name_;
  std::shared_ptr<const version_tree> tree_;
  /// Callers may still hold parts of these.
  std::vector<std::shared_ptr<const version_tree>> earlier_trees_;
};

/// Whether code of `later` can simply take over from `earlier`: it has all the same fields, stored
/// alike, and all the same keys and claims.
bool only_adds(const entity_model& earlier, const entity_model& later);

}  // namespace monotable::toolkit::operate
