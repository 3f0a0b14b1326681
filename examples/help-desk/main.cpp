// A REST service for many tenants, on the local engine. It prints its address, and logs each call.
//
//     monotable keyring new keys.json
//     MONOTABLE_KEYRING=keys.json help_desk desk.db

#include <asio/co_spawn.hpp>
#include <asio/detached.hpp>
#include <asio/io_context.hpp>
#include <iostream>

#include "help_desk.hpp"
#include "service.hpp"

int main(int argc, char** argv) try {
  const monotable::client db =
      monotable::client::local(argc > 1 ? argv[1] : "",
                               {.on_call = monotable::request_logger(std::cerr)})
          .value();
  db.run(monotable::create_table(help_desk::schema)).value();

  asio::io_context context;
  asio::ip::tcp::acceptor acceptor(context, {asio::ip::address_v4::loopback(), 0});
  std::cout << "http://" << acceptor.local_endpoint() << '\n' << std::flush;
  const auto handle = [db](help_desk::request asked) {
    return help_desk::handle_request(db, std::move(asked));
  };
  asio::co_spawn(context, help_desk::serve(std::move(acceptor), handle), asio::detached);
  context.run();
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
