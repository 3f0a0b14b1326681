#pragma once

// The steps that a migration file can name. Each adds itself to a script, and throws if it does not
// fit the schemas. Entities and fields are always given as on the way up.

#include "toolkit/operate/migrate/script.hpp"

namespace monotable::toolkit::operate {

/// A field, or a member within one, as a step names it: `lines.discount`.
struct named_field {
  std::vector<std::string> names;
  const field_spec* spec = nullptr;

  [[nodiscard]] std::string text() const;
};

/// Throws if the entity has none. A field also goes by the name of its attribute.
named_field field_at(const entity_model& entity, std::string_view text);

/// Asks for the attributes that templates and constants fill.
void rebuild_keys(script& to, entity_pair of);
/// Removes those that only the former entity has.
void rebuild_links(script& to, entity_pair of);
void drop_keys(script& to, entity_pair of);
name_list abandoned_keys(entity_pair of);
/// Asks for the encrypted fields to be under the keyring's current key.
void reencrypt(script& to, entity_pair of);
void change_key(script& to, entity_pair of);
void rename_entity(script& to, entity_pair of);

/// `unless` names attributes in which a later schema keeps the field.
void add_field(script& to, entity_pair of, const field_model& field, const value& plain,
               std::vector<std::string> unless);
void compute_field(script& to, entity_pair of, const field_model& field, std::string_view formula);
void rename_field(script& to, entity_pair of, const named_field& old, const named_field& field,
                  bool prefers_later);
void convert_field(script& to, entity_pair of, const named_field& old, const named_field& field,
                   const value_change& change, bool is_lossy);
/// `old` is a field of the former entity.
void drop_field(script& to, entity_pair of, const field_model& old);
/// Whether anything of the entity is stored where the field, of another entity, is.
bool uses_place_of(const entity_model& entity, const field_spec& field);

void make_unique(script& to, entity_pair of, const field_model& field);
void drop_unique(script& to, entity_pair of, const field_model& old);

void delete_items(script& to, const deletion& chosen);

}  // namespace monotable::toolkit::operate
