#pragma once

#include <string>
#include <vector>

#include "toolkit/design/keys/key_prices.hpp"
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

  /// For the table, `index` is empty. `when` makes the entity's keys in an index sparse.
  void set_key(std::string_view entity, std::string_view index,
               const std::vector<std::string>& templates, std::string_view reason,
               std::string_view when = {});
  /// These add an index with attributes of its own, and return its name.
  std::string add_index(const index_form& form, std::string_view remark);
  std::string add_local_index(std::string_view remark);
  /// Adds a pattern that reads the keys of one parent's children.
  void add_pattern(const entity_model& child, std::string_view link,
                   const std::vector<std::string>& by, std::string_view reason);
  /// Puts a comment above the pattern. If `key` is not empty, it also gives the pattern that entry.
  void explain_pattern(std::string_view pattern, std::string_view comment,
                       std::string_view key = {}, std::string_view content = {});

 private:
  /// Replaces the map at `keys` with a changed copy. It makes any that are missing.
  void edit(const name_list& keys, function_ref<void(yaml_node&)> change);
  void add_stand_in(const yaml_node& name, const yaml_node& identity, problem_list& problems);
  /// Appends `_` to `wanted` until no name or value in the file is the same, in any case.
  [[nodiscard]] std::string unused_name(std::string wanted) const;
  /// The first of "gsi1", "gsi2" and so on that is free, in the case that the file's own have.
  [[nodiscard]] std::string next_index_name(std::string_view kind) const;
  [[nodiscard]] yaml_node attribute_for(const std::string& index, std::string_view ending) const;

  std::string file_;
  yaml_node root_;
  std::vector<std::string> keyless_;
};

}  // namespace monotable::toolkit::design
