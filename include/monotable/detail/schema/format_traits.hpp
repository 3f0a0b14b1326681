#pragma once

// All that the library knows of each `format`, apart from how it converts a value. Other code asks
// the questions below, and does not name a format.

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "monotable/detail/schema/field_kind.hpp"
#include "monotable/detail/schema/rule.hpp"
#include "monotable/format.hpp"

namespace monotable::detail {

enum class format_family : std::uint8_t {
  native,
  /// A time as ISO 8601 text, cut to some length.
  iso_time,
  /// A time as a count since 1970.
  epoch_time,
  letter_case,
  /// The whole value, spelt as text that does not sort as the value does.
  spelt,
  /// Bytes in which DynamoDB can see nothing of the value, not even its size.
  opaque,
};

struct format_traits {
  /// As the enumerator is spelt. Empty for a number that is no format.
  std::string_view name{};
  format_family family = format_family::native;
  /// The kind of field that a `spelt` or `opaque` format needs: `decimal` for any number, `binary`,
  /// `string` or `any`.
  field_kind takes = field_kind::any;
  /// Whether a field in this format may itself be a key attribute.
  bool can_be_key = true;
  /// For a time: the length of its ISO 8601 text, and the decimals of its plain value.
  std::size_t length = 24;
  std::size_t decimals = 3;
};

constexpr format_traits traits_of(format form) {
  using family = format_family;
  switch (form) {
    case format::native: return {.name = "native"};
    case format::year: return {.name = "year", .family = family::iso_time, .length = 4};
    case format::month: return {.name = "month", .family = family::iso_time, .length = 7};
    case format::date: return {.name = "date", .family = family::iso_time, .length = 10};
    case format::hour: return {.name = "hour", .family = family::iso_time, .length = 13};
    case format::seconds: return {.name = "seconds", .family = family::iso_time, .length = 19};
    case format::micros:
      return {.name = "micros", .family = family::iso_time, .length = 27, .decimals = 6};
    case format::nanos:
      return {.name = "nanos", .family = family::iso_time, .length = 30, .decimals = 9};
    case format::epoch_seconds: return {.name = "epoch_seconds", .family = family::epoch_time};
    case format::epoch_millis: return {.name = "epoch_millis", .family = family::epoch_time};
    case format::lower: return {.name = "lower", .family = family::letter_case};
    case format::upper: return {.name = "upper", .family = family::letter_case};
    case format::string:
      return {.name = "string", .family = family::spelt, .takes = field_kind::decimal};
    case format::base64:
      return {.name = "base64",
              .family = family::spelt,
              .takes = field_kind::binary,
              .can_be_key = false};
    case format::gzip: return {.name = "gzip", .family = family::opaque, .can_be_key = false};
    case format::encrypted:
      return {.name = "encrypted", .family = family::opaque, .can_be_key = false};
  }
  return {};
}

constexpr format_family family_of(format form) { return traits_of(form).family; }

constexpr bool is_epoch(format form) { return family_of(form) == format_family::epoch_time; }
constexpr bool is_time_format(format form) {
  return family_of(form) == format_family::iso_time || is_epoch(form);
}
constexpr bool is_case_format(format form) { return family_of(form) == format_family::letter_case; }
constexpr bool is_opaque(format form) { return family_of(form) == format_family::opaque; }

/// Whether stored values compare and sort as the plain ones do.
constexpr bool keeps_order(format form) {
  return family_of(form) != format_family::spelt && !is_opaque(form);
}

/// Whether a value may read back otherwise than it was given.
constexpr bool alters_values(format form) { return is_time_format(form) || is_case_format(form); }

constexpr std::size_t iso_length(format form) { return traits_of(form).length; }
constexpr std::size_t time_decimals(format form) { return traits_of(form).decimals; }
constexpr bool is_finer_than_millis(format form) { return time_decimals(form) > 3; }

/// `native` if no time format has this name.
constexpr format time_format_named(std::string_view name) {
  // This tries every format, in whatever order, so that `traits_of` stays the only list of them. It
  // needs the enumerators to have no gaps between their values.
  for (std::uint8_t number = 0; !traits_of(format{number}).name.empty(); ++number) {
    const format form{number};
    if (is_time_format(form) && traits_of(form).name == name) return form;
  }
  return format::native;
}

constexpr void check_format(format form, field_kind kind, std::string_view field) {
  require(!is_time_format(form) || kind == field_kind::timestamp, field,
          "a time format needs a timestamp field");
  require(!is_case_format(form) || kind == field_kind::string, field,
          "format::lower and format::upper need a string field");
  const field_kind takes = traits_of(form).takes;
  require(!is_number(takes) || is_number(kind), field, "this format needs a number field");
  require(takes != field_kind::binary || kind == takes, field, "this format needs a binary field");
  require(takes != field_kind::string || kind == takes, field, "this format needs a string field");
}

}  // namespace monotable::detail
