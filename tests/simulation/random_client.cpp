#include "simulation/random_client.hpp"

#include <algorithm>

#include "operation/operation.hpp"
#include "operation/send.hpp"
#include "request/write_planner.hpp"
#include "schema/item_reading.hpp"
#include "toolkit/support/text/field_input.hpp"

namespace simulation {
namespace {

using namespace monotable;
using detail::task;
using detail::write_kind;

/// Keeps the plain fields of each item.
class field_sink final : public detail::result_sink {
 public:
  void accept(const detail::delivery& found) override {
    std::vector<const detail::field_model*> all;
    all.reserve(found.entity->fields.size());
    for (const detail::field_model& field : found.entity->fields) all.push_back(&field);
    items.push_back(read_fields(*found.entity, found.stored, all));
  }

  [[nodiscard]] std::optional<item> only() const {
    return items.empty() ? std::nullopt : std::optional(items.front());
  }

  std::vector<item> items;
};

/// A write, and the state that it leaves if it is applied.
struct intended_write {
  slot* target;
  detail::write_spec spec;
  presence after;
};

/// One deployment of one version's code.
class deployed_client {
 public:
  deployed_client(stage& on, const schema_version& version)
      : stage_(on),
        chance_(on.around),
        version_(version),
        is_(version.is),
        entity_(version.entity()),
        process_(on.around, on.table_name, false) {}

