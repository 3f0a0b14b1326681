#pragma once

// Access patterns, and the key that serves each.

#include <cstddef>
#include <span>
#include <string_view>

#include "monotable/detail/schema/key_signature.hpp"

namespace monotable::detail {

inline constexpr std::size_t max_pattern_fields = 8;

/// A named way of reading. It borrows everything.
struct pattern_spec {
  std::string_view name{};
  std::span<const entity_spec> members{};
  /// The fields whose values the caller gives.
  std::span<const std::string_view> by{};
  /// The field that orders the items, and that the caller may bound. Empty for none.
  std::string_view range{};
  /// Empty to let the library choose.
  std::string_view index{};
  /// Zero where they are not declared: calls a second, and the items that one call returns.
  double per_second = 0;
  double items = 0;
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

/// What a pattern's field is called in one of its entities. An entity that lacks the field answers
/// with its id, if another's field of that name refers to it. Otherwise the name is empty.
constexpr std::string_view field_in(const pattern_spec& pattern, const entity_spec& entity,
                                    std::string_view name) {
  if (has_field(entity, name)) return name;
  for (const entity_spec& other : pattern.members) {
    if (has_field(other, name) && field_named(other, name).references == entity.name)
      return id_field_of(entity);
  }
  return {};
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
    for (std::size_t j = 0; j < pattern.by.size() + (pattern.range.empty() ? 0 : 1); ++j) {
      const std::string_view name = j < pattern.by.size() ? pattern.by[j] : pattern.range;
      const std::string_view own = field_in(pattern, entity, name);
      require(!own.empty(), name, "every entity of a pattern must have this field");
      require(
          field_named(entity, own).kind == field_named(first, field_in(pattern, first, name)).kind,
          name, "the field must have one type in all of a pattern's entities");
      for (std::size_t k = 0; k < j && j < pattern.by.size(); ++k)
        require(field_in(pattern, entity, pattern.by[k]) != own, name, "the field is given twice");
    }
  }
  // Looking the index up fails if the table does not have it.
  if (!pattern.index.empty()) static_cast<void>(first.home->index_named(pattern.index));
  return true;
}

/// How a pattern is read.
struct pattern_route {
  bool found = false;
  /// The pattern gives one entity's whole primary key, so it is a GetItem.
  bool is_get = false;
  /// Empty for the table.
  std::string_view index{};
  /// For each value that the key takes, in the key's order, its position in `by`.
  bounded_list<std::size_t, max_pattern_fields> order{};
};

/// Matches the pattern's fields with the first of `signature`.
constexpr pattern_route match_fields(const pattern_spec& pattern, const entity_spec& entity,
                                     const key_signature& signature) {
  pattern_route route;
  if (pattern.by.size() < signature.partition_size ||
      pattern.by.size() > signature.arguments.size())
    return {};
  for (std::size_t i = 0; i < pattern.by.size(); ++i) {
    const std::string_view wanted = entity.fields[signature.arguments[i].field].name;
    std::size_t position = 0;
    while (position < pattern.by.size() &&
           field_in(pattern, entity, pattern.by[position]) != wanted)
      ++position;
    for (const std::size_t taken : route.order) {
      if (taken == position) return {};
    }
    if (position == pattern.by.size()) return {};
    route.order.push_back(position);
  }
  route.found = true;
  return route;
}

/// Whether the part that follows the pattern's fields is its range, and sorts by value.
constexpr bool is_ordered_by_range(const pattern_spec& pattern, const entity_spec& entity,
                                   std::string_view index, const key_signature& signature) {
  if (signature.arguments.size() == pattern.by.size()) return false;
  const key_argument& next = signature.arguments[pattern.by.size()];
  const field_spec& field = entity.fields[next.field];
  const key_attribute& attribute = entity.home->key_of(index).attributes[next.attribute];
  const key_part part = source_of(entity, attribute.name).pattern.parts[next.part];
  return field.name == field_in(pattern, entity, pattern.range) &&
         (attribute.type != key_type::string || sorts_by_value(part, field.kind));
}

/// Whether the index is sure to hold every item of the entity that has the pattern's fields.
constexpr bool holds_every_match(const pattern_spec& pattern, const entity_spec& entity,
                                 std::string_view index) {
  for (const sparse_spec& sparse : entity.sparse) {
    if (sparse.index == index) return false;
  }
  for (const key_attribute& attribute : entity.home->key_of(index).attributes) {
    const attribute_source source = source_of(entity, attribute.name);
    for (const key_part& part : source.pattern.parts) {
      bool is_asked = part.field == pattern.range;
      for (const std::string_view name : pattern.by) is_asked = is_asked || part.field == name;
      if (field_named(entity, part.field).optional && !is_asked) return false;
    }
  }
  return true;
}

constexpr bool is_spelt_alike(const key_part& left, const key_part& right) {
  return left.followed_by == right.followed_by && left.raw == right.raw &&
         left.ordered == right.ordered && left.descending == right.descending &&
         left.casing == right.casing && left.time == right.time && left.width == right.width &&
         left.shards == right.shards && left.filled_width == right.filled_width &&
         left.filler == right.filler;
}

/// Whether equal values put both entities in the same partition.
constexpr bool share_partition(const entity_spec& left, const entity_spec& right,
                               std::string_view index) {
  const key_schema& key = left.home->key_of(index);
  for (std::size_t position = 0; position < key.partition_size; ++position) {
    const key_template mine = source_of(left, key.attributes[position].name).pattern;
    const key_template theirs = source_of(right, key.attributes[position].name).pattern;
    if (mine.lead != theirs.lead || mine.parts.size() != theirs.parts.size()) return false;
    for (std::size_t i = 0; i < mine.parts.size(); ++i) {
      if (!is_spelt_alike(mine.parts[i], theirs.parts[i])) return false;
    }
  }
  return true;
}

/// How one Query of `index`, or of the table, gives the pattern's items, if it can.
constexpr pattern_route route_through(const pattern_spec& pattern, std::string_view index) {
  const entity_spec& first = pattern.members.front();
  pattern_route route;
  for (const entity_spec& entity : pattern.members) {
    if (!is_in_index(entity, index)) return {};
    const key_signature signature = query_signature(entity, index);
    const pattern_route own = match_fields(pattern, entity, signature);
    if (!own.found ||
        (!pattern.range.empty() && !is_ordered_by_range(pattern, entity, index, signature)) ||
        // Naming a sparse index asks for just the items that are in it.
        (pattern.index.empty() && !holds_every_match(pattern, entity, index)))
      return {};
    if (!route.found) {
      route = own;
      continue;
    }
    for (std::size_t i = 0; i < own.order.size(); ++i) {
      if (own.order[i] != route.order[i]) return {};
    }
    if (!share_partition(first, entity, index)) return {};
  }
  route.index = index;
  return route;
}

/// A GetItem if one will do; otherwise the table, or the first index that serves the pattern.
constexpr pattern_route route_of(const pattern_spec& pattern) {
  if (!pattern.index.empty()) return route_through(pattern, pattern.index);
  const entity_spec& first = pattern.members.front();
  key_signature whole = item_signature(first);
  whole.partition_size = whole.arguments.size();
  pattern_route route = match_fields(pattern, first, whole);
  route.is_get = true;
  if (route.found && pattern.members.size() == 1 && pattern.range.empty()) return route;
  route = route_through(pattern, {});
  for (const secondary_index& index : first.home->indexes()) {
    if (!route.found) route = route_through(pattern, index.name());
  }
  return route;
}

}  // namespace monotable::detail
