#include "request/restatement.hpp"

#include <algorithm>
#include <array>

#include "expression/evaluate.hpp"
#include "monotable/detail/value/value_helpers.hpp"
#include "schema/encryption.hpp"
#include "schema/item_reading.hpp"
#include "schema/item_writing.hpp"
#include "value/attempt.hpp"
#include "value/text.hpp"
#include "value/vectors.hpp"
#include "versions/item_conversion.hpp"

namespace monotable::detail {
namespace {

std::vector<claim_change> claims_by(const entity_model& entity, const item& key, const item& view) {
  const item none;
  std::vector<claim_change> claims =
      claim_changes(entity, {key, none}, {key, readable_claim_inputs(entity, view)});
  for (claim_change& claim : claims) follow_ignored_expiry(view, claim);
  return claims;
}

/// Empty if the item cannot be seen in that version at all.
item lenient_view(const versioned_item& holder, const entity_version& version) {
  const auto convert = [&] {
    return convert_item(*holder.stored, holder.version, version,
                        {.is_view = true, .skips_faults = true});
  };
  return attempt(convert).value_or({});
}

const claim_change* claim_with(const std::vector<claim_change>& claims, const item& key) {
  const auto found = std::ranges::find(claims, key, &claim_change::key);
  return found != claims.end() ? &*found : nullptr;
}

bool expire_alike(const claim_change& one, const claim_change& other) {
  return one.expiry == other.expiry &&
         (one.expiry.is_null() ||
          one.entity->expiry->stored_name == other.entity->expiry->stored_name);
}

}  // namespace

std::vector<claim_change> claims_of(const versioned_item& holder) {
  if (holder.stored == nullptr) return {};
  const item key = table_key_of(holder.version.model().home(), *holder.stored);
  std::vector<claim_change> claims = claims_by(holder.version.model(), key, *holder.stored);
  for (const lingering_rules& left : holder.version.lingering) {
    if (left.uniques.empty()) continue;
    for (claim_change& claim :
         claims_by(left.owner->model(), key, lenient_view(holder, *left.owner))) {
      if (has(left.uniques, claim.unique) && claim_with(claims, claim.key) == nullptr)
        claims.push_back(std::move(claim));
    }
  }
  return claims;
}

std::vector<companion> companions_between(const versioned_item& before,
                                          const versioned_item& after) {
  const std::vector<claim_change> held = claims_of(before);
  const std::vector<claim_change> wanted = claims_of(after);
  // Code that was deployed before its schema was published has made the later version's claims.
  std::vector<claim_change> perhaps_held = held;
  if (before.stored != nullptr && &before.version != &after.version) {
    const entity_model& later = after.version.model();
    for (claim_change& claim : claims_by(later, table_key_of(later.home(), *before.stored),
                                         lenient_view(before, after.version))) {
      if (claim_with(held, claim.key) == nullptr) perhaps_held.push_back(std::move(claim));
    }
  }
  const bool may_lack_claims =
      any_link_between(before.version, after.version,
                       [](const version_link& link) { return link.steps().rebuilds; });

  std::vector<companion> all;
  for (claim_change release : perhaps_held) {
    if (claim_with(wanted, release.key) != nullptr) continue;
    release.old_owner = std::exchange(release.new_owner, {});
    release.expiry = {};
    all.emplace_back(std::move(release));
  }
  for (claim_change claim : wanted) {
    const claim_change* same = claim_with(held, claim.key);
    if (same != nullptr && same->new_owner == claim.new_owner && expire_alike(*same, claim) &&
        !may_lack_claims)
      continue;
    if (const claim_change* earlier = claim_with(perhaps_held, claim.key)) {
      claim.old_owner = earlier->new_owner;
      claim.is_of_stored_value = true;
    }
    all.emplace_back(std::move(claim));
  }
  return all;
}

condition guard_on(const versioned_item& live, const std::set<std::string>& attributes,
                   timestamp now) {
  const entity_model& entity = live.version.model();
  const table& home = entity.home();
  condition guard = exists(path(home.key().attributes[0].name));
  if (entity.expiry != nullptr) guard = guard && !expired_condition(entity, now);

  std::vector<std::string> names{std::string(mark_attribute)};
  if (attributes.size() > most_guarded_attributes) {
    if (entity.revision == nullptr)
      fail(errc::invalid_command,
           "the item has too many attributes to guard one by one; give the entity a revision");
    for (const field_model* field : {entity.revision, entity.created}) {
      if (field != nullptr) add_once(names, field->locations.front().root());
    }
  }
  for (const std::string& name : attributes) {
    if (!home.key().has(name) && names.size() <= most_guarded_attributes) add_once(names, name);
  }
  for (const std::string& name : names) guard = guard && is_as_in(*live.stored, path(name));
  return guard;
}

update_expression differences(const item& before, const item& after,
                              const std::set<std::string>& spared) {
  update_expression changes;
  for (const auto& [name, content] : after) {
    const value* old = find(before, name);
    if ((old == nullptr || *old != content) && !spared.contains(name))
      changes.set(path(name), content);
  }
  for (const auto& attribute : before) {
    if (!after.contains(attribute.first) && !spared.contains(attribute.first))
      changes.remove(path(attribute.first));
  }
  return changes;
}

write_plan plan_conversion(const versioned_item& live, const entity_version& target, timestamp now,
                           bool renews_ciphertexts) {
  const entity_model& entity = target.model();
  const item& before = *live.stored;
  std::set<std::string> relied_on = conversion_inputs(live.version, target);
  write_plan plan;
  item& after = plan.known_item.emplace(
      convert_item(before, live.version, target, {.raises_revision = true}));
  for (const field_model* field :
       renews_ciphertexts ? encrypted_fields_in(target) : std::vector<const field_model*>()) {
    const value* sealed = find(after, field->stored_name);
    if (sealed == nullptr || is_under_current_key(*sealed)) continue;
    encrypt_again({entity.home(), value_reader(after)}, *field, after);
    relied_on.emplace(field->stored_name);
  }
  plan.result_is_known = true;
  plan.companions = companions_between(live, {target, &after});
  plan.action = {.what = write_action::verb::update,
                 .home = &entity.home(),
                 .key = table_key_of(entity.home(), before),
                 .item_size = checked_item_size(after)};
  if (table_key_of(entity.home(), after) == plan.action.key) {
    plan.action.changes = differences(before, after);
  } else {
    for (const auto& attribute : before) relied_on.insert(attribute.first);
    for (const std::string_view name : owned_attributes(live.version.model()))
      relied_on.emplace(name);
    plan_move_to(entity, after, now, plan);
  }
  plan.action.guard = guard_on(live, relied_on, now);
  return plan;
}

write_plan plan_versioned_erasure(const versioned_item& live, std::set<std::string> tested,
                                  timestamp now) {
  const table& home = live.version.model().home();
  tested.merge(conversion_inputs(live.version, live.version));
  write_plan plan;
  plan.action = {.what = write_action::verb::erase,
                 .home = &home,
                 .key = table_key_of(home, *live.stored),
                 .guard = guard_on(live, tested, now)};
  plan.companions = companions_between(live, {live.version});
  return plan;
}

}  // namespace monotable::detail
