#pragma once

#include "monotable/detail/request/command_spec.hpp"
#include "operation/schema_leases.hpp"

namespace monotable::detail {

/// How the entities of one query or scan stand to the table's schema record, while it runs.
class bound_sources {
 public:
  /// It borrows its arguments.
  bound_sources(session& call, const read_spec& spec);

  /// Whether `follow` has nothing to do.
  [[nodiscard]] bool are_current() const {
    return leases_.are_valid() && generation_ == leases_.generation();
  }
  [[nodiscard]] bool are_overdue() const { return leases_.are_overdue(); }

  /// Renews the leases, and returns whether the head is new to this read. Throws if by that head
  /// the read would not be whole.
  task<bool> follow();
  /// Renews the leases and the bindings, for items that were found already.
  task<> renew();

  /// One for each source. Null where the record does not have its entity.
  [[nodiscard]] const std::vector<const entity_binding*>& bindings() const { return bindings_; }
  /// Whether the table may have items that the program would misread as they are.
  [[nodiscard]] bool need_conversion() const;
  /// It changes when a migration gives the items other places among those that are read.
  [[nodiscard]] std::size_t key_version() const;

 private:
  [[nodiscard]] std::optional<error> obstacle() const;
  void take_bindings();

  const read_spec& spec_;
  schema_leases leases_;
  /// That of the leases, when they were last followed.
  std::optional<std::size_t> generation_;
  std::vector<const entity_binding*> bindings_;
};

}  // namespace monotable::detail
