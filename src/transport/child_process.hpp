#pragma once

#include <sys/types.h>

#include <chrono>
#include <string>
#include <string_view>
#include <vector>

#include "monotable/value/error.hpp"

namespace monotable::detail {

/// Owns a file descriptor.
class descriptor {
 public:
  explicit descriptor(int number = -1) : number_(number) {}
  descriptor(const descriptor&) = delete;
  descriptor& operator=(const descriptor&) = delete;
  ~descriptor() { reset(); }

  [[nodiscard]] int get() const { return number_; }
  void reset(int number = -1);

 private:
  int number_;
};

/// A program whose standard input and output lead to this process.
class child_process {
 public:
  /// Looks `arguments[0]` up on PATH; no shell sees them. Throws `failure` if it cannot start.
  child_process(const std::vector<std::string>& arguments, bool own_process_group, errc failure);
  child_process(const child_process&) = delete;
  child_process& operator=(const child_process&) = delete;
  /// Kills it, unless it was waited for.
  ~child_process();

  /// Appends output until it ends with a line that holds `marker`, or with no marker, until it
  /// ends. False if that does not happen in time, or there is too much.
  bool read(std::string& output, std::string_view marker, std::chrono::milliseconds timeout);
  /// Gives it the end of its input, even if a forked copy of this process holds the socket too.
  void close_input();
  /// Whether it exited with status 0.
  bool wait();

 private:
  descriptor input_, output_;
  pid_t id_ = 0;
};

}  // namespace monotable::detail
