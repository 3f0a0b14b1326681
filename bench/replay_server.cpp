// Answers each request with the fixture that its table's name picks, over TLS on loopback. It
// prints its port, and ends when its input does.

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <map>
#include <random>
#include <thread>

#include "tls_http.hpp"

namespace {

using replies = std::map<std::string, std::string, std::less<>>;

/// A long backfill in 8 segments ends after 200 pages, and any other after 8.
std::string_view backfill_reply(std::string_view scenario, std::string_view request) {
  static std::atomic<int> pages = 0;
  if (!request.contains("_20120810.Scan")) return "backfill-other";
  return scenario.starts_with("backfill-long") && pages++ % 200 < 192 ? "backfill-page"
                                                                      : "backfill-last-page";
}

/// One reply in 100 takes 100 ms, and the rest 3.
void wait_with_tail() {
  thread_local std::minstd_rand random(std::random_device{}());
  std::this_thread::sleep_for(std::chrono::milliseconds(random() % 100 == 0 ? 100 : 3));
}

void serve(SSL_CTX* context, int socket, const replies& by_scenario) {
  tls_connection client(context, socket);
  if (SSL_accept(client.get()) != 1) return;
  for (std::string_view request = client.receive(); !request.empty(); request = client.receive()) {
    constexpr std::string_view opening = "\"bench.";
    std::string_view scenario = request.substr(request.find(opening) + opening.size());
    scenario = scenario.substr(0, scenario.find('"'));
    // A scan in 4 segments ends after 500 pages.
    static std::atomic<int> pages = 0;
    if (scenario == "scan" && pages++ % 500 >= 496) scenario = "query-1mb";
    // No table has a schema record. Only a short request can be for that.
    constexpr std::size_t longest_head_request = 1500;
    if (request.size() < longest_head_request && request.contains("$mt#schema#head"))
      scenario = "backfill-other";
    if (scenario == "tail") wait_with_tail();
    if (scenario == "tail" || scenario == "cached" ||
        (scenario == "gather" && request.contains("_20120810.GetItem")))
      scenario = "get";
    const auto reply = scenario.starts_with("backfill")
                           ? by_scenario.find(backfill_reply(scenario, request))
                           : by_scenario.find(scenario);
    if (reply == by_scenario.end()) return;
    if (scenario.ends_with("slow")) std::this_thread::sleep_for(std::chrono::milliseconds(5));
    client.send(reply->second);
  }
}

}  // namespace

int main(int /*argc*/, char** argv) try {
  std::signal(SIGPIPE, SIG_IGN);
  const std::filesystem::path folder = argv[1];
  replies by_scenario;
  for (const auto& file : std::filesystem::directory_iterator(folder)) {
    if (file.path().extension() != ".reply") continue;
    by_scenario[file.path().stem()] =
        "HTTP/1.1 200 OK\r\nServer: Server\r\nDate: Sat, 02 Jan 2027 03:04:05 GMT\r\n"
        "Content-Type: application/x-amz-json-1.0\r\nConnection: keep-alive\r\n"
        "x-amzn-RequestId: 0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789ABCDEF\r\n" +
        read_file(file.path());
  }
  SSL_CTX* context = SSL_CTX_new(TLS_server_method());
  SSL_CTX_use_certificate_file(context, (folder / "server.pem").c_str(), SSL_FILETYPE_PEM);
  SSL_CTX_use_PrivateKey_file(context, (folder / "server.pem").c_str(), SSL_FILETYPE_PEM);

  const int listener = socket(AF_INET, SOCK_STREAM, 0);
  sockaddr_in address = loopback(0);
  socklen_t size = sizeof address;
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  if (listener < 0 || bind(listener, generic, size) != 0 || listen(listener, 1024) != 0 ||
      getsockname(listener, generic, &size) != 0)
    return 1;
  std::cout << ntohs(address.sin_port) << '\n' << std::flush;

  std::thread([] {
    std::cin.get();
    std::_Exit(0);
  }).detach();
  for (;;)
    std::thread(serve, context, accept(listener, nullptr, nullptr), std::cref(by_scenario))
        .detach();
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
