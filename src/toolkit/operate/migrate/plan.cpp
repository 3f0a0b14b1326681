#include "toolkit/operate/migrate/plan.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "monotable/detail/schema/schema_rules.hpp"
#include "toolkit/operate/migrate/steps.hpp"
#include "toolkit/schema/file/structure_list.hpp"
#include "toolkit/support/yaml/yaml_text.hpp"
#include "value/attempt.hpp"
#include "versions/recorded_shape.hpp"
#include "versions/version_link.hpp"

namespace monotable::toolkit::operate {
namespace {

/// One step of a migration file, without its dash.
std::string step_text(std::string_view word, const yaml_node& terms) {
  return concat(word, ": ", to_yaml_line(terms));
}

/// Gathers the plan, and what stands in its way.
struct plan_draft {
  migration_plan plan;
  std::vector<std::string> questions;
  /// The user's choices that nothing has used yet.
  plan_choices unused;
};

/// The way to a field or member, in the old schema and in the new.
struct field_way {
  std::vector<std::string> old, present;
  bool is_variant = false;

  [[nodiscard]] field_way within(const field_pair& pair) const {
    field_way inner = *this;
    inner.old.emplace_back(pair.earlier->name);
    inner.present.emplace_back(pair.later->name);
    const type_spec* structure = structure_in(*pair.earlier->type);
    inner.is_variant = structure != nullptr && structure->is_variant;
    return inner;
  }
};

class entity_planner {
 public:
  /// `new_entities` are those that only the new schema has.
  entity_planner(entity_pair of, std::span<const entity_model* const> new_entities,
                 plan_draft& draft)
      : of_(of),
        name_(of.entity->spec.name),
        new_entities_(new_entities),
        draft_(draft),
        link_(*of.former, *of.entity, chosen_renames()) {}

  void plan() {
    if (describe_shape(*of_.former) != describe_shape(*of_.entity))
      draft_.plan.changes_shape = true;
    plan_fields(of_.former->spec.fields, of_.entity->spec.fields, {});
    plan_keys();
    plan_uniques();
    plan_relationships();
  }

 private:
  [[nodiscard]] std::string entity_step(std::string_view word) const {
    return step_text(word, name_node(name_));
  }

  /// `former_name` is given only if it differs.
  [[nodiscard]] std::string field_step(std::string_view word, std::string_view field,
                                       std::string_view former_name = {}) const {
    yaml_node terms = inline_map_node({{"entity", name_node(name_)}, {"field", name_node(field)}});
    if (!former_name.empty()) set_entry(terms, "from", name_node(former_name));
    return step_text(word, terms);
  }

  /// Takes the user's `--rename` choices for this entity. Those of fields come before those of
  /// their members, whose ways they change.
  version_steps chosen_renames() {
    version_steps steps;
    std::vector<std::string>& choices = draft_.unused.renamed;
    std::ranges::stable_sort(
        choices, {}, [](const std::string& choice) { return std::ranges::count(choice, '.'); });
    std::erase_if(choices, [&](std::string_view choice) {
      if (!choice.starts_with(concat(name_, "."))) return false;
      choice.remove_prefix(name_.size() + 1);
      const std::string_view old_text = take_until(choice, '=');
      if (choice.empty()) return false;
      choice.remove_prefix(1);
      return attempt([&] {
               const named_field old = field_at(*of_.former, old_text);
               std::vector<std::string> names(old.names.begin(), old.names.end() - 1);
               for (const field_rule& outer : steps.rules) {
                 if (outer.from.size() <= names.size() &&
                     std::equal(outer.from.begin(), outer.from.end(), old.names.begin()))
                   std::ranges::copy(outer.to, names.begin());
               }
               names.emplace_back(choice);
               steps.rules.push_back({old.names, field_at(*of_.entity, join(names, ".")).names});
             })
          .has_value();
    });
    return steps;
  }

  void plan_fields(std::span<const field_spec> earlier, std::span<const field_spec> later,
                   const field_way& parent) {
    const std::vector<field_pair> pairs = link_.conversion().pairs_of(earlier, later);
    const auto unpaired = [&pairs](std::span<const field_spec> fields, auto side) {
      std::vector<const field_spec*> left;
      for (const field_spec& field : fields) {
        if (field.storage != field_storage::hidden &&
            std::ranges::find(pairs, &field, side) == pairs.end())
          left.push_back(&field);
      }
      return left;
    };
    const std::vector<const field_spec*> added = unpaired(later, &field_pair::later);
    const std::size_t questions = draft_.questions.size();
    const std::vector<field_pair> evident =
        field_conversion(*of_.former, *of_.entity, {}).pairs_of(earlier, later);
    for (const field_pair& pair : pairs) {
      const auto same = std::ranges::find(evident, pair.earlier, &field_pair::earlier);
      plan_kept(pair, parent.within(pair), same != evident.end() && same->later == pair.later);
    }
    for (const field_spec* old : unpaired(earlier, &field_pair::earlier))
      plan_removed(*old, added, parent);
    for (const field_spec* field : added) {
      if (draft_.questions.size() == questions) plan_added(*field, parent);
    }
  }

