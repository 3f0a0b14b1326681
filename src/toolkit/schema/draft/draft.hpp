#pragma once

// A schema in the making. Readers and inference put in what they find, and `settle` takes out
// whatever breaks a rule. Each loss is noted.

#include <deque>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "toolkit/schema/file/schema_file.hpp"

namespace monotable::toolkit::schema {

/// The key of a table or an index. A local index has the table's partition key.
struct index_draft {
  std::string_view name{};
  std::vector<key_attribute> partition{}, sort{};
  bool local = false;
  projection projected = projection::all;
  name_list included{};

  /// The names of the key's attributes, with those of the partition key first.
  [[nodiscard]] name_list attribute_names() const;
};

struct table_draft {
  std::string name;
  index_draft key;
  std::vector<index_draft> indexes;
  /// The attribute that names each item's entity, or empty if the table has none.
  std::string_view marker = default_type_marker;
  std::string_view expiry;
  name_list reserved;
  stream_view stream = stream_view::none;

  [[nodiscard]] bool is_table_key(std::string_view attribute) const;
  [[nodiscard]] bool is_index_key(std::string_view attribute) const;
};

struct entity_draft {
  std::string_view name{}, marker_value{};
  std::vector<field_spec> fields{};
  /// A key attribute that is a field needs no fill. `settle` finds which fills make up a key.
  std::vector<fill_spec> fills{};
  std::vector<sparse_spec> sparse{};
  std::vector<unique_spec> uniques{};
  std::vector<constant_spec> constants{};
  bool shares_keys = false;
  /// The fills and unique fields that are only a guess, and that a repair must leave alone.
  /// `settle` drops each name that a repair would not touch anyway.
  name_list inferred{};
  /// Fields that get a default when an item is made, and may be removed later.
  name_list removable_defaults{};
  /// Whether the source's library writes one attribute of an index's key even when it has no value
  /// for the other.
  bool writes_half_keys = false;

  /// The result borrows from this draft.
  [[nodiscard]] entity_spec spec(const table& home) const;
  /// Finds a field by the name that the source gives it. Returns null if there is none.
  field_spec* field(std::string_view source_name);
  /// How a note names a part of this entity, as in "Order.total".
  [[nodiscard]] std::string place_of(std::string_view part) const;
};

struct pattern_draft {
  /// Empty for one that is named after its fields.
  std::string name;
  name_list entities;
  /// Empty for the table itself.
  std::string_view index;
};

/// A field's name, without the characters that a template could not hold.
std::string field_name_for(std::string_view source_name);

/// Returns `text`, after checking that a template can hold it as fixed text. Throws for a brace.
std::string_view literal_text(std::string_view text);
/// `{field:formats}`, where `formats` is empty or such as ":raw:lower".
std::string part_text(std::string_view source_name, std::string_view formats);

/// The draft owns the texts and types that its parts point to, so it must outlive their copies.
class schema_draft {
 public:
  table_draft home;
  std::deque<entity_draft> entities;
  std::vector<pattern_draft> patterns;
  /// The `deployment` section, as the schema file has it. Empty for none.
  std::string deployment_text;
  schema_storage storage;

  /// Returns a copy that lives as long as the draft.
  const std::string& keep(std::string_view text) { return texts_.emplace_back(text); }

  entity_draft& add_entity(std::string_view name);
  field_spec make_field(std::string_view source_name, const type_spec* type);
  /// Does nothing if the attribute has a template already.
  void fill(entity_draft& entity, std::string_view attribute, std::string_view pattern,
            fill_spec::purpose use = fill_spec::purpose::key);
  /// These three note what does not suit the field, and leave it as it was.
  void set_role(entity_draft& entity, field_spec& field, field_role role);
  void set_default(entity_draft& entity, field_spec& field, const value& json);
  void set_expiry(entity_draft& entity, field_spec& field);
  void set_optional(field_spec& field, bool optional);

  /// The type that a schema file spells with this word, such as "string". The word must be one.
  static const type_spec* basic(std::string_view word);
  const type_spec* with_optional(const type_spec* type, bool optional);
  const type_spec* container(field_kind kind, const type_spec* element);
  const type_spec* one_of(const name_list& choices);
  /// Gives a map of anything instead if there are no members, or more than a structure can have.
  const type_spec* structure(std::string_view name, std::vector<field_spec> members);

  void note(const std::string& text);
  /// Notes that `place` has a setting that a schema has no word for.
  void leave_out(std::string_view setting, std::string_view place);
  /// Runs `work`. If it fails, notes that `what` is not carried over, and returns false.
  bool carry(std::string_view what, function_ref<void()> work);
  [[nodiscard]] std::vector<std::string> notes() const;

 private:
  std::deque<std::string> texts_;
  std::vector<std::string> notes_;
  std::map<std::string, std::vector<std::string>> left_out_;
};

/// "sales order" and "SALES_ORDER" give "SalesOrder".
std::string pascal_case(std::string_view words);
/// `name`, with a number after it if it is taken.
std::string unused_name(std::string_view name, function_ref<bool(std::string_view)> is_taken);

}  // namespace monotable::toolkit::schema
