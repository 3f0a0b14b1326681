#pragma once

// XAES-256-GCM, as c2sp.org/XAES-256-GCM specifies it. Plain GCM may take 2^32 random nonces under
// one key, which a busy table uses up in days. This takes a nonce of 24 bytes, and derives each
// message's own key from half of it, so it has no such limit.

#include <optional>
#include <string>
#include <string_view>

#include "value/crypto.hpp"

namespace monotable::detail {

inline constexpr std::size_t xaes_nonce_size = 24;

/// Random bytes that a forked child does not share with its parent. They stay valid until the
/// thread's next call.
std::string_view new_xaes_nonce();

/// Appends the ciphertext and its tag to `out`. `context` is authenticated but not included.
void xaes_seal(const digest& key, std::string_view nonce, std::string_view context,
               std::string_view plain, std::string& out);
/// Nothing if any of the arguments is not as it was.
std::optional<std::string> xaes_open(const digest& key, std::string_view nonce,
                                     std::string_view context, std::string_view sealed);

}  // namespace monotable::detail
