#pragma once

// A parent's ledger is the hidden attributes in which its children are added up. They have the same
// names in every version of the parent, and its counts and sums only mirror them. The layout is in
// docs/reference/stored-format.md.

#include <string>

#include "schema/entity_model.hpp"

namespace monotable::detail {

/// It gets a new random value whenever anything else in the ledger changes.
inline constexpr std::string_view ledger_stamp = "_mt#change";

bool is_in_ledger(std::string_view attribute);

/// The entry for how many children there are.
std::string children_entry(std::string_view child, std::string_view link);
/// The entry for how many of them hold these plain values as their copies.
std::string copies_entry(std::string_view child, std::string_view link, const list& copied);
/// What all of those start with.
std::string copies_prefix(std::string_view child, std::string_view link);
/// The entry of a count or sum, and that of a counter, by the field's attribute.
std::string tally_entry(std::string_view attribute);
std::string counter_entry(std::string_view attribute);
/// Whether the entry is a number that the children add up to. A counter and the stamp are not.
bool is_sum_of_children(std::string_view entry);

/// Whether the ledger counts any child.
bool has_counted_children(const item& stored);
/// An entry's name can hold the hash of a value that the item no longer shows.
void drop_empty_entries(item& stored);

/// Zero unless the attribute is a number.
decimal amount_in(const item& stored, std::string_view attribute);

/// Whether the field mirrors an entry: it is a count, a sum or a counter.
bool mirrors_ledger(const field_spec& field);
/// Gives those fields their values. A counter only ever rises.
void mirror_ledger(const entity_model& entity, item& stored);
/// Whether that would change the item.
bool has_stale_mirror(const entity_model& entity, const item& stored);

}  // namespace monotable::detail
