#pragma once

// Reports of calls, for logs, metrics and traces. Set hooks in `client_options`.

#include <any>
#include <chrono>
#include <functional>
#include <iosfwd>
#include <string>
#include <string_view>

#include "monotable/error.hpp"
#include "monotable/usage.hpp"

namespace monotable {

/// Which call a report is about. It holds no item data.
///
/// Lifetime: what it refers to is valid only until the hook returns.
struct call_info {
  /// The command's name, such as "query".
  std::string_view operation;
  /// The entity's name. Those of a collection or a transaction are joined by `+`. It is empty for
  /// untyped commands, and for batches that mix entities.
  std::string_view entity;
  /// The index that was read, or empty if there was none.
  std::string_view index;
  /// The table's deployed name. It is empty for a batch that mixes entities.
  std::string_view table;
  /// What `call_options::label` was given.
  std::string_view label;
  /// The call's own copy of what `call_options::context` was given. It is never null. A hook may
  /// put something else there, such as a span, which the call's later hooks then find.
  std::any* context;
};

/// One attempt at one request.
///
/// Lifetime: what it refers to is valid only until the hook returns.
struct request_report {
  call_info call;
  /// AWS's name for the request, such as "UpdateItem".
  std::string_view operation;
  /// The time from sending it until its reply came, or it was given up.
  std::chrono::microseconds latency;
  /// The HTTP status, or 0 if no reply came.
  int status;
  /// The server's name for the error, such as "ThrottlingException", or empty if there was none.
  std::string_view aws_type;
  std::string_view request_id;
};

/// What one finished call did. It holds no item data, except that the error's text may quote a key
/// or a value.
///
/// Lifetime: its texts and its error are valid only until the hook returns.
struct call_report : call_info {
  /// How long the whole call took, retries and waits included.
  std::chrono::microseconds latency;
  /// What this call alone cost.
  usage used;
  /// Why the call failed, or null if it succeeded.
  const error* failure;
};

/// A function that gets the report of each finished call. It must not throw.
///
/// Threads: it runs on the thread that finished the call, so it may run on several at once.
using call_hook = std::function<void(const call_report&)>;

/// Returns a hook that writes and flushes one line of `name=value` pairs for each call. Of an error
/// it writes only the code and the request id, so no item data reaches the log.
///
/// Lifetime: `out` is borrowed, and must outlive the client.
///
/// Threads: all hooks from this function and from `embedded_metrics` share a lock, so their lines
/// never mix. Your own writes to `out` do not take that lock.
call_hook request_logger(std::ostream& out);

/// Returns a hook that writes one line of CloudWatch's embedded metric format for each call, with
/// the dimensions Entity and Operation. It uses `out` in the same way as `request_logger`.
///
/// Lifetime: `out` is borrowed, and must outlive the client.
call_hook embedded_metrics(std::ostream& out, std::string metric_namespace);

}  // namespace monotable
