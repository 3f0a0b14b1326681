#pragma once

#include <set>
#include <span>
#include <vector>

#include "monotable/detail/value/function_ref.hpp"
#include "schema/entity_model.hpp"
#include "versions/value_cast.hpp"
#include "versions/version_steps.hpp"

namespace monotable::detail {

/// One field, or one member of a structure, in two shapes.
struct field_pair {
  const field_spec* earlier = nullptr;
  const field_spec* later = nullptr;
  /// Null if no step names it.
  const field_rule* rule = nullptr;

  [[nodiscard]] const field_spec& source(crossing way) const {
    return way == crossing::forward ? *earlier : *later;
  }
  [[nodiscard]] const field_spec& target(crossing way) const { return source(opposite(way)); }
};

/// Matches the fields and members of two shapes, and carries their values from one to the other.
class field_conversion {
 public:
  /// Tells whether a change's `where` holds for the item at hand.
  using item_test = function_ref<bool(const condition&)>;

  /// Throws if a rule names something that its shape lacks. It borrows its arguments. A rule about
  /// a member holds wherever the member's structure is used.
  field_conversion(const entity_model& earlier, const entity_model& later,
                   std::span<const field_rule> rules);

  /// The pairs among the fields of the entities, or the members of two structures. They are matched
  /// by a rule, then by name, and then by where they are stored.
  [[nodiscard]] std::vector<field_pair> pairs_of(std::span<const field_spec> earlier,
                                                 std::span<const field_spec> later) const;

  /// Whether every stored value of the earlier field is one of the later, and means the same.
  [[nodiscard]] bool keeps_values(const field_pair& pair) const;
  /// Whether an item that lacks the field reads as something else in the later shape.
  [[nodiscard]] static bool changes_default(const field_pair& pair);

  /// Moves the values of `pairs` within `holder`, which is an item or a structure's map. If it has
  /// a value in both places, and they differ, this throws unless `prefers_target`.
  void convert_all(std::span<const field_pair> pairs, item& holder, crossing way,
                   bool prefers_target, item_test applies) const;

 private:
  using type_pairs = std::set<std::pair<const type_spec*, const type_spec*>>;
  struct carried;

  [[nodiscard]] bool keeps_values(const field_pair& pair, type_pairs& compared) const;
  [[nodiscard]] bool covers(const type_spec& later, const type_spec& earlier,
                            type_pairs& compared) const;
  [[nodiscard]] std::optional<value> convert_place(const field_pair& pair, const item& holder,
                                                   crossing way, item_test applies) const;
  [[nodiscard]] value convert_stored(const field_pair& pair, const value& stored, crossing way,
                                     item_test applies) const;
  [[nodiscard]] value convert_encrypted(const field_pair& pair, const item& holder,
                                        const value& stored, crossing way, item_test applies) const;
  [[nodiscard]] value convert_plain(const type_spec& from, const type_spec& to, const value& plain,
                                    const carried& how) const;
  [[nodiscard]] value convert_elements(const type_spec& from, const type_spec& to,
                                       const value& plain, const carried& how) const;
  [[nodiscard]] static value convert_scalar(const type_spec& from, const type_spec& to,
                                            const value& plain, const carried& how);

  const table* home_;
  std::vector<field_pair> ruled_;
};

/// The structure that a value of the type is or holds, through any containers. Null if none.
const type_spec* structure_in(const type_spec& type);

/// Whether a stored value could be read in both formats, as two different values.
bool is_ambiguous(const field_spec& old, const field_spec& field);

/// Sets a place that is an attribute or a member of a pack. With no content, it is removed.
void store_at(item& holder, const path& place, std::optional<value> content);

}  // namespace monotable::detail
