#pragma once

#include <string>

#include "monotable/detail/request/command_spec.hpp"

namespace monotable::detail {

/// The plain key fields that an entity's address gives.
item key_fields_of(const item_address& address);

/// The primary key at an address. Throws for one that DynamoDB would refuse.
item key_at(const item_address& address);

/// The attributes of `key` that `stored` has.
item extract_key(const key_schema& key, const value_reader& stored);

/// Text that is equal exactly when two items are the same item of the same table.
std::string identity_of(const table& home, const value_reader& stored);

/// Adds one key attribute to such a text.
void append_identity_part(std::string& identity, const std::optional<value_reader>& key);

/// A key attribute's bytes; for a number, its plain text.
std::string key_bytes(const value_reader& key);
/// The same for an item's partition key.
std::string partition_bytes(const table& home, const value_reader& stored);

}  // namespace monotable::detail
