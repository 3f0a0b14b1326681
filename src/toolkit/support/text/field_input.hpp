#pragma once

// From what a person or a file says to the plain values of fields.

#include <string_view>

#include "monotable/detail/request/command_spec.hpp"
#include "monotable/detail/schema/record.hpp"
#include "schema/entity_model.hpp"
#include "toolkit/support/text/names.hpp"
#include "toolkit/support/text/spellings.hpp"

namespace monotable::toolkit::support {

/// `plain_from_json`, with numbers, times and flags as people spell them.
value from_json_value(const type_spec& type, value json, conventions& file);
/// `add_merge_patch`, with the same spellings.
void add_typed_patch(write_spec& update, std::string_view json);

/// A cell or an argument. A string is as it is, and a list, set, map or structure is JSON.
value from_text(const type_spec& type, std::string_view text, conventions& file);

/// The stored fields of the entity.
name_list field_names(const entity_model& entity);

/// The field with this name, or else the only one that differs just in case and spacing; or null.
const field_model* match_field(const entity_model& entity, std::string_view name);
/// Like `match_field`, but it throws with a suggestion if there is none.
const field_model& field_called(const entity_model& entity, std::string_view name);

/// One value of an entity, as plain fields by position. An absent field is null.
class value_record final : public record {
 public:
  explicit value_record(const entity_model& entity)
      : fields(entity.fields.size()), entity_(entity) {}

  [[nodiscard]] const entity_model& entity() const { return entity_; }
  /// Takes a JSON object with field names, and perhaps `_type` and `_stored`.
  void assign(item object, conventions& file);
  /// Makes an absent container empty, as it is in a struct. Throws for a required field that is
  /// absent and that the library does not stamp.
  void complete();

  [[nodiscard]] bool has(std::size_t field) const override;
  void write(std::size_t field, value_writer& out) const override { out.write(fields[field]); }

  list fields;
  /// Those that a JSON object has as null, and does not just leave out.
  std::vector<const field_model*> given_as_null;
  /// The text of `_stored`, or empty.
  std::string stored_forms;
  /// The columns that were left out, which `_stored` must not bring back.
  std::vector<std::string> ignored;

 private:
  const entity_model& entity_;
};

/// The name under which rows say which entity they are.
inline constexpr std::string_view type_column = "_type";

/// It marks an item that has only some of its fields.
inline constexpr std::string_view partial_annotation = "_partial";

/// Throws if the object has that mark.
void check_is_not_partial(const entity_model& entity, const item& object);

/// Throws if a row says that it is of another entity.
void check_row_type(const entity_model& entity, std::string_view stated);

/// `_stored`, with more underscores after it if the entity has a field of that name.
std::string stored_column(const entity_model& entity);

}  // namespace monotable::toolkit::support
