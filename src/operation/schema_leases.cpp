#include "operation/schema_leases.hpp"

#include <algorithm>

#include "operation/fetch.hpp"
#include "operation/keyring_access.hpp"
#include "operation/send.hpp"
#include "request/bookkeeping.hpp"
#include "value/text.hpp"
#include "versions/stored_words.hpp"

namespace monotable::detail {
namespace {

using std::chrono::milliseconds;

task<fetched_items> read_record_items(session& call, const table& home,
                                      std::vector<std::string> names) {
  std::vector<wanted_item> wanted;
  wanted.reserve(names.size());
  for (const std::string& name : names) wanted.push_back({&home, bookkeeping_key(home, name, {})});
  const fetch_options options{.consistent = true};
  try {
    fetched_items fetched = co_await fetch_items(call, wanted, options);
    co_return fetched;
  } catch (const exception& thrown) {
    error failure = thrown.error();
    if (failure.aws_type() != "AccessDeniedException") throw;
    details_of(failure).cause +=
        R"(; to read the table's schema record, the policy needs the statement {"Effect": "Allow", )"
        R"("Action": ["dynamodb:GetItem", "dynamodb:BatchGetItem"], "Resource": TABLE_ARN, )"
        R"("Condition": {"ForAllValues:StringLike": {"dynamodb:LeadingKeys": ["$mt#schema#*"]}}})";
    fail(std::move(failure));
  }
}

/// Lets another call renew the lease, however this one ends.
class renewal_turn {
 public:
  renewal_turn(schema_cache& cache, std::string_view table_name)
      : cache_(cache), table_name_(table_name) {}
  renewal_turn(const renewal_turn&) = delete;
  renewal_turn& operator=(const renewal_turn&) = delete;
  ~renewal_turn() { cache_.end_renewal(table_name_); }

