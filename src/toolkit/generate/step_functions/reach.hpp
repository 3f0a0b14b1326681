#pragma once

// What state machines can do exactly. Whatever is not listed here, or for JSONPath in
// jsonpath/fields.cpp, is refused.

#include "schema/entity_model.hpp"
#include "toolkit/namespaces.hpp"

namespace monotable::toolkit::generate {

/// Refuses to generate a machine, because it cannot do `what` exactly.
[[noreturn]] void refuse(std::string_view what, std::string_view field = {});

struct jsonata_format {
  enum class reach : std::uint8_t {
    converts,
    /// It takes bytes, which have no known exact spelling in a task. The field must be absent.
    only_while_absent,
    /// It is finer than the milliseconds that Step Functions has.
    too_fine,
  };

  reach can = reach::converts;
  /// From the plain tagged `@value` to the stored one, and back. `@at` names the field in a fault.
  std::string_view to_stored = "@value";
  std::string_view from_stored = "@value";
};

jsonata_format jsonata_for(format form);

bool needs_bytes(const field_spec& field);
bool needs_bytes(const type_spec& type);

/// Each refuses unless a JSONata machine can do it: read the entity's times, make this key for a
/// request, and write all of the entity's keys.
void check_formats(const entity_model& entity);
void check_key_attribute(const attribute_model& attribute);
void check_index_keys_are_writable(const entity_model& entity);

/// For a write, which would have to keep links, or claims that have a condition or a namespace.
void check_has_no_relationships(const entity_model& entity);

}  // namespace monotable::toolkit::generate
