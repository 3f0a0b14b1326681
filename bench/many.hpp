#pragma once

// What the scenarios of pages and batches add to the entities.

#include "entities.hpp"

inline constexpr auto tracks =
    mt::entity<Track>(shop, "Track").key("DEVICE#{device_id}", "TRACK#{track_id}");

using key_list = std::vector<std::tuple<std::string, std::string>>;

inline key_list keys_of(const std::vector<Order>& some) {
  key_list keys;
  for (const Order& order : some) keys.emplace_back(order.customer_id, order.order_id);
  return keys;
}

inline key_list keys_of(const std::vector<Track>& some) {
  key_list keys;
  for (const Track& track : some) keys.emplace_back(track.device_id, track.track_id);
  return keys;
}
