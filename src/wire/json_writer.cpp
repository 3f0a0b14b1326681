#include "wire/json_writer.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <utility>

#include "value/text.hpp"
#include "wire/json_document.hpp"
#include "wire/spare_buffers.hpp"

namespace monotable::detail {
namespace {

constexpr int max_container_depth = 31;
constexpr std::size_t longest_short_text = 64;

// Text is scanned a word, or eight bytes, at a time. Most text is plain: it is ASCII that needs no
// escape, and can be copied as it is.

/// Multiplying a byte by this repeats it in every byte of a word.
constexpr std::uint64_t each_byte = 0x0101010101010101;
/// The top bit of every byte. In UTF-8 it is set only outside ASCII.
constexpr std::uint64_t high_bits = 0x80 * each_byte;

constexpr bool is_ascii_word(std::uint64_t word) { return (word & high_bits) == 0; }

/// Not zero if any byte of `word` is below `limit`, which is at most 128. Subtracting the limit
/// from such a byte wraps round and sets its top bit, and `~word` leaves out the bytes that had
/// that bit set already.
constexpr std::uint64_t mark_bytes_below(std::uint64_t word, std::uint64_t limit) {
  return (word - (limit * each_byte)) & ~word & high_bits;
}

/// Not zero if any byte of `word` is `sought`. The exclusive or turns just those bytes to zero.
constexpr std::uint64_t mark_bytes_equal(std::uint64_t word, std::uint64_t sought) {
  return mark_bytes_below(word ^ (sought * each_byte), 1);
}

/// Whether any of eight bytes is a control character, a quote or a backslash.
[[gnu::always_inline]] inline bool needs_escape(std::uint64_t word) {
  return (mark_bytes_below(word, 0x20) | mark_bytes_equal(word, '"') |
          mark_bytes_equal(word, '\\')) != 0;
}

[[gnu::always_inline]] inline bool is_plain(std::uint64_t word) {
  return is_ascii_word(word) && !needs_escape(word);
}

/// Copies the bytes of one `Word` at the offset `at`, and returns them.
template <class Word>
Word copy_word(char* out, const char* text, std::size_t at) {
  Word word = 0;
  std::memcpy(&word, text + at, sizeof word);
  std::memcpy(out + at, &word, sizeof word);
  return word;
}

/// Copies a text that is short and plain. For any other it returns false, and what it has put in
/// `out` is to be overwritten. Words may overlap, so that none reaches past the end of the text.
[[gnu::always_inline]] inline bool copy_if_plain(char* out, std::string_view text) {
  const char* in = text.data();
  const std::size_t size = text.size();
  if (size >= 8) {
    if (size > longest_short_text) return false;
    // The last eight bytes are copied first. The loop then covers the rest from the start.
    bool plain = is_plain(copy_word<std::uint64_t>(out, in, size - 8));
    for (std::size_t at = 0; plain && at + 8 < size; at += 8)
      plain = is_plain(copy_word<std::uint64_t>(out, in, at));
    return plain;
  }
  if (size >= 4) {
    // The first four bytes and the last four cover the text, and are tested as one word.
    const std::uint64_t first_half = copy_word<std::uint32_t>(out, in, 0);
    const std::uint64_t last_half = copy_word<std::uint32_t>(out, in, size - 4);
    return is_plain((first_half << 32U) | last_half);
  }
  // Up to three bytes are shifted into a word whose other bytes are a plain letter.
  std::uint64_t word = 'a' * each_byte;
  for (std::size_t at = 0; at < size; ++at)
    word = (word << 8U) | copy_word<std::uint8_t>(out, in, at);
  return is_plain(word);
}

/// How a byte is written in a JSON string. It is copied whole, so that no branch depends on the
/// byte.
struct spelling {
  std::array<char, 7> text{};
  std::uint8_t size = 0;
};

consteval spelling spelling_of(std::size_t byte) {
  constexpr std::string_view named = "\"\\\n\r\t";
  constexpr std::string_view names = "\"\\nrt";
  constexpr std::string_view hex = "0123456789abcdef";
  const auto plain = static_cast<char>(byte);
  if (named.contains(plain)) return {{'\\', names[named.find(plain)]}, 2};
  if (byte < 0x20) return {{'\\', 'u', '0', '0', hex[byte / 16], hex[byte % 16]}, 6};
  return {{plain}, 1};
}

constexpr auto byte_spellings = [] consteval {
  std::array<spelling, 256> all;
  for (std::size_t byte = 0; byte < all.size(); ++byte) all[byte] = spelling_of(byte);
  return all;
}();

/// The bytes that DynamoDB counts for a number. Its digits pair up outward from the decimal point,
/// and each pair takes a byte. The exponent takes one more, and so does a minus sign.
std::size_t number_size(std::size_t significant_digits, std::ptrdiff_t exponent, bool is_negative) {
  if (significant_digits == 0) return 1;
  const std::size_t unpaired_lead = exponent % 2 == 0 ? 1 : 0;
  return 1 + ((significant_digits + unpaired_lead + 1) / 2) + (is_negative ? 1 : 0);
}

}  // namespace

void json_writer::grow(std::size_t count) {
  constexpr std::size_t smallest = 1000;
  // The margin holds what usually follows a long text, so that the buffer need not double for it.
  const std::size_t margin = 200 + (count / 32);
  const std::size_t wanted = std::max({size_ + count + margin, buffer_.size() * 2, smallest});
  if (wanted >= least_spare_bytes) {
    std::string spare = take_spare_buffer(wanted);
    if (!spare.empty()) {
      spare.replace(0, size_, view());
      buffer_.swap(spare);
    }
  }
  // Filling the new part would cost as much as writing it.
  buffer_.resize_and_overwrite(wanted, [](char*, std::size_t size) { return size; });
}

std::string json_writer::take() {
  buffer_.resize(size_);
  clear();
  return std::exchange(buffer_, {});
}

void json_writer::separate() {
  if (after_value_) append(",");
  after_value_ = true;
}

[[gnu::always_inline]] inline void json_writer::quote(std::string_view before,
                                                      std::string_view content,
                                                      std::string_view after) {
  const auto put = [](char* out, std::string_view bytes) {
    return std::ranges::copy(bytes, out).out;
  };
  constexpr std::size_t comma_and_quotes = 3;
  char* out = room(before.size() + content.size() + after.size() + comma_and_quotes);
  const bool needs_comma = after_value_;
  after_value_ = true;
  if (needs_comma) {
    *out = ',';
    ++out;
  }
  out = put(out, before);
  out = put(out, "\"");
  if (copy_if_plain(out, content)) {
    out += content.size();
  } else {
    size_ = static_cast<std::size_t>(out - buffer_.data());
    append_escaped(content);
    out = room(after.size() + 1);
  }
  out = put(out, "\"");
  out = put(out, after);
  size_ = static_cast<std::size_t>(out - buffer_.data());
}

void json_writer::append_escaped(std::string_view content) {
  // The text is taken a stretch at a time, with room for every byte of the stretch to be escaped.
  // Making that much room for the whole text would take six times its size.
  constexpr std::size_t stretch = 128;
  constexpr std::size_t longest_escape = sizeof(spelling);
  // Every byte is merged into this, so its top bits show whether any was outside ASCII.
  std::uint64_t merged_bytes = 0;
  if (content.size() > stretch) reserve(content.size() + (2 * stretch * longest_escape));
  for (std::size_t at = 0; at < content.size();) {
    const std::size_t end = std::min(content.size(), at + stretch);
    char* out = room((end - at) * longest_escape);
    // Whole words are copied until one needs an escape. The rest of the stretch goes byte by byte.
    while (at + sizeof(std::uint64_t) <= end) {
      std::uint64_t word = 0;
      std::memcpy(&word, &content[at], sizeof word);
      if (needs_escape(word)) break;
      std::memcpy(out, &word, sizeof word);
      merged_bytes |= word;
      at += sizeof word;
      out += sizeof word;
    }
    for (; at < end; ++at) {
      const auto byte = static_cast<unsigned char>(content[at]);
      merged_bytes |= byte;
      std::memcpy(out, &byte_spellings[byte], sizeof(spelling));
      out += byte_spellings[byte].size;
    }
    size_ = static_cast<std::size_t>(out - buffer_.data());
  }
  if (!is_ascii_word(merged_bytes) && !is_utf8(content)) {
    fail(errc::invalid_value, "the text is not valid UTF-8");
  }
}

json_writer& json_writer::open(char bracket) {
  separate();
  append({&bracket, 1});
  after_value_ = false;
  return *this;
}

json_writer& json_writer::close(char bracket) {
  append({&bracket, 1});
  after_value_ = true;
  return *this;
}

json_writer& json_writer::key(std::string_view name) {
  quote("", name, ":");
  after_value_ = false;
  return *this;
}

json_writer& json_writer::text(std::string_view content) {
  quote("", content, "");
  return *this;
}

json_writer& json_writer::raw(std::string_view json) {
  if (json.empty()) return *this;
  separate();
  append(json);
  return *this;
}

json_writer& json_writer::tagged(const value& attribute) {
  attribute_writer(*this).write(attribute);
  return *this;
}

std::size_t json_writer::attributes(const item& whole) {
  attribute_writer out(open_object());
  out.write_members(whole);
  close_object();
  return out.stored_size();
}

inline void attribute_writer::start_value(std::string_view opening, std::size_t size) {
  out_.separate();
  stored_size_ += size;
  out_.append(opening);
  stored_size_ += element_overhead();
}

[[gnu::always_inline]] inline void attribute_writer::quoted_value(std::string_view opening,
                                                                  std::string_view text,
                                                                  std::size_t size) {
  if (in_set_) {
    out_.text(text);
    stored_size_ += size;
  } else {
    out_.quote(opening, text, "}");
    stored_size_ += size + element_overhead();
  }
}

void attribute_writer::null() { start_value(R"({"NULL":true})", 1); }

void attribute_writer::boolean(bool flag) {
  start_value(flag ? R"({"BOOL":true})" : R"({"BOOL":false})", 1);
}

void attribute_writer::string(std::string_view text) {
  quoted_value(R"({"S":)", text, text.size());
}

void attribute_writer::number(const decimal& number) {
  decimal::text_buffer buffer;
  quoted_value(R"({"N":)", number.to_text(buffer),
               number_size(number.digits().size(), number.exponent(), number.is_negative()));
}

void attribute_writer::integer(std::int64_t number) {
  std::array<char, 20> digits{};
  const std::string_view text(
      digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr);
  const std::string_view magnitude = text.substr(number < 0 ? 1 : 0);
  // For zero the search gives npos, and one more is 0.
  const std::size_t significant_digits = magnitude.find_last_not_of('0') + 1;
  quoted_value(R"({"N":)", text,
               number_size(significant_digits, std::ssize(magnitude) - 1, number < 0));
}

void attribute_writer::bytes(std::span<const std::byte> bytes) {
  quoted_value(R"({"B":)", to_base64(as_text(bytes)), bytes.size());
}

void attribute_writer::open(value_type container) {
  constexpr std::size_t container_overhead = 3;
  if (is_set(container)) {
    start_value("{\"", 0);
    out_.append(to_string(container));
    out_.append("\":[");
    in_set_ = true;
  } else {
    start_value(container == value_type::map ? R"({"M":{)" : R"({"L":[)", container_overhead);
    ++depth_;
    if (depth_ > max_container_depth) {
      fail(errc::invalid_value, "the value is nested deeper than DynamoDB's 32 levels");
    }
  }
  out_.after_value_ = false;
}

void attribute_writer::name(std::string_view name) {
  if (name.empty()) fail(errc::invalid_value, "an attribute name or map key cannot be empty");
  out_.key(name);
  stored_size_ += name.size();
}

void attribute_writer::close(value_type container) {
  if (in_set_) {
    in_set_ = false;
    const bool has_members = out_.after_value_;
    if (!has_members) {
      fail(errc::invalid_value,
           "DynamoDB cannot store an empty set, and here it cannot be left out");
    }
  } else {
    --depth_;
  }
  out_.append(container == value_type::map ? "}}" : "]}");
  out_.after_value_ = true;
}

}  // namespace monotable::detail
