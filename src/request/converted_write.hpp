#pragma once

// The slow path of a write, for an item or a table that is in another version than the program's.
// The command is planned on a view of the item in the program's version, and the outcome is
// converted to the version that the table is written in.

#include <set>
#include <string>

#include "request/restatement.hpp"
#include "versions/entity_binding.hpp"

namespace monotable::detail {

class converted_write {
 public:
  /// `seen` is the item as it is stored. It borrows its arguments.
  converted_write(const entity_binding& binding, const write_spec& spec, const sighting& seen,
                  timestamp now, timestamp surely_past);

  /// The item as the program's own entity is to see it.
  [[nodiscard]] const sighting& view() const { return view_; }

  /// Turns the plan that was made on the view into one on the stored item.
  write_plan restate(write_plan inner, returning returns, bool wants_transition);

 private:
  [[nodiscard]] const entity_model& own() const { return binding_.own(); }
  [[nodiscard]] item exact_view() const;
  [[nodiscard]] bool is_converted(const path& place) const;
  [[nodiscard]] bool can_pass_on(const condition& test) const;
  void rely_on(const condition& test);
  void rely_on_all();
  void take_conditions(const write_action& inner, write_action& outer);
  item take_changes(const update_expression& changes, write_action& outer);
  item take_whole(const write_action& put);
  void encrypt_undeclared_again(item& moved) const;
  void check_undeclared_ciphertexts(const item& stored) const;
  item stored_form(item& after);
  bool keep_stamps(item& stored);
  void check_counters_stay_up(const item& after) const;
  void check_removals_last(const item& after, const item& stored) const;
  void check_is_whole(const item& stored) const;
  [[nodiscard]] std::shared_ptr<item_transition> transition_to(const std::optional<item>& stored,
                                                               const write_action& outer) const;
  void settle_result(const std::optional<item>& after, returning returns, write_plan& plan);

  const entity_binding& binding_;
  const write_spec& spec_;
  timestamp now_, surely_past_;
  const entity_version* source_;
  /// The stored item, unless it is absent or has expired.
  const item* live_ = nullptr;
  bool has_expired_item_ = false;
  sighting view_{true, {}};
  /// The attributes that are not the same in the view, or that keys and claims are made from.
  std::set<std::string> converted_;
  std::set<std::string> relied_on_;
  /// The attributes that DynamoDB changes itself, as the command says.
  std::set<std::string> passed_on_;
  bool knows_outcome_ = true;
};

}  // namespace monotable::detail
