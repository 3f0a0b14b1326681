#pragma once

// From a stored item to an entity's fields.

#include <span>

#include "monotable/detail/schema/record.hpp"
#include "schema/entity_model.hpp"

namespace monotable::detail {

using field_list = std::span<const field_model* const>;

/// The attribute that names the version whose shape, keys and claims an item has.
inline constexpr std::string_view mark_attribute = "_mtv";
/// The mark of a remnant: what is left under an erased parent's key until its children are gone.
inline constexpr std::string_view remnant_mark = "erased";

bool is_remnant(const value_reader& stored);

/// Whether the item is one that the library keeps for itself.
bool is_bookkeeping(const table& home, const value_reader& stored);

/// Whether the entity's templates could have given the item its table key.
bool has_key_of(const entity_model& entity, const value_reader& stored);

/// The name of a constant for which the item has a different value, as when it was written under
/// another version of the entity. Empty if there is none.
std::string_view foreign_constant(const entity_model& entity, const value_reader& stored);

/// Whether an item that has the entity's type marker is another program's all the same. Another
/// library's marker may name only the entity, and leave its service and version to the keys and to
/// a constant.
bool is_anothers(const entity_model& entity, const value_reader& stored);
/// Whether the entity is declared as one that another library writes too.
bool has_foreign_layout(const entity_model& entity);

/// Whether the item is one of this entity: by its marker, or lacking one, by the shape of its key.
bool belongs_to(const entity_model& entity, const value_reader& stored);
/// Whether it belongs to the entity, and is not another program's.
bool is_own_item(const entity_model& entity, const value_reader& stored);

/// Whether DynamoDB may delete the item by now. It ignores an expiry that is not a number, or
/// is over five years old.
bool is_expired(const entity_model& entity, const value_reader& stored, timestamp now);
/// The same test of the attribute itself.
bool is_past_expiry(const std::optional<value_reader>& expiry, timestamp now);
/// The same test, for DynamoDB. The entity must have an expiry.
condition expired_condition(const entity_model& entity, timestamp now);

/// Gives `out` the `chosen` fields, or all when none is chosen. An error names the item.
void decode_item(const entity_model& entity, const value_reader& stored, field_list chosen,
                 record_builder& out);

/// The plain values of `wanted` by name, with defaults; absent ones are left out.
item read_fields(const entity_model& entity, const value_reader& stored, field_list wanted);
/// The same for every field that is stored.
item read_all_fields(const entity_model& entity, const value_reader& stored);

/// The item's primary key, for messages.
std::string describe_key(const table& home, const value_reader& stored);

}  // namespace monotable::detail
