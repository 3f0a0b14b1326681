#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "monotable/table.hpp"
#include "monotable/value.hpp"

namespace monotable::detail {

/// A place in one stream of a read. An empty key is the stream's start.
struct read_position {
  std::size_t stream = 0;
  item key{};
  /// In a query that walks time buckets, the start of the one that the stream is of.
  timestamp bucket{};
};

struct cursor_content {
  std::vector<read_position> positions;
  /// The version of the table's schema that last changed the keys. Zero if none has.
  std::size_t key_version = 0;
};

/// Turns positions into text that is safe in a URL and fits only one query.
struct cursor_codec {
  /// Identifies the query.
  std::string fingerprint;
  std::span<const key_attribute> attributes;
  std::size_t stream_count = 1;
  /// The first encrypts, and all decrypt. With none, a cursor is only checksummed.
  std::span<const std::string> secrets{};
  bool has_buckets = false;

  [[nodiscard]] std::string encode(const cursor_content& content) const;
  /// Throws `invalid_cursor`.
  [[nodiscard]] cursor_content decode(std::string_view text) const;
};

}  // namespace monotable::detail
