#pragma once

#include <zlib.h>

#include <cstdio>
#include <memory>
#include <string>
#include <vector>

namespace monotable::toolkit::support {

/// Reads the bytes of a plain or gzipped file. zlib's own `gzread` would pass over anything that
/// follows the compressed data, such as lines that were appended to the file.
class byte_reader {
 public:
  /// Throws `file_failed` if the file cannot be opened.
  explicit byte_reader(const std::string& path);

  /// Appends the next bytes to `out`, and returns their number, which is zero only at the end.
  /// Throws `invalid_value` if they cannot be read.
  std::size_t read(std::string& out);

 private:
  /// Returns false at the end of the file.
  bool refill();
  std::size_t inflate_into(std::string& out);

  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  std::vector<Bytef> input_;
  /// zlib keeps its address. Its `next_in` and `avail_in` serve for a plain file too.
  std::unique_ptr<z_stream, void (*)(z_stream*)> stream_;
  bool has_begun_ = false;
  bool is_gzip_ = false;
  bool is_within_member_ = false;
};

}  // namespace monotable::toolkit::support
