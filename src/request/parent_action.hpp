#pragma once

#include <set>

#include "request/contribution.hpp"
#include "request/expectation.hpp"
#include "request/write_action.hpp"

namespace monotable::detail {

/// All that the writes of one transaction ask of one parent.
struct parent_demand {
  table_version table;
  const lineage* entity = nullptr;
  item key{};
  /// What to add to its ledger.
  ledger_amounts amounts{};
  /// The new values of its counters, by their attributes.
  ledger_amounts counters{};
  /// Whether a child changes in a way that a recount must notice, even if no amount does.
  bool is_touched = false;
  /// Whether an item becomes its child, so that it must exist.
  bool gains_child = false;
  /// The attributes that were copied or counted on from, and so must not change.
  std::set<std::string> relied_on{};

  [[nodiscard]] const entity_version& target() const { return table.at(*entity); }
  [[nodiscard]] bool changes_ledger() const {
    return is_touched || !amounts.empty() || !counters.empty();
  }
  /// Throws if a field that mirrors the ledger could not hold its new value.
  void check_fits(const entity_model& parent, const item& stored) const;
  /// Gives a whole item its new ledger, but not yet the fields that mirror that.
  void apply_to(item& stored) const;
};

/// The action that meets the demand. The parent stays in the version that it has. `stored` is the
/// parent or its remnant, or null if it has not been seen. Nothing if it must be read.
std::optional<write_action> parent_action(const parent_demand& demand, const item* stored);

/// A new value for a ledger's stamp, or a note's token.
std::string new_stamp();

}  // namespace monotable::detail
