// Writes that change an item as it is stored: the steps of a migration, and repairs.

#include <algorithm>

#include "monotable/dynamodb_json.hpp"
#include "request/item_draft.hpp"
#include "request/restatement.hpp"
#include "request/write_plan.hpp"
#include "schema/item_writing.hpp"
#include "value/attempt.hpp"
#include "value/text.hpp"

namespace monotable::detail {

namespace {

/// Raises the revision, and gives the draft the keys that its fields make. Returns those fields.
item bring_in_line(item_draft& draft, const item& key) {
  const entity_model& entity = draft.entity();
  const item_draft::intent& intended = draft.intended();
  if (intended.edits && entity.revision != nullptr) {
    // A value that was read before this change must not be written back over it.
    draft.write(*entity.revision, revision_in(entity, draft.read({&entity.revision, 1})) + 1);
  }
  item inputs = draft.read_inputs();
  if (intended.edits) {
    if (const item proper = primary_key(entity, inputs); proper != key)
      fail(errc::invalid_key, concat("its fields would give the key ", to_string(proper),
                                     ", which needs a change_key step"));
  }
  if (intended.edits || intended.rebuilds_keys) draft.derive_keys(inputs);
  return inputs;
}

/// The companions of any write from `before` to the draft, and then the claims that it is to
/// ensure.
std::vector<companion> rewrite_companions(item_draft& draft, const item& key, const item& before,
                                          const item& inputs) {
  const entity_model& entity = draft.entity();
  const item none;
  draft.rely_on(entity.claim_inputs);
  std::vector<companion> all =
      companions_of(entity, {key, readable_claim_inputs(entity, before)}, {key, inputs});
  for (claim_change& claim : claim_changes(entity, {key, none}, {key, inputs})) {
    claim.is_of_stored_value = true;
    if (has(draft.intended().ensured, claim.field) &&
        std::ranges::find(all, claim.key, key_of) == all.end())
      all.emplace_back(std::move(claim));
  }
  return all;
}

/// An update, not a put, so that whatever else is written meanwhile stays.
void plan_differences(const item& before, const item& after, expectation& expected,
                      write_plan& plan) {
  plan.action.what = write_action::verb::update;
  plan.action.changes = differences(before, after);
  for (const auto& change : plan.action.changes.actions())
    expected.rely_on_attribute(change->target.root());
}

}  // namespace

bool plan_rewrite(const write_subject& subject, expectation& expected, write_plan& plan) {
  if (!expected.is_settled()) return false;
  plan.has_nothing_to_do = true;
  if (expected.is_absent()) return true;

  const item& before = *expected.live();
  item_draft draft(subject.entity, before);
  subject.spec.rewrite->edit(draft);
  const item_draft::intent& intended = draft.intended();
  if (intended.erases) {
    plan.companions = rewrite_companions(draft, subject.key, before, {});
  } else if (intended.edits || intended.rebuilds_keys || !intended.ensured.empty()) {
    plan.companions =
        rewrite_companions(draft, subject.key, before, bring_in_line(draft, subject.key));
  }
  if (!intended.erases && plan.companions.empty() && draft.stored() == before) return true;

  plan.has_nothing_to_do = false;
  plan.result_is_known = true;
  expected.require_present();
  for (const std::string& name : intended.relied_on) expected.rely_on_attribute(name);
  if (intended.relies_on_all) expected.rely_on_each_attribute();
  if (intended.erases) {
    plan.action.what = write_action::verb::erase;
    return true;
  }

  const item& after = plan.known_item.emplace(std::move(draft).take());
  plan.action.item_size = checked_item_size(after);
  if (table_key_of(subject.entity.home(), after) != subject.key)
    fail(errc::invalid_key, "the step changes its primary key, which needs a change_key step");
  plan_differences(before, after, expected, plan);
  return true;
}

}  // namespace monotable::detail
