#include "cli/commands.hpp"
#include "cli/item_printer.hpp"
#include "toolkit/text/expression_language.hpp"
#include "toolkit/transfer/line_reader.hpp"

namespace monotable::cli {
namespace {

bool wants_table(const arguments& given) { return output_is_terminal() && !given.json; }

write_spec write_from(const entity_model& entity, const arguments& given) {
  if (given.command == "create" || given.command == "put") {
    const std::string json =
        given.text == "-" ? read_text("/dev/stdin", {}, max_line_bytes) : given.text;
    return whole_write_from(given.command == "put" ? write_kind::put : write_kind::create, entity,
                            json);
  }
  if (given.command == "delete")
    return write_of(write_kind::erase, returning::old, address_from(entity, given.query.key));
  write_spec update = write_of(given.upsert ? write_kind::upsert : write_kind::update,
                               returning::stored, address_from(entity, given.query.key));
  update.changes = changes_from(entity, given.changes);
  return update;
}

/// Prints the command's item, which must be there.
outcome print_result(workspace& work, const entity_model& entity, command_ref command) {
  item_printer printer(wants_table(work.given));
  if (!work.run(command, printer)) return outcome::success;
  if (printer.printed == 0)
    fail(errc::not_found,
         concat("there is no ", entity.spec.name, " with ",
                join(name_list(work.given.query.key.begin(), work.given.query.key.end()), " ")));
  printer.finish();
  return outcome::success;
}

}  // namespace

outcome run_write(workspace& work) {
  const entity_model& entity = work.schema().entity(work.given.entity);
  write_spec write = write_from(entity, work.given);
  if (!work.given.condition.empty()) write.when = parse_condition(entity, work.given.condition);
  return print_result(work, entity, &write);
}

outcome run_get(workspace& work) {
  const entity_model& entity = work.schema().entity(work.given.entity);
  get_spec get = get_from(entity, work.given.query.key);
  get.consistent = work.given.consistent;
  return print_result(work, entity, &get);
}

outcome run_read(workspace& work) {
  const arguments& given = work.given;
  read_spec read = given.command == "scan"
                       ? scan_from(work.schema(), given.entity, given.query.index)
                       : query_from(work.schema(), given.query);
  if (!given.condition.empty()) add_where(read, given.condition);
  read.limit = given.limit;
  read.cursor = given.cursor;
  read.reverse = given.reverse;
  read.consistent = given.consistent;
  if (given.dry_run) return work.show(&read), outcome::success;

  item_printer printer(wants_table(given));
  const auto& client = work.client();
  job reading = work.start_job(!output_is_terminal());
  read_all(client, read, printer, reading);
  printer.finish();
  if (printer.printed == 0 && output_is_terminal()) report("No items.");
  if (!printer.cursor.empty()) report("cursor: " + printer.cursor);
  return outcome::success;
}

}  // namespace monotable::cli
