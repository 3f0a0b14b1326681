#include "toolkit/data/transfer/import_survey.hpp"

#include <algorithm>

#include "monotable/detail/value/value_helpers.hpp"
#include "schema/encryption.hpp"
#include "schema/item_reading.hpp"
#include "schema/related_entities.hpp"
#include "wire/json_document.hpp"

namespace monotable::toolkit::data {
namespace {

bool has_other_items(const entity_model& entity) {
  return !entity.uniques.empty() || entity.is_related();
}

bool changes_meaning(const entity_version& version) {
  if (!version.link) return false;
  return std::ranges::any_of(version.link->changed(), [&version](const field_pair& pair) {
    return version.link->changes_meaning_in_place(pair.earlier->name);
  });
}

}  // namespace

void import_survey::add(const item& whole, write_origin origin) {
  const value_reader stored(whole);
  const entity_model* own = record_ && !is_remnant(stored) ? add_by_record(stored) : nullptr;
  for (const entity_model* entity : schema_.entities) {
    if (!belongs_to(*entity, stored)) continue;
    if (has_other_items(*entity)) needs_audit = true;
    if (!record_ && mark_of(stored).empty()) own = entity;
  }
  if (own == nullptr) return;
  if (origin == write_origin::file) {
    has_whole_items = true;
  } else {
    has_unmatched_items = true;
  }
  for (const field_model* field : own->encrypted) {
    const value* held = find(whole, field->stored_name);
    const bool goes_back_as_it_was =
        origin != write_origin::file && held != nullptr && held->type() == value_type::binary;
    if (!goes_back_as_it_was && check_ciphertext(own->home(), whole, *field))
      has_ciphertexts = true;
  }
}

const entity_model* import_survey::add_by_record(const value_reader& stored) {
  const version_tree& tree = *record_->tree();
  for (const lineage& entity : tree.lineages()) {
    const entity_version* version = entity.version_of(stored);
    if (version == nullptr) continue;
    const entity_version& current = tree.at(entity, record_->head().current);
    if (has_other_items(current.model()) || version->mark != current.mark) needs_audit = true;
    if (std::ranges::contains(current.model().fields, field_upkeep::counter, &field_model::upkeep))
      has_counters = true;
    const auto changes_reading = [](const version_link& link) { return link.changes_reading(); };
    if (mark_of(stored).empty() && any_link_between(*version, current, changes_reading))
      ++taken_for_older;
    if (seen_.insert(&entity).second && std::ranges::any_of(entity.versions, changes_meaning))
      has_changed_meaning = true;
    return &version->model();
  }
  if (!mark_of(stored).empty()) {
    fail(errc::invalid_value,
         "it is marked as of a schema version that this table does not have; export it again with "
         "a schema file that has its entity");
  }
  return nullptr;
}

bool import_survey::may_repeat_numbers(const schema_record& record) const {
  if (has_unguarded_numbers_) return true;
  // A row can also give a number in `_stored`, or in a field that only the table takes for one.
  for (const auto& [entity, has_others] : has_undeclared_attributes_) {
    const entity_binding* binding = record.binding_of(*entity);
    if (binding == nullptr) continue;
    for (const field_model& field : binding->target().model().fields) {
      if (field.upkeep != field_upkeep::sequence) continue;
      const field_model* own = entity->field_stored_as(field.stored_name);
      if (has_others || (own != nullptr && !own->is_kept())) return true;
    }
  }
  return false;
}

void import_survey::add(const value_record& row) {
  const bool has_others = row.stored_forms.contains("others");
  has_undeclared_attributes_[&row.entity()] |= has_others;
  if (has_others && !has_undeclared_expiry && row.entity().expiry == nullptr &&
      !expiry_attribute_.empty())
    has_undeclared_expiry = bool{json_document(row.stored_forms)["others"][expiry_attribute_]["N"]};
  for (const link_model& link : row.entity().links) {
    for (const field_model* number : link.sequences) {
      if (has_unguarded_numbers_ || !row.has(number->position) ||
          row.fields[number->position] == value(0))
        continue;
      has_unguarded_numbers_ = !key_guards_number(row.entity(), link, *number);
    }
  }
}

bool import_survey::key_guards_number(const entity_model& entity, const link_model& link,
                                      const field_model& number) const {
  const auto tells_number = [&](const field_model* part) {
    return part == &number || has(link.by, part);
  };
  if (!number.in_primary_key || !std::ranges::all_of(entity.key_fields, tells_number)) return false;
  const auto shares_counter = [&](const field_model* other) {
    return other != &number && names_followed_by(*other).field == names_followed_by(number).field;
  };
  return std::ranges::none_of(schema_.entities, [&](const entity_model* child) {
    return std::ranges::any_of(child->links, [&](const link_model& other) {
      return other.spec->to == link.spec->to &&
             std::ranges::any_of(other.sequences, shares_counter);
    });
  });
}

}  // namespace monotable::toolkit::data
