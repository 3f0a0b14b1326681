#pragma once

#include <string>
#include <vector>

#include "toolkit/data/transfer/export_summary.hpp"
#include "toolkit/data/transfer/import.hpp"
#include "toolkit/schema/file/schema_file.hpp"

namespace monotable::toolkit::data {

/// The rows of one entity, or whole items, among those that a path holds.
struct import_part {
  /// What follows the path in a message, such as "/Order.csv". Empty if it is all of the file.
  std::string label;
  import_options options;
};

/// An export's folder, a SQLite file and JSON Lines with `_type` can each hold several entities.
/// With no entity in `whole`, this throws if some of their rows belong to none of the schema's.
std::vector<import_part> parts_of(const schema_file& schema, const import_options& whole);

/// A phrase for each of an export's files, or for that of the entity `only`, that has fewer rows
/// than it was written with. `found` counts the rows of each entity, and whole items under null.
std::vector<std::string> lost_rows(const schema_file& schema, const export_summary& exported,
                                   const entity_model* only,
                                   const std::map<const entity_model*, std::size_t>& found);

}  // namespace monotable::toolkit::data
