#pragma once

// An entity's declaration as data, so that a program can follow declarations that it was not built
// with.

#include <deque>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "schema/entity_model.hpp"

namespace monotable::detail {

/// All that decides how the entity's items are stored. It leaves out what only code can do: an
/// upgrade, and the hooks of a user's own type.
value describe_shape(const entity_model& entity);

/// The same as it would be with no links and no fields that follow them.
value describe_unrelated_shape(const entity_model& entity);

/// One text for each thing that its relationships ask of the entity's items.
std::set<std::string> relationship_terms(const entity_model& entity);

/// An entity that is rebuilt from its description. It owns all that its model borrows.
class recorded_shape {
 public:
  /// `table_name` is what this program calls the table.
  recorded_shape(value description, std::string_view table_name);
  recorded_shape(const recorded_shape&) = delete;
  recorded_shape& operator=(const recorded_shape&) = delete;

  [[nodiscard]] const entity_model& model() const { return model_.value(); }

 private:
  const type_spec* load_type(const value& described);
  field_spec load_field(const value& described);
  declared_condition load_condition(const value& holder, std::string_view name);
  void load_rules();
  void load_links();

  value description_;
  std::string table_name_;
  table home_;
  std::deque<type_spec> types_;
  std::deque<std::vector<std::string_view>> choices_;
  std::vector<std::vector<field_spec>> structures_;
  std::vector<field_spec> fields_;
  std::vector<fill_spec> fills_;
  std::deque<condition> conditions_;
  std::vector<sparse_spec> sparse_;
  std::vector<unique_spec> uniques_;
  std::vector<constant_spec> constants_;
  std::vector<std::string_view> inferred_;
  std::deque<std::vector<tally_spec>> tallies_;
  std::vector<link_spec> links_;
  std::vector<inbound_link> inbound_;
  std::optional<entity_model> model_;
};

/// As the record has it. Null for no condition.
value describe_if_any(const declared_condition& declared);

}  // namespace monotable::detail
