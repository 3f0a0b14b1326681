#include "toolkit/design/keys/link_keys.hpp"

#include <algorithm>

#include "monotable/detail/schema/link_rules.hpp"

namespace monotable::toolkit::design {

namespace {

/// Whether the pattern's range may leave children out of its key.
bool may_hide_children(const access_pattern& pattern, const entity_model& child) {
  const pattern_term range = term_in(pattern, child.spec, pattern.range);
  if (range.field.empty()) return false;
  return !range.member.empty() || child.field(range.field).optional;
}

}  // namespace

void add_link_patterns(schema_editor& file) {
  const schema_file schema = file.load();
  for (const entity_model* child : schema.entities) {
    for (const link_spec& link : child->spec.links) {
      if (!fans_out(child->spec, link)) continue;
      const entity_model& parent = schema.entity(link.to);
      const pattern_route route = route_to_children(child->spec, link, parent.spec);
      std::vector<std::string> by;
      for (std::size_t i = 0; i < link.by.size(); ++i) {
        const bool is_any_case = parent.key_fields[i]->case_in_key == letter_case::lower;
        by.push_back(concat(link.by[i], is_any_case ? any_case_suffix : ""));
      }
      const auto finds_children = [&](const access_pattern& pattern) {
        return has(pattern.entities, child) && pattern.index.empty() && !pattern.has_where &&
               !pattern.may_filter && !pattern.consistent &&
               std::ranges::is_permutation(pattern.by, by) && !may_hide_children(pattern, *child);
      };
      const bool has_key =
          route.found && !(route.index.empty() && file.lacks_key(child->spec.name));
      if (has_key || std::ranges::any_of(schema.patterns, finds_children)) continue;
      file.add_pattern(*child, link.name, by,
                       concat("The library reads this when it carries a change of a ", link.to,
                              " to its children."));
    }
  }
}

}  // namespace monotable::toolkit::design
