#include "request/cursor_codec.hpp"

#include <algorithm>

#include "request/item_key.hpp"
#include "value/crypto.hpp"
#include "value/text.hpp"
#include "wire/json_document.hpp"

namespace monotable::detail {
namespace {

// A cursor is URL-safe base64. Its first byte is one of these two, and says how the payload after
// it is protected. The payload lists positions, each as a header and then its key's attributes. A
// header is twice the stream's number, plus one if a key follows. An attribute is its size and then
// its bytes. Headers and sizes take two bytes each. A time bucket, if the query has those, comes
// right after the header, as an attribute with its ISO 8601 text.
constexpr char checksummed = '\1';
constexpr char encrypted = '\2';
constexpr std::size_t checksum_size = 8;
constexpr std::size_t max_cursor_size = std::size_t{16} * 1024 * 1024;

[[noreturn]] void refuse() {
  fail(errc::invalid_cursor,
       "the cursor is damaged, or is from another query or under another secret");
}

digest cipher_key(const std::string& secret) { return hmac_sha256(secret, "monotable cursor"); }

std::string checksum(std::string_view fingerprint, std::string_view payload) {
  return std::string(std::string_view(hmac_sha256(fingerprint, payload)).substr(0, checksum_size));
}

void append_size(std::string& out, std::size_t size) {
  out.append({static_cast<char>(size / 256), static_cast<char>(size % 256)});
}

std::string_view take(std::string_view& bytes, std::size_t count) {
  if (bytes.size() < count) refuse();
  const std::string_view taken = bytes.substr(0, count);
  bytes.remove_prefix(count);
  return taken;
}

std::size_t take_size(std::string_view& bytes) {
  const std::string_view pair = take(bytes, 2);
  return (std::size_t{static_cast<unsigned char>(pair[0])} * 256) +
         static_cast<unsigned char>(pair[1]);
}

value key_from_bytes(key_type type, std::string_view bytes) {
  if (type == key_type::binary) return as_bytes(bytes);
  if (type == key_type::string && is_utf8(bytes)) return bytes;
  const auto number = decimal::parse(bytes);
  if (!number) refuse();
  return *number;
}

std::string to_url_text(std::string_view bytes) {
  std::string text = to_base64(bytes);
  std::ranges::replace(text, '+', '-');
  std::ranges::replace(text, '/', '_');
  std::erase(text, '=');
  return text;
}

std::string from_url_text(std::string_view text) {
  if (text.size() > max_cursor_size) refuse();
  std::string padded(text);
  std::ranges::replace(padded, '-', '+');
  std::ranges::replace(padded, '_', '/');
  padded.append((4 - (padded.size() % 4)) % 4, '=');
  auto bytes = from_base64(padded);
  if (!bytes || to_url_text(*bytes) != text) refuse();
  return std::move(*bytes);
}

/// The payload of a cursor, once it has been decrypted or its checksum has been checked.
std::string verified_payload(const cursor_codec& codec, std::string_view bytes) {
  if (take(bytes, 1).front() != (codec.secrets.empty() ? checksummed : encrypted)) refuse();
  for (const std::string& secret : codec.secrets) {
    if (auto payload = unseal(cipher_key(secret), codec.fingerprint, bytes))
      return std::move(*payload);
  }
  const std::string_view stated = take(bytes, checksum_size);
  if (!codec.secrets.empty() || stated != checksum(codec.fingerprint, bytes)) refuse();
  return std::string(bytes);
}

}  // namespace

std::string cursor_codec::encode(const cursor_content& content) const {
  std::string payload;
  // The version goes where a position in a stream beyond the last would.
  if (content.key_version != 0) append_size(payload, (stream_count * 2) + content.key_version);
  for (const read_position& position : content.positions) {
    const bool has_key = !position.key.empty();
    append_size(payload, (position.stream * 2) + (has_key ? 1 : 0));
    if (has_buckets) {
      const std::string start = to_iso8601(position.bucket);
      append_size(payload, start.size());
      payload += start;
    }
    if (!has_key) continue;
    for (const key_attribute& attribute : attributes) {
      const value* key = find(position.key, attribute.name);
      if (key == nullptr)
        fail(errc::decode_failed, "an item in the reply lacks its key", attribute.name);
      const std::string bytes = key_bytes(value_reader(*key));
      append_size(payload, bytes.size());
      payload += bytes;
    }
  }
  return to_url_text(secrets.empty()
                         ? checksummed + checksum(fingerprint, payload) + payload
                         : encrypted + seal(cipher_key(secrets.front()), fingerprint, payload));
}

cursor_content cursor_codec::decode(std::string_view text) const {
  const std::string payload = verified_payload(*this, from_url_text(text));
  cursor_content content;
  std::vector<read_position>& positions = content.positions;
  std::string_view rest = payload;
  if (std::string_view after = rest; !rest.empty()) {
    if (const std::size_t first = take_size(after); first > stream_count * 2) {
      content.key_version = first - (stream_count * 2);
      rest = after;
    }
  }
  while (!rest.empty()) {
    const std::size_t header = take_size(rest);
    const std::size_t stream = header / 2;
    const bool has_key = header % 2 == 1;
    const bool is_in_order = positions.empty() || stream > positions.back().stream;
    if (stream >= stream_count || !is_in_order) refuse();
    read_position& position = positions.emplace_back(read_position{stream});
    if (has_buckets) {
      const std::size_t size = take_size(rest);
      const result<timestamp> start = parse_iso8601(take(rest, size));
      if (!start) refuse();
      position.bucket = *start;
    }
    if (!has_key) continue;
    for (const key_attribute& attribute : attributes) {
      const std::size_t size = take_size(rest);
      position.key.emplace(attribute.name, key_from_bytes(attribute.type, take(rest, size)));
    }
  }
  if (positions.empty()) refuse();
  return content;
}

}  // namespace monotable::detail
