#include "toolkit/support/files/files.hpp"

#include <unistd.h>

#include <array>
#include <cerrno>
#include <deque>
#include <filesystem>
#include <system_error>

#include <sys/stat.h>
#include "monotable/ids.hpp"
#include "toolkit/support/text/names.hpp"

namespace monotable::toolkit::support {
namespace {

namespace fs = std::filesystem;

/// Text under a hidden name beside its destination, which is removed unless it is published. A
/// device or a pipe cannot be replaced, so it has no hidden name and is written to directly.
class unfinished_file {
 public:
  explicit unfinished_file(const std::string& path) : name_(path), existing_(fs::status(path)) {
    if (fs::exists(existing_) && !fs::is_regular_file(existing_)) return;
    destination_ = fs::weakly_canonical(path);
    hidden_ = destination_.parent_path() / (".unfinished-" + generate_id(id_kind::ulid));
  }
  unfinished_file(const unfinished_file&) = delete;
  unfinished_file& operator=(const unfinished_file&) = delete;
  ~unfinished_file() {
    std::error_code ignored;
    fs::remove(hidden_, ignored);
  }

  void write(std::string_view text) const {
    const file_handle file = open_to_write(hidden_.empty() ? name_ : hidden_.string(), "we", name_);
    if (fs::is_regular_file(existing_)) fs::permissions(hidden_, existing_.permissions());
    write_to(file.get(), text, name_);
    if (std::fflush(file.get()) != 0) fail_to_write(name_);
    if (!hidden_.empty()) sync_to_disk(file.get(), name_);
  }

  void publish() const {
    if (!hidden_.empty() && std::rename(hidden_.c_str(), destination_.c_str()) != 0)
      fail_to_write(name_);
  }

 private:
  std::string name_;
  fs::file_status existing_;
  fs::path destination_, hidden_;
};

}  // namespace

void require_local_path(std::string_view path) {
  if (path.starts_with("s3:") && !path.starts_with("s3://"))
    fail(errc::invalid_command, concat(path, " is no place in S3, which starts with s3://"));
  const std::size_t scheme_end = path.find("://");
  if (scheme_end == std::string_view::npos) return;
  if (path.substr(0, scheme_end).contains('/')) return;
  fail(errc::invalid_command, concat(path,
                                     " is a URL; give a local path. Only export, import and watch "
                                     "--into take one, which starts with s3://"));
}

temporary_folder::temporary_folder() {
  std::string name = fs::temp_directory_path() / "monotable-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) fail_to_write(name);
  path_ = name;
}

temporary_folder::~temporary_folder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

void fail_to_write(std::string_view name) {
  fail(errc::file_failed,
       concat("cannot write ", name, ": ", std::generic_category().message(errno)));
}

file_handle open_to_write(const std::string& path, const char* mode, std::string_view name) {
  file_handle file(std::fopen(path.c_str(), mode));
  if (!file) fail_to_write(name);
  return file;
}

void write_to(std::FILE* file, std::string_view text, std::string_view name) {
  if (std::fwrite(text.data(), 1, text.size(), file) != text.size()) fail_to_write(name);
}

void sync_to_disk(std::FILE* file, std::string_view name) {
  if (std::fflush(file) != 0 || fsync(fileno(file)) != 0) fail_to_write(name);
}

void write_files(std::span<const text_file> files) {
  std::deque<unfinished_file> unfinished;
  for (const auto& [path, text] : files) unfinished.emplace_back(path).write(text);
  for (const unfinished_file& file : unfinished) file.publish();
}

void write_file(const std::string& path, std::string_view text) {
  write_files(std::array{text_file{path, std::string(text)}});
}

void make_new_files_private() { umask(S_IRWXG | S_IRWXO); }

}  // namespace monotable::toolkit::support
