#pragma once

// Keeps links, counts, sums, sequences and copies. It completes the plans of one transaction that
// have a transition, and adds one action for each parent that they concern. It does no I/O.

#include <map>
#include <span>
#include <string>
#include <vector>

#include "request/write_plan.hpp"

namespace monotable::detail {

/// What the attempts at one transaction have seen of its items' parents.
class parent_sightings {
 public:
  struct parent {
    const table* home;
    item key;
    /// Empty if there was no item.
    std::optional<item> stored{};
  };

  void see(parent found);
  /// Null if it has not been seen.
  [[nodiscard]] const parent* find(const table& home, const item& key) const;
  [[nodiscard]] std::vector<parent> all() const;
  [[nodiscard]] bool empty() const { return seen_.empty(); }

 private:
  std::map<std::string, parent> seen_;
};

/// What must happen before the plans can be completed. They are then to be made anew.
struct upkeep_needs {
  struct number {
    std::size_t plan;
    std::string_view attribute;
    decimal given;
  };

  /// The parents to read.
  std::vector<parent_sightings::parent> unread;
  /// The positions of plans that write another's parent, and so need a transition too.
  std::vector<std::size_t> lacking_transition;
  /// The numbers that are parts of new items' primary keys.
  std::vector<number> numbers;

  [[nodiscard]] bool are_met() const {
    return unread.empty() && lacking_transition.empty() && numbers.empty();
  }
};

/// Each plan's action must have its key. Throws for a write that would break a relationship, with
/// its position as the error's `command_index`.
upkeep_needs keep_relationships(std::span<write_plan> plans, const parent_sightings& seen);

}  // namespace monotable::detail
