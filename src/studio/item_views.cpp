#include "studio/item_views.hpp"

#include <algorithm>
#include <array>
#include <ranges>

#include "monotable/dynamodb_json.hpp"
#include "request/write_action.hpp"
#include "schema/json_output.hpp"
#include "toolkit/data/rows/stored_column.hpp"
#include "toolkit/support/text/field_output.hpp"
#include "value/attempt.hpp"

namespace monotable::studio {
namespace {

message tagged_json(const value& content) {
  json_writer out;
  // DynamoDB's JSON has no empty set.
  return message::parse(out.tagged(is_empty_set(content) ? value(list()) : content).view());
}

message tagged_item(const item& whole) { return tagged_json(whole)["M"]; }

list ids_in(const value& held) {
  if (held.type() == value_type::list) return held.as_list();
  return is_set(held.type()) ? set_members(held) : list{held};
}

const type_spec& id_type_of(const field_model& field) {
  return field.type->element != nullptr ? *field.type->element : *field.type;
}

}  // namespace

std::string typed_text(const type_spec& type, const value& plain) {
  if (plain.type() == value_type::binary && type.kind == field_kind::binary)
    return to_base64(as_text(plain.as_binary()));
  if (plain.type() == value_type::string && is_scalar(type.kind)) return plain.as_string();
  return plain_json(&type, plain);
}

item_reader::item_reader(const schema_file& schema, std::shared_ptr<const schema_record> record)
    : schema_(schema), record_(std::move(record)) {
  for (const design::relation& about : design::relations_in(schema)) {
    const auto& parts = about.parent->key_fields;
    if (parts.empty() || about.field->kind == field_kind::map) continue;
    known_relation known{about, {}};
    for (const design::parent_key& key : design::parent_keys_of(schema, *about.child)) {
      if (key.parent != about.parent || !has(key.fields, about.field) || !known.pairs.empty())
        continue;
      for (const auto [own, theirs] : std::views::zip(key.fields, parts))
        known.pairs.push_back({own, theirs});
    }
    // The child has only the parent's id, and not the rest of its key.
    if (known.pairs.empty()) {
      const auto namesake = std::ranges::find(parts, about.field->name, &field_model::name);
      known.pairs.push_back({about.field, namesake != parts.end() ? *namesake : parts.back()});
    }
    relations_.push_back(std::move(known));
  }
}

const entity_binding* item_reader::binding_of(const entity_model& entity) const {
  return record_ ? record_->binding_of(entity) : nullptr;
}

const entity_model* item_reader::entity_of(const value_reader& stored) const {
  const auto found = std::ranges::find_if(schema_.entities, [&](const entity_model* entity) {
    const entity_binding* binding = mark_of(stored).empty() ? nullptr : binding_of(*entity);
    return belongs_to(*entity, stored) || (binding != nullptr && binding->owns(stored));
  });
  return found != schema_.entities.end() ? *found : nullptr;
}

result<value> read_as_shown(text_row& checked, const value_reader& stored,
                            const field_model& field) {
  return attempt([&] {
    decode_item(checked.entity(), stored, std::array{&field}, checked);
    return data::read_one_field(checked.entity(), stored, field);
  });
}

read_item item_reader::read(const value_reader& stored, field_list chosen) const {
  read_item one{.stored = stored.to_item(),
                .entity = entity_of(stored),
                .chosen = {chosen.begin(), chosen.end()}};
  if (one.entity == nullptr) return one;
  const entity_binding* binding = binding_of(*one.entity);
  result<item> view = one.stored;
  if (binding != nullptr && !binding->reads_as_it_is(stored))
    view = attempt([&] { return binding->view_of(stored); });
  if (!view) {
    one.fault = view.error().cause();
    return one;
  }
  text_row checked(*one.entity);
  for (const field_model& field : one.entity->fields) {
    if (field.storage == field_storage::hidden ||
        (!chosen.empty() && !std::ranges::contains(chosen, &field)))
      continue;
    const result<value> plain = read_as_shown(checked, value_reader(*view), field);
    if (!plain) {
      one.field_faults.emplace(field.name, plain.error().cause());
    } else if (!plain->is_null()) {
      one.fields.emplace(field.name, *plain);
    }
  }
  return one;
}

std::vector<item_link> item_reader::links_of(const read_item& one) const {
  std::vector<item_link> links;
  for (const auto& [about, pairs] : relations_) {
    const auto values_for = [&](auto from, auto to) {
      item by;
      for (const field_pair& pair : pairs) {
        if (const value* held = find(one.fields, (pair.*from)->name))
          by.emplace((pair.*to)->name, *held);
      }
      return by.size() == pairs.size() ? by : item();
    };
    if (about.parent == one.entity) {
      item by = values_for(&field_pair::of_parent, &field_pair::of_child);
      if (!by.empty()) links.push_back({about.child, about.field, false, std::move(by)});
    }
    item by = about.child == one.entity ? values_for(&field_pair::of_child, &field_pair::of_parent)
                                        : item();
    if (by.empty()) continue;
    const std::string id(
        std::ranges::find(pairs, about.field, &field_pair::of_child)->of_parent->name);
    for (const value& each : ids_in(*find(one.fields, about.field->name))) {
      by[id] = each;
      if (!each.is_null()) links.push_back({about.parent, about.field, true, by});
    }
  }
  return links;
}

message item_reader::describe(const read_item& one, timestamp now) const {
  const value_reader stored(one.stored);
  message out{{"key", tagged_item(table_key_of(*schema_.home, one.stored)).dump()},
              {"stored", tagged_item(one.stored)},
              {"fault", one.fault},
              {"fields", message::object()},
              {"links", message::array()}};
  if (one.entity == nullptr) {
    out["kind"] =
        is_bookkeeping(*schema_.home, stored) || is_remnant(stored) ? "bookkeeping" : "stray";
    return out;
  }
  out["kind"] = one.fault.empty() && one.field_faults.empty() ? "sound" : "misfit";
  if (one.entity->expiry != nullptr && is_expired(*one.entity, stored, now))
    out["kind"] = "expired";
  out["entity"] = one.entity->spec.name;
  out["partial"] = !one.chosen.empty();
  for (const auto& [name, plain] : one.fields)
    out["fields"][name] = {{"value", tagged_json(plain)},
                           {"text", typed_text(*one.entity->field(name).type, plain)}};
  for (const auto& [name, fault] : one.field_faults) out["fields"][name] = {{"fault", fault}};
  for (const item_link& link : links_of(one)) {
    message by;
    for (const auto& [name, plain] : link.by)
      by[name] = typed_text(id_type_of(link.entity->field(name)), plain);
    out["links"].push_back({{"entity", link.entity->spec.name},
                            {"field", link.field->name},
                            {"parent", link.leads_to_parent},
                            {"by", by}});
  }
  return out;
}

}  // namespace monotable::studio
