#pragma once

#include <functional>
#include <future>
#include <memory>
#include <mutex>
#include <optional>

#include "transport/credential_chain.hpp"

namespace monotable::detail {

/// Keeps credentials for all of a client's threads, and renews them on a thread of its own, so
/// that no call waits for a renewal while the old ones still hold.
class credential_cache {
 public:
  explicit credential_cache(credential_source source) : source_(std::move(source)) {}

  /// Null while there are none that can be used and a fetch is under way: ask again shortly.
  /// Throws if the fetch failed.
  std::shared_ptr<const credentials> get(timestamp now);
  /// Drops credentials that DynamoDB said have expired.
  void expire(const credentials* refused);

 private:
  void collect_fetch(timestamp now);

  credential_source source_;
  std::mutex mutex_;
  std::shared_ptr<const credentials> current_;
  std::optional<error> failure_;
  timestamp fetch_at_{};
  std::future<result<credentials>> fetch_;  // Last: its destructor waits for the thread.
};

}  // namespace monotable::detail
