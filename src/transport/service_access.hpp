#pragma once

#include <chrono>
#include <memory>

#include "monotable/options.hpp"
#include "operation/session.hpp"
#include "transport/credential_cache.hpp"
#include "transport/endpoint.hpp"
#include "transport/failure_plan.hpp"
#include "transport/faulty_engine.hpp"
#include "transport/http_handle.hpp"
#include "transport/local_engine.hpp"
#include "transport/server_clock.hpp"

namespace monotable::detail {

/// A client's settings, resolved. A forked child goes on using them.
struct client_setup {
  /// `local` is null for any server but the local engine. Throws for settings that cannot work.
  client_setup(client_options chosen, const aws_settings& settings,
               std::shared_ptr<local_engine> local);

  client_options options;
  std::shared_ptr<local_engine> engine;
  endpoints where;
  http_settings http;
  int max_attempts;
  std::shared_ptr<server_clock> clock = std::make_shared<server_clock>();
  credential_source source_of_credentials;
  std::optional<keyring_file> stored_keys;
};

/// The settings, and the little state that all of a client's calls in one process share.
struct service_access : client_setup {
  explicit service_access(const client_setup& setup);

  /// The time that is written into items, and that expiry is judged by.
  [[nodiscard]] timestamp item_time() const {
    return options.clock ? options.clock() : clock->now();
  }
  /// The correction that is part of `item_time`. A user's own clock has none.
  [[nodiscard]] std::chrono::milliseconds item_time_correction() const {
    return options.clock ? std::chrono::milliseconds() : clock->correction();
  }
  /// A user's own clock is taken at its word, and the local engine goes by the system's.
  [[nodiscard]] bool is_item_time_checked() const {
    return options.clock || engine || clock->is_checked();
  }

  operation_settings operations;
  mutable credential_cache identity;
  /// Null unless the options have a fault mode.
  std::unique_ptr<faulty_engine> faults;
  mutable failure_plan planned_failures;
};

}  // namespace monotable::detail
