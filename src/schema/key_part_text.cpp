#include "schema/key_part_text.hpp"

#include <algorithm>
#include <charconv>

#include "monotable/detail/schema/schema_rules.hpp"
#include "monotable/detail/schema/stored_format.hpp"
#include "schema/encryption.hpp"
#include "value/attempt.hpp"
#include "value/compression.hpp"
#include "value/text.hpp"

namespace monotable::detail {
namespace {

constexpr std::string_view hex_digits = "0123456789ABCDEF";
constexpr int exponent_bias = 500;

/// Each digit taken from nine, which reverses the order of texts of one width.
std::string complement(std::string text) {
  for (char& c : text) {
    if (is_digit(c)) c = static_cast<char>('0' + '9' - c);
  }
  return text;
}

/// A text that sorts as the number does. It starts with N for a negative number, O for zero or P
/// for a positive one, and goes on with the biased exponent and the digits. In a negative number
/// those are complemented and followed by `~`, so that -1.25 sorts before -1.2.
std::string ordered_text(const decimal& number) {
  if (number.is_zero()) return "O";
  const std::string magnitude =
      concat(std::to_string(number.exponent() + exponent_bias), number.digits());
  return number.is_negative() ? concat("N", complement(magnitude), "~") : concat("P", magnitude);
}

decimal read_ordered(std::string_view text) {
  if (text.size() < 5) return {};
  const bool negative = text.front() == 'N';
  const std::string magnitude = negative ? complement(std::string(text.substr(1, text.size() - 2)))
                                         : std::string(text.substr(1));
  const int exponent =
      static_cast<int>(small_number(std::string_view(magnitude).substr(0, 3))) - exponent_bias;
  return decimal(
      concat(negative ? "-." : ".", magnitude.substr(3), "e", std::to_string(exponent + 1)));
}

std::string number_text(const key_part& part, const decimal& number) {
  if (part.width > 0) {
    std::string text = number.to_string();
    if (number.is_negative() || !number.is_integer() || text.size() > part.width) {
      fail(errc::invalid_key,
           concat(text, " is not a whole number of at most ", std::to_string(part.width),
                  " digits, from 0 up, as its padded key part needs"));
    }
    text.insert(0, part.width - text.size(), '0');
    return part.descending ? complement(std::move(text)) : text;
  }
  if (part.descending) return ordered_text(-number);
  return part.ordered ? ordered_text(number) : number.to_string();
}

decimal read_number(const key_part& part, std::string_view text) {
  if (part.width > 0)
    return decimal(part.descending ? complement(std::string(text)) : std::string(text));
  if (part.descending) return -read_ordered(text);
  return part.ordered ? read_ordered(text) : decimal(text);
}

void append_string(std::string& key, const key_part& part, std::string_view text) {
  require_utf8(text);
  std::string mapped;
  if (part.casing != letter_case::kept) {
    mapped = in_case(text, part.casing);
    text = mapped;
  }
  if (part.raw) {
    key.append(text);
  } else {
    append_escaped(key, text, !part.ends_key);
  }
}

std::string unescape(std::string_view text) {
  std::string plain;
  for (std::size_t i = 0; i < text.size(); ++i) {
    unsigned byte = static_cast<unsigned char>(text[i]);
    if (text[i] == '$' && i + 2 < text.size()) {
      std::from_chars(&text[i + 1], &text[i + 2] + 1, byte, 16);
      i += 2;
    }
    plain += static_cast<char>(byte);
  }
  return plain;
}

/// This accepts some texts that `append_part` would never write. The caller rejects those, by
/// writing the value again and comparing the two texts.
value read_part(std::string_view text, const key_part& part, field_kind kind) {
  while (part.filled_width > 0 && text.size() > 1 && text.front() == part.filler)
    text.remove_prefix(1);
  if (kind == field_kind::string) return part.raw ? std::string(text) : unescape(text);
  if (kind == field_kind::boolean) return text == "true";
  if (is_number(kind)) return read_number(part, text);
  const std::string digits(text);
  const value stored = is_epoch(part.time) ? value(read_number(part, text))
                                           : value(part.descending ? complement(digits) : digits);
  return read_plain_time(value_reader(stored), part.time);
}

/// Another library lower-cases a whole key. A sigma then has its final form only if no letter
/// follows, and some marks, such as a dot, do not end a word.
bool has_doubtful_sigma(const key_part& part, std::string_view text) {
  return part.casing == letter_case::lower && !part.ends_key && text.ends_with("\u03A3") &&
         !to_lower(concat(text, part.followed_by, "a")).starts_with(to_lower(text));
}

}  // namespace

void append_escaped(std::string& key, std::string_view text, bool more_follows) {
  const unsigned lowest_escaped = more_follows ? 0 : '#';
  std::size_t copied = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    if (byte > '$' || byte < lowest_escaped) continue;
    key.append(text.substr(copied, i - copied))
        .append({'$', hex_digits[byte / 16], hex_digits[byte % 16]});
    copied = i + 1;
  }
  key.append(text.substr(copied));
}

