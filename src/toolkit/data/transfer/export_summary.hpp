#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "toolkit/namespaces.hpp"

namespace monotable::toolkit::data {

/// What an export says of itself, so that an import notices what has happened since.
struct export_summary {
  static constexpr std::string_view file_name = "export.json";
  static constexpr std::string_view view_name = "_export";

  /// From an export's folder or SQLite file. It is empty for anything else.
  static export_summary read(const std::string& path);
  /// Whether the folder is an export that had a summary, and has none now.
  static bool is_lost_from(const std::filesystem::path& folder);
  [[nodiscard]] std::string json() const;

  /// The migrations whose changes the rows have. Nothing if that is not known.
  std::optional<std::set<std::string>> migrations{};
  /// Of those that the table had begun, by name. A migration may be undone, edited and run again.
  std::map<std::string, std::string> checksums{};
  /// The migration that was under way, or empty. The rows have its changes of fields, but may lack
  /// what its code and deletions have yet to do.
  std::string unfinished{};
  /// How many rows each file had, by its name without the extension. A database has none, as it
  /// cannot lose rows by accident.
  std::map<std::string, std::size_t> rows{};
};

}  // namespace monotable::toolkit::data
