#pragma once

// Gives each pattern a slot: the table's key, or an index's. It is graph colouring, with costs.

#include <bitset>
#include <cstddef>
#include <vector>

#include "toolkit/design/keys/key_prices.hpp"

namespace monotable::toolkit::design {

/// Slot 0 is the table. The indexes that exist follow, and then new ones.
using slot_set = std::bitset<32>;
inline constexpr std::size_t no_slot = slot_set().size();

struct slot_problem {
  /// One of each pattern's needs is to get a slot. Those of one pattern are side by side.
  std::vector<key_need> needs;
  /// For each need, the slots that it may take.
  std::vector<slot_set> allowed;
  std::vector<index_form> existing_indexes;
  std::size_t most_new_slots = 0;
  /// What one more slot must save.
  double slot_cost = 0;

  [[nodiscard]] std::size_t first_new_slot() const { return existing_indexes.size() + 1; }
};

struct slot_choice {
  /// The slot of each need. It is `no_slot` for one that is not chosen, and for all of a pattern's
  /// where none fits.
  std::vector<std::size_t> slots;
  double cost = 0;
};

/// The lowest cost that the search finds. It is complete for up to 14 linked patterns, unless they
/// are very tangled.
slot_choice choose_slots(const slot_problem& problem, const key_pricer& prices);

}  // namespace monotable::toolkit::design
