#include "toolkit/generate/step_functions/query_shape.hpp"

#include <algorithm>
#include <ranges>

#include "request/key_range.hpp"
#include "request/pattern_commands.hpp"
#include "toolkit/generate/step_functions/states.hpp"
#include "toolkit/schema/file/queries.hpp"
#include "versions/version_tree.hpp"

namespace monotable::toolkit::generate {
namespace {

key_stem stem_of(const key_model& key, std::size_t position, const name_list& arguments) {
  key_stem stem{key.attributes[position], {}};
  check_key_attribute(*stem.attribute);
  for (const auto& part : stem.attribute->parts) {
    const auto* const given =
        std::ranges::find_if(key.signature.arguments, [&](const key_argument& argument) {
          return (argument.attribute == position && argument.part == stem.inputs.size()) ||
                 (argument.field == part.position && argument.settles_field);
        });
    const auto number = static_cast<std::size_t>(given - key.signature.arguments.begin());
    if (number >= arguments.size()) break;
    stem.inputs.push_back(arguments[number]);
  }
  return stem;
}

}  // namespace

query_shape::query_shape(const access_pattern& pattern)
    : name(pattern.name), entities(pattern.entities), has_range(!pattern.range.empty()) {
  const entity_model& first = *entities.front();
  const pattern_route route = route_for_pattern(pattern);
  starts_at_end = route.starts_at_end;
  limit = pattern.limit;
  const key_model& key = first.key(route.index);
  if (!route.index.empty()) index = &first.home().index_named(route.index);
  if (index != nullptr && !holds_whole_items(*index, entities)) {
    selects_all = index->is_local();
    fetches = !index->is_local();
  } else if (index != nullptr) {
    sees_marks = index->projects(mark_attribute);
  }
  name_list arguments;
  for (const std::size_t given : route.order) {
    std::string_view input = pattern.by[given];
    if (is_any_case(first.spec, input)) input.remove_suffix(any_case_suffix.size());
    by.emplace_back(input, &first.fields[key.signature.arguments[by.size()].field]);
    arguments.push_back(input);
  }

  // Several entities agree only on the partition key.
  const std::size_t most = entities.size() > 1
                               ? key.partition_size
                               : std::max(key.partition_size, key.attributes.size() - 1);
  while (fixed.size() < most && stem_of(key, fixed.size(), arguments).next() == nullptr)
    fixed.push_back(stem_of(key, fixed.size(), arguments));
  if (entities.size() > 1 && key.attributes.size() > key.partition_size + 1)
    refuse("query several entities by a multi-attribute sort key");
  for (const entity_model* entity : entities) {
    if (fixed.size() < key.attributes.size())
      sorted.push_back(stem_of(entity->key(route.index), fixed.size(), arguments));
  }

  position = names_in(first.home().key().attributes, &key_attribute::name);
  for (const attribute_model* attribute : key.attributes) add_once(position, attribute->name);
}

std::string query_shape::option(std::string_view word) const {
  const name_list fields = names_in(by, [](const auto& given) { return given.first; });
  std::string free(word);
  while (has(fields, free)) free.insert(0, "_");
  return free;
}

std::vector<std::string> query_shape::input_names() const {
  const auto fields = std::views::keys(by);
  std::vector<std::string> names(fields.begin(), fields.end());
  if (has_range) names.insert(names.end(), {option("from"), option("to")});
  names.insert(names.end(), {option("limit"), option("reverse"), option("cursor")});
  return names;
}

void check_pattern_is_plain(const access_pattern& pattern) {
  const pattern_route route = route_for_pattern(pattern);
  if (pattern.counts || !pattern.select.empty())
    refuse("count items or select their fields", pattern.name);
  if (pattern.is_prefix || !pattern.since.empty() || route.walks())
    refuse("read by `prefix`, from `since`, or through time buckets", pattern.name);
  for (const entity_model* entity : pattern.entities) {
    if (is_head(pattern, entity->spec)) refuse("read an entity that lacks the range", pattern.name);
    if (route.order.size() < pattern.by.size() ||
        !filter_for(pattern, *entity, route.index).empty())
      refuse("filter a query; give the pattern a key that needs no filter", pattern.name);
  }
}

std::string text_past(std::string_view ending, std::string_view attribute) {
  const auto past = past_prefix(ending);
  if (!past) refuse("bound a key whose parts have no text between them", attribute);
  return past->as_string();
}

std::string_view stem_ending(const key_stem& stem) {
  return stem.inputs.empty() ? stem.attribute->lead
                             : stem.attribute->parts[stem.inputs.size() - 1].followed_by;
}

}  // namespace monotable::toolkit::generate
