#include "operation/fetch.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "request/item_key.hpp"

namespace monotable::detail {
namespace {

void write_projection(json_writer& out, const std::vector<path>& projection) {
  expression_writer expressions(out);
  expressions.add_projection(projection);
  expressions.finish();
}

/// The items still to read: by table name, then by identity, the first place that wants each.
using unread_items = std::map<std::string_view, std::map<std::string, const wanted_item*>>;

std::string batch_body(const request_context& context, const unread_items& unread,
                       const fetch_options& options) {
  json_writer out;
  out.open_object().key("RequestItems").open_object();
  for (const auto& [table_name, items] : unread) {
    out.key(table_name).open_object().key("Keys").open_array();
    for (const auto& entry : items) out.attributes(entry.second->key);
    write_projection(out.close_array(), options.projection);
    if (options.consistent) out.key("ConsistentRead").raw("true");
    out.close_object();
  }
  return context.close(out.close_object(), options.parameters);
}

/// Moves what a reply answers from `unread` to `found`, and returns how many keys that was.
std::size_t take_answers(const json_document& reply, unread_items& unread,
                         std::map<std::string, value_reader>& found) {
  std::size_t answered = 0;
  for (auto& [table_name, items] : unread) {
    const table& home = *items.begin()->second->home;
    for (const json_node stored : table_entry(reply["Responses"], table_name).elements()) {
      found.emplace(identity_of(home, stored.as_item()), stored.as_item());
    }
    std::set<std::string> unprocessed;
    for (const json_node key :
         table_entry(reply["UnprocessedKeys"], table_name)["Keys"].elements()) {
      unprocessed.insert(identity_of(home, key.as_item()));
    }
    answered +=
        std::erase_if(items, [&](const auto& entry) { return !unprocessed.contains(entry.first); });
  }
  std::erase_if(unread, [](const auto& entry) { return entry.second.empty(); });
  return answered;
}

task<fetched_items> fetch_one(session& call, const wanted_item& wanted,
                              const fetch_options& options) {
  json_writer out;
  write_get_members(call.context.open(out, *wanted.home), wanted.key, options.projection);
  if (options.consistent) out.key("ConsistentRead").raw("true");
  response received =
      co_await send(call, "GetItem", call.context.close(out, options.parameters), effect::read);
  if (received.refusal) fail(*received.refusal);
  const json_node stored = received.body["Item"];
  if (stored) ++call.used.items_read;
  fetched_items fetched;
  fetched.items.push_back(stored ? std::optional(stored.as_item()) : std::nullopt);
  fetched.replies.push_back(std::move(received.body));
  co_return fetched;
}

task<fetched_items> fetch_batch(session& call, std::span<const wanted_item> wanted,
                                const fetch_options& options) {
  std::vector<std::string> identities;
  unread_items unread;
  for (const wanted_item& one : wanted) {
    identities.push_back(identity_of(*one.home, value_reader(one.key)));
    unread[call.context.name_of(*one.home)].emplace(identities.back(), &one);
  }
  fetched_items fetched;
  std::map<std::string, value_reader> found;
  for (resend_schedule schedule; !unread.empty();) {
    response received = co_await send(call, "BatchGetItem",
                                      batch_body(call.context, unread, options), effect::read);
    if (received.refusal) fail(*received.refusal);
    const bool made_progress = take_answers(received.body, unread, found) > 0;
    fetched.replies.push_back(std::move(received.body));
    if (unread.empty()) break;
    ++call.throttles;
    co_await wait(call, schedule.after_round(call.world, made_progress));
  }
  call.used.items_read += found.size();
  for (const std::string& identity : identities) {
    const auto stored = found.find(identity);
    fetched.items.push_back(stored != found.end() ? std::optional(stored->second) : std::nullopt);
  }
  co_return fetched;
}

task<fetched_items> fetch_batches(session& call, std::span<const wanted_item> wanted,
                                  const fetch_options& options) {
  constexpr std::size_t keys_at_once = 16 * max_batch_get_keys;
  fetched_items all;
  while (!wanted.empty()) {
    std::vector<task<fetched_items>> batches;
    while (!wanted.empty() && batches.size() * max_batch_get_keys < keys_at_once) {
      const std::size_t size = std::min(wanted.size(), max_batch_get_keys);
      batches.push_back(fetch_batch(call, wanted.first(size), options));
      wanted = wanted.subspan(size);
    }
    for (const task<fetched_items>& batch : batches) {
      fetched_items part = co_await batch;
      all.items.insert(all.items.end(), part.items.begin(), part.items.end());
      std::ranges::move(part.replies, std::back_inserter(all.replies));
    }
  }
  co_return all;
}

}  // namespace

void write_get_members(json_writer& out, const item& key, const std::vector<path>& projection) {
  out.key("Key").attributes(key);
  if (!projection.empty()) write_projection(out, projection);
}

std::chrono::milliseconds resend_schedule::after_round(carrier& world, bool made_progress) {
  constexpr int most_idle_rounds = 10;
  idle_rounds_ = made_progress ? 0 : idle_rounds_ + 1;
  if (idle_rounds_ > most_idle_rounds)
    fail(errc::throttled, "DynamoDB keeps leaving the batch unprocessed");
  return backoff(world, transient_base, idle_rounds_);
}

task<fetched_items> fetch_items(session& call, std::span<const wanted_item> wanted,
                                const fetch_options& options) {
  if (wanted.size() == 1 && !options.always_batch) return fetch_one(call, wanted.front(), options);
  return fetch_batches(call, wanted, options);
}

}  // namespace monotable::detail
