#include "transport/faulty_engine.hpp"

#include "monotable/detail/schema/entity_rules.hpp"
#include "operation/session.hpp"
#include "request/request_body.hpp"
#include "schema/item_reading.hpp"
#include "value/text.hpp"
#include "wire/json_writer.hpp"

namespace monotable::detail {
namespace {

constexpr std::size_t longest_lag_in_requests = 20;

bool is_page_read(std::string_view operation) {
  return operation == "Query" || operation == "Scan";
}

bool reads_items(std::string_view operation) {
  return is_page_read(operation) || operation.contains("GetItem");
}

/// `members` are JSON, without the braces.
engine_reply failure_reply(std::string_view type, std::string_view members = {}) {
  json_writer out;
  out.open_object().key("__type").text(concat("com.amazonaws.dynamodb.v20120810#", type));
  out.key("message").text("The fault mode has refused the request");
  if (!members.empty()) out.raw(members);
  return {400, out.close_object().take()};
}

/// A write's condition can hold the time. It is left out, or the second in which a write is made
/// would decide whether it counts as the retry of one that was lost.
std::size_t hash_for_retries(std::string_view operation, const std::string& body,
                             const json_document& json) {
  const std::hash<std::string> hash;
  if (!is_single_write(operation) || !json["ExpressionAttributeValues"]) return hash(body);
  const raw_parameters no_values{{"ExpressionAttributeValues", "{}"}};
  return hash(with_parameters(body, no_values));
}

/// The `RequestItems` of a batch, with those entries of each table that `is_taken` accepts.
std::string batch_part(json_node tables, function_ref<bool(std::size_t)> is_taken) {
  json_writer out;
  out.open_object();
  std::size_t position = 0;
  for (const auto& [name, wanted] : tables.members()) {
    json_writer taken;
    const json_node listed = wanted.is_object() ? wanted["Keys"] : wanted;
    for (const json_node entry : listed.elements()) {
      if (is_taken(position)) taken.raw(entry.to_json());
      ++position;
    }
    if (taken.view().empty()) continue;
    const std::string entries = concat("[", taken.view(), "]");
    const raw_parameters keys{{"Keys", entries}};
    out.key(name).raw(wanted.is_object() ? with_parameters(wanted.to_json(), keys) : entries);
  }
  return out.close_object().take();
}

}  // namespace

faulty_engine::faulty_engine(local_engine& engine, const fault_mode& mode,
                             std::function<timestamp()> clock)
    : mode_(mode),
      clock_(std::move(clock)),
      random_(mode.seed),
      line_(engine),
      copy_(engine, line_) {}

// The standard's distributions differ between libraries, and a seed must not.
bool faulty_engine::happens(double chance) {
  constexpr std::uint64_t steps = 1'000'000;
  return static_cast<double>(random_() % steps) < chance * steps;
}

std::size_t faulty_engine::up_to(std::size_t most) { return 1 + (random_() % most); }

engine_reply faulty_engine::answer(std::string_view target, const std::string& body) {
  const std::scoped_lock lock(mutex_);
  const request asked{target, target.substr(target.find('.') + 1), body, json_document(body)};
  if (!reads_items(asked.operation) && !writes_items(asked.operation)) {
    if (asked.operation.ends_with("Table") && asked.operation != "DescribeTable")
      copy_.forget(std::string(asked.json["TableName"].text()));
    return line_.send(target, body);
  }
  // A client reads the schema record by the clock, which would make a seed's faults differ by run.
  if (reads_items(asked.operation) && body.contains(concat(reserved_prefix, "schema#")))
    return line_.send(target, body);
  ++count_;
  if (happens(mode_.expiry_sweeps)) {
    for (const auto& entry : sweep_starts_) sweep_expired(entry.first);
  }
  const std::size_t hash = hash_for_retries(asked.operation, body, asked.json);
  const bool is_retry = failed_.erase(hash) > 0;
  if (std::optional<engine_reply> refusal = is_retry ? std::nullopt : refusal_of(asked)) {
    failed_.insert(hash);
    return std::move(*refusal);
  }
  if (is_page_read(asked.operation) && happens(mode_.short_pages)) return answer_page(asked);
  if (asked.operation.starts_with("Batch") && happens(mode_.unprocessed_items))
    return answer_batch(asked);
  return pass_on(asked);
}

std::optional<engine_reply> faulty_engine::refusal_of(const request& asked) {
  const bool writes = writes_items(asked.operation);
  if (happens(mode_.throttling)) {
    return failure_reply(
        "ProvisionedThroughputExceededException",
        concat(R"("ThrottlingReasons":[{"reason":"Table)", writes ? "Write" : "Read",
               R"(KeyRangeThroughputExceeded","resource":"local"}])"));
  }
  if (is_single_write(asked.operation) && happens(mode_.conflicts))
    return failure_reply("TransactionConflictException");
  if (const std::size_t size = asked.json["TransactItems"].elements().size();
      size > 0 && happens(mode_.conflicts)) {
    const std::size_t blamed = up_to(size);
    json_writer reasons;
    reasons.key("CancellationReasons").open_array();
    for (std::size_t i = 1; i <= size; ++i)
      reasons.open_object()
          .key("Code")
          .text(i == blamed ? "TransactionConflict" : "None")
          .close_object();
    return failure_reply("TransactionCanceledException", reasons.close_array().view());
  }
  if (!happens(mode_.lost_replies)) return std::nullopt;
  if (writes && happens(0.5)) pass_on(asked);
  return engine_reply();
}

