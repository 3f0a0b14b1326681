// Guarantee 17 across versions: relationships come, change and go while clients of every version
// write, freeze and die. Afterwards they are worked out again from the stored items.

#include <format>

#include "operation/operation.hpp"
#include "operation/send.hpp"
#include "simulation/stage.hpp"
#include "support/checks.hpp"
#include "toolkit/operate/migrate/migration_set.hpp"
#include "toolkit/support/text/field_input.hpp"

namespace simulation {
namespace {

namespace toolkit = mt::toolkit;
using detail::write_kind;

/// One version of a schema of teams and their tasks.
struct linked_shape {
  bool has_link = false;
  bool cascades = false;
  /// The names of the fields, each of which is empty while the version lacks it.
  std::string count, sum, copy;
  bool counts_large_only = false;
  std::string name = "name0";
  std::string hours = "hours0";

  [[nodiscard]] std::string yaml() const {
    const auto field = [](const std::string& called, const std::string& terms) {
      return called.empty() ? "" : std::format(", {}: {{{}}}", called, terms);
    };
    const std::string where = counts_large_only ? ", where: " + hours + " >= 3" : "";
    const std::string link = std::format("team: {{to: Team, by: [team], on_delete: {}}}",
                                         cascades ? "cascade" : "refuse");
    return std::format(R"(monotable: 1
table: {{name: Sim, key: [pk, sk], indexes: {{gsi1: {{key: [gsi1pk, gsi1sk], project: keys}}}}}}
entities:
  Team:
    key: ["TEAM#{{id}}", "TEAM"]
    fields: {{id: string, {}: string{}{}}}
  Task:
    key: ["TASK#{{id}}", "TASK"]
    indexes: {{gsi1: ["OF#{{team}}", "{{id}}"]}}
    links: {{{}}}
    fields: {{id: string, team: string, {}: int{}}}
)",
                       name, field(count, "type: int, count: Task.team" + where),
                       field(sum, "type: int, sum: Task.team." + hours), has_link ? link : "",
                       hours, field(copy, "type: string, copy: team." + name));
  }
};

struct linked_totals {
  std::size_t writes = 0, migrations = 0, downs = 0, deaths = 0, ended_early = 0;
};

class linked_history {
 public:
  linked_history(const std::string& engine_url, std::uint32_t seed, linked_totals& total)
      : world_(engine_url, seed, omission::none),
        stage_{world_, "linked" + std::to_string(seed), {}},
        total_(total) {
    add_version({}, {});
    for (int left = 1 + world_.pick(3); left > 0; --left) add_random_version();
  }
  linked_history(const linked_history&) = delete;
  linked_history& operator=(const linked_history&) = delete;
  ~linked_history() {
    clients_.clear();
    static_cast<void>(world_.ask("DeleteTable", R"({"TableName":")" + stage_.table_name + "\"}"));
  }

  void run() {
    toolkit::operate::migration_set migrations(stage_.history.back().view());
    for (const schema_version& version : stage_.history) {
      for (const auto& one : version.migrations) migrations.add(one);
    }
    world_.has_faults = false;
    const detail::table_spec creation{stage_.history.front().file.home};
    execute(&creation);
    static_cast<void>(toolkit::operate::migration_set(stage_.history.front().view())
                          .start_empty_table(executor()));
    for (const char* team : {"a", "b"}) {
      const detail::write_spec create =
          whole(0, 0, write_kind::create, {{"id", team}, {"name0", "N"}});
      execute(&create);
    }
    world_.has_faults = true;
    for (int i = 0; i < 4; ++i) clients_.emplace_back(run_client());
    pass(std::chrono::seconds(60));
    for (std::size_t next = 1; next < shapes_.size() && !stage_.was_told_of_damage; ++next) {
      migrate_to(next, migrations);
      // Until a link is there for good, erasing a team would make orphans.
      may_erase_teams_ = true;
      pass(std::chrono::seconds(60));
    }
    stage_.is_ending = true;
    while (!std::ranges::all_of(clients_, [](const auto& client) { return client->done(); }))
      step();
    if (stage_.was_told_of_damage) {
      ++total_.ended_early;
      return;
    }
    world_.has_faults = false;
    const detail::settle_spec settle{stage_.history.back().file.home};
    execute(&settle);
    check(shapes_.back());
  }

 private:
  void add_version(const linked_shape& is, const toolkit::operate::plan_choices& choices) {
    shapes_.push_back(is);
    auto& history = stage_.history;
    history.push_back({{}, toolkit::schema::schema_file::parse(is.yaml(), "linked")});
    if (history.size() > 1)
      plan_migrations(history.end()[-2], history.back(), static_cast<int>(history.size()), choices,
                      {});
  }

