#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "monotable/detail/schema/field.hpp"

namespace monotable::detail {

/// Which element of a list each element of its edited copy came from.
struct list_pairing {
  /// For each element of the copy: its position in the original, or nothing for a new one.
  std::vector<std::optional<std::size_t>> origins;
  /// The elements of the original whose fate the lists do not show.
  std::vector<std::size_t> in_doubt;
};

/// Elements have no ids, so they are told by their values, under the rules of
/// docs/guides/writing.md. `original` is `stored` as a program sees it, and `edited` is what the
/// program made of that.
///
/// It takes time in proportion to the size of the lists, times its logarithm.
list_pairing pair_elements(const type_spec& element, const list& stored, const list& original,
                           const list& edited);

}  // namespace monotable::detail
