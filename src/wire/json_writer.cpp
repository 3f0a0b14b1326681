#include "wire/json_writer.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <utility>

#include "value/text.hpp"
#include "wire/json_document.hpp"

namespace monotable::detail {
namespace {

constexpr int max_container_depth = 31;
constexpr std::size_t longest_short_text = 64;
constexpr std::uint64_t each_byte = 0x0101010101010101;
constexpr std::uint64_t high_bits = 0x80 * each_byte;

/// Whether any of eight bytes is a control, a quote or a backslash.
bool needs_escape(std::uint64_t word) {
  const auto has_below = [](std::uint64_t bytes, std::uint64_t limit) {
    return (bytes - (limit * each_byte)) & ~bytes & high_bits;
  };
  return (has_below(word, 0x20) | has_below(word ^ ('"' * each_byte), 1) |
          has_below(word ^ ('\\' * each_byte), 1)) != 0;
}

template <class Word>
Word copy_word(char* out, const char* text, std::size_t at) {
  Word word = 0;
  std::memcpy(&word, text + at, sizeof word);
  std::memcpy(out + at, &word, sizeof word);
  return word;
}

/// Copies a short text in overlapping words. False if it is not all plain ASCII, or is long.
[[gnu::always_inline]] inline bool copy_if_plain(char* out, std::string_view text) {
  const auto is_plain = [](std::uint64_t word) {
    return (word & high_bits) == 0 && !needs_escape(word);
  };
  const char* in = text.data();
  const std::size_t size = text.size();
  if (size >= 8) {
    bool plain =
        size <= longest_short_text && is_plain(copy_word<std::uint64_t>(out, in, size - 8));
    for (std::size_t at = 0; plain && at + 8 < size; at += 8)
      plain = is_plain(copy_word<std::uint64_t>(out, in, at));
    return plain;
  }
  if (size >= 4)
    return is_plain((std::uint64_t{copy_word<std::uint32_t>(out, in, 0)} << 32U) |
                    copy_word<std::uint32_t>(out, in, size - 4));
  std::uint64_t word = 'a' * each_byte;
  for (std::size_t at = 0; at < size; ++at)
    word = (word << 8U) | copy_word<std::uint8_t>(out, in, at);
  return is_plain(word);
}

char* write_escaped(char* out, char c) {
  const auto byte = static_cast<unsigned char>(c);
  if (byte >= 0x20 && c != '"' && c != '\\') {
    *out = c;
    return out + 1;
  }
  *out++ = '\\';
  switch (c) {
    case '"':
    case '\\': *out = c; break;
    case '\n': *out = 'n'; break;
    case '\r': *out = 'r'; break;
    case '\t': *out = 't'; break;
    default:
      out = std::ranges::copy(std::string_view(byte < 16 ? "u000" : "u001"), out).out;
      *out = std::string_view("0123456789abcdef")[byte % 16];
  }
  return out + 1;
}

/// Digits pair up outward from the decimal point, and each pair takes a byte.
std::size_t number_size(const decimal& number) {
  if (number.is_zero()) return 1;
  const std::size_t unpaired_lead = number.exponent() % 2 == 0 ? 1 : 0;
  return 1 + ((number.digits().size() + unpaired_lead + 1) / 2) + (number.is_negative() ? 1 : 0);
}

}  // namespace

void json_writer::grow(std::size_t count) {
  constexpr std::size_t smallest = 1000;
  buffer_.resize(std::max({size_ + count + 200, buffer_.size() * 2, smallest}));
}

std::string json_writer::take() {
  buffer_.resize(std::exchange(size_, 0));
  after_value_ = false;
  return std::exchange(buffer_, {});
}

void json_writer::separate() {
  if (std::exchange(after_value_, true)) append(",");
}

[[gnu::always_inline]] inline void json_writer::quote(std::string_view before,
                                                      std::string_view content,
                                                      std::string_view after) {
  const auto put = [](char* out, std::string_view bytes) {
    return std::ranges::copy(bytes, out).out;
  };
  char* out = room(before.size() + content.size() + after.size() + 3);
  if (std::exchange(after_value_, true)) *out++ = ',';
  out = put(put(out, before), "\"");
  if (copy_if_plain(out, content)) {
    out += content.size();
  } else {
    size_ = static_cast<std::size_t>(out - buffer_.data());
    append_escaped(content);
    out = room(after.size() + 1);
  }
  size_ = static_cast<std::size_t>(put(put(out, "\""), after) - buffer_.data());
}

void json_writer::append_escaped(std::string_view content) {
  constexpr std::size_t stretch = 128;
  constexpr std::size_t longest_escape = 6;
  std::uint64_t seen = 0;
  if (content.size() > stretch) reserve(content.size() + (2 * stretch * longest_escape));
  for (std::size_t at = 0; at < content.size();) {
    const std::size_t end = std::min(content.size(), at + stretch);
    char* out = room((end - at) * longest_escape);
    for (std::uint64_t word = 0; at + sizeof word <= end; at += sizeof word, out += sizeof word) {
      std::memcpy(&word, &content[at], sizeof word);
      if (needs_escape(word)) break;
      std::memcpy(out, &word, sizeof word);
      seen |= word;
    }
    for (; at < end; ++at) {
      seen |= static_cast<unsigned char>(content[at]);
      out = write_escaped(out, content[at]);
    }
    size_ = static_cast<std::size_t>(out - buffer_.data());
  }
  if ((seen & high_bits) != 0 && !is_utf8(content)) {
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
  stored_size_ += depth_ > 0 ? 1 : 0;
}

[[gnu::always_inline]] inline void attribute_writer::quoted_value(std::string_view opening,
                                                                  std::string_view text,
                                                                  std::size_t size) {
  if (in_set_) {
    out_.text(text);
    stored_size_ += size;
  } else {
    out_.quote(opening, text, "}");
    stored_size_ += size + (depth_ > 0 ? 1 : 0);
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
  quoted_value(R"({"N":)", number.to_string(), number_size(number));
}

void attribute_writer::integer(std::int64_t number) {
  std::array<char, 20> digits{};
  const std::string_view text(
      digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr);
  quoted_value(R"({"N":)", text, number_size(number));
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
    if (++depth_ > max_container_depth) {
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
  if (!std::exchange(in_set_, false)) {
    --depth_;
  } else if (!out_.after_value_) {
    fail(errc::invalid_value, "DynamoDB cannot store an empty set, and here it cannot be left out");
  }
  out_.append(container == value_type::map ? "}}" : "]}");
  out_.after_value_ = true;
}

}  // namespace monotable::detail
