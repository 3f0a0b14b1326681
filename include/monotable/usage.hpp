#pragma once

// The count of requests, capacity units and items that calls have used.

#include <cstddef>

namespace monotable {

/// What calls have cost. Pass it as a call's `call_options`, and the call adds to it, whether it
/// succeeds or fails.
struct usage {
  /// The number of requests that were sent, retries included.
  std::size_t requests = 0;
  /// The number of times that a request was tried again after it failed.
  std::size_t retries = 0;
  /// The read units, as DynamoDB reports them. It reports none for a request that fails.
  double read_units = 0;
  /// The same for write units.
  double write_units = 0;
  /// The number of items that DynamoDB read, before any filter.
  std::size_t items_read = 0;
  /// The number of items that reads gave as their results.
  std::size_t items_returned = 0;
  /// The number of requests for the table's schema record. A client makes one for each lease, of
  /// one read unit, on behalf of all its calls. They are in none of the figures above.
  std::size_t schema_reads = 0;
  /// The number of written items whose cascade, clear or copies the call left unfinished, for
  /// `settle` to finish.
  std::size_t unsettled = 0;
  /// The number of `requests` that were second copies of a slow read. The units of the copy that
  /// lost are not reported.
  std::size_t hedges = 0;
  /// The number of gets that the client's cache answered.
  std::size_t cache_hits = 0;

  /// Adds each of another's figures to this one's.
  usage& operator+=(const usage& more) {
    requests += more.requests;
    retries += more.retries;
    read_units += more.read_units;
    write_units += more.write_units;
    items_read += more.items_read;
    items_returned += more.items_returned;
    schema_reads += more.schema_reads;
    unsettled += more.unsettled;
    hedges += more.hedges;
    cache_hits += more.cache_hits;
    return *this;
  }
};

}  // namespace monotable
