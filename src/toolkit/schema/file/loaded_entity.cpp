#include "toolkit/schema/file/loaded_entity.hpp"

namespace monotable::toolkit::schema {

void loaded_entity::add_fill(problem_list& problems, const yaml_node& at, const fill_spec& fill) {
  if (fill.text.empty()) return;
  problems.check(at, [&] {
    check_room_for_fill(fills.size(), fill.attribute);
    const key_template parsed = template_of(fill);
    for (const key_part& part : parsed.parts) {
      if (!has(field_names, place_named(fields, part.field).field))
        fail(errc::invalid_schema, concat("the entity has no field '", part.field, "'",
                                          suggestion(part.field, field_names)));
      if (fill.use == fill_spec::purpose::composite)
        fields[field_position(fields, part.field)].storage = field_storage::key_only;
    }
    fills.push_back(fill);
    fill_nodes.push_back(&at);
  });
}

}  // namespace monotable::toolkit::schema
