#pragma once

// Gets that share their work with others: by one request, or through the cache.

#include <memory>

#include "operation/fetch.hpp"

namespace monotable::detail {

/// What came of the requests that several gets shared.
struct shared_outcome {
  struct attempt {
    std::string_view operation;
    /// It has no body.
    reply answer;
    std::string aws_type;
  };

  fetched_items fetched;
  std::optional<error> failure;
  usage used;
  /// They are kept only where a hook wants them.
  std::vector<attempt> attempts;
};

/// One get's part in a shared request.
struct shared_read {
  const wanted_item* wanted;
  bool consistent;
  /// The carrier sets these two once the get has joined a request. It leaves them if the get is
  /// better off by itself.
  std::shared_ptr<const shared_outcome> outcome{};
  std::size_t slot = 0;
};

/// `fetch_items` for a caller's own get, which may share its request with others.
task<fetched_items> fetch_for_get(session& call, const wanted_item& wanted,
                                  const fetch_options& options);

/// The whole item as it was at most `max_age` ago.
task<fetched_items> fetch_through_cache(session& call, const wanted_item& wanted,
                                        std::chrono::milliseconds max_age);

}  // namespace monotable::detail
