#include "toolkit/operate/live_table/table_changes.hpp"

#include <algorithm>

#include "operation/send.hpp"
#include "operation/table_admin.hpp"
#include "operation/write_region.hpp"
#include "request/table_requests.hpp"
#include "toolkit/operate/live_table/stack_owner.hpp"
#include "toolkit/operate/live_table/table_settings.hpp"

namespace monotable::toolkit::operate {
namespace {

using kind_of_change = table_change::kind;

task<json_document> describe(session& call, std::string_view operation, const table& home) {
  return send_read(call, operation, table_name_body(call.context, home, {}));
}

bool is_settled(json_node status) { return !status || status.text() == "ACTIVE"; }

std::string_view live_expiry(const json_document& reply) {
  const json_node expiry = reply["TimeToLiveDescription"];
  return expiry["TimeToLiveStatus"].text().starts_with("ENABL") ? expiry["AttributeName"].text()
                                                                : "";
}

/// Whether DynamoDB copies the items to other regions through the table's stream, which it then
/// does not let anyone end or change.
bool replicates_by_stream(json_node described) {
  return !described["Replicas"].elements().empty() &&
         described["MultiRegionConsistency"].text() != "STRONG";
}

std::string global_table_note(json_node described, const table& home) {
  if (!replicates_by_stream(described)) {
    return "This is a strongly consistent global table. It has no transactions, so unique fields, "
           "moves, idempotency keys and migrations fail on it.";
  }
  const stream_view live = described_stream(described);
  const bool differs = home.streamed() != stream_view::none && home.streamed() != live;
  return concat(
      "This is a global table, so its replicas and its stream are left alone",
      differs ? concat(", although the schema asks for ", stream_view_name(home.streamed())) : "",
      home.write_region().empty() ? ". Unique fields, revisions and idempotency keys hold only "
                                    "while one region writes, so state its `write_region`."
                                  : ".");
}

/// Collects changes in two lists. Removals that no addition needs go in `last`, to be made after
/// everything in `first`.
struct change_list {
  std::vector<table_change> first, last;

  void add(kind_of_change what, std::string_view subject) {
    first.push_back({what, std::string(subject)});
  }

  /// For a setting that cannot be changed in place. An empty text means that it is off.
  void switch_over(std::string_view live, std::string_view wanted, kind_of_change off,
                   kind_of_change on) {
    if (live == wanted) return;
    if (wanted.empty()) {
      last.push_back({off, std::string(live)});
      return;
    }
    if (!live.empty()) add(off, live);
    add(on, wanted);
  }

  void compare(json_node described, const secondary_index& index) {
    const json_node live = described_index(described, index.name());
    if (has_index(described, index) && live["IndexStatus"].text() != "DELETING") {
      if (!is_settled(live["IndexStatus"])) add(kind_of_change::await_index, index.name());
    } else if (index.is_local()) {
      add(kind_of_change::needs_new_table,
          concat("the local index ", index.name(), live ? " differs" : " is new"));
    } else {
      if (live) add(kind_of_change::drop_index, index.name());
      add(kind_of_change::add_index, index.name());
    }
  }

