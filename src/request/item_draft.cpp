#include "request/item_draft.hpp"

#include <algorithm>

#include "expression/evaluate.hpp"
#include "monotable/detail/schema/entity_rules.hpp"
#include "monotable/detail/schema/stored_format.hpp"
#include "schema/encryption.hpp"
#include "schema/item_writing.hpp"
#include "value/attempt.hpp"
#include "value/text.hpp"
#include "versions/version_tree.hpp"

namespace monotable::detail {

const field_model* find_field(const entity_model& entity, std::string_view name) {
  const auto found = std::ranges::find(entity.fields, name, &field_model::name);
  return found != entity.fields.end() && found->storage != field_storage::hidden ? &*found
                                                                                 : nullptr;
}

item_draft::item_draft(const entity_model& entity, item stored)
    : entity_(entity), stored_(std::move(stored)) {
  intent_.relied_on.emplace(mark_attribute);
  if (!entity.spec.marker_attribute.empty())
    intent_.relied_on.emplace(entity.spec.marker_attribute);
}

const value* item_draft::read(const path& location) {
  intent_.relied_on.insert(location.root());
  return find(stored_, location);
}

item item_draft::read(field_list fields) {
  rely_on(fields);
  return read_fields(entity_, value_reader(stored_), fields);
}

void item_draft::rely_on(field_list fields) {
  for (const field_model* field : fields) {
    for (const path& location : field->locations) intent_.relied_on.insert(location.root());
  }
}

void item_draft::write(const path& location, value content) {
  if (const value* old = read(location); old != nullptr && *old == content) return;
  stored_ = apply_update(update_expression().set(location, std::move(content)), stored_);
  intent_.edits = true;
}

void item_draft::remove(const path& location) {
  if (read(location) == nullptr) return;
  stored_ = apply_update(update_expression().remove(location), stored_);
  intent_.edits = true;
}

void item_draft::write(const field_model& field, const value& plain) {
  if (!field.alias.empty()) remove(path(field.alias));
  if (!field.has_attribute()) {
    carried_.insert_or_assign(std::string(field.name), plain);
    rebuild_keys();
  } else if (plain.is_null() || is_empty_set(plain)) {
    remove(field.locations.front());
  } else {
    write(field.locations.front(), within_field(field, [&] {
            return to_stored_in({entity_.home(), value_reader(stored_)}, field, plain);
          }));
  }
}

void item_draft::replace(item whole) {
  intent_.edits = intent_.edits || whole != stored_;
  stored_ = std::move(whole);
}

item item_draft::read_inputs() {
  std::vector<const field_model*> wanted = entity_.claim_inputs;
  for (const attribute_group& group : entity_.groups) {
    for (const auto* fields : {&group.parts, &group.tested}) {
      for (const field_model* field : *fields) add_once(wanted, field);
    }
  }
  for (const field_model* field : entity_.inputs) {
    if (field->in_primary_key) add_once(wanted, field);
  }
  std::erase_if(wanted, [this](const field_model* field) {
    return find(carried_, field->name) != nullptr || (spares_encrypted_ && field->is_encrypted());
  });
  item fields = read(wanted);
  fields.insert(carried_.begin(), carried_.end());
  return fields;
}

bool item_draft::is_left_alone(const attribute_model& attribute, const item& fields) const {
  const auto needs_key = [&attribute](const attribute_group& group) {
    return has(group.attributes, &attribute) &&
           std::ranges::any_of(group.parts, &field_model::is_encrypted);
  };
  if (has(spared_, attribute.name) ||
      (spares_encrypted_ && std::ranges::any_of(entity_.groups, needs_key)))
    return true;
  if (adds_bare_keys_ || !is_bare(attribute, fields)) return false;
  const value* key = find(stored_, attribute.name);
  return key == nullptr || *key == value(attribute.lead);
}

void item_draft::derive_keys(const item& inputs) {
  for (derived_attribute& derived :
       derive_attributes(entity_, inputs, [](const attribute_group&) { return true; }, {})) {
    if (is_left_alone(*derived.attribute, inputs)) continue;
    if (derived.content.is_null()) {
      discard(derived.attribute->name);
    } else {
      stored_.insert_or_assign(derived.attribute->name, std::move(derived.content));
    }
  }
  for (const auto& [name, content] : entity_.fixed_attributes) {
    if (is_key_attribute(entity_.home(), name) && !entity_.home().key().has(name))
      restore(name, content);
  }
}

}  // namespace monotable::detail
