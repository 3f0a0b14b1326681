#include "toolkit/design/analysis/key_overlap.hpp"

#include <algorithm>

#include "monotable/detail/schema/schema_rules.hpp"

namespace monotable::toolkit::design {
namespace {

/// In a shape, these stand for a field's value, and for the end of an attribute.
constexpr char any_value = '\x02';
constexpr char attribute_end = '\x01';

/// The start of one side of a key, or all of it.
struct key_outline {
  std::vector<key_symbol> symbols;
  /// Sorts as the keys do, as far as their fixed text decides.
  std::string shape;

  void add_text(std::string_view text) {
    for (const char c : text) symbols.push_back({.exactly = c});
    shape += text;
  }
};

/// The outline stops at the first part that is not `given`, and matches any text from there on.
key_outline outline_of(attribute_span attributes,
                       function_ref<bool(const attribute_model::part&)> given) {
  key_outline outline;
  for (const attribute_model* attribute : attributes) {
    if (attribute != attributes.front()) outline.add_text(std::string(1, attribute_end));
    outline.add_text(attribute->lead);
    for (const attribute_model::part& part : attribute->parts) {
      if (!given(part)) {
        outline.symbols.push_back({.repeats = true});
        return outline;
      }
      add_symbols(outline.symbols, part, part.source->kind);
      outline.shape += any_value + (part.shards > 0 ? std::to_string(part.shards) : "");
      outline.add_text(part.followed_by);
    }
  }
  return outline;
}

key_outline outline_of(attribute_span attributes) {
  return outline_of(attributes, [](const attribute_model::part& /*part*/) { return true; });
}

/// For each of the entities, the sort keys that the route asks for.
std::vector<key_outline> stretches_read(std::span<const entity_model* const> entities,
                                        const pattern_route& route) {
  std::vector<key_outline> stretches;
  stretches.reserve(entities.size());
  for (const entity_model* entity : entities) {
    const auto given = [&](const attribute_model::part& part) {
      return is_given(route, *entity, part);
    };
    stretches.push_back(outline_of(sort_side(entity->key(route.index)), given));
  }
  return stretches;
}

}  // namespace

attribute_span partition_side(const key_model& key) {
  return std::span(key.attributes).first(key.partition_size);
}

attribute_span sort_side(const key_model& key) {
  return std::span(key.attributes).subspan(key.partition_size);
}

bool is_given(const pattern_route& route, const entity_model& entity,
              const attribute_model::part& part) {
  const key_model& key = entity.key(route.index);
  const auto gives_it = [&](const key_argument& argument) {
    return &key.attributes[argument.attribute]->parts[argument.part] == &part ||
           (argument.field == part.position && argument.settles_field);
  };
  return route.is_get ||
         std::ranges::any_of(std::span(key.signature.arguments).first(route.depth()), gives_it);
}

bool is_held_in(const entity_model& entity, std::string_view index) {
  return index.empty() || std::ranges::count(entity.groups, index, &attribute_group::index) > 0;
}

std::string partition_shape(const entity_model& entity, std::string_view index) {
  return outline_of(partition_side(entity.key(index))).shape;
}

std::vector<const entity_model*> strangers_read(const schema_file& schema,
                                                const access_pattern& pattern,
                                                const pattern_route& route) {
  std::vector<const entity_model*> strangers;
  if (route.is_get) return strangers;
  const key_model& own = pattern.entities.front()->key(route.index);
  const key_outline partition = outline_of(partition_side(own));
  const std::vector<key_outline> stretches = stretches_read(pattern.entities, route);
  const auto ends = std::ranges::minmax_element(stretches, {}, &key_outline::shape);
  for (const entity_model* other : schema.entities) {
    if (has(pattern.entities, other) || !is_held_in(*other, route.index)) continue;
    const key_model& key = other->key(route.index);
    const std::string_view mine = own.attributes[0]->lead;
    const std::string_view theirs = key.attributes[0]->lead;
    if ((!mine.starts_with(theirs) && !theirs.starts_with(mine)) ||
        !can_match_same_text(partition.symbols, outline_of(partition_side(key)).symbols))
      continue;
    const key_outline sort = outline_of(sort_side(key));
    if ((sort.shape > ends.min->shape && sort.shape < ends.max->shape) ||
        std::ranges::any_of(stretches, [&sort](const key_outline& stretch) {
          return can_match_same_text(stretch.symbols, sort.symbols);
        }))
      strangers.push_back(other);
  }
  return strangers;
}

bool has_split_keys(const access_pattern& pattern, const pattern_route& route) {
  if (pattern.entities.size() == 1) return false;
  const auto before_labels = [&pattern](const key_outline& stretch) {
    return pattern.range.empty() ? stretch.shape.substr(0, stretch.shape.rfind(any_value) + 1)
                                 : stretch.shape;
  };
  std::vector<const entity_model*> ranged = pattern.entities;
  std::erase_if(ranged, [&](const entity_model* entity) { return is_head(pattern, entity->spec); });
  const std::vector<key_outline> stretches = stretches_read(ranged, route);
  return std::ranges::count(stretches, before_labels(stretches[0]), before_labels) <
         std::ssize(stretches);
}

bool is_exact(const schema_file& schema, const access_pattern& pattern,
              const pattern_route& route) {
  return route.found && !has_split_keys(pattern, route) &&
         strangers_read(schema, pattern, route).empty();
}

}  // namespace monotable::toolkit::design
