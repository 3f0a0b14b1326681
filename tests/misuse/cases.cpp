#include <memory>
#include <monotable/monotable.hpp>

namespace mt = monotable;
using mt::attr;

struct Customer {
  std::string customer_id, name;
};
struct Order {
  std::string customer_id, order_id, status;
  int total = 0;
};

inline constexpr auto gsi1 = mt::global_index("gsi1", "gsi1pk", "gsi1sk");
inline constexpr auto shop = mt::table("Shop", "pk", "sk").index(gsi1);
inline constexpr auto customers =
    mt::entity<Customer>(shop, "Customer").key("C#{customer_id}", "PROFILE");
inline constexpr auto orders = mt::entity<Order>(shop, "Order")
                                   .key("C#{customer_id}", "O#{order_id}")
                                   .key(gsi1, "{status}", "{total:08}");

#ifdef UNKNOWN_FIELD_IN_TEMPLATE
// the template names a field that the entity does not have
inline constexpr auto wrong = mt::entity<Order>(shop, "Order").key("C#{customer}", "O");
#endif

#ifdef UNSUPPORTED_FIELD_TYPE
// std::variant<int, bool>
struct Odd {
  std::string id;
  std::variant<int, bool> either;
};
inline constexpr auto odds = mt::entity<Odd>(shop, "Odd").key("ODD#{id}", "ODD");
const auto wrong = mt::put<odds>({});
#endif

#ifdef UNSUPPORTED_NESTED_MEMBER
// "handle"
struct Inner {
  int* handle;
};
struct Outer {
  std::string id;
  Inner inner;
};
inline constexpr auto outers = mt::entity<Outer>(shop, "Outer").key("O#{id}", "O");
const auto wrong = mt::put<outers>({});
#endif

#ifdef MODIFY_EDITS_A_COPY
// take the item by reference
const auto wrong = mt::modify<orders>("c", "o").with([](auto order) { order.total = 1; });
#endif

#ifdef SHARED_CLAIM_IGNORES_THE_KEYS_CASE
// the key maps the case of this field, so the claim must map it too
inline constexpr auto sharing = mt::table("Shop", "pk", "sk").reserve("U#");
inline constexpr auto named =
    mt::entity<Customer>(sharing, "Customer")
        .key("C#{customer_id:lower}", "PROFILE")
        .unique("name", {.within = {"customer_id"}, .claim = {"U#{customer_id}", "{name}"}});
inline constexpr auto wrong = mt::schema(sharing, named);
#endif

#ifdef UNSERVED_PATTERN
// no key serves this pattern
inline constexpr auto by_name = mt::pattern<customers>("by_name").by("name");
const auto wrong = mt::read<by_name>("Ann");
#endif

#ifdef PATTERN_VALUE_MISSING
// give one value for each field that the pattern is by
inline constexpr auto by_status = mt::pattern<orders>("by_status").by("status");
const auto wrong = mt::read<by_status>();
#endif

#ifdef PATTERN_FIELD_UNKNOWN
// every entity of a pattern must have this field
inline constexpr auto mixed = mt::pattern<customers, orders>("mixed").by("status");
inline constexpr auto wrong = mt::schema(shop, customers, orders, mixed);
#endif

#ifdef UNKNOWN_FIELD_IN_OPTION
// the entity has no field with this name
inline constexpr auto wrong = customers.unique("email");
#endif

#ifdef UNKNOWN_KEY_FORMAT
// unknown key format
inline constexpr auto wrong = mt::entity<Order>(shop, "Order").key("C", "{total:padded}");
#endif

#ifdef PLAIN_NUMBER_IN_SORT_KEY
// a number in a string sort key needs a format: :08, :ordered, or :raw
inline constexpr auto plain = mt::entity<Order>(shop, "Order").key("C", "{total}");
inline constexpr auto wrong = mt::schema(shop, plain);
#endif

#ifdef COLLIDING_KEYS
// two entities can have the same primary key
inline constexpr auto loose = mt::entity<Order>(shop, "Order").key("C#{customer_id}", "{order_id}");
inline constexpr auto wrong = mt::schema(shop, customers, loose);
#endif

#ifdef INVALID_TABLE
// a local index needs a table with a sort key
inline constexpr auto wrong = mt::table("Flat", "pk").index(mt::local_index("lsi1", "at"));
#endif

