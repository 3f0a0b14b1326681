#include "schema/json_input.hpp"

#include <algorithm>

#include "monotable/detail/schema/stored_format.hpp"
#include "monotable/detail/value/exact_time.hpp"
#include "monotable/detail/value/value_helpers.hpp"
#include "schema/type_check.hpp"
#include "value/attempt.hpp"
#include "value/text.hpp"

namespace monotable::detail {
namespace {

std::string describe_json(const value& json) {
  switch (json.type()) {
    case value_type::list: return "an array";
    case value_type::map: return "an object";
    default: return to_string(json).substr(0, 60);
  }
}

void expect_json(const value& json, value_type type, std::string_view what) {
  if (json.type() != type)
    fail(errc::invalid_value, concat("expected ", what, " but found ", describe_json(json)));
}

value structure_from(const type_spec& type, item given, const json_dialect& dialect) {
  item members;
  for (const field_spec& member : type.members) {
    const auto found = given.find(member.name);
    auto entry = found != given.end() ? given.extract(found) : item::node_type();
    if (!entry || (entry.mapped().is_null() && !member.holds_null())) {
      if (!member.may_be_absent()) fail(errc::invalid_value, "this member is missing", member.name);
      if (member.optional || !is_container(member.kind) || member.kind == field_kind::set) continue;
      members.emplace(member.stored_name, empty_container(*member.type));
      continue;
    }
    within(member.name, [&] {
      value& plain = entry.mapped();
      plain = plain_from_json(*member.type, std::move(plain), dialect);
      if (member.stored_format != format::native) plain = to_stored(member, plain);
      if (member.stored_name != member.name) entry.key() = member.stored_name;
      if (!is_empty_set(plain)) members.insert(std::move(entry));
    });
  }
  if (!given.empty()) json_member_named(type.members, given.begin()->first, dialect);
  if (type.is_variant) check_has_one_alternative(type, value_reader(members));
  return members;
}

value from_exact_string(const type_spec& type, value json) {
  if (type.kind == field_kind::boolean) expect_json(json, value_type::boolean, "true or false");
  if (is_number(type.kind)) expect_json(json, value_type::number, "a number");
  const std::string& text = json.as_string();
  if (type.kind == field_kind::timestamp)
    return exact_time_text(parse_exact_time(text).value(), time_decimals(type.time_precision));
  if (type.kind == field_kind::string) {
    check_choice(type, text);
    return json;
  }
  const std::optional<std::string> bytes = from_base64(text);
  if (!bytes) fail(errc::invalid_value, "the text is not base64");
  return as_bytes(*bytes);
}

}  // namespace

const json_dialect& exact_json() {
  static const auto from_string = [](const type_spec& type, value json) {
    return from_exact_string(type, std::move(json));
  };
  static const auto hint = [](std::string_view /*name*/, std::span<const field_spec> /*members*/) {
    return std::string();
  };
  static const json_dialect dialect{from_string, hint};
  return dialect;
}

void expect_json_object(const value& json) { expect_json(json, value_type::map, "an object"); }

const field_spec& json_member_named(std::span<const field_spec> members, std::string_view name,
                                    const json_dialect& dialect) {
  const auto found = std::ranges::find(members, name, &field_spec::name);
  if (found == members.end() || found->storage == field_storage::hidden ||
      found->kind == field_kind::unsupported)
    fail(errc::invalid_value, "there is no such member" + dialect.hint(name, members), name);
  return *found;
}

value plain_from_json(const type_spec& type, value json, const json_dialect& dialect) {
  if (dialect.from_extension != nullptr &&
      (json.type() == value_type::map || type.kind == field_kind::any)) {
    if (std::optional<value> plain = dialect.from_extension(type, json)) return std::move(*plain);
  }
  if (type.kind == field_kind::any ||
      (json.is_null() && (type.optional || type.kind == field_kind::null)))
    return json;
  if (is_scalar(type.kind)) {
    if (json.type() == value_type::string) return dialect.from_string(type, std::move(json));
    if (type.kind == field_kind::boolean) expect_json(json, value_type::boolean, "true or false");
    if (is_number(type.kind)) expect_json(json, value_type::number, "a number");
    if (!is_number(type.kind) && type.kind != field_kind::boolean)
      expect_json(json, value_type::string, "a string in quotes");
    check_value(type, json);
    return json;
  }
  if (type.kind == field_kind::null) expect_json(json, value_type::null, "null");
  if (type.kind == field_kind::structure || type.kind == field_kind::map) {
    expect_json(json, value_type::map, "an object");
    if (type.kind == field_kind::structure)
      return structure_from(type, std::move(json.as_map()), dialect);
    for (auto& entry : json.as_map()) {
      entry.second = within(entry.first, [&] {
        return plain_from_json(*type.element, std::move(entry.second), dialect);
      });
    }
    return json;
  }
  expect_json(json, value_type::list, "an array");
  list& elements = json.as_list();
  for (std::size_t i = 0; i < elements.size(); ++i) {
    elements[i] = within_element(
        i, [&] { return plain_from_json(*type.element, std::move(elements[i]), dialect); });
  }
  return type.kind == field_kind::set ? make_set(empty_container(type).type(), elements) : json;
}

}  // namespace monotable::detail
