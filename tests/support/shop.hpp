#pragma once

// The entities that most tests use.

#include "support/engine.hpp"

struct Customer {
  std::string customer_id, name, email;
  std::optional<int> age;
  std::set<std::string> interests;

  bool operator==(const Customer&) const = default;
};

struct Order {
  std::string customer_id, order_id, status;
  mt::timestamp placed_at;
  mt::decimal total;
  std::int64_t version = 0;

  bool operator==(const Order&) const = default;
};

/// It has no guard of any kind.
struct Line {
  std::string customer_id, order_id;
  int number = 0;
  std::string sku;
  int quantity = 0;

  bool operator==(const Line&) const = default;
};

inline constexpr auto gsi1 = mt::global_index("gsi1", "gsi1pk", "gsi1sk");
inline constexpr auto shop = mt::table("Shop", "pk", "sk").index(gsi1).time_to_live("ttl");

inline constexpr auto customers =
    mt::entity<Customer>(shop, "Customer").key("CUSTOMER#{customer_id}", "PROFILE").unique("email");
inline constexpr auto orders = mt::entity<Order>(shop, "Order")
                                   .key("CUSTOMER#{customer_id}", "ORDER#{order_id}")
                                   .key(gsi1, "STATUS#{status}", "{placed_at}")
                                   .revision("version");
inline constexpr auto lines =
    mt::entity<Line>(shop, "Line")
        .key("CUSTOMER#{customer_id}", "ORDER#{order_id}#LINE#{number:04}");
inline constexpr auto shop_schema = mt::schema(shop, customers, orders, lines);

inline Customer customer(const std::string& id) {
  return {id, "Name of " + id, id + "@example.com", {}, {}};
}

inline Order order(const std::string& id, int day = 1, int total = 10,
                   const std::string& status = "open") {
  return {"c1", id, status, at("2027-01-01") + std::chrono::days(day - 1), total};
}

inline Line line(int number, const std::string& order_id = "o1") {
  return {"c1", order_id, number, "sku" + std::to_string(number), 1};
}

inline std::vector<Line> many_lines(int count) {
  std::vector<Line> made;
  made.reserve(count);
  for (int number = 0; number < count; ++number) made.push_back(line(number));
  return made;
}
