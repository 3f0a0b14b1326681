#include "toolkit/operate/migrate/record_draft.hpp"

#include <algorithm>

#include "schema/item_reading.hpp"
#include "toolkit/operate/migrate/shared_layouts.hpp"
#include "toolkit/operate/migrate/withdrawn_versions.hpp"
#include "toolkit/support/text/names.hpp"
#include "value/vectors.hpp"
#include "versions/formula.hpp"
#include "versions/shape_fit.hpp"
#include "versions/stored_words.hpp"

namespace monotable::toolkit::operate {
namespace {

using version_set = std::set<std::size_t>;

const field_spec* field_in_place(const entity_version& version, const path& place) {
  for (const field_spec& field : version.model().spec.fields) {
    if (field.has_attribute() && place_of(field).to_string() == place.to_string()) return &field;
  }
  return nullptr;
}

/// Adds the version, and the earlier ones that have the field under any name.
void retire_holders(const entity_version& version, const field_spec& field, version_set& retired) {
  retired.insert(version.number);
  if (!version.link || version.is_reversed) return;
  const std::vector<field_pair>& pairs = version.link->pairs();
  const auto pair = std::ranges::find(pairs, &field, &field_pair::later);
  if (pair != pairs.end()) retire_holders(*version.parent, *pair->earlier, retired);
}

/// Whether a field that a later version has moved to another place lay at this one.
bool was_vacated(const entity_version& latest, const field_spec& field) {
  for (const entity_version* version = &latest; version->link; version = version->parent) {
    for (const field_pair& pair : version->link->changed()) {
      if (share_place(*pair.earlier, field) && !share_place(*pair.later, field)) return true;
    }
  }
  return false;
}

/// The versions whose code cannot go on after the link.
version_set retired_by(const version_link& link, const lineage& entity,
                       const entity_version& parent) {
  version_set retired;
  const version_steps& steps = link.steps();
  // Code that still takes a field for the expiry would overwrite live items as expired ones.
  const bool ends_expiry = link.changes_expiry() && link.earlier().expiry != nullptr;
  const bool retires_all = steps.moves_items || steps.is_opaque || ends_expiry ||
                           std::ranges::any_of(steps.rules, &field_rule::is_lossy);
  const auto is_kept = [&link](const path& place) {
    return std::ranges::any_of(link.pairs(), [&place](const field_pair& pair) {
      return place_of(*pair.earlier).to_string() == place.to_string();
    });
  };
  for (const entity_version& version : entity.versions) {
    if (retires_all) retired.insert(version.number);
    for (const path& place : steps.dropped) {
      const field_spec* field = field_in_place(version, place);
      if (field != nullptr && !is_kept(place) && !was_vacated(parent, *field))
        retire_holders(version, *field, retired);
    }
    // Old code would take a new field for one of its own that lay in the same place.
    for (const field_spec& field : link.later().spec.fields) {
      const field_spec* old = field_in_place(version, place_of(field));
      if (old == nullptr || field_in_place(parent, place_of(field)) != nullptr) continue;
      const bool is_way_back = std::ranges::any_of(
          link.changed(), [&field](const field_pair& pair) { return pair.later == &field; });
      if (!is_way_back && (was_vacated(parent, field) || old->kind != field.kind))
        retire_holders(version, *old, retired);
    }
  }
  return retired;
}

bool changes_meaning_of(const version_link& link, const field_model& later) {
  return std::ranges::any_of(link.changed(), [&later](const field_pair& pair) {
    return pair.later->name == later.name && pair.rule != nullptr &&
           std::ranges::any_of(pair.rule->changes, &value_change::alters);
  });
}

/// Old code would read a sum of converted values as one of the old ones.
void check_sums_keep_meaning(const version_link& link) {
  for (const link_model& one : link.later().links) {
    for (const tally_model& tally : one.tallies) {
      const auto had_it = [&tally](const link_model& earlier) {
        return std::ranges::contains(earlier.tallies, tally.attribute, &tally_model::attribute);
      };
      require(tally.summed == nullptr || !changes_meaning_of(link, *tally.summed) ||
                  std::ranges::none_of(link.earlier().links, had_it),
              tally.attribute,
              "this sum is of a field that the migration converts, so it needs a new name too");
    }
  }
}

/// An earlier version whose code would pass for that of the link's later shape, although fields
/// have been moved or converted since. Null if there is none.
const entity_version* look_alike(const version_link& link, const entity_version& parent) {
  if (link.changed().empty()) return nullptr;
  for (const entity_version* version = parent.parent; version != nullptr;
       version = version->parent) {
    if (shape_fit(version->model(), link.later()).distance == 0 &&
        shape_fit(version->model(), parent.model()).distance > 0)
      return version;
  }
  return nullptr;
}

}  // namespace

std::vector<std::string> plain_text_hazards(const version_link& link, crossing way) {
  const entity_model& target = way == crossing::forward ? link.later() : link.earlier();
  std::vector<std::string> hazards;
  const auto add = [&](std::string_view field) {
    add_once(hazards,
             concat("store in plain text what was encrypted, in ", target.spec.name, ".", field));
  };
  for (const field_pair& pair : link.pairs()) {
    if (pair.source(way).is_encrypted() && !pair.target(way).is_encrypted())
      add(pair.target(way).name);
  }
  if (way == crossing::backward) return hazards;
  for (const field_fill& fill : link.steps().fills) {
    if (target.field(fill.field).is_encrypted()) continue;
    for_each_input(fill.formula, [&](const formula_input& input) {
      if ((input.is_earlier ? link.earlier() : target).field(input.field).is_encrypted())
        add(fill.field);
    });
  }
  return hazards;
}

bool only_adds(const entity_model& earlier, const entity_model& later) {
  const version_link link(earlier, later, {});
  const auto is_stored = [](const field_model& field) {
    return field.storage != field_storage::hidden;
  };
  const auto changes_only_default = [&link](const field_pair& pair) {
    return share_place(*pair.earlier, *pair.later) && link.conversion().keeps_values(pair);
  };
  return is_same_entity(earlier, later) &&
         std::cmp_equal(link.pairs().size(), std::ranges::count_if(earlier.fields, is_stored)) &&
         std::ranges::all_of(link.changed(), changes_only_default) &&
         link.later_rules().includes(link.earlier_rules()) &&
         std::ranges::includes(relationship_terms(later), relationship_terms(earlier));
}

record_draft::record_draft(std::shared_ptr<const version_tree> stored, std::string_view table_name)
    : table_name_(table_name), tree_(std::move(stored)) {
  if (!tree_) tree_ = std::make_shared<version_tree>(std::vector<value>(), table_name_);
}

const entity_version* record_draft::find(const entity_model& entity, std::size_t version) const {
  const lineage* found = tree_->lineage_of(entity, version);
  if (found == nullptr || tree_->at(*found, version).has_ended()) return nullptr;
  return &tree_->at(*found, version);
}

std::optional<item> record_draft::describe(const version_entry& entry, const lineage& entity,
                                           std::size_t parent) {
  const entity_version& earlier = tree_->at(entity, parent);
  const value shape = describe_shape(*entry.entity);
  const value steps = describe_steps(entry.steps);
  if (steps == item() && !entry.ends && !earlier.has_ended() &&
      shape == describe_shape(earlier.model()))
    return std::nullopt;

  const version_link link(entry.is_reversed ? *entry.entity : earlier.model(),
                          entry.is_reversed ? earlier.model() : *entry.entity, entry.steps);
  require(entry.steps.moves_items || earlier.has_ended() ||
              link.earlier_rules().primary_key == link.later_rules().primary_key,
          entry.entity->spec.name,
          "the migration changes the entity's primary key, or a value in it, which needs a "
          "change_key step");
  require(!entry.steps.moves_items ||
              (earlier.model().spec.inbound.empty() && entry.entity->spec.inbound.empty()),
          entry.entity->spec.name,
          "a parent cannot get another primary key while its children name it by that; remove the "
          "links to it first, and add them again afterwards");
  check_sums_keep_meaning(link);
  version_set retired;
  if (!entry.is_reversed) {
    check_is_safe_to_repeat(link, earlier);
    const withdrawal_conflicts conflicts = conflicts_with_withdrawn(link, entity, earlier);
    retired = retired_by(link, entity, earlier);
    retired.insert_range(conflicts.retired);
    hazards.append_range(conflicts.hazards);
    hazards.append_range(lasting_hazards(link));
    hazards.append_range(plain_text_hazards(link, crossing::forward));
  }
  const std::size_t number = count() + 1;
  const bool changes_items =
      link.changes_items() ||
      (entry.is_reversed && !link.later_rules().includes(link.earlier_rules()));
  const bool has_changed_fields = marks_changed_fields(earlier.mark) || link.changes_reading();

  if (entry.ends) {
    for (const entity_version& version : entity.versions) retired.insert(version.number);
  }
  std::vector<std::string> names;
  for (const std::size_t one : retired) {
    const auto version = std::ranges::find(entity.versions, one, &entity_version::number);
    // Code that has the new shape already is of the new version.
    if (entry.ends || shape_fit(version->model(), *entry.entity).distance > 0)
      names.push_back(std::to_string(one));
  }
  if (!names.empty()) {
    retirements.push_back(concat("retire ", names.size() > 1 ? "versions " : "version ",
                                 join(names), " of ", entry.former->spec.name,
                                 ", so that code built for that gets schema_outdated"));
  }
  if (entry.ends) retired.insert(number);
  if (const entity_version* twin = entry.is_reversed ? nullptr : look_alike(link, earlier)) {
    hazards.push_back(concat("give ", entry.entity->spec.name, " the shape of version ",
                             std::to_string(twin->number),
                             " again, which is right only if no code of that version is left"));
  }

  item described = without_blanks(
      {{"id", entity.id},
       {"shape", shape},
       {"mark", changes_items ? make_mark(number, has_changed_fields) : earlier.mark},
       {"reversed", entry.is_reversed},
       {"retires", list(retired.begin(), retired.end())}});
  described.emplace("steps", steps);
  return described;
}

std::size_t record_draft::add(std::size_t parent, std::span<const version_entry> entries,
                              std::string_view migration, bool is_assumed) {
  list described;
  std::size_t next_id = tree_->lineages().size();
  for (const version_entry& entry : entries) {
    if (const lineage* entity = tree_->lineage_of(*entry.former, parent)) {
      if (std::optional<item> changed = describe(entry, *entity, parent))
        described.emplace_back(std::move(*changed));
    } else {
      // Items that are there already are in no ledger, until a later version has brought them in.
      const value shape =
          is_assumed ? describe_unrelated_shape(*entry.entity) : describe_shape(*entry.entity);
      described.emplace_back(
          without_blanks({{"id", next_id}, {"shape", shape}, {"assumed", is_assumed}}));
      ++next_id;
    }
  }
  if (described.empty() && parent != 0) return parent;
  std::vector<value> versions = tree_->described();
  versions.emplace_back(without_blanks(
      {{"parent", parent}, {"migration", migration}, {"entities", std::move(described)}}));
  earlier_trees_.push_back(tree_);
  tree_ = std::make_shared<version_tree>(std::move(versions), table_name_);
  return count();
}

}  // namespace monotable::toolkit::operate
