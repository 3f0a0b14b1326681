#include "toolkit/design/keys/schema_editor.hpp"

#include <algorithm>

#include "toolkit/design/keys/tenant_terms.hpp"
#include "toolkit/support/yaml/yaml_text.hpp"

namespace monotable::toolkit::design {
namespace {

constexpr std::size_t comment_columns = 92;

std::vector<std::string> wrapped(std::string_view text) {
  std::vector<std::string> lines;
  while (!text.empty()) {
    const std::size_t space =
        text.size() > comment_columns ? text.rfind(' ', comment_columns) : text.npos;
    lines.emplace_back(text.substr(0, space));
    text.remove_prefix(std::min(text.size(), lines.back().size() + 1));
  }
  return lines;
}

/// What the user wrote above an entry, and then `text`.
std::vector<std::string> comment_after(const yaml_node* key, std::string_view text) {
  std::vector<std::string> lines = key != nullptr ? key->comment : std::vector<std::string>();
  for (const std::string& line : wrapped(text)) add_once(lines, line);
  return lines;
}

/// `word` is in lower case.
bool mentions(const yaml_node& node, std::string_view word) {
  return (node.text.size() == word.size() && to_lower(node.text) == word) ||
         std::ranges::any_of(node.children,
                             [word](const auto& child) { return mentions(*child, word); });
}

void edit_at(yaml_node& map, std::span<const std::string_view> keys,
             function_ref<void(yaml_node&)> change) {
  if (keys.empty()) {
    change(map);
    return;
  }
  const yaml_node* found = entry_of(&map, keys.front());
  yaml_node inner = found != nullptr && found->kind == yaml_node::shape::map ? *found : map_node();
  edit_at(inner, keys.subspan(1), change);
  set_entry(map, keys.front(), std::move(inner),
            {.before = key_of(&map, "expect") != nullptr ? "expect" : "fields"});
}

}  // namespace

schema_editor::schema_editor(const std::string& text, std::string file) : file_(std::move(file)) {
  problem_list problems(file_);
  root_ = *parse_yaml(text, problems);
  const yaml_node* home = entry_of(&root_, "table");
  const bool is_new = key_of(home, "name") != nullptr && key_of(home, "key") == nullptr;
  if (is_new) {
    const yaml_node key = list_node({name_node(unused_name("pk")), name_node(unused_name("sk"))});
    edit({"table"},
         [&key](yaml_node& table) { set_entry(table, "key", key, {.before = "indexes"}); });
  }
  root_ = with_tenant_first(std::move(root_));
  const yaml_node* declared = entry_of(&root_, "entities");
  const yaml_node entities = declared != nullptr ? *declared : yaml_node();
  for (std::size_t i = 0; entities.kind == yaml_node::shape::map && i < entities.children.size();
       i += 2) {
    const yaml_node& name = *entities.children[i];
    const yaml_node* entity = entities.children[i + 1].get();
    const yaml_node* identity = entry_of(entity, "identity");
    if (key_of(entity, "key") != nullptr) continue;
    if (identity != nullptr) {
      add_stand_in(name, *identity, problems);
    } else if (is_new) {
      problems.add(name, "give the fields that name one item, as in `identity: [order_id]`");
    }
  }
  problems.fail_if_any();
}

void schema_editor::add_stand_in(const yaml_node& name, const yaml_node& identity,
                                 problem_list& problems) {
  node_reader in(problems);
  const auto fields = in.elements(&identity);
  if (fields.size() > max_identity_fields)
    problems.add(identity, "an identity has at most 8 fields");
  std::string text = concat("$draft", std::to_string(keyless_.size()), "$");
  const std::string sort = text;
  for (const yaml_node* field : fields) text += concat("#{", in.text(field), "}");
  yaml_node key = identity;
  key.kind = yaml_node::shape::sequence;
  key.children.clear();
  const auto attributes = in.elements(entry_of(entry_of(&root_, "table"), "key"));
  for (const yaml_node* attribute : attributes) {
    if (const yaml_node* type = entry_of(attribute, "type");
        type != nullptr && type->text != "string")
      problems.add(
          identity,
          "designed keys are text, and this table's are not; write the entity's `key` by hand");
  }
  for (const std::string& each : {text, sort}) {
    yaml_node part = string_node(each);
    part.line = identity.line;
    part.column = identity.column;
    if (key.children.size() < attributes.size())
      key.children.push_back(std::make_shared<yaml_node>(part));
  }
  edit({"entities", name.text}, [&key](yaml_node& entity) {
    const auto& entries = entity.children;
    const auto identity_at = std::ranges::find(entries, key_of(&entity, "identity"),
                                               &std::shared_ptr<const yaml_node>::get);
    const std::string next = entries.end() - identity_at > 2 ? identity_at[2]->text : "";
    set_entry(entity, "key", key, {.before = next});
  });
  keyless_.push_back(name.text);
}

schema_file schema_editor::load() const {
  problem_list problems(file_);
  schema_file schema = schema_file::from_draft(std::make_shared<yaml_node>(root_), problems);
  problems.fail_if_any();
  return schema;
}

std::string schema_editor::text() const { return to_yaml(root_); }

void schema_editor::edit(const name_list& keys, function_ref<void(yaml_node&)> change) {
  edit_at(root_, keys, change);
}

std::string schema_editor::unused_name(std::string wanted) const {
  while (mentions(root_, to_lower(wanted))) wanted += '_';
  return wanted;
}

void schema_editor::set_key(std::string_view entity, std::string_view index,
                            const std::vector<std::string>& templates, std::string_view reason,
                            std::string_view when) {
  std::vector<yaml_node> parts;
  std::ranges::transform(templates, std::back_inserter(parts), string_node);
  name_list place{"entities", entity};
  if (index.empty()) {
    std::erase(keyless_, entity);
  } else {
    place.emplace_back("indexes");
  }
  const std::string_view name = index.empty() ? "key" : index;
  const yaml_node content =
      when.empty() ? list_node(parts)
                   : inline_map_node({{"key", list_node(parts)}, {"when", string_node(when)}});
  edit(place, [&](yaml_node& map) {
    set_entry(map, name, content, {comment_after(key_of(&map, name), reason)});
  });
}

std::string schema_editor::next_index_name(std::string_view kind) const {
  const yaml_node* indexes = entry_of(entry_of(&root_, "table"), "indexes");
  const bool is_upper = indexes != nullptr && !indexes->children.empty() &&
                        indexes->children.front()->text.contains("SI");
  std::string name;
  for (int number = 1; name.empty() || mentions(root_, name); ++number)
    name = concat(kind, std::to_string(number));
  return is_upper ? to_upper(name) : name;
}

yaml_node schema_editor::attribute_for(const std::string& index, std::string_view ending) const {
  const std::string name = concat(index, ending);
  return name_node(unused_name(index == to_lower(index) ? name : to_upper(name)));
}

std::string schema_editor::add_index(const index_form& form, std::string_view remark) {
  const std::string name = next_index_name("gsi");
  yaml_node sort = attribute_for(name, "sk");
  if (form.has_number_sort) sort = inline_map_node({{"name", sort}, {"type", name_node("number")}});
  yaml_node index = inline_map_node({{"key", list_node({attribute_for(name, "pk"), sort})}});
  if (form.projected == projection::keys) set_entry(index, "project", name_node("keys"));
  if (form.projected == projection::include) set_entry(index, "project", list_of(form.attributes));
  edit({"table", "indexes"},
       [&](yaml_node& indexes) { set_entry(indexes, name, index, {wrapped(remark)}); });
  return name;
}

std::string schema_editor::add_local_index(std::string_view remark) {
  const std::string name = next_index_name("lsi");
  const yaml_node index = inline_map_node(
      {{"key", list_node({attribute_for(name, "sk")})}, {"local", plain_node("true")}});
  edit({"table", "indexes"},
       [&](yaml_node& indexes) { set_entry(indexes, name, index, {wrapped(remark)}); });
  return name;
}

void schema_editor::add_pattern(const entity_model& child, std::string_view link,
                                const std::vector<std::string>& by, std::string_view reason) {
  const std::string name = unused_name(concat(child.spec.name, "_by_", link));
  yaml_node terms =
      inline_map_node({{"entities", list_node({name_node(child.spec.name)})}, {"by", list_of(by)}});
  if (!child.key_fields.empty())
    set_entry(terms, "select", list_of(names_in(child.key_fields, &field_model::name)));
  edit({"patterns"},
       [&](yaml_node& patterns) { set_entry(patterns, name, terms, {wrapped(reason)}); });
}

void schema_editor::explain_pattern(std::string_view pattern, std::string_view comment,
                                    std::string_view key, std::string_view content) {
  edit({"patterns"}, [&](yaml_node& patterns) {
    yaml_node terms = *entry_of(&patterns, pattern);
    if (!key.empty()) set_entry(terms, key, name_node(content));
    set_entry(patterns, pattern, terms, {comment_after(key_of(&patterns, pattern), comment)});
  });
}

}  // namespace monotable::toolkit::design
