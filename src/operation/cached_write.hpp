#pragma once

#include "operation/session.hpp"
#include "request/request_body.hpp"
#include "wire/json_document.hpp"

namespace monotable::detail {

/// Brings the cache up to date when a write request ends, however it ends. It goes by the request
/// itself, so that every way of writing is seen: parents' counts, cascades and untyped writes too.
class cached_write {
 public:
  /// It borrows its arguments, and does nothing for a request that is no write. The sender sets
  /// `may_have_run` once an attempt has had no clear answer.
  cached_write(const session& call, std::string_view operation, const std::string& body,
               const bool& may_have_run);
  cached_write(const cached_write&) = delete;
  cached_write& operator=(const cached_write&) = delete;
  /// Unless it has succeeded, the cache forgets its items.
  ~cached_write();

  void succeeded(const json_document& reply);

 private:
  /// `reply` is missing if the write may not have run.
  void tell_cache(json_node reply);
  void tell_of(const requested_write& write, bool has_run);

  const carrier& world_;
  item_cache& cache_;
  std::string_view operation_;
  const std::string& body_;
  const bool& may_have_run_;
  bool is_due_;
  item_cache::stamp before_ = cache_.latest();
  moment began_;
};

}  // namespace monotable::detail
