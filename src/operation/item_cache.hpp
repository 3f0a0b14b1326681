#pragma once

#include <atomic>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "monotable/detail/schema/key_schema.hpp"
#include "monotable/detail/wire/value_reader.hpp"
#include "operation/schema_cache.hpp"

namespace monotable::detail {

/// Stored items, or their absence, for gets that accept an age. Any thread may use it. The item
/// that was used least recently goes first.
class item_cache {
 public:
  /// Null for a key that has no item.
  using content = std::shared_ptr<const item>;
  /// It rises with each change to any entry.
  using stamp = std::uint64_t;

  struct finding {
    enum class advice : std::uint8_t { use, wait, read, bypass };
    advice next;
    content stored{};
    /// For `read`, what to give to `end_read`. For `wait`, that of the read to wait for.
    stamp claim = 0;
  };

  std::size_t most_bytes = 0;

  /// `table_name` is the deployed one. It advises to wait only for a read that began at `oldest` or
  /// later. After the advice to read, others wait until `end_read`.
  finding look_up(std::string_view table_name, const key_schema& layout, const item& key,
                  const moment& oldest, const moment& now);
  /// With nothing `found`, the read has failed.
  void end_read(std::string_view table_name, const item& key, stamp claim,
                std::optional<content> found);

  /// False until the first `look_up`, so that writes need do nothing until then.
  [[nodiscard]] bool is_used() const { return latest_ > 0; }
  [[nodiscard]] stamp latest() const { return latest_; }

  /// What is known of an item after a write or a consistent read. It is `pending` if a write may
  /// yet arrive, and then it is not cached for a while.
  enum class outcome : std::uint8_t { stored, absent, unknown, pending };
  /// `subject` is the item, which for `stored` is whole, or its key. The request began at `began`,
  /// when `before` was the latest stamp. For `pending`, `began` is when it was given up.
  void learn(std::string_view table_name, const value_reader& subject, outcome left, stamp before,
             const moment& began);
  void clear();

 private:
  struct entry {
    std::string identity;
    stamp changed = 0;
    /// When the read or write that gave `stored` began. Empty if none has.
    std::optional<moment> as_of{};
    content stored{};
    /// When the read that is under way began.
    std::optional<moment> reading_since{};
    std::size_t bytes = 0;
    std::optional<moment> bypassed_until{};
  };
  using position = std::list<entry>::iterator;

  [[nodiscard]] std::optional<position> find_entry(std::string_view table_name,
                                                   const value_reader& key) const;
  [[nodiscard]] std::string identity_in(std::string_view table_name, const value_reader& key) const;
  /// Finds or adds it, as the most recently used.
  position touch(std::string_view table_name, const value_reader& key);
  void fill(position filled, content stored, const std::optional<moment>& as_of);
  void remove(position removed);

  std::mutex mutex_;
  std::atomic<stamp> latest_ = 0;
  /// The most recently used comes first.
  std::list<entry> entries_;
  std::unordered_map<std::string_view, position> by_identity_;
  std::map<std::string, std::vector<std::string>, std::less<>> key_attributes_;
  std::size_t bytes_ = 0;
};

}  // namespace monotable::detail
