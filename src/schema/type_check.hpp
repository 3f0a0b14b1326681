#pragma once

#include <optional>

#include "monotable/detail/schema/field.hpp"
#include "monotable/detail/wire/value_reader.hpp"

namespace monotable::detail {

/// Throws unless `plain` could be read back into `type`.
void check_value(const type_spec& type, const value& plain);

/// Throws unless a string type allows `text`.
void check_choice(const type_spec& type, std::string_view text);

/// Throws unless the map has exactly one of the variant's tags.
void check_has_one_alternative(const type_spec& variant, const value_reader& plain);

/// The empty list, set or map of a container type.
value empty_container(const type_spec& type);

}  // namespace monotable::detail
