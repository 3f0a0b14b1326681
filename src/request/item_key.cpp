#include "request/item_key.hpp"

#include "schema/item_writing.hpp"
#include "value/attempt.hpp"
#include "value/text.hpp"

namespace monotable::detail {
namespace {

item untyped_key(const table& home, const item& attributes) {
  item key;
  for (const key_attribute& declared : home.key().attributes) {
    const value* given = find(attributes, declared.name);
    if (given != nullptr) within(declared.name, [given] { given->require_valid(); });
    if (given == nullptr || given->type() != wire_type_of(declared.type)) {
      fail(errc::invalid_key,
           concat("the table's key needs this attribute, of type ",
                  to_string(wire_type_of(declared.type))),
           declared.name);
    }
    check_key_size(declared.name, key.empty() ? max_partition_key_bytes : max_sort_key_bytes,
                   *given, declared.name);
    key.emplace(declared.name, *given);
  }
  return key;
}

}  // namespace

item key_fields_of(const item_address& address) {
  item fields;
  for (std::size_t i = 0; i < address.parts.size(); ++i) {
    const field_model& field = *address.entity->key_fields.at(i);
    fields.emplace(field.name, as_read_back(field, address.parts[i]));
  }
  return fields;
}

item key_at(const item_address& address) {
  if (address.entity == nullptr) return untyped_key(*address.home, address.key);
  return address.key.empty() ? primary_key(*address.entity, key_fields_of(address)) : address.key;
}

item extract_key(const key_schema& key, const value_reader& stored) {
  item attributes;
  for (const key_attribute& attribute : key.attributes) {
    if (const auto found = stored.find(attribute.name))
      attributes.emplace(attribute.name, found->to_value());
  }
  return attributes;
}

std::string key_bytes(const value_reader& key) {
  if (key.type() == value_type::number) return key.number().to_string();
  return std::string(key.type() == value_type::binary ? as_text(key.bytes()) : key.string());
}

std::string identity_of(const table& home, const value_reader& stored) {
  std::string identity;
  identity.reserve(100);
  identity += home.name();
  for (const key_attribute& attribute : home.key().attributes)
    append_identity_part(identity, stored.find(attribute.name));
  return identity;
}

void append_identity_part(std::string& identity, const std::optional<value_reader>& key) {
  const std::size_t start = identity.size();
  if (key)
    identity +=
        key->type() == value_type::string ? key->string() : std::string_view(key_bytes(*key));
  // Each part ends with its length, which keeps the parts apart.
  const std::size_t size = identity.size() - start;
  identity += static_cast<char>(size / 256);
  identity += static_cast<char>(size % 256);
}

std::string partition_bytes(const table& home, const value_reader& stored) {
  return key_bytes(stored.find(home.key().attributes[0].name).value());
}

}  // namespace monotable::detail
