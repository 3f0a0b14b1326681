#pragma once

// The settings of a client, and those of a single call.

#include <any>
#include <chrono>
#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <stop_token>
#include <string>
#include <utility>
#include <vector>

#include "monotable/call_report.hpp"
#include "monotable/credentials.hpp"
#include "monotable/faults.hpp"
#include "monotable/usage.hpp"

namespace monotable {

/// The settings of a client. What is left unset comes from the environment and the AWS profile, as
/// in the AWS CLI. docs/guides/client.md gives the order in which they are consulted.
///
/// Lifetime: the client keeps a copy. Whatever its functions refer to must outlive the client.
struct client_options {
  /// Each table's deployed name or ARN, by its declared name. A table that is not listed keeps its
  /// declared name.
  std::map<std::string, std::string, std::less<>> table_names{};

  /// The AWS region, such as "eu-west-1".
  std::string region{};
  /// The URL of any DynamoDB-compatible server.
  std::string endpoint{};
  /// The AWS profile to use. Naming one here makes the client ignore `AWS_ACCESS_KEY_ID`.
  std::string profile{};
  /// Your own source of credentials, which is used in place of all others.
  credentials_provider credentials{};
  /// Whether to use AWS's FIPS endpoints.
  std::optional<bool> use_fips{};
  /// Whether to use AWS's endpoints that have both IPv4 and IPv6 addresses.
  std::optional<bool> use_dual_stack{};
  /// The authorities to trust in place of the system's: a PEM file, or a hashed directory.
  std::string ca_bundle{};
  /// The URL of a proxy, in place of `https_proxy` and `http_proxy`.
  std::string proxy{};
  /// The dynoxide program that `client::local` runs, in place of `MONOTABLE_ENGINE` or the one that
  /// came with the library.
  std::string engine{};

  /// How often each request is tried, the first time included. The default is `AWS_MAX_ATTEMPTS` or
  /// the profile's setting, or else 4.
  std::optional<int> max_attempts{};
  /// How often a write is tried while other writers keep getting in first.
  int max_conflict_attempts = 100;
  /// How long each attempt may take to connect.
  std::chrono::milliseconds connect_timeout{3100};
  /// How long each attempt may take. `call_options::timeout` bounds a whole call.
  std::chrono::milliseconds request_timeout{10'000};
  /// A connection that has been idle for longer is not used again.
  std::chrono::milliseconds max_idle{50'000};
  /// The size of the largest reply that the client accepts.
  std::size_t max_response_bytes = std::size_t{128} * 1024 * 1024;
  /// The most connections for all the asynchronous calls together, and for each blocking call.
  /// Further requests wait their turn.
  std::size_t max_connections = 256;

  /// How many children one call changes after it has erased their parent, or changed a field that
  /// they copy. It leaves any more to `settle`, and counts that in `usage::unsettled`.
  std::size_t max_fan_out = 10'000;

  /// If this is false, every scan fails with `scan_forbidden`.
  bool allow_scans = true;
  /// Secrets that make cursors unreadable and unforgeable, each of at least 16 random bytes. New
  /// cursors are made with the first, and a cursor that was made with any of them is accepted.
  std::vector<std::string> cursor_secrets{};
  /// Gets a report of each finished call, for logs and metrics.
  call_hook on_call{};
  /// The time that is written into items, and that expiry is judged by. It is taken as it is. With
  /// none, the system's clock is used, corrected where the server's shows it to be wrong.
  std::function<timestamp()> clock{};

  /// Is called as each call starts, on the caller's thread, even if the call is asynchronous. It
  /// must not throw.
  std::function<void(const call_info&)> on_start{};
  /// Is called after each attempt at a request, on the thread that runs the call. It must not
  /// throw.
  std::function<void(const request_report&)> on_request{};

  /// The file with the keys for encrypted fields, in place of `MONOTABLE_KEYRING`.
  std::string keyring{};

  /// Makes the local engine as hard on a program as DynamoDB may be. Only `client::local` takes it.
  std::optional<fault_mode> faults{};

  /// Whether asynchronous gets that are waiting at one moment share a BatchGetItem request. No get
  /// waits for others, but a shared reply comes only when its slowest item does.
  bool gather_gets = false;
  /// Whether a read that is slower than nearly all recent ones is sent a second time, and the first
  /// reply is taken. That adds at most 5% to the read requests and their units.
  bool hedge_reads = false;
  /// About the most memory for the items of gets that give a `max_age`. No other call uses any.
  std::size_t cache_bytes = std::size_t{64} * 1024 * 1024;
};

/// The time limit, cancellation, accounting and tracing of one call. By default a call has none of
/// them. The methods that set something return a changed copy.
///
/// Errors: a call that runs out of time fails with `deadline_exceeded`, and one that is stopped
/// fails with `cancelled`. A write that had been sent by then fails with `outcome_unknown` instead.
class call_options {
 public:
  call_options() = default;

  /// Makes options that add what the call costs to `used`.
  ///
  /// Lifetime: `used` is borrowed, and must outlive the call.
  ///
  /// Threads: `used` is changed without a lock, so calls on different threads each need their own.
  call_options(usage& used) : used_(&used) {}

  /// Ends the call at this time. If there is a timeout too, the earlier of the two holds.
  [[nodiscard]] call_options deadline(std::chrono::steady_clock::time_point time) const {
    call_options next = *this;
    next.deadline_ = time;
    return next;
  }
  /// Ends the call this long after its start, retries and waits included.
  [[nodiscard]] call_options timeout(std::chrono::milliseconds longest) const {
    call_options next = *this;
    next.timeout_ = longest;
    return next;
  }
  /// Ends the call when a stop is requested on `token`, which any thread may do.
  [[nodiscard]] call_options cancel_on(std::stop_token token) const {
    call_options next = *this;
    next.stop_ = std::move(token);
    return next;
  }

  /// Names the call in reports, such as after the route or the job that makes it.
  [[nodiscard]] call_options label(std::string text) const {
    call_options next = *this;
    next.label_ = std::move(text);
    return next;
  }
  /// Carries anything of yours to the client's hooks, such as the span that the call belongs to.
  [[nodiscard]] call_options context(std::any carried) const {
    call_options next = *this;
    next.context_ = std::move(carried);
    return next;
  }

  /// These return what the two methods of the same names were given.
  [[nodiscard]] const std::string& label() const { return label_; }
  [[nodiscard]] const std::any& context() const { return context_; }
  /// Returns the `usage` that the call adds to, or null.
  [[nodiscard]] usage* used() const { return used_; }
  /// Returns the token that `cancel_on` was given.
  [[nodiscard]] const std::stop_token& stop() const { return stop_; }
  /// Returns the time at which a call that starts at `start` must end.
  [[nodiscard]] std::chrono::steady_clock::time_point ends(
      std::chrono::steady_clock::time_point start) const {
    const auto allowed = std::chrono::floor<std::chrono::milliseconds>(deadline_ - start);
    return timeout_ && *timeout_ < allowed ? start + *timeout_ : deadline_;
  }

 private:
  usage* used_ = nullptr;
  std::chrono::steady_clock::time_point deadline_ = std::chrono::steady_clock::time_point::max();
  std::optional<std::chrono::milliseconds> timeout_;
  std::stop_token stop_;
  std::string label_;
  std::any context_;
};

}  // namespace monotable
