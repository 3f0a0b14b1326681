// Writes the server's certificate, each scenario's reply, and the request that the floor sends.

#include <fstream>
#include <iostream>

#include "entities.hpp"
#include "support/certificate.hpp"
#include "value/compression.hpp"
#include "wire/json_document.hpp"

namespace {

std::string item_of(const mt::command auto& put) {
  return mt::detail::json_document(mt::show(put).value().body)["Item"].to_json();
}

std::string page_of(int count, const std::string& last = {}) {
  std::string items;
  for (const Order& order : make_orders(count))
    items += (items.empty() ? "" : ",") + item_of(mt::put<orders>(order));
  const std::string size = std::to_string(count + (last.empty() ? 0 : 1));
  return R"({"Count":)" + size + R"(,"Items":[)" + items + (last.empty() ? "" : ",") + last +
         R"(],"ScannedCount":)" + size + "}";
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
  save("collection", query, page_of(20, customer));
  save("transaction", put_three(make_orders(3)), "{}");
  for (const char* scenario : {"batch", "bulk-slow"})
    save(scenario, mt::put_all<orders>(make_orders(25)), R"({"UnprocessedItems":{}})");
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
