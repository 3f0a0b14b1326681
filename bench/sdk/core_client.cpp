// The baseline: aws-sdk-cpp's core, AWSJsonClient, with the mapping written by hand. The SDK's
// DynamoDB client does all of this, and builds a tree of AttributeValue objects besides.

#include <aws/core/AmazonSerializableWebServiceRequest.h>
#include <aws/core/auth/AWSAuthSigner.h>
#include <aws/core/auth/AWSCredentialsProviderChain.h>
#include <aws/core/client/AWSClient.h>
#include <aws/core/client/AWSErrorMarshaller.h>
#include <aws/core/utils/Outcome.h>
#include <aws/core/utils/UUID.h>
#include <aws/core/utils/json/JsonSerializer.h>

#include <format>
#include <iostream>

#include "common.hpp"

namespace {

using Aws::Utils::Json::JsonValue;
using Aws::Utils::Json::JsonView;
using json_array = Aws::Utils::Array<JsonValue>;

class json_request final : public Aws::AmazonSerializableWebServiceRequest {
 public:
  json_request(const char* operation, const JsonValue& body) : operation_(operation), body_(body) {}
  [[nodiscard]] const char* GetServiceRequestName() const override { return operation_; }
  [[nodiscard]] Aws::String SerializePayload() const override {
    return body_.View().WriteCompact();
  }
  [[nodiscard]] Aws::Http::HeaderValueCollection GetHeaders() const override {
    return {{"content-type", "application/x-amz-json-1.0"},
            {"x-amz-target", std::string("DynamoDB_20120810.") + operation_}};
  }

 private:
  const char* operation_;
  const JsonValue& body_;
};

class core_client final : public Aws::Client::AWSJsonClient {
 public:
  explicit core_client(const run_settings& run)
      : AWSJsonClient(configuration_for(run),
                      std::make_shared<Aws::Client::AWSAuthV4Signer>(
                          std::make_shared<Aws::Auth::DefaultAWSCredentialsProviderChain>(),
                          "dynamodb", "us-east-1"),
                      std::make_shared<Aws::Client::JsonErrorMarshaller>()),
        uri_(run.url) {}

  Aws::Client::JsonOutcome call(const char* operation, const JsonValue& body) const {
    auto outcome = MakeRequest(uri_, json_request(operation, body),
                               Aws::Http::HttpMethod::HTTP_POST, Aws::Auth::SIGV4_SIGNER);
    expect(outcome.IsSuccess(), outcome.IsSuccess() ? "" : outcome.GetError().GetMessage());
    return outcome;
  }

