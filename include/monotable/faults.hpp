#pragma once

// Failures on purpose, for tests. See docs/guides/testing.md.

#include <cstddef>
#include <cstdint>
#include <string>

#include "monotable/error.hpp"

namespace monotable {

/// What the local engine does to a program, of all that DynamoDB may. Each number is the chance,
/// from 0 to 1, that a request which can meet the fault does. The same seed and the same requests
/// give the same faults.
struct fault_mode {
  /// It chooses the faults.
  std::uint64_t seed = 1;
  /// An eventually consistent read of the table misses some of the last 20 requests' writes.
  double stale_reads = 0.3;
  /// A read of a global index does the same.
  double lagging_indexes = 0.5;
  /// The request is refused for lack of capacity.
  double throttling = 0.05;
  /// A batch does only a part of its work.
  double unprocessed_items = 0.3;
  /// A page ends early. With a filter, it can then be empty although more follow.
  double short_pages = 0.3;
  /// A write meets another transaction.
  double conflicts = 0.05;
  /// No reply comes, to a request that may or may not have run.
  double lost_replies = 0.02;
  /// Before a request, some of the items that have expired are deleted.
  double expiry_sweeps = 0.05;
};

/// One call that is to fail, for `client::fail_next`. An empty text matches every call.
struct planned_failure {
  errc code = errc::throttled;
  /// These are as in `call_info`.
  std::string operation{};
  std::string entity{};
  std::string label{};
  /// How many matching calls are to pass first.
  std::size_t skip = 0;
  /// Whether the call does its work and then fails, as one with `outcome_unknown` may have.
  bool is_applied = false;
};

}  // namespace monotable
