#include "toolkit/generate/step_functions/jsonata/input.hpp"

#include "schema/type_check.hpp"
#include "toolkit/generate/step_functions/jsonata/values.hpp"
#include "toolkit/generate/step_functions/states.hpp"
#include "toolkit/support/text/field_input.hpp"

namespace monotable::toolkit::generate {
namespace {

/// `or_else` may hold of another `$name`.
std::string names_check(const name_list& names, std::string_view or_else = {}) {
  return fill(
      "$map($keys($in), function($name) {\n"
      "  $assert($name in @names@or_else, 'monotable.invalid_value: unexpected ' & $name)\n})",
      {{"names", literal_list(names)},
       {"or_else", or_else.empty() ? "" : concat(" or ", or_else)}});
}

}  // namespace

std::string new_id(const field_model& field) {
  return concat("$new_", word_for(field.generator), "()");
}

std::string jsonata_input::path_of(std::string_view name) const {
  return text_literal(concat(prefix_, name));
}

std::string jsonata_input::check(const name_list& others) const {
  name_list names = field_names(entity_);
  names.append_range(others);
  if (has(names, type_column)) return names_check(names);
  return names_check(
      names, concat("$name = ", text_literal(type_column), " and ", member_of("$in", type_column),
                    " = ", text_literal(entity_.spec.name)));
}

/// What the library puts in a field of a new item that the caller left out; empty for nothing.
std::string jsonata_input::filler_of(const field_model& field) const {
  if (!makes_item()) return "";
  if (field.role == field_role::generated)
    return makes_ids_ ? concat("{'S': ", new_id(field), "}") : "";
  if (field.role == field_role::created && field.in_primary_key) return "$clock";
  value filler = field.default_value.get();
  if (field.default_value.empty() && is_container(field.kind) && !field.optional)
    filler = empty_container(*field.type);
  return filler.is_null() || is_empty_set(filler) ? "" : literal_json(tagged(filler));
}

std::string jsonata_input::field(const field_model& field) const {
  const std::string given = member_of("$in", field.name);
  const std::string filler = filler_of(field);
  const bool is_needed = filler.empty() && (field.in_primary_key || field.is_required());

  // The library takes a time of zero, an empty set or an empty id for one that was never set.
  std::string encoder = encoder_of(script_, field);
  bool may_give_nothing = field.kind == field_kind::set;
  if (!is_needed && (field.role == field_role::expiry || field.role == field_role::created)) {
    encoder = field.role == field_role::expiry ? "$expiry_time" : "$time_unless_zero";
    may_give_nothing = true;
  }
  std::string is_given =
      field.holds_null() && makes_item() ? call("exists", {given}) : concat(given, " != null");
  if (field.role == field_role::generated && !filler.empty())
    is_given += concat(" and ", given, " != ''");
  // An update can leave a required field out, but cannot remove it.
  if (is_needed) is_given = makes_item() || field.in_primary_key ? "" : call("exists", {given});

  std::string plain =
      only_if(is_given, concat(encoder, "(", given, ", ", path_of(field.name), ")"));
  if (!filler.empty())
    plain = may_give_nothing ? call("otherwise", {plain, filler}) : concat(plain, " : ", filler);
  return at_stored_precision(field, plain);
}

jsonata_members jsonata_input::key_fields() const {
  jsonata_members members;
  for (const field_model& one : entity_.fields) {
    if (one.in_primary_key) members.emplace_back(one.name, field(one));
  }
  return members;
}

jsonata_members jsonata_input::other_fields() const {
  jsonata_members members;
  for (const field_model& one : entity_.fields) {
    const bool is_version = &one == entity_.revision || &one == entity_.created;
    const bool is_taken = is_version
                              ? operation_ != item_operation::create
                              : operation_ != item_operation::erase &&
                                    operation_ != item_operation::get && &one != entity_.updated;
    if (is_taken && !one.in_primary_key && one.storage != field_storage::hidden)
      members.emplace_back(one.name, field(one));
  }
  return members;
}

}  // namespace monotable::toolkit::generate
