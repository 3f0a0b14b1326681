#include "operation/bulk_write.hpp"

#include "operation/bulk_writer.hpp"
#include "operation/read.hpp"
#include "request/item_key.hpp"
#include "value/attempt.hpp"

namespace monotable::detail {
namespace {

/// Turns the items that a query finds into commands that erase them.
class erase_collector final : public result_sink {
 public:
  void accept(const delivery& found) override {
    write_spec& erase = erases.emplace_back();
    const table& home = found.entity->home();
    erase.kind = write_kind::erase;
    erase.address = {home, extract_key(home.key(), found.stored)};
    erase.address.entity = found.entity;
  }

  std::vector<write_spec> erases;
};

}  // namespace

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

task<> run_erase_collection(session& call, const erase_collection_spec& collection,
                            result_sink& sink) {
  constexpr std::size_t items_per_round = 1000;
  read_spec query = collection.query;
  query.limit = items_per_round;
  query.consistent = true;
  query.with_expired = true;
  query.keys_only = true;

  bulk_writer writer(call, collection.limits, collection.parameters, false, sink);
  bool has_more = true;
  while (has_more && !writer.has_stopped()) {
    erase_collector found;
    try {
      co_await run_read(call, query, found);
    } catch (const exception& failure) {
      if (query.cursor.empty()) throw;
      writer.stop(failure.error());
      break;
    }
    for (const write_spec& erase : found.erases) co_await writer.add(erase);
    query.cursor = found.cursor;
    has_more = !query.cursor.empty();
  }
  co_await writer.finish(has_more);
}

}  // namespace monotable::detail