engine_reply faulty_engine::answer_page(const request& asked) {
  constexpr std::size_t longest_short_page = 5;
  const std::size_t limit = up_to(longest_short_page);
  const std::optional<double> own = asked.json["Limit"].number();
  if (!asked.json.root().is_object() || (own && *own <= static_cast<double>(limit)))
    return pass_on(asked);
  const std::string body = with_parameters(asked.body, {{"Limit", std::to_string(limit)}});
  return pass_on({asked.target, asked.operation, body, json_document(body)});
}

engine_reply faulty_engine::answer_batch(const request& asked) {
  // DynamoDB does at least one entry, or else refuses the request.
  std::vector<bool> is_done;
  const json_node tables = asked.json["RequestItems"];
  const std::string done = batch_part(tables, [&](std::size_t position) {
    is_done.push_back(position == 0 || happens(0.5));
    return static_cast<bool>(is_done.back());
  });
  if (is_done.empty()) return pass_on(asked);
  const std::string body = with_parameters(asked.body, {{"RequestItems", done}});
  engine_reply reply = pass_on({asked.target, asked.operation, body, json_document(body)});
  const std::string member = writes_items(asked.operation) ? "UnprocessedItems" : "UnprocessedKeys";
  if (reply.status != 200) return reply;
  // The engine leaves keys too, when its reply would be too large.
  if (!json_document(reply.body)[member].members().empty()) return pass_on(asked);
  const std::string left =
      batch_part(tables, [&](std::size_t position) { return !is_done[position]; });
  reply.body = with_parameters(std::move(reply.body), {{member, left}});
  return reply;
}

engine_reply faulty_engine::pass_on(const request& asked) {
  if (writes_items(asked.operation)) note_writes(asked);
  return is_stale(asked) ? copy_.read(asked.target, asked.body)
                         : line_.send(asked.target, asked.body);
}

void faulty_engine::note_writes(const request& asked) {
  for (const requested_write& write : writes_in(asked.operation, asked.json)) {
    const std::string table_name(write.table_name);
    sweep_starts_.try_emplace(table_name);
    if (mode_.stale_reads == 0 && mode_.lagging_indexes == 0) continue;
    copy_.expect_write(table_name, write.subject, count_ + up_to(longest_lag_in_requests));
  }
}

bool faulty_engine::is_stale(const request& asked) {
  if (!reads_items(asked.operation) || asked.operation == "TransactGetItems") return false;
  auto tables = asked.json["RequestItems"].members();
  if (tables.empty()) tables.emplace_back(asked.json["TableName"].text(), asked.json.root());
  if (!happens(asked.json["IndexName"] ? mode_.lagging_indexes : mode_.stale_reads)) return false;
  return std::ranges::all_of(tables, [this](const auto& table) {
    const json_node consistent = table.second["ConsistentRead"];
    return (!consistent || consistent.to_json() != "true") &&
           copy_.lags(std::string(table.first), count_);
  });
}

void faulty_engine::sweep_expired(const std::string& table_name) {
  const json_document setting = line_.ask("DescribeTimeToLive", table_request(table_name));
  if (setting["TimeToLiveDescription"]["TimeToLiveStatus"].text() != "ENABLED") return;
  const std::string_view attribute = setting["TimeToLiveDescription"]["AttributeName"].text();
  const json_document described = line_.ask("DescribeTable", table_request(table_name));
  std::string& start = sweep_starts_[table_name];
  const json_document page = line_.ask("Scan", table_request(table_name, R"("Limit":100)" + start));
  start = page["LastEvaluatedKey"] ? R"(,"ExclusiveStartKey":)" + page["LastEvaluatedKey"].to_json()
                                   : "";
  for (const json_node stored : page["Items"].elements()) {
    if (!is_past_expiry(stored.as_item().find(attribute), clock_()) || happens(0.5)) continue;
    const std::string key = members_named(stored, key_attributes_in(described["Table"]));
    const std::string body = table_request(table_name, R"("Key":)" + key);
    pass_on({"DynamoDB_20120810.DeleteItem", "DeleteItem", body, json_document(body)});
  }
}

}  // namespace monotable::detail
