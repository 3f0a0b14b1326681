#pragma once

#include <monotable/monotable.hpp>

#include "samples.hpp"

namespace mt = monotable;

inline constexpr auto gsi1 = mt::global_index("gsi1", "gsi1pk", "gsi1sk");
inline constexpr auto shop = mt::table("Shop", "pk", "sk").index(gsi1);
inline constexpr auto customers =
    mt::entity<Customer>(shop, "Customer").key("CUSTOMER#{customer_id}", "PROFILE");
inline constexpr auto orders = mt::entity<Order>(shop, "Order")
                                   .key("CUSTOMER#{customer_id}", "ORDER#{order_id}")
                                   .key(gsi1, "STATUS#{status}", "{placed_at}");

inline auto mark_paid(const Order& order) {
  return mt::update<orders>(order.customer_id, order.order_id)
      .set(mt::attr<&Order::status>, "paid")
      .set(mt::attr<&Order::placed_at>, order.placed_at)
      .increment(mt::attr<&Order::total_cents>, 100);
}

inline auto put_three(const std::vector<Order>& some) {
  return mt::transaction(mt::put<orders>(some[0]), mt::put<orders>(some[1]),
                         mt::put<orders>(some[2]));
}
