#include "schema/json_output.hpp"

#include <charconv>
#include <utility>

#include "monotable/detail/schema/stored_format.hpp"
#include "monotable/detail/value/exact_time.hpp"
#include "monotable/detail/value/value_helpers.hpp"
#include "schema/type_check.hpp"
#include "value/attempt.hpp"
#include "value/text.hpp"

namespace monotable::detail {
namespace {

field_kind kind_for(value_type type) {
  switch (type) {
    case value_type::string: return field_kind::string;
    case value_type::number: return field_kind::decimal;
    case value_type::boolean: return field_kind::boolean;
    case value_type::binary: return field_kind::binary;
    case value_type::list: return field_kind::list;
    case value_type::map: return field_kind::map;
    default: return is_set(type) ? field_kind::set : field_kind::null;
  }
}

void write_json_members(json_writer& out, const type_spec& type, const value_reader& plain,
                        const json_markup& markup) {
  if (type.is_variant) check_has_one_alternative(type, plain);
  for (const field_spec& member : type.members) {
    within(member.name, [&] {
      const auto stored = plain.find(member.stored_name);
      if (!stored || stored->type() == value_type::null) {
        if (!member.may_be_absent()) fail(errc::invalid_value, "the member is missing or null");
        if (!member.optional && is_container(member.kind))
          write_plain_json(out.key(member.name), member.type,
                           value_reader(empty_container(*member.type)), markup);
      } else if (member.stored_format == format::native) {
        write_plain_json(out.key(member.name), member.type, *stored, markup);
      } else {
        const value expanded = from_stored(member, *stored);
        write_plain_json(out.key(member.name), member.type, value_reader(expanded), markup);
      }
    });
  }
}

void write_json_elements(json_writer& out, const type_spec& type, const value_reader& plain,
                         const json_markup& markup) {
  out.open_array();
  plain.for_each_element(
      type.kind == field_kind::set && is_set(plain.type()) ? plain.type() : value_type::list,
      [&](const value_reader& element) { write_plain_json(out, type.element, element, markup); });
  out.close_array();
}

}  // namespace

std::string_view scalar_text(const type_spec& type, const value_reader& plain,
                             std::string& scratch) {
  switch (type.kind) {
    case field_kind::string: check_choice(type, plain.string()); return plain.string();
    case field_kind::boolean: return plain.boolean() ? "true" : "false";
    case field_kind::binary: scratch = to_base64(as_text(plain.bytes())); return scratch;
    case field_kind::timestamp:
      scratch = exact_time_text(parse_exact_time(plain.string()).value(),
                                time_decimals(type.time_precision));
      return scratch;
    default: break;
  }
  // Most numbers are small and whole, and need no decimal arithmetic.
  const std::string_view text = plain.number_text(scratch);
  std::int64_t whole = 0;
  const auto [end, status] = std::from_chars(text.data(), text.data() + text.size(), whole);
  const bool is_plain = status == std::errc() && end == text.data() + text.size() && text[0] > '0';
  if (is_plain && (type.kind != field_kind::integer || std::cmp_less_equal(whole, type.most)))
    return text;
  const decimal number = plain.number();
  if (type.kind == field_kind::integer) check_value(type, number);
  scratch = number.to_string();
  return scratch;
}

void write_text(json_writer& out, std::string_view text, bool needs_quotes) {
  if (needs_quotes) {
    out.text(text);
  } else {
    out.raw(text);
  }
}

void json_markup::write_scalar(json_writer& out, const type_spec& type,
                               std::string_view text) const {
  write_text(out, text, !is_number(type.kind) && type.kind != field_kind::boolean);
}

void json_markup::write_set(json_writer& /*out*/, function_ref<void()> write_array) const {
  write_array();
}

void write_plain_json(json_writer& out, const type_spec* type, const value_reader& plain,
                      const json_markup& markup) {
  const type_spec dynamic{.kind = kind_for(plain.type())};
  if (type == nullptr || type->kind == field_kind::any ||
      (type->optional && plain.type() == value_type::null))
    type = &dynamic;
  if (is_scalar(type->kind)) {
    std::string scratch;
    const std::string_view text = scalar_text(*type, plain, scratch);
    markup.write_scalar(out, *type, text);
  } else if (type->kind == field_kind::null) {
    if (plain.type() != value_type::null) fail_type(value_type::null, plain.type());
    out.raw("null");
  } else if (type->kind == field_kind::structure) {
    write_json_members(out.open_object(), *type, plain, markup);
    out.close_object();
  } else if (type->kind == field_kind::map) {
    out.open_object();
    plain.for_each_member([&](std::string_view name, const value_reader& member) {
      within(name, [&] { write_plain_json(out.key(name), type->element, member, markup); });
    });
    out.close_object();
  } else if (type == &dynamic && is_set(plain.type())) {
    // In order, so that the same set always has the same text.
    const value members = set_members(plain.to_value());
    markup.write_set(out, [&] { write_plain_json(out, nullptr, value_reader(members), markup); });
  } else if (type->kind == field_kind::set) {
    markup.write_set(out, [&] { write_json_elements(out, *type, plain, markup); });
  } else {
    write_json_elements(out, *type, plain, markup);
  }
}

std::string plain_json(const type_spec* type, const value& plain) {
  json_writer out;
  write_plain_json(out, type, value_reader(plain));
  return out.take();
}

}  // namespace monotable::detail
