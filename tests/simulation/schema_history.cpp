#include "simulation/schema_history.hpp"

#include <format>

#include "toolkit/operate/migrate/plan.hpp"

namespace simulation {
namespace {

using namespace monotable::toolkit;

std::string yaml_of(const shape& is) {
  std::string indexes;
  for (std::size_t i = 0; i < is.indexes.size(); ++i) {
    if (is.indexes[i] == index_use::none) continue;
    indexes += std::format(R"(gsi{}: ["X#{{{}}}", "{{id}}"], )", i + 1,
                           is.indexes[i] == index_use::by_label ? is.label : "region");
  }
  std::string others = is.has_echo ? "      echo: optional<string>\n" : "";
  for (const std::string& extra : is.extras)
    others += std::format("      {}: optional<int>\n", extra);
  return std::format(R"(monotable: 1
table:
  name: Sim
  key: [pk, sk]
  indexes: {{gsi1: {{key: [gsi1pk, gsi1sk]}}, gsi2: {{key: [gsi2pk, gsi2sk], project: keys}}}}
types:
  Box: {{{}: int}}
entities:
  {}:
    key: ["{}#{{id}}", "I"]
    indexes: {{{}}}
    fields:
      id: string
      {}: {{type: decimal{}}}
      {}: {{type: string, unique: {}}}
      region: {{type: string, default: {}}}
      boxes: list<Box>
{})",
                     is.size, is.entity, is.key_prefix, indexes, is.amount,
                     is.has_amount_as_text ? ", format: string" : "", is.label, is.has_unique_label,
                     is.default_region, others);
}

/// What `migrate plan` has to be told, and any step that a user would add.
struct answers {
  operate::plan_choices choices;
  std::vector<std::string> steps;
};

void rename(std::string& name, const std::string& fresh, const std::string& parent, answers& told) {
  told.choices.renamed.push_back(parent + name + "=" + fresh);
  name = fresh;
}

answers change_at_random(world& chance, shape& is, int serial) {
  answers told;
  const std::string number = std::to_string(serial);
  const std::string entity = is.entity + ".";
  switch (chance.pick(16)) {
    case 0:
    case 1:
      rename(is.amount, "amount" + number, entity, told);
      is.scale *= 10;
      told.steps.push_back(std::format("convert_field: {{entity: {}, field: {}, multiply: 10}}",
                                       is.entity, is.amount));
      break;
    case 2: is.has_amount_as_text = !is.has_amount_as_text; break;
    case 3: rename(is.label, "label" + number, entity, told); break;
    case 4: rename(is.size, "size" + number, entity + "boxes.", told); break;
    case 5: is.default_region = "region" + number; break;
    case 6:
    case 7: is.extras.insert("extra" + number); break;
    case 8:
      if (!is.extras.empty()) is.extras.erase(is.extras.begin());
      break;
    case 9:
      if (!is.has_echo) told.choices.computed.push_back(entity + "echo=" + is.label + " + '!'");
      is.has_echo = true;
      break;
    case 10:
    case 11: is.indexes.at(chance.pick(2)) = static_cast<index_use>(chance.pick(3)); break;
    case 12: is.has_unique_label = !is.has_unique_label; break;
    case 13: rename(is.entity, "Item" + number, "", told); break;
    case 14:
      ++is.purges;
      told.steps.push_back(
          std::format("delete: {{entity: {}, where: {} < 0}}", is.entity, is.amount));
      break;
    default: is.key_prefix = "K" + number; break;
  }
  return told;
}

operate::known_migration migration_of(const std::string& name, const schema_version& from,
                                      const schema_version& to,
                                      const std::vector<std::string>& steps) {
  problem_list problems(name, "migration");
  const std::shared_ptr<const yaml_node> root =
      parse_yaml("migration: 1\n" + operate::steps_text(steps), problems);
  const auto compile = [root, name, &from, &to](operate::direction way,
                                                const operate::schema_view&) {
    return operate::compile_steps(*root, name, {from.view(), to.view(), way, true}, to.view());
  };
  return {.name = name,
          .checksum = name,
          .compile = compile,
          .start = [&from] { return from.view(); },
          .end = [&to] { return to.view(); }};
}

}  // namespace

void plan_migrations(const schema_version& from, schema_version& to, int serial,
                     const operate::plan_choices& choices, const std::vector<std::string>& steps) {
  operate::migration_plan plan = operate::plan_migration(from.view(), to.view(), choices);
  plan.making.insert(plan.making.end(), steps.begin(), steps.end());
  const std::string name = std::to_string(serial);
  if (!plan.making.empty() || plan.breaking.empty())
    to.migrations.push_back(migration_of(name + "-change", from, to, plan.making));
  if (!plan.breaking.empty())
    to.migrations.push_back(migration_of(name + "-cleanup", from, to, plan.breaking));
}

std::deque<schema_version> random_history(world& chance, int changes) {
  std::deque<schema_version> history;
  shape is;
  is.indexes = {static_cast<index_use>(chance.pick(3)), static_cast<index_use>(chance.pick(3))};
  is.has_unique_label = chance.one_in(4);
  history.push_back({is, schema_file::parse(yaml_of(is), "first")});
  while (std::cmp_less_equal(history.size(), changes)) {
    const int serial = static_cast<int>(history.size());
    const answers told = change_at_random(chance, is, serial);
    const schema_version& from = history.back();
    if (yaml_of(is) == yaml_of(from.is) && is.purges == from.is.purges) continue;
    schema_version& to = history.emplace_back(is, schema_file::parse(yaml_of(is), "next"));
    plan_migrations(from, to, serial, told.choices, told.steps);
  }
  return history;
}

}  // namespace simulation
