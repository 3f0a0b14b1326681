#include "file_table.hpp"

#include "monotable/detail/schema/schema_rules.hpp"
#include "schema/item_reading.hpp"

namespace {

struct row_gatherer final : mt::detail::result_sink {
  void accept(const mt::detail::delivery& found) override {
    if (found.written != nullptr) return;
    std::vector<const mt::detail::field_model*> all;
    all.reserve(found.entity->fields.size());
    for (const auto& field : found.entity->fields) all.push_back(&field);
    if (!found.chosen.empty()) all.assign(found.chosen.begin(), found.chosen.end());
    rows.push_back({found.entity, read_fields(*found.entity, found.stored, all)});
  }

  std::vector<file_table::row> rows;
};

}  // namespace

file_table::file_table(const mt::toolkit::schema_file& schema)
    : client_(mt::detail::start_local({}, {}, MONOTABLE_ENGINE_PATH).value()) {
  const mt::detail::table_spec create{
      schema.home, true, expiry_attribute_of(*schema.home, schema.specs()), {}};
  run(&create);
}

std::vector<file_table::row> file_table::run(mt::detail::command_ref command) {
  row_gatherer gathered;
  used = {};
  if (const auto failure = mt::detail::run(*client_, command, gathered, used))
    mt::detail::fail(*failure);
  count = gathered.count;
  cursor = gathered.cursor;
  return gathered.rows;
}
