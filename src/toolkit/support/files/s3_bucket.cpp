#include "toolkit/support/files/s3_bucket.hpp"

#include <fmt/core.h>
#include <openssl/evp.h>

#include <algorithm>
#include <array>
#include <thread>

#include "toolkit/support/files/files.hpp"
#include "transport/signer.hpp"
#include "value/attempt.hpp"
#include "value/text.hpp"

namespace monotable::toolkit::support {
namespace {

constexpr std::string_view s3_scheme = "s3://";
constexpr int unmet_condition = 412;

using curl_text = std::unique_ptr<char, void (*)(void*)>;

std::string url_escaped(std::string_view text) {
  const std::string whole(text);
  return curl_text(curl_easy_escape(nullptr, whole.c_str(), 0), curl_free).get();
}

std::string escaped_path(std::string_view key) {
  std::string path;
  for (const char& c : key) path += c == '/' ? "/" : url_escaped({&c, 1});
  return path;
}

/// A listing spells a space as a plus sign.
std::string listed_key(std::string text) {
  std::ranges::replace(text, '+', ' ');
  return curl_text(curl_easy_unescape(nullptr, text.c_str(), 0, nullptr), curl_free).get();
}

/// A part can take long on a slow line, so only a stall ends a request.
http_settings without_time_limit(http_settings settings) {
  settings.request_timeout = {};
  return settings;
}

/// S3 can answer the end of an upload with status 200, and then fail.
bool is_late_failure(std::string_view method, const http_handle::received& reply) {
  return method == "POST" && reply.body.contains("<Error>");
}

}  // namespace

bool is_s3_url(std::string_view path) { return path.starts_with(s3_scheme); }

s3_location::s3_location(std::string_view url) {
  const std::string_view rest = url.substr(s3_scheme.size());
  const std::size_t slash = std::min(rest.find('/'), rest.size());
  bucket = rest.substr(0, slash);
  key = rest.substr(std::min(slash + 1, rest.size()));
  if (bucket.size() < 3 ||
      bucket.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789.-") != std::string::npos)
    fail(errc::invalid_command, concat(url, " does not start with the name of a bucket"));
}

std::string s3_location::prefix() const {
  return key.empty() || key.ends_with('/') ? key : key + "/";
}

std::string md5_base64(std::string_view bytes) {
  std::array<char, 16> sum{};
  // It is only a checksum, so it is wanted even where FIPS is the default.
  EVP_Q_digest(nullptr, "MD5", "-fips", bytes.data(), bytes.size(), writable_data(sum), nullptr);
  return to_base64({sum.data(), sum.size()});
}

s3_bucket::s3_bucket(const client_options& options, std::string name)
    : setup_(options, aws_settings(options.profile), nullptr),
      credentials_(setup_.source_of_credentials, setup_.clock),
      http_(without_time_limit(setup_.http)),
      name_(std::move(name)),
      region_(setup_.where.region()) {
  constexpr long stall_seconds = 30;
  curl_easy_setopt(http_.get(), CURLOPT_LOW_SPEED_LIMIT, 1L);
  curl_easy_setopt(http_.get(), CURLOPT_LOW_SPEED_TIME, stall_seconds);
  curl_easy_setopt(http_.get(), CURLOPT_PATH_AS_IS, 1L);
}

std::string s3_bucket::url_of(std::string_view key) const {
  return concat(s3_scheme, name_, "/", key);
}

std::shared_ptr<const credentials> s3_bucket::identity() {
  while (true) {
    if (auto ready = credentials_.get(now())) return ready;
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
}

std::string s3_bucket::header(const char* name) const {
  curl_header* found = nullptr;
  const CURLHcode code = curl_easy_header(http_.get(), name, 0, CURLH_HEADER, -1, &found);
  return code == CURLHE_OK ? found->value : "";
}

void s3_bucket::send_once(const request& wanted) {
  const std::shared_ptr<const credentials> caller = identity();
  const url_parts place = setup_.where.s3(name_, region_);
  const std::string key = escaped_path(wanted.key);
  const std::string date = amz_date(now());
  const std::string_view body = wanted.body != nullptr ? *wanted.body : std::string_view("");
  const std::string body_hash = to_hex(sha256(body));
  // A bucket with Object Lock takes nothing without this.
  const std::string checksum = md5_base64(body);

  std::vector<signed_header> headers = wanted.headers;
  headers.insert(
      headers.end(),
      {{"host", place.authority}, {"x-amz-content-sha256", body_hash}, {"x-amz-date", date}});
  if (wanted.body != nullptr)
    headers.insert(headers.end(),
                   {{"content-md5", checksum}, {"content-type", "application/octet-stream"}});
  if (!caller->session_token.empty())
    headers.push_back({"x-amz-security-token", caller->session_token});
  std::ranges::sort(headers, {}, &signed_header::name);

  http_.begin(concat(place.text, key, wanted.query.empty() ? "" : "?", wanted.query));
  for (const signed_header& one : headers) http_.add_header(one.name, one.content);
  const std::string path = place.path + key;
  http_.add_header(
      "Authorization",
      signer(region_, "s3")
          .authorization(*caller, date, {wanted.method, path, wanted.query, body_hash}, headers));
  http_.ready(wanted.body);
  curl_easy_setopt(http_.get(), CURLOPT_CUSTOMREQUEST, wanted.method);
  perform(http_);
}

const http_handle::received& s3_bucket::send(const request& wanted) {
  const http_handle::received& reply = http_.reply();
  for (int tries = 1;; ++tries) {
    const result<void> sent = attempt([&] { send_once(wanted); });
    if (!sent && sent.error().code() != errc::network_failed) fail(sent.error());
    const bool is_transient = !sent || reply.status >= 500 || reply.status == 429 ||
                              (reply.status == 200 && is_late_failure(wanted.method, reply));
    if (!is_transient &&
        (reply.status / 100 == 2 || std::ranges::contains(wanted.expected, reply.status)))
      return reply;

    const std::string home = sent ? header("x-amz-bucket-region") : "";
    const bool is_elsewhere = !home.empty() && home != region_;
    if (is_elsewhere) region_ = home;
    if ((!is_transient && !is_elsewhere) || tries >= std::max(setup_.max_attempts, 2)) {
      const std::string why = sent ? std::string(trim(fmt::format(
                                         "{} ({}, HTTP status {})", xml_text(reply.body, "Message"),
                                         xml_text(reply.body, "Code"), reply.status)))
                                   : sent.error().cause();
      fail(errc::file_failed, concat(url_of(wanted.key), ": ", why));
    }
    if (is_transient)
      std::this_thread::sleep_for(
          random_delay(doubled_delay(std::chrono::milliseconds(200), tries)));
  }
}

std::vector<std::string> s3_bucket::list(const std::string& prefix, std::size_t most) {
  constexpr std::size_t most_in_a_page = 1000;
  std::vector<std::string> keys;
  std::string position;
  do {
    const std::string query =
        fmt::format("{}encoding-type=url&list-type=2&max-keys={}&prefix={}", position,
                    std::min(most - keys.size(), most_in_a_page), url_escaped(prefix));
    const std::string_view page = send({"GET", {}, query}).body;
    if (!page.contains("<ListBucketResult"))
      fail(errc::file_failed,
           concat(url_of(prefix), ": the server is not S3; check AWS_ENDPOINT_URL_S3"));
    for (std::size_t at = page.find("<Key>"); at != std::string_view::npos;
         at = page.find("<Key>", at + 1))
      keys.push_back(listed_key(xml_text(page.substr(at), "Key")));
    const std::string token = xml_text(page, "NextContinuationToken");
    position = token.empty() ? "" : concat("continuation-token=", url_escaped(token), "&");
  } while (!position.empty() && keys.size() < most);
  return keys;
}

bool s3_bucket::download(const std::string& key, std::FILE* file,
                         const std::function<void()>& after_part) {
  constexpr int missing = 404;
  constexpr int partial = 206;
  constexpr int empty = 416;
  std::string version;
  for (std::size_t done = 0;;) {
    const std::string range = fmt::format("bytes={}-{}", done, done + s3_part_bytes - 1);
    request part{.method = "GET", .key = key, .headers = {{"range", range}}};
    if (done == 0) {
      part.expected = {missing, empty};
    } else {
      part.headers.push_back({"if-match", version});
      part.expected = {unmet_condition};
    }
    const http_handle::received& reply = send(part);
    if (reply.status == unmet_condition)
      fail(errc::file_failed, concat(url_of(key), " was replaced while it was being read"));
    if (reply.status == missing) return false;
    if (reply.status == empty) return true;
    write_to(file, reply.body, concat("a copy of ", url_of(key)));
    done += reply.body.size();
    version = header("etag");
    const bool is_whole =
        reply.status != partial || header("content-range").ends_with(fmt::format("/{}", done));
    after_part();
    if (is_whole) return true;
  }
}

void s3_bucket::put(const std::string& key, const std::string& content) {
  send({"PUT", key, {}, &content});
}

bool s3_bucket::put_new(const std::string& key, const std::string& content) {
  if (send({"PUT", key, {}, &content, {{"if-none-match", "*"}}, {unmet_condition}}).status !=
      unmet_condition)
    return true;
  // An earlier try may have stored it, and lost its reply.
  const std::string range = fmt::format("bytes=0-{}", content.size());
  const request reading{.method = "GET", .key = key, .headers = {{"range", range}}};
  return attempt([&] { return send(reading).body == content; }).value_or(false);
}

bool s3_bucket::has(const std::string& key) { return std::ranges::contains(list(key, 1), key); }

void s3_bucket::erase(const std::string& key) { send({"DELETE", key}); }

s3_bucket::upload s3_bucket::begin_upload(const std::string& key) {
  const std::string nothing;
  return {key, xml_text(send({"POST", key, "uploads=", &nothing}).body, "UploadId")};
}

void s3_bucket::send_part(upload& begun, const std::string& content) {
  send({"PUT", begun.key,
        fmt::format("partNumber={}&uploadId={}", begun.part_tags.size() + 1, url_escaped(begun.id)),
        &content});
  begun.part_tags.push_back(header("etag"));
}

bool s3_bucket::finish_upload(const upload& begun, bool must_be_new) {
  std::string parts = "<CompleteMultipartUpload>";
  for (std::size_t i = 0; i < begun.part_tags.size(); ++i)
    parts += fmt::format("<Part><PartNumber>{}</PartNumber><ETag>{}</ETag></Part>", i + 1,
                         begun.part_tags[i]);
  parts += "</CompleteMultipartUpload>";
  request finishing{"POST", begun.key, "uploadId=" + url_escaped(begun.id), &parts};
  if (must_be_new) {
    finishing.headers = {{"if-none-match", "*"}};
    finishing.expected = {unmet_condition};
  }
  return send(finishing).status != unmet_condition;
}

void s3_bucket::abandon_upload(const upload& begun) {
  send({"DELETE", begun.key, "uploadId=" + url_escaped(begun.id)});
}

}  // namespace monotable::toolkit::support
