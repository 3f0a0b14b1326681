#pragma once

// Bringing a live table's indexes, time to live, stream and settings in line with its schema.

#include <functional>
#include <string>
#include <vector>

#include "operation/session.hpp"
#include "operation/task.hpp"
#include "toolkit/schema/file/deployment.hpp"
#include "wire/json_document.hpp"

namespace monotable::toolkit::operate {

struct table_change {
  enum class kind : std::uint8_t {
    add_index,
    drop_index,
    /// An index that DynamoDB is still building or deleting.
    await_index,
    enable_expiry,
    disable_expiry,
    enable_stream,
    disable_stream,
    needs_new_table,
    /// One of the `deployment` settings, which a request of its own changes.
    setting,
  };

  kind what;
  /// An index, an attribute or a stream's view; for `needs_new_table`, the difference; for a
  /// `setting`, what is done.
  std::string subject;
  /// For a `setting`: the request, and whether it takes away a safeguard or capacity.
  std::string_view operation{};
  std::string body{};
  bool is_loss = false;

  [[nodiscard]] std::string describe() const;
  /// Whether something that applications may rely on goes away.
  [[nodiscard]] bool destroys() const;
};

struct table_difference {
  /// What would make the live table match, in the order to do it: whatever can be is added before
  /// anything is removed.
  std::vector<table_change> changes;
  /// Sentences about what is left alone.
  std::vector<std::string> notes;
};

/// Sends a request that changes nothing, and returns the body of its reply.
task<json_document> send_read(session& call, std::string_view operation, std::string body);

/// Empty if the live table has no time to live.
task<std::string> live_expiry_attribute(session& call, const table& home);

/// Compares the live table with `home`, and with those of the `settings` that are stated.
task<table_difference> diff_table(session& call, const table& home,
                                  std::string_view expiry_attribute, const deployment& settings);

/// Throws, with the way to go about it, if a change needs a new table.
void check_possible(const std::vector<table_change>& changes);

struct apply_options {
  /// Goes on although a CloudFormation stack may own the table.
  bool ignores_stack = false;
  /// Called now and again while DynamoDB is at work.
  std::function<void(const table_change&)> watch{};
};

/// Throws if `apply_changes` would refuse them, and changes nothing.
task<> check_changes(session& call, const table& home, std::vector<table_change> changes,
                     bool ignores_stack);

/// Makes one change at a time, and waits until each has taken effect. An index that is already as
/// its change would leave it is passed over.
task<> apply_changes(session& call, const table& home, std::vector<table_change> changes,
                     const apply_options& options);

}  // namespace monotable::toolkit::operate
