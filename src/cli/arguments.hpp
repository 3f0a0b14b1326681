#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "toolkit/commands/item_commands.hpp"
#include "toolkit/transfer/export.hpp"
#include "toolkit/transfer/import.hpp"

namespace monotable::cli {

using namespace toolkit;

/// The command line, parsed. Each command uses its own few of these.
struct arguments {
  /// Such as "get" or "table create".
  std::string command;

  std::string schema = "monotable.yaml";
  std::string table, local_file, endpoint, profile, region;
  bool dry_run = false;
  bool json = false;
  bool yes = false;

  std::string entity, text, condition, cursor, cpp_namespace, output;
  query_arguments query;
  change_arguments changes;
  std::optional<std::size_t> limit;
  bool reverse = false;
  bool consistent = false;
  bool upsert = false;
  double capacity = 0;
  int port = 8000;

  std::vector<std::string> import_names, renamed;
  std::string decimal_mark, date_order;
  import_options importing;
  export_options exporting;
};

/// Returns an exit code instead where parsing is all there is to do: for help, completion and wrong
/// usage.
std::optional<int> parse_arguments(int argc, char** argv, arguments& parsed);

}  // namespace monotable::cli
