#include "studio/server.hpp"

#include <httplib.h>

#include <mutex>
#include <thread>

#include "embedded/studio.hpp"
#include "schema/keyring.hpp"
#include "studio/browser.hpp"
#include "toolkit/design/report/report.hpp"
#include "value/attempt.hpp"
#include "value/crypto.hpp"

namespace monotable::studio {
namespace {

using namespace toolkit;

constexpr const char* loopback = "127.0.0.1";

struct snapshot {
  std::string version;
  design::design_review review;
};

class studio_server {
 public:
  studio_server(const server_options& options, const std::stop_token& stop)
      : options_(options), stop_(stop) {
    latest_ = read_snapshot();
    server_.set_default_headers({{"Cache-Control", "no-store"},
                                 {"Referrer-Policy", "no-referrer"},
                                 {"X-Content-Type-Options", "nosniff"},
                                 {"X-Frame-Options", "DENY"},
                                 {"Cross-Origin-Resource-Policy", "same-origin"}});
    // The default lets another program listen on the same port.
    server_.set_socket_options([](socket_t socket) {
      const int yes = 1;
      setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
    });
    server_.set_tcp_nodelay(true).set_keep_alive_timeout(1).set_payload_max_length(0);
    server_.set_pre_routing_handler(
        [this](const httplib::Request& asked, httplib::Response& reply) {
          // The page's sample items need keys, and its reads have their client's own.
          const keyring_scope keys(&stand_in_keyring());
          if (admits(asked, reply)) answer(asked, reply);
          return httplib::Server::HandlerResponse::Handled;
        });
  }

  void run() {
    port_ = options_.port == 0 ? server_.bind_to_any_port(loopback) : options_.port;
    if (port_ < 0 || (options_.port != 0 && !server_.bind_to_port(loopback, port_))) {
      fail(errc::invalid_configuration,
           concat("cannot listen on port ", std::to_string(options_.port),
                  "; `monotable studio` with no --port takes any that is free"));
    }
    // Stopping does nothing to a server that has not started yet.
    const std::jthread stopper([this](const std::stop_token& done) {
      while (!done.stop_requested()) {
        if (stop_.stop_requested() && server_.is_running()) {
          server_.stop();
          return;
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
      }
    });
    options_.announce(concat("http://", loopback, ":", std::to_string(port_), "/?token=", token_));
    server_.listen_after_bind();
  }

 private:
  [[nodiscard]] std::shared_ptr<const snapshot> read_snapshot() const {
    const std::string text = read_schema_text(options_.schema_path);
    const std::string version = to_hex(sha256(text));
    if (latest_ && latest_->version == version) return latest_;
    return std::make_shared<snapshot>(
        snapshot{version, design::review_text(text, options_.schema_path)});
  }

  /// An editor may take the file away for a moment as it saves, and then the last one stands.
  std::shared_ptr<const snapshot> current() {
    const std::scoped_lock lock(mutex_);
    latest_ = attempt([this] { return read_snapshot(); }).value_or(latest_);
    return latest_;
  }

  /// The Host check stops a page whose name has been rebound to loopback.
  bool admits(const httplib::Request& asked, httplib::Response& reply) const {
    const std::string host = asked.get_header_value("Host");
    const std::string port = ":" + std::to_string(port_);
    const std::string token = asked.path == "/" ? "Bearer " + asked.get_param_value("token")
                                                : asked.get_header_value("Authorization");
    const auto refuse = [&reply](int status, const char* reason) {
      reply.status = status;
      reply.set_content(reason, "text/plain");
      return false;
    };
    if ((host != loopback + port && host != "localhost" + port) ||
        (asked.has_header("Origin") && asked.get_header_value("Origin") != "http://" + host))
      return refuse(403, "The studio answers only its own page.\n");
    // Comparing digests takes a time that says nothing about the token.
    if (sha256(token).bytes != sha256("Bearer " + token_).bytes)
      return refuse(401,
                    "Open the whole address that `monotable studio` printed, with its token.\n");
    if (asked.method != "GET") return refuse(405, "The studio is read-only.\n");
    if (asked.path != "/" && asked.path != "/version" && asked.path != "/read")
      return refuse(404, "There is no such page.\n");
    return true;
  }

  std::string read_page(const snapshot& now, const form_values& form) {
    const schema_file& schema = now.review.loaded();
    std::unique_lock lock(mutex_);
    const std::shared_ptr<runtime> client = options_.connect(schema);
    lock.unlock();
    return browse(*client, schema, form, stop_);
  }

  void answer(const httplib::Request& asked, httplib::Response& reply) {
    const std::shared_ptr<const snapshot> now = current();
    reply.status = 200;
    if (asked.path == "/") {
      const std::string browser = browser_html(now->review, now->version);
      reply.set_content(html_report(now->review, options_.prices,
                                    {"Data", browser, embedded::studio_css, embedded::studio_js}),
                        "text/html; charset=utf-8");
      return;
    }
    const auto json = attempt([&] {
      return asked.path == "/read" ? read_page(*now, asked.params)
                                   : concat(R"({"version":")", now->version, R"("})");
    });
    reply.set_content(
        json ? *json : concat(R"({"error":)", json_string(printable(json.error().message())), "}"),
        "application/json; charset=utf-8");
  }

  const server_options& options_;
  const std::stop_token& stop_;
  const std::string token_ = to_hex(random_bytes(16));
  std::mutex mutex_;
  std::shared_ptr<const snapshot> latest_;
  httplib::Server server_;
  int port_ = 0;
};

}  // namespace

void serve(const server_options& options, const std::stop_token& stop) {
  studio_server(options, stop).run();
}

}  // namespace monotable::studio
