// Commands for trying a design out.

#include <fmt/core.h>

#include <limits>

#include "cli/commands.hpp"
#include "studio/server.hpp"
#include "toolkit/data/samples/fill.hpp"
#include "value/attempt.hpp"

namespace monotable::cli {
namespace {

struct studio_options {
  std::string prices_file;
  int port = 0;
  bool writes = false;
  std::size_t count = 20;
};

std::string place_of_table(const global_options& given) {
  std::vector<std::string> parts;
  for (const auto& [word, name] :
       {std::pair("environment", &given.environment), std::pair("table", &given.table),
        std::pair("database", &given.local_file), std::pair("server", &given.endpoint),
        std::pair("profile", &given.profile), std::pair("region", &given.region)}) {
    if (!name->empty()) parts.push_back(concat(word, " ", *name));
  }
  return parts.empty() ? "your default AWS settings" : join(parts);
}

outcome run_studio(workspace& work, const studio_options& given) {
  // The studio also opens a schema that does not load.
  const bool is_protected = attempt([&] {
                              return protected_environment_at(work.given, work.schema()) != nullptr;
                            }).value_or(false);
  const bool is_free = !work.given.local_file.empty() && !is_protected;
  const bool may_write = !work.given.dry_run && (given.writes || is_free);
  if (given.writes) work.require_yes_if_protected("Let the studio change its items?");
  const auto connect = [&work](const schema_file& schema) {
    client_options options = work.aws_options();
    options.max_fan_out = std::numeric_limits<std::size_t>::max();
    if (!work.given.table.empty())
      options.table_names.emplace(schema.home->name(), work.given.table);
    return work.connect_with(options);
  };
  const auto announce = [](const std::string& address) {
    print(address + "\n");
    flush_output();
    report("Open that address. Ctrl-C stops the studio.");
  };
  studio::serve({.schema_path = work.given.schema,
                 .prices = given.prices_file.empty() ? design::price_list()
                                                     : design::price_list::load(given.prices_file),
                 .port = given.port,
                 .local_file = work.given.local_file,
                 .place = place_of_table(work.given),
                 .may_write = may_write,
                 .connect = connect,
                 .announce = announce},
                work.stop());
  return outcome::success;
}

outcome run_fill(workspace& work, const studio_options& given) {
  if (work.given.local_file.empty())
    fail(errc::invalid_command,
         "made-up items are only for a table of --local; `copy` can take them from there");
  if (work.given.dry_run) return outcome::success;
  work.require_yes_if_protected("Add made-up items to it?");
  data::job filling = work.start_job(true);
  bool is_whole = true;
  for (const data::filled_entity& one :
       data::fill_table(*work.client(), work.schema(), given.count, filling)) {
    report(fmt::format("{:>9} {}{}", one.count, one.entity->spec.name,
                       one.obstacle ? ": " + one.obstacle->cause() : ""));
    is_whole = is_whole && (!one.obstacle || one.obstacle->code() == errc::already_exists);
  }
  return is_whole ? outcome::success : outcome::failure;
}

}  // namespace

void add_studio_commands(command_line& line) {
  auto& to = line.keep<studio_options>();
  auto& live =
      line.add("studio", "Explore, edit and design in a browser",
               "  monotable --local shop.db studio\n  monotable --env staging studio --write",
               with(to, run_studio));
  live.add_option("--port", to.port, "On 127.0.0.1; any that is free by default")
      ->check(CLI::Range(0, 65535).description(""));
  live.add_flag("--write", to.writes,
                "Let the page change the items of a table that is protected, or is not local");
  add_prices(live, to.prices_file);
  add_yes(live, line.given);

  auto& fill = line.add("fill", "Add plausible linked items to a local table",
                        "  monotable --local shop.db fill --count 1000", with(to, run_fill));
  fill.add_option("--count", to.count,
                  "Items of each entity that refers to no other; 20 by default")
      ->type_name("N")
      ->check(CLI::Range(1, 1'000'000).description(""));
  add_yes(fill, line.given);
}

}  // namespace monotable::cli
