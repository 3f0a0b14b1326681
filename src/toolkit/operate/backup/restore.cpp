#include "toolkit/operate/backup/restore.hpp"

#include <algorithm>

#include "monotable/ids.hpp"
#include "operation/write_region.hpp"
#include "request/bookkeeping.hpp"
#include "request/restore_mark.hpp"
#include "toolkit/operate/migrate/history.hpp"
#include "value/crypto.hpp"
#include "versions/schema_head.hpp"

namespace monotable::toolkit::operate {
namespace {

constexpr std::string_view source_attribute = "_source";

}  // namespace

restore::restore(item_feed& source, const item_scope& scope, raw_table& destination)
    : source_(source),
      scope_(scope),
      destination_(destination),
      mark_name_(restore_mark_name(scope.tenant)),
      runner_(generate_id(id_kind::ulid)),
      source_hash_(as_bytes(sha256(source.identity))),
      earlier_(destination.home) {
  destination.perform([&destination](session& call) -> task<> {
    check_write_region(call, destination.home);
    co_return;
  });
  destination.check_key();
  if (scope.tenant && destination.get(restore_mark_name({})))
    fail(errc::contention, "a restore of the whole destination is not finished");
  earlier_mark_ = destination.get(mark_name_);

  scan_destination([this](const std::vector<item>& page) {
    resumes_ = !page.empty();
    return page.empty();
  });
  const value* earlier_source = earlier_mark_ ? find(*earlier_mark_, source_attribute) : nullptr;
  if (resumes_ && (earlier_source == nullptr || *earlier_source != value(source_hash_))) {
    fail(
        errc::already_exists,
        concat(scope.tenant ? "the destination has items of this tenant"
                            : "the destination is not empty",
               earlier_mark_ ? ", from an unfinished restore of another source, or of this one "
                               "before a migration"
                             : "",
               ". A restore or copy cannot be merged with other items; use a new table",
               scope.tenant ? " or `erase-tenant`" : "", ", or `export` and `import` in JSON Lines",
               earlier_mark_ ? ""
                             : ". If an earlier run was stopped in its last checks, it has written "
                               "everything: run `settle` and `audit`"));
  }
}

void restore::scan_destination(const std::function<bool(std::vector<item>)>& take) {
  constexpr std::size_t segments = 4;
  const table& home = destination_.home;
  std::size_t found = 0;
  std::string cursor;
  do {
    std::vector<item> page = destination_.scan(segments, cursor);
    std::erase_if(page, [&](const item& stored) {
      return role_of(home, stored) != item_role::data ||
             bookkeeping_name(home, stored) == mark_name_;
    });
    has_any_data_ = has_any_data_ || !page.empty();
    std::erase_if(page, [this](const item& stored) { return !scope_.holds(stored); });
    found += page.size();
    if (!take(std::move(page))) return;
    destination_.work.pause_at("found in the destination", found);
  } while (!cursor.empty());
}

void restore::change_mark(write_action action, const condition& guard) {
  action.guard = guard || path(runner_attribute) == runner_;
  const bool is_refused = destination_.perform([&action](session& call) -> task<bool> {
    const response received = co_await send_action(call, action);
    co_return received.refusal.has_value();
  });
  if (is_refused)
    fail(errc::contention, "another restore or copy into this destination has taken over");
}

void restore::save_mark(const condition& guard) {
  const table& home = destination_.home;
  if (!can_hold_record(home)) return;
  item mark = bookkeeping_key(home, mark_name_, {});
  mark.emplace(runner_attribute, runner_);
  mark.emplace(source_attribute, source_hash_);
  write_action action{.home = &home};
  action.put(mark);
  change_mark(std::move(action), guard);
}

/// A migration refuses to run during a restore of the whole table, but cannot see one of a tenant.
void restore::check_was_not_migrated() const {
  if (!scope_.tenant ||
      source_.records.is_migrated_like(table_records::read(destination_), destination_.home))
    return;
  fail(errc::schema_outdated,
       "a migration has run on the destination since this restore began, and may have missed some "
       "of the tenant's items. Remove them with `erase-tenant`. Then restore into an empty table, "
       "migrate that, and move the tenant with `export` and `import` in JSON Lines");
}

void restore::begin() {
  if (has_any_data_) source_.records.join(destination_);
  const path runner(runner_attribute);
  save_mark(earlier_mark_ ? runner == *find(*earlier_mark_, runner_attribute) : not_exists(runner));
  has_begun_ = true;
  if (!has_any_data_) source_.records.install(destination_);
}

void restore::write_items() {
  const table& home = destination_.home;
  const auto is_left_behind = [&](const item& stored) {
    scope_.check_is_whole(home, stored);
    return role_of(home, stored) != item_role::data || !scope_.holds(stored);
  };
  while (std::optional<std::vector<item>> items = source_.next(destination_.items_in_a_round())) {
    std::erase_if(*items, is_left_behind);
    count_ += items->size();
    std::erase_if(*items, [this](const item& stored) { return earlier_.match(stored); });
    if (!items->empty()) {
      // Saving the mark shows whether another run has taken over.
      if (has_begun_) {
        save_mark(path(runner_attribute) == runner_);
      } else {
        begin();
      }
      destination_.put(std::move(*items));
    }
    destination_.work.pause_at("copied", count_);
  }
}

void restore::erase_surplus() {
  scan_destination([this](const std::vector<item>& page) {
    std::vector<item> keys;
    for (const item& stored : page) {
      if (earlier_.is_surplus(stored)) keys.push_back(table_key_of(destination_.home, stored));
    }
    destination_.erase(std::move(keys));
    return true;
  });
}

void restore::run(const std::function<void(std::size_t)>& allow_erasing) {
  const table& home = destination_.home;
  if (resumes_) {
    check_was_not_migrated();
    begin();
    scan_destination([this](const std::vector<item>& page) {
      for (const item& stored : page) earlier_.add(stored);
      return true;
    });
    earlier_.sort();
  }
  write_items();
  if (scope_.tenant && count_ == 0)
    fail(errc::not_found, concat("the source has no item of the tenant ", *scope_.tenant));
  if (!has_begun_) begin();
  source_.check_after_reading();
  check_was_not_migrated();
  if (earlier_.surplus() > 0) {
    allow_erasing(earlier_.surplus());
    erase_surplus();
  }
  if (!can_hold_record(home)) return;
  change_mark({.what = write_action::verb::erase,
               .home = &home,
               .key = bookkeeping_key(home, mark_name_, {})},
              not_exists(path(runner_attribute)));
}

}  // namespace monotable::toolkit::operate
