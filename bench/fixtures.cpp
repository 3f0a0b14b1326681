// Writes the server's certificate, each scenario's reply, and the request that the floor sends.

#include <format>
#include <fstream>
#include <iostream>

#include "many.hpp"
#include "support/certificate.hpp"
#include "value/compression.hpp"
#include "wire/json_document.hpp"

namespace {

std::string item_of(const mt::command auto& put) {
  return mt::detail::json_document(mt::show(put).value().body)["Item"].to_json();
}

/// The items as the elements of a JSON array.
template <const auto& Entity>
std::string items_of(const auto& values) {
  std::string items;
  for (const auto& one : values)
    items += (items.empty() ? "" : ",") + item_of(mt::put<Entity>(one));
  return items;
}

std::string page_of(const std::string& items, int count) {
  return std::format(R"({{"Count":{0},"Items":[{1}],"ScannedCount":{0}}})", count, items);
}

std::string page_of(int count) { return page_of(items_of<orders>(make_orders(count)), count); }

std::string batch_of(std::string_view scenario, const std::string& items) {
  return std::format(R"({{"Responses":{{"bench.{}":[{}]}},"UnprocessedKeys":{{}}}})", scenario,
                     items);
}

}  // namespace

int main(int /*argc*/, char** argv) try {
  const std::string folder = std::string(argv[1]) + "/";
  write_loopback_certificate(folder + "server.pem");
  const auto save = [&folder](const std::string& scenario, const auto& command,
                              const std::string& reply) {
    std::ofstream(folder + scenario + ".request")
        << mt::show(command.parameter("TableName", "\"bench." + scenario + "\"")).value().body;
    std::ofstream(folder + scenario + ".reply")
        << "x-amz-crc32: " << mt::detail::crc32(reply) << "\r\nContent-Length: " << reply.size()
        << "\r\n\r\n"
        << reply;
  };
  const Order order = make_order({}, 0);
  const auto get = mt::get<orders>(order.customer_id, order.order_id);
  for (const std::string shape : {"", "-300kb", "-unicode", "-escaped", "-wide"}) {
    const auto put = mt::put<orders>(make_order(shape, 0));
    save("get" + shape, get, R"({"Item":)" + item_of(put) + "}");
    save("put" + shape, put, "{}");
  }
  const std::string customer = item_of(mt::put<customers>({order.customer_id, "Ann"}));
  save("tiny", get, R"({"Item":)" + customer + "}");
  save("update", mark_paid(order), R"({"Attributes":)" + item_of(mt::put<orders>(order)) + "}");
  const auto query = mt::query<orders>(order.customer_id);
  save("query-100", query, page_of(100));
  save("query-1mb", query, page_of(2000));
  save("scan", query,
       R"({"LastEvaluatedKey":{"pk":{"S":"a"},"sk":{"S":"b"}},)" + page_of(2000).substr(1));
  save("collection", query, page_of(items_of<orders>(make_orders(20)) + "," + customer, 21));
  save("transaction", put_three(make_orders(3)), "{}");
  for (const char* scenario : {"batch", "bulk-slow"})
    save(scenario, mt::put_all<orders>(make_orders(25)), R"({"UnprocessedItems":{}})");
  save("read", mt::get_all<orders>(keys_of(make_orders(25))),
       batch_of("read", items_of<orders>(make_orders(25))));
  save("gather", get, batch_of("gather", items_of<orders>(make_orders(100))));
  save("query-track", query, page_of(items_of<tracks>(make_tracks(100)), 100));
  save("batch-track", mt::put_all<tracks>(make_tracks(25)), R"({"UnprocessedItems":{}})");
  save("read-track", mt::get_all<tracks>(keys_of(make_tracks(25))),
       batch_of("read-track", items_of<tracks>(make_tracks(25))));
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
