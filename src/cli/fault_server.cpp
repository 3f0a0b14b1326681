#include "cli/fault_server.hpp"

#include "monotable/detail/value/failure.hpp"
#include "value/text.hpp"

namespace monotable::cli {

fault_server::fault_server(detail::local_engine& engine, const fault_mode& mode, int port)
    : engine_(engine, mode, now), port_(port) {
  // Each kept connection holds a thread, and a client opens many.
  constexpr std::size_t threads = 300;
  server_.new_task_queue = [] { return new httplib::ThreadPool(threads); };
  // The default lets another program listen on the same port.
  server_.set_socket_options([](socket_t socket) {
    const int yes = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  });
  server_.set_tcp_nodelay(true).set_keep_alive_timeout(1);
  server_.Post("/", [this](const httplib::Request& asked, httplib::Response& reply) {
    answer(asked, reply);
  });
  if (port == 0) port_ = server_.bind_to_any_port("127.0.0.1");
  if (port_ < 0 || (port != 0 && !server_.bind_to_port("127.0.0.1", port)))
    detail::fail(errc::engine_unavailable,
                 detail::concat("cannot listen on port ", std::to_string(port)));
  thread_ = std::thread([this] { server_.listen_after_bind(); });
  // Stopping does nothing to a server that has not started yet.
  while (!server_.is_running()) std::this_thread::yield();
}

fault_server::~fault_server() {
  server_.stop();
  thread_.join();
}

void fault_server::answer(const httplib::Request& asked, httplib::Response& reply) {
  constexpr const char* content_type = "application/x-amz-json-1.0";
  const detail::engine_reply answered =
      engine_.answer(asked.get_header_value("x-amz-target"), asked.body);
  if (answered.is_lost()) {
    // This breaks the connection before the body that it has announced.
    reply.set_content_provider(2, content_type,
                               [](std::size_t, std::size_t, httplib::DataSink&) { return false; });
    return;
  }
  reply.status = answered.status;
  reply.set_content(answered.body, content_type);
}

}  // namespace monotable::cli
