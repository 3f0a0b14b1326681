#include "toolkit/support/files/line_reader.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <cstdint>
#include <cstring>

#include "value/attempt.hpp"
#include "value/text.hpp"
#include "wire/json_document.hpp"

namespace monotable::toolkit::support {

line_reader::line_reader(const std::string& path, const named_encoding& encoding)
    : file_(path), takes_encoding_(encoding.has_value()) {
  if (!encoding || encoding->empty()) return;
  iconv_t converter = iconv_open("UTF-8", encoding->c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    fail(errc::invalid_command,
         concat("'", *encoding,
                "' is not an encoding; try windows-1252 or utf-16, or see `iconv --list`"));
  }
  converter_.reset(converter);
}

void line_reader::refuse(std::string_view why) const {
  fail(errc::invalid_value, fmt::format("line {}: {}", number_ + 1, why));
}

bool line_reader::read_chunk() {
  text_.erase(0, start_);
  start_ = 0;
  const result<std::size_t> read =
      attempt([this] { return file_.read(converter_ ? unconverted_ : text_); });
  if (!read) refuse(read.error().cause());
  const std::size_t size = *read;
  if (!converter_) return size > 0;

  char* in = unconverted_.data();
  std::size_t in_left = unconverted_.size();
  std::size_t out_left = in_left * 4;
  text_.resize(text_.size() + out_left);
  char* out = text_.data() + text_.size() - out_left;
  const bool converted =
      iconv(converter_.get(), &in, &in_left, &out, &out_left) != static_cast<std::size_t>(-1);
  // A character may be cut at the end of a chunk, but not at the end of the file.
  if (!converted && (errno != EINVAL || size == 0))
    refuse("from here on, the file is not in the encoding that --encoding names");
  text_.resize(text_.size() - out_left);
  unconverted_.erase(0, unconverted_.size() - in_left);
  return size > 0;
}

std::optional<std::string_view> line_reader::next() {
  std::size_t size = 0;
  for (bool more = true;; more = read_chunk()) {
    const std::string_view rest = std::string_view(text_).substr(start_);
    // strcspn stops at any NUL. One ends the text, and the loop steps over those inside it.
    size += std::strcspn(rest.data() + size,
                         "\r\n");  // NOLINT(bugprone-suspicious-stringview-data-usage)
    while (size < rest.size() && rest[size] == '\0')
      size += 1 + std::strcspn(&rest[size] + 1, "\r\n");
    if (size > max_line_bytes) refuse("a line has at most 32 MiB");
    // The byte after a CR must be in sight, since it may be the LF of the same ending.
    if (size + 1 < rest.size() || !more) {
      size = std::min(rest.size(), size + (rest.substr(size).starts_with("\r\n") ? 2 : 1));
      break;
    }
  }
  if (size == 0) return std::nullopt;
  std::string_view line = std::string_view(text_).substr(start_, size);
  start_ += size;
  const bool first = number_ == 0;
  if (first && line.starts_with("PK\3\4"))
    refuse("this is a zip or spreadsheet file; save it as CSV");
  if (first && line.starts_with("PAR1") && !is_utf8(line))
    refuse("this is a Parquet file; convert it with duckdb -c \"COPY 'FILE' TO 'rows.jsonl'\"");
  if (!is_utf8(line) || (first && line.contains('\0'))) {
    refuse(concat("the file is not UTF-8 text",
                  takes_encoding_
                      ? "; name its encoding with --encoding, such as windows-1252 or utf-16"
                      : ""));
  }
  if (line.starts_with(byte_order_mark) && first) line.remove_prefix(byte_order_mark.size());
  ++number_;
  return line;
}

std::string read_lines(line_reader lines, std::size_t limit) {
  std::string text;
  while (const auto line = lines.next()) {
    text += *line;
    if (text.size() > limit)
      fail(errc::invalid_value,
           fmt::format(
               "this is one document of more than {} MiB; only CSV and JSON Lines can be larger",
               limit / 1024 / 1024));
  }
  return text;
}

std::string read_text(const std::string& path, std::size_t limit, const named_encoding& encoding) {
  return reading_file(path, [&] { return read_lines(line_reader(path, encoding), limit); });
}

}  // namespace monotable::toolkit::support
