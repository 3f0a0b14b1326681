#include "operation/bulk_write.hpp"

#include "operation/bulk_writer.hpp"
#include "value/attempt.hpp"

namespace monotable::detail {

task<> run_bulk_write(session& call, const bulk_spec<write_spec>& bulk, result_sink& sink) {
  bulk_writer writer(call, bulk.limits, bulk.parameters, bulk.returns_stored, sink);
  const auto feed = bulk.open();
  bool has_more = true;
  while (has_more) {
    write_spec next;
    // The input may be a lazy read, which can fail too.
    const result<bool> fed = attempt([&] { return feed(next); });
    if (!fed) writer.stop(fed.error());
    has_more = fed.value_or(true);
    if (!has_more || writer.has_stopped()) break;
    co_await writer.add(next);
  }
  co_await writer.finish(has_more);
}

}  // namespace monotable::detail
