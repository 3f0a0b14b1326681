// Writes that are given as changes: update, upsert and move.

#include <algorithm>

#include "expression/evaluate.hpp"
#include "expression/inspect.hpp"
#include "request/partial_update.hpp"
#include "schema/field_expressions.hpp"
#include "schema/item_writing.hpp"
#include "schema/stored_forms.hpp"
#include "value/vectors.hpp"
#include "versions/version_tree.hpp"

namespace monotable::detail {
namespace {

void add_all(field_changes& changes, const update_expression& actions) {
  for (const auto& action : actions.actions()) changes.add(*action);
}

/// The user's changes, and those that every update makes.
field_changes changes_of(const write_subject& subject, timestamp now) {
  const entity_model& entity = subject.entity;
  field_changes changes(entity);
  add_all(changes, subject.spec.changes);
  for (const field_change& change : changes.all()) {
    const field_model& field = *change.field;
    if (field.in_primary_key && subject.spec.kind != write_kind::move) {
      fail(errc::invalid_command, "an update cannot change the primary key; use move_item",
           field.name);
    }
    if (&field == entity.created || &field == entity.updated || &field == entity.revision ||
        field.is_tally() || field.upkeep == field_upkeep::copy) {
      fail(errc::invalid_command, "the library keeps this field, so an update cannot change it",
           field.name);
    }
  }
  update_expression upkeep;
  for (const field_model& field : entity.fields) {
    if (field.storage != field_storage::hidden && field.type->on_update != nullptr &&
        changes.of(field) == nullptr) {
      upkeep.push(field.type->on_update(path(field.name)));
    }
  }
  if (entity.updated != nullptr) upkeep.set(path(entity.updated->name), now);
  if (entity.revision != nullptr) upkeep.increment(path(entity.revision->name), 1);
  add_all(changes, upkeep);
  return changes;
}

/// The fields that a new item has before any change.
item initial_fields(const write_subject& subject, timestamp now) {
  item fields = subject.fields;
  for (const field_model& field : subject.entity.fields) {
    if (field.is_kept() && field.upkeep != field_upkeep::copy) fields.emplace(field.name, 0);
    if (field.role == field_role::created) fields.emplace(field.name, as_read_back(field, now));
    if (field.role == field_role::generated && !field.in_primary_key)
      fields.emplace(field.name, generate_id(field.generator, now));
  }
  return fields;
}

/// One UpdateItem that is right whether or not the item exists, if there is one.
bool plan_blind_upsert(const write_subject& subject, field_changes changes, timestamp now,
                       expectation& expected, write_plan& plan) {
  const entity_model& entity = subject.entity;
  update_expression initial;
  for (const auto& [name, plain] : initial_fields(subject, now)) {
    const field_model& field = entity.field(name);
    if (!field.has_attribute() || subject.key.contains(field.stored_name) ||
        changes.of(field) != nullptr)
      continue;
    if (field.known_from_key) {
      initial.set(path(name), plain);
    } else {
      initial.set_if_absent(path(name), plain);
    }
  }
  add_all(changes, initial);
  const bool makes_whole_item = std::ranges::all_of(entity.fields, [&](const field_model& field) {
    return !field.is_required() || field.in_primary_key || changes.of(field) != nullptr;
  });
  return makes_whole_item && plan_partial_update(subject, changes, true, expected, plan);
}

/// All of an item's plain fields after `changes`.
item evaluate_whole(const entity_model& entity, const field_changes& changes, const item& before) {
  std::vector<const field_model*> changed;
  for (const field_change& change : changes.all()) changed.push_back(change.field);
  const item evaluated = changes.apply(changed, before);
  item after;
  for (const field_model& field : entity.fields) {
    if (field.storage == field_storage::hidden) continue;
    if (value plain = settled_value(field, evaluated); !plain.is_null()) {
      after.emplace(field.name, std::move(plain));
    } else if (field.is_required() && !field.is_kept()) {
      fail(errc::not_found,
           "the item does not exist or lacks this field, and the command gives no value for it",
           field.name);
    }
  }
  return after;
}

void plan_creation(const write_subject& subject, const field_changes& changes, timestamp now,
                   expectation& expected, write_plan& plan) {
  const item none = expected.rely_on({});
  const item after = evaluate_whole(subject.entity, changes, initial_fields(subject, now));
  plan.action.put(
      plan.known_item.emplace(stored_item(subject.entity, subject.key, after, nullptr)));
  plan.companions = companions_of(subject.entity, {subject.key, none}, {subject.key, after});
  plan.result_is_known = true;
}

void plan_move(const write_subject& subject, const field_changes& changes, timestamp now,
               expectation& expected, write_plan& plan) {
  const entity_model& entity = subject.entity;
  expected.require_present();
  expected.rely_on_all();
  const item before = read_all_fields(entity, value_reader(*expected.live()));
  const item after = evaluate_whole(entity, changes, before);
  const item key = primary_key(entity, after);

  item undeclared = *expected.live();
  for (const std::string_view name : owned_attributes(entity)) undeclared.erase(std::string(name));
  undeclared.erase(std::string(mark_attribute));
  item& moved = plan.known_item.emplace(stored_item(entity, key, after, nullptr));
  keep_stored_forms(entity, *expected.live(), moved,
                    [&changes](const field_model& field) { return changes.of(field) == nullptr; });
  moved.merge(undeclared);
  plan.result_is_known = true;
  plan.companions = companions_of(entity, {subject.key, before}, {key, after});
  if (key == subject.key) {
    plan.action.put(moved);
  } else {
    plan_move_to(entity, moved, now, plan);
  }
}

/// A user's own type may have a condition on each value that its field is given. Returns false if
/// the item must be read first.
bool apply_type_guard(const write_subject& subject, const field_changes& changes,
                      const field_model& field, expectation& expected, write_plan& plan) {
  const entity_model& entity = subject.entity;
  const auto is_users_action = [&field](const auto& action) {
    return action->target.root() == field.name && !action->custom;
  };
  if (field.type->guard == nullptr ||
      std::ranges::none_of(subject.spec.changes.actions(), is_users_action))
    return true;
  const field_change& change = *changes.of(field);
  std::optional<value> written = change.outright;
  if (!written) {
    if (!expected.is_settled()) return false;
    if (expected.is_absent()) return true;
    std::vector<const field_model*> inputs = change.sources;
    add_once(inputs, &field);
    written = changes.apply(std::array{&field}, expected.rely_on(inputs))[std::string(field.name)];
  }
  if (written->is_null()) return true;

  const condition declared = field.type->guard(path(field.name), *written);
  if (has_custom(declared)) {
    plan.action.when = plan.action.when && declared;
    return true;
  }
  const condition test = resolve_condition(entity, declared);
  if (!expected.is_settled()) {
    const std::optional<condition> stored = stored_condition(entity, test);
    if (stored) expected.require(*stored);
    return stored.has_value();
  }
  if (!holds(test, expected.rely_on(fields_in(entity, test))))
    fail(errc::condition_failed, "the guard of its type does not hold", field.name);
  return true;
}

}  // namespace

void plan_move_to(const entity_model& entity, const item& moved, timestamp now, write_plan& plan) {
  expectation vacancy(entity, {}, now, now);
  vacancy.require_absent();
  plan.action.what = write_action::verb::erase;
  plan.arrival = write_action{
      .home = &entity.home(), .key = table_key_of(entity.home(), moved), .guard = vacancy.guard()};
  plan.arrival->put(moved);
}

std::optional<item> destination_of_move(const write_subject& subject, timestamp now) {
  const field_changes changes = changes_of(subject, now);
  item fields = subject.fields;
  for (const field_change& change : changes.all()) {
    if (!change.field->in_primary_key) continue;
    if (!change.outright) return std::nullopt;
    fields.insert_or_assign(std::string(change.field->name), *change.outright);
  }
  return primary_key(subject.entity, fields);
}

bool plan_update(const write_subject& subject, timestamp now, expectation& expected,
                 write_plan& plan) {
  const field_changes changes = changes_of(subject, now);
  for (const field_change& change : changes.all()) {
    if (!apply_type_guard(subject, changes, *change.field, expected, plan)) return false;
  }
  if (subject.spec.kind == write_kind::move) {
    if (expected.is_settled()) plan_move(subject, changes, now, expected, plan);
    return expected.is_settled();
  }
  if (subject.spec.kind == write_kind::upsert) {
    if (expected.is_absent()) {
      plan_creation(subject, changes, now, expected, plan);
      return true;
    }
    if (!expected.is_settled() && plan_blind_upsert(subject, changes, now, expected, plan))
      return true;
  }
  if (expected.is_absent()) expected.require_present();
  return plan_partial_update(subject, changes, false, expected, plan);
}

}  // namespace monotable::detail
