#pragma once

// The designer's reasons, in words.

#include <string>

#include "toolkit/design/keys/key_layout.hpp"
#include "toolkit/design/keys/key_prices.hpp"

namespace monotable::toolkit::design {

/// Why the key is as it is. `gets` are the patterns that read the entity by its identity.
std::string explain_key(const laid_key& key, const slot_needs& slot, const name_list& gets);

std::string explain_index(const std::vector<laid_key>& keys, const index_form& form);

}  // namespace monotable::toolkit::design
