#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>

#include "monotable/transport/options.hpp"
#include "operation/session.hpp"
#include "transport/credential_cache.hpp"
#include "transport/endpoint.hpp"
#include "transport/http_handle.hpp"

namespace monotable::detail {

/// A client's settings, resolved, and the little state that all its calls share.
struct service_access {
  /// Throws for settings that cannot work.
  service_access(client_options chosen, const aws_settings& settings, bool is_local);

  [[nodiscard]] timestamp item_time() const { return options.clock ? options.clock() : now(); }

  client_options options;
  endpoints where;
  http_settings http;
  operation_settings operations;
  mutable credential_cache identity;
  /// How far the server's clock is ahead of ours.
  mutable std::atomic<std::chrono::milliseconds> clock_skew{};
};

}  // namespace monotable::detail