  void find_surplus(json_node described, const table& home, bool local) {
    for (const json_node live : described_indexes(described, local)) {
      const std::string_view name = live["IndexName"].text();
      const bool declared = home.index_position(name) < home.indexes().size();
      if (local && !(declared && home.index_named(name).is_local())) {
        add(kind_of_change::needs_new_table,
            concat("the local index ", name, " is not in the schema"));
      } else if (!declared) {
        last.push_back({kind_of_change::drop_index, std::string(name)});
      }
    }
  }
};

/// Whether the table is as `change` leaves it. The expiry is not in a table's description.
bool shows(json_node described, const table& home, const table_change& change) {
  switch (change.what) {
    case kind_of_change::add_index: return has_index(described, home.index_named(change.subject));
    case kind_of_change::drop_index: return !described_index(described, change.subject);
    case kind_of_change::enable_stream: return described_stream(described) == home.streamed();
    case kind_of_change::disable_stream: return described_stream(described) == stream_view::none;
    default: return false;
  }
}

/// Polls until DynamoDB has nothing under way, and with `until_shown`, until the change is there.
/// An index on a large table takes hours, so there is no time limit.
task<json_document> await_idle(session& call, const table& home, const table_change& change,
                               bool until_shown, const apply_options& options) {
  for (int poll = 1;; ++poll) {
    json_document reply = co_await describe(call, "DescribeTable", home);
    const json_node described = reply["Table"];
    const std::string_view status = described["TableStatus"].text();
    const bool is_idle =
        status != "CREATING" && status != "UPDATING" &&
        described["SSEDescription"]["Status"].text() != "UPDATING" &&
        std::ranges::all_of(described_indexes(described, false),
                            [](json_node index) { return is_settled(index["IndexStatus"]); });
    if (is_idle && (!until_shown || shows(described, home, change))) co_return reply;
    if (options.watch) options.watch(change);
    co_await wait(call, std::chrono::milliseconds(std::min(5000, 50 * poll)));
  }
}

std::string update_body(const session& call, const table& home, const table_change& change,
                        json_node described) {
  if (change.what == kind_of_change::drop_index)
    return drop_index_body(call.context, home, change.subject);
  if (change.what == kind_of_change::add_index)
    return add_index_body(call.context, home, home.index_named(change.subject), described);
  return stream_body(
      call.context, home,
      change.what == kind_of_change::enable_stream ? home.streamed() : stream_view::none);
}

task<> change_expiry(session& call, const table& home, const table_change& change) {
  std::string body =
      expiry_body(call.context, home, change.subject, change.what == kind_of_change::enable_expiry);
  try {
    co_await send(call, "UpdateTimeToLive", std::move(body), effect::read);
  } catch (const exception& refused) {
    error failure = refused.error();
    if (failure.code() == errc::rejected)
      details_of(failure).cause +=
          "; DynamoDB allows one change of the time to live an hour, so run this again later";
    fail(std::move(failure));
  }
}

/// DynamoDB takes a while to ready a new table's backups, and refuses to change them until then.
task<> change_setting(session& call, const table_change& change) {
  // The reply to TagResource has no body, which `send` would take for a damaged reply. So it is
  // posted directly, and goes through `send` only if that fails.
  if (change.operation == "TagResource") {
    const reply answer = co_await call.post(change.operation, change.body, {});
    if (answer.status == 200 && !answer.failure) co_return;
  }
  constexpr int most_attempts = 120;
  for (int attempt = 1;; ++attempt) {
    try {
      co_await send(call, change.operation, change.body, effect::read);
      co_return;
    } catch (const exception& refused) {
      if (refused.error().aws_type() != "ContinuousBackupsUnavailableException" ||
          attempt == most_attempts)
        throw;
    }
    co_await wait(call, std::chrono::milliseconds(std::min(5000, 100 * attempt)));
  }
}

}  // namespace

task<json_document> send_read(session& call, std::string_view operation, std::string body) {
  response received = co_await send(call, operation, std::move(body), effect::read);
  co_return std::move(received.body);
}

std::string table_change::describe() const {
  switch (what) {
    case kind_of_change::add_index: return "add the index " + subject;
    case kind_of_change::drop_index: return "delete the index " + subject;
    case kind_of_change::await_index: return "wait for the index " + subject;
    case kind_of_change::enable_expiry: return "expire items by " + subject;
    case kind_of_change::disable_expiry: return "stop expiring items by " + subject;
    case kind_of_change::enable_stream: return "start a stream of " + subject;
    case kind_of_change::disable_stream: return "end the stream of " + subject;
    case kind_of_change::setting: return subject;
    default: return "make a new table, as " + subject;
  }
}

bool table_change::destroys() const {
  return is_loss || what == kind_of_change::drop_index || what == kind_of_change::disable_expiry ||
         what == kind_of_change::disable_stream;
}

task<std::string> live_expiry_attribute(session& call, const table& home) {
  const json_document reply = co_await describe(call, "DescribeTimeToLive", home);
  co_return std::string(live_expiry(reply));
}

task<table_difference> diff_table(session& call, const table& home,
                                  std::string_view expiry_attribute, const deployment& settings) {
  const task<json_document> describing = describe(call, "DescribeTable", home);
  const std::string expiry = co_await live_expiry_attribute(call, home);
  const json_document reply = co_await describing;
  const json_node described = reply["Table"];
  change_list changes;
  if (!has_table_key(described, home))
    changes.add(kind_of_change::needs_new_table, "the table's key differs");
  for (const secondary_index& index : home.indexes()) changes.compare(described, index);
  changes.find_surplus(described, home, true);
  changes.find_surplus(described, home, false);
  if (!replicates_by_stream(described)) {
    changes.switch_over(stream_view_name(described_stream(described)),
                        stream_view_name(home.streamed()), kind_of_change::disable_stream,
                        kind_of_change::enable_stream);
  }
  changes.switch_over(expiry, expiry_attribute, kind_of_change::disable_expiry,
                      kind_of_change::enable_expiry);

  // The settings come first, as their requests name the indexes that the table has now.
  table_difference found = co_await diff_settings(call, home, settings, described);
  found.changes.insert(found.changes.end(), changes.first.begin(), changes.first.end());
  found.changes.insert(found.changes.end(), changes.last.begin(), changes.last.end());
  if (!described["Replicas"].elements().empty())
    found.notes.push_back(global_table_note(described, home));
  co_return found;
}

void check_possible(const std::vector<table_change>& changes) {
  const auto found =
      std::ranges::find(changes, kind_of_change::needs_new_table, &table_change::what);
  if (found == changes.end()) return;
  fail(errc::invalid_schema,
       concat("nothing was changed: ", found->subject,
              ", which only a new table can have.\nWith writers stopped: `monotable export` by the "
              "old schema, then `monotable --table NEW table create` and `monotable --table NEW "
              "import` by the new one.\nA global index can be added in place of a local one, and a "
              "migration can change an entity's key templates."));
}

task<> check_changes(session& call, const table& home, std::vector<table_change> changes,
                     bool ignores_stack) {
  check_possible(changes);
  for (const table_change& change : changes) {
    if (change.what == kind_of_change::add_index)
      check_engine_supports(call, home.index_named(change.subject));
  }
  if (ignores_stack || changes.empty()) co_return;
  const json_document described =
      co_await send_read(call, "DescribeTable", table_name_body(call.context, home, {}));
  const auto is_needed = [&](const table_change& change) {
    return change.what != kind_of_change::await_index && !shows(described["Table"], home, change);
  };
  if (std::ranges::any_of(changes, is_needed))
    co_await check_no_stack_owns(call, described["Table"]);
}

task<> apply_changes(session& call, const table& home, std::vector<table_change> changes,
                     const apply_options& options) {
  check_write_region(call, home);
  co_await check_changes(call, home, changes, options.ignores_stack);
  for (const table_change& change : changes) {
    const json_document before = co_await await_idle(call, home, change, false, options);
    if (change.what == kind_of_change::await_index || shows(before["Table"], home, change))
      continue;
    if (change.what == kind_of_change::enable_expiry ||
        change.what == kind_of_change::disable_expiry) {
      co_await change_expiry(call, home, change);
      continue;
    }
    if (change.what == kind_of_change::setting) {
      co_await change_setting(call, change);
      co_await await_idle(call, home, change, false, options);
      continue;
    }
    co_await send(call, "UpdateTable", update_body(call, home, change, before["Table"]),
                  effect::read);
    co_await await_idle(call, home, change, true, options);
  }
}

}  // namespace monotable::toolkit::operate
