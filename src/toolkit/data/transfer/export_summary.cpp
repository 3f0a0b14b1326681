#include "toolkit/data/transfer/export_summary.hpp"

#include <filesystem>

#include "toolkit/data/transfer/row_source.hpp"
#include "toolkit/support/files/line_reader.hpp"
#include "value/attempt.hpp"
#include "wire/json_document.hpp"
#include "wire/json_writer.hpp"

namespace monotable::toolkit::data {

namespace {

std::optional<std::string> summary_text_of(const std::filesystem::path& path) {
  constexpr std::size_t most_bytes = std::size_t{1024} * 1024;
  if (!std::filesystem::is_directory(path))
    return is_database(path) ? summary_in_database(path) : std::nullopt;
  const std::filesystem::path file = path / export_summary::file_name;
  if (!std::filesystem::exists(file)) return std::nullopt;
  return read_text(file, most_bytes);
}

/// One file of an export may well have been trimmed, so its count of rows says nothing.
export_summary of_folder_around(const std::filesystem::path& given) {
  // Piped input is kept in a file that has no name.
  std::error_code failure;
  std::filesystem::path file = std::filesystem::canonical(given, failure);
  if (failure || !std::filesystem::is_regular_file(file)) return {};
  if (file.extension() == ".gz") file.replace_extension();
  export_summary whole =
      attempt([&file] { return export_summary::read(file.parent_path()); }).value_or({});
  if (!whole.rows.contains(file.stem())) return {};
  whole.rows.clear();
  return whole;
}

}  // namespace

export_summary export_summary::read(const std::string& path) {
  const std::optional<std::string> text = summary_text_of(path);
  if (!text) return of_folder_around(path);
  const auto require_sound = [](bool is_sound) {
    if (!is_sound) fail(errc::invalid_value, concat(file_name, " is damaged"));
  };
  const json_document json(*text);
  require_sound(json["rows"].is_object());
  export_summary summary{.migrations = std::set<std::string>(),
                         .unfinished = std::string(json["unfinished"].text())};
  for (const json_node name : json["migrations"].elements())
    summary.migrations->emplace(name.text());
  for (const auto& [name, checksum] : json["checksums"].members())
    summary.checksums.emplace(name, checksum.text());
  for (const auto& [name, node] : json["rows"].members()) {
    const double count = node.number().value_or(-1);
    require_sound(count >= 0 && count < 1e15);
    summary.rows.emplace(name, static_cast<std::size_t>(count));
  }
  return summary;
}

bool export_summary::is_lost_from(const std::filesystem::path& folder) {
  // Release 0.1 wrote neither file.
  return std::filesystem::exists(folder / "duckdb.sql") &&
         !std::filesystem::exists(folder / file_name);
}

std::string export_summary::json() const {
  json_writer out;
  out.open_object().key("migrations").open_array();
  for (const std::string& name : migrations.value()) out.text(name);
  out.close_array();
  out.key("checksums").open_object();
  for (const auto& [name, checksum] : checksums) out.key(name).text(checksum);
  out.close_object();
  if (!unfinished.empty()) out.key("unfinished").text(unfinished);
  out.key("rows").open_object();
  for (const auto& [name, count] : rows) out.key(name).raw(std::to_string(count));
  return concat(out.close_object().close_object().view(), "\n");
}

}  // namespace monotable::toolkit::data
