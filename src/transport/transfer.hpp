#pragma once

#include <memory>

#include "operation/session.hpp"
#include "transport/service_access.hpp"
#include "transport/signer.hpp"

namespace monotable::detail {

/// The value of the `x-amz-target` header.
std::string target_of(std::string_view operation);

/// One signed attempt at a DynamoDB request. It can be used again for the next.
class transfer {
 public:
  explicit transfer(const service_access& service);

  [[nodiscard]] CURL* handle() const { return http_.get(); }

  /// `wanted` must outlive the attempt. `now` is by the system's clock, and the signature adds
  /// `correction` to it.
  void prepare(const exchange& wanted, std::shared_ptr<const credentials> identity, timestamp now,
               std::chrono::milliseconds correction);
  /// See `http_handle::widen_trust_after`.
  bool widen_trust_after(CURLcode code) { return http_.widen_trust_after(code); }
  /// What came of it, once libcurl is done.
  [[nodiscard]] reply finish(CURLcode code);
  /// What came of it, if it is broken off now.
  [[nodiscard]] reply interrupt(error reason) const;

  [[nodiscard]] reply time_out() const;
  /// Whether all of a body of this size has gone out, so that libcurl will not read it again.
  [[nodiscard]] bool has_sent(std::size_t body_bytes) const;

 private:
  [[nodiscard]] url_parts url_of(aws_service service, const credentials& identity) const;
  void observe_date();
  [[nodiscard]] bool mend_signature();

  const service_access& service_;
  http_handle http_;
  signer signer_;
  std::shared_ptr<const credentials> identity_;
  aws_service addressed_ = aws_service::dynamodb;
  url_parts url_;
  timestamp sent_at_;
  std::chrono::milliseconds correction_used_{};
  /// The last Date header that the clock was checked against.
  std::string observed_date_;
};

}  // namespace monotable::detail
