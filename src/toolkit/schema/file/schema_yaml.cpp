#include "monotable/toolkit/schema_yaml.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "schema/entity_model.hpp"
#include "toolkit/schema/file/field_options.hpp"
#include "toolkit/schema/file/schema_file.hpp"
#include "toolkit/schema/file/structure_list.hpp"
#include "toolkit/schema/file/vocabulary.hpp"
#include "toolkit/support/text/expression_language.hpp"
#include "toolkit/support/yaml/yaml_text.hpp"
#include "value/attempt.hpp"

namespace monotable::toolkit::schema {
namespace {

yaml_node key_node(const key_schema& key, bool local) {
  std::vector<yaml_node> sides;
  for (const std::span<const key_attribute> side : declared_sides(key, local)) {
    std::vector<yaml_node> attributes;
    for (const key_attribute& attribute : side) {
      const yaml_node name = name_node(attribute.name);
      attributes.push_back(
          attribute.type == key_type::string
              ? name
              : inline_map_node({{"name", name}, {"type", name_node(word_for(attribute.type))}}));
    }
    if (!attributes.empty())
      sides.push_back(attributes.size() == 1 ? attributes.front() : list_node(attributes));
  }
  return list_node(std::move(sides));
}

/// Leaves out a map or list that is empty.
void set_if_any(yaml_node& map, std::string_view key, yaml_node content) {
  if (!content.children.empty()) set_entry(map, key, std::move(content));
}

void set_name_if_any(yaml_node& map, std::string_view key, std::string_view name) {
  if (!name.empty()) set_entry(map, key, name_node(name));
}

void set_amount_if_any(yaml_node& map, std::string_view key, double amount) {
  if (amount > 0) set_entry(map, key, plain_node(fmt::format("{}", amount)));
}

yaml_node table_node(const table& home) {
  yaml_node node = map_node();
  set_entry(node, "name", name_node(home.name()));
  set_entry(node, "key", key_node(home.key(), false));
  if (const auto marker = home.marker_attribute(); marker != default_type_marker)
    set_entry(node, "type_marker", marker.empty() ? plain_node("false") : name_node(marker));
  set_name_if_any(node, "tenant", home.tenant_field());
  set_name_if_any(node, "time_to_live", home.expiry_attribute());
  if (home.streamed() != stream_view::none)
    set_entry(node, "stream", name_node(word_for(home.streamed())));
  set_if_any(node, "reserved", list_of(home.reserved_prefixes(), string_node));
  yaml_node indexes = map_node();
  for (const secondary_index& index : home.indexes()) {
    yaml_node options = inline_map_node({{"key", key_node(index.key(), index.is_local())}});
    if (index.is_local()) set_entry(options, "local", plain_node("true"));
    if (index.projected() == projection::keys) set_entry(options, "project", name_node("keys"));
    set_if_any(options, "project", list_of(index.included()));
    set_entry(indexes, index.name(), std::move(options));
  }
  set_if_any(node, "indexes", std::move(indexes));
  return node;
}

yaml_node indexes_node(const entity_spec& entity) {
  yaml_node indexes = map_node();
  for (const secondary_index& index : entity.home->indexes()) {
    yaml_node templates = list_of(declared_templates(entity, index.name()), string_node);
    condition when;
    for (const sparse_spec& sparse : entity.sparse) {
      if (sparse.index == index.name()) when = when && sparse.when();
    }
    if (when.empty()) {
      set_if_any(indexes, index.name(), std::move(templates));
      continue;
    }
    yaml_node options = inline_map_node();
    set_if_any(options, "key", std::move(templates));
    set_entry(options, "when", string_node(print_condition(when)));
    set_entry(indexes, index.name(), std::move(options));
  }
  return indexes;
}

yaml_node fills_node(const entity_spec& entity, fill_spec::purpose use) {
  yaml_node fills = map_node();
  for (const fill_spec& fill : entity.fills) {
    if (fill.use == use) set_entry(fills, fill.attribute, string_node(fill.text));
  }
  return fills;
}

yaml_node links_node(const entity_spec& entity) {
  yaml_node links = map_node();
  for (const link_spec& link : entity.links) {
    set_entry(links, link.name,
              inline_map_node({{"to", name_node(link.to)},
                               {"by", list_of(link.declared_by())},
                               {"on_delete", name_node(word_for(link.rule))}}));
  }
  return links;
}

yaml_node workload_node(const workload_spec& expected) {
  yaml_node terms = inline_map_node();
  for (const auto& [word, member] : workload_amounts)
    set_amount_if_any(terms, word, expected.*member);
  set_if_any(terms, "updated", list_of(expected.updated));
  return terms;
}

yaml_node pattern_node(const pattern_spec& pattern) {
  yaml_node terms =
      inline_map_node({{"entities", list_of(names_in(pattern.members, &entity_spec::name))},
                       {"by", list_of(pattern.by)}});
  set_name_if_any(terms, pattern.is_prefix ? "prefix" : "range", pattern.range);
  if (pattern.order != range_order::of_key)
    set_name_if_any(terms, "order",
                    pattern.order == range_order::ascending ? "ascending" : "descending");
  if (pattern.limit > 0) set_entry(terms, "limit", plain_node(std::to_string(pattern.limit)));
  set_name_if_any(terms, "since", pattern.since);
  if (pattern.has_where)
    set_entry(terms, "where", string_node(print_condition(pattern.where.get())));
  set_if_any(terms, "select", list_of(pattern.select));
  if (pattern.counts) set_entry(terms, "count", plain_node("true"));
  if (pattern.may_filter) set_entry(terms, "may_filter", plain_node("true"));
  if (pattern.consistent) set_entry(terms, "consistent", plain_node("true"));
  set_name_if_any(terms, "index", pattern.is_on_table ? table_word : pattern.index);
  set_amount_if_any(terms, "per_second", pattern.per_second);
  set_amount_if_any(terms, "items", pattern.items);
  return terms;
}

class yaml_writer {
 public:
  yaml_writer(const table& home, std::span<const entity_spec> entities)
      : home_(home), entities_(entities), structures_(structures_of(entities)) {
    for (const type_spec* structure : structures_) {
      std::string name(structure->name);
      while (has(structure_names_, name) ||
             std::ranges::find(basic_types, name, &basic_type::word) != basic_types.end())
        name += '_';
      structure_names_.push_back(name);
    }
  }

