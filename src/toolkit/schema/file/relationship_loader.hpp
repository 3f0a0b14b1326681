#pragma once

#include "toolkit/schema/file/schema_file.hpp"

namespace monotable::toolkit::schema {

/// Checks what the entities declare about each other, and gives them models that know of it.
/// `entries` are the places in the file of all of the schema's entities, in their order.
void relate_entities(schema_file& schema, std::span<const node_reader::entry> entries,
                     problem_list& problems);

/// The schema must have loaded with no fault.
void check_routes_to_children(const schema_file& schema, problem_list& problems);

/// Records where the entities and links break the rules of the table's tenant, if it has one.
void check_tenants(const schema_file& schema, problem_list& problems);

}  // namespace monotable::toolkit::schema
