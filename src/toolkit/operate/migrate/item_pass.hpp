#pragma once

#include "monotable/toolkit/migration.hpp"
#include "toolkit/operate/migrate/checkpoint.hpp"
#include "toolkit/operate/migrate/history.hpp"
#include "toolkit/operate/migrate/item_steps.hpp"
#include "toolkit/operate/migrate/lease.hpp"
#include "toolkit/operate/rewrite/table_sweep.hpp"

namespace monotable::toolkit::operate {

/// A migration's scans of the table's items. It borrows its arguments, and counts its work and
/// the items that are at fault in the report.
class item_pass {
 public:
  /// Commits the writes by which a pass takes over its checkpoints.
  using beginning = std::function<task<>(std::vector<write_action>)>;

  /// `is_repeatable` says whether an item may be looked at twice.
  item_pass(session& call, const item_steps& per_item, bool is_repeatable,
            const migration_options& options, lease& held, migration_report& report);

  /// Changes the items up to the state's goal, from the start or from the stored checkpoints.
  task<> migrate_items(const unfinished_migration& state, bool resumes, beginning begin);
  /// After steps in C++, the declared entities may have new keys and claims. Marks show which items
  /// still lack those, so this needs no checkpoints.
  task<> catch_up_after_code();
  /// A number has no claim, so only a further scan finds two items that were given the same one.
  task<> fault_repeated_numbers();

  [[nodiscard]] const std::string& first_fault() const { return first_fault_; }

 private:
  void note_fault(const item& stored, const error& fault);
  table_sweep::rules sweep_rules(std::function<rewrite(const item&)> plan);
  void count(const std::vector<rewrite>& rewrites);
  /// A checkpoint never passes an item that is at fault, so the next run meets it again.
  task<> migrate_segment(table_sweep& sweep, std::size_t segment, checkpoint& mark);

  session& call_;
  item_steps per_item_;
  const table& home_;
  bool is_repeatable_;
  const migration_options& options_;
  lease& lease_;
  migration_report& report_;
  std::string first_fault_;
};

}  // namespace monotable::toolkit::operate
