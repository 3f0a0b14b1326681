// aws-sdk-cpp's own DynamoDB client, for the main scenarios. It is built only where CMake finds it.

#include <aws/dynamodb/DynamoDBClient.h>
#include <aws/dynamodb/model/BatchWriteItemRequest.h>
#include <aws/dynamodb/model/GetItemRequest.h>
#include <aws/dynamodb/model/PutItemRequest.h>
#include <aws/dynamodb/model/QueryRequest.h>
#include <aws/dynamodb/model/UpdateItemRequest.h>

#include "common.hpp"

namespace {

namespace model = Aws::DynamoDB::Model;
using model::AttributeValue;
using item = Aws::Map<Aws::String, AttributeValue>;

AttributeValue text(const std::string& content) { return AttributeValue().SetS(content); }
AttributeValue number(std::int64_t content) {
  return AttributeValue().SetN(std::to_string(content));
}

AttributeValue map_of(const item& members) {
  AttributeValue map;
  map.SetM({});
  for (const auto& [name, member] : members)
    map.AddMEntry(name, std::make_shared<AttributeValue>(member));
  return map;
}

item key_of(const Order& order) {
  return {{"pk", text("CUSTOMER#" + order.customer_id)}, {"sk", text("ORDER#" + order.order_id)}};
}

item encode(const Order& order) {
  item out = key_of(order);
  const std::string time = iso_time(order);
  out.insert({{"gsi1pk", text("STATUS#" + order.status)},
              {"gsi1sk", text(time)},
              {"_type", text("Order")},
              {"customer_id", text(order.customer_id)},
              {"order_id", text(order.order_id)},
              {"status", text(order.status)},
              {"placed_at", text(time)},
              {"total_cents", number(order.total_cents)},
              {"gift", AttributeValue().SetBool(order.gift)},
              {"currency", text(order.currency)},
              {"note", text(order.note)},
              {"labels", map_of({})}});
  out["address"] = map_of({{"street", text(order.address.street)},
                           {"city", text(order.address.city)},
                           {"postcode", text(order.address.postcode)}});
  for (const Line& line : order.lines) {
    out["lines"].AddLItem(
        std::make_shared<AttributeValue>(map_of({{"sku", text(line.sku)},
                                                 {"quantity", number(line.quantity)},
                                                 {"cents", number(line.cents)}})));
  }
  for (const std::string& tag : order.tags) out["tags"].AddSItem(tag);
  return out;
}

Order decode(const item& in) {
  const auto& address = in.at("address").GetM();
  Order order{
      in.at("customer_id").GetS(),
      in.at("order_id").GetS(),
      in.at("status").GetS(),
      parse_time(in.at("placed_at").GetS()),
      std::stoll(in.at("total_cents").GetN()),
      in.at("gift").GetBool(),
      in.at("currency").GetS(),
      in.at("note").GetS(),
      {address.at("street")->GetS(), address.at("city")->GetS(), address.at("postcode")->GetS()}};
  for (const auto& element : in.at("lines").GetL()) {
    const auto& line = element->GetM();
    order.lines.push_back({line.at("sku")->GetS(), std::stoi(line.at("quantity")->GetN()),
                           std::stoll(line.at("cents")->GetN())});
  }
  for (const auto& tag : in.at("tags").GetSS()) order.tags.insert(tag);
  return order;
}

void measure(const run_settings& run) {
  const Aws::DynamoDB::DynamoDBClient client(configuration_for(run));
  const Order order = make_order({}, 0);
  const std::vector<Order> some = make_orders(25);
  const std::string table = run.table();
  const auto time = [&run](const char* scenario, auto operation) {
    if (run.is(scenario)) report_each(run.count, operation);
  };

  time("get", [&] {
    decode(client.GetItem(model::GetItemRequest().WithTableName(table).WithKey(key_of(order)))
               .GetResult()
               .GetItem());
  });
  time("put", [&] {
    expect(client.PutItem(model::PutItemRequest().WithTableName(table).WithItem(encode(order)))
               .IsSuccess(),
           "put");
  });
  time("update", [&] {
    model::UpdateItemRequest request;
    request.WithTableName(table)
        .WithKey(key_of(order))
        .WithConditionExpression("attribute_exists(pk)")
        .WithReturnValues(model::ReturnValue::ALL_NEW)
        .WithUpdateExpression(
            "SET #s = :s, placed_at = :t, total_cents = total_cents + :n, gsi1pk = :p, gsi1sk = :t")
        .AddExpressionAttributeNames("#s", "status")
        .SetExpressionAttributeValues(item{{":s", text("paid")},
                                           {":t", text(iso_time(order))},
                                           {":n", number(100)},
                                           {":p", text("STATUS#paid")}});
    decode(client.UpdateItem(request).GetResult().GetAttributes());
  });
  time("query", [&] {
    const auto outcome = client.Query(
        model::QueryRequest()
            .WithTableName(table)
            .WithKeyConditionExpression("pk = :p AND begins_with(sk, :s)")
            .WithExpressionAttributeValues(
                item{{":p", text("CUSTOMER#" + order.customer_id)}, {":s", text("ORDER#")}}));
    std::vector<Order> page;
    for (const item& found : outcome.GetResult().GetItems()) page.push_back(decode(found));
    expect(page.size() >= 100, "query");
  });
  time("batch", [&] {
    Aws::Vector<model::WriteRequest> writes;
    for (const Order& one : some)
      writes.push_back(
          model::WriteRequest().WithPutRequest(model::PutRequest().WithItem(encode(one))));
    expect(client
               .BatchWriteItem(
                   model::BatchWriteItemRequest().AddRequestItems(table, std::move(writes)))
               .IsSuccess(),
           "batch");
  });
}

}  // namespace

int main(int /*argc*/, char** argv) {
  const Aws::SDKOptions options;
  Aws::InitAPI(options);
  measure(run_settings(argv));
  Aws::ShutdownAPI(options);
}
