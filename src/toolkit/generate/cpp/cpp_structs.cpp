#include "toolkit/generate/cpp/cpp_structs.hpp"

#include <algorithm>

#include "request/pattern_commands.hpp"
#include "schema/field_expressions.hpp"
#include "toolkit/generate/cpp/id_kinds.hpp"
#include "toolkit/schema/file/structure_list.hpp"

namespace monotable::toolkit::generate {

const std::string& member_for(const cpp_struct& declared, std::string_view field) {
  return declared.members[field_position(declared.fields, field)];
}

cpp_structs::cpp_structs(const schema_file& schema, cpp_scope& scope, bool has_strong_ids)
    : entities_(schema.specs()), structures_(structures_of(entities_)) {
  // Entities get their names first, but nested structs are declared first.
  for (const entity_spec& entity : entities_)
    structs_.push_back({scope.as_type(entity.name), entity.fields, {}, true});
  for (std::size_t i = 0; has_strong_ids && i < entities_.size(); ++i) {
    for (const field_spec& field : entities_[i].fields)
      structs_[i].id_kinds.push_back(id_kind_of(schema, *schema.entities[i], field.name));
  }
  for (std::size_t i = 0; i < structures_.size(); ++i) {
    structs_.insert(structs_.begin() + static_cast<std::ptrdiff_t>(i),
                    {scope.as_type(structures_[i]->name), structures_[i]->members});
  }
  for (cpp_struct& declared : structs_) {
    cpp_scope members;
    members.as_is(declared.name);
    for (const field_spec& field : declared.fields)
      declared.members.push_back(members.as_is(field.name));
  }
}

const cpp_struct& cpp_structs::struct_of(const type_spec& structure) const {
  return structs_[position_of(structures_, structure)];
}

const cpp_struct& cpp_structs::struct_of(std::string_view entity) const {
  const auto found = std::ranges::find(entities_, entity, &entity_spec::name);
  return structs_[structures_.size() + static_cast<std::size_t>(found - entities_.begin())];
}

std::string cpp_structs::lambda_text(std::string_view entity, const condition& test) const {
  const auto spell = [&](const path& place) { return path_text(struct_of(entity), place); };
  return concat("[] { return ", cpp_condition(test, spell), "; }");
}

std::string cpp_structs::followed_text(const entity_spec& entity, const field_spec& kept) const {
  const followed_names names = names_followed_by(kept);
  if (names.field.empty()) return cpp_string(kept.follows);
  const std::string_view holder =
      kept.is_tally() ? names.entity : entity.links[link_position(entity, names.link)].to;
  const std::string_view lead = kept.follows.substr(0, kept.follows.size() - names.field.size());
  return cpp_string(concat(lead, member_for(struct_of(holder), names.field)));
}

std::string cpp_structs::place_text(const cpp_struct& declared, const field_place& place) const {
  std::string text = member_for(declared, place.field);
  const type_spec* type = declared.fields[field_position(declared.fields, place.field)].type;
  const path whole = path_to(place);
  for (const path::step& next : whole.steps()) {
    text += concat(".", step_name(*type, next.name));
    type = type->members[field_position(type->members, next.name)].type;
  }
  return text;
}

std::string cpp_structs::template_text(const cpp_struct& declared, std::string_view text) const {
  std::string renamed(take_until(text, '{'));
  while (!text.empty()) {
    const std::size_t end = text.find_first_of(":}");
    renamed +=
        concat("{", place_text(declared, place_named(declared.fields, text.substr(1, end - 1))));
    text.remove_prefix(end);
    renamed += take_until(text, '{');
  }
  return cpp_string(renamed);
}

std::string cpp_structs::term_text(const access_pattern& pattern, std::string_view text) const {
  for (const entity_spec& member : pattern.members) {
    const pattern_term term = term_in({}, member, text);
    if (term.field.empty()) continue;
    return cpp_string(
        concat(place_text(struct_of(member.name), term), term.is_any_case ? any_case_suffix : ""));
  }
  return cpp_string(text);
}

std::string cpp_structs::step_name(const type_spec& structure, const std::string& member) const {
  return structure.is_variant ? member : member_for(struct_of(structure), member);
}

std::string cpp_structs::path_text(const cpp_struct& declared, const path& place) const {
  std::string text =
      concat("monotable::path(", cpp_string(member_for(declared, place.root())), ")");
  const type_spec* type = declared.fields[field_position(declared.fields, place.root())].type;
  for (const path::step& next : place.steps()) {
    std::string name = next.name;
    if (type != nullptr && type->kind == field_kind::structure) {
      name = step_name(*type, next.name);
      type = type->members[field_position(type->members, next.name)].type;
    } else if (type != nullptr) {
      type = type->element;
    }
    text += concat("[", next.is_index ? std::to_string(next.index) : cpp_string(name), "]");
  }
  return text;
}

}  // namespace monotable::toolkit::generate
