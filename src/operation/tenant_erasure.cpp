// No link leads out of a tenant, so its items can go as they are stored, in any order.

#include "operation/tenant_erasure.hpp"

#include <limits>

#include "operation/bulk_writer.hpp"
#include "operation/read.hpp"
#include "operation/schema_leases.hpp"
#include "request/item_key.hpp"

namespace monotable::detail {
namespace {

class owned_keys final : public result_sink {
 public:
  owned_keys(const table& home, const tenant_filter& filter) : home_(home), filter_(filter) {}

  void accept(const delivery& found) override {
    if (filter_.owns(found.stored)) keys.push_back(extract_key(home_.key(), found.stored));
  }

  std::vector<item> keys;

 private:
  const table& home_;
  const tenant_filter& filter_;
};

/// One pass over the table. Returns how many of the tenant's items it found.
task<std::size_t> erase_owned(session& call, const tenant_erasure_spec& erasure,
                              const tenant_filter& filter, result_sink& sink) {
  read_spec scan;
  scan.is_scan = scan.consistent = true;
  scan.home = erasure.home;
  scan.sources.emplace_back();
  scan.limit = 10'000;
  scan.page_budget = std::numeric_limits<std::size_t>::max() / 2;
  bulk_writer writer(call, erasure.limits, erasure.parameters, false, sink);
  std::size_t count = 0;
  bool has_more = true;
  while (has_more && !writer.has_stopped()) {
    owned_keys found(*erasure.home, filter);
    co_await run_read(call, scan, found);
    count += found.keys.size();
    if (erasure.only_counts) found.keys.clear();
    for (item& key : found.keys) {
      const write_spec erase =
          write_of(write_kind::erase, returning::nothing, {*erasure.home, std::move(key)});
      co_await writer.add(erase);
    }
    scan.cursor = found.cursor;
    has_more = !scan.cursor.empty();
  }
  co_await writer.finish(has_more);
  co_return count;
}

}  // namespace

tenant_filter filter_for_tenant(const table& home, std::vector<const entity_model*> entities,
                                const schema_record* record, std::string tenant) {
  if (record != nullptr) {
    if (!record->head().is_settled())
      fail(errc::index_not_ready,
           "a migration is unfinished in the table or backup that is read, and may be moving the "
           "tenant's items");
    for (const entity_model* entity : entities) {
      const entity_binding* binding = record->binding_of(*entity);
      if (binding != nullptr && binding->refusal() != nullptr) fail(*binding->refusal());
    }
    for (const lineage& entity : record->tree()->lineages())
      entities.push_back(&record->tree()->at(entity, record->head().current).model());
  }
  return {home, std::move(entities), std::move(tenant)};
}

task<> run_tenant_erasure(session& call, const tenant_erasure_spec& erasure, result_sink& sink) {
  constexpr int most_passes = 5;
  std::vector<std::shared_ptr<const entity_model>> models;
  std::vector<const entity_model*> entities;
  entities.reserve(erasure.entities.size());
  for (const entity_spec& entity : erasure.entities)
    entities.push_back(models.emplace_back(compile_entity(entity)).get());
  const std::shared_ptr<const schema_record> record =
      co_await read_schema_record(call, *erasure.home);
  const tenant_filter filter =
      filter_for_tenant(*erasure.home, entities, record.get(), erasure.tenant);
  for (int pass = 0; pass < most_passes; ++pass) {
    const std::size_t found = co_await erase_owned(call, erasure, filter, sink);
    if (erasure.only_counts) sink.count = found;
    if (found == 0 || erasure.only_counts) co_return;
  }
  fail(errc::contention,
       "new items of the tenant keep coming; stop its writers, and run this again");
}

}  // namespace monotable::detail
