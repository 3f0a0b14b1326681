#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <optional>
#include <string>

#include "support/checks.hpp"

/// A folder that is removed afterwards.
struct scratch_folder {
  scratch_folder() { std::filesystem::create_directories(folder); }
  ~scratch_folder() { std::filesystem::remove_all(folder); }

  /// Writes a file that can also be run, and returns its path.
  // NOLINTNEXTLINE(modernize-use-nodiscard)
  std::string write(const std::string& name, const std::string& content) const {
    std::ofstream(folder / name) << content;
    std::filesystem::permissions(folder / name, std::filesystem::perms::owner_all);
    return folder / name;
  }

  const std::filesystem::path folder = std::filesystem::temp_directory_path() /
                                       ("monotable-" + mt::generate_id(mt::id_kind::uuid_v4));
};

/// A folder of its own, and environment variables that are put back afterwards.
class scratch_test : public testing::Test, protected scratch_folder {
 protected:
  ~scratch_test() override {
    for (const auto& [name, old] : saved_)
      old ? setenv(name.c_str(), old->c_str(), 1) : unsetenv(name.c_str());
  }

  /// An empty value unsets it.
  void set(const std::string& name, const std::string& content) {
    const char* old = std::getenv(name.c_str());
    saved_.try_emplace(name, old != nullptr ? std::optional<std::string>(old) : std::nullopt);
    content.empty() ? unsetenv(name.c_str()) : setenv(name.c_str(), content.c_str(), 1);
  }

 private:
  std::map<std::string, std::optional<std::string>> saved_;
};
