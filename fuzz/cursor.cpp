// Any text as a cursor, and any payload under a right checksum, which anyone can compute.

#include <algorithm>
#include <array>

#include "request/cursor_codec.hpp"
#include "target.hpp"
#include "value/crypto.hpp"
#include "value/text.hpp"

void try_input(std::string_view input) {
  namespace detail = mt::detail;
  static const std::array<mt::key_attribute, 3> attributes{"pk", mt::number_key("sk"),
                                                           mt::binary_key("b")};
  static const std::array<std::string, 1> secrets{"a secret of some length"};
  if (input.starts_with('s'))
    require(detail::cursor_codec{"query", attributes, 4, secrets}
                .decode(input.substr(1))
                .positions.empty());

  const detail::cursor_codec codec{"query", attributes, 4, {}, input.ends_with('w')};
  std::string text = detail::to_base64(detail::concat(
      "\1", std::string_view(detail::hmac_sha256("query", input)).substr(0, 8), input));
  std::ranges::replace(text, '+', '-');
  std::ranges::replace(text, '/', '_');
  std::erase(text, '=');
  const auto cursor = codec.decode(input.starts_with('t') ? input.substr(1) : text);
  require(codec.decode(codec.encode(cursor)).positions.back().key == cursor.positions.back().key);
}
