#pragma once

// Relationships are kept by the table's record, whatever a program declares. A program's own
// declarations say what it relies on, so it is refused where the table does not keep that.

#include <string>

#include "versions/version_tree.hpp"

namespace monotable::detail {

/// The links and kept fields that `own` declares and `recorded` lacks, by name.
std::vector<std::string_view> unrecorded_relationships(const entity_model& own,
                                                       const entity_model& recorded);

/// Where the numbers of a sequence come from, in an item of another version.
enum class earlier_numbers : std::uint8_t {
  /// That version lacks the field.
  none,
  /// They were given by hand or by another counter, so this sequence's may be behind them.
  taken_over,
  own,
};

/// `sequence` is a field of `to`.
earlier_numbers numbers_in(const table_version& table, const entity_version& from,
                           const entity_version& to, const field_model& sequence);
/// Whether that is `sought` for any sequence of `to`.
bool has_numbers(earlier_numbers sought, const table_version& table, const entity_version& from,
                 const entity_version& to);

/// The field of `to` that a field of `from` lives on as. Null if there is none.
const field_model* field_across(const entity_version& from, const entity_version& to,
                                const field_model& field);

/// Whether any recorded version of its children adds them up into this count or sum under the
/// condition that the program declares.
bool records_condition_of(const table_version& table, const field_spec& tally);

}  // namespace monotable::detail
