#pragma once

#include <memory>
#include <string>
#include <vector>

#include "request/write_planner.hpp"

namespace monotable::detail {

/// Writes of a bulk command that are planned one by one. Those that concern relationships are sent
/// several to a transaction, since children of one parent would otherwise conflict with each other.
class write_group {
 public:
  /// Whether a write that is planned so may share a transaction with others.
  static bool suits(const write_planner& planner);

  /// `seen` is the item as it was just read, or null.
  write_planner& add(write_spec command, std::size_t position, timestamp now, const item* seen);
  /// Takes over the only write of `single`, whose planner follows `binding`.
  void take(write_group single, const entity_binding& binding);
  /// Whether a transaction could hold that write too.
  [[nodiscard]] bool has_room_for(const write_group& single, const entity_binding& binding) const;

  [[nodiscard]] bool empty() const { return planners.empty(); }

  std::vector<write_planner> planners;
  /// Each write's position in its input.
  std::vector<std::size_t> positions;
  /// The identities of the items that it writes, and of those that it likely does as their parents.
  std::vector<std::string> written, parents;

 private:
  std::vector<std::unique_ptr<const write_spec>> commands_;
  std::size_t actions_ = 0;
};

}  // namespace monotable::detail
