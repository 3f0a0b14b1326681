#include "request/pattern_commands.hpp"

#include <algorithm>
#include <utility>

#include "expression/inspect.hpp"
#include "monotable/detail/request/command_spec.hpp"
#include "schema/field_expressions.hpp"
#include "versions/stored_words.hpp"

namespace monotable::detail {
namespace {

list in_key_order(const pattern_route& route, list& values) {
  list parts;
  parts.reserve(values.size());
  for (const std::size_t position : route.order) parts.push_back(std::move(values.at(position)));
  return parts;
}

std::vector<path> selected_paths(const pattern_spec& pattern) {
  return {pattern.select.begin(), pattern.select.end()};
}

/// Whether the library sets the range, so that no item has a time that is yet to come.
bool is_stamped(const pattern_spec& pattern, const entity_model& entity) {
  const field_role role = term_field(pattern, entity, pattern.range).role;
  return role == field_role::created || role == field_role::updated;
}

/// The pattern's range, if the route's key has only a cut form of that time.
std::string_view cut_range(const pattern_spec& pattern, const pattern_route& route,
                           const entity_model& entity) {
  if (pattern.range.empty() || is_head(pattern, entity.spec)) return {};
  const key_model& key = entity.key(route.index);
  const key_argument& next = key.signature.arguments[route.depth()];
  const attribute_model::part& part = key.attributes[next.attribute]->parts[next.part];
  return cuts_time(part, *part.source) ? part.field : std::string_view();
}

}  // namespace

condition where_for(const pattern_spec& pattern, const entity_model& entity) {
  if (!pattern.has_where || is_head(pattern, entity.spec)) return {};
  const condition where = pattern.where.get();
  bool applies = true;
  for_each_path(where, [&](const path& place) {
    applies = applies && (place.root() == no_attribute || has_field(entity.spec, place.root()));
  });
  return applies ? where : condition();
}

condition filter_for(const pattern_spec& pattern, const entity_model& entity,
                     std::string_view index) {
  const condition where = where_for(pattern, entity);
  if (where.empty() || index.empty() || has_custom(where)) return where;
  const auto group = std::ranges::find(entity.groups, index, &attribute_group::index);
  const bool is_needless =
      group != entity.groups.end() && !group->when.empty() &&
      describe_condition(group->when) == describe_condition(resolve_condition(entity, where));
  return is_needless ? condition() : where;
}

const field_spec& term_field(const pattern_spec& pattern, const entity_model& entity,
                             std::string_view text) {
  const pattern_term term = term_in(pattern, entity.spec, text);
  if (term.member.empty()) return entity.field(term.field);
  return *resolve_member(entity, term).declared;
}

get_spec get_along(const pattern_spec& pattern, const pattern_route& route,
                   const entity_model* entity, list values) {
  get_spec get;
  get.address = {entity, in_key_order(route, values)};
  get.consistent = pattern.consistent;
  get.chosen = selected_paths(pattern);
  return get;
}

read_spec query_along(const pattern_spec& pattern, const pattern_route& route,
                      std::span<const entity_model* const> entities, list values) {
  read_spec read;
  read.home = &entities.front()->home();
  read.index = route.index;
  read.parts = in_key_order(route, values);
  require(!pattern.has_where || std::ranges::any_of(entities,
                                                    [&](const entity_model* entity) {
                                                      return !where_for(pattern, *entity).empty();
                                                    }),
          pattern.name, "none of the pattern's entities has the fields that its `where` tests");
  for (const entity_model* entity : entities) {
    condition filter = filter_for(pattern, *entity, route.index);
    for (std::size_t position = 0; position < pattern.by.size(); ++position) {
      if (route.order.contains(position)) continue;
      const pattern_term term = term_in(pattern, entity->spec, pattern.by[position]);
      filter = filter && path_to(term) == values.at(position);
    }
    read.sources.push_back(
        {entity, filter, is_head(pattern, entity->spec), cut_range(pattern, route, *entity)});
  }
  if (route.walks()) {
    const auto stamped = [&](const entity_model* entity) { return is_stamped(pattern, *entity); };
    read.parts.emplace(read.parts.begin() + static_cast<std::ptrdiff_t>(route.bucket_position));
    read.walk = {route.bucket, route.bucket_position,
                 !pattern.since.empty() || std::ranges::all_of(entities, stamped)};
  }
  if (!pattern.since.empty()) {
    const result<timestamp> start = parse_iso8601(pattern.since);
    require(start.has_value(), pattern.since, "`since` is a time in ISO 8601, such as 2027-01-01");
    read.lower = {*start};
  }
  if (pattern.limit > 0) read.limit = pattern.limit;
  read.starts_at_end = route.starts_at_end;
  read.consistent = pattern.consistent;
  read.count_only = read.keys_only = pattern.counts;
  read.chosen = selected_paths(pattern);
  read.follow = true;
  return read;
}

}  // namespace monotable::detail
