#pragma once

#include <vector>

#include "toolkit/support/text/field_input.hpp"

namespace monotable::toolkit::data {

/// Spots the line of totals that a spreadsheet may have below its rows, and that would otherwise
/// become an item.
class total_row_finder {
 public:
  /// Takes each row in turn. Throws for one that has a label such as "Total", and a number that is
  /// the sum of at least two above it.
  void add(const value_record& row);

 private:
  std::vector<double> sums_;
  std::size_t count_ = 0;
};

}  // namespace monotable::toolkit::data
