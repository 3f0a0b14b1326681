#pragma once

#include <array>
#include <deque>

#include "monotable/table.hpp"
#include "monotable/value.hpp"
#include "toolkit/namespaces.hpp"

namespace monotable::toolkit::operate {

/// The items that a stopped restore has left in a table, as 33 bytes each, to be compared with the
/// source's. It borrows the table.
class earlier_items {
 public:
  explicit earlier_items(const table& home) : home_(home) {}

  void add(const item& stored);
  /// Call it after the last `add`.
  void sort();

  /// Notes that the source has an item with this key. Returns whether the table has it exactly so.
  bool match(const item& of_source);
  /// Whether the table had an item with this key, and `match` has seen none.
  [[nodiscard]] bool is_surplus(const item& stored) const;
  [[nodiscard]] std::size_t surplus() const { return entries_.size() - matched_; }

 private:
  using short_hash = std::array<char, 16>;
  struct entry {
    short_hash key, content;
    bool is_matched = false;
  };

  [[nodiscard]] short_hash key_hash(const item& stored) const;
  static short_hash content_hash(const item& stored);
  /// The number of entries if none has the item's key.
  [[nodiscard]] std::size_t position_of(const item& stored) const;

  const table& home_;
  std::deque<entry> entries_;
  std::size_t matched_ = 0;
};

}  // namespace monotable::toolkit::operate
