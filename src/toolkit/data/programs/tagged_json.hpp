#pragma once

// The JSON in which the bindings talk to the core. What JSON has no type for, such as a time, a set
// or a comparison, is a tag: {KEY: ["time", "2027-01-02T03:04:05.000Z"]}. The key is random, so
// nothing that a program has been sent or has stored can pass for one.

#include <optional>
#include <span>
#include <string>

#include "schema/json_input.hpp"
#include "schema/json_output.hpp"
#include "toolkit/support/text/names.hpp"

namespace monotable::toolkit::data {

enum class language : std::uint8_t { javascript, python };

/// The same for the life of the process.
const std::string& tag_key();

/// A tag that a program has sent. It borrows the JSON.
struct tag {
  std::string_view name;
  std::span<const value> terms;

  /// Throws if there are too few.
  [[nodiscard]] const value& term(std::size_t position) const;
};

/// Nothing for ordinary JSON.
std::optional<tag> tag_in(const value& json);
void write_tag(json_writer& out, std::string_view name, function_ref<void()> write_terms);

/// Reads a program's values. Apart from times as text, each must have its field's own type.
const json_dialect& program_json();
/// Writes values as the language's own types.
const json_markup& markup_for(language spoken);

/// A name such as `read_units`, as the language spells it.
std::string spelt_in(language spoken, std::string_view name);

}  // namespace monotable::toolkit::data
