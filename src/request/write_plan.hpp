#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "request/companion.hpp"
#include "request/expectation.hpp"
#include "request/pending_work.hpp"
#include "request/write_action.hpp"
#include "versions/version_tree.hpp"

namespace monotable::detail {

/// A write of a child or a parent, as its stored item before and after. From these, the upkeep of
/// relationships completes the write's plan.
struct item_transition {
  table_version table;
  const lineage* entity = nullptr;
  const entity_version* source = nullptr;
  const entity_version* target = nullptr;
  /// Empty where there is no item.
  std::optional<item> before{}, after{};
  /// For a parent that goes: the item before, less the children that go in the same transaction.
  std::optional<item> last_form{};
  /// The part of an update that DynamoDB computes itself, and the attributes that it changes.
  update_expression passed_on{};
  std::set<std::string> passed_on_attributes{};
  /// Whether the copies are to be taken from the parents again.
  bool renews_copies = false;
  /// Whether a number that the item is given may be one that its sequence has passed.
  bool keeps_numbers = true;
  /// Whether a migration is yet to raise the counters past numbers that they did not give.
  bool has_unfilled_counters = false;
  /// Whether a parent by a link with `keep` may be gone already.
  bool may_outlive_parents = false;
  /// Whether the item is new, and a 0 in its primary key stands for the next number.
  bool lacks_key_number = false;
};

/// One attempt at a write command.
struct write_plan {
  write_action action;
  /// For a move: the put at the new key, where `action` erases the old.
  std::optional<write_action> arrival;
  std::vector<companion> companions;
  /// Null unless the write may concern a relationship.
  std::shared_ptr<item_transition> transition;
  /// What remains to be done to the item's children once the write is made.
  std::optional<work_note> work_left;
  /// Whether the command itself asks for a transaction.
  bool wants_transaction = false;
  /// It erases a missing item, or rewrites one that is right already.
  bool has_nothing_to_do = false;

  /// The fields that the library set in a whole value.
  item stamps;
  /// Whether the command's result is known with no reply: it is `known_item`, or else the whole
  /// value that was written, or no item.
  bool result_is_known = false;
  std::optional<item> known_item;

  [[nodiscard]] bool needs_transaction() const {
    return wants_transaction || arrival || !companions.empty();
  }

  /// Whether sending it twice does no more than sending it once.
  [[nodiscard]] bool is_repeatable() const {
    return action.what != write_action::verb::update && !action.is_conditional();
  }
};

/// What stays the same between the attempts at a write to an entity.
struct write_subject {
  const write_spec& spec;
  const entity_model& entity;
  item key{};
  /// The key's fields, or for a whole value, all of the entity's inputs.
  item fields{};
  /// Those of `fields` that are not as the caller gave them.
  item stamps{};
  std::shared_ptr<const record> whole{};
};

/// Each of these fills in `plan` for its kinds of write, and states what it relies on to
/// `expected`. It returns false if the item must be read first.
bool plan_whole_write(const write_subject& subject, timestamp now, expectation& expected,
                      write_plan& plan);
bool plan_erase(const write_subject& subject, expectation& expected, write_plan& plan);
bool plan_check(const write_subject& subject, expectation& expected, write_plan& plan);
/// The key that a move gives its item. Nothing if that depends on the stored item.
std::optional<item> destination_of_move(const write_subject& subject, timestamp now);
bool plan_update(const write_subject& subject, timestamp now, expectation& expected,
                 write_plan& plan);

bool plan_rewrite(const write_subject& subject, expectation& expected, write_plan& plan);

/// Makes `plan` erase its item and put `moved`, whose primary key is another and must be free.
void plan_move_to(const entity_model& entity, const item& moved, timestamp now, write_plan& plan);

/// The revision among an item's plain fields. Zero if it has none.
decimal revision_in(const entity_model& entity, const item& fields);

}  // namespace monotable::detail
