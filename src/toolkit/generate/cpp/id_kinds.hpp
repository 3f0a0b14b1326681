#pragma once

#include <string>

#include "toolkit/schema/file/schema_file.hpp"

namespace monotable::toolkit::generate {

/// The words that name the kind of id which a field holds, such as "customer_id". They are the same
/// for all fields that hold one kind, and empty for a field that is no id.
///
/// An id is a string in some entity's primary key. A field holds the same kind if it links to that
/// string, references its entity, or has its name.
std::string id_kind_of(const schema_file& schema, const entity_model& entity,
                       std::string_view field);

}  // namespace monotable::toolkit::generate
