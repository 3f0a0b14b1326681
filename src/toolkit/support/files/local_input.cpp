#include "toolkit/support/files/local_input.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <limits>

#include "toolkit/support/files/output_folder.hpp"
#include "toolkit/support/files/s3_bucket.hpp"
#include "value/attempt.hpp"
#include "value/text.hpp"

namespace monotable::toolkit::support {
namespace {

namespace fs = std::filesystem;

bool download_to(const fs::path& path, s3_bucket& bucket, const std::string& key,
                 const std::function<void()>& after_part) {
  fs::create_directories(path.parent_path());
  const file_handle file = open_to_write(path, "wxe", path.string());
  const bool is_there = bucket.download(key, file.get(), after_part);
  if (std::fflush(file.get()) != 0) fail_to_write(path.string());
  return is_there;
}

/// AWS's own exports have a `_started` too, and their manifest says that they are whole.
void check_is_finished(const std::string& name, const fs::path& folder) {
  if (fs::exists(folder / started_sign) && !fs::exists(folder / finished_sign) &&
      !fs::exists(folder / "manifest-files.json"))
    fail(errc::invalid_value, concat(name, " is an export that was never finished"));
}

}  // namespace

local_input::local_input(const std::string& name, const client_options& aws,
                         const std::function<void()>& after_part)
    : path_(name == "-" ? "/dev/stdin" : name) {
  if (is_s3_url(name)) download(name, aws, after_part);
  require_local_path(path_);
  if (fs::is_directory(path_)) {
    check_is_finished(name, path_);
  } else if (fs::exists(path_) && !fs::is_regular_file(path_)) {
    if (name != "-" && !fs::is_fifo(path_))
      fail(errc::file_failed, concat(name, " is not a file, a folder or a pipe"));
    copy_pipe();
  }
}

void local_input::copy_pipe() {
  constexpr std::string_view name = "a copy of the input";
  unnamed_copy_.reset(std::tmpfile());
  if (!unnamed_copy_) fail_to_write(name);
  std::ifstream pipe(path_, std::ios::binary);
  std::array<char, 65536> buffer{};
  while (pipe) {
    const auto size = static_cast<std::size_t>(pipe.read(buffer.data(), buffer.size()).gcount());
    write_to(unnamed_copy_.get(), {buffer.data(), size}, name);
  }
  if (std::fflush(unnamed_copy_.get()) != 0) fail_to_write(name);
  path_ = fmt::format("/dev/fd/{}", fileno(unnamed_copy_.get()));
}

void local_input::download(const std::string& url, const client_options& aws,
                           const std::function<void()>& after_part) {
  const s3_location place(url);
  s3_bucket bucket(aws, place.bucket);
  const fs::path root = folder_.emplace().path();
  const std::string prefix = place.prefix();
  path_ = root / "file";
  if (place.key != prefix && download_to(path_, bucket, place.key, after_part)) {
    // Reading one object needs no permission to list.
    if (attempt([&] { return !bucket.list(prefix, 1).empty(); }).value_or(false))
      fail(errc::file_failed, concat(url,
                                     " is both an object and a folder; end it with a slash for the "
                                     "folder, or give the object another name"));
    return;
  }

  path_ = root / "folder";
  for (const std::string& key : bucket.list(prefix, std::numeric_limits<std::size_t>::max())) {
    if (key.ends_with('/')) continue;
    const fs::path inside = key.substr(std::min(prefix.size(), key.size()));
    if (inside.is_absolute() || std::ranges::contains(inside, fs::path("..")))
      fail(errc::file_failed,
           concat(bucket.url_of(key), " has a name that no file in a folder can have"));
    if (!download_to(path_ / inside, bucket, key, after_part))
      fail(errc::file_failed, concat(bucket.url_of(key), " was deleted while it was being read"));
  }
  if (!fs::exists(path_)) fail(errc::file_failed, concat("there is nothing at ", url));
}

}  // namespace monotable::toolkit::support
