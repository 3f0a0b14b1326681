#pragma once

#include <deque>
#include <map>

#include "toolkit/operate/audit/audit.hpp"

namespace monotable::toolkit::operate {

/// Finds children of one parent that have the same number of a sequence, as an import or code that
/// numbers by hand can leave. It keeps 8 bytes for each number that is no part of a key.
class number_audit {
 public:
  /// It borrows its arguments. The options must have a record.
  number_audit(const table& home, const audit_options& options, table_sweep& sweep);

  /// Takes in a page of the audit's scan.
  void add(const std::vector<item>& items);
  /// Reports the repeats, after a further scan for them if there seem to be any.
  task<> conclude();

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
  const audit_options& options_;
  table_sweep& sweep_;
  table_version table_;
  std::deque<std::size_t> hashes_;
};

}  // namespace monotable::toolkit::operate
