#include "operation/send.hpp"

#include <algorithm>
#include <utility>

#include "operation/cached_write.hpp"
#include "operation/schema_leases.hpp"
#include "value/text.hpp"
#include "wire/spare_buffers.hpp"

namespace monotable::detail {
namespace {

using std::chrono::milliseconds;

struct failed_attempt {
  failure_class kind;
  error failure;
};

std::string_view short_type(std::string_view type) {
  type = type.substr(0, type.find(':'));
  return type.substr(type.find('#') + 1);
}

/// A transaction that was only throttled, or only met another, can simply be sent again.
classified_failure classify_cancellation(const json_document& body, classified_failure otherwise) {
  classified_failure found = otherwise;
  for (const json_node reason : body["CancellationReasons"].elements()) {
    const std::string_view code = reason["Code"].text();
    if (code == "ProvisionedThroughputExceeded" || code == "ThrottlingError") {
      found = {failure_class::throttled, errc::throttled};
    } else if (code == "TransactionConflict") {
      if (found.kind != failure_class::throttled)
        found = {failure_class::conflict, errc::contention};
    } else if (!code.empty() && code != "None") {
      return otherwise;
    }
  }
  return found;
}

failed_attempt diagnose(const reply& answer, const json_document& body) {
  if (answer.failure) {
    const bool lost = answer.fate == reply::outcome::lost;
    const failure_class kind = lost ? failure_class::ambiguous : failure_class::transient;
    return {answer.worth_retrying ? kind : failure_class::final, *answer.failure};
  }
  const std::string_view type = short_type(body["__type"].text());
  classified_failure found = classify(answer.status, type);
  std::string cause(body[body["message"] ? "message" : "Message"].text());
  if (answer.status == 200) {
    found = {failure_class::ambiguous, errc::service_failed};
    cause = "the reply is not a JSON object";
  } else if (cause.empty()) {
    cause = concat("the server answered with HTTP status ", std::to_string(answer.status));
  }
  // DynamoDB has no error type for a missing index.
  if (cause.starts_with("The table does not have the specified index"))
    found.code = errc::table_not_found;
  if (found.kind == failure_class::refused) found = classify_cancellation(body, found);
  if (found.kind == failure_class::final && answer.worth_retrying)
    found.kind = failure_class::transient;
  // When AWS refuses a signature, its message goes on to quote the signed request, with the session
  // token. So only the first line is kept.
  if (found.code == errc::access_denied) cause.erase(std::min(cause.find('\n'), cause.size()));

  error failure(found.code, std::move(cause));
  details_of(failure).aws_type = type;
  details_of(failure).request_id = answer.request_id;
  // DynamoDB spells it with a small letter in a ThrottlingException alone.
  for (const char* name : {"ThrottlingReasons", "throttlingReasons"}) {
    for (const json_node one : body[name].elements()) {
      details_of(failure).throttling_reasons.push_back(
          {std::string(one["reason"].text()), std::string(one["resource"].text())});
    }
  }
  return {found.kind, std::move(failure)};
}

void count_capacity(session& call, const json_document& body, effect repeat) {
  const json_node consumed = body["ConsumedCapacity"];
  double units = consumed["CapacityUnits"].number().value_or(0);
  for (const json_node table : consumed.elements())
    units += table["CapacityUnits"].number().value_or(0);
  if (repeat == effect::read) {
    call.used.read_units += units;
  } else {
    call.used.write_units += units;
  }
  call.units += units;
}

/// Decides whether, and when, to try one request again.
class retry_schedule {
 public:
  explicit retry_schedule(session& call) : world_(call.world), settings_(call.settings) {}

  std::optional<milliseconds> delay_after(failure_class kind, milliseconds asked) {
    switch (kind) {
      case failure_class::final:
      case failure_class::refused: return std::nullopt;
      case failure_class::conflict:
        ++conflicts_;
        if (conflicts_ >= settings_.max_conflict_attempts) return std::nullopt;
        return backoff(world_, conflict_base, conflicts_, longest_conflict_backoff);
      case failure_class::in_progress: {
        // DynamoDB recovers a stuck transaction when it is retried five seconds after it began.
        constexpr int waits_to_pass_five_seconds = 8;
        if (in_progress_ == waits_to_pass_five_seconds) return std::nullopt;
        const milliseconds delay = doubled_delay(transient_base, in_progress_);
        ++in_progress_;
        return delay;
      }
      case failure_class::throttled:
      case failure_class::transient:
      case failure_class::ambiguous: break;
    }
    const bool throttled = kind == failure_class::throttled;
    last_cost_ = throttled ? retry_quota::throttled_cost : retry_quota::transient_cost;
    if (retries_ + 1 >= settings_.max_attempts || !settings_.quota.try_spend(last_cost_))
      return std::nullopt;
    const milliseconds delay =
        backoff(world_, throttled ? throttled_base : transient_base, retries_);
    ++retries_;
    // The server may ask for a longer wait, and gets up to five seconds more.
    return std::clamp(asked, delay, delay + std::chrono::seconds(5));
  }

