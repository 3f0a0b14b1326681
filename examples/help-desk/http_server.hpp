#pragma once

#include <asio/awaitable.hpp>
#include <asio/ip/tcp.hpp>
#include <functional>
#include <map>
#include <string>

namespace help_desk {

struct request {
  std::string method, path;
  /// By their names in lower case.
  std::map<std::string, std::string> headers{};
  std::string body{};
};

struct response {
  int status;
  /// JSON, or empty.
  std::string body{};
};

using handler = std::function<asio::awaitable<response>(request)>;

/// Answers one request on each connection, for ever.
asio::awaitable<void> serve(asio::ip::tcp::acceptor acceptor, handler handle);

}  // namespace help_desk
