#pragma once

// The key that serves an access pattern.

#include <algorithm>
#include <cstddef>
#include <string_view>

#include "monotable/detail/schema/pattern_spec.hpp"

namespace monotable::detail {

/// How a pattern is read.
struct pattern_route {
  bool found = false;
  /// The pattern gives one entity's whole primary key, so it is a GetItem.
  bool is_get = false;
  /// Empty for the table.
  std::string_view index{};
  /// For each value that the key takes, in the key's order, its position in `by`. A filter tests
  /// the others.
  bounded_list<std::size_t, max_pattern_fields> order{};
  /// If the partition key has the range's year, month, date or hour: which, and its position among
  /// the key's values. The query then walks those time buckets.
  format bucket = format::native;
  std::size_t bucket_position = 0;
  /// Whether the pattern's order is against the sort key's.
  bool starts_at_end = false;

  [[nodiscard]] constexpr bool walks() const { return bucket != format::native; }
  /// How many of the key's values come before the range.
  [[nodiscard]] constexpr std::size_t depth() const { return order.size() + (walks() ? 1 : 0); }
};

/// Whether the key's argument takes the term's value.
constexpr bool takes_term(const entity_spec& entity, const key_argument& argument,
                          const pattern_term& term) {
  const field_spec& field = entity.fields[argument.field];
  const bool maps_case =
      argument.casing != letter_case::kept || is_case_format(field.stored_format);
  return field.name == term.field && argument.member == term.member &&
         (maps_case || !term.is_any_case);
}

constexpr bool is_time_bucket(format form) {
  return is_time_format(form) && iso_length(form) <= iso_length(format::hour);
}

/// Matches `count` of the pattern's terms with the first of `signature`.
constexpr pattern_route match_terms(const pattern_spec& pattern, const entity_spec& entity,
                                    const key_signature& signature, std::size_t count) {
  pattern_route route;
  for (std::size_t i = 0; route.order.size() < count || i < signature.partition_size; ++i) {
    if (i == signature.arguments.size()) return {};
    const key_argument& argument = signature.arguments[i];
    std::size_t position = 0;
    while (position < pattern.by.size() &&
           !takes_term(entity, argument, term_in(pattern, entity, pattern.by[position])))
      ++position;
    if (position < pattern.by.size()) {
      if (route.order.size() == count || route.order.contains(position)) return {};
      route.order.push_back(position);
      continue;
    }
    if (i >= signature.partition_size || route.walks() || !is_time_bucket(argument.time) ||
        !takes_term(entity, argument, term_in(pattern, entity, pattern.range)))
      return {};
    route.bucket = argument.time;
    route.bucket_position = i;
  }
  route.found = true;
  return route;
}

constexpr key_part part_for(const entity_spec& entity, std::string_view index,
                            const key_argument& argument) {
  const key_attribute& attribute = entity.home->key_of(index).attributes[argument.attribute];
  return source_of(entity, attribute.name).pattern.parts[argument.part];
}

/// Whether the part that follows the route's values is the pattern's range, and sorts by value. A
/// cut time sorts only its periods, which is not enough for a pattern that declares an order.
constexpr bool is_ordered_by_range(const pattern_spec& pattern, const entity_spec& entity,
                                   const pattern_route& route, const key_signature& signature) {
  if (signature.arguments.size() == route.depth()) return false;
  const key_argument& next = signature.arguments[route.depth()];
  const key_part part = part_for(entity, route.index, next);
  const key_type type = entity.home->key_of(route.index).attributes[next.attribute].type;
  return takes_term(entity, next, term_in(pattern, entity, pattern.range)) &&
         (type != key_type::string || sorts_by_value(part, entity.fields[next.field].kind)) &&
         (!pattern.is_prefix || part.filled_width == 0) && !part.is_hashed &&
         (pattern.order == range_order::of_key || !cuts_time(part, entity.fields[next.field]));
}

/// An item that lacks a part of an index's key is not in the index.
constexpr bool has_no_unasked_optional(const pattern_spec& pattern, const entity_spec& entity,
                                       std::string_view index) {
  for (const key_attribute& attribute : entity.home->key_of(index).attributes) {
    const attribute_source source = source_of(entity, attribute.name);
    for (const key_part& part : source.pattern.parts) {
      // Whether a member is optional cannot be read while compiling.
      if (!field_named(entity, part.field).optional && part.member.empty()) continue;
      const field_place place{part.field, part.member};
      bool is_asked = place == term_in(pattern, entity, pattern.range);
      for (const std::string_view text : pattern.by)
        is_asked = is_asked || place == term_in(pattern, entity, text);
      if (!is_asked) return false;
    }
  }
  return true;
}

/// Whether the index is sure to hold every item of the entity that has the pattern's fields.
constexpr bool holds_every_match(const pattern_spec& pattern, const entity_spec& entity,
                                 std::string_view index) {
  for (const sparse_spec& sparse : entity.sparse) {
    if (sparse.index == index) return false;
  }
  return has_no_unasked_optional(pattern, entity, index);
}

constexpr bool is_spelt_alike(const key_part& left, const key_part& right) {
  return left.followed_by == right.followed_by && left.raw == right.raw &&
         left.ordered == right.ordered && left.descending == right.descending &&
         left.casing == right.casing && left.time == right.time && left.width == right.width &&
         left.shards == right.shards && left.filled_width == right.filled_width &&
         left.filler == right.filler && left.is_hashed == right.is_hashed;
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

/// The fixed text of the sort key that follows the route's values.
constexpr std::string_view label_after(const entity_spec& entity, const pattern_route& route) {
  const key_schema& key = entity.home->key_of(route.index);
  const key_signature signature = query_signature(entity, route.index);
  if (route.depth() > signature.partition_size)
    return part_for(entity, route.index, signature.arguments[route.depth() - 1]).followed_by;
  return source_of(entity, key.attributes[key.partition_size].name).pattern.lead;
}

/// Sets the route's direction. False if the heads would then not come first.
constexpr bool choose_direction(const pattern_spec& pattern, pattern_route& route) {
  if (pattern.range.empty()) return true;
  const entity_spec& first = pattern.members[first_ranged(pattern)];
  const auto is_descending = [&route](const entity_spec& entity) {
    const key_signature signature = query_signature(entity, route.index);
    return part_for(entity, route.index, signature.arguments[route.depth()]).descending;
  };
  route.starts_at_end = pattern.order != range_order::of_key &&
                        (pattern.order == range_order::descending) != is_descending(first);
  return std::ranges::all_of(pattern.members, [&](const entity_spec& entity) {
    if (!is_head(pattern, entity))
      return pattern.order == range_order::of_key || is_descending(entity) == is_descending(first);
    if (route.walks() || entity.home->key_of(route.index).sort_size() != 1) return false;
    const std::string_view own = label_after(entity, route);
    const std::string_view theirs = label_after(first, route);
    return !own.starts_with(theirs) && (own > theirs) == route.starts_at_end;
  });
}

/// Whether a filter may test the terms that the route's key does not take.
constexpr bool may_filter_rest(const pattern_spec& pattern, const entity_spec& entity,
                               const pattern_route& route, const key_signature& signature) {
  // With the whole primary key, it reads no more than a get does.
  const bool names_one_item = route.index.empty() && route.depth() == signature.arguments.size();
  for (std::size_t position = 0; position < pattern.by.size(); ++position) {
    if (route.order.contains(position)) continue;
    if (term_in(pattern, entity, pattern.by[position]).is_any_case || is_head(pattern, entity) ||
        (!pattern.may_filter && !names_one_item))
      return false;
  }
  return true;
}

/// How a Query of `index`, or of the table, by `count` of the pattern's terms gives its items, if
/// it can.
constexpr pattern_route route_through(const pattern_spec& pattern, std::string_view index,
                                      std::size_t count) {
  const entity_spec& first = pattern.members.front();
  pattern_route route;
  for (const entity_spec& entity : pattern.members) {
    if (!is_in_index(entity, index)) return {};
    const key_signature signature = query_signature(entity, index);
    pattern_route own = match_terms(pattern, entity, signature, count);
    own.index = index;
    const bool has_range = !pattern.range.empty() && !is_head(pattern, entity);
    if (!own.found || !may_filter_rest(pattern, entity, own, signature) ||
        (has_range && !is_ordered_by_range(pattern, entity, own, signature)) ||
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
    if (own.bucket != route.bucket || !share_partition(first, entity, index)) return {};
  }
  return choose_direction(pattern, route) ? route : pattern_route();
}

/// The first key that takes `count` of the terms. One that needs no walk goes before one that does.
constexpr pattern_route route_taking(const pattern_spec& pattern, std::size_t count) {
  pattern_route route = route_through(pattern, pattern.index, count);
  for (const secondary_index& index : pattern.members.front().home->indexes()) {
    if (!pattern.index.empty() || pattern.is_on_table || (route.found && !route.walks())) break;
    if (pattern.consistent && !index.is_local()) continue;
    const pattern_route other = route_through(pattern, index.name(), count);
    if (other.found && (!route.found || !other.walks())) route = other;
  }
  return route;
}

/// A GetItem if one will do; otherwise the key that takes the most of the pattern's terms.
constexpr pattern_route route_of(const pattern_spec& pattern) {
  if (pattern.index.empty() && pattern.members.size() == 1 && pattern.range.empty() &&
      !pattern.has_where && !pattern.counts) {
    key_signature whole = item_signature(pattern.members.front());
    whole.partition_size = whole.arguments.size();
    pattern_route route = match_terms(pattern, pattern.members.front(), whole, pattern.by.size());
    route.is_get = true;
    if (route.found) return route;
  }
  const bool may_filter = pattern.may_filter || gives_identity(pattern, pattern.members.front());
  pattern_route route = route_taking(pattern, pattern.by.size());
  for (std::size_t count = pattern.by.size(); may_filter && !route.found && count > 0; --count)
    route = route_taking(pattern, count - 1);
  return route;
}

}  // namespace monotable::detail
