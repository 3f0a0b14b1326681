#include "toolkit/operate/migrate/item_pass.hpp"

#include <deque>

#include "toolkit/operate/audit/number_audit.hpp"
#include "toolkit/operate/migrate/under_lease.hpp"
#include "toolkit/operate/rewrite/claim_review.hpp"

namespace monotable::toolkit::operate {

item_pass::item_pass(session& call, const item_steps& per_item, bool is_repeatable,
                     const migration_options& options, lease& held, migration_report& report)
    : call_(call),
      per_item_(per_item),
      home_(*per_item.steps.target().home),
      is_repeatable_(is_repeatable),
      options_(options),
      lease_(held),
      report_(report) {}

void item_pass::note_fault(const item& stored, const error& fault) {
  const item key = table_key_of(home_, stored);
  if (report_.faults++ == 0) first_fault_ = concat(to_string(key), ": ", fault.message());
  if (options_.on_fault) options_.on_fault(key, fault);
}

table_sweep::rules item_pass::sweep_rules(std::function<rewrite(const item&)> plan) {
  const auto plan_and_trim = [this, plan = std::move(plan),
                              has_links = per_item_.tree.has_links()](const item& stored) {
    rewrite change = plan(stored);
    // Each segment holds a page of these, and only a dry run or a link needs the item afterwards.
    if (!options_.dry_run && !has_links) change.plan.known_item.reset();
    return change;
  };
  return {.plan = plan_and_trim,
          .on_fault = [this](const item& stored, const error& fault) { note_fault(stored, fault); },
          .before_write = [this] { return lease_.check(); },
          .versions = per_item_.is_unmarked ? nullptr : &per_item_.tree,
          .version = per_item_.target()};
}

task<> item_pass::catch_up_after_code() {
  const auto plan = [this](const item& stored) {
    return per_item_.plan(stored, call_.world.now());
  };
  table_sweep sweep(call_, home_, per_item_.steps.target().entities,
                    {options_.segments, {options_.concurrency, options_.units_per_second}},
                    sweep_rules(plan));
  const auto sweep_segment = [&](std::size_t segment) -> task<> {
    for (table_sweep::page page;;) {
      const item start = std::move(page.next);
      page = co_await sweep.scan(segment, start);
      std::vector<rewrite> rewrites = co_await sweep.prepare(page.items);
      if (!options_.dry_run) co_await sweep.write(std::move(rewrites));
      if (page.next.empty()) break;
    }
  };
  const task<> all = sweep.for_each_segment(sweep_segment);
  co_await all;
}

task<> item_pass::migrate_items(const unfinished_migration& state, bool resumes, beginning begin) {
  const auto plan = [this, &state](const item& stored) {
    // Where a second look does no harm, a canary's items get one.
    const std::size_t bucket = bucket_of(home_, stored);
    if (bucket >= state.goal || (!is_repeatable_ && bucket < state.done)) return rewrite();
    return per_item_.steps.code.empty() ? per_item_.plan(stored, call_.world.now())
                                        : per_item_.plan_code(stored, call_.world.now());
  };
  table_sweep sweep(call_, home_, per_item_.steps.target().entities,
                    {state.segments, {options_.concurrency, options_.units_per_second}, resumes},
                    sweep_rules(plan));
  std::deque<checkpoint> checkpoints;
  std::vector<write_action> takings;
  std::vector<wanted_item> keys;
  for (std::size_t segment = 0; segment < state.segments; ++segment) {
    takings.push_back(checkpoints.emplace_back(home_, segment, lease_.runner()).take(!resumes));
    if (resumes) keys.push_back({&home_, checkpoints.back().key()});
  }
  co_await begin(std::move(takings));
  const auto stored = co_await read_items(call_, sweep.pacer(), std::move(keys));
  for (std::size_t segment = 0; segment < stored.size(); ++segment) {
    if (stored[segment]) checkpoints[segment].load(*stored[segment]);
  }
  const task<> all = sweep.for_each_segment(
      [&](std::size_t segment) { return migrate_segment(sweep, segment, checkpoints[segment]); });
  co_await all;
}

void item_pass::count(const std::vector<rewrite>& rewrites) {
  for (const rewrite& one : rewrites) {
    if (one.fault) {
      note_fault(one.before, *one.fault);
    } else {
      ++report_.changed;
      report_.write_units_needed += write_units_of(one, !is_repeatable_);
    }
  }
}

task<> item_pass::migrate_segment(table_sweep& sweep, std::size_t segment, checkpoint& mark) {
  bool is_clean = true;
  std::size_t unsaved = 0;
  item start = mark.position();
  for (bool more = !mark.is_finished(); more;) {
    table_sweep::page page = co_await sweep.scan(segment, start);
    std::vector<rewrite> rewrites = co_await sweep.prepare(page.items);
    if (options_.dry_run) {
      count(rewrites);
    } else if (is_repeatable_) {
      const bool all = co_await sweep.write(std::move(rewrites));
      is_clean = is_clean && all;
    } else {
      std::deque<rewrite> queue(std::move_iterator(rewrites.begin()),
                                std::move_iterator(rewrites.end()));
      is_clean = co_await sweep.write_in_order(std::move(queue), &mark);
    }
    start = std::move(page.next);
    more = !start.empty() && (is_clean || is_repeatable_);
    unsaved += page.items.size();
    if (is_clean && !options_.dry_run && (!more || unsaved >= items_in_first_page)) {
      co_await mark.save(call_, start);
      unsaved = 0;
    }
    report_.scanned += std::exchange(sweep.scanned, 0);
    report_.changed += std::exchange(sweep.written, 0);
    report_.used = call_.used;
    report_waiting(options_, report_, {});
  }
}

task<> item_pass::fault_repeated_numbers() {
  table_sweep sweep(call_, home_, per_item_.steps.target().entities,
                    {options_.segments, {options_.concurrency, options_.units_per_second}}, {});
  number_audit numbers(
      home_, {&per_item_.tree, per_item_.target()}, sweep,
      [this](const finding& found) { note_fault(found.key, {errc::invalid_value, found.detail}); });
  co_await numbers.run();
}

}  // namespace monotable::toolkit::operate