 private:
  Aws::Http::URI uri_;
};

/// These move their arguments in, as copying a JsonValue copies its whole tree.
JsonValue object(const char* name, JsonValue member) {
  return std::move(JsonValue().WithObject(name, std::move(member)));
}
JsonValue array(const char* name, json_array elements) {
  return std::move(JsonValue().WithArray(name, std::move(elements)));
}
JsonValue text(const std::string& content) {
  return std::move(JsonValue().WithString("S", content));
}
JsonValue number(std::int64_t content) {
  return std::move(JsonValue().WithString("N", std::to_string(content)));
}

JsonValue key_of(const Order& order) {
  return std::move(object("pk", text("CUSTOMER#" + order.customer_id))
                       .WithObject("sk", text("ORDER#" + order.order_id)));
}

JsonValue encode(const Order& order) {
  json_array lines(order.lines.size());
  for (std::size_t i = 0; i < order.lines.size(); ++i) {
    const Line& line = order.lines[i];
    lines[i] = object("M", std::move(object("sku", text(line.sku))
                                         .WithObject("quantity", number(line.quantity))
                                         .WithObject("cents", number(line.cents))));
  }
  json_array tags(order.tags.size());
  std::size_t position = 0;
  for (const std::string& tag : order.tags) tags[position++].AsString(tag);
  JsonValue labels;
  for (const auto& [name, label] : order.labels) labels.WithObject(name, text(label));
  JsonValue address = object("street", text(order.address.street));
  address.WithObject("city", text(order.address.city))
      .WithObject("postcode", text(order.address.postcode));

  const std::string time = iso_time(order);
  JsonValue item = key_of(order);
  item.WithObject("gsi1pk", text("STATUS#" + order.status))
      .WithObject("gsi1sk", text(time))
      .WithObject("_type", text("Order"))
      .WithObject("customer_id", text(order.customer_id))
      .WithObject("order_id", text(order.order_id))
      .WithObject("status", text(order.status))
      .WithObject("placed_at", text(time))
      .WithObject("total_cents", number(order.total_cents))
      .WithObject("gift", std::move(JsonValue().WithBool("BOOL", order.gift)))
      .WithObject("currency", text(order.currency))
      .WithObject("note", text(order.note))
      .WithObject("address", object("M", std::move(address)))
      .WithObject("lines", array("L", std::move(lines)))
      .WithObject("tags", array("SS", std::move(tags)))
      .WithObject("labels", object("M", std::move(labels)));
  return item;
}

std::string text_at(const JsonView& item, const char* name) {
  return item.GetObject(name).GetString("S");
}
std::int64_t number_at(const JsonView& item, const char* name) {
  return std::stoll(item.GetObject(name).GetString("N"));
}

Order decode_order(const JsonView& item) {
  const JsonView address = item.GetObject("address").GetObject("M");
  Order order{text_at(item, "customer_id"),
              text_at(item, "order_id"),
              text_at(item, "status"),
              parse_time(text_at(item, "placed_at")),
              number_at(item, "total_cents"),
              item.GetObject("gift").GetBool("BOOL"),
              text_at(item, "currency"),
              text_at(item, "note"),
              {text_at(address, "street"), text_at(address, "city"), text_at(address, "postcode")}};
  const auto lines = item.GetObject("lines").GetArray("L");
  for (std::size_t i = 0; i < lines.GetLength(); ++i) {
    const JsonView line = lines[i].GetObject("M");
    order.lines.push_back({text_at(line, "sku"), static_cast<int>(number_at(line, "quantity")),
                           number_at(line, "cents")});
  }
  const auto tags = item.GetObject("tags").GetArray("SS");
  for (std::size_t i = 0; i < tags.GetLength(); ++i) order.tags.insert(tags[i].AsString());
  for (const auto& [name, label] : item.GetObject("labels").GetObject("M").GetAllObjects())
    order.labels.emplace(name, label.GetString("S"));
  return order;
}

JsonValue key_of(const Track& track) {
  return std::move(object("pk", text("DEVICE#" + track.device_id))
                       .WithObject("sk", text("TRACK#" + track.track_id)));
}

JsonValue floating(double content) {
  return std::move(JsonValue().WithString("N", std::format("{}", content)));
}

JsonValue encode(const Track& track) {
  json_array points(track.points.size());
  for (std::size_t i = 0; i < track.points.size(); ++i) {
    json_array point(track.points[i].size());
    for (std::size_t j = 0; j < point.GetLength(); ++j) point[j] = floating(track.points[i][j]);
    points[i] = array("L", std::move(point));
  }
  json_array cells(track.cells.size());
  std::size_t position = 0;
  for (const std::int64_t cell : track.cells) cells[position++].AsString(std::to_string(cell));
  json_array sensors(track.sensors.size());
  position = 0;
  for (const std::string& sensor : track.sensors) sensors[position++].AsString(sensor);

  JsonValue item = key_of(track);
  item.WithObject("_type", text("Track"))
      .WithObject("device_id", text(track.device_id))
      .WithObject("track_id", text(track.track_id))
      .WithObject("length_km", floating(track.length_km))
      .WithObject("points", array("L", std::move(points)))
      .WithObject("cells", array("NS", std::move(cells)))
      .WithObject("sensors", array("SS", std::move(sensors)));
  return item;
}

Track decode_track(const JsonView& item) {
  Track track{text_at(item, "device_id"), text_at(item, "track_id"),
              std::stod(item.GetObject("length_km").GetString("N"))};
  const auto points = item.GetObject("points").GetArray("L");
  for (std::size_t i = 0; i < points.GetLength(); ++i) {
    const auto point = points[i].GetArray("L");
    std::vector<double>& read = track.points.emplace_back();
    for (std::size_t j = 0; j < point.GetLength(); ++j)
      read.push_back(std::stod(point[j].GetString("N")));
  }
  const auto cells = item.GetObject("cells").GetArray("NS");
  for (std::size_t i = 0; i < cells.GetLength(); ++i)
    track.cells.insert(std::stoll(cells[i].AsString()));
  const auto sensors = item.GetObject("sensors").GetArray("SS");
  for (std::size_t i = 0; i < sensors.GetLength(); ++i) track.sensors.insert(sensors[i].AsString());
  return track;
}

JsonView view(const Aws::Client::JsonOutcome& outcome) {
  return outcome.GetResult().GetPayload().View();
}

/// Pages and batches of the entity whose marker is `type`.
template <class Value>
void measure_many(const core_client& client, const run_settings& run,
                  const std::vector<Value>& some, std::string_view type,
                  Value (*decode)(const JsonView&)) {
  const std::string table = run.table();
  const auto decode_all = [&](const Aws::Utils::Array<JsonView>& items) {
    std::vector<Value> page;
    page.reserve(items.GetLength());
    for (std::size_t i = 0; i < items.GetLength(); ++i) {
      if (text_at(items[i], "_type") == type) page.push_back(decode(items[i]));
    }
    expect(page.size() >= 20, "items");
  };
  const auto query = [&] {
    const auto outcome = client.call(
        "Query", JsonValue()
                     .WithString("TableName", table)
                     .WithString("KeyConditionExpression", "pk = :p AND begins_with(sk, :s)")
                     .WithObject("ExpressionAttributeValues",
                                 std::move(object(":p", text("CUSTOMER#customer-000042"))
                                               .WithObject(":s", text("ORDER#")))));
    decode_all(view(outcome).GetArray("Items"));
  };
  const auto write = [&] {
    json_array writes(some.size());
    for (std::size_t i = 0; i < some.size(); ++i)
      writes[i] = object("PutRequest", object("Item", encode(some[i])));
    client.call("BatchWriteItem", object("RequestItems", array(table.c_str(), std::move(writes))));
  };
  const auto read = [&] {
    json_array keys(some.size());
    for (std::size_t i = 0; i < some.size(); ++i) keys[i] = key_of(some[i]);
    const auto outcome =
        client.call("BatchGetItem",
                    object("RequestItems", object(table.c_str(), array("Keys", std::move(keys)))));
    decode_all(view(outcome).GetObject("Responses").GetArray(table));
  };
  if (run.is("query") || run.is("collection")) report_each(run.count, query);
  if (run.is("batch")) report_each(run.count, write);
  if (run.is("read")) report_each(run.count, read);
}

void measure(const run_settings& run) {
  const core_client client(run);
  const Order order = make_order(run.scenario, 0);
  const std::vector<Order> some = make_orders(25);
  const auto body = [table = run.table()] {
    return std::move(JsonValue().WithString("TableName", table));
  };
  const auto time = [&run](const char* scenario, auto operation) {
    if (run.is(scenario)) report_each(run.count, operation);
  };

  time("get", [&] {
    expect(
        decode_order(
            view(client.call("GetItem", body().WithObject("Key", key_of(order)))).GetObject("Item"))
                .lines.size() == 3,
        "get");
  });
  time("tiny", [&] {
    const auto outcome = client.call("GetItem", body().WithObject("Key", key_of(order)));
    const JsonView item = view(outcome).GetObject("Item");
    expect(!Customer{text_at(item, "customer_id"), text_at(item, "name")}.name.empty(), "tiny");
  });
  time("put", [&] { client.call("PutItem", body().WithObject("Item", encode(order))); });
  time("update", [&] {
    JsonValue request = body();
    request.WithObject("Key", key_of(order))
        .WithString("ConditionExpression", "attribute_exists(pk)")
        .WithString("ReturnValues", "ALL_NEW")
        .WithString(
            "UpdateExpression",
            "SET #s = :s, placed_at = :t, total_cents = total_cents + :n, gsi1pk = :p, gsi1sk = :t")
        .WithObject("ExpressionAttributeNames", std::move(JsonValue().WithString("#s", "status")))
        .WithObject("ExpressionAttributeValues",
                    std::move(object(":s", text("paid"))
                                  .WithObject(":t", text(iso_time(order)))
                                  .WithObject(":n", number(100))
                                  .WithObject(":p", text("STATUS#paid"))));
    expect(decode_order(view(client.call("UpdateItem", request)).GetObject("Attributes"))
                   .lines.size() == 3,
           "update");
  });
  time("transaction", [&] {
    json_array actions(3);
    for (std::size_t i = 0; i < 3; ++i)
      actions[i] = object("Put", std::move(body().WithObject("Item", encode(some[i]))));
    client.call("TransactWriteItems",
                array("TransactItems", std::move(actions))
                    .WithString("ClientRequestToken", Aws::Utils::UUID::PseudoRandomUUID()));
  });
  if (run.is_on_tracks()) {
    measure_many(client, run, make_tracks(25), "Track", decode_track);
  } else {
    measure_many(client, run, some, "Order", decode_order);
  }
}

}  // namespace

int main(int /*argc*/, char** argv) try {
  const Aws::SDKOptions options;
  Aws::InitAPI(options);
  measure(run_settings(argv));
  Aws::ShutdownAPI(options);
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
