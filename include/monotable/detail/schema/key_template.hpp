#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "monotable/detail/schema/field.hpp"
#include "monotable/detail/schema/rule.hpp"

namespace monotable::detail {

enum class letter_case : std::uint8_t { kept, lower, upper };

constexpr letter_case case_of(format form) {
  if (form == format::lower) return letter_case::lower;
  return form == format::upper ? letter_case::upper : letter_case::kept;
}

/// One `{field:format}` of a template, with the literal text that follows it.
struct key_part {
  std::string_view field;
  std::string_view followed_by;
  bool ends_key = false;
  bool raw = false;
  bool ordered = false;
  bool descending = false;
  /// If every part is absent, the key is the text before the first, and is still written.
  bool optional = false;
  letter_case casing = letter_case::kept;
  format time = format::native;
  /// A number is padded with zeros to this many digits. Zero if it is not padded.
  std::size_t width = 0;
  /// Shorter text is filled to this many UTF-16 units, from the left, with `filler`.
  std::size_t filled_width = 0;
  char filler = 0;
  /// A character that the value must not hold.
  char excluded = 0;
  /// If this is not zero, the part holds the hash of the field modulo this, and not the field.
  std::size_t shards = 0;
  /// For a split field: which piece, of how many.
  std::size_t piece = 0;
  std::size_t pieces = 0;
  char delimiter = 0;
  /// "city" for `{address.city}`. Only a template that has been fitted to its entity has one.
  std::string_view member{};
  /// Its field is encrypted, so it holds a keyed hash. This too is known only once it is fitted.
  bool is_hashed = false;

  friend constexpr bool operator==(const key_part&, const key_part&) = default;
};

struct key_template {
  /// The literal text before the first part.
  std::string_view lead;
  bounded_list<key_part, 12> parts;
};

/// Whether the part is written as a number. A time in an epoch format is.
constexpr bool is_numeric(const key_part& part, field_kind kind) {
  return is_number(kind) || is_epoch(part.time);
}

/// Whether the part, in a string key, sorts as its values do. As plain text, 10 comes before 9.
constexpr bool sorts_by_value(const key_part& part, field_kind kind) {
  return !is_numeric(part, kind) || part.width > 0 || part.ordered || part.descending;
}

constexpr bool has_fixed_width(const key_part& part, field_kind kind) {
  return part.width > 0 || (kind == field_kind::timestamp && !is_epoch(part.time));
}

/// Whether the next part follows with nothing to show where this one ends.
constexpr bool runs_into_next(const key_part& part, field_kind kind) {
  return !part.ends_key && part.followed_by.empty() && !has_fixed_width(part, kind);
}

/// Whether the field's stored value can be read back from the part.
constexpr bool is_lossless(const key_part& part, const field_spec& field) {
  const bool has_whole_time =
      (part.time == format::epoch_millis || is_finer_than_millis(part.time)) &&
      time_decimals(part.time) >= time_decimals(field.stored_format);
  return (part.casing == letter_case::kept || part.casing == case_of(field.stored_format)) &&
         part.shards == 0 && part.filled_width == 0 && part.member.empty() && !part.is_hashed &&
         (part.time == format::native || part.time == field.stored_format || has_whole_time);
}

/// Whether the part has less of a time than the field stores, as `{at:date}` has.
constexpr bool cuts_time(const key_part& part, const field_spec& field) {
  const auto fineness = [](format form) {
    return iso_length(form == format::epoch_seconds ? format::seconds : form);
  };
  return part.time != format::native && fineness(part.time) < fineness(field.stored_format);
}

/// The number that `digits` spells, or 0 unless they are one to four digits.
constexpr std::size_t small_number(std::string_view digits) {
  std::size_t number = 0;
  for (const char c : digits) {
    if (c < '0' || c > '9' || digits.size() > 4) return 0;
    number = (number * 10) + static_cast<std::size_t>(c - '0');
  }
  return number;
}

constexpr void add_format(key_part& part, std::string_view name) {
  if (name == "raw") {
    part.raw = true;
  } else if (name == "lower" || name == "upper") {
    require(part.casing == letter_case::kept, part.field, "a key part maps case only once");
    part.casing = name == "lower" ? letter_case::lower : letter_case::upper;
  } else if (name == "ordered") {
    part.ordered = true;
  } else if (name == "desc") {
    part.descending = true;
  } else if (name == "optional") {
    part.optional = true;
  } else if (name.starts_with('0')) {
    part.width = small_number(name);
    require(part.width >= 1 && part.width <= 38, name,
            "a padded key part is 01 to 038 digits wide");
  } else if (name.starts_with("shard(") && name.ends_with(')')) {
    part.shards = small_number(name.substr(6, name.size() - 7));
    require(part.shards >= 2 && part.shards <= 256, name, "a key has 2 to 256 shards");
  } else if (name.starts_with("pad(")) {
    require(name.size() >= 8 && name[name.size() - 3] == ',' && name.ends_with(')'), name,
            "pad takes a width and one ASCII character, as in pad(5,x)");
    part.filled_width = small_number(name.substr(4, name.size() - 7));
    part.filler = name[name.size() - 2];
    part.raw = true;
    require(part.filled_width >= 1 && part.filled_width <= 1024, name,
            "pad takes a width from 1 to 1024");
  } else if (name.starts_with("without(")) {
    require(name.size() == 10 && name.ends_with(')'), name,
            "without takes one ASCII character, as in without(#)");
    part.excluded = name[8];
    part.raw = true;
  } else {
    require(part.time == format::native, part.field, "a key part has only one time format");
    part.time = time_format_named(name);
    require(part.time != format::native, name,
            "unknown key format; use raw, lower, upper, 08, ordered, desc, shard(8), pad(5,x), "
            "without(#), optional or a time format");
  }
}

/// Removes and returns the text before the first `stop`, or all of it.
constexpr std::string_view take_until(std::string_view& text, char stop) {
  std::size_t size = 0;
  while (size < text.size() && text[size] != stop) ++size;
  const std::string_view taken = text.substr(0, size);
  text.remove_prefix(size);
  return taken;
}

/// The same for one format of a part, whose argument may be a colon.
constexpr std::string_view take_format(std::string_view& text) {
  const std::string_view whole = text;
  take_until(text, ':');
  if (text.starts_with(":)")) text.remove_prefix(2);
  return whole.substr(0, whole.size() - text.size());
}

constexpr std::string_view take_literal(std::string_view& text) {
  const std::string_view literal = take_until(text, '{');
  for (const char c : literal) require(c != '}', literal, "the template has a '}' with no '{'");
  return literal;
}

constexpr key_template parse_key_template(const std::string_view whole) {
  require(!whole.empty(), whole, "a template cannot be empty");
  std::string_view rest = whole;
  key_template parsed;
  parsed.lead = take_literal(rest);
  while (!rest.empty()) {
    std::string_view inside = take_until(rest, '}').substr(1);
    require(!rest.empty(), whole, "the template has a '{' with no '}'");
    rest.remove_prefix(1);

    key_part part;
    part.field = take_until(inside, ':');
    while (!inside.empty()) {
      inside.remove_prefix(1);
      add_format(part, take_format(inside));
    }
    part.followed_by = take_literal(rest);
    part.ends_key = rest.empty() && part.followed_by.empty();
    require(!parsed.parts.full(), whole, "a template has at most 12 parts");
    parsed.parts.push_back(part);
  }
  return parsed;
}

}  // namespace monotable::detail
