#pragma once

// Plain values as ordinary JSON, for the library's users and for the command alike.

#include <string>

#include "monotable/detail/schema/field.hpp"
#include "monotable/detail/wire/value_reader.hpp"
#include "wire/json_writer.hpp"

namespace monotable::detail {

/// How scalars and sets are written. This one writes ordinary JSON.
class json_markup {
 public:
  json_markup() = default;
  json_markup(const json_markup&) = delete;
  json_markup& operator=(const json_markup&) = delete;
  virtual ~json_markup() = default;

  /// `text` is what `scalar_text` gives.
  virtual void write_scalar(json_writer& out, const type_spec& type, std::string_view text) const;
  virtual void write_set(json_writer& out, function_ref<void()> write_array) const;
};

/// Writes a plain value with its members' own names. With no type, it goes by the value alone.
/// Throws if the value does not fit the type.
void write_plain_json(json_writer& out, const type_spec* type, const value_reader& plain,
                      const json_markup& markup = {});
std::string plain_json(const type_spec* type, const value& plain);

/// A scalar's text, which may lie in `scratch`.
std::string_view scalar_text(const type_spec& type, const value_reader& plain,
                             std::string& scratch);
/// Writes `text` as a JSON string if it `needs_quotes`, and otherwise as the JSON that it is.
void write_text(json_writer& out, std::string_view text, bool needs_quotes);

}  // namespace monotable::detail
