#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace monotable::detail {

struct digest {
  std::array<char, 32> bytes{};

  operator std::string_view() const { return {bytes.data(), bytes.size()}; }
};

digest sha256(std::string_view bytes);
digest hmac_sha256(std::string_view key, std::string_view message);

/// From the operating system, so a forked process never repeats its parent. At most 256.
std::string random_bytes(std::size_t count);

/// AES-256-GCM with a random nonce. `context` is authenticated but not included.
std::string seal(const digest& key, std::string_view context, std::string_view plain);
std::optional<std::string> unseal(const digest& key, std::string_view context,
                                  std::string_view sealed);

}  // namespace monotable::detail
