#pragma once

#include <optional>
#include <string>
#include <vector>

#include "request/write_plan.hpp"
#include "versions/entity_binding.hpp"

namespace monotable::detail {

std::string_view to_string(write_kind kind);

/// Turns one write command into actions, again and again as more is learnt about its item. Every
/// way of writing goes through it. It does no I/O.
class write_planner {
 public:
  /// Fixes the key, and any generated id. `spec` must outlive the planner.
  write_planner(const write_spec& spec, timestamp now);

  [[nodiscard]] const write_spec& spec() const { return *spec_; }
  [[nodiscard]] const item& key() const { return subject_ ? subject_->key : untyped_key_; }
  /// For a move: the item's new key, if the command alone tells it.
  [[nodiscard]] std::optional<item> destination(timestamp now) const;
  /// The whole value that the last plan writes, or null.
  [[nodiscard]] const record* written() const { return subject_ ? subject_->whole.get() : nullptr; }
  /// The plain fields that the key was made from. Only a write to an entity has them.
  [[nodiscard]] const item& key_inputs() const { return subject_.value().fields; }
  /// The parts of the key that the library filled in, such as a generated id.
  [[nodiscard]] std::vector<const field_model*> made_key_fields() const;
  [[nodiscard]] bool has_seen_item() const { return sighted_.seen; }
  /// Whether what was seen is the remnant of an erased parent, which must go before this write.
  [[nodiscard]] bool is_blocked_by_remnant() const;
  /// Whether the write may change what a relationship reads or keeps.
  [[nodiscard]] bool concerns_relationships() const;
  /// Whether the program's version of the entity, or the table's, has one.
  [[nodiscard]] bool concerns_encrypted_fields() const;
  /// The identities of its parents. Where the command does not tell one, the link's name stands in.
  [[nodiscard]] std::vector<std::string> likely_parents() const;
  /// Whether its key is still to get a number from a sequence.
  [[nodiscard]] bool lacks_number() const;

  /// Whether the item that was seen has a mark that the head, as it was read, does not allow for.
  [[nodiscard]] bool sees_unexpected_mark() const;

  /// Makes the plans that follow keep to the table's schema record. Null if that does not have the
  /// entity. The binding must outlive those plans.
  void follow(const entity_binding* binding) { binding_ = binding; }

  /// Nothing when the item must be read first. Throws when what was seen rules the write out.
  /// While the clock may be fast, `surely_past` is the time by which an item must have expired for
  /// the write to take its place.
  std::optional<write_plan> plan(timestamp now, returning returns,
                                 std::optional<timestamp> surely_past = {});

  /// Fills those parts in again, after the clock was corrected. No attempt may have run.
  void remake_key(timestamp now);
  /// Makes the plans that follow have a transition, as another write has this item as its parent.
  void ask_for_transition() { wants_transition_ = true; }
  /// Gives the key the number that it lacks, in the field that has this attribute.
  void take_number(std::string_view attribute, const decimal& number);
  /// Gives it up again, as its sequence may have moved on.
  void forget_number();
  /// Brings a plan's result in line with its transition, once that has been completed.
  void take_outcome(write_plan& plan, returning returns) const;
  /// Takes note of the item as it is stored, or that there is none.
  void see(std::optional<item> stored);
  /// For when the table's head has changed: a missing item may have been on its way to its key.
  void forget_absence() {
    if (!sighted_.stored) sighted_ = {};
  }
  /// Takes note that the companion on the item with this key has proved needless.
  void leave_out(item key) { needless_.push_back(std::move(key)); }

 private:
  void take_whole(std::shared_ptr<const record> whole, timestamp now);
  [[nodiscard]] write_plan plan_untyped() const;
  bool plan_kind(timestamp now, expectation& expected, write_plan& plan);
  void leave_out_needless(write_plan& plan) const;
  bool add_user_condition(expectation& expected, write_plan& plan) const;
  std::optional<write_plan> plan_as_declared(const sighting& seen, timestamp now, returning returns,
                                             timestamp surely_past);
  std::optional<write_plan> plan_converted(timestamp now, returning returns, timestamp surely_past);
  [[nodiscard]] std::optional<write_plan> plan_catching_up(timestamp now) const;
  void add_mark(write_plan& plan) const;
  void check_has_keyring() const;
  void check_patch_spares_kept_fields() const;

  const write_spec* spec_;
  std::optional<write_subject> subject_;
  item untyped_key_;
  const entity_binding* binding_ = nullptr;
  sighting sighted_;
  std::vector<item> needless_;
  bool wants_transition_ = false;
  /// The fields of the key that have taken numbers.
  std::vector<const field_model*> numbered_;
  /// A key that was made with such a number, and turned out to be taken.
  item taken_key_;
};

}  // namespace monotable::detail
