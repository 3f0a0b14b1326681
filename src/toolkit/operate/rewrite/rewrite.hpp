#pragma once

// Migrations and repairs are made of rewrites. The library's planner plans each, and a sweep sends
// it.

#include <optional>
#include <span>
#include <vector>

#include "request/item_draft.hpp"
#include "request/write_plan.hpp"
#include "toolkit/support/text/names.hpp"
#include "versions/version_tree.hpp"

namespace monotable::toolkit::operate {

using entity_list = std::span<const entity_model* const>;

/// A planned change to one stored item, conditional on what was read. The default one does nothing.
struct rewrite {
  item before{};
  /// Its `known_item` is the item afterwards, unless that is erased.
  write_plan plan{};
  /// For erasing a claim: its owner, which must turn out not to need it.
  item doubted_owner{};
  /// Conditions on other items.
  std::vector<write_action> checks{};
  /// Values that turned out to be another item's too. Their claims are left alone.
  std::vector<error> duplicates{};
  /// Why the item cannot be rewritten.
  std::optional<error> fault{};

  [[nodiscard]] bool changes_item() const {
    return plan.action.what == write_action::verb::erase || !plan.action.changes.empty();
  }
  /// Whether there is something to write, or a fault to report.
  [[nodiscard]] bool is_due() const { return fault || changes_item() || !plan.companions.empty(); }
  /// The size of the item before or after, whichever is larger.
  [[nodiscard]] std::size_t bytes() const;
};

// Otherwise a growing vector of them would copy every item.
static_assert(std::is_nothrow_move_constructible_v<rewrite>);

/// Null for a bookkeeping item, and for one of no entity.
const entity_model* entity_of(entity_list entities, const value_reader& stored);

/// The version that an item has, and the one that it is to have.
struct item_versions {
  const lineage& entity;
  const entity_version& source;
  const entity_version& target;

  [[nodiscard]] bool is_behind() const { return source.mark != target.mark; }
};

/// `version` is the table's. Nothing if there is no record, or the item is of no entity in it.
std::optional<item_versions> find_versions(const version_tree* tree, std::size_t version,
                                           const value_reader& stored);

/// Plans to bring an item to its target version. One that has expired is left alone.
rewrite plan_catching_up(const item_versions& versions, const item& stored, timestamp now);

/// Plans the edit of an item of `entity`.
rewrite plan_edit(const entity_model& entity, const rewrite_spec& edit, const item& stored,
                  timestamp now);

/// Erases an item that is of no entity, unless it changes first.
rewrite plan_erasure(const table& home, const item& stored);

/// Holds while these fields of an item are as in `stored`, or if it has expired, while it stays
/// gone.
condition is_unchanged(const entity_model& entity, const item& stored, field_list fields,
                       timestamp now);

/// The write units that DynamoDB should charge, those of the indexes included.
double write_units_of(const rewrite& change, bool in_transaction);

}  // namespace monotable::toolkit::operate
