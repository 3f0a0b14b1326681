#pragma once

// A write whose effect must reach all of an item's children cannot do that in its own transaction.
// It leaves a note that names the item, and an erased parent also leaves a remnant under its key.
// Their layout is in docs/reference/stored-format.md.

#include "request/write_action.hpp"
#include "schema/entity_model.hpp"

namespace monotable::detail {

/// The notes are spread over this many partitions.
inline constexpr std::size_t work_partitions = 16;

inline constexpr std::string_view note_subject_attribute = "_item";

struct work_note {
  const table* home = nullptr;
  /// The primary key of the item whose children are to be changed.
  item subject{};
  /// It tells this note from a later one about the same item. Empty if it is not known.
  std::string token{};
};

value work_partition_key(const table& home, std::size_t partition);
work_note note_from(const table& home, const item& stored);

write_action put_note(const work_note& note);
/// With a token, it is refused if a later note has taken this one's place.
write_action erase_note(const work_note& note);

/// What is left of a parent while its children go: its key and its ledger.
item remnant_of(const entity_model& parent, const item& stored);
/// The name of the entity that a remnant was an item of.
std::string_view entity_of_remnant(const item& remnant);

/// The plain values of the key fields of a parent or its remnant, in their order.
list key_values_of(const entity_model& parent, const item& stored);

}  // namespace monotable::detail