std::string in_case(std::string_view text, letter_case casing) {
  if (casing == letter_case::kept) return std::string(text);
  return casing == letter_case::lower ? to_lower(text) : to_upper(text);
}

std::string plain_text(const value& scalar) {
  switch (scalar.type()) {
    case value_type::number: return scalar.as_number().to_string();
    case value_type::boolean: return scalar.as_bool() ? "true" : "false";
    case value_type::binary: return to_hex(as_text(scalar.as_binary()));
    default: return scalar.as_string();
  }
}

std::size_t shard_of(const key_part& part, const value& plain) {
  return crc32(plain_text(plain)) % part.shards;
}

std::optional<std::string_view> piece_of(const key_part& part, std::string_view text) {
  // Surplus delimiters stay in the first piece, so pieces are counted from the end.
  const auto delimiters = static_cast<std::size_t>(std::ranges::count(text, part.delimiter));
  const std::size_t last = std::min(delimiters, part.pieces - 1);
  if (part.piece > last) return std::nullopt;
  for (std::size_t piece = last; piece > part.piece; --piece)
    text = text.substr(0, text.rfind(part.delimiter));
  return part.piece == 0 ? text : text.substr(text.rfind(part.delimiter) + 1);
}

void append_part(std::string& key, const key_part& part, field_kind kind, const value& plain) {
  const std::size_t start = key.size();
  if (part.shards > 0) {
    key += std::to_string(shard_of(part, plain));
  } else if (part.is_hashed) {
    // The key so far goes into the hash, so that another tenant or template gives another.
    require_utf8(plain.as_string());
    key += keyed_hash(concat(key, in_case(plain.as_string(), part.casing)));
  } else if (kind == field_kind::string) {
    append_string(key, part, plain.as_string());
  } else if (kind == field_kind::boolean) {
    key += plain_text(plain);
  } else if (is_number(kind)) {
    key += number_text(part, plain.as_number());
  } else if (!is_epoch(part.time) && !part.descending &&
             plain.as_string().size() == iso_length(part.time)) {
    key += plain.as_string();
  } else if (const value time = format_time(plain, part.time); is_epoch(part.time)) {
    key += number_text(part, time.as_number());
  } else {
    key += part.descending ? complement(time.as_string()) : time.as_string();
  }

  if (part.filled_width > 0) {
    const std::size_t length = utf16_length(std::string_view(key).substr(start));
    key.insert(start, part.filled_width - std::min(length, part.filled_width), part.filler);
  }
  if (part.excluded != 0 && key.find(part.excluded, start) != std::string::npos) {
    fail(errc::invalid_key, concat("the value holds '", std::string_view(&part.excluded, 1),
                                   "', which its key part is declared without"));
  }
  if (part.raw && !part.followed_by.empty() && !has_fixed_width(part, kind) &&
      concat(std::string_view(key).substr(start), part.followed_by).find(part.followed_by) <
          key.size() - start) {
    fail(errc::invalid_key,
         concat("the value runs into the '", part.followed_by,
                "' that follows its :raw part, which would make the key ambiguous"));
  }
  if (part.raw && kind == field_kind::string && has_doubtful_sigma(part, plain.as_string())) {
    fail(errc::invalid_key,
         "the value ends in a capital sigma, whose lower case in this key would depend on the text "
         "after it; give the value in lower case");
  }
}

std::optional<value> take_part(std::string_view& key, const key_part& part, field_kind kind) {
  std::size_t size = key.size();
  if (part.shards == 0 && has_fixed_width(part, kind)) {
    size = part.width > 0 ? part.width : iso_length(part.time);
  } else if (!part.ends_key) {
    size = key.find(part.raw ? part.followed_by : "#");
  }
  if (size > key.size()) return std::nullopt;
  const std::string_view text = key.substr(0, size);
  key.remove_prefix(size);
  if (part.is_hashed) return value();

  if (part.shards > 0) {
    const std::size_t shard = small_number(text);
    return shard < part.shards && std::to_string(shard) == text ? std::optional(value())
                                                                : std::nullopt;
  }
  auto read = attempt([&] {
    value plain = read_part(text, part, kind);
    std::string again;
    append_part(again, part, kind, plain);
    return again == text ? std::optional(std::move(plain)) : std::nullopt;
  });
  return read ? std::move(*read) : std::nullopt;
}

}  // namespace monotable::detail
