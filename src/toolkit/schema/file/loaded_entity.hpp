#pragma once

#include <vector>

#include "toolkit/schema/file/schema_file.hpp"

namespace monotable::toolkit::schema {

/// The parts of an entity that have been loaded so far, each with its place in the file.
struct loaded_entity {
  /// Null when the table has faults.
  const table* home;
  const name_list& entity_names;
  /// Of all its fields, loaded or not.
  name_list field_names{};

  std::vector<field_spec> fields{};
  std::vector<fill_spec> fills{};
  std::vector<unique_spec> uniques{};
  std::vector<link_spec> links{};
  std::vector<const yaml_node*> field_nodes{}, fill_nodes{}, unique_nodes{}, link_nodes{};
  /// The conditions of unique fields, by position. They are parsed once the entity has a model.
  std::vector<std::pair<std::size_t, const yaml_node*>> unique_conditions{};

  /// Records a fault instead, if the template is not sound.
  void add_fill(problem_list& problems, const yaml_node& at, const fill_spec& fill);
};

}  // namespace monotable::toolkit::schema
