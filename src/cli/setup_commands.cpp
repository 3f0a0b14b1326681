#include <cerrno>
#include <condition_variable>
#include <filesystem>
#include <fstream>
#include <mutex>
#include <system_error>

#include "cli/commands.hpp"
#include "monotable/schema/schema_rules.hpp"
#include "monotable/typed/sinks.hpp"
#include "toolkit/generate/cpp_header.hpp"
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

/// The file gets its name only once it is whole.
void write_file(const std::string& path, std::string_view content) {
  const std::string unfinished = path + ".unfinished";
  std::ofstream file(unfinished, std::ios::binary);
  file << content;
  file.close();
  const std::string cause = std::generic_category().message(errno);
  if (file) return std::filesystem::rename(unfinished, path);
  std::filesystem::remove(unfinished);
  fail(errc::file_failed, concat("cannot write ", path, ": ", cause));
}

}  // namespace

outcome run_init(workspace& work) {
  const std::string& path = work.given.schema;
  if (work.given.dry_run) return print(starter_schema), outcome::success;
  if (std::filesystem::exists(path))
    fail(errc::file_failed, concat(path, " exists already; choose another name with --schema"));
  write_file(path, starter_schema);
  report(concat("Wrote ", path, ". Next: monotable --local shop.db table create"));
  return outcome::success;
}

outcome run_local(workspace& work) {
  const std::stop_token& stop = work.stop();
  const local_engine engine({work.given.local_file, {}, bundled_engine(), work.given.port});
  print(engine.url() + "\n");
  flush_output();
  report("Give that to other programs as AWS_ENDPOINT_URL, with any credentials. Ctrl-C stops it.");
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait(lock, stop, [] { return false; });
  return outcome::success;
}

outcome run_table(workspace& work) {
  const table& home = *work.schema().home;
  const bool creates = work.given.command == "table create";
  if (!creates && !work.given.dry_run && !work.given.yes &&
      !confirm(concat("Delete the table ", work.table_name(), " and all its items?"))) {
    fail(errc::invalid_command, "nothing was deleted; answer yes, or give --yes");
  }
  const table_spec command{&home, creates, expiry_attribute_of(home, work.schema().specs()), {}};
  void_sink nothing;
  if (work.run(&command, nothing))
    report(concat("The table ", work.table_name(), creates ? " is ready." : " is deleted."));
  return outcome::success;
}

outcome run_generate_cpp(workspace& work) {
  const std::string header = generate_cpp(work.schema(), work.given.cpp_namespace);
  work.given.output.empty() || work.given.dry_run ? print(header)
                                                  : write_file(work.given.output, header);
  return outcome::success;
}

}  // namespace monotable::cli
