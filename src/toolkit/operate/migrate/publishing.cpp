#include "toolkit/operate/migrate/publishing.hpp"

#include <algorithm>

#include "toolkit/operate/migrate/relationship_checks.hpp"
#include "versions/shape_fit.hpp"

namespace monotable::toolkit::operate {
namespace {

bool is_same_shape(const entity_model& left, const entity_model& right) {
  return only_adds(left, right) && only_adds(right, left);
}

/// Whether it is the second of the two files of one plan. Those name the same two schemas, and the
/// first has already made the change.
bool is_second_of_plan(const known_migration& migration, const script& steps,
                       const known_migration* previous) {
  if (!steps.only_removes()) return false;
  if (previous != nullptr && !previous->to_path.empty())
    return previous->to_path == migration.to_path && previous->from_path == migration.from_path;
  return std::ranges::any_of(steps.all_changes(), [](const entity_change& change) {
    return !version_link(*change.of.former, *change.of.entity, {}).changed().empty();
  });
}

/// An index that the migration adds is not ready, even for an entity whose shape has it already.
version_steps with_new_indexes(const entity_change& change, const script& steps) {
  version_steps all = change.steps;
  for (const auto* side : {&steps.before_items, &steps.after_items}) {
    for (const table_change& one : *side) {
      if (one.what == table_change::kind::add_index && steps.way == direction::up &&
          is_in_index(change.of.entity->spec, one.subject))
        all.unfilled_indexes.push_back(one.subject);
    }
  }
  return all;
}

class publisher {
 public:
  publisher(record_draft& draft, std::size_t current, const known_migration& migration,
            const script& steps, const known_migration* previous)
      : draft_(draft),
        current_(current),
        migration_(migration),
        steps_(steps),
        previous_(previous) {}

  std::size_t publish() {
    for (const entity_change& change : steps_.all_changes()) {
      const bool has_code = std::ranges::find(steps_.code, change.of.entity,
                                              &entity_code::entity) != steps_.code.end();
      if (has_code) {
        add_code(*change.of.entity);
      } else {
        add(change);
      }
    }
    const std::size_t start = draft_.add(current_, catching_up_, migration_.name, true);
    return draft_.add(start, changing_, migration_.name, true);
  }

 private:
  void add(const entity_change& change) {
    const auto [former, entity] = change.of;
    const version_entry entry{former, entity, with_new_indexes(change, steps_), change.ends};
    const bool has_steps = describe_steps(change.steps) != item() || change.makes || change.ends;
    if (!has_steps && !has(steps_.to.entities, entity)) return;
    const entity_version* earlier = draft_.find(*former, current_);
    const entity_version* later = draft_.find(*entity, current_);
    if (later != nullptr && !change.makes && only_adds(later->model(), *entity)) {
      // The table has the new shape already, as it does for the second file of a plan.
      changing_.push_back({entity, entity, entry.steps, change.ends});
    } else if (earlier == nullptr && later == nullptr) {
      catching_up_.push_back({former, former});
      changing_.push_back(entry);
    } else if (earlier != nullptr && only_adds(earlier->model(), *former)) {
      if (steps_.has_start) catching_up_.push_back({former, former});
      changing_.push_back(entry);
    } else if (earlier != nullptr && !steps_.has_start && has_steps) {
      check_loses_no_field(earlier->model(), entry);
      changing_.push_back(entry);
    } else if (is_planned_again(*entity)) {
      changing_.push_back(entry);
    } else if (has_steps || !is_same_shape(*former, *entity)) {
      fail_broken_chain(*former);
    }
  }

  /// Whether the migration adds an entity that the table still has from a reversed one.
  [[nodiscard]] bool is_planned_again(const entity_model& entity) const {
    const lineage* recorded = draft_.tree()->lineage_of(entity, current_);
    return recorded != nullptr && steps_.from.counterpart(entity) == nullptr &&
           draft_.tree()->is_withdrawn(*recorded, current_);
  }

  /// A migration with no `from` cannot say what became of a field that only the table has.
  void check_loses_no_field(const entity_model& recorded, const version_entry& entry) const {
    const version_link link(recorded, *entry.entity, entry.steps);
    for (const field_spec& field : recorded.spec.fields) {
      if (std::ranges::find(link.pairs(), &field, &field_pair::earlier) != link.pairs().end())
        continue;
      fail(errc::schema_outdated,
           concat(migration_.name, " was not run: the table has ", recorded.spec.name, ".",
                  field.name,
                  ", and the migration's schema does not. Use a newer schema, or write the "
                  "migration with `migrate plan`"));
    }
  }

