#pragma once

#include <functional>

#include "operation/schema_leases.hpp"
#include "toolkit/namespaces.hpp"

namespace monotable::toolkit::operate {

/// Takes a table's head from one version to another, at a pace that every client can follow.
class head_phases {
 public:
  /// `save` writes the head to the table, and `report` is told what is being waited for.
  head_phases(session& call, schema_head& head, std::function<task<>()> save,
              std::function<void(std::string_view)> report)
      : call_(call), head_(head), save_(std::move(save)), report_(std::move(report)) {}

  /// Announces the version, waits until all clients know of it, and then has them write it.
  /// `before_switch` runs between the last two.
  task<> open(std::size_t version, std::function<task<>()> before_switch);
  /// Waits until no client can still be acting on an earlier head.
  task<> wait_for_clients(std::string_view what);

 private:
  session& call_;
  schema_head& head_;
  std::function<task<>()> save_;
  std::function<void(std::string_view)> report_;
};

}  // namespace monotable::toolkit::operate
