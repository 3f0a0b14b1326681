#pragma once

#include <string>
#include <vector>

#include "toolkit/schema/file/schema_file.hpp"

namespace monotable::toolkit::design {

/// A schema file that is being given keys. All else in it, comments too, stays as it was written.
class schema_editor {
 public:
  /// An entity that has an identity gets a stand-in key of those fields, so that the file loads.
  /// Throws `invalid_schema` with the file's faults.
  schema_editor(const std::string& text, std::string file);

  /// Throws `invalid_schema` with the file's faults.
  [[nodiscard]] schema_file load() const;
  [[nodiscard]] std::string text() const;
  /// Whether the entity's primary key is still the stand-in.
  [[nodiscard]] bool lacks_key(std::string_view entity) const {
    return has(keyless_, std::string(entity));
  }

  /// For the table, `index` is empty.
  void set_key(std::string_view entity, std::string_view index,
               const std::vector<std::string>& templates, std::string_view reason);
  /// Adds a global index of two string attributes, and returns its name.
  std::string add_index(std::string_view remark);
  /// Adds a pattern that reads the children of one parent by the entity's link.
  void add_pattern(std::string_view entity, const link_spec& link, std::string_view reason);
  void set_link_fields(std::string_view entity, std::string_view link, const name_list& by);
  /// Puts a comment above the pattern. If `index` is not empty, it also makes the pattern name it.
  void explain_pattern(std::string_view pattern, std::string_view comment,
                       std::string_view index = {});

 private:
  /// Replaces the map at `keys` with a changed copy. It makes any that are missing.
  void edit(const name_list& keys, function_ref<void(yaml_node&)> change);
  void add_stand_in(const yaml_node& name, const yaml_node& identity, problem_list& problems);
  /// Appends `_` to `wanted` until no name or value in the file is the same.
  [[nodiscard]] std::string unused_name(std::string wanted) const;

  std::string file_;
  yaml_node root_;
  std::vector<std::string> keyless_;
};

}  // namespace monotable::toolkit::design
