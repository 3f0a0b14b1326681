#include "toolkit/generate/types/call_shapes.hpp"

#include <algorithm>

#include "request/pattern_commands.hpp"
#include "toolkit/schema/file/queries.hpp"

namespace monotable::toolkit::generate {
namespace {

bool is_shown(const field_spec& field) { return field.storage != field_storage::hidden; }

object_shape shape_of(std::span<const field_model* const> fields) {
  object_shape shape;
  for (const field_model* field : fields) shape.push_back({std::string(field->name), field->type});
  return shape;
}

}  // namespace

object_shape read_shape(std::span<const field_spec> fields) {
  object_shape shape;
  for (const field_spec& field : fields) {
    const bool may_lack = (field.optional && field.default_value.empty()) ||
                          field.kind == field_kind::any || field.kind == field_kind::null ||
                          field.role == field_role::expiry;
    if (is_shown(field)) shape.push_back({std::string(field.name), field.type, !may_lack});
  }
  return shape;
}

object_shape written_shape(std::span<const field_spec> members) {
  object_shape shape;
  for (const field_spec& member : members)
    shape.push_back({std::string(member.name), member.type, !member.may_be_absent()});
  return shape;
}

object_shape written_shape(const entity_model& entity) {
  object_shape shape;
  for (const field_model& field : entity.fields) {
    if (is_shown(field))
      shape.push_back({std::string(field.name), field.type, field.must_be_given()});
  }
  return shape;
}

object_shape changeable_shape(const entity_model& entity) {
  object_shape shape;
  for (const field_model& field : entity.fields) {
    const bool is_stamp = field.role == field_role::created || field.role == field_role::updated ||
                          field.role == field_role::revision;
    const bool follows_others = field.is_kept() && field.upkeep != field_upkeep::counter;
    if (is_shown(field) && !field.in_primary_key && !is_stamp && !follows_others)
      shape.push_back({std::string(field.name), field.type, false});
  }
  return shape;
}

object_shape key_shape(const entity_model& entity) { return shape_of(entity.key_fields); }

std::vector<object_shape> unique_shapes(const entity_model& entity) {
  std::vector<object_shape> shapes;
  for (const unique_model& unique : entity.uniques) {
    std::vector<const field_model*> fields = unique.within;
    fields.push_back(unique.field);
    shapes.push_back(shape_of(fields));
  }
  return shapes;
}

query_shapes shapes_of_queries(const entity_model& entity) {
  query_shapes shapes;
  for (const std::string_view index : places_of(entity.home())) {
    if (!is_in_index(entity.spec, index)) continue;
    const key_model& key = entity.key(index);
    object_shape& shape = shapes.keys.emplace_back();
    for (std::string& name : query_fields(entity, index)) {
      const key_argument& argument = key.signature.arguments[shape.size()];
      const type_spec* type = key.attributes[argument.attribute]->parts[argument.part].source->type;
      const bool is_in_partition = shape.size() < key.signature.partition_size;
      if (!is_in_partition) shapes.bounds.push_back(type);
      shape.push_back({std::move(name), type, is_in_partition});
    }
  }
  return shapes;
}

query_shapes shapes_of_queries(const access_pattern& pattern) {
  static constexpr type_spec any_text{.kind = field_kind::string};
  const entity_model& ranged = *pattern.entities[first_ranged(pattern)];
  const auto name_of = [](std::string_view term) {
    return std::string(term.substr(
        0, term.size() - (term.ends_with(any_case_suffix) ? any_case_suffix.size() : 0)));
  };
  query_shapes shapes;
  object_shape& key = shapes.keys.emplace_back();
  for (const std::string_view term : pattern.by)
    key.push_back({name_of(term), term_field(pattern, ranged, term).type});
  if (pattern.is_prefix) key.push_back({name_of(pattern.range), &any_text, false});
  if (!pattern.range.empty())
    shapes.bounds.push_back(term_field(pattern, ranged, pattern.range).type);
  return shapes;
}

std::string_view result_word(const access_pattern& pattern) {
  if (route_for_pattern(pattern).is_get) return "item";
  return pattern.counts ? "count" : "page";
}

object_shape selected_shape(const access_pattern& pattern, const entity_model& entity) {
  object_shape shape = read_shape(entity.spec.fields);
  std::erase_if(shape, [&pattern](const object_member& member) {
    return !pattern.select.empty() && !std::ranges::contains(pattern.select, member.name);
  });
  return shape;
}

std::string union_of(const std::vector<std::string>& alternatives, std::string_view none) {
  std::vector<std::string> different;
  for (const std::string& one : alternatives) add_once(different, one);
  return different.empty() ? std::string(none) : join(different, " | ");
}

}  // namespace monotable::toolkit::generate
