#include "operation/shared_fetch.hpp"

#include <algorithm>

namespace monotable::detail {
namespace {

/// A batch reports only its total, so each get's share is worked out as DynamoDB does.
double units_for_reading(const std::optional<value_reader>& stored, bool consistent) {
  constexpr std::size_t bytes_in_unit = 4096;
  const std::size_t bytes = stored ? json_writer().attributes(stored->to_item()) : 1;
  const std::size_t units = (bytes + bytes_in_unit - 1) / bytes_in_unit;
  return static_cast<double>(units) / (consistent ? 1 : 2);
}

task<fetched_items> fetch_gathered(session& call, const wanted_item& wanted,
                                   const fetch_options& options) {
  shared_read own{&wanted, options.consistent};
  const reply answer = co_await call.join(own);
  if (answer.failure) fail(*answer.failure);
  if (own.outcome) {
    const shared_outcome& outcome = *own.outcome;
    call.used += {.requests = outcome.used.requests,
                  .retries = outcome.used.retries,
                  .hedges = outcome.used.hedges};
    for (const shared_outcome::attempt& one : outcome.attempts)
      call.world.note_attempt(one.operation, one.answer, one.aws_type);
    if (!outcome.failure) {
      const std::optional<value_reader>& stored = outcome.fetched.items[own.slot];
      if (stored) ++call.used.items_read;
      if (call.context.reports_capacity)
        call.used.read_units += units_for_reading(stored, own.consistent);
      co_return fetched_items{{}, {stored}, std::move(own.outcome)};
    }
    if (outcome.failure->is_retryable()) fail(*outcome.failure);
    // Another get's key may be to blame, or a policy that allows no batches.
  }
  co_return co_await fetch_one(call, wanted, options);
}

/// Ends a read for the cache, however the call ends.
class cache_claim {
 public:
  cache_claim(item_cache& cache, std::string_view table_name, const item& key,
              item_cache::stamp claim)
      : cache_(cache), table_name_(table_name), key_(key), claim_(claim) {}
  cache_claim(const cache_claim&) = delete;
  cache_claim& operator=(const cache_claim&) = delete;
  ~cache_claim() { cache_.end_read(table_name_, key_, claim_, std::move(found)); }

  std::optional<item_cache::content> found;

 private:
  item_cache& cache_;
  std::string_view table_name_;
  const item& key_;
  item_cache::stamp claim_;
};

}  // namespace

task<fetched_items> fetch_for_get(session& call, const wanted_item& wanted,
                                  const fetch_options& options) {
  if (call.world.gathers_gets() && options.projection.empty() && options.parameters.empty())
    return fetch_gathered(call, wanted, options);
  return fetch_one(call, wanted, options);
}

task<fetched_items> fetch_through_cache(session& call, const wanted_item& wanted,
                                        std::chrono::milliseconds max_age) {
  using advice = item_cache::finding::advice;
  constexpr std::chrono::milliseconds longest_pause(8);
  item_cache& cache = call.settings.items;
  const std::string_view table_name = call.context.name_of(*wanted.home);
  const moment oldest = call.world.instant().after(-max_age);
  const auto look_up = [&] {
    return cache.look_up(table_name, wanted.home->key(), wanted.key, oldest, call.world.instant());
  };
  item_cache::finding known = look_up();
  // If that read fails, those who waited go on side by side, and not each after the other.
  const item_cache::stamp awaited = known.claim;
  const auto should_wait = [&] {
    return known.next == advice::wait && known.claim == awaited && !call.world.holds_up_others();
  };
  // The call that is reading may be on another thread, with an event loop of its own.
  for (std::chrono::milliseconds pause(1); should_wait();
       pause = std::min(pause * 2, longest_pause)) {
    co_await wait(call, pause);
    known = look_up();
  }
  if (known.next == advice::use) {
    ++call.used.cache_hits;
    const auto stored = known.stored ? std::optional(value_reader(*known.stored)) : std::nullopt;
    co_return fetched_items{{}, {stored}, std::move(known.stored)};
  }
  // Any other read could be older than it seems, and older than this client's own writes.
  const fetch_options options{.consistent = true};
  if (known.next != advice::read) co_return co_await fetch_for_get(call, wanted, options);
  cache_claim claim(cache, table_name, wanted.key, known.claim);
  fetched_items fetched = co_await fetch_for_get(call, wanted, options);
  const std::optional<value_reader>& stored = fetched.items.front();
  claim.found = stored ? std::make_shared<const item>(stored->to_item()) : nullptr;
  co_return fetched;
}

}  // namespace monotable::detail
