#include "toolkit/data/programs/tagged_json.hpp"

#include "monotable/detail/schema/format_traits.hpp"
#include "monotable/detail/value/value_helpers.hpp"
#include "schema/type_check.hpp"
#include "value/attempt.hpp"
#include "value/crypto.hpp"
#include "value/text.hpp"
#include "wire/plain_json.hpp"

namespace monotable::toolkit::data {
namespace {

constexpr std::int64_t largest_safe_integer = (std::int64_t{1} << 53) - 1;

value dynamic_from(value json);

value dynamic_set_from(const list& members) {
  if (members.empty()) fail(errc::invalid_value, "DynamoDB cannot store an empty set");
  const list plain = dynamic_from(members).as_list();
  switch (plain.front().type()) {
    case value_type::number: return make_set(value_type::number_set, plain);
    case value_type::binary: return make_set(value_type::binary_set, plain);
    default: return make_set(value_type::string_set, plain);
  }
}

void expect_kind(bool fits, std::string_view given) {
  if (!fits) fail(errc::invalid_value, concat(given, " does not fit the type of this field"));
}

value from_tag(const type_spec& type, const tag& given) {
  const bool is_dynamic = type.kind == field_kind::any;
  if (given.name == "unfit") fail(errc::invalid_value, given.term(0).as_string());
  if (given.name == "number")
    return plain_from_json(type, parse_plain_json(given.term(0).as_string()), program_json());
  if (given.name == "unsafe") {
    if (type.kind != field_kind::floating)
      fail(errc::invalid_value,
           "a number beyond 2^53 may have lost digits; give an integer type or a Decimal");
    return plain_from_json(type, parse_plain_json(given.term(0).as_string()), program_json());
  }
  if (given.name == "time") {
    expect_kind(type.kind == field_kind::timestamp, "a time");
    return plain_from_json(type, given.term(0), exact_json());
  }
  if (given.name == "bytes") {
    expect_kind(is_dynamic || type.kind == field_kind::binary, "a binary");
    return plain_from_json({.kind = field_kind::binary}, given.term(0), exact_json());
  }
  if (given.name != "set")
    fail(errc::invalid_value, concat(given.name, "() cannot stand for a value here"));
  if (is_dynamic) return dynamic_set_from(given.term(0).as_list());
  expect_kind(type.kind == field_kind::set, "a set");
  return plain_from_json(type, given.term(0), program_json());
}

value dynamic_from(value json) {
  if (const std::optional<tag> given = tag_in(json)) return from_tag(type_spec(), *given);
  if (json.type() == value_type::map) {
    for (auto& member : json.as_map())
      member.second = within(member.first, [&] { return dynamic_from(std::move(member.second)); });
  } else if (json.type() == value_type::list) {
    list& elements = json.as_list();
    for (std::size_t i = 0; i < elements.size(); ++i)
      elements[i] = within_element(i, [&] { return dynamic_from(std::move(elements[i])); });
  }
  return json;
}

std::optional<value> from_tags(const type_spec& type, value& json) {
  if (type.kind == field_kind::any) return dynamic_from(std::move(json));
  const std::optional<tag> given = tag_in(json);
  return given ? std::optional(from_tag(type, *given)) : std::nullopt;
}

/// Whether a JavaScript number has the same digits.
bool fits_javascript_number(std::string_view text) {
  constexpr std::size_t surely_kept_digits = 15;
  if (text.size() <= surely_kept_digits) return true;
  const decimal number(text);
  return number <= largest_safe_integer && number >= -largest_safe_integer &&
         decimal(number.to_double()) == number;
}

class program_markup : public json_markup {
 public:
  void write_scalar(json_writer& out, const type_spec& type, std::string_view text) const final {
    const std::string_view name = type.kind == field_kind::binary ? "bytes" : tag_for(type, text);
    if (name.empty()) {
      json_markup::write_scalar(out, type, text);
    } else {
      write_tag(out, name, [&] { out.text(text); });
    }
  }

  void write_set(json_writer& out, function_ref<void()> write_array) const final {
    write_tag(out, "set", write_array);
  }

 private:
  /// Empty where ordinary JSON gives the right type.
  [[nodiscard]] virtual std::string_view tag_for(const type_spec& type,
                                                 std::string_view text) const = 0;
};

class javascript_markup final : public program_markup {
  [[nodiscard]] std::string_view tag_for(const type_spec& type,
                                         std::string_view text) const override {
    if (type.kind == field_kind::timestamp)
      return is_finer_than_millis(type.time_precision) ? "instant" : "time";
    if (type.kind == field_kind::integer) return fits_javascript_number(text) ? "" : "integer";
    if (type.kind == field_kind::decimal) return fits_javascript_number(text) ? "" : "number";
    return {};
  }
};

class python_markup final : public program_markup {
  [[nodiscard]] std::string_view tag_for(const type_spec& type,
                                         std::string_view text) const override {
    if (type.kind == field_kind::timestamp && text.starts_with("0000"))
      fail(errc::invalid_value, "Python has no year 0");
    if (type.kind == field_kind::timestamp)
      return type.time_precision == format::nanos ? "" : "time";
    if (type.kind == field_kind::floating) return text.contains('.') ? "" : "float";
    return type.kind == field_kind::decimal ? "number" : "";
  }
};

}  // namespace

const std::string& tag_key() {
  // Short enough for a string to hold it in place.
  static const std::string key = "$" + to_base64(random_bytes(12)).substr(0, 14);
  return key;
}

const value& tag::term(std::size_t position) const {
  if (position >= terms.size()) fail(errc::invalid_command, concat(name, "() lacks an argument"));
  return terms[position];
}

std::optional<tag> tag_in(const value& json) {
  const value* content = json.type() == value_type::map ? find(json.as_map(), tag_key()) : nullptr;
  if (content == nullptr) return std::nullopt;
  const list& all = content->as_list();
  if (all.empty()) fail(errc::invalid_command, "a tag has no name");
  return tag{all.front().as_string(), std::span(all).subspan(1)};
}

void write_tag(json_writer& out, std::string_view name, function_ref<void()> write_terms) {
  out.open_object().key(tag_key()).open_array().text(name);
  write_terms();
  out.close_array().close_object();
}

const json_dialect& program_json() {
  static const auto from_string = [](const type_spec& type, value text) {
    expect_kind(type.kind != field_kind::binary, "a string");
    return exact_json().from_string(type, std::move(text));
  };
  static const auto hint = [](std::string_view name, std::span<const field_spec> members) {
    return suggestion(name, names_in(members, &field_spec::name));
  };
  static const json_dialect dialect{from_string, hint, from_tags};
  return dialect;
}

const json_markup& markup_for(language spoken) {
  static const javascript_markup javascript;
  static const python_markup python;
  if (spoken == language::javascript) return javascript;
  return python;
}

std::string spelt_in(language spoken, std::string_view name) {
  std::string spelt(name);
  if (spoken == language::python) return spelt;
  for (std::size_t gap = spelt.find('_'); gap != std::string::npos; gap = spelt.find('_')) {
    spelt.erase(gap, 1);
    spelt[gap] = static_cast<char>(spelt[gap] - 'a' + 'A');
  }
  return spelt;
}

}  // namespace monotable::toolkit::data
