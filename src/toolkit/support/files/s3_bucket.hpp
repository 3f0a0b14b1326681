#pragma once

#include <cstdio>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "toolkit/namespaces.hpp"
#include "transport/service_access.hpp"
#include "transport/signer.hpp"

namespace monotable::toolkit::support {

bool is_s3_url(std::string_view path);

struct s3_location {
  /// Throws `invalid_command` unless `url` is such as s3://bucket/key.
  explicit s3_location(std::string_view url);

  /// The key as a folder: empty, or ending in a slash.
  [[nodiscard]] std::string prefix() const;

  std::string bucket, key;
};

/// The size of the parts in which objects travel. S3 needs at least 5 MiB.
inline constexpr std::size_t s3_part_bytes = std::size_t{8} * 1024 * 1024;

/// The MD5 of `bytes` in base64, as S3 and its exports give checksums.
std::string md5_base64(std::string_view bytes);

/// Blocking requests to one bucket, which are tried again where that may help. Each method throws
/// `file_failed` if S3 refuses it.
class s3_bucket {
 public:
  s3_bucket(const client_options& options, std::string name);

  /// The first `most` keys that start with `prefix`, in order.
  std::vector<std::string> list(const std::string& prefix, std::size_t most);
  /// Writes an object to `file`, and calls `after_part` as it goes. False if there is no such
  /// object. It fails if the object is replaced meanwhile.
  bool download(const std::string& key, std::FILE* file, const std::function<void()>& after_part);
  void put(const std::string& key, const std::string& content);
  /// False if the key is taken by other content.
  bool put_new(const std::string& key, const std::string& content);
  bool has(const std::string& key);
  void erase(const std::string& key);

  /// An object that is sent in parts. Nobody sees it until it is finished.
  struct upload {
    std::string key, id;
    std::vector<std::string> part_tags{};
  };
  upload begin_upload(const std::string& key);
  void send_part(upload& begun, const std::string& content);
  /// False if the object `must_be_new`, and the key is taken.
  bool finish_upload(const upload& begun, bool must_be_new);
  void abandon_upload(const upload& begun);

  /// Such as s3://bucket/key.
  [[nodiscard]] std::string url_of(std::string_view key) const;

 private:
  struct request {
    const char* method;
    std::string key;
    /// Escaped, with its parameters in order.
    std::string query{};
    const std::string* body = nullptr;
    std::vector<signed_header> headers{};
    /// Statuses other than success that the caller deals with.
    std::vector<int> expected{};
  };

  const http_handle::received& send(const request& wanted);
  void send_once(const request& wanted);
  std::shared_ptr<const credentials> identity();
  /// Of the last reply. Empty if it has none.
  [[nodiscard]] std::string header(const char* name) const;

  client_setup setup_;
  credential_cache credentials_;
  http_handle http_;
  std::string name_;
  /// The client's own, until S3 says where the bucket is.
  std::string region_;
};

}  // namespace monotable::toolkit::support
