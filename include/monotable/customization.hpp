#pragma once

// The traits that you specialize to store your own classes and enums.

#include <string_view>

#include "monotable/detail/typed/member_list.hpp"

namespace monotable {

/// Specialize this to store your own type as one that monotable knows:
///
///     using stored = std::string;
///     static stored to_stored(const T&);
///     static T from_stored(const stored&);  // or result<T>
///
/// An entity's own field of the type, though not a nested member, can also take part in writes.
/// `guard` returns a condition that the stored item must pass whenever the field is put or
/// changed, or the write fails with `condition_failed`. `on_update` returns actions that join every
/// update that does not change the field itself. Both are optional:
///
///     static condition guard(const path& field, const T& written);
///     static update_expression on_update(const path& field);
///
/// Threads: the functions run on whichever thread makes or runs a command, so perhaps on several at
/// once.
template <class T>
struct codec {};

/// Specialize this for a class that is not a plain aggregate, or to rename or leave out members:
///
///     static constexpr auto list = member_list(member<&T::id>("ID"), member<&T::name>());
///
/// For private members, make the specialization a friend.
template <class T>
struct members {};

/// Specialize this to store an enum as other texts than its enumerators' names. It lists them for
/// the values from 0 up:
///
///     static constexpr auto names = std::to_array<std::string_view>({"new", "in progress"});
template <class Enum>
struct enumerators {};

/// Specialize this to give a struct another tag than its own name, where it is an alternative of a
/// `std::variant`:
///
///     static constexpr std::string_view name = "card";
template <class T>
struct tag_of {
  static constexpr std::string_view name = detail::type_name<T>();
};

/// Names one member in a `members` list, and perhaps the name and format that it is stored with.
/// Templates and `attr` still know it by its C++ name.
template <auto Pointer>
constexpr detail::listed_member<Pointer> member(
    std::string_view stored_name = detail::member_name<Pointer>,
    format stored_format = format::native) {
  return {{detail::member_name<Pointer>, stored_name, stored_format}};
}

/// Gathers the members that are stored, for the `list` of a `members` specialization.
template <auto... Pointers>
constexpr detail::listed_members<Pointers...> member_list(
    detail::listed_member<Pointers>... listed) {
  return {{listed.options...}};
}

}  // namespace monotable
