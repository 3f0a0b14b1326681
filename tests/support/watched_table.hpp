#pragma once

#include "support/raw_server.hpp"
#include "support/shop.hpp"

/// The shop's table on the real engine, behind a server that lists requests and can change answers.
struct watched_shop : on_table<shop> {
  /// A client that goes through the server, and has read the schema record.
  mt::client watched(mt::client_options chosen) {
    chosen.table_names = options().table_names;
    chosen.clock = options().clock;
    const mt::client made = server.client(chosen);
    made.run(mt::erase<lines>("nobody", "none", 0)).value();
    return made;
  }

  [[nodiscard]] std::size_t count_of(std::string_view operation) const {
    return std::ranges::count(server.requests(), operation, &http_request::operation);
  }

  /// It is called once the engine has answered, on any thread. Set it while nothing is in flight.
  std::function<void(const http_request&, http_answer&)> meddle = [](auto&, auto&) {};
  raw_server server{[this](const http_request& request) {
    const auto [status, body] = forward(db().endpoint(), request);
    http_answer passed = answer(body, status);
    meddle(request, passed);
    return passed;
  }};
};
