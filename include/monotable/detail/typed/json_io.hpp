#pragma once

// JSON with its types erased. A struct goes by a list of its fields, which an entity may have
// declared more about. Any other value has an empty list.

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "monotable/detail/typed/binding.hpp"
#include "monotable/detail/typed/entity_checks.hpp"
#include "monotable/detail/value/function_ref.hpp"
#include "monotable/page.hpp"

namespace monotable::detail {

/// One value, and the addresses of its fields. It borrows everything.
struct json_subject {
  /// Null for a struct.
  const bound_type* type;
  const void* object;
  std::span<const field_spec> fields;
  std::span<const void* const> addresses;
};

using json_visitor = function_ref<void(const json_subject&)>;

/// `produce` gives its visitor the value, or each of the page's items.
result<std::string> write_json(function_ref<void(json_visitor)> produce);
result<std::string> write_json_page(function_ref<void(json_visitor)> produce, const cursor& next,
                                    const cursor& back);
/// Throws if the text does not fit.
void read_json(std::string_view json, const json_subject& into);

template <class T>
concept listed_struct =
    kind_of<T> == field_kind::structure && !has_codec<T> && !optional_type<T> && !is_variant<T>;

template <class T>
constexpr std::span<const field_spec> own_fields_of() {
  if constexpr (listed_struct<T>) {
    return member_specs<T>;
  } else {
    static_assert(kind_of<T> != field_kind::unsupported,
                  "monotable: this type has no JSON; give it a monotable::codec");
    return {};
  }
}

template <class T>
void visit_as_json(const T& object, std::span<const field_spec> fields, json_visitor visit) {
  if constexpr (listed_struct<T>) {
    const auto addresses = structure_of<T>::addresses(object);
    visit({nullptr, &object, fields, addresses});
  } else {
    visit({&bound<T>::type, &object, {}, {}});
  }
}

template <class T>
result<std::string> json_of(const T& object, std::span<const field_spec> fields) {
  return write_json([&](json_visitor visit) { visit_as_json(object, fields, visit); });
}

template <class T>
result<std::string> json_of_page(const page<T>& found, std::span<const field_spec> fields) {
  const auto produce = [&](json_visitor visit) {
    for (const T& one : found.items) visit_as_json(one, fields, visit);
  };
  return write_json_page(produce, found.cursor, found.back_cursor);
}

template <class T>
result<T> object_from_json(std::string_view json, std::span<const field_spec> fields) {
  try {
    T object{};
    visit_as_json(object, fields, [json](const json_subject& into) { read_json(json, into); });
    return object;
  } catch (const exception& failure) {
    return failure.error();
  }
}

template <class T>
inline constexpr bool is_page = false;
template <class T>
inline constexpr bool is_page<page<T>> = true;

template <class T>
struct page_form {
  std::vector<T> items;
  std::optional<std::string> cursor, back_cursor;
};

}  // namespace monotable::detail
