#pragma once

#include <httplib.h>

#include <string>
#include <thread>

#include "transport/faulty_engine.hpp"

namespace monotable::cli {

/// Serves a local engine on loopback through its fault mode, while it lives.
class fault_server {
 public:
  /// It borrows the engine. With a `port` of 0, it takes any that is free. Throws if it cannot.
  fault_server(detail::local_engine& engine, const fault_mode& mode, int port);
  fault_server(const fault_server&) = delete;
  fault_server& operator=(const fault_server&) = delete;
  ~fault_server();

  [[nodiscard]] std::string url() const { return "http://127.0.0.1:" + std::to_string(port_); }

 private:
  void answer(const httplib::Request& asked, httplib::Response& reply);

  detail::faulty_engine engine_;
  httplib::Server server_;
  int port_;
  std::thread thread_;
};

}  // namespace monotable::cli
