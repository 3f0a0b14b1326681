#include "operation/read_stream.hpp"

#include <algorithm>
#include <deque>

#include "operation/schema_leases.hpp"
#include "operation/send.hpp"
#include "request/stream_records.hpp"
#include "request/table_requests.hpp"
#include "schema/entity_model.hpp"
#include "value/text.hpp"

namespace monotable::detail {
namespace {

constexpr std::chrono::hours stream_retention(24);

/// DynamoDB may give any number of empty pages before a shard's records, and never says that an
/// open shard has no more. So after this many empty pages in a row, the shard is taken to be idle.
/// If that is wrong, its records are late but not lost, since a closed shard is read to its end.
constexpr int empty_pages_of_idle_shard = 100;

[[noreturn]] void fail_trimmed() {
  fail(errc::invalid_cursor,
       "changes after this position may be gone, as the stream keeps them for 24 hours; to go on "
       "without them, read from the oldest record");
}

/// The entities' bindings under a valid lease, which know every mark that a record can have by now.
task<std::vector<const entity_binding*>> current_bindings(schema_leases& leases,
                                                          const stream_spec& read) {
  for (const entity_model* entity : read.entities) leases.add(entity);
  co_await leases.renew();
  const auto is_refused = [&leases](const entity_model* entity) {
    const entity_binding* binding = leases.binding_of(entity);
    return binding != nullptr && binding->refusal() != nullptr;
  };
  if (std::ranges::any_of(read.entities, is_refused)) co_await leases.read_again();
  std::vector<const entity_binding*> bindings;
  for (const entity_model* entity : read.entities) {
    if (is_refused(entity)) fail(*leases.binding_of(entity)->refusal());
    bindings.push_back(leases.binding_of(entity));
  }
  co_return bindings;
}

class stream_round {
  using place = shard_state::place;
  using shard_map = decltype(stream_state::shards);

 public:
  stream_round(session& call, const stream_spec& read, change_sink& sink)
      : call_(call), read_(read), sink_(sink), state_(spec_of(read.from)), leases_(call) {}

  task<> run() {
    if (state_.listed_until == timestamp()) co_await find_stream();
    if (call_.world.now() >= state_.listed_until) co_await list_shards();

    std::vector<std::pair<const std::string, shard_state>*> ready;
    for (auto& shard : state_.shards) {
      const auto parent = state_.shards.find(shard.second.parent);
      if (shard.second.at != place::end &&
          (parent == state_.shards.end() || parent->second.at == place::end))
        ready.push_back(&shard);
    }
    constexpr std::size_t shards_at_once = 32;
    std::deque<task<>> reading;
    auto next = ready.begin();
    while (next != ready.end() || !reading.empty()) {
      for (; next != ready.end() && reading.size() < shards_at_once; ++next)
        reading.push_back(read_shard((*next)->first, (*next)->second));
      co_await reading.front();
      reading.pop_front();
    }
    sink_.position = access::make<stream_position>(std::move(state_));
  }

 private:
  task<json_document> ask(std::string_view operation, std::string body) {
    response received = co_await send(call_, operation, std::move(body), effect::read);
    // The reading begins when the server says that it does, whichever way this clock is wrong.
    if (is_first_ && !server_time_ && received.server_time) state_.since = *received.server_time;
    server_time_ = received.server_time;
    co_return std::move(received.body);
  }

  /// Records are dated and trimmed by the server's clock, which this one may be far from.
  [[nodiscard]] timestamp now() const { return server_time_.value_or(call_.world.now()); }

  /// A checkpoint's stream may have been replaced, and is then still read to its end.
  task<> find_stream() {
    const table& home = read_.entities.front()->home();
    const json_document reply =
        co_await ask("DescribeTable", table_name_body(call_.context, home, {}));
    const json_node described = reply["Table"];
    if (!state_.arn.empty()) {
      if (state_.arn.starts_with(concat(described["TableArn"].text(), "/"))) co_return;
      fail(errc::invalid_cursor, concat("the position is in another table's stream, ", state_.arn));
    }
    if (described_stream(described) == stream_view::none)
      fail(errc::invalid_command,
           "the table has no stream; declare one, and run `monotable table apply`");
    state_.arn = described["LatestStreamArn"].text();
    state_.since = call_.world.now();
  }

  task<json_document> describe_stream(const std::string& last_shard) {
    json_writer body;
    body.open_object().key("StreamArn").text(state_.arn);
    if (!last_shard.empty()) body.key("ExclusiveStartShardId").text(last_shard);
    try {
      co_return co_await ask("DescribeStream", body.close_object().take());
    } catch (const exception& failure) {
      if (is_first_ || failure.error().aws_type() != "ResourceNotFoundException") throw;
      fail_gone();
    }
  }

