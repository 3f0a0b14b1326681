#pragma once

// How failures are described. docs/reference/errors.md says what to do about each.

#include <any>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace monotable {

namespace detail {
struct access;
struct error_details;
}  // namespace detail

/// Why a call failed. The names are stable. A single write or transaction that fails has changed
/// nothing, unless its code is `outcome_unknown` or `result_unavailable`.
enum class errc : std::uint8_t {
  /// A declaration breaks a rule.
  invalid_schema = 1,
  /// The command cannot be carried out as it is written.
  invalid_command,
  /// A value cannot be stored, or does not fit its field.
  invalid_value,
  /// A key would be empty, too long, ambiguous or reserved.
  invalid_key,
  /// The cursor is damaged, or comes from another query or secret. For a stream, the records after
  /// the position may be gone.
  invalid_cursor,
  /// The client's options, the environment or the profile cannot work.
  invalid_configuration,
  /// A stored item does not fit its struct.
  decode_failed,
  /// The item to change is missing or has expired.
  not_found,
  /// The key is taken.
  already_exists,
  /// Another writer changed the item after the value was read. Read it again, or use `modify`.
  stale_revision,
  /// Another item has the value of the unique field that `error::field` names.
  unique_violation,
  /// Your own condition does not hold.
  condition_failed,
  /// Other writers won every attempt, and nothing was written. For a migration, another runner is
  /// at work.
  contention,
  /// The write may or may not have been applied. Check the item, or use an idempotency key.
  outcome_unknown,
  /// The write was applied, but its item cannot be returned.
  result_unavailable,
  /// Bulk work left some inputs undone, or a migration met items that it cannot change.
  incomplete,
  /// A query or scan needs more pages than its read budget allows.
  read_budget_exceeded,
  /// The client's options forbid scans.
  scan_forbidden,
  /// There is no such table or index.
  table_not_found,
  /// A different table has that name.
  table_exists,
  /// DynamoDB refused every attempt, for lack of capacity.
  throttled,
  /// The credentials or their policy were refused.
  access_denied,
  /// No credentials could be had.
  no_credentials,
  /// The server refused the request for another reason, which `error::aws_type` gives.
  rejected,
  /// The server failed.
  service_failed,
  /// No sound reply came.
  network_failed,
  /// The call's time ran out.
  deadline_exceeded,
  /// The call was stopped, or the client was destroyed.
  cancelled,
  /// The local engine is missing, did not start, or has died with its database in memory.
  engine_unavailable,
  /// The toolkit could not read or write a file.
  file_failed,
  /// The idempotency key was used for another request, and nothing was written.
  idempotency_key_reused,
  /// The table's schema has changed in a way that this program cannot follow. Nothing was written.
  schema_outdated,
  /// A migration is still filling the index, the claims, the keys or the counts that the call
  /// needs.
  index_not_ready,
  /// The item that the link which `error::field` names would lead to does not exist.
  parent_missing,
  /// The item cannot be erased, moved or made again while it has children.
  has_children,
  /// A tenant's client was asked for something that is not that tenant's alone.
  wrong_tenant,
  /// An encrypted field needs a key that the client does not have.
  key_unavailable,
  /// The table takes writes in another region than the client's.
  wrong_region,
};

/// Returns the enumerator's own spelling, such as "stale_revision". The text lives as long as the
/// program.
std::string_view to_string(errc code);

struct unfinished_command;

/// Why DynamoDB throttled a request, in its own words.
struct throttling_reason {
  /// Such as "IndexWriteKeyRangeThroughputExceeded".
  std::string reason;
  /// The ARN of the table or index.
  std::string resource;
};

