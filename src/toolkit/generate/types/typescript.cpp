#include "toolkit/generate/types/typescript.hpp"

#include <map>

#include "monotable/detail/schema/format_traits.hpp"
#include "toolkit/generate/types/call_shapes.hpp"
#include "toolkit/schema/file/structure_list.hpp"
#include "toolkit/support/text/cpp_text.hpp"

namespace monotable::toolkit::generate {
namespace {

enum class flow : bool { read, written };

std::string property_name(std::string_view name) {
  return is_identifier(name) ? std::string(name) : json_string(name);
}

class typescript_module {
 public:
  explicit typescript_module(const schema_file& schema)
      : schema_(schema), structures_(structures_of(schema.specs())) {
    for (const char* taken : {"Schema", "Decimal", "Date", "Set", "ReadonlySet", "Array",
                              "ReadonlyArray", "Record", "Uint8Array", "Temporal"})
      scope_.as_is(taken);
    for (const entity_model* entity : schema.entities)
      names_[entity] = name_pair(entity->spec.name);
    for (const type_spec* structure : structures_)
      structure_names_.push_back(name_pair(structure->name));
  }

  [[nodiscard]] std::string text() const {
    std::string body;
    for (std::size_t i = 0; i < structures_.size(); ++i)
      body += interfaces(structure_names_[i], structures_[i]->members,
                         written_shape(structures_[i]->members));
    for (const entity_model* entity : schema_.entities)
      body += interfaces(names_.at(entity), entity->spec.fields, written_shape(*entity));
    body += "\nexport interface Schema {\n  entities: {\n";
    for (const entity_model* entity : schema_.entities) body += entity_entry(*entity);
    body += "  };\n  patterns: {\n";
    for (const access_pattern& pattern : schema_.patterns) body += pattern_entry(pattern);
    return concat(
        "// Made by `monotable generate typescript`. Use it as `open<Schema>(options)`.\n",
        body.contains("| Decimal") ? "import type { Decimal } from \"monotable\";\n" : "", body,
        "  };\n}\n");
  }

 private:
  struct type_names {
    std::string read, written;
  };
  using entries = std::vector<std::pair<std::string_view, std::string>>;

  type_names name_pair(std::string_view name) {
    return {scope_.as_type(name), scope_.as_type(concat(name, " input"))};
  }

  [[nodiscard]] static std::string string_type(const type_spec& type) {
    std::vector<std::string> choices;
    for (const std::string_view choice : type.allowed_strings())
      choices.push_back(json_string(choice));
    return union_of(choices, "string");
  }

  [[nodiscard]] std::string structure_type(const type_spec& type, flow way) const {
    if (!type.is_variant) {
      const type_names& names = structure_names_[position_of(structures_, type)];
      return way == flow::read ? names.read : names.written;
    }
    std::vector<std::string> alternatives;
    for (const field_spec& alternative : type.members)
      alternatives.push_back(concat("{ ", property_name(alternative.name), ": ",
                                    type_of(*alternative.type, way), " }"));
    return union_of(alternatives, "never");
  }

  /// Without the null of an optional.
  [[nodiscard]] std::string type_of(const type_spec& type, flow way) const {
    const bool is_read = way == flow::read;
    const std::string element =
        type.element == nullptr
            ? ""
            : concat(type_of(*type.element, way), type.element->optional ? " | null" : "");
    switch (type.kind) {
      case field_kind::string: return string_type(type);
      case field_kind::integer: return type.most > UINT32_MAX ? "number | bigint" : "number";
      case field_kind::floating: return "number";
      case field_kind::decimal: return is_read ? "number | Decimal" : "number | bigint | Decimal";
      case field_kind::timestamp:
        return concat(is_finer_than_millis(type.time_precision) ? "Temporal.Instant" : "Date",
                      is_read ? "" : " | string");
      case field_kind::boolean: return "boolean";
      case field_kind::binary: return "Uint8Array";
      case field_kind::null: return "null";
      case field_kind::list: return concat(is_read ? "Array<" : "ReadonlyArray<", element, ">");
      case field_kind::set:
        return is_read ? concat("Set<", element, ">")
                       : concat("ReadonlySet<", element, "> | ReadonlyArray<", element, ">");
      case field_kind::map: return concat("Record<string, ", element, ">");
      case field_kind::structure: return structure_type(type, way);
      case field_kind::any:
      case field_kind::unsupported: break;
    }
    return "unknown";
  }

  /// `may_be_null` says whether null can stand for an optional that is empty.
  [[nodiscard]] std::vector<std::string> members_of(const object_shape& shape, flow way,
                                                    bool may_be_null) const {
    std::vector<std::string> members;
    for (const object_member& member : shape) {
      members.push_back(concat(property_name(member.name),
                               member.is_required ? ": " : "?: ", type_of(*member.type, way),
                               may_be_null && member.type->optional ? " | null" : ""));
    }
    return members;
  }

