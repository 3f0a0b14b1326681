#pragma once

// Ids that cannot be mistaken for each other.

#include <compare>
#include <functional>
#include <string>

#include "monotable/customization.hpp"

namespace monotable {

/// A string that converts to no other type, and from none. `Tag` is any type, complete or not, that
/// tells one kind of id from another: `using OrderId = strong_id<struct OrderIdTag>`. It is stored
/// as a string.
template <class Tag>
class strong_id {
 public:
  strong_id() = default;
  explicit strong_id(std::string text) : text_(std::move(text)) {}

  [[nodiscard]] const std::string& text() const { return text_; }

  friend auto operator<=>(const strong_id&, const strong_id&) = default;

 private:
  std::string text_;
};

template <class Tag>
struct codec<strong_id<Tag>> {
  using stored = std::string;
  static stored to_stored(const strong_id<Tag>& id) { return id.text(); }
  static strong_id<Tag> from_stored(const stored& text) { return strong_id<Tag>(text); }
};

}  // namespace monotable

template <class Tag>
struct std::hash<monotable::strong_id<Tag>> {  // NOLINT(bugprone-std-namespace-modification)
  std::size_t operator()(const monotable::strong_id<Tag>& id) const {
    return std::hash<std::string>()(id.text());
  }
};
