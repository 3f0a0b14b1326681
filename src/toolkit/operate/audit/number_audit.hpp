#pragma once

#include <deque>
#include <map>

#include "toolkit/operate/audit/audit.hpp"

namespace monotable::toolkit::operate {

/// Finds children of one parent that have the same number of a sequence, as an import or code that
/// numbers by hand can leave. It keeps 8 bytes for each number.
class number_audit {
 public:
  /// It borrows the table, the tree and the sweep.
  number_audit(const table& home, table_version version, table_sweep& sweep,
               std::function<void(const finding&)> on_finding)
      : home_(home), table_(version), sweep_(sweep), on_finding_(std::move(on_finding)) {}

  /// Takes in a page of the audit's scan.
  void add(const std::vector<item>& items);
  /// Reports the repeats, after a further scan for them if there seem to be any.
  task<> conclude();
  /// The whole audit, with a scan of its own.
  task<> run();

 private:
  struct numbered {
    const entity_model* child;
    const field_model* field;
    decimal number;
    /// Equal for the same number of the same counter.
    std::string identity;
  };

  [[nodiscard]] std::vector<numbered> numbers_of(const item& stored) const;

  const table& home_;
  table_version table_;
  table_sweep& sweep_;
  std::function<void(const finding&)> on_finding_;
  std::deque<std::size_t> hashes_;
};

}  // namespace monotable::toolkit::operate
