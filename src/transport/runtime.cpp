#include "monotable/detail/transport/runtime.hpp"

#include <mutex>
#include <utility>
#include <vector>

#include "operation/operation.hpp"
#include "transport/async_runner.hpp"
#include "transport/call.hpp"
#include "transport/local_engine.hpp"
#include "value/attempt.hpp"
#include "value/per_process.hpp"

namespace monotable::detail {

/// All of a client that only one process can use: its connections, threads and locks.
class connections {
 public:
  explicit connections(const client_setup& setup)
      : service_(std::make_shared<service_access>(setup)) {}

  /// An event loop, with its connections, lent to one blocking call.
  class borrowed_loop {
   public:
    explicit borrowed_loop(connections& owner) : owner_(owner) {
      const std::scoped_lock lock(owner.mutex_);
      if (owner.idle_loops_.empty())
        owner.idle_loops_.push_back(std::make_unique<event_loop>(*owner.service_));
      loop_ = std::move(owner.idle_loops_.back());
      owner.idle_loops_.pop_back();
    }
    borrowed_loop(const borrowed_loop&) = delete;
    borrowed_loop& operator=(const borrowed_loop&) = delete;
    ~borrowed_loop() {
      if (loop_->is_inherited()) {
        leave_to_parent(loop_);
        return;
      }
      const std::scoped_lock lock(owner_.mutex_);
      owner_.idle_loops_.push_back(std::move(loop_));
    }

    [[nodiscard]] event_loop& get() const { return *loop_; }
    [[nodiscard]] const service_access& service() const { return *owner_.service_; }

   private:
    connections& owner_;
    std::unique_ptr<event_loop> loop_;
  };

  [[nodiscard]] const service_access& service() const { return *service_; }

  async_runner& async(const runtime& client) {
    const std::scoped_lock lock(mutex_);
    if (!async_) async_ = std::make_unique<async_runner>(client, service_);
    return *async_;
  }

 private:
  std::shared_ptr<const service_access> service_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<event_loop>> idle_loops_;
  std::unique_ptr<async_runner> async_;
};

class runtime {
 public:
  explicit runtime(client_setup setup) : setup_(std::move(setup)) {}
  runtime(std::shared_ptr<runtime> root, std::string name)
      : root_(std::move(root)), tenant_(std::move(name)) {}
  runtime(const runtime&) = delete;
  runtime& operator=(const runtime&) = delete;
  ~runtime() = default;

  [[nodiscard]] const runtime& root() const { return root_ ? root_->root() : *this; }
  [[nodiscard]] const std::optional<std::string>& tenant() const { return tenant_; }
  [[nodiscard]] const client_setup& setup() const { return root().setup_.value(); }
  /// Those of the calling process.
  [[nodiscard]] connections& here() const { return root().connections_.get(setup()); }

 private:
  // A tenant's client has only these two.
  std::shared_ptr<runtime> root_;
  std::optional<std::string> tenant_;
  // It comes first, so that a local engine stops after every connection to it has closed.
  std::optional<client_setup> setup_;
  mutable per_process<connections> connections_;
};

namespace {

class paged_call final : public lazy_read {
 public:
  paged_call(std::shared_ptr<runtime> client, command_ref command, result_sink& sink,
             const call_options& options)
      : client_(std::move(client)),
        loop_(client_->here()),
        call_(loop_.service(), loop_.get(), command, sink, options, client_->tenant()) {}
  paged_call(const paged_call&) = delete;
  paged_call& operator=(const paged_call&) = delete;
  ~paged_call() override {
    if (call_.is_unfinished() && !loop_.get().is_inherited()) call_.conclude();
  }

  bool advance() override {
    if (failure_) fail(*failure_);
    if (call_.is_done()) return false;
    if (call_.is_paused()) {
      call_.resume();
    } else {
      call_.begin(true);
    }
    while (!call_.is_done() && !call_.is_paused()) loop_.get().turn();
    call_.report_usage();
    if (call_.is_paused()) return true;
    // Stays set if the user's own code throws, so that the range never seems to have ended.
    failure_.emplace(errc::invalid_command, "the read has already failed");
    failure_ = call_.conclude();
    if (failure_) fail(*failure_);
    return false;
  }

 private:
  std::shared_ptr<runtime> client_;
  connections::borrowed_loop loop_;
  call call_;
  std::optional<error> failure_;
};

}  // namespace

result<std::shared_ptr<runtime>> connect(const client_options& options) {
  return attempt([&] {
    return std::make_shared<runtime>(client_setup(options, aws_settings(options.profile), nullptr));
  });
}

result<std::shared_ptr<runtime>> start_local(const std::string& file, client_options options,
                                             const char* bundled_engine) {
  return attempt([&] {
    auto engine =
        std::make_shared<local_engine>(local_engine::choice{file, options.engine, bundled_engine});
    options.endpoint = engine->url();
    options.credentials = [] { return credentials{"local", "local"}; };
    return std::make_shared<runtime>(client_setup(options, aws_settings(), std::move(engine)));
  });
}

std::shared_ptr<runtime> for_tenant(std::shared_ptr<runtime> client, std::string tenant) {
  // No item has an empty tenant, so that client can do nothing.
  if (client->tenant() && client->tenant() != tenant) tenant.clear();
  return std::make_shared<runtime>(std::move(client), std::move(tenant));
}

const runtime& root_of(const runtime& client) { return client.root(); }

void fail_next(const runtime& client, planned_failure failure) {
  client.here().service().planned_failures.add(std::move(failure));
}

std::optional<error> run(runtime& client, command_ref command, result_sink& sink,
                         const call_options& options) {
  const connections::borrowed_loop loop(client.here());
  call running(loop.service(), loop.get(), command, sink, options, client.tenant());
  running.begin(false);
  while (!running.is_done()) loop.get().turn();
  return running.conclude();
}

void run_async(runtime& client, std::unique_ptr<async_job> job, const call_options& options) {
  client.here().async(client.root()).submit(std::move(job), options, client.tenant());
}

std::unique_ptr<lazy_read> run_lazily(std::shared_ptr<runtime> client, command_ref command,
                                      result_sink& sink, const call_options& options) {
  return std::make_unique<paged_call>(std::move(client), command, sink, options);
}

result<request> show(const runtime* client, command_ref command) {
  if (client == nullptr) return first_request({}, command, now());
  return first_request(client->here().service().operations, command, time_of(*client),
                       client->tenant());
}

std::string endpoint_of(const runtime& client) {
  const client_setup& setup = client.setup();
  std::string first_url = setup.where.dynamodb({}).text;
  if (!setup.engine) return first_url;
  return attempt([&setup] { return setup.engine->url(); }).value_or(first_url);
}

timestamp time_of(const runtime& client) { return client.here().service().item_time(); }

}  // namespace monotable::detail
