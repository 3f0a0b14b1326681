#pragma once

// A row shows an item's fields as plain text. What that text cannot say goes with it in `_stored`,
// a JSON object of up to five objects whose values are DynamoDB JSON:
//
//   fields   by field name, each that the library would store otherwise; null if it is not stored
//   others   attributes that the entity does not declare, and for a pack, such members of it
//   keys     key attributes that spell a time as its field is stored, and not as the library would
//   sealed   by attribute, the ciphertext of each encrypted field that the row does not show
//   odd_key  the primary key, if the entity's templates could not have made it
//
// This file makes `_stored` from an item, and `row_write.hpp` puts it back.

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "schema/entity_model.hpp"
#include "toolkit/support/text/field_output.hpp"
#include "toolkit/support/text/names.hpp"

namespace monotable::toolkit::data {

/// One of those objects. An empty optional stands for a value that is not stored.
using form_list = std::map<std::string, std::optional<value>, std::less<>>;

/// Whether the value comes back as it is from its plain JSON.
bool survives_as_text(const type_spec& type, const value_reader& plain);

/// Whether the attribute is a key, the marker, a constant or another that a write works out.
bool is_rebuilt(const entity_model& entity, std::string_view attribute);

/// The plain value of one field of a stored item. It is null if the item has none.
value read_one_field(const entity_model& entity, const value_reader& stored,
                     const field_model& field);

/// How a file holds the number of a `float` or `double` field.
enum class float_digits : bool { all, those_of_a_double };

/// Whether a row shows encrypted fields, or keeps them in `_stored` as they are.
enum class encrypted_fields : bool { decrypted, sealed };

/// Gives `row` the fields of a stored item, and its `_stored`. Throws if it does not decode.
void fill_row(text_row& row, const value_reader& stored, encrypted_fields shown,
              float_digits kept = float_digits::all);

/// Whether no row could give an item that decodes its primary key again.
bool has_odd_key(const entity_model& entity, const value_reader& stored);

/// The text of `_stored` for an item that decodes. It is empty if the row's fields alone would make
/// the same item.
std::string stored_forms_of(const entity_model& entity, const value_reader& stored,
                            float_digits kept = float_digits::all);

}  // namespace monotable::toolkit::data
