#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace monotable::detail {

/// zlib's CRC-32.
std::uint32_t crc32(std::string_view bytes);

std::string gzip(std::string_view bytes);

/// Throws when `compressed` is damaged or would expand past `limit` bytes.
std::string gunzip(std::string_view compressed, std::size_t limit);

}  // namespace monotable::detail
