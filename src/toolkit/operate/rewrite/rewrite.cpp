#include "toolkit/operate/rewrite/rewrite.hpp"

#include <algorithm>
#include <ranges>

#include "monotable/dynamodb_json.hpp"
#include "request/restatement.hpp"
#include "request/write_planner.hpp"
#include "toolkit/design/analysis/write_cost.hpp"

namespace monotable::toolkit::operate {

namespace {

rewrite planned(write_spec& command, const item& stored, timestamp now) {
  command.address.key = table_key_of(*command.address.home, stored);
  write_planner planner(command, now);
  planner.see(stored);
  write_plan plan = planner.plan(now, returning::nothing).value();
  if (plan.has_nothing_to_do) return {};
  return {.before = stored, .plan = std::move(plan)};
}

}  // namespace

std::size_t rewrite::bytes() const {
  return std::max(item_size(before).value(), plan.action.item_size);
}

const entity_model* entity_of(entity_list entities, const value_reader& stored) {
  const auto found = std::ranges::find_if(
      entities, [&](const entity_model* one) { return belongs_to(*one, stored); });
  return found != entities.end() ? *found : nullptr;
}

std::optional<item_versions> find_versions(const version_tree* tree, std::size_t version,
                                           const value_reader& stored) {
  if (tree == nullptr) return std::nullopt;
  // Of two entities that have had one name, the later has the unmarked items.
  for (const lineage& entity : tree->lineages() | std::views::reverse) {
    const entity_version* source = entity.version_of(stored);
    const auto is_foreign = [&stored](const entity_version& one) {
      return is_anothers(one.model(), stored);
    };
    if (source != nullptr && !std::ranges::all_of(entity.versions, is_foreign))
      return item_versions{entity, *source, tree->at(entity, version)};
  }
  return std::nullopt;
}

rewrite plan_catching_up(const item_versions& versions, const item& stored, timestamp now) {
  if (is_expired(versions.source.model(), value_reader(stored), now)) return {};
  return {.before = stored,
          .plan = plan_conversion({versions.source, &stored}, versions.target, now)};
}

rewrite plan_edit(const entity_model& entity, const rewrite_spec& edit, const item& stored,
                  timestamp now) {
  write_spec command = write_of(write_kind::rewrite, returning::nothing, {&entity, {}});
  command.rewrite = &edit;
  return planned(command, stored, now);
}

rewrite plan_erasure(const table& home, const item& stored) {
  write_spec command = write_of(write_kind::erase, returning::nothing, {home, {}});
  for (const auto& attribute : stored)
    command.when = command.when && is_as_in(stored, path(attribute.first));
  return planned(command, stored, timestamp());
}

condition is_unchanged(const entity_model& entity, const item& stored, field_list fields,
                       timestamp now) {
  const sighting seen{true, stored};
  expectation expected(entity, seen, now, now);
  expected.rely_on(fields);
  return expected.guard();
}

double write_units_of(const rewrite& change, bool in_transaction) {
  const auto size = [](const secondary_index& /*index*/, const item& entry) {
    return static_cast<double>(item_size(entry).value());
  };
  const item after = change.plan.known_item.value_or(item());
  const design::write_cost cost = design::cost_of(
      change.plan, {change.before, after, static_cast<double>(change.bytes()), size},
      in_transaction || !change.checks.empty());
  return cost.write_units() + (2 * static_cast<double>(change.checks.size()));
}

}  // namespace monotable::toolkit::operate