  void add_code(const entity_model& entity) {
    const entity_version* recorded = draft_.find(entity, current_);
    if (recorded == nullptr) {
      catching_up_.push_back({&entity, &entity});
      return;
    }
    if (!recorded->lingering.empty())
      fail_code(entity, "still keeps keys or claims of an earlier schema; run its cleanup first");
    // A later migration leads to the declared schema, so this one must not.
    if (!has(steps_.to.entities, &entity)) return;
    const shape_fit fit(entity, recorded->model());
    if (only_adds(recorded->model(), entity)) {
      changing_.push_back({&entity, &entity});
    } else if (is_of_earlier_version(entity, *recorded, fit) ||
               (fit.obstacle.empty() && !fit.has_all_rules)) {
      fail_code(entity, "has a newer version of it than this program declares");
    } else if (!fit.obstacle.empty() || fit.bridges) {
      changing_.push_back({&entity, &entity, {.is_opaque = true}});
    }
  }

  static bool is_of_earlier_version(const entity_model& entity, const entity_version& recorded,
                                    const shape_fit& fit) {
    for (const entity_version* old = recorded.parent; old != nullptr; old = old->parent) {
      if (!fit.is_complete() && is_same_shape(old->model(), entity)) return true;
    }
    return false;
  }

  [[noreturn]] void fail_code(const entity_model& entity, std::string_view reason) const {
    fail(errc::schema_outdated, concat(migration_.name, " was not run: it changes ",
                                       entity.spec.name, ", and the table ", reason));
  }

  [[noreturn]] void fail_broken_chain(const entity_model& former) const {
    const bool has_end = previous_ != nullptr && !previous_->to_path.empty();
    fail(
        errc::invalid_schema,
        concat(migration_.name, " was planned from another ", former.spec.name, " than ",
               previous_ != nullptr ? previous_->name + " leaves" : "the table has",
               ", as happens when two branches are merged. Nothing was run. Delete it and any "
               "later migration that has run nowhere, and plan again with `monotable migrate plan ",
               has_end ? previous_->to_path : "SCHEMA_OF_THE_TABLE", "`"));
  }

  record_draft& draft_;
  std::size_t current_;
  const known_migration& migration_;
  const script& steps_;
  const known_migration* previous_;
  /// What the migration's start has beyond the table, which needed no migration of its own.
  std::vector<version_entry> catching_up_;
  std::vector<version_entry> changing_;
};

}  // namespace

std::size_t publish_first(record_draft& draft, const schema_view& schema, bool is_assumed) {
  std::vector<version_entry> entries;
  entries.reserve(schema.entities.size());
  for (const entity_model* entity : schema.entities) entries.push_back({entity, entity});
  return draft.add(0, entries, {}, is_assumed);
}

version_span publish_up(record_draft& draft, std::size_t current, const known_migration& migration,
                        const script& steps, const known_migration* previous) {
  check_relationships_hold(steps);
  if (current == 0) {
    schema_view first = is_second_of_plan(migration, steps, previous) ? steps.to : steps.from;
    if (previous != nullptr && previous->end) first = previous->end();
    current = publish_first(draft, first, true);
  }
  return {current, publisher(draft, current, migration, steps, previous).publish()};
}

version_span publish_down(record_draft& draft, std::size_t current,
                          const known_migration& migration, const script& steps,
                          const known_migration* previous) {
  if (current == 0) current = publish_first(draft, steps.to, true);
  if (!steps.code.empty() || is_second_of_plan(migration, steps, previous))
    return {current, current};
  std::vector<version_entry> entries;
  for (const entity_change& change : steps.all_changes()) {
    const auto [former, entity] = change.of;
    const bool is_untouched =
        describe_steps(change.steps) == item() && !change.makes && is_same_shape(*former, *entity);
    if (!is_untouched && draft.find(*entity, current) != nullptr)
      entries.push_back({entity, former, change.steps, false, true});
  }
  return {draft.add(current, entries, migration.name, true), current};
}

}  // namespace monotable::toolkit::operate
