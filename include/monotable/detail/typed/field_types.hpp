#pragma once

// Which kind of field each C++ type makes.

#include <chrono>
#include <concepts>
#include <optional>
#include <string>
#include <tuple>
#include <type_traits>
#include <variant>
#include <vector>

#include "monotable/customization.hpp"
#include "monotable/detail/schema/field.hpp"

namespace monotable::detail {

template <class T>
concept has_codec = requires { typename codec<T>::stored; };

/// The type that a user's own is stored as; any other type itself.
template <class T>
struct stored_type {
  using type = T;
};
template <has_codec T>
struct stored_type<T> : stored_type<typename codec<T>::stored> {};
template <class T>
using stored_t = typename stored_type<T>::type;

template <class T>
concept has_member_list = requires { members<T>::list; };

template <class Owner, class Entity>
inline constexpr bool is_part_of =
    std::is_same_v<Owner, Entity> || std::is_base_of_v<Owner, Entity>;

template <class T>
struct without_optional {
  using type = T;
};
template <class T>
struct without_optional<std::optional<T>> {
  using type = T;
};
template <class T>
using required_t = typename without_optional<T>::type;
template <class T>
concept optional_type = !std::is_same_v<required_t<T>, T>;

template <class T>
inline constexpr bool is_system_time = false;
template <class Duration>
inline constexpr bool is_system_time<std::chrono::sys_time<Duration>> = true;

template <class T>
inline constexpr bool is_variant = false;
template <class... Alternatives>
inline constexpr bool is_variant<std::variant<Alternatives...>> = true;

template <class T>
concept map_type = std::same_as<typename T::key_type, std::string> &&
                   requires(T map) { map.try_emplace(std::string()); };
template <class T>
concept set_type = std::same_as<typename T::key_type, typename T::value_type> &&
                   requires(T set, typename T::value_type member) { set.insert(member).second; };
template <class T>
concept list_type = requires(T elements) { elements.emplace_back(); };

template <class T>
consteval field_kind classify();

template <class T>
inline constexpr field_kind kind_of = classify<T>();

/// A variant holds structs, which have names to tag them with.
template <class... Alternatives>
consteval field_kind classify_variant(
    std::type_identity<std::variant<Alternatives...>> /*variant*/) {
  const bool are_structs = ((kind_of<Alternatives> == field_kind::structure &&
                             !optional_type<Alternatives> && !is_variant<Alternatives>) &&
                            ...);
  return are_structs ? field_kind::structure : field_kind::unsupported;
}

template <class T>
consteval field_kind classify_class() {
  using enum field_kind;
  if constexpr (has_member_list<T>) {
    return structure;
  } else if constexpr (is_variant<T>) {
    return classify_variant(std::type_identity<T>());
  } else if constexpr (map_type<T>) {
    return kind_of<typename T::mapped_type> == unsupported ? unsupported : map;
  } else if constexpr (set_type<T>) {
    return is_ordered(kind_of<typename T::value_type>) && !optional_type<typename T::value_type>
               ? set
               : unsupported;
  } else if constexpr (list_type<T>) {
    return kind_of<typename T::value_type> == unsupported ? unsupported : list;
  } else {
    return plain_aggregate<T> ? structure : unsupported;
  }
}

template <class T>
consteval field_kind classify() {
  if constexpr (has_codec<T>) {
    return kind_of<typename codec<T>::stored>;
  } else if constexpr (optional_type<T>) {
    return kind_of<required_t<T>>;
  } else if constexpr (std::is_same_v<T, std::string> || std::is_enum_v<T>) {
    return field_kind::string;
  } else if constexpr (std::is_same_v<T, bool>) {
    return field_kind::boolean;
  } else if constexpr (integer<T>) {
    return field_kind::integer;
  } else if constexpr (std::is_floating_point_v<T>) {
    return field_kind::floating;
  } else if constexpr (std::is_same_v<T, decimal>) {
    return field_kind::decimal;
  } else if constexpr (is_system_time<T>) {
    // A time that is not a whole number of nanoseconds could not be stored exactly.
    return std::is_convertible_v<typename T::duration, std::chrono::nanoseconds>
               ? field_kind::timestamp
               : field_kind::unsupported;
  } else if constexpr (std::is_same_v<T, binary> || std::is_same_v<T, std::vector<unsigned char>>) {
    return field_kind::binary;
  } else if constexpr (std::is_null_pointer_v<T> || std::is_same_v<T, std::monostate>) {
    return field_kind::null;
  } else if constexpr (std::is_same_v<T, value>) {
    return field_kind::any;
  } else {
    return classify_class<T>();
  }
}

/// The format that keeps all of a time finer than milliseconds. `native` for any other type.
template <class T>
consteval format precision_of() {
  using plain = stored_t<required_t<T>>;
  if constexpr (is_system_time<plain> && !std::is_convertible_v<plain, timestamp>) {
    return std::is_convertible_v<typename plain::duration, std::chrono::microseconds>
               ? format::micros
               : format::nanos;
  } else {
    return format::native;
  }
}

/// The members of a structure, found or listed.
template <class T>
struct structure_of : aggregate_members<T> {};
template <has_member_list T>
struct structure_of<T> : std::remove_cv_t<decltype(members<T>::list)> {};

template <std::size_t Position, class List>
struct type_at;
template <std::size_t Position, class... Types>
struct type_at<Position, type_list<Types...>> : std::tuple_element<Position, std::tuple<Types...>> {
};

template <class T, std::size_t Position>
using field_type = typename type_at<Position, typename structure_of<T>::types>::type;

/// What a list, set or map holds.
template <class T>
struct element_of {
  using type = typename T::value_type;
};
template <map_type T>
struct element_of<T> {
  using type = typename T::mapped_type;
};

}  // namespace monotable::detail