#ifdef UNSUPPORTED_MEMBER
// monotable cannot store a field of this type
struct Session {
  std::string id;
  std::shared_ptr<int> cache;
};
inline constexpr auto sessions = mt::entity<Session>(shop, "Session").key("S#{id}", "S");
inline constexpr auto wrong = mt::schema(shop, sessions);
#endif

auto right() { return mt::update<orders>("c", "o").increment(attr<&Order::total>, 1); }

#ifdef MISSING_KEY_PART
// a key part is missing
auto wrong() { return mt::get<orders>("c1"); }
#endif

#ifdef MISSING_KEY_PART_IS_NAMED
// "customer_id"
auto wrong() { return mt::get<orders>(attr<&Order::order_id> = "o1"); }
#endif

#ifdef STRUCT_IN_PLACE_OF_ENTITY
// a command takes the entity's declaration, and not its struct
auto wrong() { return mt::get<Order>("c1", "o1"); }
#endif

#ifdef UPDATE_OF_A_KEY_FIELD
// an update cannot change a field of the primary key
auto wrong() { return right().return_old().set(attr<&Order::order_id>, "o2"); }
#endif

#ifdef SWAPPED_STRONG_IDS
// a key part has the wrong type for its field
struct Seat {
  mt::strong_id<Customer> owner;
  mt::strong_id<Order> order;
};
inline constexpr auto seats = mt::entity<Seat>(shop, "Seat").key("S#{owner}", "{order}");
auto wrong(const Seat& seat) { return mt::get<seats>(seat.order, seat.owner); }
#endif

#ifdef MISSING_PARTITION_PART
// a query needs every field of the partition key
auto wrong() { return mt::query<orders, gsi1>(); }
#endif

#ifdef KEY_PART_OF_WRONG_TYPE
// a key part has the wrong type for its field
auto wrong() { return mt::get<orders>("c1", 7); }
#endif

#ifdef NAMED_PART_THAT_IS_NOT_A_KEY
// a named key part is repeated, or is not one of the key's leading parts
auto wrong() { return mt::get<orders>(attr<&Order::status> = "x", attr<&Order::order_id> = "o"); }
#endif

#ifdef VALUE_OF_WRONG_TYPE
// the value has the wrong type for this field
auto wrong() { return right().set(attr<&Order::total>, "many"); }
#endif

#ifdef COMPARISON_WITH_WRONG_TYPE
// the value has the wrong type for this field
auto wrong() { return attr<&Order::status> == 3; }
#endif

#ifdef BOUND_OF_WRONG_TYPE
// the value has the wrong type for this field
auto wrong() { return mt::query<orders, gsi1>("open").at_least("ten"); }
#endif

#ifdef INCREMENTING_A_STRING
// only a number field can be incremented or decremented
auto wrong() { return right().increment(attr<&Order::status>, 1); }
#endif

#ifdef ANOTHER_ENTITYS_CONDITION
// the condition is about another entity's fields
auto wrong() { return right().when(attr<&Customer::name> == "Ann"); }
#endif

#ifdef ANOTHER_ENTITYS_FILTER
// the condition is about another entity's fields
auto wrong() { return mt::query<orders>("c").filter(attr<&Customer::name> == "Ann"); }
#endif

#ifdef ANOTHER_ENTITYS_ATTRIBUTE
// the attribute belongs to another entity
auto wrong() { return right().set(attr<&Customer::name>, "Ann"); }
#endif

#ifdef INDEX_THAT_THE_ENTITY_IS_NOT_IN
// the entity is not in this index
auto wrong() { return mt::query<customers, gsi1>("open"); }
#endif

#ifdef READS_AND_WRITES_IN_ONE_TRANSACTION
// a transaction or batch holds only gets, or only writes
void wrong() { mt::transaction(right(), mt::get<customers>("c")); }
#endif

#ifdef ERASING_BY_AN_INDEX
// erase_collection cannot go by an index
auto wrong() { return mt::erase_collection<orders, gsi1>("open"); }
#endif

#ifdef LOOKUP_BY_A_FIELD_THAT_IS_NOT_UNIQUE
// get_by takes one unique field
auto wrong() { return mt::get_by<customers>(attr<&Customer::name> = "Ann"); }
#endif
