#pragma once

#include <string>
#include <vector>

#include "toolkit/schema/file/schema_file.hpp"

namespace monotable::toolkit::generate {

/// A query reads at most this many items with one request.
inline constexpr int max_page_items = 100;

/// A key attribute of one entity, as far as a pattern's fields give it.
struct key_stem {
  const attribute_model* attribute = nullptr;
  /// For each leading part, the name under which the caller gives its value.
  name_list inputs;

  /// The first part that is not given, or null.
  [[nodiscard]] const attribute_model::part* next() const {
    return inputs.size() < attribute->parts.size() ? &attribute->parts[inputs.size()] : nullptr;
  }
};

/// The keys that a pattern asks for, with the values left open.
struct query_shape {
  /// The pattern must be a query. Refuses one that a machine cannot make.
  explicit query_shape(const access_pattern& pattern);

  /// The input's name for "from", "to", "limit", "reverse" or "cursor": with `_` in front, if the
  /// pattern has a field of that name.
  [[nodiscard]] std::string option(std::string_view word) const;
  /// Every name that the input may have.
  [[nodiscard]] std::vector<std::string> input_names() const;

  std::string_view name;
  std::vector<const entity_model*> entities;
  /// Null for the table.
  const secondary_index* index = nullptr;
  /// The given fields: the pattern's name for each, and the first entity's field.
  std::vector<std::pair<std::string_view, const field_model*>> by;
  bool has_range = false;
  /// The pattern's own order and limit, which the input can reverse and replace. Zero is no limit.
  bool starts_at_end = false;
  std::size_t limit = 0;
  /// If the index lacks a field, the machine fetches each item, or DynamoDB does for a local one.
  bool fetches = false;
  bool selects_all = false;
  /// False if the items come straight from an index that does not project their version marks.
  bool sees_marks = true;
  /// The attributes that must be equal.
  std::vector<key_stem> fixed;
  /// For each entity, the attribute after those. Empty if there is none.
  std::vector<key_stem> sorted;
  /// The attributes of a position in the index.
  name_list position;
};

/// Refuses a pattern that asks for more than whole items by their keys.
void check_pattern_is_plain(const access_pattern& pattern);

/// The text that ends the keys of a stem, or of a bound on its next part, changed to give the
/// least key above them all. Refuses if there is no such text.
std::string text_past(std::string_view ending, std::string_view attribute);

/// The literal text before the stem's next part.
std::string_view stem_ending(const key_stem& stem);

}  // namespace monotable::toolkit::generate
