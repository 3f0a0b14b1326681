#pragma once

// What a pattern asks of a key, and when one key can give two patterns what they ask.
//
// The sort keys of a partition form a tree: each level adds a field, or a label that parts some
// entities from the others. A pattern reads one subtree, or a run of neighbouring ones. So two
// patterns that have an entity in common can use one key only if one narrows the other.

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "toolkit/design/analysis/relations.hpp"

namespace monotable::toolkit::design {

/// One way of serving a pattern.
struct key_need {
  struct member {
    const entity_model* entity;
    /// The fields that the key takes from a caller, in the pattern's order.
    field_sequence by;
    /// The field that the pattern ranges over, or null.
    const field_model* range = nullptr;
    /// The condition under which an item is to have the key. Empty if all are.
    std::string when{};
    /// The fields that it tests, and the share of the items that pass it.
    field_sequence tested{};
    double share = 1;
    double items_read = 0;
    /// Those that a call needs of each item, beyond its keys.
    name_list attributes{};
  };

  /// Null for a need that only completes a primary key.
  const access_pattern* pattern = nullptr;
  std::vector<member> members{};
  /// For a pattern with heads, its other entities with their range. The need itself then has none.
  std::shared_ptr<const key_need> ranged{};
  /// Whether a local index is to do the rest, after the table's partition key has taken `by`.
  bool is_local = false;
  /// Whether only the table's key can serve it.
  bool is_for_table = false;
  /// Whether it must share its key with no other need.
  bool is_alone = false;

  [[nodiscard]] std::size_t depth() const { return members.front().by.size(); }
  [[nodiscard]] bool is_ranged() const { return members.front().range != nullptr; }
  /// Null if the entity is not among its members.
  [[nodiscard]] const member* part_of(const entity_model* entity) const;
  /// For a need with heads: whether they sort last, if the range sorts in its plain order.
  [[nodiscard]] bool wants_heads_last() const;
  /// Whether the range can be made to sort in reverse, so that the heads may be on either side.
  [[nodiscard]] bool can_turn() const;
};

using need_list = std::vector<const key_need*>;

/// Whether no one key can serve both. Needs that read several entities by the same fields can share
/// one only if `contiguous_order` finds an order for them all too.
bool are_in_conflict(const key_need& first, const key_need& second);

/// The needs that give the fewest fields.
need_list widest_of(need_list needs);

/// A run is a set of things that one query reads, and that must therefore sort next to each other.
/// `membership[thing][run]` says whether the thing is in the run.
using membership = std::vector<std::vector<bool>>;

struct precedence {
  std::size_t earlier, later;
};

/// Orders the things so that the members of each run are together and each precedence holds, and
/// returns their positions in that order. It keeps the given order if that will do, and returns
/// nothing if it finds none.
std::optional<std::vector<std::size_t>> contiguous_order(const membership& things,
                                                         std::span<const precedence> rules = {});

/// Splits the needs into groups that have no entity in common. Gives positions in `needs`.
std::vector<std::vector<std::size_t>> linked_groups(std::span<const key_need* const> needs);

}  // namespace monotable::toolkit::design
