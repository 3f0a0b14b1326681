#include "versions/shape_fit.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "value/text.hpp"
#include "value/vectors.hpp"
#include "versions/relationship_fit.hpp"

namespace monotable::detail {
namespace {

// What each kind of difference adds to the distance. A struct and a schema file often differ in
// the range of a number, which must not outweigh anything else.
constexpr std::size_t range_difference = 1;
constexpr std::size_t real_difference = 1000;

class field_comparison {
 public:
  explicit field_comparison(shape_fit& fit) : fit_(fit) {}

  /// Returns the recorded field that each of the program's reads, by the name of the program's.
  std::map<std::string_view, const field_spec*> compare_all(std::span<const field_spec> own,
                                                            std::span<const field_spec> recorded) {
    std::map<std::string_view, const field_spec*> matches;
    std::set<const field_spec*> read;
    const field_spec* unknown = nullptr;
    for (const field_spec& field : own) {
      if (field.storage == field_storage::hidden) continue;
      for (const field_spec& other : recorded) {
        const bool is_same = share_place(field, other);
        if (!is_same && !reads_older_form(field, other)) continue;
        if (is_same || !matches.contains(field.name)) matches[field.name] = &other;
        read.insert(&other);
        fit_.bridges = fit_.bridges || !is_same;
        if (!is_same) fit_.distance += real_difference;
        compare(field, other);
      }
      if (matches.contains(field.name)) continue;
      fit_.distance += real_difference;
      if (field.role == field_role::none) unknown = &field;
    }
    for (const field_spec& other : recorded) {
      if (other.storage == field_storage::hidden || read.contains(&other)) continue;
      fit_.distance += real_difference;
      fit_.has_all_fields = false;
      if (other.role != field_role::none && other.role != field_role::generated)
        refuse(concat("it lacks ", other.name, ", which every write must keep"));
      // One field in place of another may well be a renamed one.
      if (unknown == nullptr) continue;
      if (unknown->name == other.name) {
        refuse(concat("it stores ", other.name, " in another place than the table has it"));
      } else {
        refuse(concat("it has ", unknown->name, " where the table has ", other.name));
      }
    }
    return matches;
  }

  void refuse(std::string reason) {
    if (fit_.obstacle.empty()) fit_.obstacle = std::move(reason);
  }

 private:
  static bool reads_older_form(const field_spec& field, const field_spec& other) {
    return other.storage == field_storage::attribute &&
           (field.alias == other.stored_name || field.upgraded_from.contains(other.stored_name));
  }

  void compare(const field_spec& field, const field_spec& other) {
    const bool was_sound = fit_.obstacle.empty();
    if (field.stored_format != other.stored_format || !compare(*field.type, *other.type)) {
      fit_.distance += real_difference;
      refuse(concat("it stores ", field.name, " with another type or format than the table has"));
    }
    if (field.default_value.get() != other.default_value.get()) {
      fit_.distance += real_difference;
      // A default that code computes may be another each time.
      const bool contradicts = !field.default_value.empty() && !other.default_value.empty() &&
                               !field.default_value.is_computed();
      if (contradicts)
        refuse(concat("it gives ", field.name, " another default than the table has"));
    }
    if (field.optional != other.optional || field.role != other.role)
      fit_.distance += real_difference;
    if (field.role != other.role && other.role != field_role::none &&
        other.role != field_role::generated)
      fit_.has_all_fields = false;
    if (field.is_upgraded && was_sound && !fit_.obstacle.empty()) {
      fit_.obstacle.clear();
      fit_.bridges = true;
    }
  }

  /// False if a value of one would be stored otherwise in the other.
  bool compare(const type_spec& own, const type_spec& recorded) {
    // A structure can hold itself.
    if (!compared_.emplace(&own, &recorded).second) return true;
    if (own.kind != recorded.kind) {
      fit_.distance += real_difference;
      return (is_number(own.kind) && is_number(recorded.kind)) || own.kind == field_kind::any ||
             recorded.kind == field_kind::any;
    }
    if (own.is_variant != recorded.is_variant) return false;
    if (own.least != recorded.least || own.most != recorded.most ||
        own.single_precision != recorded.single_precision)
      fit_.distance += range_difference;
    if (!std::ranges::is_permutation(own.allowed_strings(), recorded.allowed_strings()))
      fit_.distance += real_difference;
    if (own.element != nullptr) return compare(*own.element, *recorded.element);
    compare_all(own.members, recorded.members);
    return true;
  }

  shape_fit& fit_;
  std::set<std::pair<const type_spec*, const type_spec*>> compared_;
};

template <class Texts>
std::size_t count_lacking(const Texts& these, const Texts& among) {
  return static_cast<std::size_t>(std::ranges::count_if(
      these, [&among](const auto& text) { return std::ranges::find(among, text) == among.end(); }));
}

template <class Texts>
std::size_t count_differences(const Texts& left, const Texts& right) {
  return count_lacking(left, right) + count_lacking(right, left);
}

}  // namespace

shape_fit::shape_fit(const entity_model& own, const entity_model& recorded) {
  field_comparison fields(*this);
  const auto matches = fields.compare_all(own.spec.fields, recorded.spec.fields);
  for (const field_model& field : own.fields) {
    if (field.storage != field_storage::hidden && !matches.contains(field.name))
      added.push_back(&field);
  }

  const shape_rules theirs(recorded);
  const shape_rules mine(own, [&matches](const field_model& field) {
    const auto match = matches.find(field.name);
    const bool stands_for_match =
        match != matches.end() && (field.has_older_forms() || field.default_value.is_computed());
    return stored_identity(stands_for_match ? *match->second : field);
  });
  has_all_rules = mine.includes(theirs);
  distance += real_difference * (count_differences(mine.attributes, theirs.attributes) +
                                 count_differences(mine.indexes, theirs.indexes) +
                                 count_differences(mine.claims, theirs.claims));
  distance += real_difference * unrecorded_relationships(own, recorded).size();
  for (const auto& [name, recipe] : mine.indexes) {
    const auto other = theirs.indexes.find(name);
    if (other != theirs.indexes.end() && other->second == recipe) same_indexes.push_back(name);
  }
  for (std::size_t i = 0; i < mine.claims.size(); ++i) {
    if (has(theirs.claims, mine.claims[i])) same_uniques.push_back(&own.uniques[i]);
  }

  if (mine.primary_key != theirs.primary_key) {
    distance += real_difference;
    fields.refuse("it has another primary key than the table has");
  }
  // The table's rules could not read what such a program stores.
  const bool has_values_in_index_keys =
      std::ranges::any_of(own.fields, [](const field_model& field) {
        return field.storage == field_storage::key_only && !field.known_from_key;
      });
  if (!has_all_rules && (bridges || has_values_in_index_keys))
    fields.refuse(
        "it stores fields in other places, and lacks keys or unique fields of the table's");
}

}  // namespace monotable::detail