  std::string write(std::span<const pattern_spec> patterns) {
    yaml_node types = map_node();
    for (std::size_t i = 0; i < structures_.size(); ++i)
      set_entry(types, structure_names_[i], fields_node(nullptr, structures_[i]->members));
    yaml_node entities = map_node();
    for (const entity_spec& entity : entities_)
      set_entry(entities, entity.name, entity_node(entity));
    yaml_node queries = map_node();
    for (const pattern_spec& pattern : patterns)
      set_entry(queries, pattern.name, pattern_node(pattern));

    yaml_node root = map_node();
    set_entry(root, "monotable", plain_node("1"));
    set_entry(root, "table", table_node(home_));
    set_if_any(root, "types", std::move(types));
    set_if_any(root, "entities", std::move(entities));
    set_if_any(root, "patterns", std::move(queries));
    yaml_node deployed = map_node();
    set_name_if_any(deployed, "write_region", home_.write_region());
    set_if_any(root, "deployment", std::move(deployed));
    return to_yaml(root);
  }

 private:
  [[nodiscard]] std::string type_text(const type_spec& type) const {
    std::string text;
    if (type.element != nullptr) {
      const std::string_view container = type.kind == field_kind::list ? "list" : "map";
      text = concat(type.kind == field_kind::set ? "set" : container, "<", type_text(*type.element),
                    ">");
    } else if (type.is_variant) {
      std::vector<std::string> alternatives;
      for (const field_spec& tag : type.members) {
        const std::string& name = structure_names_[position_of(structures_, *tag.type)];
        alternatives.push_back(tag.name == name ? name : concat(tag.name, "=", name));
      }
      text = concat("variant<", join(alternatives), ">");
    } else {
      text = type.kind == field_kind::structure ? structure_names_[position_of(structures_, type)]
                                                : basic_type_of(type).word;
    }
    return type.optional ? concat("optional<", text, ">") : text;
  }

  /// `entity` is null for the members of a structure.
  [[nodiscard]] yaml_node fields_node(const entity_spec* entity,
                                      std::span<const field_spec> fields) const {
    yaml_node all = map_node();
    for (const field_spec& field : fields) {
      const yaml_node type = name_node(type_text(*field.type));
      yaml_node options = inline_map_node({{"type", type}});
      bool has_options = false;
      for (const field_option& option : field_options()) {
        if (option.print == nullptr || (entity == nullptr && !option.is_for_members)) continue;
        if (std::optional<yaml_node> given = option.print({entity, field})) {
          set_entry(options, option.word, std::move(*given));
          has_options = true;
        }
      }
      entry_notes notes;
      if (field.is_upgraded) notes.remark = "In C++, it is also upgraded from older items.";
      if (field.type->guard != nullptr || field.type->on_update != nullptr)
        notes.remark = "In C++, its codec also adds a condition or an update to writes.";
      set_entry(all, field.name, has_options ? options : type, notes);
    }
    return all;
  }

  [[nodiscard]] yaml_node entity_node(const entity_spec& entity) const {
    yaml_node node = map_node();
    if (entity.marker_value != entity.name)
      set_entry(node, "marked_as", name_node(entity.marker_value));
    set_if_any(node, "identity", list_of(entity.identity));
    set_if_any(node, "key", list_of(declared_templates(entity, {}), string_node));
    if (entity.shares_keys) set_entry(node, "shares_keys", plain_node("true"));
    set_if_any(node, "indexes", indexes_node(entity));
    set_if_any(node, "attributes", fills_node(entity, fill_spec::purpose::attribute));
    set_if_any(node, "composites", fills_node(entity, fill_spec::purpose::composite));
    yaml_node constants = map_node();
    for (const constant_spec& constant : entity.constants)
      set_entry(constants, constant.attribute, value_node(constant.content.get()));
    set_if_any(node, "constants", std::move(constants));
    set_if_any(node, "links", links_node(entity));
    set_if_any(node, "inferred", list_of(entity.inferred));
    set_if_any(node, "expect", workload_node(entity.expected));
    set_entry(node, "fields", fields_node(&entity, entity.fields));
    return node;
  }

  const table& home_;
  std::span<const entity_spec> entities_;
  std::vector<const type_spec*> structures_;
  std::vector<std::string> structure_names_;
};

}  // namespace
}  // namespace monotable::toolkit::schema

namespace monotable::detail {

result<std::string> schema_yaml(const table& home, std::span<const entity_spec> entities,
                                std::span<const pattern_spec> patterns) {
  return attempt([&] { return toolkit::yaml_writer(home, entities).write(patterns); });
}

}  // namespace monotable::detail