  void add_random_version() {
    linked_shape is = shapes_.back();
    const std::string serial = std::to_string(shapes_.size());
    toolkit::operate::plan_choices choices;
    const auto toggle = [&](std::string& field, const std::string& entity,
                            const std::string& stem) {
      if (!field.empty()) choices.dropped.push_back(entity + "." + field);
      field = field.empty() ? stem + serial : "";
    };
    const auto rename = [&](std::string& field, const std::string& entity,
                            const std::string& stem) {
      if (field.empty()) return;
      choices.renamed.push_back(entity + "." + field + "=" + stem + serial);
      field = stem + serial;
    };
    const bool is_first = !std::exchange(is.has_link, true);
    const int choice = world_.pick(9);
    const auto chooses = [&](int number) {
      return is_first ? number < 4 && !world_.one_in(3) : choice == number;
    };
    if (chooses(0)) toggle(is.count, "Team", "count");
    if (chooses(1)) toggle(is.sum, "Team", "sum");
    if (chooses(2)) toggle(is.copy, "Task", "copy");
    if (chooses(3)) is.cascades = !is.cascades;
    if (chooses(4)) is.counts_large_only = !is.counts_large_only;
    if (chooses(5)) rename(is.count, "Team", "count");
    if (chooses(6)) rename(is.name, "Team", "name");
    if (chooses(7)) rename(is.hours, "Task", "hours");
    if (chooses(8)) rename(is.copy, "Task", "copy");
    if (is.yaml() != shapes_.back().yaml()) add_version(is, choices);
  }

  [[nodiscard]] const detail::entity_model& entity(std::size_t version,
                                                   std::size_t position) const {
    return *stage_.history[version].file.entities[position];
  }

  [[nodiscard]] detail::write_spec whole(std::size_t version, std::size_t position, write_kind kind,
                                         const mt::item& fields) const {
    auto record = std::make_shared<toolkit::support::value_record>(entity(version, position));
    for (const auto& [name, plain] : fields)
      record->fields[record->entity().field(name).position] = plain;
    return write_of(kind, detail::returning::nothing, {&record->entity(), {}}, record);
  }

  detail::write_spec any_write(std::size_t version) {
    const linked_shape& is = shapes_[version];
    const std::string team = world_.one_in(2) ? "a" : "b";
    const std::string task = std::to_string(world_.pick(6));
    const std::string name = "N" + std::to_string(world_.pick(3));
    const auto by_key = [&](write_kind kind, std::size_t position,
                            const mt::update_expression& changes) {
      detail::write_spec write =
          write_of(kind, detail::returning::nothing,
                   {&entity(version, position), {position == 0 ? team : task}});
      write.changes = changes;
      return write;
    };
    switch (world_.pick(10)) {
      case 0: return whole(version, 0, write_kind::put, {{"id", team}, {is.name, name}});
      case 1:
        return by_key(write_kind::update, 0, mt::update_expression().set(mt::path(is.name), name));
      case 2: return by_key(write_kind::erase, may_erase_teams_ ? 0 : 1, {});
      case 3:
        return by_key(write_kind::update, 1,
                      mt::update_expression().increment(mt::path(is.hours), 1));
      case 4:
        return by_key(write_kind::update, 1, mt::update_expression().set(mt::path("team"), team));
      case 5: return by_key(write_kind::erase, 1, {});
      default:
        return whole(version, 1, write_kind::put,
                     {{"id", task}, {"team", team}, {is.hours, world_.pick(6)}});
    }
  }

