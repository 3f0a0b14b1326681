#include "schema/type_check.hpp"

#include <algorithm>
#include <cmath>

#include "monotable/detail/schema/stored_format.hpp"
#include "value/attempt.hpp"
#include "value/text.hpp"

namespace monotable::detail {
namespace {

value_type set_type_of(field_kind element) {
  if (is_number(element)) return value_type::number_set;
  return element == field_kind::binary ? value_type::binary_set : value_type::string_set;
}

value_type wire_type_of(const type_spec& type) {
  switch (type.kind) {
    case field_kind::string:
    case field_kind::timestamp: return value_type::string;
    case field_kind::boolean: return value_type::boolean;
    case field_kind::binary: return value_type::binary;
    case field_kind::list: return value_type::list;
    case field_kind::set: return set_type_of(type.element->kind);
    case field_kind::map:
    case field_kind::structure: return value_type::map;
    default: return is_number(type.kind) ? value_type::number : value_type::null;
  }
}

void check_members(const type_spec& type, const item& members) {
  if (type.is_variant) check_has_one_alternative(type, value_reader(members));
  for (const field_spec& member : type.members) {
    const value* stored = find(members, member.stored_name);
    // Other writers store a member that has no value as NULL.
    if (stored != nullptr && !stored->is_null()) {
      within(member.name,
             [&] { check_value(*member.type, from_stored(member, value_reader(*stored))); });
    } else if (!member.may_be_absent()) {
      fail(errc::invalid_value, "the structure would lack this member", member.name);
    }
  }
}

}  // namespace

void check_choice(const type_spec& type, std::string_view text) {
  const auto allowed = type.allowed_strings();
  if (allowed.empty() || std::ranges::find(allowed, text) != allowed.end()) return;
  std::string names;
  for (const std::string_view name : allowed) names.append(names.empty() ? "" : ", ").append(name);
  fail(errc::invalid_value, concat("'", text.substr(0, 60), "' is not one of ", names));
}

void check_has_one_alternative(const type_spec& variant, const value_reader& plain) {
  const auto is_present = [&plain](const field_spec& tag) {
    const std::optional<value_reader> found = plain.find(tag.stored_name);
    return found && found->type() != value_type::null;
  };
  // A newer program may have stored an alternative that this one does not know.
  std::size_t held = 0;
  plain.for_each_member([&held](std::string_view /*tag*/, const value_reader& alternative) {
    if (alternative.type() != value_type::null) ++held;
  });
  if (held == 1 && std::ranges::any_of(variant.members, is_present)) return;
  std::string tags;
  for (const field_spec& tag : variant.members)
    tags.append(tags.empty() ? "" : ", ").append(tag.name);
  fail(errc::invalid_value, "a variant must have exactly one of " + tags);
}

void check_value(const type_spec& type, const value& plain) {
  plain.require_valid();
  if (type.kind == field_kind::any || (type.optional && plain.is_null())) return;
  if (plain.type() != wire_type_of(type)) fail_type(wire_type_of(type), plain.type());

  if (type.kind == field_kind::integer) {
    const decimal& number = plain.as_number();
    if (!number.is_integer() || number < type.least || number > type.most) {
      fail(errc::invalid_value,
           concat(number.to_string(), " is not a whole number from ", std::to_string(type.least),
                  " to ", std::to_string(type.most)));
    }
  } else if (type.single_precision) {
    const double size = std::abs(plain.as_number().to_double());
    if (size > 3.4028235e38 || (size > 0 && size < 1.1754943e-38))
      fail(errc::invalid_value, "the number is outside the range of a float");
  } else if (type.kind == field_kind::string) {
    check_choice(type, plain.as_string());
  } else if (type.kind == field_kind::structure) {
    check_members(type, plain.as_map());
  } else if (type.kind == field_kind::map) {
    for (const auto& entry : plain.as_map()) {
      within(entry.first, [&] { check_value(*type.element, entry.second); });
    }
  } else if (type.kind == field_kind::list) {
    const list& elements = plain.as_list();
    for (std::size_t i = 0; i < elements.size(); ++i) {
      within(concat("[", std::to_string(i), "]"), [&] { check_value(*type.element, elements[i]); });
    }
  } else if (type.kind == field_kind::set) {
    for (const value& member : set_members(plain)) check_value(*type.element, member);
  }
}

value empty_container(const type_spec& type) {
  if (type.kind == field_kind::set) return make_set(wire_type_of(type), {});
  return type.kind == field_kind::list ? value(list()) : value(item());
}

}  // namespace monotable::detail
