#pragma once

#include <iconv.h>

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "toolkit/support/files/byte_reader.hpp"
#include "toolkit/support/text/names.hpp"

namespace monotable::toolkit::support {

/// Far above a row of a 400 KB item, or a compressed field at its default cap.
inline constexpr std::size_t max_line_bytes = std::size_t{32} * 1024 * 1024;

/// iconv's name for a file's encoding, or empty for UTF-8. Nothing where the user cannot name one.
using named_encoding = std::optional<std::string>;

/// Reads a plain or gzipped text file as lines of UTF-8, with no byte order mark.
class line_reader {
 public:
  explicit line_reader(const std::string& path, const named_encoding& encoding = {});

  /// The next line with its ending (LF, CRLF or CR), until the next call. Throws if the file cannot
  /// be read, is not such text, or has a line past the limit.
  std::optional<std::string_view> next();
  /// The number of the line that was last returned, counting from 1.
  [[nodiscard]] std::size_t number() const { return number_; }

 private:
  /// Adds the next part of the file to `text_`. Returns false at the end of the file.
  bool read_chunk();
  [[noreturn]] void refuse(std::string_view why) const;

  byte_reader file_;
  std::unique_ptr<void, int (*)(iconv_t)> converter_{nullptr, iconv_close};
  bool takes_encoding_;
  std::string unconverted_, text_;
  std::size_t start_ = 0;
  std::size_t number_ = 0;
};

/// The whole of a text file of at most `limit` bytes. Its faults do not name the file.
std::string read_lines(line_reader lines, std::size_t limit);
/// Like `read_lines`, but each fault starts with the path.
std::string read_text(const std::string& path, std::size_t limit,
                      const named_encoding& encoding = {});

/// Runs `read`, and starts the message of any fault in the file's content with its name.
template <class Read>
auto reading_file(std::string_view name, const Read& read) try {
  return read();
} catch (const exception& failure) {
  if (failure.error().code() != errc::invalid_value) throw;
  fail(errc::invalid_value, concat(name, ": ", failure.error().cause()));
}

}  // namespace monotable::toolkit::support
