#pragma once

// Items in DynamoDB JSON are written as they are, so none of the library's rules has a say. This
// works out what could go wrong with that.

#include <memory>

#include "toolkit/schema/file/schema_file.hpp"
#include "versions/entity_binding.hpp"

namespace monotable::toolkit::data {

class whole_item_survey {
 public:
  /// It borrows the schema. `record` is the destination's, or null if that has none.
  whole_item_survey(const schema_file& schema, std::shared_ptr<const schema_record> record)
      : schema_(schema), record_(std::move(record)) {}

  /// Throws for an item whose mark the table does not know. It could be neither changed nor erased,
  /// and would hold none of its unique values.
  void add(const item& whole);
  /// Throws unless each field that the item's version encrypts opens under the thread's keyring.
  void check_ciphertexts(const item& whole) const;

  /// Whether any item has a unique field or a relationship, or is of an older version.
  bool needs_audit = false;
  /// Whether any item holds the counter of a sequence, which an older copy would set back.
  bool has_counters = false;
  /// The items with no mark that the table would take for ones from before a migration, and
  /// convert. One from a table that was created after that migration has no mark either.
  std::size_t taken_for_older = 0;

 private:
  const schema_file& schema_;
  std::shared_ptr<const schema_record> record_;
};

}  // namespace monotable::toolkit::data