  detail::task<> act(process& own, std::size_t version) {
    detail::session call(own, own.settings, false);
    co_await detail::wait(call, milliseconds(world_.pick(20'000)));
    const detail::write_spec write = any_write(version);
    const detail::bulk_spec<detail::write_spec> batch =
        detail::bulk_of(std::vector{write, any_write(version)}, {});
    const detail::command_ref command =
        world_.one_in(4) ? detail::command_ref(&batch) : detail::command_ref(&write);
    detail::discarding_sink nothing;
    try {
      co_await start_operation(call, command, nothing);
      ++total_.writes;
    } catch (const mt::exception& thrown) {
      const mt::error& failure = thrown.error();
      for (const mt::unfinished_command& one : failure.unfinished()) note(one.error);
      if (failure.unfinished().empty()) note(failure);
    }
  }

  void note(const mt::error& failure) {
    if (failure.message().contains("was answered")) stage_.was_told_of_damage = true;
    constexpr std::array sound{errc::parent_missing,  errc::has_children,    errc::not_found,
                               errc::schema_outdated, errc::index_not_ready, errc::throttled,
                               errc::network_failed,  errc::outcome_unknown};
    if (!std::ranges::contains(sound, failure.code()))
      throw violation("a call failed with " + failure.message());
  }

  detail::task<> run_client() {
    while (!stage_.is_ending) {
      process own(world_, stage_.table_name, false);
      const std::size_t version = world_.pick(static_cast<int>(stage_.newest_deployable) + 1);
      for (int left = 3 + world_.pick(12); left > 0 && !stage_.is_ending; --left)
        co_await act(own, version);
    }
  }

  void step() {
    world_.step();
    for (std::optional<detail::task<>>& client : clients_) {
      if (client->done()) client->get();
      // Only its sender can mend what a very late request has done, or tell of that.
      const bool may_die = world_.time > world_.late_arrivals_end + std::chrono::minutes(5);
      if (stage_.is_ending || !may_die || !world_.one_in(300)) continue;
      client.reset();
      client.emplace(run_client());
      ++total_.deaths;
    }
  }

  void pass(milliseconds span) {
    for (const milliseconds end = world_.time + span; world_.time < end;) step();
  }

  void execute(detail::command_ref command) {
    process runner(world_, stage_.table_name, true);
    detail::session call(runner, runner.settings, false);
    detail::discarding_sink nothing;
    detail::task<> running = start_operation(call, command, nothing);
    while (!running.done()) step();
    running.get();
  }

  std::function<void(const detail::procedure&)> executor() {
    return [this](const detail::procedure& work) { execute(&work); };
  }

  void migrate_to(std::size_t next, const toolkit::operate::migration_set& migrations) {
    using state = mt::migration_status::state;
    for (const auto& migration : stage_.history[next].migrations) {
      mt::migration_options options{.lease = std::chrono::seconds(16)};
      options.confirm = [](const auto&, const auto&) { return true; };
      options.up_to = migration.name;
      bool is_stuck = false;
      const auto attempt = [&](bool goes_up, double percent) {
        options.canary_percent = percent;
        try {
          if (goes_up) {
            static_cast<void>(migrations.up(executor(), options));
          } else {
            static_cast<void>(migrations.down(executor(), options));
          }
        } catch (const mt::exception& failure) {
          // Work that cannot be settled fails the history at its end, unless a late write is to
          // blame.
          const bool is_unsettled = failure.error().message().contains("is left");
          // A very late write can make an orphan, and its sender is then told so.
          const bool has_orphan = failure.error().message().contains("[parent_missing]");
          if (has_orphan) pass(std::chrono::seconds(60));
          is_stuck = (has_orphan || is_unsettled) && stage_.was_told_of_damage;
          if (failure.error().code() != errc::contention && !is_unsettled && !is_stuck)
            note(failure.error());
        }
      };
      const auto is_now = [&](state wanted) {
        world_.has_faults = false;
        const std::vector<mt::migration_status> all = migrations.status(executor());
        world_.has_faults = true;
        return std::ranges::find(all, migration.name, &mt::migration_status::name)->is == wanted;
      };
      stage_.newest_deployable = next;
      if (world_.one_in(3)) {
        attempt(true, world_.one_in(2) ? 50 : 100);
        while (!is_stuck && !is_now(state::pending)) attempt(false, 100);
        ++total_.downs;
      }
      while (!is_stuck && !is_now(state::applied)) attempt(true, 100);
      if (is_stuck) return;
      ++total_.migrations;
    }
  }

  void check(const linked_shape& is) const {
    std::map<std::string, mt::item> teams;
    std::vector<mt::item> tasks;
    for (mt::item& one : stage_.scan()) {
      const std::string key = one["pk"].as_string();
      if (key.starts_with("$mt#work") || one["_mtv"] == "erased")
        throw violation("work is left: " + key);
      if (one["_type"] == "Team") teams.emplace(one["id"].as_string(), one);
      if (one["_type"] == "Task") tasks.push_back(one);
    }
    const auto require = [](bool holds, const std::string& what, const mt::item& where) {
      if (!holds) throw violation(what + ", in " + to_string(mt::value(where)));
    };
    std::map<std::string, mt::decimal> children;
    std::map<std::string, mt::decimal> counts;
    std::map<std::string, mt::decimal> sums;
    for (mt::item& task : tasks) {
      const std::string team = task["team"].as_string();
      require(teams.contains(team), "the team is missing", task);
      require(is.copy.empty() || task[is.copy] == teams[team][is.name], "the copy is stale", task);
      const mt::decimal hours = task[is.hours].as_number();
      children[team] += 1;
      counts[team] += !is.counts_large_only || hours >= 3 ? 1 : 0;
      sums[team] += hours;
    }
    for (auto& [id, team] : teams) {
      const mt::value counted = team["_mt#children#Task.team"];
      require((counted.is_null() ? 0 : counted.as_number()) == children[id], "the ledger is wrong",
              team);
      require(is.count.empty() || team[is.count] == counts[id], "the count is wrong", team);
      require(is.sum.empty() || team[is.sum] == sums[id], "the sum is wrong", team);
    }
  }

  world world_;
  stage stage_;
  linked_totals& total_;
  std::vector<linked_shape> shapes_;
  bool may_erase_teams_ = false;
  std::deque<std::optional<detail::task<>>> clients_;
};

TEST(LinkedHistories, KeepEveryRelationship) {
  const mt::client engine = mt::client::local().value();
  const std::size_t first = count_from("MONOTABLE_FIRST_HISTORY", 1);
  const std::size_t count = count_from("MONOTABLE_HISTORIES", 12);
  linked_totals total;
  for (std::size_t seed = first; seed < first + count; ++seed) {
    try {
      linked_history(engine.endpoint(), seed, total).run();
    } catch (const std::exception& found) {
      ADD_FAILURE() << "in history " << seed << ": " << found.what();
    }
  }
  std::cout << count << " histories: " << total.writes << " writes, " << total.migrations
            << " migrations up, " << total.downs << " down, " << total.deaths << " deaths; "
            << total.ended_early << " ended early\n";
  EXPECT_GT(total.writes, count);
}

}  // namespace
}  // namespace simulation
