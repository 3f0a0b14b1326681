#pragma once

#include <deque>
#include <exception>
#include <functional>
#include <set>

#include "operation/bulk_pacer.hpp"
#include "operation/send.hpp"
#include "request/read_plan.hpp"
#include "toolkit/operate/rewrite/rewrite.hpp"
#include "versions/version_tree.hpp"

namespace monotable::toolkit::operate {

/// The items in a segment's first page. Later ones are larger, so that a short run still reaches
/// its checkpoints and a long one wastes few requests.
inline constexpr std::size_t items_in_first_page = 100;

struct sweep_limits {
  std::size_t segments = 8;
  bulk_limits pace{.concurrency = 64};
  /// Whether it goes on from stored positions, which hold for that number of segments alone.
  bool resumes = false;
};

/// Records how far a segment has come, in the same transaction as the rewrites themselves.
class progress_mark {
 public:
  progress_mark() = default;
  progress_mark(const progress_mark&) = delete;
  progress_mark& operator=(const progress_mark&) = delete;
  virtual ~progress_mark() = default;

  [[nodiscard]] virtual write_action move_past(const item& key) const = 0;
  virtual void moved() = 0;
  /// Throws the reason why the action was refused.
  [[noreturn]] virtual void refused(bool follows_lost_attempt) const = 0;
};

/// Scans a table in parallel segments and rewrites items, in constant memory, while others write to
/// it. An item that changed since it was read is planned again as it now is.
class table_sweep {
 public:
  struct rules {
    /// Pure. It may throw, which is a fault of that item alone.
    std::function<rewrite(const item&)> plan;
    /// Gets each item that could not be rewritten.
    std::function<void(const item&, const error&)> on_fault;
    /// Whether an item with a duplicate value is rewritten all the same, or is a fault.
    bool tolerates_duplicates = false;
    /// Awaited before each write. It may throw to end the sweep.
    std::function<task<>()> before_write{};
    /// The table's schema record, if it has one, and the version that items are written in.
    const version_tree* versions = nullptr;
    std::size_t version = 0;
  };

  struct page {
    std::vector<item> items;
    /// Where the segment goes on; empty at its end.
    item next;
  };

  table_sweep(session& call, const table& home, entity_list entities, const sweep_limits& limits,
              rules how);

  /// Runs `work` for every segment at once. After a failure the others stop too. A new sweep has
  /// one segment on a server that cannot scan in more.
  task<> for_each_segment(std::function<task<>(std::size_t)> work);
  task<page> scan(std::size_t segment, const item& start);
  /// Scans the whole table, and only reads it.
  task<> read_all(std::function<void(const std::vector<item>&)> take_page);

  /// The rewrites that the items need, and those that are at fault, in order.
  task<std::vector<rewrite>> prepare(std::span<const item> items);
  /// Many at once. Returns whether none was at fault.
  task<bool> write(std::vector<rewrite> rewrites);
  /// In order, each exactly once, and up to the first that is at fault.
  task<bool> write_in_order(std::deque<rewrite> queue, progress_mark* mark);

  [[nodiscard]] bulk_pacer& pacer() { return pacer_; }

  /// Apart from bookkeeping items.
  std::size_t scanned = 0;
  std::size_t written = 0;

 private:
  struct batch;

  task<> run_segment(const std::function<task<>(std::size_t)>& work, std::size_t segment);
  task<response> send_patiently(std::string_view operation, std::string body, effect repeat);
  task<bool> write_in_turn(std::deque<rewrite> one);
  task<response> send_batch(const batch& sent);
  task<> plan_again(std::deque<rewrite>& queue, const batch& sent, const response& refusal);
  task<> check_segment_has_ended(const item& start);
  void check_going() const;

  session& call_;
  const table& home_;
  entity_list entities_;
  sweep_limits limits_;
  rules rules_;
  bulk_pacer pacer_;
  read_spec scan_;
  read_plan scan_plan_;
  std::size_t running_ = 0;
  std::set<std::string> busy_parents_;
  std::exception_ptr failure_;
};

}  // namespace monotable::toolkit::operate
