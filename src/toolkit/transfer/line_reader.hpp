#pragma once

#include <iconv.h>
#include <zlib.h>

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "toolkit/text/names.hpp"

namespace monotable::toolkit {

/// Far above a row of a 400 KB item, or a compressed field at its default cap.
inline constexpr std::size_t max_line_bytes = std::size_t{32} * 1024 * 1024;

/// Reads a plain or gzipped text file as lines of UTF-8, with no byte order mark.
class line_reader {
 public:
  /// `encoding` is iconv's name for the file's, or empty for UTF-8.
  line_reader(const std::string& path, const std::string& encoding);

  /// The next line with its ending (LF, CRLF or CR), until the next call. Throws if the file cannot
  /// be read, is not such text, or has a line past the limit.
  std::optional<std::string_view> next();
  /// Of the line that was last returned, from 1.
  [[nodiscard]] std::size_t number() const { return number_; }

 private:
  bool fill();
  [[noreturn]] void refuse(std::string_view why) const;

  std::unique_ptr<gzFile_s, int (*)(gzFile)> file_;
  std::unique_ptr<void, int (*)(iconv_t)> converter_{nullptr, iconv_close};
  std::string unconverted_, text_;
  std::size_t start_ = 0;
  std::size_t number_ = 0;
};

/// The whole of a text file of at most `limit` bytes.
std::string read_text(const std::string& path, const std::string& encoding, std::size_t limit);

}  // namespace monotable::toolkit
