#pragma once

#include <string>
#include <string_view>

#include "transport/http_handle.hpp"
#include "transport/local_engine.hpp"
#include "wire/json_document.hpp"

namespace monotable::detail {

struct engine_reply {
  /// Zero if no reply is to be given.
  int status = 0;
  std::string body{};

  [[nodiscard]] bool is_lost() const { return status == 0; }
};

/// Blocking requests to a local engine, which it borrows. One thread uses it at a time.
class engine_line {
 public:
  explicit engine_line(local_engine& engine);

  /// `target` is the value of the `x-amz-target` header. Throws if the engine does not answer.
  engine_reply send(std::string_view target, const std::string& body);
  /// Returns the reply to one of DynamoDB's operations, be that an error.
  json_document ask(std::string_view operation, const std::string& body);

 private:
  local_engine& engine_;
  http_handle http_;
};

}  // namespace monotable::detail
