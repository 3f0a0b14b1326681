#pragma once

// What the table itself records of its migrations. See docs/reference/stored-format.md.

#include "operation/send.hpp"
#include "toolkit/operate/migrate/script.hpp"

namespace monotable::toolkit::operate {

/// Items fall into this many buckets by their keys, so that a canary can take a share of them.
inline constexpr std::size_t all_buckets = 10'000;
std::size_t bucket_of(const table& home, const item& stored);

struct applied_migration {
  std::string name, checksum, applied_at;
  /// The version that the table had before it. Zero if the table had no schema record then.
  std::size_t version_before = 0;
};

/// A migration that has begun.
struct unfinished_migration {
  std::string name, checksum;
  direction way = direction::up;
  /// The buckets before `done` are migrated, and those from there to `goal` are under way.
  std::size_t done = 0;
  std::size_t goal = 0;
  /// How many checkpoints there are.
  std::size_t segments = 0;
  /// The versions of the table on either side of it. Both are zero if it was begun in format 1, and
  /// it then goes on with no marks.
  std::size_t version_before = 0;
  std::size_t version_after = 0;

  [[nodiscard]] bool is_under_way() const { return goal > done; }
};

struct history {
  std::vector<applied_migration> applied;
  std::optional<unfinished_migration> unfinished;

  [[nodiscard]] bool has_applied(std::string_view name) const;
  [[nodiscard]] write_action put(const table& home) const;
};

task<history> read_history(session& call, const table& home);

/// The key of the item with this name, such as "history" or "lease". Throws for a table whose key
/// cannot hold it.
item migration_item_key(const table& home, std::string_view name);

inline constexpr std::string_view runner_attribute = "_runner";

/// Sends a write that is safe to repeat, and outlasts any throttling.
task<response> send_action(session& call, const write_action& action);

}  // namespace monotable::toolkit::operate
