#include "request/own_ledger.hpp"

#include <algorithm>

#include "monotable/detail/value/value_helpers.hpp"
#include "request/restatement.hpp"
#include "schema/ledger.hpp"
#include "value/attempt.hpp"
#include "value/text.hpp"
#include "versions/item_conversion.hpp"
#include "versions/relationship_fit.hpp"

namespace monotable::detail {
namespace {

using verb = write_action::verb;

void rely_on(write_plan& plan, std::string_view attribute) {
  const std::optional<item>& before = plan.transition->before;
  if (before) plan.action.guard = plan.action.guard && is_as_in(*before, path(attribute));
}

void note_work(write_plan& plan) {
  plan.work_left = work_note{plan.action.home, plan.action.key, new_stamp()};
  write_action put = put_note(*plan.work_left);
  plan.companions.emplace_back(upkeep_change{put.key, std::move(put)});
}

/// For a parent that is erased or moved. `ledger` is as the transaction leaves it.
void plan_departure(write_plan& plan, const item& ledger) {
  const item_transition& change = *plan.transition;
  const entity_model& entity = change.table.at(*change.entity).model();
  bool has_children = false;
  for (const inbound_link& link : entity.spec.inbound) {
    const decimal count = amount_in(ledger, children_entry(link.child, link.link));
    if (count <= 0) continue;
    has_children = true;
    if (!plan.arrival && link.rule != on_delete::refuse) continue;
    fail(errc::has_children,
         concat("it cannot be ", plan.arrival ? "moved" : "erased", " while it is the ", link.link,
                " of ", count.to_string(), " ", link.child, count == 1 ? " item" : " items"));
  }
  if (!has_children) return;
  plan.action.what = verb::put;
  plan.action.put(remnant_of(change.source->model(), ledger));
  note_work(plan);
}

bool is_as_before(const item_transition& change, std::string_view attribute) {
  const value* old = find(change.before.value(), attribute);
  const value* content = find(change.after.value(), attribute);
  return old != nullptr && content != nullptr ? *old == *content : old == content;
}

bool changes_a_source(const item_transition& change) {
  if (change.source->mark != change.target->mark) return true;
  const auto changes = [&change](const path& place) { return !is_as_before(change, place.root()); };
  return std::ranges::any_of(change.target->model().fields, [&](const field_model& field) {
    return field.is_copied && std::ranges::any_of(field.locations, changes);
  });
}

/// Children may be behind from an earlier write too, whose work this one then takes over.
void plan_copying(write_plan& plan) {
  const item_transition& change = *plan.transition;
  const entity_model& entity = change.target->model();
  if (plan.arrival) return;
  bool has_stale = false;
  for (const child_link& children : links_to(change.table, entity)) {
    const auto test = [&] { return has_stale_copies(children, entity, change.after.value()); };
    if (!attempt(test).value_or(false)) continue;
    has_stale = true;
    within(children.child.spec.name, [&] {
      check_fit_keys(children, values_to_copy(children.link, entity, change.after.value()));
    });
  }
  if (has_stale) {
    note_work(plan);
  } else if (change.before && changes_a_source(change)) {
    rely_on(plan, ledger_stamp);
  }
}

bool changes_ledger(const entity_model& entity, const update_expression& changes) {
  return std::ranges::any_of(changes.actions(), [&entity](const auto& action) {
    const field_model* field = entity.field_stored_as(action->target.root());
    return is_in_ledger(action->target.root()) || (field != nullptr && mirrors_ledger(*field));
  });
}

void plan_update_to(write_plan& plan, const item& after) {
  const item_transition& change = *plan.transition;
  update_expression changes = change.passed_on;
  changes.push(differences(change.before.value(), after, change.passed_on_attributes));
  if (changes_ledger(change.target->model(), changes)) rely_on(plan, ledger_stamp);
  plan.has_nothing_to_do = change.renews_copies && changes.empty() && !plan.needs_transaction();
  plan.action.what = change.renews_copies && changes.empty() ? verb::check : verb::update;
  plan.action.changes = std::move(changes);
}

}  // namespace

void carry_ledger(item_transition& change) {
  item& after = change.after.value();
  std::erase_if(after, [](const auto& attribute) { return is_in_ledger(attribute.first); });
  if (!change.before) return;
  for (const auto& [name, content] : *change.before) {
    if (is_in_ledger(name) && content != value(0)) after.emplace(name, content);
  }
  for (const field_model& field : change.target->model().fields) {
    if (field.upkeep != field_upkeep::counter) continue;
    const bool is_same_version = change.source->mark == change.target->mark;
    const field_model* earlier =
        is_same_version ? &field : field_across(*change.target, *change.source, field);
    if (earlier == nullptr || earlier->upkeep != field_upkeep::counter) continue;
    after.insert_or_assign(std::string(field.stored_name),
                           std::max(amount_in(after, field.stored_name),
                                    amount_in(*change.before, earlier->stored_name)));
  }
}

void take_demand(write_plan& plan, const parent_demand& demand, bool is_in_place) {
  item_transition& change = *plan.transition;
  for (const std::string& attribute : demand.relied_on) rely_on(plan, attribute);
  if (is_in_place) {
    demand.check_fits(change.target->model(), change.after.value());
    demand.apply_to(change.after.value());
  } else if (change.before && demand.key == plan.action.key) {
    demand.apply_to(change.last_form.emplace(*change.before));
    if (change.after) demand.apply_to(*change.after);
  }
}

void complete_plan(write_plan& plan) {
  item_transition& change = *plan.transition;
  const entity_model& entity = change.target->model();
  const bool is_update = plan.action.what == verb::update || plan.action.what == verb::check;
  // Whatever its version, the item may have a ledger by now.
  if (!is_update) rely_on(plan, ledger_stamp);
  if (change.before && plan.action.what == verb::erase)
    plan_departure(plan, change.last_form ? *change.last_form : *change.before);
  if (!change.after) return;

  // A check is of an item in any version, and leaves it as it is unless its ledger changes.
  const bool is_untouched = plan.action.what == verb::check && is_as_before(change, ledger_stamp);
  if (is_untouched) return;
  const item& after = *change.after =
      convert_item(std::move(*change.after), *change.target, *change.target, {.renews_keys = true});
  if (!entity.spec.inbound.empty()) plan_copying(plan);
  if (plan.arrival) {
    plan.arrival->put(after);
  } else if (is_update) {
    plan_update_to(plan, after);
  } else {
    plan.action.put(after);
  }
}

}  // namespace monotable::detail