  task<> act() {
    detail::session idle(process_, process_.settings, false);
    co_await detail::wait(idle, milliseconds(chance_.pick(30'000)));
    const int choice = chance_.pick(12);
    if (choice < 6) {
      co_await write_one();
    } else if (choice < 8) {
      co_await write_several(choice == 6 || chance_.one_in(2));
    } else if (choice < 10) {
      co_await get();
    } else {
      co_await query();
    }
  }

 private:
  task<std::optional<error>> run(detail::command_ref command, field_sink& sink) {
    detail::session call(process_, process_.settings, false);
    try {
      co_await start_operation(call, command, sink);
    } catch (const exception& failure) {
      co_return failure.error();
    }
    co_return std::nullopt;
  }

  [[noreturn]] void violate(const std::string& what) const {
    throw violation(what + ", for code with " + is_.entity + "." + is_.amount);
  }

  /// Throws unless the failure is one that a sound library may give.
  void check_failure(const error& failure, bool may_be_refused) {
    const errc code = failure.code();
    const bool is_refusal = code == errc::schema_outdated || code == errc::index_not_ready;
    const auto has_unique_label = [](const schema_version& one) { return one.is.has_unique_label; };
    if (is_refusal) ++stage_.refusals;
    if (failure.message().contains("was answered")) stage_.was_told_of_damage = true;
    const bool is_fine =
        (is_refusal && may_be_refused) || code == errc::throttled || code == errc::network_failed ||
        code == errc::outcome_unknown || code == errc::result_unavailable ||
        (code == errc::unique_violation && std::ranges::any_of(stage_.history, has_unique_label));
    if (!is_fine) violate("a call failed with " + failure.message());
  }

  slot& any_slot() { return stage_.slots[chance_.pick(static_cast<int>(stage_.slots.size()))]; }
  std::string any_label(const slot& of) {
    return chance_.one_in(12) ? "shared" : of.id + "x" + std::to_string(chance_.pick(3));
  }

  intended_write whole_write(slot& target, write_kind kind) {
    thing made{chance_.pick(100), any_label(target), chance_.one_in(2) ? "eu" : "us",
               chance_.pick(9)};
    // A put keeps the fields that only other versions know.
    if (target.present()) made.extras = target.present()->extras;
    for (const std::string& extra : is_.extras) {
      made.extras.erase(extra);
      if (!chance_.one_in(4)) made.extras.emplace(extra, chance_.pick(9));
    }
    return {&target, whole_write_of(version_, kind, target.id, made), made};
  }

  intended_write update_of(slot& target) {
    intended_write write{
        &target, write_of(write_kind::update, detail::returning::nothing, {&entity_, {target.id}}),
        target.present()};
    thing& after = write.after.value();
    update_expression& changes = write.spec.changes;
    if (chance_.one_in(3)) write.spec.when = path(is_.amount) == after.amount * is_.scale;
    switch (chance_.pick(5)) {
      case 0:
        after.label = any_label(target);
        changes.set(path(is_.label), after.label);
        if (is_.has_echo) changes.set(path("echo"), after.label + "!");
        break;
      case 1:
        after.region = is_.default_region;
        changes.remove(path("region"));
        break;
      case 2:
        after.size = chance_.pick(9);
        changes.set(path("boxes")[std::size_t{0}][is_.size], after.size);
        break;
      default: after.amount += 3; changes.increment(path(is_.amount), 3 * is_.scale);
    }
    return write;
  }

  intended_write any_write(slot& target) {
    if (!target.present())
      return whole_write(target, chance_.one_in(2) ? write_kind::create : write_kind::put);
    const int choice = chance_.pick(10);
    if (choice < 6) return update_of(target);
    if (choice < 9) return whole_write(target, choice == 6 ? write_kind::replace : write_kind::put);
    return {&target,
            write_of(write_kind::erase, detail::returning::nothing, {&entity_, {target.id}}),
            std::nullopt};
  }

  static void begin(slot& target) {
    target.is_busy = true;
    ++target.changes;
  }

  /// Compares the stored item with the model, once the write has ended.
  void settle(const intended_write& write, const std::optional<error>& failure) {
    slot& target = *write.target;
    if (failure) check_failure(*failure, stage_.may_refuse);
    target.is_busy = false;
    ++target.changes;
    if (stage_.was_told_of_damage) return;
    const std::vector<item> table = stage_.scan();
    const item* stored = stage::item_of(target, table);
    const auto holds = [&](const presence& one) {
      return stores(stored, one, stage_.history, stage_.unchecked);
    };
    const bool is_unknown = failure && failure->code() == errc::outcome_unknown;
    const bool is_applied = !failure || failure->code() == errc::result_unavailable ||
                            (is_unknown && holds(write.after));
    if (is_applied) {
      target.states.push_back(write.after);
      ++stage_.writes;
    }
    // A missing region reads by its item's version, so both states can look like the stored one.
    if (is_unknown && is_applied && holds(target.states.end()[-2]) && write.after &&
        write.after->region != target.states.end()[-2].value().region)
      stage_.was_told_of_damage = true;
    if (!holds(target.present())) {
      violate(std::string(to_string(write.spec.kind)) + (failure ? " that failed" : "") + " left " +
              (stored != nullptr ? to_string(value(*stored)) : "nothing") + " for " +
              (target.present() ? to_string(value(fields_of(target.id, *target.present(), is_)))
                                : "nothing"));
    }
  }

  task<> write_one() {
    slot& target = any_slot();
    if (target.is_busy) co_return;
    intended_write write = any_write(target);
    const bool returns_item = write.spec.kind == write_kind::update && chance_.one_in(2);
    if (returns_item) write.spec.returns = detail::returning::stored;
    begin(target);
    field_sink sink;
    const std::optional<error> failure = co_await run(&write.spec, sink);
    settle(write, failure);
    if (!failure && returns_item && !stage_.was_told_of_damage &&
        !shows(sink.only(), target.id, write.after, is_, stage_.unchecked))
      violate("an update returned " + to_string(value(sink.only().value_or(item()))));
  }

  task<> write_several(bool is_batch) {
    std::vector<intended_write> writes;
    std::vector<detail::write_spec> specs;
    for (slot& target : stage_.slots) {
      if (target.is_busy || chance_.one_in(3)) continue;
      writes.push_back(is_batch ? whole_write(target, write_kind::put) : any_write(target));
      specs.push_back(writes.back().spec);
      begin(target);
    }
    const detail::transact_write_spec transaction{.writes = specs};
    const detail::bulk_spec<detail::write_spec> batch = bulk_of(specs, {});
    detail::discarding_sink nothing;
    detail::session call(process_, process_.settings, false);
    std::optional<error> failure;
    try {
      const detail::command_ref command =
          is_batch ? detail::command_ref(&batch) : detail::command_ref(&transaction);
      co_await start_operation(call, command, nothing);
    } catch (const exception& thrown) {
      failure = thrown.error();
    }
    for (std::size_t i = 0; i < writes.size(); ++i)
      settle(writes[i], is_batch && failure ? failure_in_batch(*failure, i) : failure);
  }

  static std::optional<error> failure_in_batch(const error& whole, std::size_t position) {
    for (const unfinished_command& one : whole.unfinished()) {
      if (one.index == position) return one.error;
    }
    if (position >= whole.stopped_at().value_or(position + 1))
      return error(errc::throttled, "not tried");
    return std::nullopt;
  }

  task<> get() {
    const slot& target = any_slot();
    detail::get_spec spec;
    spec.address = {&entity_, {target.id}};
    spec.consistent = chance_.one_in(2);
    const bool is_by_label = is_.has_unique_label && target.present() && chance_.one_in(2);
    if (is_by_label) spec.unique_fields = {{is_.label, target.present()->label}};
    if (is_by_label) spec.consistent = true;
    const int changes = target.changes;
    const bool was_busy = target.is_busy;
    field_sink sink;
    const std::optional<error> failure = co_await run(&spec, sink);
    if (failure) check_failure(*failure, stage_.may_refuse || is_by_label);
    if (failure || was_busy || target.changes != changes || stage_.was_told_of_damage) co_return;
    ++stage_.reads;
    const auto is_shown = [&](const presence& one) {
      return shows(sink.only(), target.id, one, is_, stage_.unchecked);
    };
    if (spec.consistent ? !is_shown(target.present())
                        : std::ranges::none_of(target.states, is_shown))
      violate("a get gave " + to_string(value(sink.only().value_or(item()))));
  }

  /// A query of an index, or where the entity is in none, a scan. Both filter by the amount.
  task<> query() {
    const int position = chance_.pick(2);
    const index_use use = is_.indexes.at(position);
    const presence sample = any_slot().present();
    if (!sample) co_return;
    const std::string part = use == index_use::by_label ? sample->label : sample->region;
    const std::string index = position == 0 ? "gsi1" : "gsi2";
    detail::read_spec spec = use == index_use::none
                                 ? detail::read_of({&entity_}, {}, true, {})
                                 : detail::read_of({&entity_}, index, false, {part});
    spec.follow = true;
    const int least = chance_.pick(60);
    add_filter(spec, 0, path(is_.amount) >= least * is_.scale);
    const std::deque<slot> before = stage_.slots;
    const std::size_t stale_replies = chance_.stale_replies;
    field_sink sink;
    const std::optional<error> failure = co_await run(&spec, sink);
    if (failure) check_failure(*failure, stage_.may_refuse || use != index_use::none);
    // An index entry is followed by a read that may be stale.
    if (failure || stage_.was_told_of_damage || chance_.stale_replies != stale_replies) co_return;
    ++stage_.reads;
    for (std::size_t i = 0; i < before.size(); ++i) {
      const slot& one = stage_.slots[i];
      if (before[i].is_busy || one.changes != before[i].changes) continue;
      presence wanted = one.present();
      const bool matches = wanted && wanted->amount >= least &&
                           (use == index_use::none ||
                            part == (use == index_use::by_label ? wanted->label : wanted->region));
      if (!matches) wanted.reset();
      std::optional<item> got;
      for (const item& found : sink.items) {
        if (found.at("id") == one.id) got = found;
      }
      if (!shows(got, one.id, wanted, is_, stage_.unchecked))
        violate("a query gave " + to_string(value(got.value_or(item()))) + " for " + one.id);
    }
  }

  stage& stage_;
  world& chance_;
  const schema_version& version_;
  const shape& is_;
  const detail::entity_model& entity_;
  process process_;
};

}  // namespace

detail::write_spec whole_write_of(const schema_version& version, write_kind kind,
                                  const std::string& id, const thing& one) {
  const detail::entity_model& entity = version.entity();
  auto whole = std::make_shared<toolkit::support::value_record>(entity);
  for (auto& [name, plain] : fields_of(id, one, version.is))
    whole->fields[entity.field(name).position] = plain;
  return write_of(kind, detail::returning::nothing, {&entity, {}}, whole);
}

task<> run_random_client(stage& on) {
  while (!on.is_ending) {
    deployed_client client(on,
                           on.history[on.around.pick(static_cast<int>(on.newest_deployable) + 1)]);
    for (int left = 3 + on.around.pick(12); left > 0 && !on.is_ending; --left)
      co_await client.act();
  }
}

}  // namespace simulation
