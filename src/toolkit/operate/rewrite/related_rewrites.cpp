#include "toolkit/operate/rewrite/related_rewrites.hpp"

#include "request/contribution.hpp"
#include "request/item_key.hpp"
#include "request/restatement.hpp"
#include "request/upkeep.hpp"
#include "toolkit/operate/rewrite/claim_review.hpp"
#include "value/attempt.hpp"
#include "versions/item_conversion.hpp"

namespace monotable::toolkit::operate {
namespace {

std::vector<parent_sightings::parent> parents_in(const write_plan& plan) {
  const item_transition& change = *plan.transition;
  std::vector<contribution> all =
      readable_contributions(change.table, change.source->model(), change.before.value());
  if (change.after)
    all.append_range(readable_contributions(change.table, change.target->model(), *change.after));
  std::vector<parent_sightings::parent> parents;
  for (contribution& one : all) {
    if (!std::ranges::contains(parents, one.key, &parent_sightings::parent::key))
      parents.push_back({plan.action.home, std::move(one.key)});
  }
  return parents;
}

}  // namespace

void add_transition(rewrite& change, const table_version& table, timestamp now) {
  write_plan& plan = change.plan;
  const auto found = find_versions(table.tree, table.number, value_reader(change.before));
  if (!found || (!found->source.model().is_related() && !found->target.model().is_related()))
    return;
  const bool stays_behind = found->is_behind() && plan.known_item &&
                            mark_of(value_reader(*plan.known_item)) != found->target.mark;
  // Only a conversion is sure to have a guard on all that relationships read.
  if (!found->is_behind() || stays_behind) {
    plan.action.guard =
        plan.action.guard && guard_on({found->source, &change.before},
                                      conversion_inputs(found->source, found->source), now);
  }
  plan.transition = std::make_shared<item_transition>(
      item_transition{.table = table,
                      .entity = &found->entity,
                      .source = &found->source,
                      .target = stays_behind ? &found->source : &found->target,
                      .before = change.before,
                      .after = plan.known_item});
}

std::vector<std::string> parents_of(const rewrite& change) {
  std::vector<std::string> identities;
  for (const parent_sightings::parent& parent : parents_in(change.plan))
    identities.push_back(identity_of(*parent.home, value_reader(parent.key)));
  return identities;
}

task<> complete_rewrite(session& call, bulk_pacer& pacer, rewrite& change, bool looks_first) {
  parent_sightings seen;
  upkeep_needs needs;
  if (looks_first) needs.unread = parents_in(change.plan);
  write_plan trial;
  do {
    std::vector<wanted_item> wanted;
    wanted.reserve(needs.unread.size());
    for (const auto& parent : needs.unread) wanted.push_back({parent.home, parent.key});
    std::vector<std::optional<item>> found = co_await read_items(call, pacer, wanted);
    for (std::size_t i = 0; i < wanted.size(); ++i)
      seen.see({wanted[i].home, wanted[i].key, std::move(found[i])});

    trial = change.plan;
    trial.transition = std::make_shared<item_transition>(*change.plan.transition);
    result<upkeep_needs> kept = attempt([&] { return keep_relationships({&trial, 1}, seen); });
    if (!kept) {
      change.fault = kept.error();
      co_return;
    }
    needs = std::move(*kept);
  } while (!needs.are_met());
  trial.transition.reset();
  change.plan = std::move(trial);
}

}  // namespace monotable::toolkit::operate
