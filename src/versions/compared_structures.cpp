#include "versions/compared_structures.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "expression/inspect.hpp"
#include "schema/field_expressions.hpp"
#include "versions/field_conversion.hpp"

namespace monotable::detail {
namespace {

bool has_more_unseen(const type_spec& recorded, const type_spec& own,
                     std::set<const type_spec*>& seen) {
  const type_spec* theirs = structure_in(recorded);
  const type_spec* mine = structure_in(own);
  // A structure can hold itself.
  if (theirs == nullptr || mine == nullptr || !seen.insert(theirs).second) return false;
  return theirs->members.size() > mine->members.size() ||
         std::ranges::any_of(mine->members, [&](const field_spec& member) {
           const auto same =
               std::ranges::find(theirs->members, member.stored_name, &field_spec::stored_name);
           return same != theirs->members.end() && has_more_unseen(*same->type, *member.type, seen);
         });
}

}  // namespace

std::vector<const field_model*> compared_structures(const entity_model& entity,
                                                    const condition& test) {
  std::vector<const field_model*> fields;
  map_tests(test, [&](const condition& one) {
    using enum condition::kind;
    if (!std::ranges::contains(std::array{equal, not_equal, in, contains}, one.type())) return one;
    for (const operand& term : one.operands()) {
      if (term.type() != operand::kind::path || term.place().root() == no_attribute) continue;
      const resolved_path place = resolve_path(entity, term.place());
      if (place.type != nullptr && structure_in(*place.type) != nullptr)
        fields.push_back(place.field);
    }
    return one;
  });
  return fields;
}

bool has_more_members(const type_spec& recorded, const type_spec& own) {
  std::set<const type_spec*> seen;
  return has_more_unseen(recorded, own, seen);
}

}  // namespace monotable::detail
