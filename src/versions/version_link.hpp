#pragma once

#include <set>
#include <string>

#include "schema/entity_model.hpp"
#include "versions/field_conversion.hpp"
#include "versions/shape_rules.hpp"
#include "versions/version_steps.hpp"

namespace monotable::detail {

/// How an item is to cross a link.
struct crossing_terms {
  /// Of an item that has a field in both its earlier and its later place, the later counts.
  bool prefers_target = false;
  /// A value that cannot be converted is left out, where it would be an error.
  bool skips_faults = false;
  /// Whether new fields are given their values.
  bool fills = true;
  /// Those that are given their values in any case, even where they have one.
  std::span<const field_fill* const> refills{};
  /// Whether dropped fields lose their values.
  bool drops = true;
  /// Whether the result is to be stored, and not only read. A required new field must then get a
  /// value. On the way back, a new field that still has the value that it was given is removed. It
  /// would otherwise go stale, and then count as a value when the migration runs again.
  bool is_for_storing = false;
  /// A program is writing the item, so a value that equals a constant is its own, and stays.
  bool keeps_constants = false;
};

/// What one migration does to one entity: its shapes before and after, and the steps between them.
class version_link {
 public:
  /// It borrows the models. Throws if a step does not fit them.
  version_link(const entity_model& earlier, const entity_model& later, version_steps steps);
  version_link(const version_link&) = delete;
  version_link& operator=(const version_link&) = delete;

  [[nodiscard]] const entity_model& earlier() const { return earlier_; }
  [[nodiscard]] const entity_model& later() const { return later_; }
  [[nodiscard]] const version_steps& steps() const { return steps_; }
  [[nodiscard]] const field_conversion& conversion() const { return conversion_; }
  /// The fields that both shapes have, and those of them whose stored values may change.
  [[nodiscard]] const std::vector<field_pair>& pairs() const { return pairs_; }
  [[nodiscard]] const std::vector<field_pair>& changed() const { return changed_; }
  /// In these two, a field has one name if it gives the same keys on both sides.
  [[nodiscard]] const shape_rules& earlier_rules() const { return earlier_rules_; }
  [[nodiscard]] const shape_rules& later_rules() const { return later_rules_; }

  /// Whether code of one shape would read an item of the other wrongly.
  [[nodiscard]] bool changes_reading() const;
  /// Whether any item may have to be written again.
  [[nodiscard]] bool changes_items() const;
  /// Whether an item may have other parents, or give its parents or children other values.
  [[nodiscard]] bool changes_relationships() const;
  /// Whether a field gets another value in a place where it was before, so that a value that was
  /// read earlier must not be written back.
  [[nodiscard]] bool edits_in_place() const;
  /// Whether this field of the earlier shape keeps its attribute, but not what its values mean.
  [[nodiscard]] bool changes_meaning_in_place(std::string_view field) const;
  /// Whether the field by which items expire is another, or is there on one side only.
  [[nodiscard]] bool changes_expiry() const;
  /// The copies and sequences that only the later shape has. They go when an item goes back, since
  /// nothing would keep them right.
  [[nodiscard]] std::vector<const field_spec*> added_by_parents() const;
  /// Whether an item has the same entry in the index on both sides.
  [[nodiscard]] bool keeps_index(std::string_view name) const;
  /// The attributes that `cross` reads or writes.
  [[nodiscard]] const std::set<std::string>& touched() const { return touched_; }

  /// Converts the fields of an item, whose key-only fields are in their stand-in attributes.
  void cross(item& stored, crossing way, const crossing_terms& terms) const;

 private:
  [[nodiscard]] std::vector<field_pair> find_changed() const;
  [[nodiscard]] std::string later_identity(const field_model& field) const;
  void convert_fields(item& stored, crossing way, const crossing_terms& terms) const;
  [[nodiscard]] value computed(const field_fill& step, const item& before, const item& after) const;
  void unfill(const item& after, item& stored, const crossing_terms& terms) const;
  void fill(const field_fill& step, const item& before, item& stored,
            const crossing_terms& terms) const;

  const entity_model& earlier_;
  const entity_model& later_;
  version_steps steps_;
  field_conversion conversion_;
  std::vector<field_pair> pairs_, changed_;
  shape_rules earlier_rules_, later_rules_;
  std::set<std::string> touched_;
};

/// A field's plain value in an item whose key-only fields are in their stand-in attributes. Null if
/// it has none.
value plain_value_in(const entity_model& entity, const field_model& field, const item& stored);

}  // namespace monotable::detail
