#pragma once

// The result of a query or scan, and the cursors that resume one.

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "monotable/undecodable_item.hpp"

namespace monotable {

/// A place in the results of one query or scan. It fits only the read that made it, with the same
/// bounds and filter, but with any limit. Its holder can decode the keys in it, unless
/// `client_options::cursor_secrets` is set.
///
/// Lifetime: it owns its text, which stays valid in other processes and after a deploy.
class cursor {
 public:
  cursor() = default;
  /// These take back what `text` gave. The text is not checked until a read uses it.
  cursor(std::string text) : text_(std::move(text)) {}
  cursor(std::string_view text) : text_(text) {}
  cursor(const char* text) : text_(text) {}

  /// Returns the cursor as text that is safe in a URL.
  [[nodiscard]] const std::string& text() const { return text_; }
  /// Returns whether it names no place.
  [[nodiscard]] bool empty() const { return text_.empty(); }
  /// Returns whether the cursor names a place, so that there may be more to read.
  explicit operator bool() const { return !text_.empty(); }

  friend bool operator==(const cursor&, const cursor&) = default;

 private:
  std::string text_;
};

/// An item together with its parent, from a read that has `with_parent`.
template <class Child, class Parent>
struct linked {
  Child child{};
  /// Empty if the item has no parent by that link, or if that is gone.
  std::optional<Parent> parent{};
};

/// The items that a query or scan found, and the cursors that lead on from them.
template <class T>
struct page {
  /// The matches, which are always in the query's own order.
  std::vector<T> items;
  /// Goes on in the same direction: pass it to `after`, or to `before` if that made this page. It
  /// is empty when nothing is left. The last page that it leads to may have no items.
  monotable::cursor cursor;
  /// Goes back the other way. It is empty on a first page, on an empty page and in a scan.
  monotable::cursor back_cursor;
  /// How many items of other entities a query passed over.
  std::size_t skipped = 0;
  /// With `list_undecodable`: the items that did not decode, in the order in which they were read.
  std::vector<undecodable_item> undecodable{};
};

}  // namespace monotable
