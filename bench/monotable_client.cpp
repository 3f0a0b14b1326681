#include <atomic>
#include <iostream>
#include <latch>
#include <ranges>

#include "many.hpp"
#include "workload.hpp"

namespace {

/// Runs `make()`'s command `count` times, with `depth` calls in flight; a depth of 0 blocks.
template <class Make, class Check>
void measure(const mt::client& db, long count, long depth, Make make, Check check) {
  if (depth == 0)
    return report_each(count, [&] { expect(check(db.run(make()).value()), "result"); });
  report(count, [&](long times) {
    std::atomic<long> unstarted = times;
    std::latch done(times);
    std::function<void()> start_next = [&] {
      if (unstarted-- <= 0) return;
      db.run_async(make(), [&](auto outcome) {
        expect(check(outcome.value()), "result");
        start_next();
        done.count_down();
      });
    };
    for (long i = 0; i < depth; ++i) start_next();
    done.wait();
  });
}

void measure_bulk(const mt::client& db, long count, std::size_t concurrency) {
  const auto generated = [](long times) {
    return std::views::iota(0, static_cast<int>(times)) |
           std::views::transform([](int number) { return make_order({}, number); });
  };
  report(count, [&](long times) {
    db.run(mt::put_all<orders>(generated(times)).concurrency(concurrency)).value();
  });
}

/// What one would write by hand, for one of the segments that a migration reads.
void backfill_serially(const mt::client& db) {
  for (const mt::item& order : db.items(mt::scan_items(shop).segment(0, 8))) {
    const auto keys = mt::update_expression()
                          .set(mt::path("gsi1pk"), "STATUS#" + order.at("status").as_string())
                          .set(mt::path("gsi1sk"), order.at("placed_at"));
    db.run(mt::update_item(shop, order, keys).when(mt::path("status") == order.at("status")))
        .value();
  }
}

}  // namespace

/// A fifth argument is how many asynchronous calls are in flight, or a bulk write's concurrency.
int main(int argc, char** argv) try {
  const run_settings run(argv);
  const long depth = argc > 5 ? std::stol(argv[5]) : 0;
  if (run.is("local")) {
    return report_each(run.count,
                       [] { mt::client::local().value().run(mt::create_table(shop)).value(); }),
           0;
  }
  const auto db = mt::client::connect({.table_names = {{"Shop", run.table()}},
                                       .endpoint = run.url,
                                       .gather_gets = run.is("gather")})
                      .value();
  const Order order = make_order(run.scenario, 0);
  const std::vector<Order> some = make_orders(25);
  const auto time = [&](auto make, auto check) { measure(db, run.count, depth, make, check); };
  const auto is_whole = [](const Order& found) { return found.lines.size() == 3; };

  const auto time_many = [&] < const auto & Entity > (const auto& values) {
    const key_list keys = keys_of(values);
    if (run.is("query"))
      time([&] { return mt::query<Entity>(std::get<0>(keys.front())); },
           [](const auto& page) { return page.items.size() >= 100; });
    if (run.is("batch"))
      time([&] { return mt::put_all<Entity>(std::span(values)); },
           [](std::size_t written) { return written == 25; });
    if (run.is("read"))
      time([&] { return mt::get_all<Entity>(std::span(keys)); },
           [](const auto& found) { return found.at(24).has_value(); });
  };

  if (run.is_on_tracks()) {
    time_many.operator()<tracks>(make_tracks(25));
  } else {
    time_many.operator()<orders>(some);
  }
  if (run.is("gather")) {
    const std::vector<Order> hundred = make_orders(100);
    std::atomic<std::size_t> next = 0;
    time([&] { return mt::get<orders>(order.customer_id, hundred[next++ % 100].order_id); },
         [&](const auto& found) { return is_whole(found.value()); });
  }
  if (run.is("cached"))
    time(
        [&] {
          return mt::get<orders>(order.customer_id, order.order_id)
              .max_age(std::chrono::minutes(1));
        },
        [&](const auto& found) { return is_whole(found.value()); });
  if (run.is("get"))
    time([&] { return mt::get<orders>(order.customer_id, order.order_id); },
         [&](const auto& found) { return is_whole(found.value()); });
  if (run.is("tiny"))
    time([&] { return mt::get<customers>(order.customer_id); },
         [](const auto& found) { return found.has_value(); });
  if (run.is("put")) time([&] { return mt::put<orders>(order); }, is_whole);
  if (run.is("update")) time([&] { return mark_paid(order); }, is_whole);
  if (run.is("collection"))
    time([&] { return mt::collection<customers, orders>(order.customer_id); },
         [](const auto& page) { return page.items.size() == 21; });
  if (run.is("transaction"))
    time([&] { return put_three(some); },
         [&](const auto& stored) { return is_whole(std::get<2>(stored)); });
  if (run.is("backfill")) report_each(run.count, [&] { backfill_serially(db); });
  if (run.is("bulk"))
    measure_bulk(
        db, run.count,
        depth > 0 ? static_cast<std::size_t>(depth) : mt::detail::bulk_limits().concurrency);
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
