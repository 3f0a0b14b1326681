#include <algorithm>

#include "toolkit/adopt/formats/formats.hpp"
#include "toolkit/adopt/infer/key_text.hpp"

namespace monotable::toolkit::adopt {
namespace {

/// Reads `partitionKey` or `sortKey`. A key of several attributes has the name in the plural.
std::vector<key_attribute> toolbox_key(source_node index, std::string_view side) {
  const std::vector<source_node> keys =
      index[side] ? std::vector{index[side]} : index[concat(side, "s")].elements();
  return read_key_attributes(keys, "name", "type");
}

index_draft toolbox_index(std::string_view name, source_node index) {
  return {name, toolbox_key(index, "partitionKey"), toolbox_key(index, "sortKey"),
          index["type"].text() == "local"};
}

/// `text`, as the transformer stores it. Throws for one that is not a prefix or a suffix.
std::string transformed(std::string text, source_node transformer) {
  const std::string_view kind = transformer["transformerId"].text();
  const std::string_view delimiter = literal_text(transformer["delimiter"].text("#"));
  if (kind == "prefix") return concat(literal_text(transformer["prefix"].text()), delimiter, text);
  if (kind == "suffix") return concat(text, delimiter, literal_text(transformer["suffix"].text()));
  require(!transformer || kind == "pipe", kind, "the field holds the value as it is stored");
  for (const source_node step : transformer["transformers"].elements())
    text = transformed(std::move(text), step);
  return text;
}

/// Whether any schema in these stores a value or a name otherwise than the program has it.
bool respells(source_node schemas) {
  if (schemas.is_list()) return std::ranges::any_of(schemas.elements(), respells);
  if (!schemas.is_map()) return false;
  if (schemas["savedAs"] || schemas["transform"]) return true;
  return std::ranges::any_of(schemas.members(),
                             [](const auto& member) { return respells(member.second); });
}

class toolbox_reader {
 public:
  toolbox_reader(schema_draft& draft, source_node node)
      : draft_(draft), node_(node), entity_(draft.add_entity(node["entityName"].text())) {}

  void read() {
    entity_.writes_half_keys = true;
    for (const auto& [name, attribute] : node_["schema"]["attributes"].members())
      read_attribute(name, attribute);
    add_time_stamp("created", "_ct", field_role::created);
    add_time_stamp("modified", "_md", field_role::updated);
  }

 private:
  const type_spec* type_from(source_node schema, const std::string& place) {
    const std::string_view type = schema["type"].text();
    if (type == "string") return draft_.one_of(schema["enum"].texts());
    if (schema["enum"]) draft_.leave_out("enum", place);
    if (type == "number") return schema_draft::basic("decimal");
    if (type == "boolean") return schema_draft::basic("bool");
    if (type == "binary") return schema_draft::basic("binary");
    if (type == "list")
      return draft_.container(field_kind::list, inner_type(schema["elements"], place));
    if (type == "record")
      return draft_.container(field_kind::map, inner_type(schema["elements"], place));
    if (type == "set") {
      const type_spec* element = inner_type(schema["elements"], place);
      if (is_ordered(element->kind)) return draft_.container(field_kind::set, element);
    }
    if (type == "map") {
      std::vector<field_spec> members;
      for (const auto& [name, member] : schema["attributes"].members()) {
        const std::string inner = concat(place, ".", name);
        members.push_back(field_from(name, member, inner_type(member, inner)));
      }
      return draft_.structure(place, std::move(members));
    }
    if (type != "any" && type != "null") draft_.leave_out(concat("the check of ", type), place);
    if (respells(schema["elements"]))
      draft_.leave_out(concat("savedAs and transform inside ", type,
                              ", so the field holds the value as it is stored"),
                       place);
    return schema_draft::basic("any");
  }

  static const type_spec* stored_type(source_node schema) {
    const bool is_text = schema["transform"]["transformerId"].text() != "custom";
    return schema_draft::basic(is_text ? "string" : "any");
  }

  void leave_out_settings(source_node schema, name_list known, const std::string& place) {
    known.insert(known.end(),
                 {"type", "required", "savedAs", "key", "enum", "elements", "attributes", "keys"});
    leave_out_others(draft_, schema, known, place);
    if (schema["keys"]["transform"] || schema["keys"]["enum"])
      draft_.leave_out("the rule for a record's keys", place);
  }

  /// The type of a member or an element. Unlike a field, it can have no fill and no default.
  const type_spec* inner_type(source_node schema, const std::string& place) {
    leave_out_settings(schema, {}, place);
    return schema["transform"] ? stored_type(schema) : type_from(schema, place);
  }

