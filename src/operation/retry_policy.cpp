#include "operation/retry_policy.hpp"

#include <algorithm>
#include <array>
#include <random>
#include <utility>

#include "operation/session.hpp"

namespace monotable::detail {

bool retry_quota::try_spend(int cost) {
  int tokens = tokens_.load();
  // An exchange that fails puts the present count in `tokens`.
  while (tokens >= cost) {
    if (tokens_.compare_exchange_weak(tokens, tokens - cost)) return true;
  }
  return false;
}

void retry_quota::refund(int amount) {
  int tokens = tokens_.load();
  while (tokens < capacity) {
    if (tokens_.compare_exchange_weak(tokens, std::min(capacity, tokens + amount))) return;
  }
}

std::chrono::milliseconds doubled_delay(std::chrono::milliseconds delay, int times) {
  constexpr int most_doublings = 20;
  for (int i = 0; i < std::min(times, most_doublings); ++i) delay *= 2;
  return delay;
}

std::chrono::milliseconds random_delay(std::chrono::milliseconds longest) {
  thread_local std::minstd_rand random(std::random_device{}());
  return std::chrono::milliseconds(
      std::uniform_int_distribution<std::int64_t>(0, longest.count())(random));
}

std::chrono::milliseconds backoff(carrier& world, std::chrono::milliseconds base, int retry,
                                  std::chrono::milliseconds longest) {
  return world.jitter(std::min(doubled_delay(base, retry), longest));
}

classified_failure classify(int status, std::string_view type) {
  using enum failure_class;
  static constexpr auto by_type = std::to_array<std::pair<std::string_view, classified_failure>>({
      {"ConditionalCheckFailedException", {refused, errc::condition_failed}},
      {"TransactionCanceledException", {refused, errc::rejected}},
      {"ProvisionedThroughputExceededException", {throttled, errc::throttled}},
      {"ThrottlingException", {throttled, errc::throttled}},
      {"RequestLimitExceeded", {throttled, errc::throttled}},
      {"LimitExceededException", {throttled, errc::throttled}},
      {"TransactionConflictException", {conflict, errc::contention}},
      {"TransactionInProgressException", {in_progress, errc::contention}},
      {"ReplicatedWriteConflictException", {transient, errc::contention}},
      {"RequestTimeout", {ambiguous, errc::network_failed}},
      {"RequestTimeoutException", {ambiguous, errc::network_failed}},
      {"ResourceNotFoundException", {final, errc::table_not_found}},
      {"ResourceInUseException", {final, errc::table_exists}},
      {"AccessDeniedException", {final, errc::access_denied}},
      {"UnrecognizedClientException", {final, errc::access_denied}},
      {"InvalidSignatureException", {final, errc::access_denied}},
      {"IncompleteSignatureException", {final, errc::access_denied}},
      {"MissingAuthenticationTokenException", {final, errc::access_denied}},
      {"ExpiredTokenException", {final, errc::access_denied}},
  });
  for (const auto& [name, failure] : by_type) {
    if (name == type) return failure;
  }
  if (status == 429) return {throttled, errc::throttled};
  if (status >= 500) return {ambiguous, errc::service_failed};
  return {final, status == 401 || status == 403 ? errc::access_denied : errc::rejected};
}

}  // namespace monotable::detail
