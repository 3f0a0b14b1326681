#pragma once

// The options of a field in a schema file. One row of `field_options` says how each is loaded,
// printed, declared in a generated header and described in the JSON Schema.

#include <optional>
#include <span>
#include <string>

#include "toolkit/schema/file/loaded_entity.hpp"

namespace monotable::toolkit::schema {

/// A field while it is loaded. It has its name, and what `type`, `values` and `format` say.
struct field_loading {
  node_reader& in;
  schema_storage& storage;
  const node_reader::options& options;
  /// The field's name in the file.
  const yaml_node& place;
  /// False if its type has a fault, so that what depends on the type cannot be checked.
  bool has_type;
  /// Null for a member of a structure.
  loaded_entity* entity;
  field_spec& field;
};

/// A field while it is written out.
struct declared_field {
  /// Null for a member of a structure.
  const entity_spec* entity;
  const field_spec& field;
};

/// How a generated header spells what an entity's declaration names. All but the last give a string
/// literal.
struct cpp_spelling {
  function_ref<std::string(std::string_view field)> member;
  function_ref<std::string(std::string_view pattern)> key_template;
  function_ref<std::string(const field_spec& kept)> followed;
  /// Gives a lambda that returns a condition on an entity's fields.
  function_ref<std::string(std::string_view entity, const condition&)> test;
};

/// The texts in braces, each spelt by `spell`.
template <class Range, class Spell>
std::string cpp_list(const Range& texts, const Spell& spell) {
  std::vector<std::string> parts;
  std::ranges::transform(texts, std::back_inserter(parts), spell);
  return concat("{", join(parts), "}");
}

struct field_option {
  std::string_view word;
  /// Whether the members of a structure can have it too.
  bool is_for_members = false;

  /// Its JSON Schema, apart from the description and any list of the words that it takes.
  std::string_view json_schema = "{}";
  std::string_view description{};
  name_list (*choices)() = nullptr;

  /// Called if the option is given. Null for the three that `type_loader` reads together.
  void (*load)(const field_loading&, const yaml_node& given);
  /// Nothing if the field does not have the option. Null for `type`, which every field has.
  std::optional<yaml_node> (*print)(const declared_field&);
  /// The call of a method of `entity_declaration`, which is asked for only if `print` gives
  /// something. Null, or an empty text, where the member's type or another call says it.
  std::string (*declare)(const declared_field&, const cpp_spelling&);
  /// Whether `declare` is asked whatever `print` gives.
  bool is_always_declared = false;
};

/// The plain value that a node gives for a field. Throws if it does not fit.
value field_value_at(const yaml_node& node, const field_spec& field);

/// In the order that they are loaded and printed.
std::span<const field_option> field_options();

}  // namespace monotable::toolkit::schema
