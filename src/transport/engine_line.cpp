#include "transport/engine_line.hpp"

#include <limits>

#include "value/text.hpp"

namespace monotable::detail {

engine_line::engine_line(local_engine& engine)
    : engine_(engine),
      http_({.direct = true,
             .request_timeout = std::chrono::minutes(1),
             .max_response_bytes = std::numeric_limits<std::size_t>::max()}) {}

engine_reply engine_line::send(std::string_view target, const std::string& body) {
  http_.begin(engine_.url());
  http_.add_header("content-type", "application/x-amz-json-1.0");
  http_.add_header("x-amz-target", target);
  // The engine asks for a signature, and does not check it.
  http_.add_header("x-amz-date", "20270101T000000Z");
  http_.add_header("Authorization",
                   "AWS4-HMAC-SHA256 Credential=local/20270101/us-east-1/dynamodb/aws4_request, "
                   "SignedHeaders=host, Signature=0");
  http_.ready(&body);
  const http_handle::received& received = perform(http_);
  return {received.status, received.body};
}

json_document engine_line::ask(std::string_view operation, const std::string& body) {
  return json_document(send(concat("DynamoDB_20120810.", operation), body).body);
}

}  // namespace monotable::detail
