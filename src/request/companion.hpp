#pragma once

// A companion is an action on another item that must succeed or fail together with a write.
// To add a kind, add its change to `companion`; companion.cpp does not compile until it says how
// that is merged, sent and refused.

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "request/bookkeeping.hpp"

namespace monotable::detail {

/// An action that keeps a relationship. It serves the whole transaction, so it is never merged.
struct upkeep_change {
  item key;
  write_action action;
};

using companion = std::variant<claim_change, receipt_change, upkeep_change>;

/// What it means that the condition of one action in a transaction did not hold.
struct refusal_meaning {
  enum class kind : std::uint8_t {
    /// The write's own item is not as it was taken to be, or the user's condition does not hold.
    item_differs,
    /// A parent is not as it was taken to be.
    parent_differs,
    /// The write cannot be made, and fails with `code`, `cause` and `field`.
    rules_out_write,
    /// The action is not needed after all, and the write goes on without it.
    is_needless,
    /// The request was carried out by an earlier call.
    was_done_before,
  };

  kind what = kind::item_differs;
  errc code = errc::condition_failed;
  std::string_view cause{};
  std::string_view field{};
  /// Whether the same action could pass when the time is known better.
  bool depends_on_clock = false;
};

/// What must happen to other items when one of the entity's goes from `before` to `after`. Every
/// kind of write asks this. The states need only have the entity's `claim_inputs`.
std::vector<companion> companions_of(const entity_model& entity, const item_state& before,
                                     const item_state& after);

/// The key of the item that it acts on.
const item& key_of(const companion& one);

/// Equal for two companions on one item. A transaction can hold only one action on an item, so
/// those must be merged.
std::string merge_key(const companion& one);

/// Makes `earlier` do the work of both. False if they cannot both be done.
bool merge(companion& earlier, const companion& later);

/// An item counts as expired only if it had expired by `surely_past`.
write_action action_of(const companion& one, timestamp surely_past);

refusal_meaning meaning_of_refusal(const companion& one);

}  // namespace monotable::detail
