#include "transport/transfer.hpp"

#include <array>
#include <charconv>
#include <utility>

#include "value/compression.hpp"
#include "value/text.hpp"

namespace monotable::detail {
namespace {

/// Faults of set-up, which another attempt would meet again.
bool is_permanent(CURLcode code) {
  return code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE ||
         code == CURLE_URL_MALFORMAT || code == CURLE_UNSUPPORTED_PROTOCOL;
}

std::string_view content_type_of(aws_service service) {
  if (service == aws_service::cloudformation) return "application/x-www-form-urlencoded";
  return service == aws_service::kms ? "application/x-amz-json-1.1" : "application/x-amz-json-1.0";
}

/// The event loop times requests itself, since libcurl would count the time that nobody drives it.
http_settings with_no_timeout(http_settings settings) {
  settings.request_timeout = {};
  return settings;
}

}  // namespace

std::string target_of(std::string_view operation) {
  const aws_service service = service_of(operation);
  if (service == aws_service::kms) return concat("TrentService.", operation);
  return concat(
      service == aws_service::streams ? "DynamoDBStreams_20120810." : "DynamoDB_20120810.",
      operation);
}

transfer::transfer(const service_access& service)
    : service_(service),
      http_(with_no_timeout(service.http)),
      signer_(service.where.region(), "dynamodb") {
  const auto idle_seconds =
      std::chrono::ceil<std::chrono::seconds>(service.options.max_idle).count();
  curl_easy_setopt(handle(), CURLOPT_MAXAGE_CONN, static_cast<long>(idle_seconds));
}

url_parts transfer::url_of(aws_service service, const credentials& identity) const {
  if (service == aws_service::dynamodb) return service_.where.dynamodb(identity.account_id);
  if (service == aws_service::kms) return service_.where.kms();
  return service == aws_service::streams ? service_.where.streams()
                                         : service_.where.cloudformation();
}

void transfer::prepare(const exchange& wanted, std::shared_ptr<const credentials> identity,
                       timestamp now, std::chrono::milliseconds correction) {
  const aws_service service = service_of(wanted.operation);
  // CloudFormation takes a form, which names its own action.
  const bool is_form = service == aws_service::cloudformation;
  if (service_.engine) {
    if (const std::string url = service_.engine->url(); url != url_.text)
      url_ = url_parts::parse(url);
  } else if (identity != identity_ || service != addressed_) {
    url_ = url_of(service, *identity);
  }
  addressed_ = service;
  identity_ = std::move(identity);
  sent_at_ = now;
  correction_used_ = correction;
  const std::string date = amz_date(now + correction);
  const std::string target = target_of(wanted.operation);
  std::array<signed_header, 5> all{
      {{"content-type", content_type_of(service)}, {"host", url_.authority}, {"x-amz-date", date}}};
  std::size_t count = 3;
  const auto add_header = [&](std::string_view name, std::string_view content) {
    all.at(count) = {name, content};
    ++count;
  };
  // The signer needs the headers in the order of their names.
  if (!identity_->session_token.empty())
    add_header("x-amz-security-token", identity_->session_token);
  if (!is_form) add_header("x-amz-target", target);
  const auto headers = std::span(all).first(count);

  http_.begin(url_.text);
  for (const signed_header& header : headers) {
    if (header.name != "host") http_.add_header(header.name, header.content);  // libcurl adds that.
  }
  const auto sign = [&](signer& by) {
    http_.add_header("Authorization",
                     by.authorization(*identity_, date, url_.path, headers, *wanted.body));
  };
  if (is_form || service == aws_service::kms) {
    signer other(service_.where.region(), is_form ? "cloudformation" : "kms");
    sign(other);
  } else {
    sign(signer_);
  }

  http_.ready(wanted.body);
}

reply transfer::interrupt(error reason) const {
  return {.fate = http_.was_sent() ? reply::outcome::lost : reply::outcome::unsent,
          .failure = std::move(reason)};
}

bool transfer::has_sent(std::size_t body_bytes) const {
  curl_off_t sent = 0;
  curl_easy_getinfo(handle(), CURLINFO_SIZE_UPLOAD_T, &sent);
  return http_.was_sent() && std::cmp_equal(sent, body_bytes);
}

void transfer::observe_date() {
  const http_handle::received& received = http_.reply();
  // The header changes once a second, so most replies need no parsing.
  if (received.date == observed_date_) return;
  observed_date_ = received.date;
  if (const auto date = received.server_time()) service_.clock->observe(*date, sent_at_);
}

/// Corrects what made the server refuse the signature, and says whether there was something.
bool transfer::mend_signature() {
  const http_handle::received& received = http_.reply();
  const json_document body(received.body);
  const std::string_view type = body["__type"].text();
  if (type.contains("ExpiredToken")) {
    service_.identity.expire(identity_.get());
    return true;
  }
  if (!type.contains("Signature")) return false;
  observe_date();
  // AWS allows a signature to be off by five minutes at the least.
  return std::chrono::abs(service_.clock->correction() - correction_used_) >=
         std::chrono::minutes(4);
}

reply transfer::time_out() const {
  reply failed = interrupt(
      {errc::network_failed, concat(url_.authority, ": there was no reply within ",
                                    std::to_string(service_.http.request_timeout.count()), " ms")});
  failed.worth_retrying = true;
  return failed;
}

reply transfer::finish(CURLcode code) {
  const http_handle::received& received = http_.reply();
  const bool corrupt = code == CURLE_OK && !received.crc32.empty() &&
                       received.crc32 != std::to_string(crc32(received.body));
  if (code != CURLE_OK || corrupt) {
    reply failed = interrupt({errc::network_failed, concat(url_.authority, ": ",
                                                           corrupt ? "the reply fails its checksum"
                                                                   : http_.describe(code))});
    details_of(failed.failure.value()).request_id = received.request_id;
    failed.worth_retrying = !received.too_large && !is_permanent(code);
    return failed;
  }
  reply answer{.status = received.status, .body = &received.body};
  if (addressed_ == aws_service::streams) answer.server_time = received.server_time();
  // Only DynamoDB's own clock matters, since it decides when items expire. A reply with any other
  // status may come from a proxy, and have the proxy's date.
  const bool is_from_dynamodb =
      addressed_ == aws_service::dynamodb && (received.status == 200 || received.status == 400);
  if (is_from_dynamodb) {
    observe_date();
    service_.clock->note_reply();
  }
  if (received.status != 200 || service_.options.on_request)
    answer.request_id = received.request_id;
  if (received.status == 200) return answer;
  std::int32_t retry_after = 0;
  std::from_chars(received.retry_after.data(),
                  received.retry_after.data() + received.retry_after.size(), retry_after);
  answer.retry_after = std::chrono::milliseconds(retry_after);
  answer.worth_retrying = (received.status == 400 || received.status == 403) && mend_signature();
  return answer;
}

}  // namespace monotable::detail
