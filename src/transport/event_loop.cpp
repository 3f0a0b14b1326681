#include "transport/event_loop.hpp"

#include <algorithm>
#include <new>
#include <utility>

#include "transport/lease_time.hpp"
#include "value/attempt.hpp"

namespace monotable::detail {
namespace {

CURLM* new_multi(std::size_t max_connections) {
  start_curl();
  CURLM* multi = curl_multi_init();
  if (multi == nullptr) throw std::bad_alloc();
  curl_multi_setopt(multi, CURLMOPT_MAXCONNECTS, static_cast<long>(max_connections));
  return multi;
}

}  // namespace

event_loop::event_loop(const service_access& service)
    : service_(service), multi_(new_multi(service.options.max_connections), curl_multi_cleanup) {}

event_loop::~event_loop() {
  for (flight& one : sending_) detach(one);
  end_losers([](const loser&) { return true; });
}

void event_loop::start(exchange& wanted, const call_limits& limits) {
  flight_list& flights = wanted.share != nullptr ? sharing_ : waiting_;
  flights.push_back({&wanted, &limits,
                     wanted.delay.count() > 0 ? clock::now() + wanted.delay : clock::time_point()});
}

void event_loop::abandon(exchange& unwanted) {
  for (flight_list* flights : {&waiting_, &sharing_, &sending_, &finished_}) {
    const auto found = std::ranges::find(*flights, &unwanted, &flight::wanted);
    if (found == flights->end()) continue;
    if (flights == &sending_) detach(*found);
    if (is_inherited()) leave_to_parent(found->sending);
    flights->erase(found);
    return;
  }
}

void event_loop::release_shared(function_ref<bool(shared_read&)> is_over) {
  for (auto at = sharing_.begin(); at != sharing_.end();) {
    const auto one = at;
    ++at;
    if (is_over(*one->wanted->share)) finish(sharing_, one, {});
  }
}

void event_loop::wake() {
  if (is_inherited()) return;
  const std::scoped_lock lock(replacing_multi_);
  curl_multi_wakeup(multi_.get());
}

void event_loop::detach(flight& one) {
  if (is_inherited()) {
    leave_to_parent(one.copy);
    return;
  }
  curl_multi_remove_handle(multi_.get(), one.sending->handle());
  if (one.copy) drop(one.copy);
}

void event_loop::drop(std::unique_ptr<transfer>& unwanted) {
  curl_multi_remove_handle(multi_.get(), unwanted->handle());
  idle_.push_back(std::move(unwanted));
}

void event_loop::drain_loser(flight& won) {
  // The request's body is the caller's, and ends with the call.
  if (won.copy->has_sent(won.wanted->body->size()))
    losers_.push_back({std::move(won.copy), won.due});
}

std::size_t event_loop::end_losers(function_ref<bool(const loser&)> is_over) {
  return losers_.remove_if([&](loser& one) {
    if (!is_over(one)) return false;
    if (is_inherited()) {
      leave_to_parent(one.sending);
    } else {
      drop(one.sending);
    }
    return true;
  });
}

void event_loop::finish(flight_list& from, flight_list::iterator one, reply answer) {
  if (one->sending) detach(*one);
  if (service_.options.on_request)
    answer.latency = std::chrono::floor<std::chrono::microseconds>(clock::now() - one->sent_at);
  answer.was_hedged = one->was_hedged;
  one->wanted->answer = std::move(answer);
  finished_.splice(finished_.end(), from, one);
}

std::optional<error> event_loop::interruption(const flight& one, clock::time_point now) const {
  if (shutting_down_) return error(errc::cancelled, "the client was destroyed");
  if (one.limits->stop.stop_requested()) return error(errc::cancelled, "the call was cancelled");
  if (now >= one.limits->deadline)
    return error(errc::deadline_exceeded, "the call's deadline passed");
  return std::nullopt;
}

/// libcurl ages connections by a clock that can stand still while a process is frozen, as a Lambda
/// function is between calls. A write on a connection that died meanwhile has an unknown outcome.
void event_loop::drop_stale_connections(timestamp now) {
  const timestamp last = last_used_;
  last_used_ = now;
  if (last == timestamp() || now - last <= service_.options.max_idle || !sending_.empty()) return;
  end_losers([](const loser&) { return true; });
  const std::scoped_lock lock(replacing_multi_);
  multi_.reset(new_multi(service_.options.max_connections));
  // A wake-up may have been waiting on the old one.
  curl_multi_wakeup(multi_.get());
}

void event_loop::send_through_faults(flight_list::iterator waiting) {
  const std::string target = target_of(waiting->wanted->operation);
  engine_reply answer = service_.faults->answer(target, *waiting->wanted->body);
  if (answer.is_lost()) {
    finish(waiting_, waiting,
           {.fate = reply::outcome::lost,
            .failure = error(errc::network_failed, "the fault mode has lost the reply"),
            .worth_retrying = true});
    return;
  }
  waiting->answered = std::move(answer.body);
  finish(waiting_, waiting, {.status = answer.status, .body = &waiting->answered});
}

std::unique_ptr<transfer> event_loop::send(const exchange& wanted,
                                           std::shared_ptr<const credentials> identity,
                                           timestamp time, std::chrono::milliseconds correction) {
  if (idle_.empty()) idle_.push_back(std::make_unique<transfer>(service_));
  idle_.back()->prepare(wanted, std::move(identity), time, correction);
  std::unique_ptr<transfer> sending = std::move(idle_.back());
  idle_.pop_back();
  curl_multi_add_handle(multi_.get(), sending->handle());
  return sending;
}

void event_loop::hedge(flight& slow) {
  slow.hedge_at = clock::time_point::max();
  if (sending_.size() + losers_.size() >= service_.options.max_connections ||
      !service_.operations.hedges.try_spend(lease_time().steady))
    return;
  // The first copy is still under way, so a failure to send another does no harm.
  slow.was_hedged =
      attempt([&] {
        const timestamp time = monotable::now();
        if (auto identity = service_.identity.get(time))
          slow.copy = send(*slow.wanted, std::move(identity), time, service_.clock->correction());
        return slow.copy != nullptr;
      }).value_or(false);
}

void event_loop::launch(flight_list::iterator waiting, clock::time_point now) {
  constexpr std::chrono::milliseconds credentials_poll(5);
  try {
    const timestamp time = monotable::now();
    auto identity = service_.identity.get(time);
    if (!identity) {
      waiting->due = now + credentials_poll;
      return;
    }
    // The correction to sign with is read before the plan is checked. Otherwise another thread
    // could correct the clock between the two, and an outdated write would get a valid signature.
    const std::chrono::milliseconds correction = service_.clock->correction();
    const auto& planned_under = waiting->wanted->planned_under;
    if (planned_under && *planned_under != service_.item_time_correction()) {
      finish(waiting_, waiting, {.fate = reply::outcome::outdated});
      return;
    }
    const auto& not_after = waiting->wanted->not_after;
    if (not_after && lease_time().is_past(*not_after)) {
      finish(waiting_, waiting, {.fate = reply::outcome::out_of_lease});
      return;
    }
    waiting->sent_at = now;
    if (service_.faults) {
      send_through_faults(waiting);
      return;
    }
    drop_stale_connections(time);
    waiting->sending = send(*waiting->wanted, std::move(identity), time, correction);
  } catch (const exception& failure) {
    finish(waiting_, waiting, {.fate = reply::outcome::unsent, .failure = failure.error()});
    return;
  }
  waiting->due = now + service_.http.request_timeout;
  if (service_.options.hedge_reads) {
    if (const auto patience = service_.operations.hedges.patience_for(waiting->wanted->operation))
      waiting->hedge_at = now + *patience;
  }
  sending_.splice(sending_.end(), waiting_, waiting);
}

event_loop::clock::time_point event_loop::advance(clock::time_point now) {
  clock::time_point next = now + std::chrono::seconds(60);
  end_losers([now](const loser& one) { return one.due <= now; });
  // Finishing or launching a flight moves it to another list, so both loops step past it first.
  for (auto at = sending_.begin(); at != sending_.end();) {
    const auto one = at;
    ++at;
    // Time in the caller's own code, such as a slow input range, is not the server's fault.
    one->due += now - left_at_;
    if (one->hedge_at != clock::time_point::max()) one->hedge_at += now - left_at_;
    next = std::min({next, one->limits->deadline, one->due});
    if (auto reason = interruption(*one, now)) {
      finish(sending_, one, one->sending->interrupt(std::move(*reason)));
    } else if (one->due <= now) {
      finish(sending_, one, one->sending->time_out());
    } else if (one->hedge_at <= now) {
      hedge(*one);
    }
    next = std::min(next, one->hedge_at);
  }
  for (auto at = sharing_.begin(); at != sharing_.end();) {
    const auto one = at;
    ++at;
    next = std::min(next, one->limits->deadline);
    if (auto reason = interruption(*one, now))
      finish(sharing_, one, {.fate = reply::outcome::unsent, .failure = std::move(reason)});
  }
  for (auto at = waiting_.begin(); at != waiting_.end();) {
    const auto one = at;
    ++at;
    if (auto reason = interruption(*one, now)) {
      finish(waiting_, one, {.fate = reply::outcome::unsent, .failure = std::move(reason)});
    } else if (one->due <= now && one->wanted->operation.empty()) {
      finish(waiting_, one, {});
    } else if (one->due <= now && sending_.size() < service_.options.max_connections) {
      launch(one, now);
    }
    next = std::min({next, one->limits->deadline, one->hedge_at, one->due > now ? one->due : next});
  }
  return next;
}

/// `sending` is the transfer that has ended.
void event_loop::take_reply(flight_list::iterator one, CURLcode code) {
  if (one->sending->widen_trust_after(code)) {
    curl_multi_remove_handle(multi_.get(), one->sending->handle());
    curl_multi_add_handle(multi_.get(), one->sending->handle());
    return;
  }
  reply answer = one->sending->finish(code);
  hedge_policy& hedges = service_.operations.hedges;
  if (answer.status != 200 && one->copy) {
    // The other copy may do better. This one's refusal is most likely for lack of capacity.
    if (answer.status != 0) hedges.note_throttling(lease_time().steady);
    drop(one->sending);
    one->sending = std::move(one->copy);
    return;
  }
  if (service_.options.hedge_reads && answer.status == 200)
    hedges.note_latency(one->wanted->operation,
                        std::chrono::floor<hedge_policy::duration>(clock::now() - one->sent_at));
  if (one->copy) drain_loser(*one);
  finish(sending_, one, std::move(answer));
}

void event_loop::collect_replies() {
  int count = 0;
  curl_multi_perform(multi_.get(), &count);
  while (const CURLMsg* message = curl_multi_info_read(multi_.get(), &count)) {
    const CURL* ended = message->easy_handle;
    if (end_losers([ended](const loser& one) { return one.sending->handle() == ended; }) > 0)
      continue;
    const auto one = std::ranges::find_if(sending_, [ended](const flight& sent) {
      return sent.sending->handle() == ended || (sent.copy && sent.copy->handle() == ended);
    });
    if (one->sending->handle() != ended) std::swap(one->sending, one->copy);
    take_reply(one, message->data.result);
  }
}

void event_loop::fail_inherited() {
  const error forked(errc::invalid_command,
                     "the call began before the process forked, so only the parent can go on with "
                     "it; start it again in the child");
  while (!sending_.empty())
    finish(sending_, sending_.begin(), sending_.front().sending->interrupt(forked));
  while (!waiting_.empty())
    finish(waiting_, waiting_.begin(), {.fate = reply::outcome::unsent, .failure = forked});
}

void event_loop::resume_finished() {
  const keyring_scope keys(service_.operations.keys.get());
  while (!finished_.empty()) {
    flight_list taken;
    taken.splice(taken.end(), finished_, finished_.begin());
    flight& done = taken.front();
    // The transfer holds the reply's body, so it cannot be reused until the operation has read
    // that.
    done.wanted->waiter.resume();
    if (done.sending) idle_.push_back(std::move(done.sending));
  }
}

void event_loop::turn() {
  if (is_inherited()) {
    fail_inherited();
    resume_finished();
    return;
  }
  const clock::time_point now = clock::now();
  const std::size_t was_sending = sending_.size();
  const clock::time_point next = advance(now);
  if (sending_.size() > was_sending || !finished_.empty()) collect_replies();
  if (finished_.empty()) {
    const auto wait = std::chrono::ceil<std::chrono::milliseconds>(next - now);
    curl_multi_poll(multi_.get(), nullptr, 0, static_cast<int>(wait.count()), nullptr);
    collect_replies();
  }
  left_at_ = clock::now();
  resume_finished();
}

}  // namespace monotable::detail