  [[noreturn]] void fail_gone() const {
    fail(errc::invalid_cursor,
         concat("the position is in a stream that no longer exists, ", state_.arn,
                "; to go on without its changes, read from the oldest record"));
  }

  task<> list_shards() {
    const shard_map known = std::exchange(state_.shards, {});
    bool is_disabled = false;
    std::string last_shard;
    do {
      const json_document reply = co_await describe_stream(last_shard);
      const json_node stream = reply["StreamDescription"];
      // The local engine answers for the table's present stream, whichever one was asked for.
      if (!state_.arn.ends_with(stream["StreamLabel"].text())) fail_gone();
      for (const json_node listed : stream["Shards"].elements()) {
        const std::string id(listed["ShardId"].text());
        shard_state& shard = state_.shards[id];
        if (known.contains(id)) shard = known.at(id);
        shard.parent = listed["ParentShardId"].text();
        shard.is_closed = !listed["SequenceNumberRange"]["EndingSequenceNumber"].text().empty();
      }
      is_disabled = stream["StreamStatus"].text() == "DISABLED";
      last_shard = stream["LastEvaluatedShardId"].text();
    } while (!last_shard.empty());
    if (is_first_ && state_.starts_at_newest) skip_to_newest();
    require_no_gap(known);
    link_to_parents(known);
    const auto is_read = [](const auto& shard) { return shard.second.at == place::end; };
    if (is_disabled && std::ranges::all_of(state_.shards, is_read))
      fail(errc::not_found,
           "the stream was turned off, and has been read to its end; later changes are not in it, "
           "so if the table has a new stream, read that from its oldest record");
    // DynamoDB allows ten listings a second, among all readers.
    state_.listed_until = call_.world.now() + std::chrono::seconds(10);
  }

  /// Fails if a shard left the listing before it was read, or came and went between two listings.
  void require_no_gap(const shard_map& known) const {
    if (known.empty()) return;
    for (const auto& [id, shard] : known) {
      if (shard.at != place::end && !state_.shards.contains(id)) fail_trimmed();
    }
    for (const auto& [id, shard] : state_.shards) {
      if (known.contains(id) || shard.parent.empty()) continue;
      if (!known.contains(shard.parent) && !state_.shards.contains(shard.parent)) fail_trimmed();
    }
  }

  /// A child closes its parent, and has no record older than the parent's last.
  void link_to_parents(const shard_map& known) {
    for (auto& [id, shard] : state_.shards) {
      const auto listed = state_.shards.find(shard.parent);
      if (listed != state_.shards.end()) listed->second.is_closed = true;
      const auto parent = known.find(shard.parent);
      if (shard.read_to || shard.at != place::start || parent == known.end() ||
          parent->second.at != place::end)
        continue;
      shard.read_to = parent->second.read_to;
      // A checkpoint need not have these times. But if the stream still lists the parent, it cannot
      // have trimmed any of the child's records.
      if (!shard.read_to && listed != state_.shards.end()) shard.read_to = safely_kept_since();
    }
  }

  /// A time whose records the stream will keep for long enough to open a shard.
  [[nodiscard]] timestamp safely_kept_since() const {
    return now() - stream_retention + std::chrono::minutes(15);
  }

  /// Moves past the shards that have children, and to the newest record of the others. An ending
  /// sequence number would not show which are finished, as the local engine gives one to open
  /// shards too.
  void skip_to_newest() {
    for (auto& shard : state_.shards) shard.second.at = place::newest;
    for (const auto& shard : state_.shards) {
      const auto parent = state_.shards.find(shard.second.parent);
      if (parent != state_.shards.end()) parent->second.at = place::end;
    }
  }

  task<> open_shard(const std::string& id, shard_state& shard) {
    json_writer body;
    body.open_object()
        .key("StreamArn")
        .text(state_.arn)
        .key("ShardId")
        .text(id)
        .key("ShardIteratorType");
    const bool opens_at_tip = shard.at == place::newest && is_first_;
    shard.replays = shard.at == place::newest && !is_first_;
    if (shard.at == place::after_sequence) {
      body.text("AFTER_SEQUENCE_NUMBER").key("SequenceNumber").text(shard.sequence);
    } else {
      body.text(opens_at_tip ? "LATEST" : "TRIM_HORIZON");
    }
    const json_document reply = co_await ask("GetShardIterator", body.close_object().take());
    // DynamoDB refuses a trimmed sequence number, but TRIM_HORIZON skips what is gone in silence.
    if (shard.at != place::after_sequence &&
        now() - shard.read_to.value_or(state_.since) > stream_retention)
      fail_trimmed();
    shard.iterator = reply["ShardIterator"].text();
    shard.polled_at = now();
    if (!opens_at_tip) shard.catches_up_to = now();
  }

