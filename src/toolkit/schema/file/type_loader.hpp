#pragma once

#include <map>
#include <string_view>

#include "toolkit/schema/file/loaded_entity.hpp"

namespace monotable::toolkit::schema {

/// Reads the `types` section, and fields.
class type_loader {
 public:
  type_loader(node_reader& in, schema_storage& storage) : in_(in), storage_(storage) {}

  void declare(const yaml_node* types);

  /// A field of `entity`, or with null, a member of a structure.
  field_spec load_field(const node_reader::entry& entry, loaded_entity* entity);

 private:
  const type_spec* parse(std::string_view text, std::span<const std::string_view> choices,
                         int depth);
  const type_spec* parse_variant(std::string_view alternatives, int depth);
  const type_spec* with_precision(const type_spec& type, format precision);
  void apply_format(field_spec& field);
  void check_ends(const type_spec& type, int depth);

  node_reader& in_;
  schema_storage& storage_;
  std::map<std::string_view, type_spec*> structures_;
  /// Optional structures, which get their members once those are known.
  std::vector<std::pair<type_spec*, const type_spec*>> optional_structures_;
  std::map<const field_spec*, bool> checked_;
};

}  // namespace monotable::toolkit::schema
