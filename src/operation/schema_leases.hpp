#pragma once

// A client acts on a table's schema record only under a lease. A migration waits for the lease
// between its phases, and so knows that every client has seen the last one.

#include <vector>

#include "operation/session.hpp"
#include "operation/task.hpp"
#include "versions/schema_record.hpp"

namespace monotable::detail {

/// Reads the table's record consistently. Null if it has none. Versions that `known` has are not
/// read again.
task<std::shared_ptr<const schema_record>> read_schema_record(
    session& call, const table& home, std::shared_ptr<const schema_record> known = {});

/// The leases that one call holds, one for each table of its entities.
class schema_leases {
 public:
  explicit schema_leases(session& call) : call_(call) {}

  /// Takes what the client knows of the entity's table. Null, for an untyped command, does nothing.
  void add(const entity_model* entity);
  void add(const table& home);

  /// Whether each head has been read, however long ago.
  [[nodiscard]] bool are_known() const;
  [[nodiscard]] bool are_valid() const;
  /// Whether a request that was sent in time may have run after a migration stopped waiting for it.
  [[nodiscard]] bool are_overdue() const;
  /// The first of their ends, with or without the margin. Nothing if there is no lease.
  [[nodiscard]] std::optional<moment> end(bool with_margin = false) const;
  /// It rises whenever a head turns out to have changed.
  [[nodiscard]] std::size_t generation() const { return generation_; }

  /// Makes them valid. Calls that need the same head share one read.
  task<> renew();
  /// Reads each head now, for when an item or a refusal suggests that it has changed.
  task<> read_again();

  /// Null if there is no record, or it lacks the entity. It stays valid as long as these leases.
  [[nodiscard]] const entity_binding* binding_of(const entity_model* entity) const;
  /// Null if the table has none.
  [[nodiscard]] std::shared_ptr<const schema_record> record_of(const table& home) const;

 private:
  struct lease {
    const table* home;
    std::optional<held_schema> held;
    bool needs_keyring = false;
  };

  task<> renew(std::size_t position);
  [[nodiscard]] bool has_unconfirmed_keyring(const table& home) const;
  task<> confirm_keyring_of(const table& home);
  task<> read(std::size_t position);
  void take(std::size_t position, held_schema held);

  session& call_;
  std::vector<lease> leases_;
  /// Plans may still point into these.
  std::vector<std::shared_ptr<const schema_record>> superseded_;
  std::size_t generation_ = 0;
};

/// Whether the error may be gone when the head is read again.
bool is_schema_refusal(const error& failure);

}  // namespace monotable::detail
