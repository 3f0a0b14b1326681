#pragma once

#include <functional>
#include <memory>
#include <stop_token>

#include "monotable/detail/transport/runtime.hpp"
#include "toolkit/data/programs/tagged_json.hpp"
#include "toolkit/schema/file/schema_file.hpp"

namespace monotable::toolkit::data {

/// A table and its schema, for a program in another language. Requests and replies are tagged JSON,
/// and a reply is an object with `result` or `error`, and perhaps `usage`. Any thread may use it.
/// Destroying it cancels its calls, and waits until each has had its reply.
class program_client {
 public:
  using reply_handler = std::function<void(std::string)>;

  struct opening {
    /// Null if it failed.
    std::shared_ptr<program_client> client;
    /// Its result has the names of the schema's `entities` and `patterns`.
    std::string reply;
  };

  /// Loads the schema, and perhaps starts a local engine, which `bundled_engine` is the program of.
  static opening open(std::string_view options, language spoken, const std::string& bundled_engine);

  /// Besides what makes the command, `request` may have `tenants`, to each of which the call is
  /// held, `show` and `usage`. The handler runs once, on this thread or on the client's own, and
  /// must not throw.
  void start(std::string_view request, const std::stop_token& stop,
             const reply_handler& handler) const;

 private:
  program_client(std::shared_ptr<const schema_file> schema, std::shared_ptr<runtime> client,
                 language spoken)
      : schema_(std::move(schema)), client_(std::move(client)), spoken_(spoken) {}

  void submit(value json, call_options limits, const reply_handler& handler) const;

  std::shared_ptr<const schema_file> schema_;
  std::shared_ptr<runtime> client_;
  language spoken_;
};

}  // namespace monotable::toolkit::data
