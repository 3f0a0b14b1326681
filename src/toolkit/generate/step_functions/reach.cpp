#include "toolkit/generate/step_functions/reach.hpp"

#include "toolkit/schema/file/structure_list.hpp"

namespace monotable::toolkit::generate {

namespace {

/// The part with only the settings that jsonata/keys.cpp acts on.
key_part as_jsonata_knows_it(const key_part& part) {
  return {.field = part.field,
          .followed_by = part.followed_by,
          .ends_key = part.ends_key,
          .raw = part.raw,
          .ordered = part.ordered,
          .descending = part.descending,
          .optional = part.optional,
          .casing = part.casing,
          .time = part.time,
          .width = part.width,
          .filled_width = part.filled_width,
          .filler = part.filler,
          .excluded = part.excluded,
          .piece = part.piece,
          .pieces = part.pieces,
          .delimiter = part.delimiter};
}

void check_time_format(format form, std::string_view field) {
  if (jsonata_for(form).can == jsonata_format::reach::too_fine)
    refuse("keep a time in microseconds or nanoseconds", field);
}

/// `seen` has the structures that are checked already, as one may hold itself.
void check_field_formats(const field_spec& field, name_list& seen) {
  if (field.is_encrypted()) refuse("handle an encrypted field", field.name);
  check_time_format(field.stored_format, field.name);
  const type_spec& type = innermost(*field.type);
  if (type.is_variant) refuse("check that a variant has one alternative", field.name);
  if (type.kind != field_kind::structure || has(seen, type.name)) return;
  seen.push_back(type.name);
  for (const field_spec& member : type.members) check_field_formats(member, seen);
}

void check_template_times(const std::vector<attribute_model>& attributes) {
  for (const attribute_model& attribute : attributes) {
    for (const auto& part : attribute.parts) check_time_format(part.time, part.field);
  }
}

}  // namespace

jsonata_format jsonata_for(format form) {
  using enum jsonata_format::reach;
  switch (form) {
    case format::native: return {};
    case format::year:
    case format::month:
    case format::date:
    case format::hour:
    case format::seconds: return {converts, "$cut(@value, @length)", "$from_iso(@value, @at)"};
    case format::epoch_seconds:
      return {converts, "$to_seconds(@value)", "$from_epoch(@value, 3, @at)"};
    case format::epoch_millis:
      return {converts, "$to_millis(@value)", "$from_epoch(@value, 0, @at)"};
    case format::lower: return {converts, "$recased(@value, $lower)"};
    case format::upper: return {converts, "$recased(@value, $upper)"};
    case format::string: return {converts, "$to_spelling(@value)", "$from_spelling(@value, @at)"};
    case format::micros:
    case format::nanos: return {too_fine};
    case format::base64:
    case format::gzip: return {only_while_absent};
    case format::encrypted: refuse("handle an encrypted field");
  }
  refuse("handle this format");
}

void refuse(std::string_view what, std::string_view field) {
  fail(errc::invalid_command, concat("a state machine cannot ", what), field);
}

bool needs_bytes(const type_spec& type) {
  return type.kind == field_kind::binary ||
         (type.kind == field_kind::set && needs_bytes(*type.element));
}

bool needs_bytes(const field_spec& field) {
  return jsonata_for(field.stored_format).can == jsonata_format::reach::only_while_absent ||
         needs_bytes(*field.type);
}

void check_key_attribute(const attribute_model& attribute) {
  if (attribute.type == key_type::binary) refuse("write a binary key", attribute.name);
  for (const auto& part : attribute.parts) {
    if (part.shards > 0) refuse("compute a shard, which takes a CRC-32", part.field);
    if (part != as_jsonata_knows_it(part)) refuse("make a key part in this format", part.field);
  }
}

void check_formats(const entity_model& entity) {
  name_list seen;
  for (const field_model& field : entity.fields) check_field_formats(field, seen);
  check_template_times(entity.attributes);
  for (const unique_model& unique : entity.uniques) check_template_times(unique.claim);
}

void check_has_no_relationships(const entity_model& entity) {
  if (entity.is_related())
    refuse(concat("write ", entity.spec.name, ", as only the library keeps its links and counts"));
  for (const unique_model& unique : entity.uniques) {
    if (!unique.when.empty() || !unique.name_space.empty())
      refuse("claim a unique value that has a condition or a namespace", unique.field->name);
  }
}

void check_index_keys_are_writable(const entity_model& entity) {
  for (const attribute_model& attribute : entity.attributes) {
    for (const auto& part : attribute.parts) {
      if (part.optional) refuse("write a key with an :optional part", part.field);
      if (runs_into_next(part, part.source->kind))
        refuse("write a key whose parts have no text between them", part.field);
    }
  }
}

}  // namespace monotable::toolkit::generate
