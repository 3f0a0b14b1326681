#include <algorithm>

#include "toolkit/adopt/formats/formats.hpp"
#include "toolkit/adopt/infer/peer_layouts.hpp"

namespace monotable::toolkit::adopt {
namespace {

/// These bound the work on templates that refer to each other.
constexpr int max_template_depth = 8;
constexpr int max_expansions = 9'999;

class onetable_reader {
 public:
  onetable_reader(schema_draft& draft, source_node schema, std::string_view name)
      : draft_(draft),
        params_(schema["params"]),
        model_(schema["models"][name]),
        entity_(draft.add_entity(name)) {}

  void read() {
    entity_.writes_half_keys = true;
    for (const auto& [name, field] : model_.members()) {
      if (!field["value"] && name != draft_.home.marker) read_field(name, field);
    }
    add_time_stamp("create", params_["createdField"].text("created"), field_role::created);
    add_time_stamp("update", params_["updatedField"].text("updated"), field_role::updated);
    for (const auto& member : model_.members()) {
      const std::string_view name = member.first;
      const source_node field = member.second;
      if (field["value"] && name != draft_.home.marker)
        draft_.carry(concat("the value of ", entity_.place_of(name)),
                     [&] { read_value(name, field); });
      if (field["unique"].is_true())
        draft_.carry(concat("the uniqueness of ", entity_.place_of(name)),
                     [&] { read_unique(name, field); });
    }
  }

  /// Makes a number of each of the key's attributes that this model stores as one.
  void set_key_types(index_draft& index) const {
    for (key_attribute& attribute : index.partition) set_key_type(attribute);
    for (key_attribute& attribute : index.sort) set_key_type(attribute);
  }

 private:
  void set_key_type(key_attribute& attribute) const {
    for (const auto& [name, field] : model_.members()) {
      if (field["map"].text(name) != attribute.name) continue;
      const std::string type = to_lower(field["type"].text());
      if (type == "number" || (type == "date" && is_epoch(date_format(field))))
        attribute.type = key_type::number;
    }
  }

  [[nodiscard]] format date_format(source_node field) const {
    if (field["ttl"].is_true()) return format::epoch_seconds;
    return field["isoDates"].is_true() || params_["isoDates"].is_true() ? format::native
                                                                        : format::epoch_millis;
  }

  const type_spec* structure_from(source_node schema, const std::string& place) {
    std::vector<field_spec> members;
    for (const auto& [name, member] : schema.members())
      members.push_back(field_from(name, member, concat(place, ".", name), {}));
    return draft_.structure(place, std::move(members));
  }

  const type_spec* type_from(source_node field, const std::string& place) {
    const std::string type = to_lower(field["type"].text());
    if (type.empty())
      draft_.leave_out("a type that JSON dropped, and that is taken to be string", place);
    if (type.empty() || type == "string" || field["crypt"].is_true())
      return draft_.one_of(field["crypt"].is_true() ? name_list() : field["enum"].texts());
    if (field["enum"]) draft_.leave_out("enum", place);
    if (type == "number") return schema_draft::basic("decimal");
    if (type == "boolean") return schema_draft::basic("bool");
    if (type == "date") return schema_draft::basic("timestamp");
    if (type == "binary" || type == "buffer" || type == "arraybuffer")
      return schema_draft::basic("binary");
    if (type == "object" && field["schema"]) return structure_from(field["schema"], place);
    if (type == "array") return draft_.container(field_kind::list, element_from(field, place));
    if (type != "object" && type != "set") draft_.leave_out(concat("the type ", type), place);
    return schema_draft::basic("any");
  }

  const type_spec* element_from(source_node field, const std::string& place) {
    const source_node items = field["items"];
    if (const source_node schema = items["schema"] ? items["schema"] : field["schema"])
      return structure_from(schema, place);
    if (!items["type"]) return schema_draft::basic("any");
    const type_spec* element = type_from(items, place);
    // An element cannot have a format.
    const bool is_epoch_time =
        element->kind == field_kind::timestamp && is_epoch(date_format(field));
    return is_epoch_time ? schema_draft::basic("int") : element;
  }

