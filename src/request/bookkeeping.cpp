#include "request/bookkeeping.hpp"

#include "expression/evaluate.hpp"
#include "monotable/detail/schema/entity_rules.hpp"
#include "monotable/detail/schema/stored_format.hpp"
#include "request/item_key.hpp"
#include "schema/encryption.hpp"
#include "schema/item_reading.hpp"
#include "schema/key_part_text.hpp"
#include "value/attempt.hpp"
#include "value/text.hpp"

namespace monotable::detail {
namespace {

std::optional<std::string> claimed_text(const field_model& field, const item& fields) {
  const value* plain = find(fields, field.name);
  if (plain == nullptr || plain->is_null()) return std::nullopt;
  return within_field(field, [plain] {
    std::string text = plain_text(*plain);
    require_utf8(text);
    return text;
  });
}

std::optional<item> shared_claim_key(const unique_model& unique, const item& fields) {
  item key;
  for (const attribute_model& attribute : unique.claim) {
    auto built = build_attribute(attribute, fields);
    if (!built) return std::nullopt;
    key.emplace(attribute.name, std::move(*built));
  }
  return key;
}

value expiry_in(const entity_model& entity, const item& fields) {
  const value* expiry = entity.expiry != nullptr ? find(fields, entity.expiry->name) : nullptr;
  return expiry != nullptr ? *expiry : value();
}

}  // namespace

/// The sort key repeats the partition key, so that an inverted index spreads these items too.
item bookkeeping_key(const table& home, const std::string& text, std::string_view field) {
  item key;
  for (const key_attribute& attribute : home.key().attributes) {
    value content = 0;
    if (attribute.type != key_type::number)
      content = attribute.type == key_type::string ? value(text) : as_bytes(text);
    check_key_size(attribute.name, key.empty() ? max_partition_key_bytes : max_sort_key_bytes,
                   content, field);
    key.emplace(attribute.name, std::move(content));
  }
  return key;
}

std::string claim_label(const entity_model& entity, const unique_model& unique) {
  std::string text = concat(reserved_prefix, "unique#");
  // No attribute has an empty name, so a namespace never meets an entity's own claims.
  const bool is_shared = !unique.name_space.empty();
  for (const std::string_view name : {is_shared ? unique.name_space : entity.spec.marker_value,
                                      is_shared ? "" : unique.field->stored_name}) {
    append_escaped(text, name, true);
    text += '#';
  }
  return text;
}

item claim_owner(const item& stored) {
  const value* owner = find(stored, claim_owner_attribute);
  return owner != nullptr && owner->type() == value_type::map ? owner->as_map() : item();
}

bool is_claim_on(const entity_model& entity, const unique_model& unique, const item& stored) {
  const auto key = [&stored](std::string_view name) { return value_reader(*find(stored, name)); };
  if (unique.claim.empty())
    return key_bytes(key(entity.home().key().attributes[0].name))
        .contains(claim_label(entity, unique));
  return std::ranges::all_of(unique.claim, [&key](const attribute_model& attribute) {
    return parse_attribute(attribute, key(attribute.name)).has_value();
  });
}

std::vector<item> claim_keys(const entity_model& entity, const unique_model& unique,
                             const item& fields) {
  std::vector<item> keys;
  if (!unique.claim.empty()) {
    if (auto shared = shared_claim_key(unique, fields)) keys.push_back(std::move(*shared));
    return keys;
  }
  std::string mapped_scope;
  std::string given_scope;
  for (const field_model* scope : unique.within) {
    const auto part = claimed_text(*scope, fields);
    if (!part) return keys;
    append_escaped(mapped_scope, in_case(*part, scope->case_in_key), true);
    append_escaped(given_scope, *part, true);
    mapped_scope += '#';
    given_scope += '#';
  }
  const auto claimed = claimed_text(*unique.field, fields);
  if (!claimed) return keys;
  std::string rest = claim_label(entity, unique);
  const std::string folded = unique.ignore_case ? fold_case(*claimed) : *claimed;
  append_escaped(
      rest, unique.field->is_encrypted() ? keyed_hash(concat(mapped_scope, rest, folded)) : folded,
      false);
  keys.push_back(bookkeeping_key(entity.home(), mapped_scope + rest, unique.field->name));
  if (given_scope != mapped_scope)
    keys.push_back(bookkeeping_key(entity.home(), given_scope + rest, unique.field->name));
  return keys;
}

std::vector<item> claims_held(const entity_model& entity, const unique_model& unique,
                              const item& fields) {
  return holds(unique.when, fields) ? claim_keys(entity, unique, fields) : std::vector<item>();
}

item readable_claim_inputs(const entity_model& entity, const item& stored) {
  item found;
  for (const field_model* const& field : entity.claim_inputs) {
    auto read = attempt([&] { return read_fields(entity, value_reader(stored), {&field, 1}); });
    if (read) found.merge(*read);
  }
  return found;
}

std::vector<claim_change> claim_changes(const entity_model& entity, const item_state& before,
                                        const item_state& after) {
  std::vector<claim_change> changes;
  if (entity.uniques.empty()) return changes;
  const value expiry = expiry_in(entity, after.fields);
  const bool same_expiry = expiry == expiry_in(entity, before.fields);
  for (const unique_model& unique : entity.uniques) {
    // Another library can prolong an item's life and not its claim's, so that claim has no end.
    const bool expires = unique.claim.empty();
    const bool same_terms = before.key == after.key && (same_expiry || !expires);
    const std::vector<item> held = claims_held(entity, unique, before.fields);
    const std::vector<item> wanted = claims_held(entity, unique, after.fields);
    for (const item& key : held) {
      if (has(wanted, key)) continue;
      changes.push_back({.entity = &entity,
                         .field = unique.field,
                         .key = key,
                         .old_owner = before.key,
                         .unique = &unique});
    }
    if (held == wanted && same_terms) continue;
    for (const item& key : wanted) {
      changes.push_back({&entity, unique.field, key, after.key,
                         has(held, key) ? before.key : item(), expires ? expiry : value(),
                         &unique});
    }
  }
  return changes;
}

void follow_ignored_expiry(const item& stored, claim_change& change) {
  if (change.expiry.is_null()) return;
  const field_model& field = *change.entity->expiry;
  const value* own = find(stored, field.stored_name);
  if (own == nullptr || is_in_epoch_seconds(value_reader(*own))) return;
  const value meant = from_stored(field, value_reader(*own));
  if (!meant.is_null() && to_stored(field, meant) == to_stored(field, change.expiry))
    change.expiry = {};
}

write_action claim_action(const claim_change& change, timestamp surely_past) {
  const entity_model& entity = *change.entity;
  const path owner(claim_owner_attribute);
  write_action action{.what = write_action::verb::erase, .home = &entity.home(), .key = change.key};
  action.guard = not_exists(path(entity.home().key().attributes[0].name));
  const bool is_shared = change.unique != nullptr && !change.unique->claim.empty();
  if (!change.old_owner.empty()) action.guard = action.guard || owner == change.old_owner;
  for (const item& other : change.other_releasers) action.guard = action.guard || owner == other;
  // Another library's claim names no owner, and belongs to the item that holds its value.
  if (!change.old_owner.empty() && is_shared) action.guard = action.guard || not_exists(owner);
  if (change.new_owner.empty()) return action;

  if (change.new_owner != change.old_owner)
    action.guard = action.guard || owner == change.new_owner;
  if (entity.expiry != nullptr)
    action.guard = action.guard || expired_condition(entity, surely_past);
  item claim = change.key;
  claim.emplace(claim_owner_attribute, change.new_owner);
  if (is_shared && !change.unique->marked_as.empty())
    claim.emplace(entity.spec.marker_attribute, change.unique->marked_as);
  if (!change.expiry.is_null())
    claim.emplace(entity.expiry->stored_name, to_stored(*entity.expiry, change.expiry));
  action.put(claim);
  return action;
}

write_action receipt_action(const receipt_change& change) {
  write_action action{.home = change.home, .key = change.key};
  action.guard = not_exists(path(change.home->key().attributes[0].name));
  item receipt = change.key;
  receipt.insert(change.terms.begin(), change.terms.end());
  receipt.emplace(receipt_writes_attribute, change.writes);
  action.put(receipt);
  return action;
}

}  // namespace monotable::detail
