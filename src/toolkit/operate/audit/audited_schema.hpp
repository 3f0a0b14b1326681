#pragma once

#include "toolkit/operate/rewrite/rewrite.hpp"
#include "versions/schema_record.hpp"

namespace monotable::toolkit::operate {

/// The entities by which a table is audited. Each is the program's own if that has all that the
/// table's record asks for, and otherwise the record's. Throws `schema_outdated` if a repair would
/// go by an entity that contradicts the record.
std::vector<const entity_model*> entities_to_audit(entity_list own, const schema_record* record,
                                                   bool repairs);

/// The attributes that an entity's items have for the sake of the record.
std::vector<std::string_view> recorded_attributes(const entity_model& entity,
                                                  const schema_record* record);

/// Whether a bookkeeping item is a claim that is kept for the code of an earlier version.
bool is_lingering_claim(const item& stored, const schema_record* record);

}  // namespace monotable::toolkit::operate
