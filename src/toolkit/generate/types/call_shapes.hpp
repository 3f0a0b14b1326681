#pragma once

// The objects that the bindings take and give, in no one language.

#include <string>
#include <vector>

#include "toolkit/schema/file/schema_file.hpp"

namespace monotable::toolkit::generate {

struct object_member {
  std::string name;
  const type_spec* type;
  bool is_required = true;
};
using object_shape = std::vector<object_member>;

/// What a read gives, and what a write takes, of a structure.
object_shape read_shape(std::span<const field_spec> fields);
object_shape written_shape(std::span<const field_spec> members);
/// What a create or put takes.
object_shape written_shape(const entity_model& entity);
/// The fields that an update can change. None is required.
object_shape changeable_shape(const entity_model& entity);
object_shape key_shape(const entity_model& entity);
/// Each unique field, with its scope.
std::vector<object_shape> unique_shapes(const entity_model& entity);

struct query_shapes {
  std::vector<object_shape> keys;
  /// The types of the key parts that a query can bound.
  std::vector<const type_spec*> bounds;
};
query_shapes shapes_of_queries(const entity_model& entity);
query_shapes shapes_of_queries(const access_pattern& pattern);

/// "page", "item" or "count".
std::string_view result_word(const access_pattern& pattern);
/// What it gives of one of its entities.
object_shape selected_shape(const access_pattern& pattern, const entity_model& entity);

/// The different texts with " | " between them, or `none` if there are none.
std::string union_of(const std::vector<std::string>& alternatives, std::string_view none);

}  // namespace monotable::toolkit::generate
