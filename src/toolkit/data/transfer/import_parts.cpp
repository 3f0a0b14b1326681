#include "toolkit/data/transfer/import_parts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "toolkit/data/transfer/json_documents.hpp"
#include "toolkit/data/transfer/stored_csv.hpp"
#include "toolkit/data/transfer/table_writer.hpp"
#include "toolkit/support/files/line_reader.hpp"
#include "toolkit/support/text/field_input.hpp"
#include "value/attempt.hpp"
#include "wire/json_document.hpp"
#include "wire/plain_json.hpp"

namespace monotable::toolkit::data {
namespace {

namespace fs = std::filesystem;

/// The entity whose rows an export puts in a file or table of this name. Null for `_unmatched`.
const entity_model* entity_exported_as(const schema_file& schema, std::string_view name) {
  if (name == unmatched_table) return nullptr;
  const std::vector<std::string> names = table_names(schema.entities);
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) {
    fail(errc::invalid_value,
         concat("it has rows for '", name, "', which is no entity of the schema",
                "; name an entity to import only that one"));
  }
  return schema.entities[static_cast<std::size_t>(found - names.begin())];
}

std::string exported_name(const schema_file& schema, const entity_model* entity) {
  const auto position = std::ranges::find(schema.entities, entity) - schema.entities.begin();
  return table_names(schema.entities).at(static_cast<std::size_t>(position));
}

std::vector<import_part> parts_of_database(const schema_file& schema, const import_options& whole) {
  std::vector<import_part> parts;
  const std::vector<std::string> names = whole.entity != nullptr
                                             ? std::vector{exported_name(schema, whole.entity)}
                                             : tables_with_rows(whole.input.path);
  for (const std::string& name : names) {
    import_options& options = parts.emplace_back(import_part{", table " + name, whole}).options;
    options.entity = entity_exported_as(schema, name);
    options.input.table = name;
    options.origin = write_origin::exported_table;
  }
  return parts;
}

/// The name of a file of rows without its extensions. Nothing for any other file.
std::optional<std::string> name_of_rows(fs::path file) {
  if (file.extension() == ".gz") file = file.stem();
  if (file.extension() != ".jsonl" && file.extension() != ".csv") return std::nullopt;
  return file.stem();
}

/// One part for each file of rows, or nothing for a folder that `export` did not write.
std::optional<std::vector<import_part>> parts_of_folder(const schema_file& schema,
                                                        const import_options& whole) {
  std::set<fs::path> files;
  for (const auto& entry : fs::directory_iterator(whole.input.path)) {
    const auto name = name_of_rows(entry.path());
    if (name && (whole.entity == nullptr || *name == exported_name(schema, whole.entity)))
      files.insert(entry.path());
  }
  if (files.empty() || fs::exists(fs::path(whole.input.path) / "manifest-files.json"))
    return std::nullopt;
  std::vector<import_part> parts;
  for (const fs::path& file : files) {
    // An entity that has no items has an empty file of JSON Lines.
    if (!line_reader(file, whole.input.encoding).next()) continue;
    import_options& options =
        parts.emplace_back(import_part{"/" + file.filename().string(), whole}).options;
    options.entity = entity_exported_as(schema, name_of_rows(file).value());
    options.input.path = file;
    options.origin = write_origin::exported_table;
  }
  return parts;
}

/// Empty if the line is not an object with a `_type`.
std::string type_named_in(std::string_view line) {
  if (const json_document row{std::string(line)}; row.root())
    return std::string(row[type_column].text());
  // Only the slower parser takes numbers beyond 64 bits.
  return attempt([line] {
           return parse_plain_json(line).as_map()[std::string(type_column)].as_string();
         })
      .value_or("");
}

/// The entities that JSON rows name. There are none unless the first row has `_type`.
std::vector<const entity_model*> entities_of_typed_rows(const schema_file& schema,
                                                        const import_options& whole) {
  std::vector<const entity_model*> entities;
  const name_list known = entity_names(schema.entities);
  line_reader lines(whole.input.path);
  while (const auto line = lines.next()) {
    if (trim(*line).empty() || is_json_comment(*line)) continue;
    const std::string type = type_named_in(*line);
    if (type.empty() && entities.empty()) break;
    if (!has(known, std::string_view(type))) {
      fail(errc::invalid_value,
           fmt::format("line {}: expected a JSON object whose _type is an entity of the schema",
                       lines.number()));
    }
    add_once(entities, &schema.entity(type));
  }
  return entities;
}

std::vector<import_part> parts_by_entity(std::span<const entity_model* const> entities,
                                         const import_options& whole) {
  std::vector<import_part> parts;
  for (const entity_model* entity : entities) {
    import_options& options = parts.emplace_back(import_part{"", whole}).options;
    options.entity = entity;
    options.input.skips_other_entities = true;
  }
  return parts;
}

std::vector<import_part> parts_as_found(const schema_file& schema, const import_options& whole) {
  if (fs::is_directory(whole.input.path)) {
    if (auto parts = parts_of_folder(schema, whole)) return std::move(*parts);
  } else if (is_database(whole.input.path)) {
    return parts_of_database(schema, whole);
  } else if (whole.entity == nullptr) {
    if (is_json(whole.input)) {
      const auto named = entities_of_typed_rows(schema, whole);
      if (!named.empty()) return parts_by_entity(named, whole);
    } else if (const auto stored = entities_in_stored_csv(schema.entities, whole.input)) {
      return parts_by_entity(*stored, whole);
    }
  }
  return {import_part{"", whole}};
}

/// Lists each entity after its parents, as far as cycles allow.
void add_after_parents(const schema_file& schema, const entity_model* entity,
                       std::vector<const entity_model*>& visited,
                       std::vector<const entity_model*>& order) {
  if (has(visited, entity)) return;
  visited.push_back(entity);
  if (entity != nullptr) {
    for (const link_spec& link : entity->spec.links)
      add_after_parents(schema, &schema.entity(link.to), visited, order);
  }
  order.push_back(entity);
}

}  // namespace

std::vector<import_part> parts_of(const schema_file& schema, const import_options& whole) {
  std::vector<import_part> parts = parts_as_found(schema, whole);
  std::vector<const entity_model*> visited;
  std::vector<const entity_model*> order;
  for (const import_part& part : parts)
    add_after_parents(schema, part.options.entity, visited, order);
  std::ranges::stable_sort(parts, {}, [&order](const import_part& part) {
    return std::ranges::find(order, part.options.entity);
  });
  return parts;
}

std::vector<std::string> lost_rows(const schema_file& schema, const export_summary& exported,
                                   const entity_model* only,
                                   const std::map<const entity_model*, std::size_t>& found) {
  std::map<std::string, std::size_t> present;
  for (const auto& [entity, count] : found)
    present[entity != nullptr ? exported_name(schema, entity) : std::string(unmatched_table)] =
        count;
  std::vector<std::string> losses;
  for (const auto& [name, count] : exported.rows) {
    if (present[name] < count && (only == nullptr || name == exported_name(schema, only)))
      losses.push_back(fmt::format("{} of the {} rows of {}", present[name], count, name));
  }
  return losses;
}

}  // namespace monotable::toolkit::data
