#pragma once

// The capacity units that DynamoDB charges for a planned write.

#include <vector>

#include "request/write_plan.hpp"
#include "toolkit/namespaces.hpp"

namespace monotable::toolkit::design {

double write_units_for(double bytes);

/// What the index holds of an item. Empty if the item is not in it.
item index_entry(const table& home, const secondary_index& index, const item& stored);

struct write_cost {
  double item_units = 0;
  /// For the plan's companions, such as claims and parents.
  double upkeep_units = 0;
  /// For each of the table's indexes.
  std::vector<double> index_units{};

  [[nodiscard]] double write_units() const;
};

/// The item that a plan changes. `before` or `after` is empty where there is none.
struct priced_item {
  const item& before;
  const item& after;
  /// Of the larger of the two.
  double bytes;
  /// The size of an entry of an index, which is not empty.
  function_ref<double(const secondary_index&, const item&)> entry_bytes;
};

write_cost cost_of(const write_plan& plan, const priced_item& changed, bool in_transaction);

}  // namespace monotable::toolkit::design
