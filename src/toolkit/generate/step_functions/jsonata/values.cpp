#include "toolkit/generate/step_functions/jsonata/values.hpp"

#include "monotable/detail/schema/schema_rules.hpp"
#include "schema/type_check.hpp"
#include "toolkit/generate/step_functions/states.hpp"

namespace monotable::toolkit::generate {
namespace {

std::string type_encoder(jsonata_script& script, const type_spec& type);
std::string type_decoder(jsonata_script& script, const type_spec& type);

std::string member_path(const field_spec& member) {
  return concat("$at & ", text_literal(concat(".", member.name)));
}

std::string structure_encoder(jsonata_script& script, const type_spec& type) {
  jsonata_members members;
  for (const field_spec& member : type.members) {
    const std::string given = member_of("$v", member.name);
    std::string plain =
        concat(encoder_of(script, member), "(", given, ", ", member_path(member), ")");
    if (member.holds_null()) {
      plain = concat("$exists(", given, ") ? ", plain);
    } else if (member.may_be_absent()) {
      plain = concat(given, " != null ? ", plain);
    }
    if (!member.optional && (member.kind == field_kind::list || member.kind == field_kind::map))
      plain += concat(" : ", literal_json(tagged(empty_container(*member.type))));
    members.emplace_back(member.stored_name, in_format(member.stored_format, plain));
  }
  return fill("function($v, $at) {(\n  $check_members($v, $at, @names);\n  {'M': @members}\n)}",
              {{"names", literal_list(names_in(type.members, &field_spec::name))},
               {"members", object_of(members)}});
}

std::string structure_decoder(jsonata_script& script, const type_spec& type) {
  jsonata_members members;
  for (const field_spec& member : type.members) {
    const std::string at = member_path(member);
    const std::string stored = member_of("$a.M", member.stored_name);
    std::string json =
        decoded(script, member, out_of_format(member, member.stored_format, stored, at), at);
    if (member.may_be_absent()) json = concat("$has(", stored, ") ? ", json);
    if (!empty_json(member).empty()) json += concat(" : ", empty_json(member));
    members.emplace_back(member.name, json);
  }
  return concat("function($a, $at) { $exists($a.M) ? ", object_of(members),
                " : $misfit($a, $at) }");
}

std::string element_encoder(jsonata_script& script, const type_spec& container) {
  std::string encoder = type_encoder(script, *container.element);
  if (container.element->kind == field_kind::set) encoder = call("filled_set", {encoder});
  return container.element->optional ? call("or_null", {encoder}) : encoder;
}

std::string element_decoder(jsonata_script& script, const type_spec& container) {
  const std::string decoder = type_decoder(script, *container.element);
  return container.element->optional ? concat("$read_or_null(", decoder, ")") : decoder;
}

std::string type_encoder(jsonata_script& script, const type_spec& type) {
  if (needs_bytes(type)) return "$no_bytes";
  const auto choices = type.allowed_strings();
  switch (type.kind) {
    case field_kind::string:
      return choices.empty()
                 ? "$text"
                 : concat("$one_of(", literal_list({choices.begin(), choices.end()}), ")");
    case field_kind::integer:
      return concat("$integer('", std::to_string(type.least), "', '", std::to_string(type.most),
                    "')");
    case field_kind::floating: return type.single_precision ? "$float" : "$double";
    case field_kind::decimal: return "$decimal";
    case field_kind::timestamp: return "$time";
    case field_kind::boolean: return "$flag";
    case field_kind::null: return "$nothing";
    case field_kind::list: return concat("$list_of(", element_encoder(script, type), ")");
    case field_kind::map: return concat("$map_of(", element_encoder(script, type), ")");
    case field_kind::set:
      return concat("$set_of('", tag_of(type.element->kind), "', ", element_encoder(script, type),
                    ")");
    case field_kind::structure:
      return script.function("encode", type.name, [&] { return structure_encoder(script, type); });
    case field_kind::any: return "$anything";
    case field_kind::binary:
    case field_kind::unsupported: break;
  }
  refuse("write a value of this type");
}

std::string type_decoder(jsonata_script& script, const type_spec& type) {
  if (needs_bytes(type)) return "$no_bytes";
  switch (type.kind) {
    case field_kind::string:
    case field_kind::timestamp: return "$read";
    case field_kind::floating: return "$read_double";
    case field_kind::boolean: return "$read_flag";
    case field_kind::null: return "$read_or_null($misfit)";
    case field_kind::list: return concat("$read_list(", element_decoder(script, type), ")");
    case field_kind::map: return concat("$read_map(", element_decoder(script, type), ")");
    case field_kind::set: return concat("$read_set(", element_decoder(script, type), ")");
    case field_kind::structure:
      return script.function("decode", type.name, [&] { return structure_decoder(script, type); });
    case field_kind::integer:
    case field_kind::decimal: return "$read_number";
    case field_kind::any: return "$read_anything";
    case field_kind::binary:
    case field_kind::unsupported: break;
  }
  refuse("read a value of this type");
}

}  // namespace

std::string encoder_of(jsonata_script& script, const field_spec& field) {
  return needs_bytes(field) ? "$no_bytes" : type_encoder(script, *field.type);
}

std::string decoded(jsonata_script& script, const field_spec& field, std::string_view plain,
                    std::string_view at) {
  // Taking a time out of its format has checked it.
  if (field.kind == field_kind::timestamp && !needs_bytes(field)) return concat(plain, ".S");
  const std::string decoder = needs_bytes(field) ? "$no_bytes" : type_decoder(script, *field.type);
  return concat(decoder, "(", plain, ", ", at, ")");
}

std::string_view empty_json(const field_spec& field) {
  if (!is_container(field.kind) || field.optional) return "";
  return field.kind == field_kind::map ? "{}" : "[]";
}

bool is_verbatim(const field_spec& field) {
  return (field.kind == field_kind::string || field.kind == field_kind::boolean) &&
         field.stored_format == format::native && field.storage != field_storage::hidden;
}

std::string in_format(format form, std::string_view plain) {
  return fill(jsonata_for(form).to_stored,
              {{"value", plain}, {"length", std::to_string(iso_length(form))}});
}

std::string out_of_format(const field_spec& field, format form, std::string_view stored,
                          std::string_view at) {
  // Other programs spell a time in many ways.
  const bool is_plain_time = form == format::native && field.kind == field_kind::timestamp;
  return fill(jsonata_for(is_plain_time ? format::seconds : form).from_stored,
              {{"value", stored}, {"at", at}});
}

std::string at_stored_precision(const field_spec& field, std::string_view plain) {
  const format form = field.stored_format;
  if (is_case_format(form)) return in_format(form, plain);
  if (!is_time_format(form) || form == format::epoch_millis) return std::string(plain);
  return call(
      "rounded_time",
      {std::string(plain), std::to_string(iso_length(is_epoch(form) ? format::seconds : form))});
}

std::string_view tag_of(field_kind kind) {
  if (kind == field_kind::boolean) return "BOOL";
  return is_number(kind) ? "N" : "S";
}

}  // namespace monotable::toolkit::generate
