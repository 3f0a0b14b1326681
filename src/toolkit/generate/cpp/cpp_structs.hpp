#pragma once

#include <string>
#include <vector>

#include "toolkit/schema/file/schema_file.hpp"
#include "toolkit/support/text/cpp_text.hpp"

namespace monotable::toolkit::generate {

/// A struct that the header declares.
struct cpp_struct {
  std::string name;
  std::span<const field_spec> fields;
  std::vector<std::string> members{};
  bool is_entity = false;
  /// With strong ids, the kind that each field holds, if any.
  std::vector<std::string> id_kinds{};
};

const std::string& member_for(const cpp_struct& declared, std::string_view field);

/// The names that a schema's structs and their members have in C++, and text that uses them.
class cpp_structs {
 public:
  /// It takes the structs' names in `scope`.
  cpp_structs(const schema_file& schema, cpp_scope& scope, bool has_strong_ids);

  /// The nested structs, and then the entities'.
  [[nodiscard]] const std::vector<cpp_struct>& all() const { return structs_; }
  [[nodiscard]] const cpp_struct& struct_of(const type_spec& structure) const;
  [[nodiscard]] const cpp_struct& struct_of(std::string_view entity) const;
  [[nodiscard]] std::string lambda_text(std::string_view entity, const condition& test) const;
  /// The other entity's field may have another name in C++.
  [[nodiscard]] std::string followed_text(const entity_spec& entity, const field_spec& kept) const;
  /// A field or a nested member, by its names in C++.
  [[nodiscard]] std::string place_text(const cpp_struct& declared, const field_place& place) const;
  [[nodiscard]] std::string template_text(const cpp_struct& declared, std::string_view text) const;
  /// By its names in the first of the pattern's entities that has it for its own.
  [[nodiscard]] std::string term_text(const access_pattern& pattern, std::string_view text) const;

 private:
  [[nodiscard]] std::string step_name(const type_spec& structure, const std::string& member) const;
  [[nodiscard]] std::string path_text(const cpp_struct& declared, const path& place) const;

  std::vector<entity_spec> entities_;
  std::vector<const type_spec*> structures_;
  std::vector<cpp_struct> structs_;
};

}  // namespace monotable::toolkit::generate
