#include "request/companion.hpp"

#include "request/item_key.hpp"

namespace monotable::detail {

namespace {

const table& home_of(const claim_change& claim) { return claim.entity->home(); }
const table& home_of(const receipt_change& receipt) { return *receipt.home; }
const table& home_of(const upkeep_change& upkeep) { return *upkeep.action.home; }

/// A value that one write releases and another takes changes hands in one action.
bool merge_changes(claim_change& earlier, const claim_change& later) {
  if (!earlier.new_owner.empty() && !later.new_owner.empty()) return false;
  claim_change merged = later.new_owner.empty() ? earlier : later;
  const claim_change& release = later.new_owner.empty() ? later : earlier;
  merged.other_releasers.append_range(release.other_releasers);
  if (merged.old_owner.empty()) {
    merged.old_owner = release.old_owner;
  } else {
    merged.other_releasers.push_back(release.old_owner);
  }
  earlier = std::move(merged);
  return true;
}

bool merge_changes(receipt_change& earlier, const receipt_change& later) {
  earlier.writes.insert(earlier.writes.end(), later.writes.begin(), later.writes.end());
  return true;
}

bool merge_changes(upkeep_change& /*earlier*/, const upkeep_change& /*later*/) { return false; }

write_action action_for(const upkeep_change& upkeep, timestamp /*surely_past*/) {
  return upkeep.action;
}

write_action action_for(const claim_change& claim, timestamp surely_past) {
  return claim_action(claim, surely_past);
}

write_action action_for(const receipt_change& receipt, timestamp /*surely_past*/) {
  return receipt_action(receipt);
}

refusal_meaning meaning_for(const claim_change& claim) {
  // A claim that cannot be released is another item's, and stays.
  if (claim.new_owner.empty()) return {.what = refusal_meaning::kind::is_needless};
  return {.what = refusal_meaning::kind::rules_out_write,
          .code = errc::unique_violation,
          .cause = "another item has this value",
          .field = claim.field->name,
          .depends_on_clock = claim.entity->expiry != nullptr};
}

refusal_meaning meaning_for(const upkeep_change& /*upkeep*/) {
  return {.what = refusal_meaning::kind::parent_differs};
}

refusal_meaning meaning_for(const receipt_change& /*receipt*/) {
  return {.what = refusal_meaning::kind::was_done_before};
}

}  // namespace

std::vector<companion> companions_of(const entity_model& entity, const item_state& before,
                                     const item_state& after) {
  std::vector<claim_change> claims = claim_changes(entity, before, after);
  return {std::move_iterator(claims.begin()), std::move_iterator(claims.end())};
}

const item& key_of(const companion& one) {
  return std::visit([](const auto& change) -> const item& { return change.key; }, one);
}

std::string merge_key(const companion& one) {
  return std::visit(
      [](const auto& change) { return identity_of(home_of(change), value_reader(change.key)); },
      one);
}

bool merge(companion& earlier, const companion& later) {
  const auto merge_into = [&later]<class Change>(Change& change) {
    const Change* same_kind = std::get_if<Change>(&later);
    return same_kind != nullptr && merge_changes(change, *same_kind);
  };
  return std::visit(merge_into, earlier);
}

write_action action_of(const companion& one, timestamp surely_past) {
  return std::visit([surely_past](const auto& change) { return action_for(change, surely_past); },
                    one);
}

refusal_meaning meaning_of_refusal(const companion& one) {
  return std::visit([](const auto& change) { return meaning_for(change); }, one);
}

}  // namespace monotable::detail
