#pragma once

#include <aws/core/Aws.h>
#include <aws/core/client/ClientConfiguration.h>
#include <aws/core/utils/DateTime.h>

#include "../workload.hpp"

inline Aws::Client::ClientConfiguration configuration_for(const run_settings& run) {
  Aws::Client::ClientConfiguration configuration;
  configuration.endpointOverride = run.url;
  configuration.disableExpectHeader = true;
  configuration.caFile = run.fixtures + "/bundle.pem";
  return configuration;
}

inline std::string iso_time(const Order& order) {
  const Aws::Utils::DateTime time(order.placed_at.time_since_epoch().count());
  return time.ToGmtString("%Y-%m-%dT%H:%M:%S.") +
         std::to_string(1000 + (time.Millis() % 1000)).substr(1) + "Z";
}

inline auto parse_time(const std::string& text) {
  const Aws::Utils::DateTime time(text, Aws::Utils::DateFormat::ISO_8601);
  return decltype(Order::placed_at)(std::chrono::milliseconds(time.Millis()));
}