  /// `is_evident` says that the two fields would be paired with no step to say so.
  void plan_kept(const field_pair& pair, const field_way& names, bool is_evident) {
    const field_spec& old = *pair.earlier;
    const field_spec& field = *pair.later;
    const std::string old_name = join(names.old, ".");
    const std::string name = join(names.present, ".");
    if (!share_place(old, field)) {
      const bool goes_by_attribute = old_name == name && names.old.size() == 1 &&
                                     old.storage == field_storage::attribute &&
                                     !has_field(of_.former->spec, old.stored_name);
      draft_.plan.making.push_back(step_text(
          "rename_field",
          inline_map_node({{"entity", name_node(name_)},
                           {"from", name_node(goes_by_attribute ? old.stored_name : old_name)},
                           {"to", name_node(name)}})));
    }
    const type_spec* earlier = structure_in(*old.type);
    const type_spec* later = structure_in(*field.type);
    const bool has_members = earlier != nullptr && later != nullptr;
    const bool differs_only_within =
        has_members && old.kind == field.kind && old.stored_format == field.stored_format;
    if ((!link_.conversion().keeps_values(pair) && !differs_only_within) ||
        field_conversion::changes_default(pair) || (share_place(old, field) && !is_evident)) {
      draft_.plan.making.push_back(
          field_step("convert_field", name, old_name != name ? old_name : ""));
    }
    if (has_members && planned_.emplace(earlier->members.data(), later->members.data()).second)
      plan_fields(earlier->members, later->members, names);
    note_changed_values(pair, name);
  }

  void note_changed_values(const field_pair& pair, const std::string& name) {
    const auto earlier = pair.earlier->type->allowed_strings();
    const auto later = pair.later->type->allowed_strings();
    if (pair.later->is_encrypted() && !pair.earlier->is_encrypted()) {
      draft_.plan.notes.push_back(
          fmt::format("Give every program that uses {0} the keyring before `migrate up`. Any claim "
                      "or former key that holds "
                      "{0}.{1} stays in plain text until the cleanup has run, and so do backups "
                      "and the stream.",
                      name_, name));
    }
    if (pair.earlier->optional && !pair.later->may_be_absent()) {
      draft_.plan.notes.push_back(fmt::format(
          "{}.{} is now required; `monotable audit` lists the items that lack it.", name_, name));
    }
    if (earlier.empty() || later.empty()) return;
    for (const std::string_view text : earlier) {
      if (std::ranges::find(later, text) != later.end()) continue;
      draft_.plan.notes.push_back(
          fmt::format("{0}.{1} no longer allows {2}. If items have it, add `values: {{{2}: NEW}}` "
                      "to its convert_field step.",
                      name_, name, yaml_name(text)));
    }
    for (const std::string_view text : later) {
      if (std::ranges::find(earlier, text) != earlier.end()) continue;
      draft_.plan.notes.push_back(
          fmt::format("{}.{} now allows {}. Old code cannot decode an item that has it, and its "
                      "pages fail unless they use `list_undecodable`.",
                      name_, name, yaml_name(text)));
    }
  }

  [[nodiscard]] std::string full_name(const std::vector<std::string>& parent,
                                      std::string_view name) const {
    return concat(name_, ".", join(parent, "."), parent.empty() ? "" : ".", name);
  }

  void plan_added(const field_spec& field, const field_way& parent) {
    draft_.plan.adds_fields = true;
    const bool is_member = !parent.present.empty();
    const bool is_required = !field.may_be_absent() && (field.role == field_role::none ||
                                                        field.role == field_role::generated);
    const std::string name = full_name(parent.present, field.name);
    const auto computed =
        std::ranges::find_if(draft_.unused.computed,
                             [&name](std::string_view one) { return one.starts_with(name + "="); });
    if (!is_member && computed != draft_.unused.computed.end()) {
      draft_.plan.making.push_back(
          step_text("compute_field",
                    inline_map_node({{"entity", name_node(name_)},
                                     {"field", name_node(field.name)},
                                     {"value", name_node(computed->substr(name.size() + 1))}})));
      draft_.unused.computed.erase(computed);
    } else if (!is_member && !field.default_value.empty() && field.has_attribute()) {
      draft_.plan.making.push_back(field_step("add_field", field.name));
    } else if (is_required && !field.is_kept()) {
      draft_.questions.push_back(concat(
          name, " is new and required, and no stored item has it: give it a `default`, ",
          is_member ? "" : concat("pass --compute ", name, "=FORMULA, "), "or make it optional"));
    }
  }

