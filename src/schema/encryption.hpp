#pragma once

// Encrypted fields, under the thread's keyring. Their layout is in docs/reference/stored-format.md.
//
// A ciphertext is bound to its item's primary key, so `to_stored` and `from_stored`, which do not
// know that, refuse such a field. Code that has not thought of encryption fails, and leaks nothing.

#include <string>

#include "monotable/detail/schema/field.hpp"
#include "monotable/detail/wire/value_reader.hpp"
#include "monotable/table.hpp"
#include "value/attempt.hpp"

namespace monotable::detail {

/// An item, of which only the primary key is read. It borrows both.
struct item_binding {
  const table& home;
  value_reader stored;
};

/// `to_stored` and `from_stored` for any field of an entity, encrypted or not.
value to_stored_in(const item_binding& holder, const field_spec& field, const value& plain);
value from_stored_in(const item_binding& holder, const field_spec& field,
                     const value_reader& stored);

/// Returns whether the item has a value in this encrypted field. Throws if that does not open.
bool check_ciphertext(const table& home, const item& stored, const field_spec& field);

/// Whether the stored value is a ciphertext under the key that now encrypts.
bool is_under_current_key(const value& stored);
/// Encrypts the field again, if `stored` has it. Its value was encrypted for the item `earlier`.
void encrypt_again(const item_binding& earlier, const field_spec& field, item& stored);

/// 32 hexadecimal digits that only a holder of the keyring can compute.
std::string keyed_hash(std::string_view text);

/// The failure, without whatever it may quote of the field's value, if that is encrypted.
exception concealed(const field_spec& field, const exception& failure);

/// Runs `work`, and conceals its failure. `field` may be null.
template <class Work>
decltype(auto) concealing(const field_spec* field, const Work& work) {
  try {
    return work();
  } catch (const exception& failure) {
    if (field == nullptr) throw;
    throw concealed(*field, failure);
  }
}

/// Runs `work`, conceals its failure, and blames it on the field.
template <class Work>
decltype(auto) within_field(const field_spec& field, const Work& work) {
  try {
    return work();
  } catch (const exception& failure) {
    fail_within(field.name, concealed(field, failure));
  }
}

}  // namespace monotable::detail
