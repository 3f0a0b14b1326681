#include "toolkit/design/keys/link_keys.hpp"

#include <algorithm>
#include <map>

#include "monotable/detail/schema/link_rules.hpp"

namespace monotable::toolkit::design {

void add_link_patterns(schema_editor& file) {
  const schema_file schema = file.load();
  for (const entity_model* child : schema.entities) {
    for (const link_spec& link : child->spec.links) {
      if (!fans_out(child->spec, link)) continue;
      const pattern_route route = route_to_children(child->spec, link, schema.entity(link.to).spec);
      const auto finds_children = [&](const access_pattern& pattern) {
        return has(pattern.entities, child) && pattern.index.empty() &&
               std::ranges::is_permutation(pattern.by, link.by) &&
               (pattern.range.empty() || !has_field(child->spec, pattern.range) ||
                !child->field(pattern.range).optional);
      };
      const bool has_key =
          route.found && !(route.index.empty() && file.lacks_key(child->spec.name));
      if (has_key || std::ranges::any_of(schema.patterns, finds_children)) continue;
      file.add_pattern(child->spec.name, link,
                       concat("The library reads this when it carries a change of a ", link.to,
                              " to its children."));
    }
  }
}

void follow_new_key(schema_editor& file, const schema_file& drafted, const entity_model& parent,
                    std::string_view templates) {
  const auto place_of_part = [templates](std::string_view name) {
    return std::min(templates.find(concat("{", name, "}")), templates.find(concat("{", name, ":")));
  };
  for (const entity_model* child : drafted.entities) {
    for (const link_spec& link : child->spec.links) {
      if (link.to != parent.spec.name) continue;
      std::map<std::size_t, std::string_view> by_place;
      for (std::size_t i = 0; i < link.by.size(); ++i)
        by_place.emplace(place_of_part(parent.key_fields[i]->name), link.by[i]);
      name_list by;
      for (const auto& entry : by_place) by.push_back(entry.second);
      if (!std::ranges::equal(by, link.by)) file.set_link_fields(child->spec.name, link.name, by);
    }
  }
}

}  // namespace monotable::toolkit::design
