#include "toolkit/data/transfer/export_summary.hpp"

#include <filesystem>

#include "toolkit/data/transfer/row_source.hpp"
#include "toolkit/support/files/line_reader.hpp"
#include "wire/json_document.hpp"
#include "wire/json_writer.hpp"

namespace monotable::toolkit::data {

export_summary export_summary::read(const std::string& path) {
  constexpr std::size_t most_bytes = std::size_t{1024} * 1024;
  if (!std::filesystem::is_directory(path))
    return {is_database(path) ? migrations_in_database(path) : std::nullopt};
  const std::filesystem::path file = std::filesystem::path(path) / file_name;
  if (!std::filesystem::exists(file)) return {};

  const auto count_in = [](const json_node& node) {
    const double count = node.number().value_or(-1);
    if (count < 0 || count > 1e15) fail(errc::invalid_value, concat(file_name, " is damaged"));
    return static_cast<std::size_t>(count);
  };
  const json_document json(read_text(file, most_bytes));
  export_summary summary{count_in(json["migrations"])};
  for (const auto& [name, count] : json["rows"].members())
    summary.rows.emplace(name, count_in(count));
  return summary;
}

std::string export_summary::json() const {
  json_writer out;
  out.open_object().key("migrations").raw(std::to_string(migrations.value()));
  out.key("rows").open_object();
  for (const auto& [name, count] : rows) out.key(name).raw(std::to_string(count));
  return concat(out.close_object().close_object().view(), "\n");
}

}  // namespace monotable::toolkit::data
