#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "request/companion.hpp"
#include "request/expectation.hpp"
#include "request/write_action.hpp"

namespace monotable::detail {

/// One attempt at a write command.
struct write_plan {
  write_action action;
  /// For a move: the put at the new key, where `action` erases the old.
  std::optional<write_action> arrival;
  std::vector<companion> companions;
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
bool plan_update(const write_subject& subject, timestamp now, expectation& expected,
                 write_plan& plan);

bool plan_rewrite(const write_subject& subject, expectation& expected, write_plan& plan);

/// Makes `plan` erase its item and put `moved`, whose primary key is another and must be free.
void plan_move_to(const entity_model& entity, const item& moved, timestamp now, write_plan& plan);

/// The revision among an item's plain fields. Zero if it has none.
decimal revision_in(const entity_model& entity, const item& fields);

}  // namespace monotable::detail
