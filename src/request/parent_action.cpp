#include "request/parent_action.hpp"

#include <algorithm>
#include <limits>

#include "monotable/ids.hpp"
#include "request/restatement.hpp"
#include "schema/ledger.hpp"
#include "schema/type_check.hpp"
#include "value/attempt.hpp"
#include "value/text.hpp"
#include "versions/item_conversion.hpp"
#include "versions/relationship_fit.hpp"

namespace monotable::detail {
namespace {

/// Whether the attribute is a number key that always equals the field, so that DynamoDB can compute
/// it alike.
bool is_twin_of(const attribute_model& attribute, const attribute_group& group) {
  const auto is_required = [](const field_model* part) { return part->is_required(); };
  return attribute.type == key_type::number && attribute.parts.front().shards == 0 &&
         group.when.empty() && std::ranges::all_of(group.parts, is_required);
}

/// The attributes that have the field's value. Nothing if others depend on it in another way.
std::optional<std::set<std::string>> attributes_equal_to(const field_model& field,
                                                         const entity_version& version) {
  const auto has_old_keys = [](const lingering_rules& left) { return !left.attributes.empty(); };
  if (std::ranges::any_of(version.lingering, has_old_keys)) return std::nullopt;
  std::set<std::string> names{std::string(field.stored_name)};
  for (const attribute_group& group : version.model().groups) {
    if (has(group.tested, &field)) return std::nullopt;
    for (const attribute_model* attribute : group.attributes) {
      if (!attribute->is_derived() || !std::ranges::contains(attribute->parts, field.position,
                                                             &attribute_model::part::position))
        continue;
      if (!is_twin_of(*attribute, group)) return std::nullopt;
      names.insert(attribute->name);
    }
  }
  return names;
}

operand raised(const std::string& entry, const decimal& amount) {
  return sum(if_not_exists(path(entry), 0), amount);
}

/// Children leave a count or sum as a migration that ends it reaches them. A parent that is still
/// to be reached keeps the value, as the field may live on.
bool is_ending(const field_model& field, const parent_demand& demand) {
  const field_model* later = demand.target().model().field_stored_as(field.stored_name);
  return field.is_tally() && (later == nullptr || !later->is_tally());
}

/// A demand names a counter as the table's version does, which may have renamed it.
std::string demanded_counter(const field_model& counter, const entity_version& version,
                             const parent_demand& demand) {
  const field_model* later = field_across(version, demand.target(), counter);
  return std::string((later != nullptr ? later : &counter)->stored_name);
}

/// Sets the fields that mirror the changed entries. False if that needs the item's other fields.
bool mirror_blindly(const parent_demand& demand, const entity_version& version,
                    update_expression& changes) {
  update_expression mirrors;
  for (const field_model& field : version.model().fields) {
    if (!mirrors_ledger(field) || is_ending(field, demand)) continue;
    const ledger_amounts& changed = field.is_tally() ? demand.amounts : demand.counters;
    const auto found = changed.find(field.is_tally() ? tally_entry(field.stored_name)
                                                     : demanded_counter(field, version, demand));
    if (found == changed.end()) continue;
    const auto names = attributes_equal_to(field, version);
    if (!names) return false;
    for (const std::string& name : *names)
      mirrors.set(path(name),
                  field.is_tally() ? raised(found->first, found->second) : found->second);
  }
  changes.push(mirrors);
  return true;
}

/// Holds while each integer count and sum has room for what is to be added.
condition has_room(const parent_demand& demand, const entity_model& parent) {
  condition all;
  for (const field_model& field : parent.fields) {
    const auto added = demand.amounts.find(tally_entry(field.stored_name));
    if (!field.is_tally() || field.kind != field_kind::integer || added == demand.amounts.end())
      continue;
    const path entry(added->first);
    const decimal& amount = added->second;
    const bool is_ample_count =
        field.upkeep == field_upkeep::count &&
        (amount.is_negative() || field.type->most >= std::numeric_limits<std::int32_t>::max());
    if (is_ample_count) continue;
    const condition fits = between(entry, field.type->least - amount, field.type->most - amount);
    const bool fits_alone = amount >= field.type->least && amount <= field.type->most;
    all = all && (fits_alone ? fits || not_exists(entry) : fits);
  }
  return all;
}

condition is_in_version(const entity_version& version) {
  const entity_spec& entity = version.model().spec;
  const path mark(mark_attribute);
  condition test = exists(path(entity.home->key().attributes[0].name)) &&
                   (version.mark.empty() ? not_exists(mark) : mark == version.mark);
  if (!entity.marker_attribute.empty()) {
    // Another entity's item may have this key.
    const path marker(entity.marker_attribute);
    test = test && (not_exists(marker) || marker == entity.marker_value);
  }
  return test;
}

}  // namespace

std::string new_stamp() { return generate_id(id_kind::ulid); }

void parent_demand::check_fits(const entity_model& parent, const item& stored) const {
  item after = stored;
  apply_to(after);
  mirror_ledger(parent, after);
  for (const field_model& field : parent.fields) {
    const std::string name(field.stored_name);
    const bool is_raised_count = field.upkeep != field_upkeep::count || amount_in(after, name) > 0;
    if (is_raised_count && (amounts.contains(tally_entry(name)) || counters.contains(name)) &&
        mirrors_ledger(field))
      within(concat(parent.spec.name, ".", field.name),
             [&] { check_value(*field.type, after.at(name)); });
  }
}

void parent_demand::apply_to(item& stored) const {
  for (const auto& [entry, amount] : amounts)
    stored.insert_or_assign(entry, amount_in(stored, entry) + amount);
  for (const auto& [attribute, last] : counters)
    stored.insert_or_assign(counter_entry(attribute), last);
  if (changes_ledger()) stored.insert_or_assign(std::string(ledger_stamp), new_stamp());
}

std::optional<write_action> parent_action(const parent_demand& demand, const item* stored) {
  const table& home = demand.target().model().home();
  write_action action{.what = write_action::verb::check, .home = &home, .key = demand.key};
  std::set<std::string> relied_on = demand.relied_on;
  if (demand.changes_ledger()) {
    action.what = write_action::verb::update;
    action.changes.set(path(ledger_stamp), new_stamp());
  }
  for (const auto& [entry, amount] : demand.amounts)
    action.changes.set(path(entry), raised(entry, amount));
  for (const auto& [attribute, last] : demand.counters)
    action.changes.set(path(counter_entry(attribute)), last);
  if (stored != nullptr && is_remnant(value_reader(*stored))) {
    action.guard = path(mark_attribute) == remnant_mark;
    return action;
  }

  const entity_version& version =
      stored != nullptr ? *demand.entity->version_of(value_reader(*stored)) : demand.target();
  if (stored != nullptr) demand.check_fits(version.model(), *stored);
  if (!mirror_blindly(demand, version, action.changes)) {
    if (stored == nullptr) return std::nullopt;
    item after = *stored;
    demand.apply_to(after);
    after = convert_item(std::move(after), version, version);
    std::set<std::string> left_alone;
    for (const auto& attribute : after) {
      if (is_in_ledger(attribute.first)) left_alone.insert(attribute.first);
    }
    for (const field_model& field : version.model().fields) {
      if (is_ending(field, demand)) left_alone.emplace(field.stored_name);
    }
    action.changes.push(differences(*stored, after, left_alone));
    relied_on.merge(conversion_inputs(version, version));
    relied_on.emplace(ledger_stamp);
  }
  if (stored == nullptr) {
    action.guard = is_in_version(version);
  } else {
    action.guard = guard_on({version, stored}, relied_on, {});
  }
  action.guard = action.guard && has_room(demand, version.model());
  return action;
}

}  // namespace monotable::detail
