// Migrations that are written in C++.

#include "schema/encryption.hpp"
#include "schema/item_writing.hpp"
#include "schema/related_entities.hpp"
#include "schema/stored_forms.hpp"
#include "toolkit/operate/migrate/migration_set.hpp"
#include "toolkit/operate/migrate/plan.hpp"
#include "value/attempt.hpp"
#include "value/crypto.hpp"

namespace monotable {
namespace {

using namespace toolkit;

struct procedure_command {
  using sink_type = void_sink;
  const procedure& work;

  [[nodiscard]] const procedure& spec() const { return work; }
  static void_sink make_sink() { return {}; }
};

void apply_code(const code_action& action, item_draft& draft) {
  draft.rely_on_all();
  const entity_model& entity = draft.entity();
  const delivery found{.entity = &entity, .stored = value_reader(draft.stored())};
  if (action.change_stored) {
    item changed = draft.stored();
    action.change_stored(changed);
    if (table_key_of(entity.home(), changed) != table_key_of(entity.home(), draft.stored()))
      fail(errc::invalid_key, "a step cannot change the primary key's attributes");
    draft.replace(std::move(changed));
  } else if (action.change) {
    const auto [before, after] = action.change(found);
    for (const field_model& field : entity.fields) {
      if (field.storage == field_storage::hidden) continue;
      // What the step left alone stays as it is stored, unless it is stored in an older way.
      value plain = plain_field_of(*after, field);
      if (plain == plain_field_of(*before, field) && !field.has_older_forms()) continue;
      const field_model* const changed = &field;
      const item earlier = is_scalar(field.kind) ? item() : draft.read({&changed, 1});
      if (const value* stored = find(earlier, field.name))
        plain = within_field(field, [&] { return with_stored_forms(*field.type, *stored, plain); });
      draft.write(field, plain);
    }
  } else if (action.erases(found)) {
    draft.erase();
  }
}

operate::script compile_code(const std::vector<code_step>& steps, bool repeatable,
                             const operate::schema_view& declared,
                             const operate::schema_view& schema, operate::direction way) {
  operate::script made{.from = schema, .to = schema, .way = way, .is_repeatable = repeatable};
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const code_step& step = steps[way == operate::direction::up ? i : steps.size() - 1 - i];
    const code_action& action = way == operate::direction::up ? step.up : step.down;
    const std::string line =
        concat(step.up.erases ? "delete items of " : "change items of ", step.entity->spec.name);
    if (!action.change && !action.change_stored && !action.erases) {
      made.cannot_reverse(line, repeatable || step.up.erases);
      continue;
    }
    // The schema has models of its own, by which the table's record knows the entity.
    const entity_model* entity = declared.counterpart(*step.entity);
    if (entity == nullptr) entity = step.entity;
    auto same = std::ranges::find(made.code, entity, &operate::entity_code::entity);
    if (same == made.code.end()) same = made.code.insert(same, {entity, {}});
    same->steps.emplace_back([action](item_draft& draft) { apply_code(action, draft); });
    made.lines.push_back(line);
    if (action.erases) made.destroys();
  }
  return made;
}

/// A declared schema's entities, compiled.
struct compiled_schema {
  explicit compiled_schema(const declared_schema& declared)
      : compiled_schema(*declared.home, declared.entities) {}
  compiled_schema(const table& home, std::span<const entity_spec> entities)
      : related(std::make_unique<related_entities>(entities)), view{&home, {}} {
    for (const entity_spec& spec : related->specs())
      view.entities.push_back(models.emplace_back(compile_entity(spec)).get());
  }

  std::unique_ptr<related_entities> related;
  std::vector<std::shared_ptr<const entity_model>> models;
  operate::schema_view view;
};

/// A migration between two declared schemas, whose steps are written as in a file.
operate::known_migration declared_migration(const std::string& name, const declared_schema& earlier,
                                            const declared_schema& later,
                                            const std::vector<std::string>& steps,
                                            const operate::schema_view& current) {
  const auto from = std::make_shared<compiled_schema>(earlier);
  const auto to = std::make_shared<compiled_schema>(later);
  const std::string text = "migration: 1\n" + operate::steps_text(steps);
  problem_list problems(name, "migration");
  const std::shared_ptr<const yaml_node> root = parse_yaml(text, problems);
  problems.fail_if_any();
  const auto compile = [=](operate::direction way, const operate::schema_view& /*assumed*/) {
    return operate::compile_steps(*root, name, {from->view, to->view, way, true}, current);
  };
  return {.name = name,
          .checksum = to_hex(sha256(operate::meaning_of(*root))),
          .compile = compile,
          .start = [from] { return from->view; },
          .end = [to] { return to->view; },
          .has_own_checksum = false};
}

}  // namespace

struct migrator::parts {
  client db;
  compiled_schema schema;
  operate::migration_set known;

  [[nodiscard]] auto executor(const std::stop_token& stop) const {
    return [this, stop](const procedure& work) {
      db.run(procedure_command{work}, call_options().cancel_on(stop)).value();
    };
  }
};

migrator::migrator(client db, const table& home, std::span<const entity_spec> entities) {
  compiled_schema schema(home, entities);
  operate::migration_set known(schema.view);
  parts_ = std::make_shared<parts>(parts{std::move(db), std::move(schema), std::move(known)});
}

result<void> migrator::add(const migration& coded) {
  return attempt([&] {
    operate::migration_set& known = parts_->known;
    const operate::schema_view& current = known.current();
    if (coded.to_.home == nullptr) {
      const auto compile = [steps = coded.steps_, repeatable = coded.repeatable_, current](
                               operate::direction way, const operate::schema_view& assumed) {
        return compile_code(steps, repeatable, current, assumed, way);
      };
      const std::string lines = join(compile(operate::direction::up, current).lines, "\n");
      known.add({.name = coded.name_,
                 .checksum = to_hex(sha256(lines)),
                 .compile = compile,
                 .has_own_checksum = false});
      return;
    }
    if (!coded.steps_.empty())
      fail(errc::invalid_command,
           concat(coded.name_, " goes between two schemas, so it cannot have steps in C++ too"));
    const compiled_schema from(coded.from_);
    const compiled_schema to(coded.to_);
    operate::migration_plan plan = operate::plan_migration(
        from.view, to.view, {coded.renamed_, coded.dropped_, coded.computed_});
    plan.making.insert(plan.making.end(), coded.further_steps_.begin(), coded.further_steps_.end());
    known.add(declared_migration(coded.name_, coded.from_, coded.to_, plan.making, current));
    if (!plan.breaking.empty()) {
      known.add(declared_migration(coded.name_ + "-cleanup", coded.from_, coded.to_, plan.breaking,
                                   current));
    }
  });
}

result<void> migrator::add_folder(const std::string& folder) {
  return attempt([&] { parts_->known.add_folder(folder); });
}

result<std::vector<migration_status>> migrator::status() const {
  return attempt([&] { return parts_->known.status(parts_->executor({})); });
}

result<std::size_t> migrator::start_empty_table() const {
  return attempt([&] { return parts_->known.start_empty_table(parts_->executor({})).value_or(0); });
}

result<std::vector<migration_report>> migrator::up(const migration_options& options) const {
  return attempt([&] { return parts_->known.up(parts_->executor(options.stop), options); });
}

result<migration_report> migrator::down(const migration_options& options) const {
  return attempt([&] { return parts_->known.down(parts_->executor(options.stop), options); });
}

}  // namespace monotable
