#include "monotable/call_report.hpp"

#include <array>
#include <mutex>
#include <ostream>
#include <utility>

#include "value/per_process.hpp"
#include "value/text.hpp"
#include "wire/json_writer.hpp"

namespace monotable {
namespace {

/// All hooks share one mutex, since several of them may write to the same stream.
struct report_mutex : std::mutex {};

void write_line(std::ostream& out, const std::string& line) {
  const std::scoped_lock lock(detail::process_wide<report_mutex>());
  out << line + '\n' << std::flush;
}

std::string milliseconds_of(const call_report& call) {
  return (decimal(call.latency.count()) * decimal("0.001")).to_string();
}

}  // namespace

call_hook request_logger(std::ostream& out) {
  return [&out](const call_report& call) {
    std::string line = detail::concat("monotable operation=", call.operation);
    const auto add = [&line](std::string_view name, std::string_view text) {
      if (!text.empty()) line += detail::concat(" ", name, "=", text);
    };
    if (!call.label.empty()) add("label", detail::json_writer().text(call.label).take());
    add("entity", call.entity);
    add("index", call.index);
    // An error's cause can quote a key, so only its code is logged.
    add("result", call.failure != nullptr ? to_string(call.failure->code()) : "ok");
    add("ms", milliseconds_of(call));
    add("requests", std::to_string(call.used.requests));
    add("retries", std::to_string(call.used.retries));
    add("read_units", decimal(call.used.read_units).to_string());
    add("write_units", decimal(call.used.write_units).to_string());
    add("items_read", std::to_string(call.used.items_read));
    add("items_returned", std::to_string(call.used.items_returned));
    if (call.failure != nullptr) add("request_id", call.failure->request_id());
    write_line(out, line);
  };
}

call_hook embedded_metrics(std::ostream& out, std::string metric_namespace) {
  return [&out, metric_namespace = std::move(metric_namespace)](const call_report& call) {
    const auto metrics = std::to_array<std::pair<std::string_view, std::string>>({
        {"Latency", milliseconds_of(call)},
        {"Requests", std::to_string(call.used.requests)},
        {"Retries", std::to_string(call.used.retries)},
        {"ReadUnits", decimal(call.used.read_units).to_string()},
        {"WriteUnits", decimal(call.used.write_units).to_string()},
        {"ItemsRead", std::to_string(call.used.items_read)},
        {"ItemsReturned", std::to_string(call.used.items_returned)},
        {"Errors", call.failure != nullptr ? "1" : "0"},
    });
    detail::json_writer json;
    json.open_object()
        .key("_aws")
        .open_object()
        .key("Timestamp")
        .raw(std::to_string(now().time_since_epoch().count()));
    json.key("CloudWatchMetrics")
        .open_array()
        .open_object()
        .key("Namespace")
        .text(metric_namespace);
    json.raw(R"("Dimensions":[["Entity","Operation"]])").key("Metrics").open_array();
    for (const auto& metric : metrics) {
      json.open_object()
          .key("Name")
          .text(metric.first)
          .key("Unit")
          .text(metric.first == "Latency" ? "Milliseconds" : "Count")
          .close_object();
    }
    json.close_array().close_object().close_array().close_object();
    // CloudWatch drops a metric that has an empty dimension.
    json.key("Entity")
        .text(call.entity.empty() ? "none" : call.entity)
        .key("Operation")
        .text(call.operation);
    if (!call.index.empty()) json.key("Index").text(call.index);
    if (call.failure != nullptr) json.key("ErrorCode").text(to_string(call.failure->code()));
    for (const auto& [name, number] : metrics) json.key(name).raw(number);
    write_line(out, json.close_object().take());
  };
}

}  // namespace monotable
