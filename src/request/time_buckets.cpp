#include "request/time_buckets.hpp"

#include "monotable/detail/schema/format_traits.hpp"
#include "monotable/detail/value/exact_time.hpp"

namespace monotable::detail {
namespace {

constexpr std::int64_t most_buckets = 100'000;

timestamp start_of_bucket(timestamp time, format size) {
  if (size == format::hour) return std::chrono::floor<std::chrono::hours>(time);
  const std::chrono::sys_days day = std::chrono::floor<std::chrono::days>(time);
  const std::chrono::year_month_day date(day);
  if (size == format::date) return day;
  const std::chrono::month month = size == format::month ? date.month() : std::chrono::January;
  return std::chrono::sys_days(date.year() / month / 1);
}

/// No bucket is longer than this, and no two together are as short.
std::chrono::hours longest_bucket(format size) {
  if (size == format::hour) return std::chrono::hours(1);
  if (size == format::date) return std::chrono::days(1);
  return std::chrono::days(size == format::month ? 31 : 366);
}

timestamp time_of(const part_bound& bound) {
  return parse_exact_time(bound.limit.as_string()).value().whole;
}

}  // namespace

time_buckets::time_buckets(const read_spec& query, bool goes_back, timestamp latest)
    : size_(query.walk.value().bucket), goes_back_(goes_back) {
  if (!query.lower || (!query.upper && !query.walk->ends_now)) {
    fail(errc::invalid_command,
         "the pattern's items lie in time buckets, so give its range both bounds, or declare where "
         "it starts with `since`");
  }
  if (!query.upper && time_of(*query.lower) > latest)
    fail(errc::invalid_command,
         "time buckets are walked only up to now, so give a range that starts later an upper bound "
         "too");
  first_ = start_of_bucket(time_of(*query.lower), size_);
  last_ = std::max(first_, start_of_bucket(query.upper ? time_of(*query.upper) : latest, size_));
  if ((last_ - first_) / longest_bucket(size_) > most_buckets)
    fail(errc::invalid_command, "a query walks at most 100000 time buckets; give closer bounds");
  current_ = goes_back ? last_ : first_;
}

bool time_buckets::has_next() const { return goes_back_ ? current_ > first_ : current_ < last_; }

void time_buckets::advance() {
  const timestamp within_next =
      goes_back_ ? current_ - std::chrono::milliseconds(1) : current_ + longest_bucket(size_);
  current_ = start_of_bucket(within_next, size_);
}

}  // namespace monotable::detail
