#include "toolkit/operate/migrate/lease.hpp"

#include <unistd.h>

#include <array>

#include "operation/write_region.hpp"
#include "toolkit/operate/rewrite/patience.hpp"

namespace monotable::toolkit::operate {
namespace {

using std::chrono::milliseconds;

constexpr std::string_view beat_attribute = "_beat";
constexpr std::string_view term_attribute = "_term_ms";

/// A name that no other runner has, and from which a person can find the process.
std::string runner_name() {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  return concat(host.data(), "/", std::to_string(getpid()), "/", generate_id(id_kind::ulid));
}

}  // namespace

error lost_lease() {
  return {errc::contention, "another runner has taken over the lease, so this one has stopped"};
}

lease::lease(session& call, const table& home, milliseconds term)
    : call_(call),
      home_(home),
      term_(term),
      key_(migration_item_key(home, "lease")),
      runner_(runner_name()) {}

write_action lease::while_held(write_action::verb what) const {
  return {.what = what, .home = &home_, .key = key_, .guard = path(runner_attribute) == runner_};
}

task<item> lease::try_to_take(const condition& guard) {
  write_action take{.home = &home_, .guard = guard || path(runner_attribute) == runner_};
  item mine = key_;
  mine.emplace(runner_attribute, runner_);
  mine.emplace(beat_attribute, 0);
  mine.emplace(term_attribute, term_.count());
  take.put(mine);
  renewed_at(call_.world.elapsed());
  const response received = co_await send_action(call_, take);
  co_return received.refusal ? received.body["Item"].as_item().to_item() : item();
}

task<> lease::acquire(std::function<void(std::string_view)> waiting) {
  check_write_region(call_, home_);
  const condition is_free = not_exists(path(runner_attribute));
  const item first = co_await try_to_take(is_free);
  const milliseconds seen_at = call_.world.elapsed();
  item held = first;
  while (!held.empty()) {
    const std::string holder = held[std::string(runner_attribute)].as_string();
    if (held != first)
      fail(errc::contention, concat("another runner is migrating the table: ", holder));
    const milliseconds term(held[std::string(term_attribute)].as_number().to_int64().value_or(0));
    waiting(holder);
    co_await wait(call_, std::min(term / 8, milliseconds(1000)));
    const bool ran_out = call_.world.elapsed() - seen_at > term;
    const condition is_abandoned =
        is_as_in(first, path(runner_attribute)) && is_as_in(first, path(beat_attribute));
    const condition guard = ran_out ? is_free || is_abandoned : is_free;
    held = co_await try_to_take(guard);
  }
  renewing_.emplace(keep_renewing());
}

task<> lease::keep_renewing() {
  for (std::int64_t beat = 1; !lost_; ++beat) {
    try {
      co_await wait(call_, term_ / 4);
      write_action renewal = while_held(write_action::verb::update);
      renewal.changes.set(path(beat_attribute), beat);
      const milliseconds sent_at = call_.world.elapsed();
      const response received = co_await send_action(call_, renewal);
      if (received.refusal) {
        lost_ = lost_lease();
      } else {
        renewed_at(sent_at);
      }
    } catch (const exception& failure) {
      if (failure.error().code() == errc::cancelled || call_.world.elapsed() > safe_until_)
        lost_ = failure.error();
    }
  }
}

task<> lease::check() {
  while (!lost_ && call_.world.elapsed() > safe_until_) co_await wait(call_, term_ / 16);
  if (lost_) fail(*lost_);
}

task<> lease::commit(std::vector<write_action> actions) {
  actions.push_back(while_held(write_action::verb::check));
  const auto write_all = [&] {
    return send(call_, "TransactWriteItems", transaction_body(call_.context, actions),
                effect::repeatable_write);
  };
  const response received = co_await patiently(call_, write_all);
  if (!received.refusal) co_return;
  const auto reasons = received.body["CancellationReasons"].elements();
  fail(!reasons.empty() && reasons.back()["Code"].text() == "ConditionalCheckFailed"
           ? lost_lease()
           : *received.refusal);
}

task<> lease::release() {
  renewing_.reset();
  const write_action erase = while_held(write_action::verb::erase);
  try {
    co_await send_action(call_, erase);
  } catch (const exception&) {  // NOLINT(bugprone-empty-catch)
  }
}

}  // namespace monotable::toolkit::operate
