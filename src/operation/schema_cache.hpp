#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

namespace monotable::detail {

class schema_record;

/// A time on two clocks. A steady clock may stand still while a process is frozen, and a wall clock
/// may be set back, so a lease ends when either says so.
struct moment {
  std::chrono::milliseconds steady{}, wall{};

  [[nodiscard]] moment after(std::chrono::milliseconds span) const {
    return {steady + span, wall + span};
  }
  [[nodiscard]] bool is_past(const moment& limit) const {
    return steady > limit.steady || wall > limit.wall;
  }
};

/// One reading of a table's head.
struct held_schema {
  /// Null if the table has no record.
  std::shared_ptr<const schema_record> record;
  /// When the request for the head was made, which is where the lease starts.
  moment read_at{};
  std::chrono::milliseconds lease{};

  [[nodiscard]] moment end() const { return read_at.after(lease); }
};

/// The latest reading of each table's head, which all of a client's calls share. Any thread may use
/// it. Tables go by their declared names.
class schema_cache {
 public:
  [[nodiscard]] std::optional<held_schema> find(std::string_view table_name) const;
  /// Keeps the reading, unless it has a later one.
  void store(std::string_view table_name, const held_schema& held);
  void forget(std::string_view table_name);

  /// Whether the caller is to renew the lease, and later to `end_renewal`. False if another call is
  /// at it, and has not taken too long.
  bool begin_renewal(std::string_view table_name, const moment& now);
  void end_renewal(std::string_view table_name);

 private:
  struct entry {
    std::optional<held_schema> held;
    std::optional<moment> renewing_since;
  };

  mutable std::mutex mutex_;
  std::map<std::string, entry, std::less<>> tables_;
};

}  // namespace monotable::detail
