#pragma once

// The client, which sends commands to DynamoDB or to a local engine.

#include <memory>
#include <string>
#include <utility>

#include "monotable/command.hpp"
#include "monotable/item_range.hpp"
#include "monotable/pending.hpp"

// The CMake package defines this as the place of the engine that it brought.
#ifndef MONOTABLE_ENGINE_PATH
#define MONOTABLE_ENGINE_PATH ""
#endif

namespace monotable {

/// Runs commands, and holds the connections, credentials and settings that they need. Make one and
/// share it.
///
/// Cost: a copy is cheap, and shares everything with the original.
///
/// Lifetime: destroying the last copy cancels the asynchronous calls that are under way, and
/// completes each of them. That is safe from a handler too. A local engine stops with its last
/// user.
///
/// Threads: any number of threads may use one client at once. All of its asynchronous calls run on
/// one thread of its own. After a `fork` both processes can use it: the child makes its own
/// connections, and the calls that were under way stay with the parent.
class client {
 public:
  /// Makes a client for DynamoDB, or for any compatible server. It sends nothing yet, so a wrong
  /// address or refused credentials show only in the first call.
  ///
  /// Errors: it gives `invalid_configuration` if the options, the environment or the profile cannot
  /// work.
  static result<client> connect(const client_options& options = {}) {
    return from(detail::connect(options));
  }

  /// Makes a client for the local engine, a program that stands in for DynamoDB on this machine. It
  /// uses the engine that serves the database in `file`, and starts it if there is none. With no
  /// file, it starts an engine of its own, with a new database in memory. The endpoint and
  /// credentials in `options` are ignored.
  ///
  /// Errors: it gives `engine_unavailable` if the engine is missing or does not start, and
  /// `invalid_configuration` if the options cannot work.
  static result<client> local(const std::string& file = {}, const client_options& options = {}) {
    return from(detail::start_local(file, options, MONOTABLE_ENGINE_PATH));
  }

  /// Returns a client that can read and write only this tenant's items, and can read those of
  /// entities that have no tenant. It shares this client's connections. See docs/guides/tenants.md.
  ///
  /// Errors: its calls give `wrong_tenant` for any other item, for untyped commands, raw parameters
  /// and custom actions, and for `settle` and commands on the table itself. They all give that if
  /// `tenant` is empty, or if this client is already another tenant's.
  ///
  /// Cost: it sends nothing, and is cheap enough to call for each request that a service handles.
  [[nodiscard]] client for_tenant(std::string tenant) const {
    return client(detail::for_tenant(runtime_, std::move(tenant)));
  }

  /// For tests: makes one later call of this client, or of any copy, fail in the chosen way.
  void fail_next(planned_failure failure) const {
    detail::fail_next(*runtime_, std::move(failure));
  }

  /// Runs a command, and blocks until it is done. A request that fails is sent again where that is
  /// safe and may help.
  ///
  /// Errors: any command can give the following codes, which `errc` explains. `invalid_command`,
  /// `invalid_key` and `invalid_value` mean that the command itself is at fault. `table_not_found`,
  /// `throttled`, `access_denied`, `rejected` and `service_failed` come from the server.
  /// `no_credentials`, `invalid_configuration`, `network_failed` and `engine_unavailable` mean that
  /// it could not be asked or did not answer. `deadline_exceeded` and `cancelled` mean that the
  /// call was ended early. A command that reads an entity's items gives `decode_failed` for one
  /// that does not fit its struct.
  ///
  /// An exception from your own code, such as a codec, passes through, except that a
  /// `monotable::exception` becomes the result's error.
  ///
  /// Lifetime: the command is borrowed until the call returns. The result owns its data.
  ///
  /// Threads: the command runs on the calling thread.
  template <command Command>
  [[nodiscard]] result_of<Command> run(const Command& wanted,
                                       const call_options& options = {}) const {
    typename Command::sink_type sink = detail::access::make_sink(wanted);
    return detail::finish(sink, detail::run(*runtime_, &detail::spec_of(wanted), sink, options));
  }

  /// Starts a command and returns at once. `handler` is called exactly once, with the result.
  ///
  /// Errors: the codes are those of `run`. A `std::exception` that `run` would let through becomes
  /// `invalid_command`, as there is no caller to throw to. A handler that cannot take the command's
  /// result does not compile.
  ///
  /// Lifetime: the call keeps the command and the handler. Whatever they borrow, and any `usage` in
  /// `options`, must last until the handler is called.
  ///
  /// Threads: the command and the handler run on the client's own thread. The handler must not
  /// throw, and should not block, since that holds up all the other asynchronous calls.
  template <command Command, class Handler>
  void run_async(Command wanted, Handler handler, const call_options& options = {}) const {
    static_assert(std::is_invocable_v<Handler, result_of<Command>>,
                  "monotable: the handler must take the command's result");
    detail::run_async(
        *runtime_,
        std::make_unique<detail::job_for<Command, Handler>>(std::move(wanted), std::move(handler)),
        options);
  }

  /// Starts a command as `run_async` does, and returns an object from which to take the result, by
  /// `co_await` or a later `get`.
  template <command Command>
  pending<result_of<Command>> start(Command wanted, const call_options& options = {}) const {
    auto shared = std::make_shared<typename pending<result_of<Command>>::state>(*runtime_);
    run_async(
        std::move(wanted),
        [shared](result_of<Command> outcome) {
          shared->outcome.emplace(std::move(outcome));
          shared->done.signal();
        },
        options);
    return pending<result_of<Command>>(std::move(shared));
  }

  /// Returns the items of a query, scan or `get_all` as a range that fetches them as they are
  /// needed. No read budget applies, and a timeout in `options` covers the whole life of the range.
  ///
  /// Errors: failures are thrown while iterating. A query that uses `before` fails with
  /// `invalid_command`, because a range only goes forward.
  ///
  /// Cost: nothing is sent until the first item is needed.
  ///
  /// Lifetime: the range keeps the command, and keeps the client alive. Any `usage` in `options`
  /// must outlive the range.
  template <command Command>
  [[nodiscard]] item_range<Command> items(Command read, const call_options& options = {}) const {
    return {runtime_, std::move(read), options};
  }

  /// Returns the first request that `run` would send, and sends nothing. It is the same as
  /// `monotable::show`, but uses this client's table names, options and clock.
  result<request> show(const command auto& shown) const {
    return detail::show(runtime_.get(), &detail::spec_of(shown));
  }

  /// Returns the server's URL, for pointing other tools at a local engine.
  [[nodiscard]] std::string endpoint() const { return detail::endpoint_of(*runtime_); }

 private:
  explicit client(std::shared_ptr<detail::runtime> shared) : runtime_(std::move(shared)) {}
  static result<client> from(result<std::shared_ptr<detail::runtime>> started);

  std::shared_ptr<detail::runtime> runtime_;
};

}  // namespace monotable
