#pragma once

#include <memory>
#include <string>

#include "transport/child_process.hpp"

namespace monotable::detail {

/// dynoxide on a loopback port. It stops when this is destroyed, or when the process dies.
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

  explicit local_engine(const choice& wanted);
  local_engine(const local_engine&) = delete;
  local_engine& operator=(const local_engine&) = delete;
  ~local_engine() { stop(); }

  [[nodiscard]] const std::string& url() const { return url_; }

 private:
  void stop();

  std::unique_ptr<child_process> keeper_;
  std::string url_;
};

}  // namespace monotable::detail
