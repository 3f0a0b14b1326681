#include "toolkit/data/changes/change_files.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <iterator>

#include "toolkit/support/files/files.hpp"
#include "wire/json_document.hpp"

namespace monotable::toolkit::data {
namespace {

namespace fs = std::filesystem;

/// Whether the text starts as a change's line does, as far as it goes.
bool starts_as_change(std::string_view text) {
  constexpr std::string_view opening = R"({"change":")";
  return opening.starts_with(text.substr(0, opening.size()));
}

/// A run that died may have left half a line. Its record comes again, since no checkpoint passed
/// it. Any other last line is somebody's data, and stays. Returns false if the cut fails.
bool drop_torn_line(const fs::path& path) {
  if (!has_open_line(path)) return true;
  std::ifstream file(path, std::ios::binary | std::ios::ate);
  // A change has at most two images of 400 KB, in which an escaped byte takes six.
  constexpr std::streamoff longest_line = 16'000'000;
  const std::streamoff tail_start = std::max<std::streamoff>(file.tellg() - longest_line, 0);
  const std::string tail(std::istreambuf_iterator<char>(file.seekg(tail_start)), {});
  const std::size_t newline = tail.rfind('\n');
  const std::size_t kept = newline == std::string::npos ? 0 : newline + 1;
  const std::string line = tail.substr(kept);
  const bool is_ours = starts_as_change(line) || (line.starts_with('{') && starts_as_change(tail));
  if (line.empty() || !is_ours || detail::json_document(line).root()) return true;
  return truncate(path.c_str(), tail_start + static_cast<std::streamoff>(kept)) == 0;
}

fs::path made_folder(const fs::path& folder) {
  fs::create_directories(folder);
  return folder;
}

void sync_folder(const fs::path& folder) {
  const file_handle opened(std::fopen(folder.c_str(), "re"));
  // Some file systems cannot sync a folder, and say EINVAL.
  if (!opened || (fsync(fileno(opened.get())) != 0 && errno != EINVAL))
    fail_to_write(folder.string());
}

/// Returns false if the file was moved or deleted meanwhile.
bool append_and_sync(const fs::path& path, std::string_view lines) {
  const bool needs_newline = has_open_line(path);
  const std::string& name = path.native();
  const file_handle file = open_to_write(name, "abe", name);
  const bool is_new = std::ftell(file.get()) == 0;
  if (needs_newline) write_to(file.get(), "\n", name);
  write_to(file.get(), lines, name);
  sync_to_disk(file.get(), name);
  if (is_new) sync_folder(path.parent_path());
  return is_still_named(file.get(), path);
}

}  // namespace

bool has_open_line(const fs::path& path) {
  if (std::error_code unknown; !fs::is_regular_file(path, unknown)) return false;
  std::ifstream file(path, std::ios::binary);
  char last = '\n';
  file.seekg(-1, std::ios::end).get(last);
  return last != '\n';
}

change_files::change_files(const fs::path& folder, const std::vector<std::string>& names)
    : lock_(made_folder(folder) / ".watch.lock", folder.string()) {
  for (const std::string& name : names) {
    files_.push_back({folder / (name + ".jsonl")});
    if (!drop_torn_line(files_.back().path)) fail_to_write(files_.back().path.string());
  }
}

change_files::~change_files() {
  for (const entry& file : files_) drop_torn_line(file.path);
}

void change_files::make_private() const {
  make_new_files_private();
  for (const entry& file : files_) {
    if (fs::is_regular_file(file.path))
      fs::permissions(file.path, fs::perms::group_all | fs::perms::others_all,
                      fs::perm_options::remove);
  }
}

bool change_files::includes(const fs::path& path) const {
  const fs::path wanted = fs::weakly_canonical(fs::absolute(path));
  return std::ranges::any_of(
      files_, [&wanted](const entry& file) { return fs::weakly_canonical(file.path) == wanted; });
}

void change_files::append(std::size_t file, std::string_view line) {
  files_.at(file).unwritten += line;
}

void change_files::sync() {
  for (entry& file : files_) {
    if (file.unwritten.empty()) continue;
    // Whoever moved the file away may have read it before these lines came.
    bool is_in_place = false;
    while (!is_in_place) is_in_place = append_and_sync(file.path, file.unwritten);
    file.unwritten.clear();
  }
}

}  // namespace monotable::toolkit::data
