#pragma once

// Items in DynamoDB JSON are written as they are, and rows keep the numbers of their sequences, so
// the library's rules do not cover them. This works out what could go wrong with that.

#include <map>
#include <memory>
#include <set>

#include "monotable/detail/schema/schema_rules.hpp"
#include "toolkit/schema/file/schema_file.hpp"
#include "toolkit/support/text/field_input.hpp"
#include "versions/schema_record.hpp"

namespace monotable::toolkit::data {

class import_survey {
 public:
  /// It borrows the schema. `record` is the destination's, or null if that has none. Rows need
  /// none.
  import_survey(const schema_file& schema, std::shared_ptr<const schema_record> record)
      : schema_(schema),
        record_(std::move(record)),
        expiry_attribute_(expiry_attribute_of(*schema.home, schema.specs())) {}

  /// Throws for an item whose mark the table does not know. It could be neither changed nor erased,
  /// and would hold none of its unique values. Throws too for a field that does not open under the
  /// thread's keyring, except that an export's ciphertexts go back as they were, even if damaged.
  void add(const item& whole, write_origin origin);
  void add(const value_record& row);

  /// Whether any row may have a number that a stored item has too.
  [[nodiscard]] bool may_repeat_numbers(const schema_record& record) const;

  /// Whether any entity's items come as DynamoDB JSON, apart from an export's `_unmatched`.
  bool has_whole_items = false;
  /// Whether any item of an export's `_unmatched` is of an entity here.
  bool has_unmatched_items = false;
  /// Whether any item has a unique field or a relationship, or is of an older version.
  bool needs_audit = false;
  /// Whether any item's entity has a field that means one thing or another, by its version.
  bool has_changed_meaning = false;
  /// Whether any item holds the counter of a sequence, which an older copy would set back.
  bool has_counters = false;
  /// Whether any row has a number in the time-to-live attribute, which its entity does not declare.
  bool has_undeclared_expiry = false;
  /// Whether the keyring opened any item's field, and so must be the table's.
  bool has_ciphertexts = false;
  /// The items with no mark that the table would take for ones from before a migration, and
  /// convert. One from a table that was created after that migration has no mark either.
  std::size_t taken_for_older = 0;

 private:
  /// Returns the item's entity in its own version, or null if the record has none for it.
  const entity_model* add_by_record(const value_reader& stored);
  /// Whether the row's key alone keeps other items from having its number.
  [[nodiscard]] bool key_guards_number(const entity_model& entity, const link_model& link,
                                       const field_model& number) const;

  const schema_file& schema_;
  std::shared_ptr<const schema_record> record_;
  std::string_view expiry_attribute_;
  std::set<const lineage*> seen_;
  bool has_unguarded_numbers_ = false;
  /// For each entity that has rows, whether any of those does.
  std::map<const entity_model*, bool> has_undeclared_attributes_;
};

}  // namespace monotable::toolkit::data
