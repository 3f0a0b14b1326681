#pragma once

// A command's key values, checked against the entity's templates while compiling.

#include <array>
#include <cstddef>
#include <string_view>
#include <utility>

#include "monotable/detail/request/command_spec.hpp"
#include "monotable/detail/schema/key_signature.hpp"
#include "monotable/entity.hpp"

namespace monotable::detail {

/// Stands where a query names no index.
inline constexpr secondary_index the_table{};

template <const auto& Entity>
inline constexpr key_signature identity_signature_of = identity_signature(spec_of(Entity));

template <const auto& Entity, const secondary_index& Index>
inline constexpr key_signature query_signature_of = query_signature(spec_of(Entity), Index.name());

template <class Argument>
inline constexpr std::string_view argument_name{};
template <auto Member>
inline constexpr std::string_view argument_name<named_value<Member>> = member_name<Member>;

template <class T, class Argument>
inline constexpr bool names_field_of = false;
template <class T, auto Member>
inline constexpr bool names_field_of<T, named_value<Member>> = is_part_of<member_owner<Member>, T>;

/// For each named argument, its place among the first `Count` of the signature; `Count` if it has
/// none.
template <std::size_t Count>
constexpr std::array<std::size_t, Count> places_by_name(
    std::span<const field_spec> fields, const key_signature& signature,
    const std::array<std::string_view, Count>& names) {
  std::array<std::size_t, Count> places{};
  std::array<bool, Count> taken{};
  for (std::size_t i = 0; i < Count; ++i) {
    while (places[i] < Count &&
           (taken[places[i]] || fields[signature.arguments[places[i]].field].name != names[i]))
      ++places[i];
    if (places[i] < Count) taken[places[i]] = true;
  }
  return places;
}

/// What a caller gives for one of the signature's arguments. A nested member is given as text.
template <class T, const key_signature& Signature, std::size_t Position>
using argument_type =
    std::conditional_t<Signature.arguments[Position].member.empty(),
                       required_t<field_type<T, Signature.arguments[Position].field>>, std::string>;

template <class Field, class Given>
value key_part_value(const Given& given) {
  static_assert(accepts_value<Field, Given>(),
                "monotable: a key part has the wrong type for its field");
  if constexpr (accepts_value<Field, Given>()) {
    return encode<Field>(given);
  } else {
    return {};
  }
}

/// Moves the values into a list.
list list_of(std::span<value> values);

/// The arguments' plain values, in the signature's order. There are no more than it has.
template <class T, const key_signature& Signature, std::size_t... Positions, class... Arguments>
list key_values(std::index_sequence<Positions...> /*all*/, const Arguments&... arguments) {
  constexpr std::size_t count = sizeof...(Arguments);
  if constexpr ((argument_name<Arguments>.empty() && ...)) {
    std::array<value, count> values{
        key_part_value<argument_type<T, Signature, Positions>>(arguments)...};
    return list_of(values);
  } else if constexpr ((names_field_of<T, Arguments> && ...)) {
    constexpr auto places =
        places_by_name<count>(member_specs<T>, Signature, {argument_name<Arguments>...});
    static_assert(
        ((places[Positions] < count) && ...),
        "monotable: a named key part is repeated, or is not one of the key's leading parts");
    std::array<value, count> values;
    ((values[places[Positions]] = arguments.plain), ...);
    return list_of(values);
  } else {
    static_assert(count == 0,
                  "monotable: give all key parts by position, or all as this entity's "
                  "attr<&T::field> = value");
    return {};
  }
}

/// A template of its own, so that the compiler's message names the field.
template <spelt_name Field>
constexpr void refuse_missing_key_part() {
  static_assert(
      sizeof(Field) == 0,
      "monotable: a key part is missing; a get or a write needs every field of the key, and "
      "a query needs every field of the partition key");
}

/// Refuses fewer than `Needed` of the signature's arguments.
template <class T, const key_signature& Signature, std::size_t Needed, class... Arguments>
constexpr void check_has_key_parts() {
  if constexpr (sizeof...(Arguments) < Needed) {
    constexpr std::string_view missing = [] {
      // With too few names, one of the first arguments is not among them.
      for (std::size_t i = 0; i != sizeof...(Arguments); ++i) {
        const std::string_view name = member_specs<T>[Signature.arguments[i].field].name;
        if (((!argument_name<Arguments>.empty() && argument_name<Arguments> != name) && ...))
          return name;
      }
      return member_specs<T>[Signature.arguments[sizeof...(Arguments)].field].name;
    }();
    refuse_missing_key_part<spelt_name<missing.size()>(missing)>();
  }
}

template <const auto& Entity, class... Arguments>
item_address address_of(const Arguments&... key) {
  constexpr std::size_t parts = identity_signature_of<Entity>.arguments.size();
  check_has_key_parts<value_of<Entity>, identity_signature_of<Entity>, parts, Arguments...>();
  static_assert(sizeof...(key) <= parts,
                "monotable: there are more values than the entity's key has parts");
  if constexpr (sizeof...(key) == parts) {
    return address_by_identity(model_of<Entity>(),
                               key_values<value_of<Entity>, identity_signature_of<Entity>>(
                                   std::index_sequence_for<Arguments...>(), key...));
  } else {
    return {};
  }
}

}  // namespace monotable::detail
