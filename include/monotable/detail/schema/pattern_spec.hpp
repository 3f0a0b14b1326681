#pragma once

// Access patterns, and the rules that they must keep.

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "monotable/detail/schema/key_signature.hpp"

namespace monotable::detail {

inline constexpr std::size_t max_pattern_fields = 8;
inline constexpr std::size_t max_selected_fields = 32;

enum class range_order : std::uint8_t { of_key, ascending, descending };

/// A named way of reading. It borrows everything.
struct pattern_spec {
  std::string_view name{};
  std::span<const entity_spec> members{};
  /// The terms whose values the caller gives. A term is a field or a nested member, perhaps with
  /// ":lower" after it.
  std::span<const std::string_view> by{};
  /// The term that orders the items, and that the caller may bound. Empty for none.
  std::string_view range{};
  /// Empty to let the library choose.
  std::string_view index{};
  /// Zero where they are not declared: calls a second, and the items that one call returns.
  double per_second = 0;
  double items = 0;
  /// Whether the range was declared as a `prefix`.
  bool is_prefix = false;
  range_order order = range_order::of_key;
  /// Zero for none.
  std::size_t limit = 0;
  /// The time at which the range starts, in ISO 8601. Empty if it is not declared.
  std::string_view since{};
  declared_condition where{};
  /// g++ cannot always compare a function's address with null while compiling.
  bool has_where = false;
  /// Empty for all fields.
  std::span<const std::string_view> select{};
  bool may_filter = false;
  bool consistent = false;
  bool counts = false;
  /// Whether it reads the table, even if an index takes more of its terms.
  bool is_on_table = false;
};

/// The field whose value another entity holds in order to refer to this one. It is one of the key's
/// fields that are not references themselves: the one named `id`, or else the last. Empty if there
/// is none.
constexpr std::string_view id_field_of(const entity_spec& entity) {
  const key_signature key = item_signature(entity);
  std::string_view id;
  for (std::size_t position = 0; position < entity.fields.size() && id != "id"; ++position) {
    const field_spec& field = entity.fields[position];
    for (const key_argument& argument : key.arguments) {
      if (argument.field == position && field.references.empty()) id = field.name;
    }
  }
  return id;
}

/// What one of a pattern's terms is in one of its entities. Its field is empty if it is nothing.
struct pattern_term : field_place {
  bool is_any_case = false;
};

inline constexpr std::string_view any_case_suffix = ":lower";

constexpr bool is_any_case(const entity_spec& entity, std::string_view term) {
  return term.ends_with(any_case_suffix) && !has_field(entity, term);
}

/// An entity that lacks the field answers with its id, if another's field of that name refers to
/// it.
constexpr pattern_term term_in(const pattern_spec& pattern, const entity_spec& entity,
                               std::string_view text) {
  const bool ignores_case = is_any_case(entity, text);
  if (ignores_case) text.remove_suffix(any_case_suffix.size());
  const field_place place = place_named(entity.fields, text);
  if (has_field(entity, place.field)) return {place, ignores_case};
  for (const entity_spec& other : pattern.members) {
    if (has_field(other, text) && field_named(other, text).references == entity.name)
      return {{id_field_of(entity)}, ignores_case};
  }
  return {};
}

constexpr std::string_view field_in(const pattern_spec& pattern, const entity_spec& entity,
                                    std::string_view text) {
  return term_in(pattern, entity, text).field;
}

constexpr field_kind kind_in(const entity_spec& entity, const pattern_term& term) {
  return term.member.empty() ? field_named(entity, term.field).kind : field_kind::string;
}

/// A head is an entity that lacks the pattern's range. Its one item comes before the others.
constexpr bool is_head(const pattern_spec& pattern, const entity_spec& entity) {
  return !pattern.range.empty() && field_in(pattern, entity, pattern.range).empty();
}

/// The position of the first entity that is not a head. It is the number of entities if all are.
constexpr std::size_t first_ranged(const pattern_spec& pattern) {
  std::size_t position = 0;
  while (position < pattern.members.size() && is_head(pattern, pattern.members[position]))
    ++position;
  return position;
}

/// Whether `by` has every field of the entity's primary key.
constexpr bool gives_identity(const pattern_spec& pattern, const entity_spec& entity) {
  const key_signature key = item_signature(entity);
  bool gives_all = true;
  for (const key_argument& argument : key.arguments) {
    bool is_given = false;
    for (const std::string_view text : pattern.by)
      is_given = is_given || field_in(pattern, entity, text) == entity.fields[argument.field].name;
    gives_all = gives_all && is_given;
  }
  return gives_all;
}

/// `model` is an entity that has the term.
constexpr void check_term(const pattern_spec& pattern, const entity_spec& entity,
                          const entity_spec& model, std::string_view text) {
  const pattern_term term = term_in(pattern, entity, text);
  require(!term.field.empty(), text, "every entity of a pattern must have this field");
  require(kind_in(entity, term) == kind_in(model, term_in(pattern, model, text)), text,
          "the field must have one type in all of a pattern's entities");
  require(!term.is_any_case || kind_in(entity, term) == field_kind::string, text,
          ":lower needs a string field");
}

constexpr void check_range(const pattern_spec& pattern) {
  if (pattern.range.empty()) {
    require(pattern.order == range_order::of_key && pattern.since.empty(), pattern.name,
            "`order` and `since` need a `range`, the field that the items are in order of");
    return;
  }
  require(first_ranged(pattern) < pattern.members.size(), pattern.range,
          "an entity of the pattern must have this field");
  const entity_spec& first = pattern.members[first_ranged(pattern)];
  for (const entity_spec& entity : pattern.members) {
    if (!is_head(pattern, entity)) check_term(pattern, entity, first, pattern.range);
    require(!is_head(pattern, entity) || gives_identity(pattern, entity), pattern.range,
            "every entity of a pattern must have this field, unless `by` names one item of it");
  }
  const field_kind kind = kind_in(first, term_in(pattern, first, pattern.range));
  require(!pattern.is_prefix || kind == field_kind::string, pattern.range,
          "`prefix` needs a string field");
  require(pattern.since.empty() || kind == field_kind::timestamp, pattern.range,
          "`since` needs a range that is a timestamp");
}

constexpr void check_selection(const pattern_spec& pattern) {
  if (pattern.select.empty()) return;
  require(pattern.members.size() == 1 && !pattern.counts, pattern.name,
          "`select` needs a pattern of one entity, and one that is not a count");
  require(pattern.select.size() <= max_selected_fields, pattern.name,
          "a pattern selects at most 32 fields");
  for (const std::string_view name : pattern.select) {
    require(field_named(pattern.members.front(), name).storage != field_storage::hidden, name,
            "a hidden field is not stored");
  }
}

/// Returns true, so that it can stand in a constant expression.
constexpr bool check_pattern(const pattern_spec& pattern) {
  require(!pattern.members.empty(), pattern.name, "a pattern needs an entity");
  require(pattern.by.size() <= max_pattern_fields, pattern.name,
          "a pattern is by at most 8 fields");
  const entity_spec& first = pattern.members.front();
  for (std::size_t i = 0; i < pattern.members.size(); ++i) {
    const entity_spec& entity = pattern.members[i];
    require(entity.home->name() == first.home->name(), entity.name,
            "the entity belongs to another table");
    for (const entity_spec& earlier : pattern.members.first(i))
      require(earlier.name != entity.name, entity.name, "a pattern names each entity once");
    for (std::size_t j = 0; j < pattern.by.size(); ++j) {
      check_term(pattern, entity, first, pattern.by[j]);
      const field_place own = term_in(pattern, entity, pattern.by[j]);
      for (const std::string_view earlier : pattern.by.first(j)) {
        require(own != term_in(pattern, entity, earlier), pattern.by[j],
                "the field is given twice");
      }
    }
  }
  check_range(pattern);
  check_selection(pattern);
  // Looking the index up fails if the table does not have it.
  require(pattern.index.empty() || first.home->index_named(pattern.index).is_local() ||
              !pattern.consistent,
          pattern.index, "a global index cannot be read consistently");
  return true;
}

}  // namespace monotable::detail
