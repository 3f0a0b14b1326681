#pragma once

// Structs and pages as ordinary JSON, and back. See docs/guides/json.md.

#include <string>
#include <string_view>

#include "monotable/detail/typed/json_io.hpp"
#include "monotable/page.hpp"
#include "monotable/result.hpp"

namespace monotable {

/// Returns a struct, or a value of any type that a field can have, as JSON. Members go by their C++
/// names, and an empty optional member is left out, as is one whose type cannot be stored. Numbers
/// keep every digit, times are in ISO 8601, and binaries in base64.
///
/// Errors: it gives `invalid_value`, with the path, for a NaN or for text that is not UTF-8.
template <class T>
result<std::string> to_json(const T& object) {
  return detail::json_of<T>(object, detail::own_fields_of<T>());
}

/// Does the same for a value of an entity, and leaves out the fields that it declares hidden.
template <const auto& Entity>
result<std::string> to_json(const detail::value_of<Entity>& object) {
  return detail::json_of(object, detail::spec_of(Entity).fields);
}

/// Returns a page as an object with `items`, and with `cursor` and `back_cursor` where it has them.
template <class T>
result<std::string> to_json(const page<T>& found) {
  return detail::json_of_page(found, detail::own_fields_of<T>());
}

/// Does the same for a page of an entity, and leaves out the fields that it declares hidden.
template <const auto& Entity>
result<std::string> to_json(const page<detail::value_of<Entity>>& found) {
  return detail::json_of_page(found, detail::spec_of(Entity).fields);
}

/// Reads what `to_json` gives. An optional member or a container may be left out.
///
/// Errors: it gives `invalid_value` for text that is not JSON or is nested more than 64 levels
/// deep, and for a member that is missing, unknown, repeated or does not fit. `error::field` has
/// the path.
template <class T>
result<T> from_json(std::string_view json) {
  if constexpr (detail::is_page<T>) {
    using item_type = typename decltype(T::items)::value_type;
    result<detail::page_form<item_type>> read = from_json<detail::page_form<item_type>>(json);
    if (!read) return read.error();
    return T{std::move(read->items), read->cursor.value_or(""), read->back_cursor.value_or("")};
  } else {
    return detail::object_from_json<T>(json, detail::own_fields_of<T>());
  }
}

/// Does the same for a value of an entity. A field that has a default, or that the library gives a
/// value, may be left out too, and a hidden one must be. No error quotes an encrypted field.
template <const auto& Entity>
result<detail::value_of<Entity>> from_json(std::string_view json) {
  return detail::object_from_json<detail::value_of<Entity>>(json, detail::spec_of(Entity).fields);
}

}  // namespace monotable
