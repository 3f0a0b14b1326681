#include "operation/get.hpp"

#include <algorithm>
#include <deque>
#include <memory>

#include "operation/bulk_pacer.hpp"
#include "operation/fetch.hpp"
#include "operation/read_checks.hpp"
#include "operation/shared_fetch.hpp"
#include "request/item_key.hpp"
#include "request/read_plan.hpp"
#include "request/transaction_plan.hpp"
#include "schema/item_writing.hpp"
#include "value/attempt.hpp"
#include "value/text.hpp"

namespace monotable::detail {
namespace {

/// The paths to ask DynamoDB for. Empty if the whole item is wanted.
std::vector<path> projection_of(const get_spec& get) {
  if (get.chosen.empty()) return {};
  if (const entity_model* entity = get.address.entity)
    return projection_for(*entity, chosen_fields(*entity, get.chosen));
  std::vector<path> paths = get.chosen;
  for (const key_attribute& attribute : get.address.home->key().attributes)
    paths.emplace_back(attribute.name);
  return paths;
}

/// Hands over an item of the program's own version, unless it is expired or another entity's.
void deliver_as_it_is(session& call, const get_spec& get, std::size_t slot,
                      const value_reader& stored, result_sink& sink) {
  const entity_model* entity = get.address.entity;
  std::vector<const field_model*> chosen;
  if (entity != nullptr) {
    if (!belongs_to(*entity, stored) ||
        (entity->expiry != nullptr && is_expired(*entity, stored, call.world.now())))
      return;
    if (!get.chosen.empty()) chosen = chosen_fields(*entity, get.chosen);
  }
  ++call.used.items_returned;
  sink.accept({.slot = slot, .entity = entity, .stored = stored, .chosen = chosen});
}

void deliver(session& call, const schema_leases& leases, const get_spec& get, std::size_t slot,
             const found_item& stored, result_sink& sink) {
  if (!stored) return;
  const entity_binding* binding = leases.binding_of(get.address.entity);
  if (binding == nullptr || binding->reads_as_it_is(*stored)) {
    deliver_as_it_is(call, get, slot, *stored, sink);
  } else if (!binding->has_expired(*stored, call.world.now())) {
    const item view = binding->view_of(*stored);
    deliver_as_it_is(call, get, slot, value_reader(view), sink);
  }
}

/// Returns `fetched` if the program may have its items, and otherwise reads them again, whole.
task<fetched_items> confirm_items(session& call, schema_leases& leases, std::size_t generation,
                                  std::span<const get_spec> gets,
                                  std::span<const wanted_item> wanted, fetch_options options,
                                  fetched_items fetched) {
  while (true) {
    const bool is_sound = co_await check_answers(leases, generation, gets, fetched.items,
                                                 !options.projection.empty());
    if (is_sound) co_return fetched;
    options.projection.clear();
    generation = leases.generation();
    fetched = co_await fetch_items(call, wanted, options);
  }
}

task<fetched_items> fetch_confirmed(session& call, schema_leases& leases,
                                    std::span<const get_spec> gets,
                                    std::span<const wanted_item> wanted, fetch_options options) {
  if (!leases.are_known()) co_await leases.renew();
  if (!can_project(leases, gets)) options.projection.clear();
  const std::size_t generation = leases.generation();
  fetched_items fetched = co_await fetch_items(call, wanted, options);
  co_return co_await confirm_items(call, leases, generation, gets, wanted, std::move(options),
                                   std::move(fetched));
}

/// A member of a batch or transaction, as the item to read.
wanted_item wanted_by(const get_spec& get, std::size_t position) {
  auto wanted = attempt([&get] {
    if (!get.unique_fields.empty())
      fail(errc::invalid_command, "a lookup by a unique field cannot join a batch or transaction");
    return wanted_item{get.address.home, key_at(get.address)};
  });
  if (wanted) return std::move(*wanted);
  error failure = wanted.error();
  if (get.address.entity != nullptr) details_of(failure).entity = get.address.entity->spec.name;
  details_of(failure).command_index = position;
  fail(std::move(failure));
}

/// False if it found nothing while the table's head changed, as a migration may have moved the
/// owner between the two reads.
task<bool> look_up_owner(session& call, const get_spec& get, result_sink& sink) {
  const entity_model& entity = *get.address.entity;
  item fields;
  for (const auto& [name, plain] : get.unique_fields)
    fields.emplace(name, as_read_back(entity.field(name), plain));
  const auto unique = std::ranges::find_if(entity.uniques, [&](const unique_model& candidate) {
    return candidate.within.size() + 1 == fields.size() &&
           !claim_keys(entity, candidate, fields).empty();
  });
  if (unique == entity.uniques.end())
    fail(errc::invalid_command, "give one unique field, and the fields of its scope");

  const fetch_options options{.consistent = get.consistent, .parameters = get.parameters};
  schema_leases leases(call);
  leases.add(&entity);
  co_await leases.renew();
  const auto obstacle = [&]() -> std::optional<error> {
    const entity_binding* binding = leases.binding_of(&entity);
    return binding != nullptr ? binding->obstacle_to_lookup(*unique) : std::nullopt;
  };
  if (obstacle()) co_await leases.read_again();
  if (const std::optional<error> reason = obstacle()) fail(*reason);

  const std::size_t generation = leases.generation();
  std::vector<wanted_item> claim;
  fetched_items claimed;
  std::optional<value_reader> stored_claim;
  for (item& key : claim_keys(entity, *unique, fields)) {
    claim.assign(1, {&entity.home(), std::move(key)});
    claimed = co_await fetch_items(call, claim, options);
    stored_claim = claimed.items.front();
    if (stored_claim) break;
  }
  if (!stored_claim) {
    if (leases.are_overdue()) co_await leases.renew();
    if (const std::optional<error> reason = obstacle()) fail(*reason);
    co_return leases.generation() == generation;
  }
  const auto owner_key = stored_claim->find(claim_owner_attribute);
  if (!owner_key) {
    fail(errc::decode_failed,
         "the value is taken, but another library made its claim, which names no owner; find the "
         "item through an index",
         unique->field->name);
  }

  const std::vector<wanted_item> owner{{&entity.home(), owner_key->to_item()}};
  const std::span<const get_spec> gets(&get, 1);
  const fetched_items fetched = co_await fetch_confirmed(call, leases, gets, owner, options);
  const found_item& stored = fetched.items.front();
  if (!stored) co_return leases.generation() == generation;
  const entity_binding* binding = leases.binding_of(&entity);
  const bool converts = binding != nullptr && !binding->reads_as_it_is(*stored);
  if (converts && binding->has_expired(*stored, call.world.now())) co_return true;
  const item converted = converts ? binding->view_of(*stored) : item();
  const value_reader view = converts ? value_reader(converted) : *stored;
  // The owner may have given the value up between the two reads. In a namespace, it may be of
  // another entity.
  if (belongs_to(entity, view) &&
      has(claims_held(entity, *unique, read_fields(entity, view, entity.claim_inputs)),
          claim.front().key))
    deliver_as_it_is(call, get, 0, view, sink);
  co_return true;
}

task<> run_unique_lookup(session& call, const get_spec& get, result_sink& sink) {
  for (bool is_answered = false; !is_answered;)
    is_answered = co_await look_up_owner(call, get, sink);
}

task<> run_key_get(session& call, const get_spec& get, result_sink& sink) {
  const entity_model* entity = get.address.entity;
  const wanted_item wanted{get.address.home, key_at(get.address)};
  fetch_options options{get.consistent, projection_of(get), get.parameters};
  const std::span<const wanted_item> one(&wanted, 1);
  const std::span<const get_spec> gets(&get, 1);
  schema_leases leases(call);
  leases.add(entity);
  if (!leases.are_known()) co_await leases.renew();
  // An untyped get gives just what DynamoDB does, so its paths must be asked for.
  const bool is_cached = get.max_age.count() > 0 && !get.consistent &&
                         (entity != nullptr || get.chosen.empty()) && get.parameters.empty() &&
                         call.follows_schema;
  if (is_cached || !can_project(leases, gets)) options.projection.clear();
  const std::size_t generation = leases.generation();
  const task<fetched_items> fetching = is_cached ? fetch_through_cache(call, wanted, get.max_age)
                                                 : fetch_for_get(call, wanted, options);
  fetched_items fetched = co_await fetching;
  if (const found_item& stored = fetched.items.front();
      stored && entity != nullptr &&
      is_in_own_version(leases.binding_of(entity), *entity, stored)) {
    deliver_as_it_is(call, get, 0, *stored, sink);
    co_return;
  }
  const fetched_items confirmed =
      co_await confirm_items(call, leases, generation, gets, one, options, std::move(fetched));
  deliver(call, leases, get, 0, confirmed.items.front(), sink);
}

/// Up to one request's worth of a bulk read.
struct get_chunk {
  std::vector<get_spec> gets;
  std::vector<wanted_item> wanted;
  fetch_options options;
  std::optional<task<fetched_items>> reading;
};

/// Null at the end of the input.
std::unique_ptr<get_chunk> next_chunk(const bulk_spec<get_spec>& bulk,
                                      const bulk_spec<get_spec>::feed& feed, std::size_t first) {
  auto chunk = std::make_unique<get_chunk>();
  chunk->options = {
      .consistent = bulk.consistent, .parameters = bulk.parameters, .always_batch = true};
  bool all_choose = true;
  for (get_spec get; chunk->gets.size() < max_batch_get_keys && feed(get); get = {}) {
    chunk->wanted.push_back(wanted_by(get, first + chunk->gets.size()));
    chunk->options.consistent = chunk->options.consistent || get.consistent;
    all_choose = all_choose && !get.chosen.empty();
    std::ranges::move(projection_of(get), std::back_inserter(chunk->options.projection));
    chunk->gets.push_back(std::move(get));
  }
  if (!all_choose) chunk->options.projection.clear();
  return chunk->gets.empty() ? nullptr : std::move(chunk);
}

task<> read_in_order(session& call, const bulk_spec<get_spec>& bulk, result_sink& sink) {
  const auto feed = bulk.open();
  bulk_pacer pacer(call, bulk.limits);
  schema_leases leases(call);
  std::deque<std::unique_ptr<get_chunk>> window;
  std::size_t taken = 0;
  for (bool more = true; more || !window.empty();) {
    while (more && window.size() < pacer.width()) {
      auto chunk = next_chunk(bulk, feed, taken);
      more = chunk && chunk->gets.size() == max_batch_get_keys;
      if (!chunk) break;
      taken += chunk->gets.size();
      const double units =
          static_cast<double>(chunk->gets.size()) / (chunk->options.consistent ? 1 : 2);
      co_await pacer.admit(units);
      for (const get_spec& get : chunk->gets) leases.add(get.address.entity);
      if (!leases.are_known()) co_await leases.renew();
      chunk->reading.emplace(
          fetch_confirmed(call, leases, chunk->gets, chunk->wanted, chunk->options));
      window.push_back(std::move(chunk));
    }
    if (window.empty()) break;
    const get_chunk& oldest = *window.front();
    const fetched_items fetched = co_await oldest.reading.value();
    for (std::size_t i = 0; i < oldest.gets.size(); ++i) {
      deliver(call, leases, oldest.gets[i], sink.count, fetched.items[i], sink);
      ++sink.count;
    }
    window.pop_front();
    pacer.finished_one();
    co_await call.hand_over();
  }
}

std::vector<wanted_item> distinct_items_of(const std::vector<get_spec>& gets) {
  if (gets.size() > max_transaction_actions)
    fail(errc::invalid_command, "a transaction reads at most 100 items");
  std::vector<wanted_item> wanted;
  std::vector<std::string> identities;
  for (std::size_t i = 0; i < gets.size(); ++i) {
    wanted.push_back(wanted_by(gets[i], i));
    identities.push_back(identity_of(*wanted.back().home, value_reader(wanted.back().key)));
    if (const auto first = std::ranges::find(identities, identities.back());
        first + 1 != identities.end()) {
      fail(errc::invalid_command,
           concat("a transaction cannot touch one item twice, but commands ",
                  std::to_string(first - identities.begin()), " and ", std::to_string(i), " do"));
    }
  }
  return wanted;
}

std::string transact_get_body(const request_context& context, const transact_get_spec& transaction,
                              const std::vector<wanted_item>& wanted, bool projects) {
  json_writer out;
  out.open_object().key("TransactItems").open_array();
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    const get_spec& get = transaction.gets[i];
    const bool is_whole = !projects && get.address.entity != nullptr;
    json_writer members;
    write_get_members(context.open(members, *wanted[i].home), wanted[i].key,
                      is_whole ? std::vector<path>() : projection_of(get));
    out.open_object()
        .key("Get")
        .raw(with_parameters(members.close_object().take(), get.parameters))
        .close_object();
  }
  return context.close(out.close_array(), transaction.parameters);
}

}  // namespace

