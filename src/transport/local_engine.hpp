#pragma once

#include <memory>
#include <mutex>
#include <string>

#include "transport/engine_share.hpp"

namespace monotable::detail {

/// dynoxide on a loopback port. One engine serves a file, however many processes use it, and it
/// stops with the last of them.
class local_engine {
 public:
  struct choice {
    /// Empty for a database in memory.
    std::string file;
    /// The program that the user named, if any, and the one that the build fetched.
    std::string named, bundled;
    /// Zero for any that is free.
    int port = 0;
  };

  /// Throws `engine_unavailable`.
  explicit local_engine(const choice& wanted);
  local_engine(const local_engine&) = delete;
  local_engine& operator=(const local_engine&) = delete;
  ~local_engine();

  /// Where the database is served now. If its engine has died, or its file was replaced, this
  /// starts another. Throws `engine_unavailable` if that fails, or the database was in memory.
  /// Any thread may call it.
  std::string url();
  /// The URL, for giving to other programs: any later engine will have the same one.
  std::string promise_url();
  [[nodiscard]] const std::string& program() const { return request_.program; }

 private:
  engine_request request_;
  per_process<std::mutex> mutex_;
  /// Null after a start that failed.
  std::unique_ptr<engine_share> share_;
};

}  // namespace monotable::detail
