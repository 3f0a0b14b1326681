#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "monotable/detail/value/value_helpers.hpp"
#include "monotable/value.hpp"

namespace monotable::detail {

inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

inline std::string_view as_text(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

inline binary as_bytes(std::string_view text) {
  const auto bytes = std::as_bytes(std::span(text));
  return {bytes.begin(), bytes.end()};
}

inline const unsigned char* unsigned_data(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

inline unsigned char* writable_data(std::span<char> text) {
  return reinterpret_cast<unsigned char*>(text.data());
}

/// Joins strings, views and literals.
template <class... Pieces>
std::string concat(const Pieces&... pieces) {
  std::string text;
  text.reserve((std::string_view(pieces).size() + ...));
  (text.append(pieces), ...);
  return text;
}

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// Without white space at either end.
inline std::string_view trim(std::string_view text) {
  const auto is_space = [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; };
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

/// The text of the first element with this name, in one of AWS's XML replies. It holds no markup.
inline std::string xml_text(std::string_view xml, std::string_view name) {
  const std::string opening = concat("<", name, ">");
  const std::size_t start = xml.find(opening);
  if (start == std::string_view::npos) return {};
  xml.remove_prefix(start + opening.size());
  return std::string(trim(xml.substr(0, xml.find('<'))));
}

std::string to_hex(std::string_view bytes);
std::string to_base64(std::string_view bytes);
std::optional<std::string> from_base64(std::string_view text);

/// Throws unless `text` is UTF-8. It uses libunistring, since this layer cannot see simdjson. The
/// wire layer has `is_utf8`, which is vectorised, for the long texts in request bodies.
void require_utf8(std::string_view text);

/// The length of UTF-8 text as DynamoDB's `size` and JavaScript count it.
std::size_t utf16_length(std::string_view text);

/// Unicode's full mappings, the same in every locale. `text` must be UTF-8.
std::string to_lower(std::string_view text);
std::string to_upper(std::string_view text);
std::string fold_case(std::string_view text);

/// UTF-8 text without its last character, and that character.
std::pair<std::string_view, char32_t> split_last_character(std::string_view text);
std::string to_utf8(char32_t character);

}  // namespace monotable::detail
