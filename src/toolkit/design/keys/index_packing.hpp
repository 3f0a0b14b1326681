#pragma once

// An index has one projection and one type of sort key for all that it holds. This deals the
// collections out to indexes, so that those which want alike are together.

#include <vector>

#include "toolkit/design/keys/key_prices.hpp"

namespace monotable::toolkit::design {

struct index_plan {
  /// No two have an entity in common.
  std::vector<need_list> collections;
  index_form form{};
};

/// What DynamoDB's limits leave for new indexes, and what one more must save.
struct index_room {
  std::size_t indexes;
  std::size_t included_attributes;
  double index_cost;
};

/// Moves collections among the indexes, and to new ones, while that lowers the bill.
std::vector<index_plan> pack_indexes(const std::vector<index_plan>& start, const key_pricer& prices,
                                     const index_room& room);

}  // namespace monotable::toolkit::design