  field_spec field_from(std::string_view name, source_node schema, const type_spec* type) {
    field_spec field = draft_.make_field(name, type);
    field.stored_name = schema["savedAs"].text(name);
    draft_.set_optional(field,
                        schema["required"].text() == "never" && field.kind != field_kind::set);
    return field;
  }

  void note_if_computed(const field_spec& field, source_node schema) {
    const bool is_key =
        draft_.home.is_index_key(field.stored_name) || draft_.home.is_table_key(field.stored_name);
    if (is_key && (schema["hidden"].is_true() || is_key_like(field.name))) {
      draft_.leave_out(
          "the computeKey or link that may fill a key, which the export drops; give the key a "
          "template, or let `monotable adopt --table NAME` infer one from the items",
          entity_.place_of(field.name));
    }
  }

  void read_attribute(std::string_view name, source_node schema) {
    const std::string place = entity_.place_of(name);
    const std::string_view attribute = schema["savedAs"].text(name);
    source_node fallback = schema[schema["keyDefault"] ? "keyDefault" : "putDefault"];
    // Toolbox gives a default only on a put, so an attribute that it has removed stays absent.
    if (fallback && schema["required"].text() == "never") {
      draft_.leave_out("the default of an optional attribute, so give each new item its value",
                       place);
      fallback = {};
    }
    const bool is_primary = draft_.home.is_table_key(attribute);
    const bool is_constant = schema["type"].text() == "string" && fallback["value"] &&
                             schema["enum"].texts() == name_list{fallback["value"].text()};
    leave_out_settings(
        schema,
        {"transform", "keyDefault", "putDefault", is_primary || is_constant ? "hidden" : ""},
        place);
    std::string pattern;
    bool has_template = false;
    if (is_constant || schema["transform"]) {
      has_template = draft_.carry(concat("the transform of ", place), [&] {
        const std::string plain = is_constant ? std::string(literal_text(fallback["value"].text()))
                                              : part_text(name, ":raw");
        pattern = transformed(plain, schema["transform"]);
      });
    }
    if (has_template) {
      const bool is_key = is_primary || is_constant;
      draft_.fill(entity_, attribute, pattern,
                  is_key ? fill_spec::purpose::key : fill_spec::purpose::composite);
      if (is_constant) return;
    }

    const bool is_opaque = schema["transform"] && !has_template;
    const type_spec* opaque =
        schema["type"].text() == "string" ? schema_draft::basic("string") : stored_type(schema);
    field_spec& field = entity_.fields.emplace_back(
        field_from(name, schema, is_opaque ? opaque : type_from(schema, place)));
    if (has_template) {
      field.storage = field_storage::key_only;
      field.stored_name = field.name;
    } else {
      note_if_computed(field, schema);
    }
    if (fallback["value"] && !is_opaque) {
      draft_.set_default(entity_, field, fallback["value"].json());
    } else if (fallback) {
      draft_.leave_out("a computed default", place);
    }
  }

  void add_time_stamp(std::string_view name, std::string_view attribute, field_role role) {
    const source_node setting = node_["timestamps"][name];
    if (node_["timestamps"].is_false() || setting.is_false()) return;
    const std::string_view stored_name = setting["savedAs"].text(attribute);
    std::erase_if(entity_.fields,
                  [&](const field_spec& field) { return field.stored_name == stored_name; });
    field_spec& field = entity_.fields.emplace_back(
        draft_.make_field(setting["name"].text(name), schema_draft::basic("timestamp")));
    field.stored_name = stored_name;
    draft_.set_role(entity_, field, role);
  }

  schema_draft& draft_;
  source_node node_;
  entity_draft& entity_;
};

}  // namespace

bool read_dynamodb_toolbox(const source_file& file, schema_draft& draft) {
  const std::vector<source_node> found = gather(file.root, [](source_node node) {
    return !node["entityName"].text().empty() && node["schema"]["attributes"] && node["table"];
  });
  if (found.empty()) return false;
  const std::vector<source_node> entities = entities_of_table(
      draft, found, [](source_node node) { return node["table"]["tableName"].text(); }, file.table);
  const source_node home = entities.front()["table"];
  draft.home.key = toolbox_index({}, home);
  for (const auto& [name, index] : home["indexes"].members())
    draft.home.indexes.push_back(toolbox_index(name, index));
  if (!draft.home.indexes.empty())
    draft.note(
        "The export does not say what the indexes project, so each is taken to have it all.");
  const bool unmarked = std::ranges::all_of(
      entities, [](source_node node) { return node["entityAttribute"].is_false(); });
  draft.home.marker = unmarked ? "" : home["entityAttributeSavedAs"].text("_et");
  for (const source_node node : entities) toolbox_reader(draft, node).read();
  draft.note("The export holds no `link` or `validate`, so monotable does not apply them.");
  return true;
}

}  // namespace monotable::toolkit::adopt
