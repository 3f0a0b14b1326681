#include "operation/fetch.hpp"

#include <algorithm>
#include <list>
#include <unordered_map>
#include <utility>

#include "request/item_key.hpp"

namespace monotable::detail {
namespace {

void write_projection(json_writer& out, const std::vector<path>& projection) {
  expression_writer expressions(out);
  expressions.add_projection(projection);
  expressions.finish();
}

/// The keys of one table in a batch, each once.
class table_batch {
 public:
  table_batch(std::string_view name, const table& home) : name_(name), home_(&home) {}

  [[nodiscard]] std::string_view name() const { return name_; }
  [[nodiscard]] bool is_answered() const { return unread_.empty(); }

  /// Returns where the item will be. It borrows the key.
  const std::optional<value_reader>* add(const item& key) {
    const auto [place, is_new] =
        by_identity_.try_emplace(identity_of(*home_, value_reader(key)), &key);
    if (is_new) unread_.push_back(&key);
    return &place->second.stored;
  }

  void write_request(json_writer& out, const fetch_options& options) const {
    out.key(name_).open_object().key("Keys").open_array();
    for (const item* key : unread_) out.attributes(*key);
    write_projection(out.close_array(), options.projection);
    if (options.consistent) out.key("ConsistentRead").raw("true");
    out.close_object();
  }

  /// Returns whether the reply answers any key.
  bool take_answers(const json_document& reply, usage& used) {
    for (const json_node stored : table_entry(reply["Responses"], name_).elements()) {
      const auto place = by_identity_.find(identity_of(*home_, stored.as_item()));
      if (place == by_identity_.end()) continue;
      place->second.stored = stored.as_item();
      ++used.items_read;
    }
    const std::size_t asked = unread_.size();
    unread_.clear();
    for (const json_node key : table_entry(reply["UnprocessedKeys"], name_)["Keys"].elements()) {
      const auto place = by_identity_.find(identity_of(*home_, key.as_item()));
      if (place != by_identity_.end()) unread_.push_back(place->second.key);
    }
    return unread_.size() < asked;
  }

 private:
  struct answer {
    const item* key;
    std::optional<value_reader> stored{};
  };

  std::string_view name_;
  const table* home_;
  std::unordered_map<std::string, answer> by_identity_;
  std::vector<const item*> unread_;
};

std::string batch_body(const request_context& context, const std::list<table_batch>& tables,
                       const fetch_options& options) {
  json_writer out;
  out.open_object().key("RequestItems").open_object();
  for (const table_batch& one : tables) {
    if (!one.is_answered()) one.write_request(out, options);
  }
  return context.close(out.close_object(), options.parameters);
}

task<fetched_items> fetch_batch(session& call, std::span<const wanted_item> wanted,
                                const fetch_options& options) {
  std::list<table_batch> tables;
  std::vector<const std::optional<value_reader>*> answers;
  answers.reserve(wanted.size());
  for (const wanted_item& one : wanted) {
    const std::string_view name = call.context.name_of(*one.home);
    auto own = std::ranges::find(tables, name, &table_batch::name);
    if (own == tables.end()) own = tables.emplace(own, name, *one.home);
    answers.push_back(own->add(one.key));
  }
  fetched_items fetched;
  for (resend_schedule schedule;;) {
    response received = co_await send(call, "BatchGetItem",
                                      batch_body(call.context, tables, options), effect::read);
    if (received.refusal) fail(*received.refusal);
    if (!received.body["Responses"] && !received.body["UnprocessedKeys"])
      fail(errc::service_failed, "the reply answers no key of the batch");
    bool made_progress = false;
    for (table_batch& one : tables)
      made_progress = one.take_answers(received.body, call.used) || made_progress;
    fetched.replies.push_back(std::move(received.body));
    if (std::ranges::all_of(tables, &table_batch::is_answered)) break;
    call.note_throttling();
    co_await wait(call, schedule.after_round(call.world, made_progress));
  }
  fetched.items.reserve(answers.size());
  for (const auto* stored : answers) fetched.items.push_back(*stored);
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

task<fetched_items> fetch_in_fewest_requests(session& call, std::span<const wanted_item> wanted,
                                             const fetch_options& options) {
  if (wanted.size() == 1 && !options.always_batch) return fetch_one(call, wanted.front(), options);
  if (!wanted.empty() && wanted.size() <= max_batch_get_keys)
    return fetch_batch(call, wanted, options);
  return fetch_batches(call, wanted, options);
}

/// A write may find its work done already, and send nothing from which the cache could learn.
task<fetched_items> fetch_and_tell_cache(session& call, std::span<const wanted_item> wanted,
                                         const fetch_options& options) {
  using outcome = item_cache::outcome;
  item_cache& cache = call.settings.items;
  const item_cache::stamp before = cache.latest();
  const moment began = call.world.instant();
  fetched_items fetched = co_await fetch_in_fewest_requests(call, wanted, options);
  const bool is_whole = options.projection.empty() && options.parameters.empty();
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    const std::optional<value_reader>& stored = fetched.items[i];
    const outcome seen = stored ? outcome::stored : outcome::absent;
    cache.learn(call.context.name_of(*wanted[i].home),
                is_whole && stored ? *stored : value_reader(wanted[i].key),
                is_whole ? seen : outcome::unknown, before, began);
  }
  co_return fetched;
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

task<fetched_items> fetch_items(session& call, std::span<const wanted_item> wanted,
                                const fetch_options& options) {
  if (options.consistent && call.settings.items.is_used())
    return fetch_and_tell_cache(call, wanted, options);
  return fetch_in_fewest_requests(call, wanted, options);
}

}  // namespace monotable::detail
