#pragma once

// Migrations, which change stored items while the application runs. See docs/guides/migrations.md.
// This is part of monotable::toolkit, which an application need not link.

#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "monotable/client.hpp"
#include "monotable/detail/toolkit/code_step.hpp"
#include "monotable/schema.hpp"

namespace monotable {

/// Where one migration stands on a table.
struct migration_status {
  enum class state : std::uint8_t {
    /// It has not begun.
    pending,
    /// It was interrupted, or has had only a canary.
    unfinished,
    applied,
    /// It ran, and has changed since.
    edited,
    /// It ran, but this program does not have it.
    unknown,
  };

  std::string name;
  state is = state::pending;
  /// When it was applied, or how far it has come.
  std::string detail{};
};

/// What one run of one migration has done so far, or in a dry run would do.
struct migration_report {
  std::string name;
  /// The number of items that were read.
  std::size_t scanned = 0;
  /// The number of items that were changed.
  std::size_t changed = 0;
  /// The number of items that could not be migrated.
  std::size_t faults = 0;
  /// The requests and capacity units that the run has taken.
  usage used{};
  /// For a dry run: what the writes would take, indexes included.
  double write_units_needed = 0;
};

/// The settings of one `migrator::up` or `migrator::down`. Its functions are called on the thread
/// that made that call.
struct migration_options {
  /// Reads and counts, and writes nothing.
  bool dry_run = false;
  /// Below 100, `up` changes only this share of the items, chosen by key, and leaves the first
  /// pending migration unfinished. It must be above 0 and at most 100.
  double canary_percent = 100;
  /// The name of the last migration that `up` runs. If it is empty, all of them run.
  std::string up_to{};
  /// The most read and write units to use in a second. Zero means no limit.
  double units_per_second = 0;
  /// The number of segments that are scanned at once, from 1 to 64.
  std::size_t segments = 8;
  /// The most writes that are in flight at once.
  std::size_t concurrency = 64;
  /// The term of the lease, which keeps other runners out while this one renews it. The next runner
  /// must wait this long if this one dies. It is at least 100 ms.
  std::chrono::milliseconds lease{10'000};
  /// Records edited migrations as they now are, in place of refusing to go on.
  bool accepts_edits = false;
  /// Changes indexes although a CloudFormation stack may own the table.
  bool ignores_stack = false;
  /// Is asked before a migration that destroys data, with what would be lost, and returns whether
  /// to go on. Without it the answer is no. A dry run does not ask.
  std::function<bool(const std::string& name, const std::vector<std::string>& losses)> confirm{};

  /// Is called before each migration, with a line about each of its steps.
  std::function<void(const std::string& name, const std::vector<std::string>& steps)> on_start{};
  /// Is called as the work goes on. `waiting_for` says what the runner is waiting for, and is empty
  /// while items are being changed.
  std::function<void(const migration_report&, std::string_view waiting_for)> on_progress{};
  /// Gets the key of each item that cannot be migrated.
  std::function<void(const item& key, const error&)> on_fault{};
  /// Is called after each migration's last item, whether or not any was at fault.
  std::function<void(const migration_report&)> on_end{};
  /// Ends the run early when a stop is requested. A later run resumes it.
  std::stop_token stop{};
};

/// A migration that is declared in C++. Each method returns a copy with one more thing declared,
/// and a `migrator` runs it. A step may be called again for an item that another writer changed, so
/// it must have no other effect.
///
/// Errors: a step reports a bad item by throwing `monotable::exception`.
///
/// Cost: all of its steps share one scan of the table, and one write for each item that changes.
///
/// Lifetime: it keeps its functions. Whatever they refer to must outlive the migrator.
class migration {
 public:
  /// Starts a migration with no steps. Migrations run in the order of the numbers that start their
  /// names, as in "0003-cents".
  explicit migration(std::string name) : name_(std::move(name)) {}

  /// Makes it the migration from one declared schema to another, with the steps that `migrate plan`
  /// would write. Code of both schemas can use the table throughout. Steps that remove anything
  /// make a second migration, whose name ends in "-cleanup". It cannot have steps in C++ too.
  ///
  /// Errors: `migrator::add` gives `invalid_schema` with any question that the schemas leave open,
  /// which the next three methods answer.
  template <std::size_t Earlier, std::size_t Later>
  [[nodiscard]] migration between(const table_schema<Earlier>& from,
                                  const table_schema<Later>& to) const {
    migration next = *this;
    next.from_ = {from.home, {from.entities.begin(), from.entities.end()}};
    next.to_ = {to.home, {to.entities.begin(), to.entities.end()}};
    return next;
  }

  /// These take what the options of `migrate plan` do: "Order.dollars=cents", "Order.note" and
  /// "Order.total=price * quantity".
  [[nodiscard]] migration rename(std::string choice) const {
    return with(&migration::renamed_, std::move(choice));
  }
  [[nodiscard]] migration drop(std::string choice) const {
    return with(&migration::dropped_, std::move(choice));
  }
  [[nodiscard]] migration compute(std::string choice) const {
    return with(&migration::computed_, std::move(choice));
  }

  /// Adds a step after the planned ones, as a migration file would have it:
  /// "convert_field: {entity: Order, field: cents, multiply: 100}".
  [[nodiscard]] migration step(std::string line) const {
    return with(&migration::further_steps_, std::move(line));
  }