  void plan_removed(const field_spec& old, const std::vector<const field_spec*>& added,
                    const field_way& parent) {
    const std::string name = full_name(parent.old, old.name);
    const bool is_confirmed = std::erase(draft_.unused.dropped, name) > 0;
    const auto heir = std::ranges::find_if(new_entities_, [&old](const entity_model* entity) {
      return find_field(*entity, old.name) != nullptr;
    });
    if (!is_confirmed && !added.empty()) {
      draft_.questions.push_back(
          fmt::format("{0} is gone, beside the new {1}: if it was renamed, pass --rename {0}=NEW; "
                      "if not, pass --drop {0}",
                      name, join(names_in(added, &field_spec::name))));
    } else if (!is_confirmed && parent.old.empty() && heir != new_entities_.end()) {
      draft_.questions.push_back(
          fmt::format("{0} is gone, and the new entity {1} has such a field: no step moves values "
                      "between items, so copy them first, and then pass --drop {0}",
                      name, (*heir)->spec.name));
    } else if (parent.is_variant) {
      draft_.plan.making.push_back(
          field_step("convert_field", join(parent.present, "."),
                     parent.old != parent.present ? join(parent.old, ".") : ""));
      draft_.plan.notes.push_back(concat("An item that holds ", name,
                                         " will be at fault. Give it another alternative first."));
    } else if (!parent.old.empty()) {
      draft_.plan.notes.push_back(
          concat(name,
                 " stays in each stored item until new code sets its whole structure or puts the "
                 "item. Old code that requires it cannot read such an item."));
    } else if (old.has_attribute() && !uses_place_of(*of_.entity, old)) {
      draft_.plan.breaking.push_back(field_step("drop_field", old.name));
    }
  }

  void plan_keys() {
    const shape_rules& before = link_.earlier_rules();
    const shape_rules& after = link_.later_rules();
    if (before.primary_key != after.primary_key) {
      draft_.plan.making.push_back(entity_step("change_key"));
      draft_.plan.notes.push_back(fmt::format(
          "Old code cannot use {0} once the move is announced. Until it has finished, new code can "
          "use only the items that have moved, and otherwise gets index_not_ready.",
          name_));
    }
    const bool abandons = !abandoned_keys(of_).empty();
    if (abandons ? !std::ranges::includes(before.attributes, after.attributes)
                 : before.attributes != after.attributes)
      draft_.plan.making.push_back(entity_step("rebuild_keys"));
    if (abandons) draft_.plan.breaking.push_back(entity_step("drop_keys"));
    for (const auto& [index, recipe] : before.indexes) {
      const auto later = after.indexes.find(index);
      if (later == after.indexes.end() || later->second == recipe) continue;
      draft_.plan.notes.push_back(fmt::format(
          "{} gets other keys in {}, so no code can query it there during the migration, and old "
          "code cannot afterwards. A new index would avoid that.",
          name_, index));
    }
  }

  void plan_uniques() {
    const std::vector<std::string>& before = link_.earlier_rules().claims;
    const std::vector<std::string>& after = link_.later_rules().claims;
    for (std::size_t i = 0; i < after.size(); ++i) {
      if (!has(before, after[i]))
        draft_.plan.making.push_back(field_step("make_unique", of_.entity->uniques[i].field->name));
    }
    for (std::size_t i = 0; i < before.size(); ++i) {
      if (!has(after, before[i]))
        draft_.plan.breaking.push_back(
            field_step("drop_unique", of_.former->uniques[i].field->name));
    }
  }

  void plan_relationships() {
    if (!link_.changes_relationships()) return;
    draft_.plan.making.push_back(entity_step("rebuild_links"));
    add_once(
        draft_.plan.notes,
        "All code keeps a new relationship from the start, and code that declares a removed one is "
        "refused. Until the migration has finished, code that declares a new count, sum, sequence "
        "or copy gets index_not_ready, and so does the erase of a parent whose links change.");
  }

