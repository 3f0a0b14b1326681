#include "studio/drafts.hpp"

#include <algorithm>

#include "toolkit/design/keys/design.hpp"
#include "toolkit/design/report/key_text.hpp"
#include "toolkit/operate/migrate/plan_files.hpp"
#include "toolkit/schema/file/queries.hpp"
#include "toolkit/support/yaml/yaml_splice.hpp"
#include "toolkit/support/yaml/yaml_text.hpp"
#include "value/attempt.hpp"

#include "toolkit/design/analysis/key_overlap.hpp"
#include "toolkit/design/analysis/relations.hpp"
#include "toolkit/schema/file/parent_fields.hpp"

namespace monotable::studio {
namespace {

std::shared_ptr<const yaml_node> parsed_schema(const std::string& text, const std::string& file) {
  problem_list problems(file);
  return parse_yaml(text, problems);
}

/// `depth` is the number of keys that lead to it. An entity and its fields take a line each.
yaml_node node_for(const message& content, std::size_t depth, bool is_in_entity) {
  if (content.is_string()) return name_node(content.get<std::string>());
  if (content.is_array()) {
    std::vector<yaml_node> elements;
    for (const message& element : content) elements.push_back(node_for(element, depth + 1, false));
    return list_node(std::move(elements));
  }
  if (!content.is_object()) return content.is_null() ? yaml_node() : plain_node(content.dump());
  yaml_node map = is_in_entity && depth <= 3 ? map_node() : inline_map_node();
  for (const auto& [name, member] : content.items())
    set_entry(map, name, node_for(member, depth + 1, is_in_entity && name != "expect"));
  return map;
}

void apply_edit(yaml_node& map, const message& edit, std::size_t depth) {
  const message& path = edit.at("path");
  const auto name = path.at(depth).get<std::string>();
  if (depth + 1 < path.size()) {
    const yaml_node* present = entry_of(&map, name);
    yaml_node inner =
        present != nullptr && present->kind == yaml_node::shape::map ? *present : map_node();
    apply_edit(inner, edit, depth + 1);
    set_entry(map, name, std::move(inner));
  } else if (edit.contains("rename")) {
    for (std::size_t i = 0; i < map.children.size(); i += 2) {
      if (map.children[i]->text != name) continue;
      yaml_node key = name_node(text_in(edit, "rename"));
      key.comment = map.children[i]->comment;
      key.remark = map.children[i]->remark;
      map.children[i] = std::make_shared<yaml_node>(std::move(key));
    }
  } else if (edit.contains("value")) {
    set_entry(map, name,
              node_for(edit["value"], depth + 1, path.front() == "entities" && name != "expect"));
  } else {
    erase_entry(map, name);
  }
}

/// What the form has said, and two schemas alone cannot tell.
operate::plan_choices choices_in(const message& edits) {
  operate::plan_choices choices;
  for (const message& edit : edits) {
    const auto path = edit.at("path").get<std::vector<std::string>>();
    const bool is_field = path.size() == 4 && path[2] == "fields";
    if (path.front() != "entities" || edit.contains("value") || (!is_field && path.size() != 2))
      continue;
    const std::string subject = is_field ? concat(path[1], ".", path[3]) : path[1];
    if (edit.contains("rename")) {
      choices.renamed.push_back(concat(subject, "=", text_in(edit, "rename")));
    } else {
      choices.dropped.push_back(subject);
    }
  }
  return choices;
}

std::string name_after(const message& edits, const entity_model& entity, const field_model& field) {
  const message path = message::array({"entities", entity.spec.name, "fields", field.name});
  for (const message& edit : edits) {
    if (edit.contains("rename") && edit["path"] == path) return text_in(edit, "rename");
  }
  return std::string(field.name);
}

void check_renames(const schema_file& before, const schema_file& after, const message& edits) {
  if (std::ranges::none_of(edits, [](const message& edit) { return edit.contains("rename"); }))
    return;
  for (const entity_model* child : before.entities) {
    if (!has(entity_names(after.entities), child->spec.name)) continue;
    for (const design::parent_key& old : design::parent_keys_of(before, *child)) {
      std::vector<std::string> wanted;
      for (const field_model* field : old.fields)
        wanted.push_back(name_after(edits, *child, *field));
      for (const design::parent_key& key :
           design::parent_keys_of(after, after.entity(child->spec.name))) {
        if (key.parent->spec.name == old.parent->spec.name)
          check_parent_stays(child->spec.name, old.parent->spec.name, wanted, key.fields);
      }
    }
  }
}

/// The file with the edits, and with keys for whatever then lacks them.
schema_snapshot drafted(const schema_snapshot& base, const message& draft,
                        const design::price_list& prices) {
  if (text_in(draft, "version") != base.version)
    fail(errc::contention,
         concat(base.review.file,
                " has been changed since this draft began, and nothing was saved"));
  const std::string& file = base.review.file;
  yaml_node root = *parsed_schema(base.text, file);
  for (const message& edit : draft.at("edits")) apply_edit(root, edit, 0);
  schema_snapshot edited(splice_yaml(base.text, root), file);
  const design::design_review& review = edited.review;
  if (base.review.schema && review.schema)
    check_renames(*base.review.schema, *review.schema, draft.at("edits"));
  if (review.schema && review.usage.patterns.size() == review.schema->patterns.size())
    return edited;

  const auto designed = attempt([&] { return design::design_table(edited.text, file, prices); });
  if (designed) return {splice_yaml(edited.text, *parsed_schema(designed->text, file)), file};
  // The review cannot look beyond an entity that has no keys, and the designer can.
  fail(errc::invalid_schema, designed.error().cause());
}

/// Each entity's templates, by its name and the index's.
std::map<std::pair<std::string, std::string>, std::array<std::string, 2>> keys_in(
    const design::design_review& review) {
  std::map<std::pair<std::string, std::string>, std::array<std::string, 2>> keys;
  if (!review.schema) return keys;
  for (const entity_model* entity : review.schema->entities) {
    for (const std::string_view index : places_of(entity->home())) {
      if (!is_in_index(entity->spec, index)) continue;
      keys[{std::string(entity->spec.name), std::string(index)}] = {
          design::templates_of(design::partition_side(entity->key(index))),
          design::templates_of(design::sort_side(entity->key(index)))};
    }
  }
  return keys;
}

/// Those that differ, and all of the entities that are named.
message describe_keys(const design::design_review& before, const design::design_review& after,
                      const message& entities) {
  const auto old_keys = keys_in(before);
  const auto new_keys = keys_in(after);
  auto all = new_keys;
  all.insert(old_keys.begin(), old_keys.end());
  message rows = message::array();
  for (const auto& [place, templates] : all) {
    std::string_view change = !new_keys.contains(place) ? "removed" : "new";
    if (old_keys.contains(place) && new_keys.contains(place))
      change = old_keys.at(place) == templates ? "" : "changed";
    if (change.empty() && !std::ranges::contains(entities, message(place.first))) continue;
    rows.push_back({{"entity", place.first},
                    {"index", place.second},
                    {"partition", templates[0]},
                    {"sort", templates[1]},
                    {"change", change}});
  }
  return rows;
}

message describe_migration(const schema_file& before, const schema_file& after,
                           const message& edits) {
  const auto plan = attempt([&] {
    return operate::plan_migration({before.home, before.entities}, {after.home, after.entities},
                                   choices_in(edits));
  });
  if (!plan) return {{"isNeeded", true}, {"question", plan.error().cause()}};
  return {{"isNeeded", plan->changes_shape || !plan->making.empty() || !plan->breaking.empty()},
          {"making", plan->making},
          {"breaking", plan->breaking},
          {"notes", plan->notes}};
}

}  // namespace

message try_draft(const schema_snapshot& base, const message& draft,
                  const design::price_list& prices) {
  const schema_snapshot next = drafted(base, draft, prices);
  const design::design_review& review = next.review;
  message out{{"findings", describe_findings(review)},
              {"isLoaded", review.schema.has_value()},
              {"isChanged", next.text != base.text}};
  if (!review.schema) return out;
  out["keys"] = describe_keys(base.review, review, draft.value("entities", message::array()));
  design::text_table patterns = pattern_chart(review);
  std::erase_if(patterns.rows, [&draft](const auto& row) {
    return row.front().front() != text_in(draft, "pattern");
  });
  out["pattern"] = describe_table(patterns);
  if (!base.review.schema) return out;
  out["bill"] = describe_table(change_table(cost_changes(base.review, review, prices), prices));
  out["migration"] = describe_migration(*base.review.schema, *review.schema, draft.at("edits"));
  return out;
}

message save_draft(const schema_snapshot& base, const message& draft,
                   const design::price_list& prices) {
  const schema_snapshot next = drafted(base, draft, prices);
  static_cast<void>(next.review.loaded());
  const std::string& file = base.review.file;
  std::vector<text_file> files;
  message migrations = message::array();
  if (draft.value("writesMigration", false)) {
    const temporary_folder folder;
    const std::string changed = folder.path() / "draft.yaml";
    write_file(changed, next.text);
    const operate::planned_files planned = operate::plan_files(
        file, changed, operate::migration_folder_beside(file), {}, choices_in(draft.at("edits")));
    files = planned.prepare();
    for (const text_file& one : planned.migrations) migrations.push_back(one.path);
  }
  files.push_back({file, next.text});
  // Designing takes a while, so the file is compared again just before it is replaced.
  if (read_schema_text(file) != base.text)
    fail(errc::contention, concat(file, " has just been changed, and nothing was saved"));
  write_files(files);
  return {{"migrations", migrations}};
}

}  // namespace monotable::studio
