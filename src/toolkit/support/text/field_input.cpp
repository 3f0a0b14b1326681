#include "toolkit/support/text/field_input.hpp"

#include <algorithm>

#include "monotable/detail/schema/stored_format.hpp"
#include "request/merge_patch.hpp"
#include "schema/encryption.hpp"
#include "schema/json_input.hpp"
#include "schema/type_check.hpp"
#include "toolkit/support/text/field_output.hpp"
#include "value/attempt.hpp"
#include "wire/plain_json.hpp"

namespace monotable::toolkit::support {
namespace {

value choice_from(const type_spec& type, std::string_view text) {
  const auto allowed = type.allowed_strings();
  if (allowed.empty() || std::ranges::find(allowed, text) != allowed.end()) return text;
  require_utf8(text);
  const auto is_alike = [folded = fold_case(trim(text))](std::string_view choice) {
    return fold_case(choice) == folded;
  };
  if (std::ranges::count_if(allowed, is_alike) != 1) check_choice(type, text);
  return *std::ranges::find_if(allowed, is_alike);
}

value scalar_from(const type_spec& type, std::string_view text, conventions& file) {
  if (type.kind == field_kind::string) return choice_from(type, text);
  if (type.kind == field_kind::boolean) return read_flag(text);
  if (type.kind == field_kind::timestamp)
    return read_time_text(text, file, time_decimals(type.time_precision));
  if (type.kind == field_kind::binary) return read_binary(text, file);
  value number = read_number(text, file);
  if (type.kind == field_kind::integer && !file.strict_numbers && text.contains("E+"))
    fail(errc::invalid_value,
         "a spreadsheet writes a long number with E+ when it has rounded it; save the file with "
         "all of the digits");
  check_value(type, number);
  return number;
}

/// Calls `work` with the dialect of people.
template <class Work>
decltype(auto) with_loose_json(conventions& file, const Work& work) {
  const auto from_string = [&file](const type_spec& scalar, value text) {
    return scalar_from(scalar, text.as_string(), file);
  };
  const auto hint = [](std::string_view name, std::span<const field_spec> members) {
    return suggestion(name, names_in(members, &field_spec::name));
  };
  return work(json_dialect{from_string, hint});
}

}  // namespace

value from_json_value(const type_spec& type, value json, conventions& file) {
  return with_loose_json(file, [&](const json_dialect& dialect) {
    return plain_from_json(type, std::move(json), dialect);
  });
}

void add_typed_patch(write_spec& update, std::string_view json) {
  conventions usual;
  with_loose_json(usual,
                  [&](const json_dialect& dialect) { add_merge_patch(update, json, {}, dialect); });
}

value from_text(const type_spec& type, std::string_view text, conventions& file) {
  if (is_scalar(type.kind)) return scalar_from(type, text, file);
  conventions in_json = conventions::strict();
  in_json.date_order.declare(file.date_order.declared());
  in_json.binary_form.declare(file.binary_form.declared());
  return from_json_value(type, parse_plain_json(text), in_json);
}

name_list field_names(const entity_model& entity) {
  name_list names;
  for (const field_model& field : entity.fields) {
    if (field.storage != field_storage::hidden) names.push_back(field.name);
  }
  return names;
}

const field_model* match_field(const entity_model& entity, std::string_view name) {
  const auto exact = std::ranges::find(entity.fields, name, &field_model::name);
  if (exact != entity.fields.end())
    return exact->storage == field_storage::hidden ? nullptr : &*exact;
  const auto is_alike = [loose = loose_name(name)](const field_model& field) {
    return field.storage != field_storage::hidden && !loose.empty() &&
           loose_name(field.name) == loose;
  };
  if (name == type_column || name == stored_column(entity) ||
      std::ranges::count_if(entity.fields, is_alike) != 1)
    return nullptr;
  return &*std::ranges::find_if(entity.fields, is_alike);
}

const field_model& field_called(const entity_model& entity, std::string_view name) {
  const field_model* field = match_field(entity, name);
  if (field == nullptr)
    fail(errc::invalid_command, concat(entity.spec.name, " has no field '", name, "'",
                                       suggestion(name, field_names(entity))));
  return *field;
}

void check_row_type(const entity_model& entity, std::string_view stated) {
  if (stated != entity.spec.name)
    fail(errc::invalid_value,
         concat("this is a '", stated.substr(0, 60), "', not a ", entity.spec.name), type_column);
}

void check_is_not_partial(const entity_model& entity, const item& object) {
  if (object.contains(partial_annotation) && !has_field(entity.spec, partial_annotation))
    fail(errc::invalid_value,
         "this item has only the fields that were selected, so writing it whole would erase the "
         "others; use update, or remove its _partial");
}

void value_record::assign(item object, conventions& file) {
  check_is_not_partial(entity_, object);
  // Only a row that was printed names its type.
  conventions printed = file;
  printed.expect_own_output();
  conventions& spellings = object.contains(type_column) ? printed : file;
  if (auto forms = object.extract(stored_column(entity_)); forms && !forms.mapped().is_null()) {
    const value& given = forms.mapped();
    stored_forms =
        given.type() == value_type::string ? given.as_string() : plain_json(nullptr, given);
  }
  for (auto& member : object) {
    if (member.first == type_column && match_field(entity_, member.first) == nullptr) {
      check_row_type(entity_,
                     member.second.type() == value_type::string ? member.second.as_string() : "");
      continue;
    }
    const field_model& field = field_called(entity_, member.first);
    if (member.second.is_null()) {
      given_as_null.push_back(&field);
      continue;
    }
    if (!fields[field.position].is_null())
      fail(errc::invalid_value, "the field is given twice", field.name);
    fields[field.position] = within_field(
        field, [&] { return from_json_value(*field.type, std::move(member.second), spellings); });
  }
}

void value_record::complete() {
  for (const field_model& field : entity_.fields) {
    if (field.must_be_given() && fields[field.position].is_null()) {
      fail(errc::invalid_value, "this required field has no value", field.name);
    }
    const bool starts_empty =
        is_container(field.kind) && !field.optional && field.default_value.empty();
    if (starts_empty && fields[field.position].is_null())
      fields[field.position] = empty_container(*field.type);
  }
}

bool value_record::has(std::size_t field) const {
  const field_model& declared = entity_.fields[field];
  if (fields[field].is_null())
    return declared.holds_null() && std::ranges::contains(given_as_null, &declared);
  return !is_empty_set(fields[field]);
}

std::string stored_column(const entity_model& entity) {
  std::string name = "_stored";
  while (std::ranges::find(entity.fields, name, &field_model::name) != entity.fields.end())
    name += '_';
  return name;
}

}  // namespace monotable::toolkit::support
