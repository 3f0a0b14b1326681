#pragma once

#include <optional>

#include "schema/item_reading.hpp"

namespace monotable::detail {

/// How many attributes a condition can safely compare, within DynamoDB's limits on an expression.
inline constexpr std::size_t most_guarded_attributes = 100;

/// Holds while the place has the value that it has in `stored`, or still has none.
condition is_as_in(const item& stored, const path& place);

/// What has been seen of the item that a write is aimed at.
struct sighting {
  bool seen = false;
  /// Empty when there was no item.
  std::optional<item> stored;
};

/// What one attempt at a write takes the item to be, and the condition that makes the write fail
/// if it is not so. An expired item counts as absent.
class expectation {
 public:
  /// An item is required to be absent by `surely_past`, which is `now` unless that may be fast.
  expectation(const entity_model& entity, const sighting& sighted, timestamp now,
              timestamp surely_past);

  /// Whether the item was seen, or is assumed to be one way or the other.
  [[nodiscard]] bool is_settled() const { return settled_; }
  [[nodiscard]] bool is_seen() const { return seen_; }
  [[nodiscard]] bool is_assumed() const { return assumed_.has_value(); }
  [[nodiscard]] bool is_absent() const { return settled_ && live_ == nullptr; }
  [[nodiscard]] bool is_expired() const { return expired_; }
  /// Null when the item is absent, or nothing is settled.
  [[nodiscard]] const item* live() const { return live_; }
  [[nodiscard]] const condition& guard() const { return guard_; }

  /// Guesses, to save a read. A wrong guess fails the guard, and the failure brings the real item.
  void assume_absent();
  void assume(item stored);

  void require(const condition& test) { guard_ = guard_ && test; }
  void require_absent();
  /// Throws `not_found` if the item is known to be absent.
  void require_present();
  void require_unexpired();

  /// The live item's values of `fields`, which then must not change. Empty for an absent item.
  item rely_on(field_list fields);
  /// The same for the top-level attributes that hold `fields`, as many as fit in a condition, and
  /// without reading them. The item must be live.
  void rely_on_attributes_of(field_list fields);
  /// The same for one attribute.
  void rely_on_attribute(std::string_view name) { pin(path(name)); }
  /// The same for the whole item. Where the entity has a revision, that stands for all else.
  void rely_on_all();
  /// The same, for when some writers may not raise the revision, which then stands only for the
  /// attributes that do not fit in a condition. The item must be live.
  void rely_on_each_attribute();
  /// Whether `rely_on_all` fits in an expression.
  [[nodiscard]] bool can_rely_on_all() const;

 private:
  void pin(const path& location);
  void pin_version();
  /// Those that the live item has, and those that the entity could give it.
  [[nodiscard]] std::vector<std::string_view> all_attributes() const;

  const entity_model& entity_;
  timestamp now_, surely_past_;
  bool seen_ = false;
  bool settled_ = false;
  bool expired_ = false;
  bool presence_required_ = false;
  bool unexpired_required_ = false;
  const item* live_ = nullptr;
  std::optional<item> assumed_;
  std::vector<path> pinned_;
  condition guard_;
};

}  // namespace monotable::detail
