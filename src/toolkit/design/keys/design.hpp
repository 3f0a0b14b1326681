#pragma once

#include <string>
#include <vector>

#include "toolkit/design/keys/advice.hpp"

namespace monotable::toolkit::design {

struct table_design {
  /// The schema file, with a key for every entity.
  std::string text;
  /// What was added, in a sentence.
  std::string summary;
  /// A line for each pattern that no key can serve: its place, the reason and a way out.
  std::vector<std::string> unserved;
  /// The largest saving first.
  std::vector<piece_of_advice> advice;
};

/// Keeps the keys that the schema has, and adds those that its entities and patterns need, for the
/// lowest bill on demand that leaves no partition hot. Throws `invalid_schema` with the faults of
/// the file.
table_design design_table(const std::string& text, const std::string& file,
                          const price_list& prices = {});

}  // namespace monotable::toolkit::design
