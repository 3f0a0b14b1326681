#pragma once

// The client with its types erased.

#include <exception>
#include <memory>
#include <optional>
#include <string>

#include "monotable/detail/operation/command_ref.hpp"
#include "monotable/options.hpp"
#include "monotable/request.hpp"

namespace monotable::detail {

/// An asynchronous call, which owns its command and its result.
class async_job {
 public:
  async_job() = default;
  async_job(const async_job&) = delete;
  async_job& operator=(const async_job&) = delete;
  virtual ~async_job() = default;

  [[nodiscard]] virtual command_ref command() const = 0;
  virtual result_sink& sink() = 0;
  /// Called exactly once, on the client's own thread.
  virtual void complete(std::optional<error> failure) noexcept = 0;
};

/// A read that goes on only when asked to. Destroying it abandons the rest.
class lazy_read {
 public:
  lazy_read() = default;
  lazy_read(const lazy_read&) = delete;
  lazy_read& operator=(const lazy_read&) = delete;
  virtual ~lazy_read() = default;

  /// Gives the sink the next page, which may be empty. False at the end; throws on failure.
  virtual bool advance() = 0;
};

class runtime;

result<std::shared_ptr<runtime>> connect(const client_options& options);
/// `bundled_engine` is where the build put dynoxide, if it did.
result<std::shared_ptr<runtime>> start_local(const std::string& file, client_options options,
                                             const char* bundled_engine);

std::shared_ptr<runtime> for_tenant(std::shared_ptr<runtime> client, std::string tenant);
void fail_next(const runtime& client, planned_failure failure);

std::optional<error> run(runtime& client, command_ref command, result_sink& sink,
                         const call_options& options);
void run_async(runtime& client, std::unique_ptr<async_job> job, const call_options& options);
std::unique_ptr<lazy_read> run_lazily(std::shared_ptr<runtime> client, command_ref command,
                                      result_sink& sink, const call_options& options);

/// With no client, tables have their declared names.
result<request> show(const runtime* client, command_ref command);
std::string endpoint_of(const runtime& client);
/// The time by the clock that the client judges expiry by.
timestamp time_of(const runtime& client);
/// The client whose connections this one uses, which is itself unless it is a tenant's.
const runtime& root_of(const runtime& client);
/// Whether this is the thread that runs the client's asynchronous calls.
bool is_own_thread_of(const runtime* client);

}  // namespace monotable::detail
