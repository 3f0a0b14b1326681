#pragma once

#include <any>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "monotable/detail/value/access.hpp"
#include "monotable/error.hpp"

namespace monotable::detail {

struct error_details {
  errc code = errc::invalid_command;
  std::string cause, operation, entity, field, aws_type, request_id, cursor;
  /// For `decode_failed`: the cause without the words that name the item.
  std::string cause_in_item;
  std::optional<std::size_t> command_index, stopped_at;
  std::vector<unfinished_command> unfinished;
  std::vector<throttling_reason> throttling_reasons;
  std::any partial;
};

/// Lets each layer add what it knows as the error passes.
inline error_details& details_of(error& failure) { return access::details(failure); }

/// Inside the library a failure travels as an exception; `client` turns it into a result.
[[noreturn]] void fail(errc code, std::string cause, std::string_view field = {});
[[noreturn]] void fail(error failure);

/// Throws `inner` again with `parent`, a name or "[3]", in front of its field path.
[[noreturn]] void fail_within(std::string_view parent, const exception& inner);

}  // namespace monotable::detail