  [[nodiscard]] std::string object_type(const object_shape& shape, flow way,
                                        bool may_be_null = false) const {
    return shape.empty() ? "Record<never, never>"
                         : concat("{ ", join(members_of(shape, way, may_be_null), "; "), " }");
  }

  [[nodiscard]] std::string keys_type(const std::vector<object_shape>& shapes) const {
    std::vector<std::string> keys;
    keys.reserve(shapes.size());
    for (const object_shape& shape : shapes) keys.push_back(object_type(shape, flow::written));
    return union_of(keys, "never");
  }

  [[nodiscard]] std::string bound_type(const query_shapes& queries) const {
    std::vector<std::string> bounds;
    bounds.reserve(queries.bounds.size());
    for (const type_spec* type : queries.bounds) bounds.push_back(type_of(*type, flow::written));
    return union_of(bounds, "never");
  }

  [[nodiscard]] std::string parents_type(const entity_model& entity) const {
    std::string links;
    for (const link_spec& link : entity.spec.links)
      links += concat(" ", property_name(link.name), ": ", names_.at(&schema_.entity(link.to)).read,
                      ";");
    return links.empty() ? "Record<never, never>" : concat("{", links, " }");
  }

  [[nodiscard]] std::string interfaces(const type_names& names, std::span<const field_spec> fields,
                                       const object_shape& written) const {
    const auto declare = [](std::string_view name, const std::vector<std::string>& members) {
      std::string text = concat("\nexport interface ", name, " {\n");
      for (const std::string& member : members) text += concat("  ", member, ";\n");
      return text + "}\n";
    };
    return declare(names.read, members_of(read_shape(fields), flow::read, false)) +
           declare(names.written, members_of(written, flow::written, true));
  }

  static std::string entry(std::string_view name, const entries& members) {
    std::string text = concat("    ", property_name(name), ": {\n");
    for (const auto& [member, type] : members) text += concat("      ", member, ": ", type, ";\n");
    return text + "    };\n";
  }

  [[nodiscard]] std::string entity_entry(const entity_model& entity) const {
    const query_shapes queries = shapes_of_queries(entity);
    std::vector<object_shape> lookups = unique_shapes(entity);
    lookups.insert(lookups.begin(), key_shape(entity));
    std::vector<std::string> indexes;
    for (const secondary_index& index : entity.home().indexes()) {
      if (is_in_index(entity.spec, index.name())) indexes.push_back(json_string(index.name()));
    }
    return entry(entity.spec.name,
                 {{"item", names_.at(&entity).read},
                  {"input", names_.at(&entity).written},
                  {"key", object_type(lookups.front(), flow::written)},
                  {"lookup", keys_type(lookups)},
                  {"changeable", object_type(changeable_shape(entity), flow::written, true)},
                  {"query", keys_type(queries.keys)},
                  {"bound", bound_type(queries)},
                  {"index", union_of(indexes, "never")},
                  {"parents", parents_type(entity)}});
  }

  [[nodiscard]] std::string pattern_entry(const access_pattern& pattern) const {
    const bool has_one = pattern.entities.size() == 1;
    std::vector<std::string> items;
    std::vector<std::string> inputs;
    for (const entity_model* entity : pattern.entities) {
      const std::string item = pattern.select.empty()
                                   ? names_.at(entity).read
                                   : object_type(selected_shape(pattern, *entity), flow::read);
      items.push_back(
          has_one ? item
                  : concat("(", item, " & { _type: ", json_string(entity->spec.name), " })"));
      inputs.push_back(names_.at(entity).written);
    }
    const entity_model& ranged = *pattern.entities[first_ranged(pattern)];
    const query_shapes queries = shapes_of_queries(pattern);
    return entry(pattern.name,
                 {{"gives", json_string(result_word(pattern))},
                  {"item", union_of(items, "never")},
                  {"input", union_of(inputs, "never")},
                  {"key", keys_type(queries.keys)},
                  {"changeable", object_type(changeable_shape(ranged), flow::written, true)},
                  {"bound", bound_type(queries)},
                  {"parents", has_one ? parents_type(ranged) : "Record<never, never>"}});
  }

  const schema_file& schema_;
  std::vector<const type_spec*> structures_;
  cpp_scope scope_;
  std::map<const entity_model*, type_names> names_;
  std::vector<type_names> structure_names_;
};

}  // namespace

std::string generate_typescript(const schema_file& schema) {
  return typescript_module(schema).text();
}

}  // namespace monotable::toolkit::generate