  entity_pair of_;
  std::string_view name_;
  std::span<const entity_model* const> new_entities_;
  plan_draft& draft_;
  version_link link_;
  /// The pairs of structures that have been planned. One may be used twice, or hold itself.
  std::set<std::pair<const field_spec*, const field_spec*>> planned_;
};

std::string rename_entity_step(entity_pair of) {
  return step_text("rename_entity", inline_map_node({{"entity", name_node(of.entity->spec.name)},
                                                     {"from", name_node(of.former->spec.name)}}));
}

/// The new entity that the user has said takes the former's place. Null if there is none.
const entity_model* take_renamed_entity(const entity_model& former,
                                        std::vector<const entity_model*>& new_entities,
                                        plan_draft& draft) {
  for (const entity_model* entity : new_entities) {
    if (std::erase(draft.unused.renamed, concat(former.spec.name, "=", entity->spec.name)) == 0)
      continue;
    draft.plan.making.push_back(rename_entity_step({&former, entity}));
    std::erase(new_entities, entity);
    return entity;
  }
  return nullptr;
}

/// Adds a step for each global index of `home` that `other` lacks.
void plan_lacking_indexes(const table& home, const table& other, std::string_view word,
                          std::vector<std::string>& steps) {
  for (const secondary_index& index : home.indexes()) {
    const bool is_shared = other.index_position(index.name()) < other.indexes().size();
    if (is_shared && is_same_index(index, other.index_named(index.name()))) continue;
    if (index.is_local())
      check_possible({{table_change::kind::needs_new_table,
                       concat("the local index ", index.name(), " differs")}});
    require(!is_shared, index.name(),
            "an index cannot change its key or projection; add one under a new name, and remove "
            "this one when no code reads it");
    steps.push_back(step_text(word, name_node(index.name())));
  }
}

std::string_view expiry_in(const schema_view& schema) {
  std::vector<entity_spec> specs;
  specs.reserve(schema.entities.size());
  for (const entity_model* entity : schema.entities) specs.push_back(entity->spec);
  return expiry_attribute_of(*schema.home, specs);
}

std::string name_after_renames(const entity_model& entity, const field_model& field,
                               const plan_choices& choices) {
  const std::string start = concat(entity.spec.name, ".", field.name, "=");
  for (const std::string& choice : choices.renamed) {
    if (choice.starts_with(start)) return choice.substr(start.size());
  }
  return std::string(field.name);
}

}  // namespace

migration_plan plan_migration(const schema_view& from, const schema_view& to,
                              const plan_choices& choices) {
  if (!has_same_key(from.home->key(), to.home->key()))
    check_possible({{table_change::kind::needs_new_table, "the table's key differs"}});
  require(from.home->name() == to.home->name(), to.home->name(),
          "the two schemas are of tables with different names");
  plan_draft draft{{}, {}, choices};
  migration_plan& plan = draft.plan;
  plan_lacking_indexes(*to.home, *from.home, "add_index", plan.making);
  // An index goes before its keys do, which then cost less to remove.
  plan_lacking_indexes(*from.home, *to.home, "drop_index", plan.breaking);
  std::vector<const entity_model*> new_entities = to.entities;
  std::erase_if(new_entities,
                [&from](const entity_model* one) { return from.counterpart(*one) != nullptr; });
  plan.changes_shape = !new_entities.empty();
  for (const entity_model* former : from.entities) {
    const std::string_view name = former->spec.name;
    const entity_model* entity = to.counterpart(*former);
    if (entity == nullptr) entity = take_renamed_entity(*former, new_entities, draft);
    if (entity != nullptr) {
      if (!choices.renamed.empty()) {
        entity_pair{former, entity}.check_parents_stay(
            [&](const field_model& field) { return name_after_renames(*entity, field, choices); });
      }
      const std::size_t removals = plan.breaking.size();
      entity_planner({former, entity}, new_entities, draft).plan();
      // The second file must know the entity's old name too.
      if (plan.breaking.size() > removals && to.counterpart(*former) == nullptr) {
        plan.breaking.insert(plan.breaking.begin() + static_cast<std::ptrdiff_t>(removals),
                             rename_entity_step({former, entity}));
      }
    } else if (std::erase(draft.unused.dropped, name) > 0) {
      plan.breaking.push_back(step_text("delete", inline_map_node({{"entity", name_node(name)}})));
    } else {
      draft.questions.push_back(
          fmt::format("the entity {0} is gone: if it was renamed, pass --rename {0}=NEW; to delete "
                      "its items, pass --drop {0}",
                      name));
    }
  }
  for (const auto* unused : {&draft.unused.renamed, &draft.unused.dropped}) {
    for (const std::string& choice : *unused)
      draft.questions.push_back(
          concat("'", choice, "' names nothing that is gone from the old schema"));
  }
  for (const std::string& choice : draft.unused.computed)
    draft.questions.push_back(concat("'", choice, "' names no field that is new"));
  if (!draft.questions.empty())
    fail(errc::invalid_schema,
         "nothing was planned, as the schemas leave this open:\n" + join(draft.questions, "\n"));
  if (from.home->streamed() != to.home->streamed() || expiry_in(from) != expiry_in(to))
    plan.notes.emplace_back(
        "The stream or the time to live differs; `monotable table apply` sets those.");
  return std::move(plan);
}

std::string steps_text(const std::vector<std::string>& steps) {
  return steps.empty() ? "steps: []\n" : concat("steps:\n  - ", join(steps, "\n  - "), "\n");
}

}  // namespace monotable::toolkit::operate