 private:
  schema_cache& cache_;
  std::string_view table_name_;
};

}  // namespace

task<std::shared_ptr<const schema_record>> read_schema_record(
    session& call, const table& home, std::shared_ptr<const schema_record> known) {
  if (!can_hold_record(home)) co_return nullptr;
  std::vector<std::string> names{head_name()};
  const fetched_items stored_head = co_await read_record_items(call, home, names);
  const auto& found = stored_head.items.front();
  if (!found) co_return nullptr;
  schema_head head = head_from(found->to_item());
  if (known && (known->head().id != head.id || known->head().count > head.count)) known.reset();
  if (known && known->head().serial == head.serial) co_return known;
  if (known && known->head().count == head.count)
    co_return std::make_shared<schema_record>(std::move(head), known->tree());

  std::vector<value> versions = known ? known->tree()->described() : std::vector<value>();
  names.clear();
  for (std::size_t number = versions.size() + 1; number <= head.count; ++number)
    names.push_back(version_name(head, number));
  const fetched_items stored_versions = co_await read_record_items(call, home, names);
  for (const std::optional<value_reader>& stored : stored_versions.items) {
    if (!stored) fail_damaged_record(concat("version ", std::to_string(versions.size() + 1)));
    versions.push_back(unpack_version(stored->to_item()));
  }
  co_return std::make_shared<schema_record>(
      std::move(head), std::make_shared<version_tree>(std::move(versions), home.name()));
}

void schema_leases::add(const entity_model* entity) {
  if (entity == nullptr) return;
  // No write of a related entity can be planned without the record, even to be shown.
  const bool is_asked_for = call_.follows_schema && call_.settings.default_lease > milliseconds(0);
  if (!is_asked_for && !entity->is_related()) return;
  add(entity->home());
  if (entity->encrypted.empty() || !is_asked_for || !has_unconfirmed_keyring(entity->home()))
    return;
  for (lease& one : leases_) {
    if (one.home->name() != entity->home().name()) continue;
    // A lease that is not known is renewed, and that confirms the keyring.
    if (one.held) superseded_.push_back(one.held->record);
    one = {one.home, std::nullopt, true};
  }
}

bool schema_leases::has_unconfirmed_keyring(const table& home) const {
  return call_.settings.keys && !call_.settings.keys->is_confirmed_for(home.name());
}

task<> schema_leases::confirm_keyring_of(const table& home) {
  session aside(call_.world, call_.settings, false);
  co_await confirm_keyring(aside, home);
  call_.used.schema_reads += aside.used.requests;
}

void schema_leases::add(const table& home) {
  const auto is_same = [&home](const lease& one) { return one.home->name() == home.name(); };
  if (can_hold_record(home) && std::ranges::none_of(leases_, is_same))
    leases_.push_back({&home, call_.settings.schemas.find(home.name())});
}

bool schema_leases::are_known() const {
  return std::ranges::all_of(leases_, [](const lease& one) { return one.held.has_value(); });
}

std::optional<moment> schema_leases::end(bool with_margin) const {
  std::optional<moment> first;
  for (const lease& one : leases_) {
    moment limit = one.held ? one.held->end() : moment();
    if (one.held && with_margin) limit = limit.after(margin_of(one.held->lease));
    if (first) limit = {std::min(first->steady, limit.steady), std::min(first->wall, limit.wall)};
    first = limit;
  }
  return first;
}

bool schema_leases::are_valid() const {
  const std::optional<moment> limit = end();
  return !limit || (are_known() && !call_.world.instant().is_past(*limit));
}

bool schema_leases::are_overdue() const {
  const std::optional<moment> limit = end(true);
  return limit && call_.world.instant().is_past(*limit);
}

void schema_leases::take(std::size_t position, held_schema held) {
  std::optional<held_schema>& kept = leases_[position].held;
  if (kept && kept->read_at.steady > held.read_at.steady) return;
  if (!kept || kept->record != held.record) ++generation_;
  if (kept && kept->record != held.record) superseded_.push_back(kept->record);
  kept = std::move(held);
}

task<> schema_leases::read(std::size_t position) {
  const table& home = *leases_[position].home;
  schema_cache& cache = call_.settings.schemas;
  held_schema held = cache.find(home.name()).value_or(held_schema());
  held.read_at = call_.world.instant();
  // The read serves all of the client's calls, so it is counted apart from this one's own.
  session aside(call_.world, call_.settings, false);
  held.record = co_await read_schema_record(aside, home, held.record);
  call_.used.schema_reads += aside.used.requests;
  held.lease = held.record ? held.record->head().lease : call_.settings.default_lease;
  // Code that is behind may write encrypted fields without declaring any.
  if (held.record && has_unconfirmed_keyring(home) && held.record->tree()->has_encrypted_fields())
    co_await confirm_keyring_of(home);
  cache.store(home.name(), held);
  take(position, std::move(held));
}

task<> schema_leases::renew(std::size_t position) {
  constexpr int most_reads = 10;
  constexpr milliseconds longest_pause(50);
  const std::string_view name = leases_[position].home->name();
  schema_cache& cache = call_.settings.schemas;
  if (leases_[position].needs_keyring) co_await confirm_keyring_of(*leases_[position].home);
  milliseconds pause(1);
  for (int reads = 0;;) {
    const moment now = call_.world.instant();
    if (std::optional<held_schema> held = cache.find(name); held && !now.is_past(held->end())) {
      take(position, std::move(*held));
      co_return;
    }
    if (cache.begin_renewal(name, now)) {
      const renewal_turn turn(cache, name);
      ++reads;
      if (reads > most_reads)
        fail(errc::deadline_exceeded, "reading the table's schema takes longer than its lease");
      co_await read(position);
    } else {
      co_await wait(call_, pause);
      pause = std::min(pause * 2, longest_pause);
    }
  }
}

task<> schema_leases::renew() {
  for (std::size_t position = 0; position < leases_.size(); ++position) co_await renew(position);
}

task<> schema_leases::read_again() {
  for (std::size_t position = 0; position < leases_.size(); ++position) co_await read(position);
}

const entity_binding* schema_leases::binding_of(const entity_model* entity) const {
  if (entity == nullptr) return nullptr;
  for (const lease& one : leases_) {
    if (!one.held || !one.held->record || one.home->name() != entity->home().name()) continue;
    const entity_binding* binding = one.held->record->binding_of(*entity);
    if (call_.tenant && binding != nullptr && binding->lacks_tenant()) {
      fail(errc::schema_outdated,
           concat(
               "each ", entity->spec.name,
               " now has a tenant, and this program takes them to be shared; deploy a newer one"));
    }
    return binding;
  }
  return nullptr;
}

std::shared_ptr<const schema_record> schema_leases::record_of(const table& home) const {
  for (const lease& one : leases_) {
    if (one.held && one.home->name() == home.name()) return one.held->record;
  }
  return nullptr;
}

bool is_schema_refusal(const error& failure) {
  return failure.code() == errc::schema_outdated || failure.code() == errc::index_not_ready;
}

}  // namespace monotable::detail
