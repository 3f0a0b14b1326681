// Five entities and twenty operations: a typical source file of an application.

#include "entities.hpp"

using mt::attr;

struct Product {
  std::string sku, name, category;
  mt::decimal price;
  int stock = 0;
  std::int64_t version = 0;
};
struct Review {
  std::string sku, customer_id, text;
  int stars = 0;
  mt::timestamp written;
};
struct Session {
  std::string token, customer_id;
  std::optional<std::string> device;
  mt::timestamp expires;
};

inline constexpr auto products = mt::entity<Product>(shop, "Product")
                                     .key("P#{sku}", "P")
                                     .key(gsi1, "C#{category}", "{price:ordered}")
                                     .revision("version")
                                     .unique("name");
inline constexpr auto reviews = mt::entity<Review>(shop, "Review")
                                    .key("P#{sku}", "R#{customer_id}")
                                    .key(gsi1, "R#{customer_id}", "{written:desc}")
                                    .created("written");
inline constexpr auto sessions =
    mt::entity<Session>(shop, "Session").key("S#{token}", "S").ttl("expires");
inline constexpr auto schema = mt::schema(shop, customers, orders, products, reviews, sessions);

void use(const mt::client& db, const Order& order, const Product& product, const Review& review) {
  db.run(mt::create_table(schema)).value();
  db.run(mt::create<customers>({"c", "Ann"})).value();
  db.run(mt::get<customers>("c")).value();
  db.run(mt::update<customers>("c").set(attr<&Customer::name>, "Bo")).value();
  db.run(mt::put<orders>(order)).value();
  db.run(mt::get<orders>("c", "o")).value();
  db.run(mark_paid(order).when(attr<&Order::status> == "open")).value();
  db.run(mt::query<orders, gsi1>("open")
             .at_least(mt::now())
             .filter(attr<&Order::total_cents> > 100)
             .limit(20))
      .value();
  db.run(mt::collection<customers, orders>("c")).value();
  db.run(mt::erase<orders>("c", "o")).value();
  db.run(mt::replace<products>(product)).value();
  db.run(mt::get<products>("p").consistent()).value();
  db.run(mt::query<products, gsi1>("kitchen").between(1, 50)).value();
  db.run(mt::put_all<products>({product})).value();
  db.run(mt::transaction(mt::create<reviews>(review),
                         mt::update<products>("p").decrement(attr<&Product::stock>)))
      .value();
  db.run(mt::query<reviews>("p").reverse()).value();
  db.run(mt::scan<reviews>().count()).value();
  db.run(mt::put<sessions>({"t", "c"})).value();
  db.run(mt::get<sessions>("t")).value();
  db.run(mt::erase<sessions>("t")).value();
}
