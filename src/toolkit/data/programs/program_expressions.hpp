#pragma once

// Conditions and changes, from the objects that a program passes.

#include "schema/entity_model.hpp"
#include "toolkit/data/programs/named_options.hpp"

namespace monotable::toolkit::data {

/// Throws unless it is an ordinary object. `what` names it in the error.
const item& members_in(const value& json, std::string_view what);
/// Unlike a person, a program must spell a field exactly, as it may have checked the name.
const field_model& exact_field(const entity_model& entity, std::string_view name);

/// An object gives each field a value to equal, null to be absent, or a tag such as `gt`.
condition condition_from(const entity_model& entity, const value& json);

/// Takes the options that say what an update changes.
update_expression take_changes(const entity_model& entity, named_options& options);

}  // namespace monotable::toolkit::data
