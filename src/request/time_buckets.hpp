#pragma once

#include "monotable/detail/request/command_spec.hpp"

namespace monotable::detail {

/// The time buckets that a query goes through, each named by the time at which it starts.
class time_buckets {
 public:
  /// The query must have a `walk`. Throws `invalid_command` if it lacks a bound that it needs, or
  /// spans too many buckets. `latest` is its end where it needs no upper bound.
  time_buckets(const read_spec& query, bool goes_back, timestamp latest);

  [[nodiscard]] timestamp current() const { return current_; }
  [[nodiscard]] bool has_next() const;
  void advance();
  /// Goes to the bucket that a cursor names.
  void resume_at(timestamp bucket) { current_ = bucket; }

 private:
  format size_;
  bool goes_back_;
  timestamp first_, last_, current_;
};

}  // namespace monotable::detail
