// What JSON and encrypted fields cost. It needs MONOTABLE_KEYRING, and prints Markdown tables.

#include <iostream>
#include <nlohmann/json.hpp>

#include "entities.hpp"
#include "turns.hpp"
#include "workload.hpp"

template <>
struct nlohmann::adl_serializer<mt::timestamp> {
  static void to_json(json& out, mt::timestamp time) { out = mt::to_iso8601(time); }
  static void from_json(const json& in, mt::timestamp& time) {
    time = mt::parse_iso8601(in.get_ref<const std::string&>()).value();
  }
};

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Address, street, city, postcode)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Line, sku, quantity, cents)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Order, customer_id, order_id, status, placed_at, total_cents,
                                   gift, currency, note, address, lines, tags, labels)

namespace {

constexpr auto private_orders = orders.encrypted("note").encrypted("currency");

template <class T>
void compare_json(std::string_view name, const T& object) {
  const std::string text = mt::to_json(object).value();
  expect(nlohmann::json::parse(text) == nlohmann::json(object), "the same JSON");
  compare(name, {[&] { expect(!mt::to_json(object).value().empty(), "text"); },
                 [&] { expect(!nlohmann::json(object).dump().empty(), "text"); },
                 [&] { mt::from_json<T>(text).value(); },
                 [&] { [[maybe_unused]] const auto read = nlohmann::json::parse(text).get<T>(); }});
}

template <const auto& Entity>
mt::client table_of_orders() {
  mt::client db = mt::client::local().value();
  db.run(mt::create_table(mt::schema(shop, Entity))).value();
  db.run(mt::put_all<Entity>(make_orders(100))).value();
  return db;
}

void compare_encryption() {
  const mt::client plain = table_of_orders<orders>();
  const mt::client sealed = table_of_orders<private_orders>();
  const auto on_both = [&](std::string_view name, int items, const auto& first,
                           const auto& second) {
    compare(name, {[&] { plain.run(first).value(); }, [&] { sealed.run(second).value(); }}, items);
  };
  const std::vector<Order> some = make_orders(25);
  const Order& one = some.front();
  std::println("\n| for each item | plain | two encrypted fields |\n| --- | --- | --- |");
  on_both("get", 1, mt::get<orders>(one.customer_id, one.order_id),
          mt::get<private_orders>(one.customer_id, one.order_id));
  on_both("put", 1, mt::put<orders>(one), mt::put<private_orders>(one));
  on_both("query-100", 100, mt::query<orders>(one.customer_id),
          mt::query<private_orders>(one.customer_id));
  on_both("batch", 25, mt::put_all<orders>(some), mt::put_all<private_orders>(some));
}

}  // namespace

int main() try {
  std::println(
      "\n|  | to_json | nlohmann | from_json | nlohmann |\n| --- | --- | --- | --- | --- |");
  compare_json("an order", make_order({}, 0));
  compare_json("100 orders", make_orders(100));
  for (const char* shape : {"wide", "unicode", "escaped"})
    compare_json(shape, make_order(shape, 0));
  compare_encryption();
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
