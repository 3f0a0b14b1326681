#pragma once

#include <type_traits>
#include <utility>

#include "monotable/detail/typed/key_arguments.hpp"

namespace monotable::detail {

template <const auto& Entity>
write_spec whole_write(write_kind kind, returning returns, value_of<Entity> object) {
  return write_of(kind, returns, {model_of<Entity>(), {}}, make_record(std::move(object)));
}

template <const auto& Entity, class... Key>
write_spec by_key_or_value(write_kind kind, const Key&... key) {
  if constexpr (std::is_same_v<type_list<Key...>, type_list<value_of<Entity>>>) {
    return whole_write<Entity>(kind, returning::nothing, key...);
  } else {
    return write_of(kind, returning::nothing, address_of<Entity>(key...));
  }
}

template <const auto& Entity, class... Key>
write_spec update_spec_of(write_kind kind, const Key&... key) {
  return write_of(kind, returning::stored, address_of<Entity>(key...));
}

/// Whether the function takes its `T` by value and returns nothing.
template <class Edit, class T>
concept edits_a_copy = std::is_same_v<Edit, void (*)(T)> ||
                       requires { static_cast<void (Edit::*)(T) const>(&Edit::operator()); };

}  // namespace monotable::detail
