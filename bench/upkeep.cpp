// What the schema record and relationships cost, on the local engine. It prints Markdown tables.

#include <format>
#include <iostream>
#include <monotable/toolkit/migration.hpp>
#include <ranges>

#include "entities.hpp"
#include "turns.hpp"
#include "workload.hpp"

namespace {

using mt::attr;

struct Team {
  std::string id, name;
  int last = 0;
  int tasks = 0;
};

struct Task {
  std::string team;
  int number = 0;
  std::string team_name{};
};

constexpr auto plain_teams = mt::entity<Team>(shop, "Team").key("TEAM#{id}", "TEAM");
constexpr auto plain_tasks = mt::entity<Task>(shop, "Task").key("TEAM#{team}", "TASK#{number:08}");
constexpr auto teams = plain_teams.count("tasks", "Task.team");
constexpr auto tasks =
    plain_tasks.link("team", {.to = "Team", .by = {"team"}, .on_delete = mt::on_delete::cascade});
constexpr auto copying_tasks = tasks.copy("team_name", "team.name");

constexpr auto first_schema = mt::schema(shop, orders);
constexpr auto moved_orders = orders.stored_as("total_cents", "cents");
constexpr auto second_schema = mt::schema(shop, moved_orders);

void compare_versions() {
  std::vector<mt::client> tables;
  for (int i = 0; i < 3; ++i) {
    const mt::client& db = tables.emplace_back(mt::client::local().value());
    db.run(mt::create_table(shop)).value();
    if (i > 0) mt::migrator(db, first_schema).start_empty_table().value();
    db.run(mt::put_all<orders>(make_orders(100))).value();
  }
  mt::migrator migrating(tables.back(), second_schema);
  migrating.add(mt::migration("0001").between(first_schema, second_schema)).value();
  migrating.up().value();

  const Order order = make_order({}, 0);
  const auto on_each = [&tables](std::string_view name, const auto& command) {
    std::vector<std::function<void()>> ways;
    ways.reserve(tables.size());
    for (const mt::client& db : tables) ways.emplace_back([&] { db.run(command).value(); });
    compare(name, ways);
  };
  std::cout << "\n|  | no record | a record | code that is behind |\n| --- | --- | --- | --- |\n";
  on_each("get", mt::get<orders>(order.customer_id, order.order_id));
  on_each("put", mt::put<orders>(order));
  on_each("update", mark_paid(order));
  on_each("query-100", mt::query<orders>(order.customer_id));
}

template <std::size_t Count>
mt::client table_with_team(const mt::table_schema<Count>& schema) {
  mt::client db = mt::client::local().value();
  db.run(mt::create_table(schema)).value();
  db.run(mt::create<plain_teams>({"t", "Team"})).value();
  return db;
}

void compare_counting() {
  const mt::client by_hand = table_with_team(mt::schema(shop, plain_teams, plain_tasks));
  const mt::client declared = table_with_team(mt::schema(shop, teams, tasks));
  int number = 0;
  const auto count_by_hand = [&] {
    by_hand
        .run(mt::transaction(mt::create<plain_tasks>({"t", ++number}),
                             mt::update<plain_teams>("t").increment(attr<&Team::tasks>)))
        .value();
  };
  const auto count_as_declared = [&] { declared.run(mt::create<tasks>({"t", ++number})).value(); };
  std::cout << "\n|  | a transaction by hand | declared |\n| --- | --- | --- |\n";
  compare("a counted create", {count_by_hand, count_as_declared});
}

void measure_fan_out(int children) {
  const mt::client db = table_with_team(mt::schema(shop, teams, copying_tasks));
  const auto measure = [&](std::string_view name, const auto& command) {
    mt::usage used;
    const double cpu = cpu_of([&] { db.run(command, used).value(); });
    expect(used.unsettled == 0, "finished work");
    std::cout << std::format("| {} | {} | {} | {:.1f} | {:.0f} |\n", name, children, used.requests,
                             used.write_units / children, cpu / children);
  };
  const auto task = [](int number) { return Task{"t", number}; };
  measure("create_all", mt::create_all<copying_tasks>(std::views::iota(0, children) |
                                                      std::views::transform(task)));
  measure("a change of the source", mt::update<teams>("t").set(attr<&Team::name>, "Other"));
  measure("a cascade", mt::erase<teams>("t"));
}

}  // namespace

int main() try {
  compare_versions();
  compare_counting();
  std::cout << "\n|  | children | requests | write units each | CPU each |\n| --- | --- | --- | "
               "--- | --- |\n";
  for (const int children : {100, 10'000}) measure_fan_out(children);
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