  /// Whether the shard's first records continue others that were given, so that none may be
  /// skipped.
  [[nodiscard]] bool follows_records(const shard_state& shard) const {
    const auto parent = state_.shards.find(shard.parent);
    return !shard.sequence.empty() ||
           (parent != state_.shards.end() && !parent->second.sequence.empty());
  }

  task<json_document> next_records(const std::string& id, shard_state& shard) {
    constexpr int most_attempts = 5;
    for (int attempt = 1;; ++attempt) {
      try {
        if (shard.iterator.empty()) co_await open_shard(id, shard);
        json_writer body;
        co_return co_await ask(
            "GetRecords",
            body.open_object().key("ShardIterator").text(shard.iterator).close_object().take());
      } catch (const exception& failure) {
        // The oldest record can be trimmed between getting an iterator and using it.
        const bool is_trimmed = failure.error().aws_type() == "TrimmedDataAccessException";
        const bool is_expired = failure.error().aws_type() == "ExpiredIteratorException";
        if (is_trimmed && follows_records(shard)) fail_trimmed();
        if (attempt == most_attempts || !(is_trimmed || is_expired)) throw;
        shard.iterator.clear();
      }
    }
  }

  /// Returns whether the position moved past any of them.
  bool take_records(const std::vector<json_node>& records, shard_state& shard) {
    bool has_moved = false;
    for (const json_node record : records) {
      const timestamp written = time_of_record(record);
      // With no sequence number to resume from, the time must do, with a minute for its error.
      if (shard.replays && written < state_.since - std::chrono::minutes(1)) continue;
      deliver_change(record, read_.entities, bindings_, sink_);
      has_moved = true;
      shard.replays = false;
      shard.at = place::after_sequence;
      shard.sequence = record["dynamodb"]["SequenceNumber"].text();
      shard.read_to = written;
      if (shard.catches_up_to && written > *shard.catches_up_to + std::chrono::seconds(10))
        shard.catches_up_to.reset();
    }
    return has_moved;
  }

  void note_end(shard_state& shard) {
    shard.at = place::end;
    // The records of its children are younger than those just read, so none is trimmed yet.
    shard.read_to = std::max(shard.read_to.value_or(state_.since), safely_kept_since());
    state_.listed_until = call_.world.now();  // The next round must list its children.
  }

  void note_idle(shard_state& shard) const {
    shard.catches_up_to.reset();
    // It moves in steps, so that an idle reader seldom has a new checkpoint to save.
    if (now() - shard.read_to.value_or(state_.since) > std::chrono::minutes(10))
      shard.read_to = now() - std::chrono::minutes(1);
  }

  /// Reads until the position moves or the shard is idle. A checkpoint holds no iterator, so
  /// stopping at an empty page would leave each reader that resumes from it before the same gap.
  task<> read_shard(const std::string& id, shard_state& shard) {
    // The first read from `newest` only finds the place, which can be saved before any change
    // comes.
    if (is_first_ && state_.starts_at_newest) {
      co_await open_shard(id, shard);
      co_return;
    }
    for (int empty_pages = 0;;) {
      const json_document reply = co_await next_records(id, shard);
      if (now() - shard.polled_at > std::chrono::minutes(1)) shard.catches_up_to = now();
      shard.polled_at = now();
      const std::vector<json_node> records = reply["Records"].elements();
      if (!records.empty()) bindings_ = co_await current_bindings(leases_, read_);
      const bool has_moved = take_records(records, shard);
      const std::string used = std::exchange(shard.iterator, reply["NextShardIterator"].text());
      if (shard.iterator.empty()) note_end(shard);
      if (has_moved || shard.at == place::end) {
        sink_.is_idle = false;
        co_return;
      }
      empty_pages = records.empty() ? empty_pages + 1 : 0;
      // The local engine lists an open shard as closed, but then gives the same iterator again.
      const bool must_reach_end = shard.is_closed && shard.iterator != used;
      if (!must_reach_end && empty_pages >= (shard.catches_up_to ? empty_pages_of_idle_shard : 1)) {
        note_idle(shard);
        co_return;
      }
    }
  }

  session& call_;
  const stream_spec& read_;
  change_sink& sink_;
  stream_state state_;
  schema_leases leases_;
  std::vector<const entity_binding*> bindings_;
  bool is_first_ = state_.arn.empty();
  std::optional<timestamp> server_time_;
};

}  // namespace

task<> run_stream_read(session& call, const stream_spec& read, change_sink& sink) {
  sink.tenant = call.tenant;
  if (read.event) {
    schema_leases leases(call);
    const std::vector<const entity_binding*> bindings = co_await current_bindings(leases, read);
    if (auto failure = deliver_changes(*read.event, read.entities, sink, bindings))
      fail(std::move(*failure));
    co_return;
  }
  stream_round round(call, read, sink);
  co_await round.run();
}

}  // namespace monotable::detail
