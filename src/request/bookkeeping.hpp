#pragma once

// The items that the library keeps in the user's table: unique claims and receipts.
// Their layout is in docs/reference/stored-format.md.

#include <optional>
#include <string>
#include <vector>

#include "request/write_action.hpp"
#include "schema/entity_model.hpp"

namespace monotable::detail {

inline constexpr std::string_view claim_owner_attribute = "_owner";

/// The key of the bookkeeping item named `text`. If that is too long, `field` is blamed.
item bookkeeping_key(const table& home, const std::string& text, std::string_view field);

/// The key of a claim's owner. Empty for any other bookkeeping item, and for a claim that another
/// library made.
item claim_owner(const item& stored);
/// What lies between the scope and the value in the key of each of a field's claims.
std::string claim_label(const entity_model& entity, const unique_model& unique);

/// Whether a bookkeeping item is a claim on this field.
bool is_claim_on(const entity_model& entity, const unique_model& unique, const item& stored);

/// The keys of the claims that `fields` make; none when the value or its scope is absent.
///
/// The first has the scope as the table's key spells it. Where the key maps case, and so changes
/// the scope, a second has the scope as it is given: items of format 1 hold only that one.
std::vector<item> claim_keys(const entity_model& entity, const unique_model& unique,
                             const item& fields);

/// The same for an item with these fields, which has none unless the field's `when` holds.
std::vector<item> claims_held(const entity_model& entity, const unique_model& unique,
                              const item& fields);

/// A claim that is taken, released, or passed from one item to another.
struct claim_change {
  const entity_model* entity = nullptr;
  const field_model* field = nullptr;
  item key{};
  /// The primary key of the item that takes the claim; empty for a release.
  item new_owner{};
  /// The item that gives it up; empty when none does.
  item old_owner{};
  /// Plain. Null for never.
  value expiry{};
  const unique_model* unique = nullptr;
  /// The item has this value already, and may or may not hold its claim.
  bool is_of_stored_value = false;
  /// Other items that give it up in the same transaction. While a field is being made unique,
  /// several may have the value, and any one of them its claim.
  std::vector<item> other_releasers{};
};

/// An item's key and plain fields. A missing item has no fields.
struct item_state {
  const item& key;
  const item& fields;
};

/// The claim inputs that can be read. An item that is half way between two schemas has only some.
item readable_claim_inputs(const entity_model& entity, const item& stored);

/// What must happen to the claims when an item goes from `before` to `after`.
std::vector<claim_change> claim_changes(const entity_model& entity, const item_state& before,
                                        const item_state& after);

/// For a write that leaves the time to live of `stored` as it is. If that is in a form that
/// DynamoDB ignores, the item stays for good, so this gives its claims no end either.
void follow_ignored_expiry(const item& stored, claim_change& change);

/// A claim whose owner had expired by `surely_past` counts as free.
write_action claim_action(const claim_change& change, timestamp surely_past);

inline constexpr std::string_view receipt_writes_attribute = "_writes";

/// The receipt of an idempotency key, with the entries of some of its request's writes.
struct receipt_change {
  const table* home = nullptr;
  item key{};
  /// The attributes that are about the request as a whole.
  item terms{};
  list writes{};
};

/// Puts the receipt, unless the key has one.
write_action receipt_action(const receipt_change& change);

}  // namespace monotable::detail
