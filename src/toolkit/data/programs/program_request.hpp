#pragma once

// From a program's request to a command.

#include <variant>

#include "monotable/detail/operation/command_ref.hpp"
#include "monotable/detail/request/stream_spec.hpp"
#include "toolkit/data/programs/named_options.hpp"
#include "toolkit/schema/file/schema_file.hpp"

namespace monotable::toolkit::data {

/// What a program gets back.
enum class reply_shape : std::uint8_t {
  /// One item, or null.
  item,
  /// The same, with a digest by which a `modify` tells that it is unchanged.
  item_to_edit,
  /// One of those for each command or key.
  items,
  page,
  count,
  changes,
  nothing
};

struct program_command {
  std::variant<get_spec, write_spec, read_spec, transact_get_spec, transact_write_spec,
               bulk_spec<get_spec>, bulk_spec<write_spec>, matching_write_spec, settle_spec,
               tenant_erasure_spec, table_spec, stream_spec>
      spec;
  reply_shape shape;
  /// For `items`.
  std::size_t size = 0;

  [[nodiscard]] command_ref reference() const;
};

struct program_request {
  /// `json` has `op`, and as that needs them, `name`, `input`, `options`, `mode` and `edit`.
  program_request(value json, language spoken);

  std::string operation, name, mode;
  value input, edit;
  named_options options;
};

/// Takes the options that belong to the command, and throws if there are others. The command
/// borrows the schema.
program_command command_from(const schema_file& schema, program_request request);

/// Tells whether an item's fields have changed between two reads. The order in which DynamoDB sends
/// a map's entries or a set's members does not count.
std::string digest_of_fields(const delivery& found);

}  // namespace monotable::toolkit::data
