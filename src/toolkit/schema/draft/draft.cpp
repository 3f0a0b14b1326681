#include "toolkit/schema/draft/draft.hpp"

#include <algorithm>
#include <cctype>

#include "monotable/detail/schema/entity_rules.hpp"
#include "toolkit/schema/file/vocabulary.hpp"
#include "toolkit/support/text/field_input.hpp"
#include "value/attempt.hpp"

namespace monotable::toolkit::schema {

name_list index_draft::attribute_names() const {
  name_list names = names_in(partition, &key_attribute::name);
  for (const key_attribute& attribute : sort) names.push_back(attribute.name);
  return names;
}

bool table_draft::is_table_key(std::string_view attribute) const {
  return std::ranges::contains(key.attribute_names(), attribute);
}

bool table_draft::is_index_key(std::string_view attribute) const {
  return std::ranges::any_of(indexes, [attribute](const index_draft& index) {
    return std::ranges::contains(index.attribute_names(), attribute);
  });
}

entity_spec entity_draft::spec(const table& home) const {
  return {.home = &home,
          .name = name,
          .marker_attribute = home.marker_attribute(),
          .marker_value = marker_value,
          .fields = fields,
          .fills = fills,
          .sparse = sparse,
          .uniques = uniques,
          .constants = constants,
          .shares_keys = shares_keys,
          .inferred = inferred};
}

field_spec* entity_draft::field(std::string_view source_name) {
  const auto found = std::ranges::find(fields, field_name_for(source_name), &field_spec::name);
  return found != fields.end() ? &*found : nullptr;
}

std::string entity_draft::place_of(std::string_view part) const { return concat(name, ".", part); }

std::string field_name_for(std::string_view source_name) {
  std::string name(source_name);
  std::ranges::replace_if(name, [](char c) { return c == ':' || c == '{' || c == '}'; }, '_');
  return name;
}

std::string_view literal_text(std::string_view text) {
  if (text.find_first_of("{}") != std::string_view::npos)
    fail(errc::invalid_schema, "a template cannot hold a brace as text");
  return text;
}

std::string part_text(std::string_view source_name, std::string_view formats) {
  return concat("{", field_name_for(source_name), formats, "}");
}

entity_draft& schema_draft::add_entity(std::string_view name) {
  const std::string_view kept = keep(name);
  return entities.emplace_back(entity_draft{kept, kept});
}

field_spec schema_draft::make_field(std::string_view source_name, const type_spec* type) {
  return {.name = keep(field_name_for(source_name)),
          .stored_name = keep(source_name),
          .type = type,
          .kind = type->kind,
          .optional = type->optional};
}

void schema_draft::fill(entity_draft& entity, std::string_view attribute, std::string_view pattern,
                        fill_spec::purpose use) {
  if (std::ranges::find(entity.fills, attribute, &fill_spec::attribute) == entity.fills.end())
    entity.fills.push_back({keep(attribute), keep(pattern), use});
}

void schema_draft::set_role(entity_draft& entity, field_spec& field, field_role role) {
  carry(concat("the role of ", entity.place_of(field.name)), [&] {
    check_role(entity.fields, field, role);
    field.role = role;
  });
}

void schema_draft::set_default(entity_draft& entity, field_spec& field, const value& json) {
  if (json.is_null()) return;
  carry(concat("the default of ", entity.place_of(field.name)), [&] {
    conventions strict = conventions::strict();
    field.default_value = literal(&storage.keep(from_json_value(*field.type, json, strict)));
    if (field.optional) entity.removable_defaults.push_back(field.name);
    set_optional(field, false);
  });
}

void schema_draft::set_expiry(entity_draft& entity, field_spec& field) {
  if (field.kind == field_kind::timestamp) field.stored_format = usual_format(field_role::expiry);
  if (!home.expiry.empty() && home.expiry != field.stored_name) {
    leave_out("a second time-to-live attribute", entity.place_of(field.name));
    return;
  }
  set_role(entity, field, field_role::expiry);
  if (field.role == field_role::expiry) home.expiry = field.stored_name;
}

void schema_draft::set_optional(field_spec& field, bool optional) {
  field.type = with_optional(field.type, optional);
  field.optional = field.type->optional;
}

const type_spec* schema_draft::basic(std::string_view word) {
  return &std::ranges::find(basic_types, word, &basic_type::word)->type;
}

const type_spec* schema_draft::with_optional(const type_spec* type, bool optional) {
  // The kinds `any` and `null` can hold nothing already, so they are never made optional.
  if (type->optional == optional || type->kind == field_kind::any || type->kind == field_kind::null)
    return type;
  type_spec& changed = storage.keep(*type);
  changed.optional = optional;
  return &changed;
}

const type_spec* schema_draft::container(field_kind kind, const type_spec* element) {
  return &storage.keep(type_spec{.kind = kind, .element = element});
}

const type_spec* schema_draft::one_of(const name_list& choices) {
  name_list& kept = storage.keep(name_list());
  for (const std::string_view choice : choices) {
    if (choice.empty()) return basic("string");  // A schema file cannot list it.
    if (!has(kept, choice)) kept.push_back(keep(choice));
  }
  return &storage.keep(type_spec{.kind = field_kind::string, .choices = kept});
}

const type_spec* schema_draft::structure(std::string_view name, std::vector<field_spec> members) {
  if (members.empty() || members.size() > max_fields)
    return container(field_kind::map, basic("any"));
  const std::string title = pascal_case(name);
  return &storage.keep(type_spec{.kind = field_kind::structure,
                                 .members = storage.keep(std::move(members)),
                                 .name = keep(title.empty() ? "Part" : title)});
}

void schema_draft::note(const std::string& text) { add_once(notes_, text); }

void schema_draft::leave_out(std::string_view setting, std::string_view place) {
  left_out_[std::string(setting)].emplace_back(place);
}

bool schema_draft::carry(std::string_view what, function_ref<void()> work) {
  const auto done = attempt(work);
  if (!done) {
    const std::string& subject = done.error().field();
    note(concat("Not carried over: ", what, ". ",
                subject.empty() ? "" : concat("'", subject, "': "), done.error().cause(), "."));
  }
  return done.has_value();
}

std::vector<std::string> schema_draft::notes() const {
  std::vector<std::string> all = notes_;
  for (const auto& [setting, places] : left_out_)
    all.push_back(concat("Not carried over: ", setting, " (", join(places), ")."));
  return all;
}

std::string pascal_case(std::string_view words) {
  const bool is_all_capitals =
      std::ranges::none_of(words, [](char c) { return c >= 'a' && c <= 'z'; });
  std::string name;
  bool starts_word = true;
  for (const char c : words) {
    const auto byte = static_cast<unsigned char>(c);
    const bool in_word = byte >= 0x80 || std::isalnum(byte) != 0;
    const int within_word = is_all_capitals ? std::tolower(byte) : byte;
    if (in_word) name += static_cast<char>(starts_word ? std::toupper(byte) : within_word);
    starts_word = !in_word;
  }
  return name;
}

std::string unused_name(std::string_view name, function_ref<bool(std::string_view)> is_taken) {
  std::string candidate(name);
  for (int number = 2; is_taken(candidate); ++number)
    candidate = concat(name, std::to_string(number));
  return candidate;
}

}  // namespace monotable::toolkit::schema
