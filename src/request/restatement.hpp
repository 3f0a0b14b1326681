#pragma once

// A restatement writes an item in another version than it was read in. The slow path of a write and
// a backfill both end in one.

#include <set>
#include <string>

#include "request/write_plan.hpp"
#include "versions/version_tree.hpp"

namespace monotable::detail {

/// An item as it is stored, and its version. It borrows both.
struct versioned_item {
  const entity_version& version;
  /// Null if there is no item.
  const item* stored = nullptr;
};

/// The claims that the item's version gives it, and those that are kept for earlier versions. A
/// field that cannot be read has no claim.
std::vector<claim_change> claims_of(const versioned_item& holder);

/// What must happen to other items when one goes from `before` to `after`.
std::vector<companion> companions_between(const versioned_item& before,
                                          const versioned_item& after);

/// Holds while the item is alive and these attributes are as they were. Where they are too many for
/// a condition, the revision stands for the rest.
condition guard_on(const versioned_item& live, const std::set<std::string>& attributes,
                   timestamp now);

/// The update that gives `before` the attributes of `after`, and leaves alone those that are equal
/// and those in `spared`.
update_expression differences(const item& before, const item& after,
                              const std::set<std::string>& spared = {});

/// Plans to bring a live item to the target version. It sets `known_item`.
write_plan plan_conversion(const versioned_item& live, const entity_version& target, timestamp now,
                           bool renews_ciphertexts = false);

/// Plans to erase a live item and its claims, while the `tested` attributes stay as they are.
write_plan plan_versioned_erasure(const versioned_item& live, std::set<std::string> tested,
                                  timestamp now);

}  // namespace monotable::detail
