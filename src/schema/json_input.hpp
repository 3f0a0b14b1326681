#pragma once

// Parsed JSON as plain values, for the library's users and for the command alike.

#include <optional>
#include <span>
#include <string>

#include "monotable/detail/schema/field.hpp"
#include "monotable/detail/value/function_ref.hpp"

namespace monotable::detail {

/// What differs between the JSON of programs and that of people.
struct json_dialect {
  /// The value of a scalar type that a JSON string gives.
  function_ref<value(const type_spec&, value text)> from_string;
  /// What an error adds about a name that none of the members has.
  function_ref<std::string(std::string_view name, std::span<const field_spec> members)> hint;
  /// For a dialect that has more types than JSON does. It is asked about each object, and about
  /// each dynamic value, and gives nothing for one that is ordinary JSON.
  std::optional<value> (*from_extension)(const type_spec&, value& json) = nullptr;
};

/// Takes only what `write_plain_json` gives, and times in any zone.
const json_dialect& exact_json();

/// Times from text, bytes from base64, sets from arrays, and a structure's members under their
/// stored names. Throws if it does not fit.
value plain_from_json(const type_spec& type, value json, const json_dialect& dialect);

/// These two throw unless it is so.
void expect_json_object(const value& json);
const field_spec& json_member_named(std::span<const field_spec> members, std::string_view name,
                                    const json_dialect& dialect);

}  // namespace monotable::detail
