// A small online shop in one table: customers, products, orders and their lines.

#include <algorithm>
#include <iomanip>
#include <iostream>
#include <monotable/monotable.hpp>

namespace mt = monotable;
using mt::attr;

struct Customer {
  std::string customer_id, name, email;
};

struct Product {
  std::string sku, name, category;
  mt::decimal price;
  int stock = 0;
};

enum class Status : std::uint8_t { open, paid, shipped };

struct Order {
  std::string customer_id, order_id;
  Status status = Status::open;
  mt::decimal total;
  mt::timestamp placed_at{};
  std::int64_t version = 0;
};

struct Line {
  std::string customer_id, order_id, sku;
  int quantity = 0;
};

inline constexpr auto gsi1 = mt::global_index("gsi1", "gsi1pk", "gsi1sk");
inline constexpr auto shop = mt::table("Shop", "pk", "sk").index(gsi1);

inline constexpr auto customers = mt::entity<Customer>(shop, "Customer")
                                      .key("CUSTOMER#{customer_id}", "PROFILE")
                                      .unique("email", {.ignore_case = true});
inline constexpr auto products = mt::entity<Product>(shop, "Product")
                                     .key("PRODUCT#{sku}", "PRODUCT")
                                     .key(gsi1, "CATEGORY#{category}", "{price:ordered}");
inline constexpr auto orders = mt::entity<Order>(shop, "Order")
                                   .key("CUSTOMER#{customer_id}", "ORDER#{order_id}")
                                   .key(gsi1, "STATUS#{status}", "{placed_at}")
                                   .created("placed_at")
                                   .revision("version");
inline constexpr auto lines = mt::entity<Line>(shop, "Line")
                                  .key("CUSTOMER#{customer_id}", "ORDER#{order_id}#LINE#{sku}")
                                  .key(gsi1, "PRODUCT#{sku}", "ORDER#{order_id}");
inline constexpr auto schema = mt::schema(shop, customers, products, orders, lines);

namespace {

/// Writes the order and its lines, and takes the stock: all of it or none.
mt::result<Order> place_order(const mt::client& db, const std::string& customer_id,
                              const std::string& order_id,
                              const std::map<std::string, int>& basket) {
  Order order{.customer_id = customer_id, .order_id = order_id, .total = 0};
  mt::write_list writes;
  for (const auto& [sku, quantity] : basket) {
    const Product product = db.run(mt::get<products>(sku)).value().value();
    order.total += product.price * quantity;
    writes.add(
        mt::update<products>(sku)
            .decrement(attr<&Product::stock>, quantity)
            .when(attr<&Product::stock> >= quantity && attr<&Product::price> == product.price));
    writes.add(mt::create<lines>({customer_id, order_id, sku, quantity}));
  }
  writes.add(mt::check<customers>(customer_id));
  const auto placed = writes.add(mt::create<orders>(order));

  const auto outcome = db.run(mt::transaction(writes));
  if (!outcome) return outcome.error();
  return (*outcome)[placed];
}

void trade(const mt::client& db) {
  db.run(mt::create_all<customers>(
             {{"c1", "Ann", "ann@example.com"}, {"c2", "Bo", "bo@example.com"}}))
      .value();
  db.run(mt::put_all<products>({{"kettle", "Kettle", "kitchen", mt::decimal("34.90"), 5},
                                {"mug", "Mug", "kitchen", mt::decimal("7.25"), 40},
                                {"lamp", "Desk lamp", "office", 120, 1}}))
      .value();

  std::cout << "Ann orders for "
            << place_order(db, "c1", "o1", {{"kettle", 1}, {"mug", 2}}).value().total << '\n';
  std::cout << "Bo orders for " << place_order(db, "c2", "o2", {{"lamp", 1}}).value().total << '\n';
  std::cout << "Ann wants the last lamp too:\n  "
            << place_order(db, "c1", "o3", {{"lamp", 1}}).error().cause() << '\n';
  std::cout << "Someone signs up with Ann's address:\n  "
            << db.run(mt::create<customers>({"c3", "Cy", "ANN@example.com"})).error().cause()
            << '\n';

  // The order's index key holds its status, and follows it.
  db.run(mt::update<orders>("c1", "o1")
             .set(attr<&Order::status>, Status::paid)
             .when(attr<&Order::status> == Status::open))
      .value();
}

void answer_access_patterns(const mt::client& db) {
  std::cout << "\nCustomer by id:     " << db.run(mt::get<customers>("c2")).value().value().name;
  std::cout << "\nCustomer by email:  "
            << db.run(mt::get_by<customers>(attr<&Customer::email> = "Ann@Example.com"))
                   .value()
                   .value()
                   .name;

  std::cout << "\nKitchen, by price:  ";
  for (const Product& product : db.items(mt::query<products, gsi1>("kitchen")))
    std::cout << product.name << " (" << product.price << ") ";

  std::cout << "\nPaid since an hour: ";
  for (const Order& order :
       db.items(mt::query<orders, gsi1>(Status::paid).at_least(mt::now() - std::chrono::hours(1))))
    std::cout << order.order_id << ' ';

  std::cout << "\nOrders of a lamp:   ";
  for (const Line& line : db.items(mt::query<lines, gsi1>("lamp")))
    std::cout << line.order_id << ' ';

  std::cout << "\nAnn's orders:       " << db.run(mt::query<orders>("c1").count()).value();

  std::cout << "\nOrder with lines:   ";
  for (const auto& part : db.items(mt::collection<orders, lines>("c1", "o1"))) {
    if (const auto* order = std::get_if<Order>(&part)) std::cout << order->order_id << ':';
    if (const auto* line = std::get_if<Line>(&part))
      std::cout << ' ' << line->quantity << ' ' << line->sku;
  }
  std::cout << '\n';
}

void print_table(const mt::client& db) {
  std::vector<mt::item> items = db.run(mt::scan_items(shop)).value().items;
  std::ranges::sort(items, {}, [](const mt::item& item) {
    return std::tie(item.at("pk").as_string(), item.at("sk").as_string());
  });
  std::cout << "\nThe table holds " << items.size()
            << " items. The first two keep the emails unique.\n\n"
            << std::left;

  const std::vector<std::pair<std::string, int>> columns{
      {"pk", 43}, {"sk", 43}, {"gsi1pk", 18}, {"gsi1sk", 26}, {"_type", 0}};
  for (const auto& [name, width] : columns) std::cout << std::setw(width) << name;
  for (mt::item& item : items) {
    std::cout << '\n';
    for (const auto& [name, width] : columns) {
      const auto attribute = item.extract(name);
      std::cout << std::setw(width)
                << (attribute ? attribute.mapped().as_string() : "") + (width > 0 ? " " : "");
    }
    std::cout << "\n    " << mt::value(item);
  }
  std::cout << '\n';
}

}  // namespace

int main() try {
  const auto db = mt::client::local().value();
  db.run(mt::create_table(schema)).value();
  trade(db);
  answer_access_patterns(db);
  print_table(db);
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
