#pragma once

#include "toolkit/schema/file/schema_file.hpp"

namespace monotable::toolkit::schema {

/// Adds the pattern to the schema, or records its faults. `entity_names` has those entities too
/// that did not load.
void load_pattern(schema_file& schema, const name_list& entity_names, node_reader& in,
                  const node_reader::entry& entry);

}  // namespace monotable::toolkit::schema
