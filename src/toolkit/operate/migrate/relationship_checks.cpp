#include "toolkit/operate/migrate/relationship_checks.hpp"

#include <algorithm>
#include <map>

#include "value/text.hpp"
#include "versions/relationship_fit.hpp"
#include "versions/version_link.hpp"

namespace monotable::toolkit::operate {
namespace {

/// What a migration does to one field.
struct field_fate {
  const entity_model* entity;
  const field_spec *earlier, *later;
  /// Each change of its meaning: a factor, and values that are replaced.
  std::vector<std::pair<std::optional<decimal>, std::map<std::string, std::string>>> changes{};
};

std::vector<field_fate> fates_in(const std::vector<entity_change>& changes) {
  std::vector<field_fate> fates;
  for (const entity_change& change : changes) {
    const version_link link(*change.of.former, *change.of.entity, change.steps);
    for (const field_pair& pair : link.pairs()) {
      field_fate& fate = fates.emplace_back(change.of.entity, pair.earlier, pair.later);
      if (pair.rule == nullptr) continue;
      for (const value_change& one : pair.rule->changes) {
        if (one.alters()) fate.changes.emplace_back(one.factor, one.replacements);
      }
    }
  }
  return fates;
}

/// `migrate plan` refuses the same, but a migration can also be written by hand.
void check_renames(const std::vector<entity_change>& changes,
                   const std::vector<field_fate>& fates) {
  const auto is_renamed = [](const field_fate& one) {
    return one.earlier->name != one.later->name;
  };
  if (std::ranges::none_of(fates, is_renamed)) return;
  for (const entity_change& change : changes) {
    change.of.check_parents_stay([&](const field_model& field) {
      const auto fate = std::ranges::find(fates, &change.of.former->spec.fields[field.position],
                                          &field_fate::earlier);
      return std::string(fate != fates.end() ? fate->later->name : field.name);
    });
  }
}

/// A copy or sum takes on its source's new meaning. Old code gets it back in the old meaning only
/// if the migration converts it alike.
void check_follows_source(const field_fate& kept, const std::vector<field_fate>& fates) {
  const field_spec& field = *kept.later;
  if (field.upkeep != kept.earlier->upkeep ||
      (!field.is_tally() && field.upkeep != field_upkeep::copy))
    return;
  const followed_names names = names_followed_by(field);
  const entity_spec& entity = kept.entity->spec;
  const std::string_view holder =
      field.is_tally() ? names.entity : entity.links[link_position(entity, names.link)].to;
  const auto source = std::ranges::find_if(fates, [&](const field_fate& one) {
    return one.entity->spec.name == holder && one.later->name == names.field;
  });
  if (source == fates.end() ? kept.changes.empty() : kept.changes == source->changes) return;
  fail(errc::invalid_schema,
       concat(entity.name, ".", field.name, " follows ", field.follows,
              ", and only one of the two is converted, so old code would misread it. Give both "
              "the same convert_field, or drop it and add a new field"));
}

/// The parent's ledger has a plain hash of what is copied, until its first write after the last
/// copy has gone.
void check_copies_spare_secrets(const field_fate& one) {
  if ((one.earlier->is_copied && one.later->is_encrypted()) ||
      (one.earlier->is_encrypted() && one.later->is_copied)) {
    fail(errc::invalid_schema,
         concat(one.entity->spec.name, ".", one.later->name,
                " is encrypted in one schema and copied in the other, which would leave traces of "
                "it in the table. Change the copies in a migration of their own"));
  }
}

}  // namespace

void check_relationships_hold(const script& steps) {
  const std::vector<entity_change> changes = steps.all_changes();
  const auto is_related = [](const entity_change& change) {
    return change.of.former->is_related() || change.of.entity->is_related();
  };
  if (std::ranges::none_of(changes, is_related)) return;
  const std::vector<field_fate> fates = fates_in(changes);
  check_renames(changes, fates);
  for (const field_fate& one : fates) {
    check_follows_source(one, fates);
    check_copies_spare_secrets(one);
  }
}

void add_counter_losses(script& steps, const version_tree& tree, version_span versions) {
  const bool is_up = steps.way == direction::up;
  const table_version table{&tree, is_up ? versions.after : versions.before};
  for (const lineage& entity : tree.lineages()) {
    const entity_version& from = tree.at(entity, is_up ? versions.before : versions.after);
    const entity_version& to = table.at(entity);
    for (const field_model& field : to.model().fields) {
      if (field.upkeep != field_upkeep::sequence ||
          numbers_in(table, from, to, field) != earlier_numbers::taken_over ||
          field_across(to, from, field)->upkeep != field_upkeep::sequence)
        continue;
      steps.losses.push_back(
          concat("number ", to.model().spec.name, ".", field.name,
                 " by another counter, which may give the numbers of erased items again"));
    }
  }
}

void add_relationship_losses(script& steps, bool turns_back) {
  const bool is_up = steps.way == direction::up;
  for (const entity_change& change : steps.all_changes()) {
    if (!change.of.former->is_related() && !change.of.entity->is_related()) continue;
    const version_link link(*change.of.former, *change.of.entity, change.steps);
    for (const field_spec* field : link.added_by_parents()) {
      if (!is_up && field->upkeep == field_upkeep::sequence)
        steps.losses.push_back(
            concat("delete the numbers in ", change.of.entity->spec.name, ".", field->name));
    }
    for (const field_pair& pair : link.pairs()) {
      const field_spec& source = is_up ? *pair.earlier : *pair.later;
      const field_spec& target = is_up ? *pair.later : *pair.earlier;
      const std::string name = concat(change.of.entity->spec.name, ".", target.name);
      if (target.is_tally() && !source.is_tally())
        steps.losses.push_back(
            concat("add up ", name,
                   " afresh from 0, so that old code reads only a part until the migration ends"));
      if (!is_up && target.upkeep == field_upkeep::copy && source.upkeep != field_upkeep::copy)
        steps.losses.push_back(concat("overwrite ", name, " with its parent's value"));
      if (turns_back && source.is_tally() && !target.is_tally())
        steps.losses.push_back(concat(
            "leave ", name, " added up only in part; to keep it exact, finish with `migrate ",
            is_up ? "down" : "up", "` first"));
    }
  }
}

}  // namespace monotable::toolkit::operate
