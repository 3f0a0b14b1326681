#include "simulation/simulated_world.hpp"

#include "support/raw_server.hpp"
#include "versions/schema_head.hpp"

namespace simulation {
namespace {

using fate = detail::reply::outcome;

constexpr milliseconds lease = detail::usual_lease;
constexpr milliseconds margin = detail::margin_of(lease);

bool is_write(std::string_view operation) {
  return operation == "PutItem" || operation == "UpdateItem" || operation == "DeleteItem" ||
         operation == "TransactWriteItems" || operation == "BatchWriteItem";
}

void replace_all(std::string& text, std::string_view old, std::string_view with) {
  for (auto at = text.find(old); at != std::string::npos; at = text.find(old, at + with.size()))
    text.replace(at, old.size(), with);
}

}  // namespace

void world::schedule(milliseconds delay, const void* owner, std::function<void()> action) {
  events_.emplace(time + delay, event{owner, std::move(action)});
}

void world::cancel(const void* owner) {
  std::erase_if(events_, [owner](const auto& entry) { return entry.second.owner == owner; });
}

void world::step() {
  auto next = events_.extract(events_.begin());
  time = next.key();
  next.mapped().action();
}

std::pair<int, std::string> world::ask(std::string_view operation, const std::string& body) const {
  const http_request request{
      .headers = {{"x-amz-target", "DynamoDB_20120810." + std::string(operation)},
                  {"x-amz-date", "20270102T030405Z"},
                  {"authorization",
                   "AWS4-HMAC-SHA256 Credential=dummy/20270102/us-east-1/dynamodb/aws4_request, "
                   "SignedHeaders=host, Signature=0"}},
      .body = body};
  return forward(engine_url_, request);
}

process::process(world& around, const std::string& table_name, bool is_runner)
    : world_(around), is_runner_(is_runner) {
  settings.table_names.emplace("Sim", table_name);
  settings.default_lease = lease;
  settings.segments = detail::segment_support::unsound;
}

monotable::timestamp process::now() const {
  return monotable::parse_iso8601("2027-01-02T03:04:05Z").value() + world_.time;
}

void process::start(detail::exchange& wanted) {
  milliseconds delay = wanted.delay;
  const bool waits_for_clients = is_runner_ && wanted.operation.empty() && delay == lease / 12;
  if (waits_for_clients && world_.left_out == omission::wait) skipped_ += std::exchange(delay, {});
  // A client can be frozen between planning a request and sending it, for any time.
  if (!is_runner_ && world_.has_faults && world_.one_in(25))
    delay += milliseconds(world_.pick(static_cast<int>(3 * lease.count())));
  world_.schedule(delay, &wanted, [this, &wanted] { launch(wanted); });
}

void process::abandon(detail::exchange& unwanted) { world_.cancel(&unwanted); }

void process::launch(detail::exchange& wanted) {
  if (wanted.operation.empty()) {
    finish(wanted, {});
    return;
  }
  if (wanted.not_after && instant().is_past(*wanted.not_after)) {
    finish(wanted, {.fate = fate::out_of_lease});
    return;
  }
  if (world_.has_faults && world_.one_in(25)) {
    finish(wanted, {.status = 400}, R"({"__type":"ProvisionedThroughputExceededException"})");
    return;
  }
  // Most requests are quick, some use up the margin, and a few of a client's go far beyond it.
  milliseconds way(1 + world_.pick(20));
  if (world_.has_faults && world_.one_in(12))
    way = milliseconds(world_.pick(is_runner_ ? 1000 : static_cast<int>(margin.count())));
  const bool is_late = world_.has_faults && !is_runner_ && world_.left_out == omission::none &&
                       wanted.not_after && world_.one_in(150);
  if (is_late) {
    way = 3 * lease;
    world_.late_arrivals_end = world_.time + way;
  }
  world_.schedule(way, &wanted, [this, &wanted, is_late] {
    execute(wanted, wanted.operation, *wanted.body, !is_late);
  });
}

void process::execute(detail::exchange& wanted, std::string_view operation, std::string body,
                      bool may_be_lost) {
  const bool has_mark = body.contains(R"({"S":"v)") || body.contains(R"({"S":"k)");
  if (world_.left_out == omission::guards && !is_runner_ && is_write(operation) && !has_mark)
    replace_all(body, R"(:"_mtv")", R"(:"_nothing")");

  ++world_.requests;
  auto [status, answer] = world_.ask(operation, body);
  if (world_.left_out == omission::announcement && !is_runner_) {
    // The attribute is renamed, and a head with no next version announces nothing.
    replace_all(answer, R"("_next")", R"("_unseen")");
  }
  if (operation == "GetItem" && !body.contains("ConsistentRead")) {
    const auto [earlier, is_first] = world_.earlier_replies.try_emplace(body, answer);
    if (!is_first && world_.has_faults && world_.one_in(3)) {
      answer = earlier->second;
      ++world_.stale_replies;
    }
    earlier->second = answer;
  }
  const bool is_lost = may_be_lost && world_.has_faults && world_.one_in(40);
  world_.schedule(milliseconds(1 + world_.pick(20)), &wanted, [=, this, &wanted] {
    if (is_lost) {
      finish(wanted, {.fate = fate::lost,
                      .failure = monotable::error(monotable::errc::network_failed, "simulated"),
                      .worth_retrying = true});
    } else {
      finish(wanted, {.status = status}, answer);
    }
  });
}

void process::finish(detail::exchange& wanted, detail::reply answer, std::string body) {
  last_body_ = std::move(body);
  answer.body = &last_body_;
  wanted.answer = std::move(answer);
  wanted.waiter.resume();
}

}  // namespace simulation
