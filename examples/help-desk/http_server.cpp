#include "http_server.hpp"

#include <http_parser.h>

#include <asio/co_spawn.hpp>
#include <asio/detached.hpp>
#include <asio/use_awaitable.hpp>
#include <asio/write.hpp>
#include <format>

namespace help_desk {
namespace {

constexpr std::size_t largest_request = std::size_t{1024} * 1024;

/// The parser hands over each part of a request in any number of pieces.
struct request_reader {
  request read;
  std::string header_name;
  bool is_in_value = false;
  bool is_whole = false;

  static request_reader& of(http_parser* parser) {
    return *static_cast<request_reader*>(parser->data);
  }

  static http_parser_settings settings() {
    http_parser_settings made{};
    made.on_url = [](http_parser* parser, const char* text, std::size_t size) {
      of(parser).read.path.append(text, size);
      return 0;
    };
    made.on_header_field = [](http_parser* parser, const char* text, std::size_t size) {
      request_reader& reader = of(parser);
      if (std::exchange(reader.is_in_value, false)) reader.header_name.clear();
      for (const char c : std::string_view(text, size))
        reader.header_name += static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
      return 0;
    };
    made.on_header_value = [](http_parser* parser, const char* text, std::size_t size) {
      of(parser).is_in_value = true;
      of(parser).read.headers[of(parser).header_name].append(text, size);
      return 0;
    };
    made.on_body = [](http_parser* parser, const char* text, std::size_t size) {
      of(parser).read.body.append(text, size);
      return 0;
    };
    made.on_message_complete = [](http_parser* parser) {
      of(parser).read.method = http_method_str(static_cast<http_method>(parser->method));
      of(parser).is_whole = true;
      return 1;  // This stops the parser.
    };
    return made;
  }
};

asio::awaitable<void> answer(asio::ip::tcp::socket socket, handler handle) {
  request_reader reader;
  http_parser parser{};
  http_parser_init(&parser, HTTP_REQUEST);
  parser.data = &reader;
  const http_parser_settings settings = request_reader::settings();
  std::array<char, 4096> buffer{};
  for (std::size_t total = 0; parser.http_errno == HPE_OK && total < largest_request;) {
    const std::size_t size =
        co_await socket.async_read_some(asio::buffer(buffer), asio::use_awaitable);
    http_parser_execute(&parser, &settings, buffer.data(), size);
    total += size;
  }
  response reply{400};
  if (reader.is_whole) reply = co_await handle(std::move(reader.read));
  const std::string text = std::format(
      "HTTP/1.1 {} {}\r\nContent-Type: application/json\r\nContent-Length: {}\r\nConnection: "
      "close\r\n\r\n{}",
      reply.status, http_status_str(static_cast<http_status>(reply.status)), reply.body.size(),
      reply.body);
  co_await asio::async_write(socket, asio::buffer(text), asio::use_awaitable);
}

}  // namespace

asio::awaitable<void> serve(asio::ip::tcp::acceptor acceptor, handler handle) {
  for (;;) {
    asio::ip::tcp::socket socket = co_await acceptor.async_accept(asio::use_awaitable);
    asio::co_spawn(acceptor.get_executor(), answer(std::move(socket), handle), asio::detached);
  }
}

}  // namespace help_desk
