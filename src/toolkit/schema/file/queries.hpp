#pragma once

// The queries that a schema's keys allow.

#include "toolkit/schema/file/schema_file.hpp"

namespace monotable::toolkit::schema {

/// The fields that a query of `index` takes, in order.
std::vector<std::string> query_fields(const entity_model& entity, std::string_view index);

/// An empty name for the table, and then the name of each index.
name_list places_of(const table& home);

/// Throws, with the queries that the keys allow, if none serves the pattern.
pattern_route route_for_pattern(const access_pattern& pattern);
/// Which fields each of the entity's keys takes, in words. `index_lead` goes before an index's
/// name.
std::string describe_queries(const entity_model& entity, std::string_view index_lead = "");

}  // namespace monotable::toolkit::schema
