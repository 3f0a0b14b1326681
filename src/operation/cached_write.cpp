#include "operation/cached_write.hpp"

#include <utility>

#include "value/attempt.hpp"

namespace monotable::detail {

cached_write::cached_write(const session& call, std::string_view operation, const std::string& body,
                           const bool& may_have_run)
    : world_(call.world),
      cache_(call.settings.items),
      operation_(operation),
      body_(body),
      may_have_run_(may_have_run),
      is_due_(writes_items(operation)) {
  if (is_due_ && cache_.is_used()) began_ = call.world.instant();
}

cached_write::~cached_write() { tell_cache({}); }

void cached_write::succeeded(const json_document& reply) { tell_cache(reply.root()); }

void cached_write::tell_of(const requested_write& write, bool has_run) {
  using outcome = item_cache::outcome;
  outcome left = may_have_run_ ? outcome::pending : outcome::unknown;
  if (has_run && write.kind.starts_with("Put")) left = outcome::stored;
  if (has_run && write.kind.starts_with("Delete")) left = outcome::absent;
  if (write.kind != "ConditionCheck")
    cache_.learn(write.table_name, write.subject.as_item(), left, before_, began_);
}

void cached_write::tell_cache(json_node reply) {
  if (!std::exchange(is_due_, false) || !cache_.is_used()) return;
  const json_document request(body_);
  // An earlier attempt could still arrive, after one that has succeeded.
  const bool has_run = reply && !may_have_run_;
  if (may_have_run_) began_ = world_.instant();
  const result<void> told = attempt([&] {
    if (has_run && reply["Attributes"] && request["ReturnValues"].text() == "ALL_NEW") {
      cache_.learn(request["TableName"].text(), reply["Attributes"].as_item(),
                   item_cache::outcome::stored, before_, began_);
      return;
    }
    const bool is_whole = has_run && reply["UnprocessedItems"].members().empty();
    for (const requested_write& write : writes_in(operation_, request)) tell_of(write, is_whole);
  });
  // Raw parameters can make a request whose keys cannot be read.
  if (!told) cache_.clear();
}

}  // namespace monotable::detail
