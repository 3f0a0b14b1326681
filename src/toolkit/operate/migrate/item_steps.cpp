#include "toolkit/operate/migrate/item_steps.hpp"

#include <algorithm>

#include "expression/evaluate.hpp"
#include "request/restatement.hpp"
#include "schema/field_expressions.hpp"
#include "schema/ledger.hpp"
#include "toolkit/operate/rewrite/claim_review.hpp"
#include "versions/item_conversion.hpp"

namespace monotable::toolkit::operate {
namespace {

/// The erasure of an item, if it matches the condition when it is seen in the version `tested`.
std::optional<rewrite> plan_deletion(const condition& where, const versioned_item& live,
                                     const entity_version& tested, timestamp now) {
  std::set<std::string> relied_on;
  if (!where.empty()) {
    const entity_model& entity = tested.model();
    const condition resolved = resolve_condition(entity, where);
    const std::vector<const field_model*> fields = fields_in(entity, resolved);
    // Only a fault in a field that is tested matters.
    const auto values_of = [&](bool skips_faults) {
      const item view = convert_item(*live.stored, live.version, tested,
                                     {.is_view = true, .skips_faults = skips_faults});
      return read_fields(entity, value_reader(view), fields);
    };
    const auto is_converted = [&](const field_model* field) {
      return any_link_between(live.version, tested, [field](const version_link& link) {
        return link.touched().contains(place_of(*field).root());
      });
    };
    if (!holds(resolved, values_of(std::ranges::none_of(fields, is_converted))))
      return std::nullopt;
    relied_on = conversion_inputs(live.version, tested);
    for (const field_model* field : fields) {
      for (const path& location : field->locations) relied_on.insert(location.root());
    }
  }
  return rewrite{.before = *live.stored,
                 .plan = plan_versioned_erasure(live, std::move(relied_on), now)};
}

/// Takes the mark out of a conversion's plan.
void leave_unmarked(rewrite& change) {
  write_plan& plan = change.plan;
  if (!plan.known_item) return;
  plan.known_item->erase(std::string(mark_attribute));
  if (plan.arrival) {
    plan.arrival->put(*plan.known_item);
  } else {
    plan.action.changes = differences(change.before, *plan.known_item);
  }
}

}  // namespace

bool item_steps::rebuilds(const lineage& entity) const {
  const entity_version& after = tree.at(entity, versions.after);
  return steps.way == direction::up && &after != &tree.at(entity, versions.before) && after.link &&
         after.link->steps().rebuilds;
}

rewrite item_steps::plan_code(const item& stored, timestamp now) const {
  const value_reader reader(stored);
  for (const entity_code& one : steps.code) {
    if (!is_own_item(*one.entity, reader) || is_expired(*one.entity, reader, now)) continue;
    if (const auto found = find_versions(&tree, target(), reader)) {
      const auto converts = [](const version_link& link) { return link.changes_reading(); };
      if (any_link_between(found->source, found->target, converts))
        fail(errc::invalid_value, "it is of an earlier version, which `audit --repair` mends");
    }
    const auto run_steps = [&one](item_draft& draft) {
      for (const auto& step : one.steps) {
        if (!draft.intended().erases) step(draft);
      }
    };
    return plan_edit(*one.entity, {run_steps}, stored, now);
  }
  return {};
}

rewrite item_steps::plan(const item& stored, timestamp now) const {
  const table& home = *steps.to.home;
  const value_reader reader(stored);
  if (is_bookkeeping(home, reader)) {
    const bool goes = std::ranges::any_of(steps.released, [&](const auto& unique) {
      return is_claim_on(*unique.first, *unique.second, stored);
    });
    return goes ? release_if_stray(home, stored) : rewrite();
  }
  const std::optional<item_versions> found = find_versions(&tree, target(), reader);
  if (!found) return {};
  if (is_expired(found->source.model(), reader, now)) {
    if (found->target.model().expiry != nullptr || is_unmarked) return {};
    // DynamoDB will not delete it any more. At the start of time, its guard takes it for live.
    const std::string expiry(found->source.model().expiry->stored_name);
    return {.before = stored,
            .plan = plan_versioned_erasure({found->source, &stored}, {expiry}, timestamp())};
  }
  const entity_version& before = tree.at(found->entity, versions.before);
  const entity_version& after = tree.at(found->entity, versions.after);
  const entity_version& start = steps.way == direction::up ? before : after;
  const entity_version& source = is_unmarked ? start : found->source;

  for (const deletion& one : steps.deletions) {
    if (!is_same_entity(after.model(), *one.of.entity)) continue;
    const bool has_changed = after.number == versions.after && versions.after != versions.before &&
                             after.parent != nullptr;
    const entity_version& tested = one.tests_former && has_changed ? *after.parent : after;
    if (auto erasure = plan_deletion(one.where, {source, &stored}, tested, now))
      return std::move(*erasure);
  }
  // A count stands still while a migration ends it, and must catch up if that one turns back.
  if (source.mark == found->target.mark && !rebuilds(found->entity) &&
      !has_stale_mirror(source.model(), stored))
    return {};
  const bool renews_ciphertexts = std::ranges::any_of(
      steps.reencrypted,
      [&after](const entity_model* entity) { return is_same_entity(after.model(), *entity); });
  rewrite change{
      .before = stored,
      .plan = plan_conversion({source, &stored}, found->target, now, renews_ciphertexts)};
  if (is_unmarked) leave_unmarked(change);
  return change;
}

}  // namespace monotable::toolkit::operate