/// A failure: a stable code, and where it happened. Its texts may quote a key or a value, but never
/// a credential. A text that does not apply is empty.
///
/// Cost: copies are cheap, because they share their contents.
///
/// Lifetime: the references and pointers that it returns are valid until it is destroyed or
/// assigned to. An error that has been moved from must not be read.
///
/// Threads: any number of threads may read one.
class error {
 public:
  /// Makes an error of your own, as a codec, a credentials provider or a migration step may need
  /// to.
  error(errc code, std::string cause, std::string_view field = {});

  /// Returns the kind of failure. Programs should test this, and not the texts.
  [[nodiscard]] errc code() const;
  /// Whether running the same command again is safe, and may succeed with nothing else changed.
  /// That is so for `throttled`, `contention`, `service_failed`, `network_failed`,
  /// `deadline_exceeded` and `index_not_ready`. It is never so for a write that may have been
  /// applied, nor for bulk work as a whole: ask each of its `unfinished()` errors. The client has
  /// retried already, so wait.
  [[nodiscard]] bool is_retryable() const;
  /// Returns one line for people, with the operation, entity, field, cause and code, and AWS's type
  /// and request id.
  [[nodiscard]] std::string message() const;
  /// Returns what went wrong, in words, without the rest of the message.
  [[nodiscard]] const std::string& cause() const;
  /// The command's name, such as "update".
  [[nodiscard]] const std::string& operation() const;
  /// Returns the name of the entity that the command was about.
  [[nodiscard]] const std::string& entity() const;
  /// A path such as `lines[2].quantity`; empty when no field is to blame.
  [[nodiscard]] const std::string& field() const;
  /// Returns the server's name for the error, such as "ValidationException".
  [[nodiscard]] const std::string& aws_type() const;
  /// Returns the id that the server gave the request.
  [[nodiscard]] const std::string& request_id() const;
  /// For `throttled`, returns the limits that were met, where DynamoDB has named them.
  [[nodiscard]] const std::vector<throttling_reason>& throttling_reasons() const;
  /// In a transaction or batch, returns the position of the command that failed, from 0.
  [[nodiscard]] std::optional<std::size_t> command_index() const;

  /// For `read_budget_exceeded`, returns a cursor that lies before the matches found so far, so
  /// that resuming from it loses none.
  [[nodiscard]] const std::string& cursor() const;
  /// Returns what was done before the failure, or null if there is nothing of type `Result`. For
  /// `read_budget_exceeded`, that is the `page` of matches so far, with its own cursor. For
  /// `incomplete`, it is the vector that a `get_all` or `return_stored` would have given, as far as
  /// it came. A command whose result is a number gives a `page<std::size_t>`, whose one item is the
  /// count so far.
  template <class Result>
  [[nodiscard]] const Result* partial() const {
    return std::any_cast<Result>(&partial_result());
  }

  /// For `incomplete`, returns the inputs that were tried and failed, in order.
  [[nodiscard]] const std::vector<unfinished_command>& unfinished() const;
  /// For `incomplete`, returns the position from which to go on if the work stopped early: the
  /// first write that was never tried, or the first key that was not answered.
  [[nodiscard]] std::optional<std::size_t> stopped_at() const;

 private:
  friend struct detail::access;

  detail::error_details& details();
  [[nodiscard]] const std::any& partial_result() const;

  std::shared_ptr<detail::error_details> details_;
};

/// One input of some bulk work that failed.
struct unfinished_command {
  /// Its position among the inputs, from 0.
  std::size_t index;
  monotable::error error;
};

/// An `error` as an exception. It is thrown where there is no `result` to return: by
/// `result::value`, by lazy ranges, by `decimal` arithmetic, by the accessors of `value`, and by
/// declarations that are made at run time.
class exception : public std::exception {
 public:
  explicit exception(monotable::error failure);

  /// Returns the error's `message`. The text lives as long as the exception.
  [[nodiscard]] const char* what() const noexcept override;
  [[nodiscard]] const monotable::error& error() const { return error_; }

 private:
  monotable::error error_;
  std::shared_ptr<const std::string> message_;
};

}  // namespace monotable
