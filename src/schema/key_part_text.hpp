#pragma once

// One part of a string key, as text and back. Its layout is in docs/reference/stored-format.md.

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "monotable/detail/schema/key_template.hpp"

namespace monotable::detail {

/// Appends `text` with `#` and `$` as `$XX`. With more key to come, so is every byte below `#`,
/// which makes keys sort as their parts do.
void append_escaped(std::string& key, std::string_view text, bool more_follows);

/// `text` must be UTF-8.
std::string in_case(std::string_view text, letter_case casing);

/// A scalar's usual text, with no escaping.
std::string plain_text(const value& scalar);

/// Which of a shard part's shards holds `plain`.
std::size_t shard_of(const key_part& part, const value& plain);

/// The piece of a split field's text that the part holds, if the text has that many.
std::optional<std::string_view> piece_of(const key_part& part, std::string_view text);

/// Appends a part, given its field's plain value, or for a piece, that piece. Throws when the
/// format cannot hold the value.
void append_part(std::string& key, const key_part& part, field_kind kind, const value& plain);

/// Removes a part from the front of `key` and returns its plain value; nothing if it is not there.
/// A shard or a hash reads as null.
std::optional<value> take_part(std::string_view& key, const key_part& part, field_kind kind);

}  // namespace monotable::detail
