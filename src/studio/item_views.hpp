#pragma once

#include <optional>
#include <string>
#include <vector>

#include "schema/item_reading.hpp"
#include "studio/table_link.hpp"
#include "toolkit/design/analysis/relations.hpp"
#include "toolkit/support/text/field_output.hpp"

namespace monotable::studio {

/// A stored item in the schema file's terms, as far as it goes.
struct read_item {
  item stored;
  /// Null if it is of none.
  const entity_model* entity = nullptr;
  /// The plain values of the fields that could be read.
  item fields{};
  std::map<std::string, std::string, std::less<>> field_faults{};
  /// What is amiss with the item as a whole.
  std::string fault{};
  /// The fields that were asked for. Empty for all.
  std::vector<const field_model*> chosen{};
};

/// A way from one item to others: to those of `entity` that have these values.
struct item_link {
  const entity_model* entity;
  /// The field that holds the reference, in whichever entity that is.
  const field_model* field;
  bool leads_to_parent;
  item by;
};

/// How a person types a plain value.
std::string typed_text(const type_spec& type, const value& plain);

class item_reader {
 public:
  /// It borrows the schema.
  item_reader(const schema_file& schema, std::shared_ptr<const schema_record> record);

  [[nodiscard]] const entity_model* entity_of(const value_reader& stored) const;
  /// Call it within a call of the client, whose keys it needs for encrypted fields.
  [[nodiscard]] read_item read(const value_reader& stored, field_list chosen = {}) const;
  [[nodiscard]] std::vector<item_link> links_of(const read_item& one) const;
  [[nodiscard]] message describe(const read_item& one, timestamp now) const;

  /// Whether no migration is moving items.
  [[nodiscard]] bool is_settled() const { return !record_ || record_->head().is_settled(); }

 private:
  /// A child's field, and the parent's that it has the value of.
  struct field_pair {
    const field_model *of_child, *of_parent;
  };
  struct known_relation {
    design::relation about;
    std::vector<field_pair> pairs;
  };

  [[nodiscard]] const entity_binding* binding_of(const entity_model& entity) const;

  const schema_file& schema_;
  std::shared_ptr<const schema_record> record_;
  std::vector<known_relation> relations_;
};

/// A field's value as the page shows it, or why it does not fit. `checked` is scratch space: a row
/// of the item's entity.
result<value> read_as_shown(text_row& checked, const value_reader& stored,
                            const field_model& field);

}  // namespace monotable::studio
