#include <condition_variable>
#include <filesystem>
#include <mutex>

#include "cli/commands.hpp"
#include "cli/fault_server.hpp"
#include "cli/manual.hpp"
#include "toolkit/generate/common/json_schema.hpp"
#include "toolkit/support/files/files.hpp"
#include "transport/local_engine.hpp"

namespace monotable::cli {
namespace {

constexpr std::string_view starter_schema =
    R"(# A table and its entities. Try it on the local engine:
#   monotable --local shop.db table create
#   monotable --local shop.db create Customer '{"customer_id": "c1", "name": "Ann", "email": "ann@example.com"}'
#   monotable --local shop.db query customer_with_orders customer_id=c1
monotable: 1

table:
  name: Shop
  key: [pk, sk]                       # partition key and sort key, which all entities share
  indexes:
    gsi1: {key: [gsi1pk, gsi1sk]}

types:                                # structures that fields can hold
  Line: {sku: string, quantity: int}

entities:
  Customer:
    key: ["CUSTOMER#{customer_id}", "PROFILE"]            # templates over the fields below
    fields:
      customer_id: string
      name: string
      email: {type: string, unique: true}
      age: optional<int>
      interests: set<string>
  Order:
    key: ["CUSTOMER#{customer_id}", "ORDER#{order_id}"]   # in its customer's partition
    indexes:
      gsi1: ["STATUS#{status}", "{placed_at}"]            # follows every change to these fields
    fields:
      customer_id: {type: string, references: Customer}
      order_id: {type: string, generate: ulid}
      status: {type: string, values: [open, paid, shipped], default: open}
      placed_at: {type: timestamp, role: created}
      total: decimal
      lines: list<Line>
      version: {type: int, role: revision}                # stops lost updates

patterns:                             # queries by name
  customer_with_orders: {entities: [Customer, Order], by: [customer_id]}
  orders_by_status: {entities: [Order], by: [status], range: placed_at}
)";

outcome run_init(workspace& work) {
  const std::string& path = work.given.schema;
  if (work.given.dry_run) return print(starter_schema), outcome::success;
  if (std::filesystem::exists(path))
    fail(errc::file_failed, concat(path, " exists already; choose another name with --schema"));
  write_file(path, starter_schema);
  report(concat("Wrote ", path, ". Next: monotable --local shop.db table create"));
  return outcome::success;
}

struct local_options {
  int port = 8000;
  std::optional<std::uint64_t> fault_seed;
};

outcome run_local(workspace& work, const local_options& given) {
  const std::stop_token& stop = work.stop();
  local_engine engine(
      {work.given.local_file, {}, bundled_engine(), given.fault_seed ? 0 : given.port});
  std::optional<fault_server> faults;
  if (given.fault_seed) faults.emplace(engine, fault_mode{.seed = *given.fault_seed}, given.port);
  print((faults ? faults->url() : engine.promise_url()) + "\n");
  flush_output();
  report("Give that to other programs as AWS_ENDPOINT_URL, with any credentials. Ctrl-C stops it.");
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any stopped;
  while (!stop.stop_requested()) {
    // This starts another engine, after a crash or on a file that was replaced.
    engine.url();
    stopped.wait_for(lock, stop, std::chrono::milliseconds(100), [] { return false; });
  }
  return outcome::success;
}

}  // namespace

void add_setup_commands(command_line& line) {
  line.add("init", "Write a commented starter schema",
           "  monotable init\n  monotable --schema shop.yaml init", run_init);
  auto& serving = line.keep<local_options>();
  auto& local = line.add("local", "Run the local engine for other programs",
                         "  monotable local shop.db --port 8001", with(serving, run_local));
  local.add_option("file", line.given.local_file, "The database; in memory if there is none")
      ->type_name("FILE");
  local.add_option("--faults", serving.fault_seed, "Fail and lag as DynamoDB may, by this seed")
      ->type_name("SEED");
  local.add_option("--port", serving.port, "On 127.0.0.1; 8000 by default, and 0 for any")
      ->check(CLI::Range(0, 65535).description(""));

  auto& shell = line.keep<std::string>();
  line.add("completion", "Print a shell's completion script",
           "  source <(monotable completion bash)",
           [&](workspace&) { return print(line.completion(shell)), outcome::success; })
      .add_option("shell", shell, "The shell to print it for")
      ->required()
      ->check(CLI::IsMember({"bash", "zsh", "fish"}));

  auto& as_markdown = line.keep<bool>();
  auto& as_json_schema = line.keep<bool>();
  CLI::App& manual = line.add("manual", "Print the man page", "  monotable manual | man -l -",
                              [&](workspace& work) {
                                if (as_json_schema)
                                  return work.deliver(generate::schema_file_json_schema());
                                return work.deliver(as_markdown ? manual_markdown(line.program())
                                                                : manual_page(line.program()));
                              });
  CLI::Option* markdown = manual.add_flag("--markdown", as_markdown, "Print it as Markdown");
  manual.add_flag("--json-schema", as_json_schema, "Print the schema file's JSON Schema instead")
      ->excludes(markdown);
}

}  // namespace monotable::cli
