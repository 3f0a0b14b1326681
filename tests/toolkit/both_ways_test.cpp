// A schema file, the header made from it, and the file written from that header all agree.

#include <monotable/toolkit/schema_yaml.hpp>

#include "everything.hpp"
#include "operation/operation.hpp"
#include "support/checks.hpp"
#include "toolkit/data/commands/item_commands.hpp"
#include "toolkit/support/text/field_output.hpp"
#include "wire/plain_json.hpp"

namespace {

namespace kit = mt::toolkit;
using mt::detail::write_kind;

const mt::timestamp noon = at("2027-01-02T12:00:00Z");

/// With its members in order, and without a transaction's random token.
std::string body_of(mt::detail::command_ref command) {
  mt::value body =
      mt::detail::parse_plain_json(mt::detail::first_request({}, command, noon).value().body);
  body.as_map().erase("ClientRequestToken");
  return kit::plain_json(nullptr, body);
}

template <class Command>
void expect_same(const Command& typed, const auto& from_file) {
  EXPECT_EQ(body_of(&mt::detail::spec_of(typed)), body_of(&from_file));
}

class BothWays : public testing::TestWithParam<bool> {
 protected:
  const kit::schema_file file =
      GetParam() ? kit::schema_file::load(EVERYTHING_SCHEMA)
                 : kit::schema_file::parse(mt::to_schema_file(every::schema).value(), "written");
  const mt::detail::entity_model& order = file.entity("Sales Order");
};

INSTANTIATE_TEST_SUITE_P(OriginalAndWritten, BothWays, testing::Bool());

TEST_P(BothWays, WriteTheSameOrders) {
  const std::string price = GetParam() ? "unit price" : "unit_price";
  for (const int total : {999, 1000}) {
    every::SalesOrder typed{"c#1", "o1"};
    typed.total = total;
    typed.lines = {{"mug", 3}};
    typed.note = "fragile";
    typed.expires = noon;
    const std::string json =
        R"({"customer-id": "c#1", "order_id": "o1", "lines": [{"sku": "mug", ")" + price +
        R"(": 3}], "note": "fragile",
        "expires": "2027-01-02T12:00:00Z", "total": )" +
        std::to_string(total) + "}";
    expect_same(mt::create<every::sales_orders>(typed),
                kit::data::whole_write_from(write_kind::create, order, json));
  }
}

TEST_P(BothWays, AllowTheSameValuesWhateverTheirSpelling) {
  every::SalesOrder typed{"c1", "o1", every::SalesOrderStatus::on_hold};
  typed.marks = {every::SalesOrderMarks::new_, every::SalesOrderMarks::gr_e};
  expect_same(mt::create<every::sales_orders>(typed),
              kit::data::whole_write_from(write_kind::create, order,
                                          R"({"customer-id": "c1", "order_id": "o1",
                  "status": "on hold", "total": 0, "marks": ["new_", "Größe"]})"));
  EXPECT_THAT(mt::detail::field_named(order.spec, "marks").type->element->allowed_strings(),
              testing::ElementsAre("new", "new_", "Größe", "✅"));
}

TEST_P(BothWays, WriteTheSameFieldOptionsAndClaims) {
  every::Class typed{"c1", "north", "s", "b", "Ann@example.com"};
  typed.city = "Oslo";
  typed.street = "Main";
  typed.phone = "47-123";
  typed.born = at("1990-05-06T00:00:00Z");
  typed.score = 1.5;
  typed.anything = true;
  expect_same(mt::create<every::classes>(typed),
              kit::data::whole_write_from(write_kind::create, file.entity("class"), R"({
      "id": "c1", "region": "north", "shelf": "s", "bin": "b", "e-mail": "Ann@example.com", "city": "Oslo", "street": "Main",
      "phone": "47-123", "born": "1990-05-06", "score": 1.5, "anything": true})"));
}

TEST_P(BothWays, WriteTheSameLayoutOfAnotherLibrary) {
  const std::string email = GetParam() ? "e-mail" : "e_mail";
  const std::string town = GetParam() ? "post town" : "post_town";
  expect_same(
      mt::create<every::guests>({"G1", "7", "a@b", {std::byte{1}}, every::Address{"Oslo"}}),
      kit::data::whole_write_from(write_kind::create, file.entity("Guest"),
                                  R"({"id": "G1", "seat": "7", "photo": "AQ==", "home": {")" +
                                      town + R"(": "Oslo"}, ")" + email + R"(": "a@b"})"));
}

TEST_P(BothWays, ReadTheSame) {
  expect_same(
      mt::get<every::sales_orders>("c1", "o1"),
      kit::data::get_from(order, kit::data::arguments_in({"customer-id=c1", "order_id=o1"})));
  const kit::data::query_arguments query{"Sales Order", {"customer-id=c1"}};
  auto read = std::get<mt::detail::read_spec>(kit::data::query_from(file, query));
  kit::data::add_where(read, "total > 5");
  expect_same(
      mt::query<every::sales_orders>("c1").filter(attr<&every::SalesOrder::total> > 5).follow(),
      read);
}

TEST_P(BothWays, FindTheSameKeyForAPattern) {
  const auto expect_pattern = [this](const auto& by_hand, const auto& typed,
                                     const kit::data::query_arguments& arguments) {
    expect_same(by_hand, mt::detail::spec_of(typed));
    std::visit([&](const auto& from_file) { expect_same(by_hand, from_file); },
               kit::data::query_from(file, arguments));
  };
  expect_pattern(mt::get<every::sales_orders>("c1", "o1"), mt::read<every::order>("o1", "c1"),
                 {"order", {"customer-id=c1", "order_id=o1"}});
  expect_pattern(mt::query<every::sales_orders, every::big>().at_least(5).follow(),
                 mt::read<every::big_orders>().at_least(5), {"big orders", {}, {}, "5"});
  expect_pattern(mt::collection<every::classes, every::sales_orders>("c1"),
                 mt::read<every::account>("c1"),
                 {"account", {GetParam() ? "customer-id=c1" : "customer_id=c1"}});
  EXPECT_EQ(file.patterns.at(1).per_second, 0.5);
  EXPECT_EQ(order.spec.expected.items, 1e6);
  EXPECT_THAT(
      kit::name_list(order.spec.expected.updated.begin(), order.spec.expected.updated.end()),
      testing::ElementsAre("status", "total"));
}

TEST_P(BothWays, CreateTheSameTable) {
  expect_same(mt::create_table(every::schema), mt::detail::table_spec{file.home, true, "ttl", {}});
}

}  // namespace
