#include "versions/item_conversion.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "expression/evaluate.hpp"
#include "expression/inspect.hpp"
#include "monotable/detail/schema/stored_format.hpp"
#include "monotable/detail/value/value_helpers.hpp"
#include "schema/encryption.hpp"
#include "schema/item_reading.hpp"
#include "schema/item_writing.hpp"
#include "schema/ledger.hpp"
#include "value/attempt.hpp"
#include "value/vectors.hpp"

namespace monotable::detail {
namespace {

/// The fields that the entity's keys are made from.
std::vector<const field_model*> key_inputs_of(const entity_model& entity) {
  std::vector<const field_model*> inputs;
  for (const attribute_group& group : entity.groups) {
    for (const field_model* field : group.parts) add_once(inputs, field);
    for (const field_model* field : group.tested) add_once(inputs, field);
  }
  for (const field_model* field : entity.inputs) {
    if (field->in_primary_key) add_once(inputs, field);
  }
  return inputs;
}

/// The field's value out of the keys that hold it. Null if the item has none of those.
result<value> read_from_keys(const entity_model& entity, const field_model& field,
                             const item& stored) {
  return attempt([&]() -> value {
    const bool has_holder = field.known_from_key ||
                            std::ranges::any_of(field.locations, [&stored](const path& location) {
                              return find(stored, location) != nullptr;
                            });
    if (!has_holder) return {};
    return read_fields(entity, value_reader(stored), std::array{&field})[std::string(field.name)];
  });
}

/// Gives each field that only the keys hold a place of its own, before the keys change.
void take_out_of_keys(item& stored, const entity_version& from, const entity_model& target,
                      bool moves) {
  const entity_model& source = from.model();
  for (const field_model& field : source.fields) {
    const bool is_only_in_key =
        field.storage == field_storage::key_only ||
        (moves && field.known_from_key && find(stored, place_of(field)) == nullptr);
    if (!is_only_in_key) continue;
    result<value> plain = read_from_keys(source, field, stored);

    // Code that was deployed before its schema was published may have written the later keys.
    const auto later = std::ranges::find(target.fields, field.name, &field_model::name);
    if (from.is_assumed && later != target.fields.end() && later->storage == field.storage) {
      const value other = read_from_keys(target, *later, stored).value_or(value());
      if (!other.is_null() && (!plain || plain->is_null())) {
        plain = other;
      } else if (!other.is_null() && other != *plain && !field.known_from_key) {
        fail(errc::invalid_value,
             "the old and the new template both match, with different values for this key-only "
             "field; start the new one with other text",
             field.name);
      }
    }
    if (!plain.value().is_null()) store_at(stored, place_of(field), to_stored(field, *plain));
  }
}

item key_inputs_in(const entity_model& entity, const item& stored) {
  item fields;
  for (const field_model* field : key_inputs_of(entity)) {
    value plain = plain_value_in(entity, *field, stored);
    if (!plain.is_null()) fields.emplace(field->name, std::move(plain));
  }
  return fields;
}

/// Removes the attributes that the source fills, and returns their names.
std::vector<std::string_view> remove_filled(item& stored, const entity_version& from) {
  std::vector<std::string_view> names = filled_attributes(from.model());
  for (const lingering_rules& left : from.lingering)
    names.insert(names.end(), left.attributes.begin(), left.attributes.end());
  std::erase_if(names,
                [&stored](std::string_view name) { return stored.erase(std::string(name)) == 0; });
  return names;
}

void move_to_key_of(const entity_version& version, item& stored) {
  const entity_model& target = version.model();
  item old_key;
  for (auto& [name, content] : primary_key(target, key_inputs_in(target, stored)))
    old_key.emplace(name, std::exchange(stored[name], std::move(content)));
  for (const field_model* field : encrypted_fields_in(version))
    encrypt_again({target.home(), value_reader(old_key)}, *field, stored);
}

/// Writes what the target's templates and constants fill. `held` names those that the item had.
void put_into_keys(item& stored, const entity_model& source, const entity_model& target,
                   const std::vector<std::string_view>& held) {
  const item fields = key_inputs_in(target, stored);
  for (const auto& [name, content] : target.fixed_attributes) {
    if (!target.home().key().has(name)) stored.insert_or_assign(name, content);
  }
  const std::vector<std::string_view> known = filled_attributes(source);
  for (derived_attribute& derived :
       derive_attributes(target, fields, [](const attribute_group&) { return true; }, {})) {
    const std::string& name = derived.attribute->name;
    // A key whose `:optional` parts are absent may be there or not, and stays as it was.
    const bool stays_out =
        is_bare(*derived.attribute, fields) && has(known, name) && !has(held, name);
    if (derived.content.is_null() || stays_out) {
      stored.erase(name);
    } else {
      stored.insert_or_assign(name, std::move(derived.content));
    }
  }
  for (const field_model& field : target.fields) {
    if (field.storage == field_storage::key_only) store_at(stored, place_of(field), std::nullopt);
  }
  for (const std::string_view pack : source.packs) {
    const value* members = find(stored, pack);
    if (members != nullptr && *members == item() && !has(target.packs, pack))
      stored.erase(std::string(pack));
  }
}

void put_lingering_keys(item& stored, const entity_version& version) {
  for (const lingering_rules& left : version.lingering) {
    if (left.attributes.empty()) continue;
    // New code must not be stopped by a value that old code could not have read either.
    const item view = attempt([&] {
                        return convert_item(stored, version, *left.owner,
                                            {.is_view = true, .skips_faults = true});
                      }).value_or({});
    for (const std::string_view name : left.attributes) {
      if (const value* content = find(view, name)) stored.emplace(name, *content);
    }
  }
}

void add_rule_inputs(const entity_model& entity, std::set<std::string>& names) {
  std::vector<const field_model*> inputs = key_inputs_of(entity);
  for (const field_model* field : entity.claim_inputs) add_once(inputs, field);
  for (const field_model* field : entity.link_inputs) add_once(inputs, field);
  for (const field_model* field : inputs) {
    for (const path& location : field->locations) names.insert(location.root());
  }
  if (!entity.spec.marker_attribute.empty()) names.emplace(entity.spec.marker_attribute);
}

/// Whether the step drops fields that the table still has, from places that stay unused up to `to`.
bool is_drop_pending(const route_step& step, const entity_version* of_table,
                     const entity_version& to) {
  const std::vector<path>& dropped = step.link().steps().dropped;
  if (of_table == nullptr || dropped.empty()) return false;
  const auto takes_dropped_place = [&dropped](const field_model& field) {
    return std::ranges::any_of(
        dropped, [&field](const path& place) { return encloses(place, place_of(field)); });
  };
  bool is_ahead_of_table = false;
  for (const route_step& ahead : route_between(*of_table, to)) {
    is_ahead_of_table = is_ahead_of_table || ahead.child == step.child;
    if (is_ahead_of_table && std::ranges::any_of(ahead.link().later().fields, takes_dropped_place))
      return false;
  }
  return is_ahead_of_table;
}

}  // namespace

std::vector<std::string_view> guesses_left_alone(const entity_version& from,
                                                 const entity_version& to) {
  if (to.model().spec.inferred.empty()) return {};
  const auto may_change_keys = [](const version_link& link) {
    return link.steps().rebuilds ||
           !std::ranges::includes(link.later_rules().attributes, link.earlier_rules().attributes);
  };
  if (any_link_between(from, to, may_change_keys)) return {};
  std::vector<std::string_view> names = filled_attributes(from.model());
  std::erase_if(names, [&to](std::string_view name) {
    return !std::ranges::contains(to.model().spec.inferred, name);
  });
  return names;
}

item convert_item(item stored, const entity_version& from, const entity_version& to,
                  const conversion_terms& terms) {
  stored.erase(std::string(mark_attribute));
  if (terms.is_view && &from == &to && !terms.keeps_stand_ins) return stored;
  const std::vector<route_step> route = route_between(from, to);
  const bool moves = std::ranges::any_of(
      route, [](const route_step& step) { return step.link().steps().moves_items; });

  take_out_of_keys(stored, from, to.model(), moves);
  std::map<std::string_view, std::optional<value>> guessed;
  if (!terms.renews_keys) {
    for (const std::string_view name : guesses_left_alone(from, to)) {
      const value* content = find(stored, name);
      guessed.emplace(name, content != nullptr ? std::optional(*content) : std::nullopt);
    }
  }
  const std::vector<std::string_view> held = remove_filled(stored, from);
  for (const route_step& step : route) {
    const bool was_filled =
        terms.stored_in != nullptr && terms.stored_in->descends_from(*step.child);
    step.link().cross(stored, step.way,
                      {.prefers_target = terms.is_view,
                       .skips_faults = terms.skips_faults,
                       .fills = !was_filled,
                       .refills = terms.refills,
                       .drops = !is_drop_pending(step, terms.of_table, to),
                       .is_for_storing = !terms.is_view,
                       .keeps_constants = terms.keeps_constants});
  }
  if (terms.keeps_stand_ins) return stored;
  const auto edits = [](const route_step& step) { return step.link().edits_in_place(); };
  if (terms.raises_revision && to.model().revision != nullptr && std::ranges::any_of(route, edits))
    raise_revision(*to.model().revision, stored);
  if (!terms.is_view) mirror_ledger(to.model(), stored);
  if (moves) move_to_key_of(to, stored);
  put_into_keys(stored, from.model(), to.model(), held);
  for (auto& [name, content] : guessed) store_at(stored, path(name), std::move(content));
  if (terms.is_view) return stored;
  if (!from.model().is_related() && !to.model().is_related()) drop_empty_entries(stored);
  put_lingering_keys(stored, to);
  if (!to.mark.empty()) stored.emplace(mark_attribute, to.mark);
  return stored;
}

std::vector<const field_model*> encrypted_fields_in(const entity_version& version) {
  std::vector<const field_model*> fields = version.model().encrypted;
  // A field that a later version lacks stays in the items until a migration drops it.
  std::vector<std::string_view> taken = owned_attributes(version.model());
  for (const entity_version* older = version.parent; older != nullptr; older = older->parent) {
    for (const field_model* field : older->model().encrypted) {
      if (!has(taken, field->stored_name)) fields.push_back(field);
    }
    taken.append_range(owned_attributes(older->model()));
  }
  for (const entity_version* other : version.side_branches) {
    for (const field_model* field : other->model().encrypted) {
      if (!has(taken, field->stored_name)) fields.push_back(field);
      taken.push_back(field->stored_name);
    }
  }
  return fields;
}

void raise_revision(const field_spec& revision, item& stored) {
  const value* held = find(stored, place_of(revision));
  const value plain = held != nullptr ? from_stored(revision, value_reader(*held)) : value();
  const decimal count = plain.is_null() ? decimal() : plain.as_number();
  store_at(stored, place_of(revision), to_stored(revision, count + 1));
}

std::set<std::string> conversion_inputs(const entity_version& from, const entity_version& to) {
  std::set<std::string> names{std::string(mark_attribute)};
  const auto add_route = [&names](const entity_version& start, const entity_version& end) {
    add_rule_inputs(start.model(), names);
    add_rule_inputs(end.model(), names);
    for (const route_step& step : route_between(start, end)) {
      names.insert(step.link().touched().begin(), step.link().touched().end());
      const field_model* revision = end.model().revision;
      if (revision != nullptr && step.link().edits_in_place())
        names.insert(place_of(*revision).root());
    }
  };
  add_route(from, to);
  for (const entity_version* version : {&from, &to}) {
    for (const lingering_rules& left : version->lingering) add_route(*version, *left.owner);
  }
  return names;
}

}  // namespace monotable::detail
