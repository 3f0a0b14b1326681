#pragma once

#include <functional>

#include "toolkit/operate/live_table/table_changes.hpp"
#include "toolkit/operate/rewrite/rewrite.hpp"
#include "versions/version_steps.hpp"

namespace monotable::toolkit::operate {

enum class direction : std::uint8_t { up, down };

/// A table and its entities, from a schema file or from declarations.
struct schema_view {
  const table* home = nullptr;
  std::vector<const entity_model*> entities;

  /// The entity that has the same items as `other`, which is of another schema; or null.
  [[nodiscard]] const entity_model* counterpart(const entity_model& other) const;
};

/// An entity as a migration finds it, and as it leaves it. If only one schema has it, that one
/// stands for both.
struct entity_pair {
  const entity_model* former;
  const entity_model* entity;

  [[nodiscard]] entity_pair reversed() const { return {entity, former}; }
  /// Throws if renames would give the items other parents. `new_name` takes a field of `former`.
  void check_parents_stay(const std::function<std::string(const field_model&)>& new_name) const;
};

/// What a migration's steps say about one entity, on the way up.
struct entity_change {
  entity_pair of;
  version_steps steps{};
  /// Whether any step does more than remove.
  bool makes = false;
  /// The new schema lacks the entity, and its items are deleted.
  bool ends = false;
};

struct deletion {
  entity_pair of;
  condition where;
  /// Whether `where` is on the former entity's fields.
  bool tests_former = false;
};

/// The steps in C++ for one entity.
struct entity_code {
  const entity_model* entity;
  std::vector<std::function<void(item_draft&)>> steps;
};

/// What a migration does in one direction. All its item steps share one scan, and one write for
/// each item.
struct script {
  /// The schemas before and after it, on the way up.
  schema_view from, to;
  direction way = direction::up;
  /// Whether it names the schema that it starts from. Otherwise it starts wherever the table is.
  bool has_start = false;
  std::vector<entity_change> changes{};
  std::vector<entity_code> code{};
  std::vector<deletion> deletions{};
  std::vector<table_change> before_items{}, after_items{};
  /// The unique fields whose claims go.
  std::vector<std::pair<const entity_model*, const unique_model*>> released{};
  std::vector<const entity_model*> reencrypted{};
  /// For people: each step, and each thing that cannot be had back.
  std::vector<std::string> lines{}, losses{};
  /// Whether running it again on a migrated item would change nothing, even with no mark to go by.
  bool is_repeatable = true;

  /// The schema that it leads to.
  [[nodiscard]] const schema_view& target() const { return way == direction::up ? to : from; }
  [[nodiscard]] bool only_removes() const;

  entity_change& change_of(entity_pair of);
  /// Every entity of either schema, with what the steps say of it.
  [[nodiscard]] std::vector<entity_change> all_changes() const;
  void add(const table_change& change);
  /// Marks the last line as one that needs a yes.
  void destroys() { losses.push_back(lines.back()); }
  /// For going down past a step that has no reverse. Throws if running it anew would do harm.
  void cannot_reverse(std::string_view line, bool step_is_repeatable);
};

}  // namespace monotable::toolkit::operate
