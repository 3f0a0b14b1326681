// The least that any client could spend: prebuilt bytes on a TLS socket, and a reply left unread.

#include <iostream>

#include "tls_http.hpp"
#include "workload.hpp"

int main(int /*argc*/, char** argv) try {
  const run_settings run(argv);
  const std::string body = read_file(run.fixtures + "/" + run.scenario + ".request");
  const std::string request = "POST / HTTP/1.1\r\nAuthorization: " + std::string(300, 'x') +
                              "\r\nContent-Length: " + std::to_string(body.size()) + "\r\n\r\n" +
                              body;

  const int connection = socket(AF_INET, SOCK_STREAM, 0);
  const sockaddr_in address = loopback(std::stoi(run.url.substr(run.url.rfind(':') + 1)));
  expect(connection >= 0 &&
             connect(connection, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0,
         "connect");
  tls_connection server(SSL_CTX_new(TLS_client_method()), connection);
  expect(SSL_connect(server.get()) == 1, "handshake");
  report_each(run.count, [&] {
    server.send(request);
    expect(!server.receive().empty(), "reply");
  });
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