  field_spec field_from(std::string_view name, source_node field, const std::string& place,
                        name_list known) {
    field_spec made = draft_.make_field(name, type_from(field, place));
    draft_.set_optional(made, !field["required"].is_true());
    if (made.kind == field_kind::timestamp) made.stored_format = date_format(field);
    if (made.kind == field_kind::binary) made.stored_format = format::base64;
    // A `map` of "data.city" packs the field into the map attribute `data`.
    made.stored_name = field["map"].text(name);
    if (const std::size_t dot = made.stored_name.find('.');
        field["map"] && dot != std::string_view::npos) {
      made.storage = field_storage::packed;
      made.packed_in = made.stored_name.substr(0, dot);
      made.stored_name.remove_prefix(dot + 1);
    }
    known.insert(known.end(), {"type", "required", "enum", "map", "schema", "items", "isoDates",
                               "name", "attribute", "isIndexed", "isArray", "partial", "nulls"});
    leave_out_others(draft_, field, known, place);
    return made;
  }

  void read_generator(field_spec& field, std::string_view generator) {
    if (generator.empty()) return;
    if (generator != "ulid" && generator != "uuid") {
      draft_.leave_out(concat("generate: ", generator), entity_.place_of(field.name));
      return;
    }
    draft_.set_role(entity_, field, field_role::generated);
    draft_.set_optional(field, false);
    field.generator = generator == "ulid" ? id_kind::ulid : id_kind::uuid_v4;
  }

  void read_field(std::string_view name, source_node field) {
    field_spec& made = entity_.fields.emplace_back(
        field_from(name, field, entity_.place_of(name),
                   {"default", "generate", "uuid", "unique", "scope", "encode", "ttl"}));
    if (field["encode"]) made.storage = field_storage::key_only;
    if (field["ttl"].is_true()) draft_.set_expiry(entity_, made);
    read_default(draft_, entity_, made, field["default"]);
    read_generator(made, field["generate"].text(field["uuid"].text()));
  }

  void add_time_stamp(std::string_view setting, std::string_view name, field_role role) {
    const source_node wanted = params_["timestamps"];
    if (!wanted.is_true() && wanted.text() != setting) return;
    if (entity_.field(name) == nullptr) {
      entity_.fields.push_back(draft_.make_field(name, schema_draft::basic("timestamp")));
      entity_.fields.back().stored_format = date_format({});
    }
    draft_.set_role(entity_, *entity_.field(name), role);
    draft_.set_optional(*entity_.field(name), false);
  }

  /// Translates the inside of one `${name:width:filler}` in the template of the field `holder`.
  std::string part_from(std::string_view variable, source_node holder, int depth) {
    const std::string_view name = take_until(variable, ':');
    if (name == draft_.home.marker) return std::string(literal_text(entity_.name));
    if (model_[name]["value"] && variable.empty())
      return template_from(model_[name]["value"].text(), model_[name], depth + 1);
    require(name.find_first_of(".[") == std::string_view::npos && !model_[name]["value"], name,
            "a template cannot hold a nested member, or pad another template");
    if (model_[name]["crypt"].is_true()) uses_encrypted_field_ = true;
    if (entity_.field(name) == nullptr) {
      // It comes from the table's context, and is not stored.
      entity_.fields.push_back(draft_.make_field(name, schema_draft::basic("string")));
      entity_.fields.back().storage = field_storage::key_only;
    }
    const field_kind kind = entity_.field(name)->kind;
    const format time = kind == field_kind::timestamp ? date_format(holder) : format::native;
    if (kind == field_kind::timestamp && time == format::native) return part_text(name, "");
    const std::string unit = time == format::epoch_seconds ? ":epoch_seconds" : ":epoch_millis";
    if (to_lower(holder["type"].text()) == "number")
      return part_text(name, is_epoch(time) ? unit : "");

    std::string_view width = variable.substr(std::min<std::size_t>(1, variable.size()));
    const std::string_view digits = take_until(width, ':');
    if (digits.empty() && time == format::epoch_millis) {
      draft_.note(concat("OneTable does not pad ", entity_.place_of(name),
                         " in a key, so a query cannot bound it. If no such time is before "
                         "2001-09-10, all have 13 digits: add :013 to its part to allow that."));
    }
    const std::string padding =
        padding_format(kind, digits, width.size() > 1 ? width.substr(1) : "0");
    return part_text(name, (is_epoch(time) ? unit : "") + padding);
  }

  std::string template_from(std::string_view value, source_node holder, int depth) {
    require(value != "true" && value != function_stand_in, {}, "it is computed by a function");
    std::string text;
    for (const template_piece& piece : template_pieces(value)) {
      require(depth < max_template_depth && expansions_ < max_expansions, piece.name,
              "templates refer to each other too deeply");
      ++expansions_;
      text += literal_text(piece.text);
      if (!piece.name.empty()) text += part_from(piece.name, holder, depth);
    }
    return text;
  }

