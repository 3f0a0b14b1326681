#include "toolkit/schema/file/structure_list.hpp"

#include <algorithm>
#include <set>

namespace monotable::toolkit::schema {
namespace {

void visit(const type_spec& outer, std::set<const field_spec*>& seen,
           std::vector<const type_spec*>& found) {
  const type_spec& type = innermost(outer);
  if (type.kind != field_kind::structure || !seen.insert(type.members.data()).second) return;
  for (const field_spec& member : type.members) visit(*member.type, seen, found);
  if (!type.is_variant) found.push_back(&type);
}

}  // namespace

const type_spec& innermost(const type_spec& type) {
  const type_spec* inner = &type;
  while (inner->element != nullptr) inner = inner->element;
  return *inner;
}

std::vector<const type_spec*> structures_of(std::span<const entity_spec> entities) {
  std::set<const field_spec*> seen;
  std::vector<const type_spec*> found;
  for (const entity_spec& entity : entities) {
    for (const field_spec& field : entity.fields) visit(*field.type, seen, found);
  }
  return found;
}

std::size_t position_of(const std::vector<const type_spec*>& structures, const type_spec& type) {
  const auto found = std::ranges::find(structures, type.members.data(),
                                       [](const type_spec* one) { return one->members.data(); });
  return static_cast<std::size_t>(found - structures.begin());
}

std::array<std::span<const key_attribute>, 2> declared_sides(const key_schema& key, bool local) {
  const std::span<const key_attribute> all(key.attributes.begin(), key.attributes.size());
  return {all.first(local ? 0 : key.partition_size), all.subspan(key.partition_size)};
}

std::vector<std::string> declared_templates(const entity_spec& entity, std::string_view index) {
  const key_schema& key = entity.home->key_of(index);
  const bool local = !index.empty() && entity.home->index_named(index).is_local();
  std::vector<std::string> templates;
  bool adds_something = false;
  for (std::size_t i = local ? 1 : 0; i < key.attributes.size(); ++i) {
    const std::string_view attribute = key.attributes[i].name;
    const auto fill = std::ranges::find_if(entity.fills, [attribute](const fill_spec& one) {
      return one.attribute == attribute && one.use == fill_spec::purpose::key;
    });
    if (fill == entity.fills.end()) return {};
    templates.emplace_back(fill->text);
    adds_something = adds_something || index.empty() || !entity.home->key().has(attribute);
  }
  return adds_something ? templates : std::vector<std::string>();
}

bool is_held_by_fill(const entity_spec& entity, const field_spec& field) {
  return std::ranges::any_of(entity.fills, [&field](const fill_spec& fill) {
    const key_template parsed = template_of(fill);
    return (fill.use == fill_spec::purpose::composite || fill.use == fill_spec::purpose::piece) &&
           std::ranges::find(parsed.parts, field.name, &key_part::field) != parsed.parts.end();
  });
}

bool has_same_key(const key_schema& left, const key_schema& right) {
  return left.same_as(right) && std::ranges::equal(left.attributes, right.attributes, {},
                                                   &key_attribute::type, &key_attribute::type);
}

bool is_same_index(const secondary_index& left, const secondary_index& right) {
  return has_same_key(left.key(), right.key()) && left.is_local() == right.is_local() &&
         left.projected() == right.projected() &&
         std::ranges::is_permutation(left.included(), right.included());
}

}  // namespace monotable::toolkit::schema
