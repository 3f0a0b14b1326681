#include "toolkit/schema/file/relationship_loader.hpp"

#include <algorithm>

#include "monotable/detail/schema/link_rules.hpp"
#include "monotable/detail/schema/tenant_rules.hpp"
#include "schema/related_entities.hpp"
#include "toolkit/support/text/expression_language.hpp"
#include "toolkit/support/yaml/yaml_text.hpp"

namespace monotable::toolkit::schema {
namespace {

/// The name of one of an entity's links or fields, in the file.
const yaml_node& place_of_part(const node_reader::entry& entity, std::string_view section,
                               std::string_view name) {
  return *key_of(entry_of(entity.content, section), name);
}

void check_in_place(std::span<const entity_spec> specs, const entity_spec& entity,
                    const node_reader::entry& entry, problem_list& problems) {
  for (const link_spec& link : entity.links)
    problems.check(place_of_part(entry, "links", link.name),
                   [&] { check_link_among(specs, entity, link); });
  for (const field_spec& field : entity.fields) {
    if (!field.is_kept()) continue;
    problems.check(place_of_part(entry, "fields", field.name),
                   [&] { check_kept_among(specs, entity, field); });
  }
  for (const unique_spec& unique : entity.uniques)
    problems.check(place_of_part(entry, "fields", unique.field),
                   [&] { check_namespace(specs, entity, unique); });
}

void load_where(schema_file& schema, entity_spec& entity, const node_reader::entry& entry,
                problem_list& problems) {
  auto& fields = schema.storage.keep(std::vector(entity.fields.begin(), entity.fields.end()));
  entity.fields = fields;
  for (field_spec& field : fields) {
    if (!field.is_tally()) continue;
    const yaml_node* options = entry_of(entry_of(entry.content, "fields"), field.name);
    const std::string_view where = node_reader(problems).text(entry_of(options, "where"));
    if (where.empty()) continue;
    problems.check(*entry_of(options, "where"), [&] {
      const entity_model& child = schema.entity(names_followed_by(field).entity);
      field.counts_where.held = &schema.storage.keep(parse_condition(child, where));
    });
  }
}

}  // namespace

void relate_entities(schema_file& schema, std::span<const node_reader::entry> entries,
                     problem_list& problems) {
  const std::size_t faults = problems.count();
  std::vector<entity_spec> specs = schema.specs();
  for (std::size_t i = 0; i < specs.size(); ++i)
    check_in_place(specs, specs[i], entries[i], problems);
  if (problems.count() != faults ||
      std::ranges::none_of(schema.entities, &entity_model::is_related))
    return;
  for (std::size_t i = 0; i < specs.size(); ++i) load_where(schema, specs[i], entries[i], problems);
  problems.check(*entries.front().key, [&] {
    const auto& related = schema.storage.keep(std::make_shared<related_entities>(specs));
    for (std::size_t i = 0; i < specs.size(); ++i) {
      problems.check(*entries[i].key, [&] {
        schema.entities[i] = schema.storage.keep(compile_entity(related->specs()[i])).get();
      });
    }
  });
}

void check_tenants(const schema_file& schema, problem_list& problems) {
  if (schema.home == nullptr || schema.home->tenant_field().empty()) return;
  const std::vector<entity_spec> specs = schema.specs();
  const yaml_node* entities = entry_of(schema.root.get(), "entities");
  if (!specs.empty() && std::ranges::none_of(specs, has_tenant))
    problems.add(*entry_of(entry_of(schema.root.get(), "table"), "tenant"),
                 "no entity has this field");
  for (const entity_spec& entity : specs) {
    problems.check(*key_of(entities, entity.name), [&entity] { check_tenancy(entity); });
    const yaml_node* links = entry_of(entry_of(entities, entity.name), "links");
    for (const link_spec& link : entity.links)
      problems.check(*key_of(links, link.name), [&] { check_tenant_link(specs, entity, link); });
  }
}

void check_routes_to_children(const schema_file& schema, problem_list& problems) {
  const std::vector<entity_spec> specs = schema.specs();
  for (const entity_spec& entity : specs) {
    const yaml_node* links =
        entry_of(entry_of(entry_of(schema.root.get(), "entities"), entity.name), "links");
    for (const link_spec& link : entity.links)
      problems.check(*key_of(links, link.name),
                     [&] { check_route_to_children(specs, entity, link); });
  }
}

}  // namespace monotable::toolkit::schema
