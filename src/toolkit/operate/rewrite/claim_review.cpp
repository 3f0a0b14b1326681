#include "toolkit/operate/rewrite/claim_review.hpp"

#include <algorithm>

#include "monotable/detail/schema/stored_format.hpp"
#include "request/restatement.hpp"
#include "schema/item_reading.hpp"
#include "toolkit/operate/rewrite/patience.hpp"
#include "value/attempt.hpp"
#include "versions/item_conversion.hpp"

namespace monotable::toolkit::operate {
namespace {

/// A claim whose owner must be looked at.
struct dispute {
  rewrite* in;
  item claim_key;
  item owner;
};

bool declares_claim(const entity_model& entity, const item& stored, const item& claim_key) {
  const item fields = read_fields(entity, value_reader(stored), entity.claim_inputs);
  return std::ranges::any_of(entity.uniques, [&](const unique_model& unique) {
    return has(claims_held(entity, unique, fields), claim_key);
  });
}

/// A condition that holds while the item needs the claim in neither its own version nor the target.
/// Nothing if it does need it, or might.
std::optional<condition> no_need_in_versions(const versioned_item& owner,
                                             const entity_version& target, const item& claim_key,
                                             timestamp now) {
  const entity_model& entity = owner.version.model();
  if (is_expired(entity, value_reader(*owner.stored), now))
    return is_unchanged(entity, *owner.stored, {}, now);
  const auto holds_claim = [&claim_key](const versioned_item& holder) {
    const std::vector<claim_change> claims = claims_of(holder);
    return std::ranges::find(claims, claim_key, &claim_change::key) != claims.end();
  };
  const auto needs = attempt([&] {
    const item converted = convert_item(*owner.stored, owner.version, target);
    return holds_claim(owner) || holds_claim({target, &converted}) ||
           declares_claim(target.model(), converted, claim_key);
  });
  if (needs.value_or(true)) return std::nullopt;
  return guard_on(owner, conversion_inputs(owner.version, target), now);
}

/// A check that holds for as long as the claim's owner does not need the claim. Nothing if it does
/// need it, or might.
std::optional<write_action> proof_of_no_need(const table& home, const claim_rules& rules,
                                             const dispute& about, const std::optional<item>& owner,
                                             timestamp now) {
  write_action check{.what = write_action::verb::check, .home = &home, .key = about.owner};
  if (!owner) {
    check.guard = not_exists(path(home.key().attributes[0].name));
    return check;
  }
  const value_reader stored(*owner);
  if (is_remnant(stored)) {
    check.guard = path(mark_attribute) == remnant_mark;
    return check;
  }
  if (const auto found = find_versions(rules.versions, rules.version, stored)) {
    const auto guard =
        no_need_in_versions({found->source, &*owner}, found->target, about.claim_key, now);
    if (!guard) return std::nullopt;
    check.guard = *guard;
    if (found->is_behind()) return check;
  }
  // The program's own entity may declare more than the table's record does.
  const entity_model* entity = entity_of(rules.entities, stored);
  if (entity == nullptr) return check.guard.empty() ? std::nullopt : std::optional(check);
  const auto needs = attempt([&] { return declares_claim(*entity, *owner, about.claim_key); });
  if (needs.value_or(true) && !is_expired(*entity, stored, now)) return std::nullopt;
  check.guard = check.guard && is_unchanged(*entity, *owner, entity->claim_inputs, now);
  return check;
}

bool has_expiry(const item& claim, const claim_change& change) {
  const field_model* expiry = change.entity->expiry;
  if (expiry == nullptr) {
    // An earlier version may have had one. It is the only number in a claim of the library's own.
    const auto is_time = [&change](const auto& attribute) {
      return attribute.second.type() == value_type::number && !change.key.contains(attribute.first);
    };
    const bool is_shared = change.unique != nullptr && !change.unique->claim.empty();
    return is_shared || std::ranges::none_of(claim, is_time);
  }
  const value* stored = find(claim, expiry->stored_name);
  return change.expiry.is_null()
             ? stored == nullptr
             : stored != nullptr && *stored == to_stored(*expiry, change.expiry);
}

error duplicate_error(const claim_change& change, std::string_view owner) {
  return {errc::unique_violation, concat(owner, " has the same value"), change.field->name};
}

/// Whether the claim must be written, as far as the stored one tells.
bool is_due(rewrite& in, const claim_change& change, const std::optional<item>& stored,
            std::vector<dispute>& disputes) {
  if (!stored) return !change.new_owner.empty();
  const item owner = claim_owner(*stored);
  if (change.new_owner.empty()) return owner.empty() || owner == change.old_owner;
  if (owner == change.new_owner) return !has_expiry(*stored, change);
  if (!owner.empty()) {
    if (owner != change.old_owner) disputes.push_back({&in, change.key, owner});
    return true;
  }
  // Another library's claim names no owner, and belongs to the item that has its value.
  if (!change.is_of_stored_value && change.old_owner.empty())
    in.duplicates.push_back(duplicate_error(change, "another item"));
  return false;
}

void resolve(const dispute& about, std::optional<write_action> proof) {
  rewrite& in = *about.in;
  std::vector<companion>& companions = in.plan.companions;
  const auto taken = std::ranges::find(companions, about.claim_key,
                                       [](const companion& one) { return key_of(one); });
  if (taken == companions.end()) {
    // The rewrite erases the claim itself.
    if (!proof) in.plan = {};
  } else if (proof) {
    std::get<claim_change>(*taken).old_owner = about.owner;
  } else {
    in.duplicates.push_back(
        duplicate_error(std::get<claim_change>(*taken), to_string(about.owner)));
    companions.erase(taken);
  }
  if (!proof) return;
  if (std::ranges::find(in.checks, about.owner, &write_action::key) == in.checks.end())
    in.checks.push_back(std::move(*proof));
}

}  // namespace

task<std::vector<std::optional<item>>> read_items(session& call, bulk_pacer& pacer,
                                                  std::vector<wanted_item> wanted) {
  std::vector<std::optional<item>> items;
  const fetch_options options{.consistent = true};
  // A batch at a time, since each reply can be 16 MB.
  for (std::span<const wanted_item> rest = wanted; !rest.empty();) {
    const auto batch = rest.first(std::min(rest.size(), max_batch_get_keys));
    rest = rest.subspan(batch.size());
    co_await pacer.admit(static_cast<double>(batch.size()));
    const auto fetch = [&] { return fetch_items(call, batch, options); };
    const fetched_items fetched = co_await patiently(call, fetch);
    for (const auto& stored : fetched.items)
      items.push_back(stored ? std::optional(stored->to_item()) : std::nullopt);
  }
  co_return items;
}

task<> review_claims(session& call, bulk_pacer& pacer, const table& home, claim_rules rules,
                     std::span<rewrite> rewrites) {
  std::vector<wanted_item> wanted;
  for (const rewrite& one : rewrites) {
    for (const companion& each : one.plan.companions) {
      if (std::holds_alternative<claim_change>(each)) wanted.push_back({&home, key_of(each)});
    }
  }
  const auto claims = co_await read_items(call, pacer, std::move(wanted));
  auto stored = claims.begin();
  std::vector<dispute> disputes;
  for (rewrite& one : rewrites) {
    for (companion& each : std::exchange(one.plan.companions, {})) {
      if (const auto* claim = std::get_if<claim_change>(&each)) {
        const bool is_needed = is_due(one, *claim, *stored, disputes);
        ++stored;
        if (!is_needed) continue;
      }
      one.plan.companions.push_back(std::move(each));
    }
    if (!one.doubted_owner.empty())
      disputes.push_back({&one, table_key_of(home, one.before), one.doubted_owner});
  }
  std::vector<wanted_item> owner_keys;
  owner_keys.reserve(disputes.size());
  for (const dispute& about : disputes) owner_keys.push_back({&home, about.owner});
  const auto owners = co_await read_items(call, pacer, std::move(owner_keys));
  for (std::size_t i = 0; i < disputes.size(); ++i)
    resolve(disputes[i], proof_of_no_need(home, rules, disputes[i], owners[i], call.world.now()));
}

rewrite release_if_stray(const table& home, const item& stored) {
  item owner = claim_owner(stored);
  if (owner.empty()) return {};
  rewrite release = plan_erasure(home, stored);
  release.doubted_owner = std::move(owner);
  return release;
}

}  // namespace monotable::toolkit::operate
