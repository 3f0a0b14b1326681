#pragma once

// Which slots a need may take, given the keys that the file has already.

#include "toolkit/design/keys/key_layout.hpp"
#include "toolkit/design/keys/slot_search.hpp"

namespace monotable::toolkit::design {

class open_slots {
 public:
  /// It borrows its arguments. `keyless` are the entities whose primary keys are still to come.
  open_slots(const census& counts, const entity_list& keyless, const price_list& prices);

  /// A problem that has no needs yet.
  [[nodiscard]] const slot_problem& empty_problem() const { return empty_; }
  /// Adds those of the needs that have a slot, and returns whether any has. The fields in
  /// `more_identity` are taken to be parts of their entities' identities.
  bool add_needs(slot_problem& problem, std::vector<key_need> needs,
                 const field_sequence& more_identity = {}) const;
  /// The partition keys that entities have in the index, or in the table.
  [[nodiscard]] std::vector<std::vector<key_symbol>> partitions_in(std::string_view index) const;

 private:
  [[nodiscard]] bool is_full(const secondary_index& index) const;
  [[nodiscard]] bool fits_table(const key_need& need, const field_sequence& more_identity) const;

  const census& counts_;
  const entity_list& keyless_;
  const table& home_;
  slot_problem empty_;
  slot_set open_;
};

}  // namespace monotable::toolkit::design
