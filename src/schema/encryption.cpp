#include "schema/encryption.hpp"

#include "monotable/detail/schema/stored_format.hpp"
#include "monotable/detail/value/value_helpers.hpp"
#include "schema/keyring.hpp"
#include "value/text.hpp"
#include "value/xaes.hpp"
#include "wire/json_document.hpp"
#include "wire/json_writer.hpp"

namespace monotable::detail {
namespace {

constexpr char layout_version = 1;
constexpr std::size_t header_size = 1 + key_id_size;

// The first byte of a plain text says how the rest is to be read.
constexpr char is_string = 'S';
constexpr char is_binary = 'B';
constexpr char is_tagged_json = 'J';

void append_counted(std::string& context, std::string_view text) {
  context.append({static_cast<char>(text.size() / 256), static_cast<char>(text.size() % 256)})
      .append(text);
}

std::string context_of(const item_binding& holder, const field_spec& field,
                       std::string_view header) {
  std::string context;
  context.reserve(160);
  context += header;
  for (const key_attribute& attribute : holder.home.key().attributes) {
    const std::optional<value_reader> key = holder.stored.find(attribute.name);
    if (!key)
      fail(errc::decode_failed, "the item lacks its key, to which an encrypted value is bound");
    if (key->type() == value_type::string) {
      append_counted(context, key->string());
    } else if (key->type() == value_type::binary) {
      append_counted(context, as_text(key->bytes()));
    } else {
      append_counted(context, key->number().to_string());
    }
  }
  return context.append(field.stored_name);
}

std::string plain_bytes_of(const value& plain) {
  if (plain.type() == value_type::binary)
    return is_binary + std::string(as_text(plain.as_binary()));
  if (plain.type() != value_type::string)
    return is_tagged_json + json_writer().tagged(plain).take();
  if (!is_utf8(plain.as_string())) require_utf8(plain.as_string());
  return is_string + plain.as_string();
}

value encrypt(const item_binding& holder, const field_spec& field, const value& plain) {
  const keyring::key& key = current_keyring().current();
  const std::string text = plain_bytes_of(plain);
  const std::string_view nonce = new_xaes_nonce();
  std::string sealed;
  sealed.reserve(text.size() + 64);
  sealed.append(1, layout_version).append(key.id_bytes);
  const std::string context = context_of(holder, field, sealed);
  xaes_seal(key.secret, nonce, context, text, sealed.append(nonce));
  return as_bytes(sealed);
}

value decrypt(const item_binding& holder, const field_spec& field, const value_reader& stored) {
  const keyring& keys = current_keyring();
  const binary bytes = stored.type() == value_type::binary ? stored.bytes() : binary();
  const std::string_view sealed = as_text(bytes);
  // To take a plain value would let anyone who can write to the table forge one.
  if (sealed.size() < header_size + xaes_nonce_size || sealed.front() != layout_version)
    fail(errc::decode_failed, "the stored value is not encrypted; a migration encrypts a field");
  const std::string_view header = sealed.substr(0, header_size);
  std::optional<std::string> text =
      xaes_open(keys.with_id(header.substr(1)).secret, sealed.substr(header_size, xaes_nonce_size),
                context_of(holder, field, header), sealed.substr(header_size + xaes_nonce_size));
  if (!text || text->empty())
    fail(errc::decode_failed,
         "the encrypted value was changed, or belongs to another item or field");
  const char form = text->front();
  text->erase(0, 1);
  if (form == is_string) return std::move(*text);
  return form == is_binary ? as_bytes(*text) : json_document(*text).root().as_value().to_value();
}

}  // namespace

value to_stored_in(const item_binding& holder, const field_spec& field, const value& plain) {
  return field.is_encrypted() && !plain.is_null() ? encrypt(holder, field, plain)
                                                  : to_stored(field, plain);
}

value from_stored_in(const item_binding& holder, const field_spec& field,
                     const value_reader& stored) {
  const bool is_sealed = field.is_encrypted() && stored.type() != value_type::null;
  return is_sealed ? decrypt(holder, field, stored) : from_stored(field, stored);
}

bool check_ciphertext(const table& home, const item& stored, const field_spec& field) {
  const value* held = find(stored, field.stored_name);
  if (held == nullptr || held->is_null()) return false;
  within_field(field, [&] { decrypt({home, value_reader(stored)}, field, value_reader(*held)); });
  return true;
}

bool is_under_current_key(const value& stored) {
  return stored.type() == value_type::binary &&
         as_text(stored.as_binary())
             .starts_with(layout_version + current_keyring().current().id_bytes);
}

void encrypt_again(const item_binding& earlier, const field_spec& field, item& stored) {
  const auto found = stored.find(field.stored_name);
  if (found == stored.end() || found->second.is_null()) return;
  found->second = within_field(field, [&] {
    return encrypt({earlier.home, value_reader(stored)}, field,
                   decrypt(earlier, field, value_reader(found->second)));
  });
}

std::string keyed_hash(std::string_view text) {
  constexpr std::size_t kept_bytes = 16;
  const digest hash = hmac_sha256(current_keyring().hash_key(), text);
  return to_hex(std::string_view(hash).substr(0, kept_bytes));
}

exception concealed(const field_spec& field, const exception& failure) {
  const errc code = failure.error().code();
  if (!field.is_encrypted() || (code != errc::invalid_value && code != errc::invalid_key))
    return failure;
  return exception(
      {code, "the value does not fit the field, and is not shown, as that is encrypted"});
}

}  // namespace monotable::detail
