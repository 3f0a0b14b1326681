#include "toolkit/design/analysis/obstacles.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "request/pattern_commands.hpp"
#include "toolkit/design/analysis/sample_items.hpp"

namespace monotable::toolkit::design {
namespace {

std::optional<std::string> obstacle_in(const entity_model& entity, const field_spec& field) {
  const std::string subject = concat(entity.spec.name, ".", field.name);
  if (field.storage == field_storage::hidden)
    return subject + " is hidden, so it is not stored. Remove `hidden`.";
  if (is_container(field.kind)) {
    return fmt::format(
        "{} holds many values, and a key holds one. Add an entity with an item for each value, "
        "whose identity is that value and {}, and read that.",
        subject, in_prose(names_in(entity.key_fields, &field_model::name)));
  }
  if (field.is_encrypted() && field.kind != field_kind::string)
    return subject + " is encrypted, and a key can hold the hash only of a string.";
  if (field.kind == field_kind::binary)
    return subject + " is binary, and keys that entities share are text. Store it as a string.";
  if (!is_scalar(field.kind)) {
    return subject +
           " is not a string, number, time or bool. Name a string within it, as in `address.city`, "
           "or "
           "give the value that you look for a field of its own.";
  }
  if (field.name.find_first_of("{}:") != std::string_view::npos)
    return subject +
           " has a name that a template cannot spell. Rename it, and keep the old name with "
           "`stored_as`.";
  return std::nullopt;
}

/// Entities share a key only if all of them map the case of its values, or none does.
std::optional<std::string> obstacle_in_case(const access_pattern& pattern, std::string_view text) {
  name_list mapping;
  name_list keeping;
  for (const entity_model* entity : pattern.entities) {
    const pattern_term term = term_in(pattern, entity->spec, text);
    if (term.field.empty() || term.is_any_case) continue;
    const bool maps = entity->field(term.field).case_in_key != letter_case::kept;
    (maps ? mapping : keeping).push_back(entity->spec.name);
  }
  if (mapping.empty() || keeping.empty()) return std::nullopt;
  return fmt::format(
      "{0} is in any case in the key of {1}, but not in that of {2}. Ask for \"{0}:lower\".", text,
      in_prose(mapping), in_prose(keeping));
}

}  // namespace

std::optional<std::string> obstacle_to(const access_pattern& pattern) {
  for (const std::string_view text : pattern.by) {
    if (auto obstacle = obstacle_in_case(pattern, text)) return obstacle;
  }
  if (auto obstacle = obstacle_in_case(pattern, pattern.range)) return obstacle;
  for (const entity_model* entity : pattern.entities) {
    term_list terms = all_terms(pattern, *entity);
    if (!pattern.range.empty() && !is_head(pattern, entity->spec)) {
      const field_spec& range = term_field(pattern, *entity, pattern.range);
      if (has(terms, &range)) {
        return concat(
            range.name,
            " is given exactly, so it cannot be a range too. Take it out of `by` or `range`.");
      }
      if (range.is_encrypted())
        return concat(range.name, " is encrypted, so it has no order. Ask for it exactly.");
      terms.push_back(&range);
    }
    for (const field_spec* term : terms) {
      if (auto obstacle = obstacle_in(*entity, *term)) return obstacle;
    }
  }
  return std::nullopt;
}

bool has_unbounded_filter(const census& counts, const access_pattern& pattern,
                          const pattern_route& route) {
  return std::ranges::any_of(pattern.entities, [&](const entity_model* entity) {
    const bool filters = route.order.size() < pattern.by.size() ||
                         !filter_for(pattern, *entity, route.index).empty();
    return filters &&
           !counts.is_filter_bounded(pattern, *entity, terms_at(pattern, *entity, route.order),
                                     typical_bytes(*entity));
  });
}

}  // namespace monotable::toolkit::design
