#pragma once

// Between a field's plain value and its stored one. A plain timestamp is full ISO 8601 text, and a
// plain number is a number.

#include "monotable/schema/field.hpp"
#include "monotable/wire/value_reader.hpp"

namespace monotable::detail {

value to_stored(const field_spec& field, const value& plain);
value from_stored(const field_spec& field, const value_reader& stored);

/// A plain value at the precision that the field stores.
value cut_to_format(const field_spec& field, const value& plain);

/// A time in one of the time formats, and back.
value format_time(const value& plain, format form);
timestamp read_time(const value_reader& stored, format form);

}  // namespace monotable::detail
