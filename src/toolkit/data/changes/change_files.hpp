#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "toolkit/data/changes/change_store.hpp"
#include "toolkit/data/changes/watch_lock.hpp"

namespace monotable::toolkit::data {

/// Whether the file has a last line with no newline, to which a further line would be joined.
bool has_open_line(const std::filesystem::path& path);

/// Files of JSON Lines in one folder, which grow from run to run. The folder has one writer at a
/// time. Each method throws `file_failed`.
class change_files final : public change_store {
 public:
  change_files(const std::filesystem::path& folder, const std::vector<std::string>& names);

  change_files(const change_files&) = delete;
  change_files& operator=(const change_files&) = delete;
  /// Leaves no half line, even if the disk is full.
  ~change_files() override;

  /// Lets only their owner read the files, both those that are there and those to come.
  void make_private() const;
  /// Whether `path` names one of the files.
  [[nodiscard]] bool includes(const std::filesystem::path& path) const;
  void append(std::size_t file, std::string_view line) override;
  /// Puts every line so far safely on the disk. A file that was moved away is begun again.
  void sync() override;

 private:
  struct entry {
    std::filesystem::path path;
    std::string unwritten{};
  };

  watch_lock lock_;
  std::vector<entry> files_;
};

}  // namespace monotable::toolkit::data
