#include "toolkit/schema/file/queries.hpp"

namespace monotable::toolkit::schema {

std::vector<std::string> query_fields(const entity_model& entity, std::string_view index) {
  std::vector<std::string> names;
  for (const key_argument& argument : entity.key(index).signature.arguments) {
    names.push_back(concat(entity.fields[argument.field].name, argument.member.empty() ? "" : ".",
                           argument.member));
  }
  return names;
}

name_list places_of(const table& home) {
  name_list places = names_in(home.indexes(), &secondary_index::name);
  places.insert(places.begin(), std::string_view());
  return places;
}

std::string describe_queries(const entity_model& entity, std::string_view index_lead) {
  std::string text;
  for (const std::string_view index : places_of(entity.home())) {
    if (!is_in_index(entity.spec, index)) continue;
    const std::vector<std::string> names = query_fields(entity, index);
    const name_list fields(names.begin(), names.end());
    const auto partition = std::span(fields).first(entity.key(index).signature.partition_size);
    const auto sort = std::span(fields).subspan(partition.size());
    text +=
        concat(text.empty() ? "" : "; ", index.empty() ? "the table" : concat(index_lead, index),
               " takes ", partition.empty() ? "no field" : join(partition),
               sort.empty() ? "" : ", and then perhaps ", join(sort));
  }
  return text;
}

pattern_route route_for_pattern(const access_pattern& pattern) {
  const pattern_route route = route_of(pattern);
  if (route.found) return route;
  fail(errc::invalid_schema, concat("no key serves the pattern ", pattern.name, "; ",
                                    describe_queries(*pattern.entities.front()),
                                    "; `monotable design` adds a key that does"));
}

}  // namespace monotable::toolkit::schema
