#include "toolkit/data/transfer/total_row.hpp"

#include <algorithm>
#include <cmath>

#include "toolkit/support/text/names.hpp"

namespace monotable::toolkit::data {
namespace {

bool is_label_of_total(const value& cell) {
  constexpr std::array<std::string_view, 4> labels{"total", "totals", "grandtotal", "sum"};
  return cell.type() == value_type::string &&
         std::ranges::contains(labels, loose_name(cell.as_string()));
}

}  // namespace

void total_row_finder::add(const value_record& row) {
  sums_.resize(row.fields.size());
  bool has_sum = false;
  for (std::size_t i = 0; i < sums_.size(); ++i) {
    if (row.fields[i].type() != value_type::number) continue;
    const double number = row.fields[i].as_number().to_double();
    if (std::abs(number - sums_[i]) < std::abs(number) * 1e-9) has_sum = true;
    sums_[i] += number;
  }
  if (has_sum && count_ >= 2 && std::ranges::any_of(row.fields, is_label_of_total))
    fail(errc::invalid_value,
         "it looks like the total of the rows above it; delete it, or if it is an item, move it to "
         "the top");
  ++count_;
}

}  // namespace monotable::toolkit::data