  /// Adds a step that edits each value of the entity. The item's keys, unique values and revision
  /// follow. `down` undoes the edit, and without it the step cannot be reversed.
  template <const auto& Entity>
  [[nodiscard]] migration change(std::function<void(detail::value_of<Entity>&)> up,
                                 std::function<void(detail::value_of<Entity>&)> down = {}) const {
    return with({detail::model_of<Entity>(), detail::typed_change(std::move(up)),
                 detail::typed_change(std::move(down))});
  }

  /// Adds a step that edits each of the entity's items as it is stored, so that it need not fit the
  /// struct beforehand.
  ///
  /// Errors: an item whose primary key it changes is at fault, with `invalid_key`.
  template <const auto& Entity>
  [[nodiscard]] migration change_stored(std::function<void(item&)> up,
                                        std::function<void(item&)> down = {}) const {
    return with({detail::model_of<Entity>(), {std::move(up)}, {std::move(down)}});
  }

  /// Adds a step that erases each of the entity's items for which `test` returns true. It cannot be
  /// reversed, and runs only if `migration_options::confirm` agrees.
  template <const auto& Entity>
  [[nodiscard]] migration erase_if(
      std::function<bool(const detail::value_of<Entity>&)> test) const {
    const auto erases = [test = std::move(test)](const detail::delivery& found) {
      detail::value_of<Entity> object{};
      detail::read_entity(object, found);
      return test(object);
    };
    return with({detail::model_of<Entity>(), {.erases = erases}, {}});
  }

  /// Promises that the steps leave a migrated item as it is, which halves the cost of the writes.
  /// Otherwise each item is changed exactly once, in a transaction with the checkpoint.
  [[nodiscard]] migration repeatable() const {
    migration next = *this;
    next.repeatable_ = true;
    return next;
  }

 private:
  friend class migrator;

  [[nodiscard]] migration with(detail::code_step step) const {
    migration next = *this;
    next.steps_.push_back(std::move(step));
    return next;
  }

  [[nodiscard]] migration with(std::vector<std::string> migration::* texts,
                               std::string text) const {
    migration next = *this;
    (next.*texts).push_back(std::move(text));
    return next;
  }

  std::string name_;
  detail::declared_schema from_, to_;
  std::vector<std::string> renamed_, dropped_, computed_, further_steps_;
  std::vector<detail::code_step> steps_;
  bool repeatable_ = false;
};

/// Runs migrations, from code and from files. It shares the history and the lease that the
/// `monotable` command keeps in the table, so only one runner works on a table at a time.
///
/// Errors: the methods that use the table can give the common codes of `client::run`. They give
/// `invalid_schema` if the partition key is a number, and `decode_failed` if the history is damaged
/// or was written by a later release.
///
/// Lifetime: it keeps a copy of the client, and borrows the declarations that the schema does.
/// Copies of a migrator share one list of migrations.
///
/// Threads: its methods block. `add` and `add_folder` must not run at the same time as any other
/// use of the migrator or its copies.
class migrator {
 public:
  /// Makes a migrator for a schema's table, with no migrations yet. It sends nothing.
  template <std::size_t Count>
  migrator(client db, const table_schema<Count>& whole)
      : migrator(std::move(db), *whole.home, whole.entities) {}

  /// Adds a copy of a migration.
  ///
  /// Errors: it gives `invalid_command` if there is one of that name already.
  result<void> add(const migration& coded);

  /// Adds the migration files in a folder.
  ///
  /// Errors: it gives `file_failed` if they cannot be read, and `invalid_command` if a name is
  /// taken. A file that is not a valid migration fails here or in `up`.
  result<void> add_folder(const std::string& folder);

  /// Returns where each migration stands: those that have run, then any that is unfinished, and
  /// then the pending ones in order.
  ///
  /// Cost: it reads one item, the history.
  [[nodiscard]] result<std::vector<migration_status>> status() const;

  /// Gives a table that was just created its schema record, and records the migrations that led to
  /// the schema as applied, so that none runs on new items. Returns their number, or 0 if the table
  /// is not empty.
  ///
  /// Cost: it takes a scan of one item, and one transaction.
  [[nodiscard]] result<std::size_t> start_empty_table() const;

  /// Runs or resumes the pending migrations in order, and returns a report of each. It stops at the
  /// first that fails, and those before it stay applied. No concurrent write is lost.
  ///
  /// Errors: it gives `incomplete` if any item was at fault; mend those and run it again. It gives
  /// `contention` if another runner has the lease, and `invalid_schema` if a migration was edited
  /// after it ran, though an edit inside a lambda cannot be noticed. It gives `invalid_command` for
  /// options that are out of range, an unknown `up_to`, or a loss that was not confirmed. After
  /// `outcome_unknown`, run it again, and it resumes.
  ///
  /// Cost: each migration that changes items scans the whole table, and writes each item that
  /// changes. Before that it waits twice for the clients' lease, which is 75 s each time on AWS.
  /// The write units of steps in C++ double unless the migration is repeatable.
  [[nodiscard]] result<std::vector<migration_report>> up(
      const migration_options& options = {}) const;

  /// Reverses the unfinished migration, or else the last that was applied.
  ///
  /// Errors: these are as for `up`. It also gives `not_found` if no migration has run, or if this
  /// program does not have the last one. A step that cannot be reversed gives `invalid_command`,
  /// unless running it again would do no harm and `confirm` agrees to pass over it.
  ///
  /// Cost: this is as for one migration in `up`.
  [[nodiscard]] result<migration_report> down(const migration_options& options = {}) const;

 private:
  struct parts;

  migrator(client db, const table& home, std::span<const detail::entity_spec> entities);

  std::shared_ptr<parts> parts_;
};

}  // namespace monotable
