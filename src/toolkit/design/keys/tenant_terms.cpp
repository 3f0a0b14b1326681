#include "toolkit/design/keys/tenant_terms.hpp"

#include "toolkit/support/yaml/yaml_text.hpp"

namespace monotable::toolkit::design {
namespace {

/// Changes the content of each entry of the map that `holder` has under `key`.
void change_each(yaml_node& holder, std::string_view key, function_ref<void(yaml_node&)> change) {
  const yaml_node* found = entry_of(&holder, key);
  if (found == nullptr || found->kind != yaml_node::shape::map) return;
  yaml_node map = *found;
  for (std::size_t i = 1; i < map.children.size(); i += 2) {
    auto content = std::make_shared<yaml_node>(*map.children[i]);
    if (content->kind == yaml_node::shape::map) change(*content);
    map.children[i] = std::move(content);
  }
  set_entry(holder, key, std::move(map));
}

/// The elements of a list, or the scalar that stands for a list of one.
std::vector<yaml_node> listed_in(const yaml_node* list) {
  std::vector<yaml_node> elements;
  if (list == nullptr) return elements;
  if (list->kind == yaml_node::shape::scalar) return {*list};
  for (const auto& element : list->children) elements.push_back(*element);
  return elements;
}

class tenant_adder {
 public:
  tenant_adder(const yaml_node* entities, std::string tenant)
      : entities_(entities), tenant_(std::move(tenant)) {}

  void change_entity(yaml_node& entity) const {
    if (!has_tenant_field(&entity)) return;
    if (key_of(&entity, "key") == nullptr && key_of(&entity, "identity") != nullptr)
      lead(entity, "identity");
    change_each(entity, "fields", [this](yaml_node& field) { scope_unique(field); });
    change_each(entity, "links", [this](yaml_node& link) {
      if (names_only_tenants_entities(entry_of(&link, "to"))) lead(link, "by");
    });
  }

  void change_pattern(yaml_node& pattern) const {
    if (names_only_tenants_entities(entry_of(&pattern, "entities"))) lead(pattern, "by");
  }

 private:
  [[nodiscard]] bool has_tenant_field(const yaml_node* entity) const {
    return key_of(entry_of(entity, "fields"), tenant_) != nullptr;
  }

  [[nodiscard]] bool names_only_tenants_entities(const yaml_node* names) const {
    return std::ranges::all_of(listed_in(names), [this](const yaml_node& name) {
      return has_tenant_field(entry_of(entities_, name.text));
    });
  }

  /// A list that has the tenant keeps its order, which is that of a caller's arguments.
  void lead(yaml_node& map, std::string_view key) const {
    std::vector<yaml_node> terms = listed_in(entry_of(&map, key));
    if (std::ranges::contains(terms, tenant_, &yaml_node::text)) return;
    terms.insert(terms.begin(), name_node(tenant_));
    set_entry(map, key, list_node(std::move(terms)));
  }

  void scope_unique(yaml_node& field) const {
    const yaml_node* unique = entry_of(&field, "unique");
    if (unique == nullptr || to_value(*unique) == false) return;
    yaml_node terms = unique->kind == yaml_node::shape::map ? *unique : inline_map_node();
    lead(terms, "within");
    set_entry(field, "unique", std::move(terms));
  }

  const yaml_node* entities_;
  std::string tenant_;
};

}  // namespace

yaml_node with_tenant_first(yaml_node root) {
  const yaml_node before = root;
  const yaml_node* tenant = entry_of(entry_of(&before, "table"), "tenant");
  if (tenant == nullptr) return root;
  const tenant_adder adder(entry_of(&before, "entities"), tenant->text);
  change_each(root, "entities", [&adder](yaml_node& entity) { adder.change_entity(entity); });
  change_each(root, "patterns", [&adder](yaml_node& pattern) { adder.change_pattern(pattern); });
  return root;
}

}  // namespace monotable::toolkit::design
