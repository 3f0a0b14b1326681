#pragma once

#include <functional>

#include "request/write_action.hpp"
#include "toolkit/operate/backup/earlier_items.hpp"
#include "toolkit/operate/backup/item_feed.hpp"

namespace monotable::toolkit::operate {

/// Puts a source's items into a table that has none in their scope. The table has a mark until that
/// is done. A later run of the same source finds the mark, and writes only the items that the table
/// lacks or that differ. It borrows its arguments.
class restore {
 public:
  /// Only reads. Throws if the destination has items that no earlier run of this source put there.
  restore(item_feed& source, const item_scope& scope, raw_table& destination);

  /// `allow_erasing` gets the number of the destination's items that the source does not have, if
  /// there are any, and must throw if they are to stay.
  void run(const std::function<void(std::size_t)>& allow_erasing);

  /// Whether an earlier run has left items, and whether this one has written anything.
  [[nodiscard]] bool resumes() const { return resumes_; }
  [[nodiscard]] bool has_begun() const { return has_begun_; }
  /// The source's items of data that are in the destination so far.
  [[nodiscard]] std::size_t count() const { return count_; }

 private:
  /// Gives `take` each page of the destination's data in the scope, while it returns true.
  void scan_destination(const std::function<bool(std::vector<item>)>& take);
  void check_was_not_migrated() const;
  void begin();
  void write_items();
  void erase_surplus();
  void save_mark(const condition& guard);
  void change_mark(write_action action, const condition& guard);

  item_feed& source_;
  const item_scope& scope_;
  raw_table& destination_;
  std::string mark_name_, runner_;
  binary source_hash_;
  std::optional<item> earlier_mark_;
  earlier_items earlier_;
  std::size_t count_ = 0;
  bool resumes_ = false;
  bool has_any_data_ = false;
  bool has_begun_ = false;
};

}  // namespace monotable::toolkit::operate
