#pragma once

// An update's actions, checked against the entity and sorted by field.

#include <optional>
#include <span>
#include <vector>

#include "monotable/update_expression.hpp"
#include "schema/entity_model.hpp"
#include "schema/field_expressions.hpp"

namespace monotable::detail {

struct field_change {
  const field_model* field = nullptr;
  /// In resolved form.
  update_expression actions{};
  /// The field's new plain value, where the actions alone give it. Null for a removal.
  std::optional<value> outright{};
  /// The fields that the actions read.
  std::vector<const field_model*> sources{};
  /// Whether DynamoDB can carry out the actions, given that `precondition` holds.
  bool remote = true;
  /// In stored form: parents and sources exist, and an integer stays in its range.
  condition precondition{};
  /// The resolved paths where the actions take a stored NULL for no value. DynamoDB would not.
  std::vector<path> null_means_absent{};
  /// The places that get a copy of what may be NULL, and that do not store one.
  std::vector<resolved_path> copies_null{};
};

class field_changes {
 public:
  explicit field_changes(const entity_model& entity) : entity_(entity) {}

  /// `action` names fields and members, and has plain values. Throws if it cannot be right.
  void add(const update_action& action);

  [[nodiscard]] const std::vector<field_change>& all() const { return changes_; }
  /// Null when the field does not change.
  [[nodiscard]] const field_change* of(const field_model& field) const;

  /// Plain fields after the changes to `changed`, as the library computes them.
  [[nodiscard]] item apply(std::span<const field_model* const> changed, item before) const;

  /// A resolved operand of an action on `field`, in stored form.
  [[nodiscard]] operand stored_operand(const field_model& field, const operand& resolved) const;

 private:
  const entity_model& entity_;
  std::vector<field_change> changes_;
};

}  // namespace monotable::detail