task<> run_get(session& call, const get_spec& get, result_sink& sink) {
  return get.unique_fields.empty() ? run_key_get(call, get, sink)
                                   : run_unique_lookup(call, get, sink);
}

task<> run_transact_get(session& call, const transact_get_spec& transaction, result_sink& sink) {
  const auto& gets = transaction.gets;
  if (gets.empty()) co_return;
  const std::vector<wanted_item> wanted = distinct_items_of(gets);
  schema_leases leases(call);
  for (const get_spec& get : gets) leases.add(get.address.entity);
  co_await leases.renew();
  for (bool projects = can_project(leases, gets);; projects = false) {
    const std::size_t generation = leases.generation();
    const response received =
        co_await send(call, "TransactGetItems",
                      transact_get_body(call.context, transaction, wanted, projects), effect::read);
    if (received.refusal) fail(*received.refusal);
    std::vector<found_item> found;
    for (const json_node answer : received.body["Responses"].elements()) {
      const json_node stored = answer["Item"];
      if (stored) ++call.used.items_read;
      found.push_back(stored ? found_item(stored.as_item()) : std::nullopt);
    }
    if (found.size() != gets.size())
      fail(errc::service_failed, "the reply does not answer every get");
    const bool has_projection = projects && std::ranges::any_of(gets, [](const get_spec& get) {
                                  return !get.chosen.empty();
                                });
    const bool is_sound = co_await check_answers(leases, generation, gets, found, has_projection);
    if (!is_sound) continue;
    for (; sink.count < gets.size(); ++sink.count)
      deliver(call, leases, gets[sink.count], sink.count, found[sink.count], sink);
    co_return;
  }
}

task<> run_bulk_get(session& call, const bulk_spec<get_spec>& bulk, result_sink& sink) {
  try {
    co_await read_in_order(call, bulk, sink);
  } catch (const exception& stopped) {
    if (sink.count == 0 || call.lazy) throw;
    error failure(errc::incomplete,
                  concat("stopped after ", std::to_string(sink.count), " keys: ", stopped.what()));
    details_of(failure).stopped_at = sink.count;
    details_of(failure).unfinished.push_back(
        {stopped.error().command_index().value_or(sink.count), stopped.error()});
    details_of(failure).partial = sink.take_partial();
    fail(std::move(failure));
  }
}

}  // namespace monotable::detail
