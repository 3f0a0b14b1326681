#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "toolkit/namespaces.hpp"

namespace monotable::toolkit::support {

/// Throws `invalid_command` for a URL, which would otherwise name a folder such as `s3:`.
void require_local_path(std::string_view path);

struct file_closer {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using file_handle = std::unique_ptr<std::FILE, file_closer>;

/// A new folder that only this user can read. It is removed with all that it holds.
class temporary_folder {
 public:
  temporary_folder();
  temporary_folder(const temporary_folder&) = delete;
  temporary_folder& operator=(const temporary_folder&) = delete;
  ~temporary_folder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

struct text_file {
  std::string path, text;
};

/// No file gets its name until all are whole. One that is replaced keeps its permissions and the
/// symbolic links to it; a device or a pipe is just written to. Throws `file_failed`.
void write_files(std::span<const text_file> files);
void write_file(const std::string& path, std::string_view text);

/// Throws `file_failed`, with the cause that `errno` gives.
[[noreturn]] void fail_to_write(std::string_view name);
/// These throw in that way, and call the file `name`.
file_handle open_to_write(const std::string& path, const char* mode, std::string_view name);
void write_to(std::FILE* file, std::string_view text, std::string_view name);
void sync_to_disk(std::FILE* file, std::string_view name);

/// From now on, only their owner can read the files and folders that this process makes.
void make_new_files_private();

}  // namespace monotable::toolkit::support
