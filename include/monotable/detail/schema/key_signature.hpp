#pragma once

// Which values a caller gives to name an item or a range of items, and in what order.

#include <cstddef>
#include <string_view>

#include "monotable/detail/schema/entity_spec.hpp"

namespace monotable::detail {

struct key_argument {
  std::size_t field = 0;
  /// Where it first appears: the position in the key schema, and in that attribute's template.
  std::size_t attribute = 0;
  std::size_t part = 0;
  /// Whether it gives the field's exact value, so that later parts which name the same field need
  /// no argument of their own.
  bool settles_field = false;
  /// These three are as in that part.
  std::string_view member{};
  letter_case casing = letter_case::kept;
  format time = format::native;
};

struct key_signature {
  bounded_list<key_argument, 32> arguments;
  /// How many of the arguments make the partition key.
  std::size_t partition_size = 0;

  constexpr void add(const key_argument& argument) {
    for (const key_argument& earlier : arguments) {
      if (earlier.field == argument.field && earlier.settles_field) return;
    }
    require(!arguments.full(), "key", "a key has at most 32 parts in all");
    arguments.push_back(argument);
  }
  /// The number of arguments if none is of this field.
  [[nodiscard]] constexpr std::size_t position_of(std::size_t field) const {
    std::size_t position = 0;
    while (position < arguments.size() && arguments[position].field != field) ++position;
    return position;
  }
};

/// For one item: each field of the table's key, once.
constexpr key_signature item_signature(const entity_spec& entity) {
  key_signature signature;
  for (const key_attribute& attribute : entity.home->key().attributes) {
    const attribute_source source = source_of(entity, attribute.name);
    for (const key_part& part : source.pattern.parts) {
      signature.add({.field = field_position(entity.fields, part.field),
                     .settles_field = true,
                     .casing = part.casing});
    }
  }
  return signature;
}

/// The same fields, in the order that a caller gives them.
constexpr key_signature identity_signature(const entity_spec& entity) {
  if (entity.identity.empty()) return item_signature(entity);
  key_signature signature;
  for (const std::string_view name : entity.identity)
    signature.add({.field = field_position(entity.fields, name), .settles_field = true});
  return signature;
}

/// Whether `names` are exactly one unique field and the fields of its scope.
constexpr bool is_unique_key(const entity_spec& entity,
                             std::initializer_list<std::string_view> names) {
  const auto is_named = [names](std::string_view field) {
    bool found = false;
    for (const std::string_view name : names) found = found || name == field;
    return found;
  };
  for (const unique_spec& unique : entity.uniques) {
    bool matches = names.size() == unique.within.size() + 1 && is_named(unique.field);
    for (const std::string_view scope : unique.within) matches = matches && is_named(scope);
    if (matches) return true;
  }
  return false;
}

/// For a query: the partition key's parts, except shards, and then the sort key's.
constexpr key_signature query_signature(const entity_spec& entity, std::string_view index) {
  const key_schema& key = entity.home->key_of(index);
  key_signature signature;
  for (std::size_t attribute = 0; attribute < key.attributes.size(); ++attribute) {
    const attribute_source source = source_of(entity, key.attributes[attribute].name);
    for (std::size_t position = 0; position < source.pattern.parts.size(); ++position) {
      const key_part& part = source.pattern.parts[position];
      if (part.shards > 0) continue;
      const std::size_t field = field_position(entity.fields, part.field);
      signature.add({field, attribute, position,
                     part.pieces == 0 && is_lossless(part, entity.fields[field]), part.member,
                     part.casing, part.time});
    }
    if (attribute < key.partition_size) signature.partition_size = signature.arguments.size();
  }
  return signature;
}

}  // namespace monotable::detail