  void succeeded() const { settings_.quota.refund(last_cost_); }

 private:
  carrier& world_;
  const operation_settings& settings_;
  int retries_ = 0;
  int conflicts_ = 0;
  int in_progress_ = 0;
  int last_cost_ = 1;
};

/// The response to a write that is not sent again, because of something that has happened `since`.
response held_back(bool may_have_run, std::string_view since) {
  if (may_have_run) {
    fail(as_outcome_unknown(
        {errc::network_failed, concat("its reply was lost, and ", since, " since")}));
  }
  response none;
  none.is_outdated = true;
  return none;
}

/// The limits of one attempt. A request that has no leases has none.
struct lease_ends {
  explicit lease_ends(const schema_leases* leases) {
    if (leases == nullptr) return;
    not_after = leases->end();
    too_late = leases->end(true);
  }

  [[nodiscard]] bool is_late(const carrier& world) const {
    return too_late && world.instant().is_past(*too_late);
  }

  std::optional<moment> not_after, too_late;
};

void count_attempt(session& call, std::string_view operation, const reply& answer,
                   const json_document& body) {
  if (answer.fate == reply::outcome::unsent) return;
  ++call.used.requests;
  if (answer.was_hedged) {
    ++call.used.requests;
    ++call.used.hedges;
  }
  call.world.note_attempt(operation, answer,
                          answer.status == 200 ? "" : short_type(body["__type"].text()));
}

task<> renew_for_attempt(schema_leases& leases, bool may_have_run) {
  try {
    co_await leases.renew();
  } catch (const exception& failure) {
    if (!may_have_run) throw;
    fail(as_outcome_unknown(failure.error()));
  }
}

}  // namespace

error as_outcome_unknown(error failure) {
  error_details& details = details_of(failure);
  details.code = errc::outcome_unknown;
  details.cause.insert(0, "the write may or may not have been applied: ");
  return failure;
}

task<> wait(session& call, milliseconds delay) {
  const std::string nothing;
  const reply answer = co_await call.post({}, nothing, delay);
  if (answer.failure) fail(*answer.failure);
}

task<response> send(session& call, std::string_view operation, std::string body, effect repeat,
                    std::optional<milliseconds> planned_under, schema_leases* leases) {
  const recycled_text request(std::move(body));
  bool may_have_run = false;
  cached_write in_cache(call, operation, request.text, may_have_run);
  retry_schedule schedule(call);
  const std::size_t generation = leases != nullptr ? leases->generation() : 0;
  for (milliseconds delay{};;) {
    if (leases != nullptr && leases->generation() != generation)
      co_return held_back(may_have_run, "the table's schema has changed");
    const lease_ends ends(leases);
    const reply answer =
        co_await call.post(operation, request.text, delay, planned_under, ends.not_after);
    if (answer.fate == reply::outcome::outdated)
      co_return held_back(may_have_run, "the clock has been corrected");
    if (answer.fate == reply::outcome::out_of_lease && leases != nullptr) {
      co_await renew_for_attempt(*leases, may_have_run);
      delay = {};
      continue;
    }
    response received{answer.failure ? json_document() : json_document(*answer.body), std::nullopt,
                      may_have_run, answer.server_time};
    received.is_late = ends.is_late(call.world);
    count_attempt(call, operation, answer, received.body);
    if (answer.status == 200 && received.body.root().is_object()) {
      schedule.succeeded();
      in_cache.succeeded(received.body);
      if (call.context.reports_capacity) count_capacity(call, received.body, repeat);
      co_return received;
    }

    const failed_attempt attempt = diagnose(answer, received.body);
    if (attempt.kind == failure_class::refused) {
      received.refusal = attempt.failure;
      co_return received;
    }
    if (attempt.kind == failure_class::throttled) call.note_throttling();
    may_have_run = may_have_run || answer.fate == reply::outcome::lost ||
                   attempt.kind == failure_class::ambiguous ||
                   attempt.kind == failure_class::in_progress;
    const bool unsafe = may_have_run && repeat == effect::single_write;
    const auto next =
        unsafe ? std::nullopt : schedule.delay_after(attempt.kind, answer.retry_after);
    if (!next)
      fail(may_have_run && repeat != effect::read ? as_outcome_unknown(attempt.failure)
                                                  : attempt.failure);
    delay = *next;
    ++call.used.retries;
  }
}

}  // namespace monotable::detail