  void read_value(std::string_view name, source_node field) {
    const std::string_view attribute = field["map"].text(name);
    require(!field["map"] || !attribute.contains('.'), attribute,
            "a template cannot fill a member of a map");
    const std::string type = to_lower(field["type"].text("string"));
    require(type == "string" || draft_.home.is_table_key(attribute) ||
                draft_.home.is_index_key(attribute),
            attribute,
            "a template gives text unless it fills a key, so its value is left as it is");
    leave_out_others(draft_, field,
                     {"type", "value", "map", "hidden", "required", "unique", "scope", "isoDates"},
                     entity_.place_of(name));
    uses_encrypted_field_ = false;
    draft_.fill(entity_, attribute, template_from(field["value"].text(), field, 0));
    if (!uses_encrypted_field_) return;
    entity_.inferred.push_back(attribute);
    draft_.note(concat(
        "OneTable makes ", entity_.place_of(name), " from the plain text of an encrypted field, ",
        "and monotable has only the ciphertext. Leave writing ", entity_.name, " to OneTable."));
  }

  void read_unique(std::string_view name, source_node field) {
    std::string attribute(field["map"].text(name));
    if (draft_.home.is_table_key(attribute)) return;
    require(entity_.field(name) != nullptr, name, "only a field can be unique, and not a template");
    if (field["map"]) std::ranges::replace(attribute, '.', ',');
    const std::string scope = template_from(field["scope"].text(), field, 0);
    const std::string claimed = part_from(name, {}, 0);
    entity_.uniques.push_back(onetable_claim(draft_, entity_, *entity_.field(name),
                                             literal_text(attribute), scope, claimed));
    for (const std::string_view part : entity_.uniques.back().within) {
      if (!entity_.field(part)->optional) continue;
      draft_.leave_out(concat("uniqueness where ", part,
                              " is absent, for which OneTable claims the scope `undefined`"),
                       entity_.place_of(name));
    }
  }

  schema_draft& draft_;
  source_node params_, model_;
  entity_draft& entity_;
  int expansions_ = 0;
  /// Whether the template that is being read holds an encrypted field.
  bool uses_encrypted_field_ = false;
};

index_draft onetable_index(schema_draft& draft, std::string_view name, source_node index) {
  index_draft made{.name = name, .local = index["type"].text() == "local"};
  if (!made.local) made.partition = {index["hash"].required_text(concat("the `hash` of ", name))};
  if (index["sort"]) made.sort = {index["sort"].text()};
  if (index["project"] && index["project"].text() != "all") made.projected = projection::keys;
  if (index["project"].is_list()) made.included = index["project"].texts();
  leave_out_others(draft, index, {"hash", "sort", "type", "project", "description"},
                   concat("index ", name));
  return made;
}

}  // namespace

bool read_onetable(const source_file& file, schema_draft& draft) {
  const std::vector<source_node> schemas = gather(file.root, [](source_node node) {
    return node["indexes"]["primary"] && node["models"].is_map();
  });
  if (schemas.empty()) return false;
  if (schemas.size() > 1) fail(errc::invalid_schema, "the file holds several OneTable schemas");
  const source_node schema = schemas.front();
  table_draft& home = draft.home;
  home.marker = schema["params"]["typeField"].text("_type");
  home.reserved = onetable_prefixes;
  for (const auto& [name, index] : schema["indexes"].members()) {
    if (name == "primary") {
      home.key = onetable_index(draft, name, index);
    } else {
      home.indexes.push_back(onetable_index(draft, name, index));
    }
  }

  for (const auto& model : schema["models"].members()) {
    if (has(onetable_own_models, model.first)) continue;
    onetable_reader reader(draft, schema, model.first);
    reader.read();
    reader.set_key_types(home.key);
    for (index_draft& index : home.indexes) reader.set_key_types(index);
  }
  leave_out_others(draft, schema["params"],
                   {"typeField", "isoDates", "timestamps", "createdField", "updatedField",
                    "separator", "warn", "hidden"},
                   "params");
  for (const auto& query : schema["queries"].members())
    draft.leave_out("a saved query", query.first);
  leave_out_others(draft, schema,
                   {"format", "version", "description", "name", "indexes", "params", "models",
                    "queries", "process"},
                   "the schema");
  if (schema["process"]) {
    draft.note(
        "OneTable's getCurrentSchema() and saveSchema() give default `params` in place of the "
        "schema's own. If the file came from those, put back isoDates, timestamps and the rest.");
  }
  return true;
}

}  // namespace monotable::toolkit::adopt
