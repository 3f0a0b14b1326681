#pragma once

// Changes that would lower the bill, and that only the schema's owner can decide on.

#include <string>
#include <vector>

#include "toolkit/design/keys/need_maker.hpp"
#include "toolkit/design/keys/open_slots.hpp"

namespace monotable::toolkit::design {

struct piece_of_advice {
  /// In a month, on demand, if only this is done.
  double saving;
  std::string text;
};

/// Smaller items, split items and kept counts, for a schema that has its keys.
std::vector<piece_of_advice> advice_on_items(const schema_file& schema, const table_usage& usage,
                                             const price_list& prices);

/// Other identities, with which the table could serve what now takes these collections of indexes.
std::vector<piece_of_advice> advice_on_identities(const std::vector<need_list>& collections,
                                                  const schema_file& draft, need_maker& maker,
                                                  const open_slots& slots,
                                                  const key_pricer& prices);

}  // namespace monotable::toolkit::design
