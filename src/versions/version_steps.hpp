#pragma once

// What a migration says about one entity, as data. The two shapes say the rest: a field that has
// another type or place is converted, and keys and claims follow, with no step to ask for it.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "monotable/condition.hpp"
#include "monotable/decimal.hpp"

namespace monotable::detail {

/// A change in what a value means.
struct value_change {
  std::optional<decimal> factor{};
  /// New values, by the text of the old.
  std::map<std::string, std::string> replacements{};
  /// On the earlier shape's fields.
  condition where{};

  /// False for a step that only brings stored values to the field's type.
  [[nodiscard]] bool alters() const { return factor || !replacements.empty(); }
  /// Whether converting a value a second time could change it again.
  [[nodiscard]] bool compounds() const;
};

/// Says that a field or member of the earlier shape lives on as one of the later.
struct field_rule {
  /// A field's name, and for a member, the names that lead to it.
  std::vector<std::string> from, to;
  std::vector<value_change> changes{};
  /// The user has agreed that a value need not come back as it was.
  bool is_lossy = false;
  /// Of an item that has both attributes, the later one holds the value.
  bool prefers_later = false;
};

/// Gives a value to a field of the later shape, where an item has none.
struct field_fill {
  std::string field;
  /// See versions/formula.hpp.
  value formula;
  /// Attributes in which code that is newer still may have stored the field.
  std::vector<std::string> unless{};
};

struct version_steps {
  std::vector<field_rule> rules{};
  std::vector<field_fill> fills{};
  /// The places that lose their values.
  std::vector<path> dropped{};
  /// Indexes that the items are yet to enter, although the earlier shape has them too.
  std::vector<std::string> unfilled_indexes{};
  /// The items may lack keys and claims that the earlier shape has too.
  bool rebuilds = false;
  /// Without these two, the keys and claims that only earlier shapes have are still kept, for the
  /// code that reads them.
  bool drops_keys = false;
  bool drops_claims = false;
  bool moves_items = false;
  /// The fields are changed by a step in C++, which no client can repeat.
  bool is_opaque = false;
};

value describe_steps(const version_steps& steps);
version_steps steps_from(const value& described);

}  // namespace monotable::detail
