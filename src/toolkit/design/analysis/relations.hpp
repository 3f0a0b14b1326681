#pragma once

// How entities refer to each other.

#include <vector>

#include "toolkit/schema/file/schema_file.hpp"

namespace monotable::toolkit::design {

/// The entity whose id the field holds, which may be its own: the one that it links to or
/// `references`, or else one whose key has a field of that name as its id. Null if there is none.
const entity_model* id_owner(const schema_file& schema, const entity_model& entity,
                             const field_spec& field);

/// How many values the field takes. Infinite where the schema does not say.
double distinct_values(const schema_file& schema, const entity_model& entity,
                       const field_spec& field);

struct relation {
  const entity_model* parent;
  const entity_model* child;
  /// The field of the child that holds the parent's id.
  const field_model* field;

  [[nodiscard]] bool is_one_to_one() const;
};

std::vector<relation> relations_in(const schema_file& schema);

}  // namespace monotable::toolkit::design
