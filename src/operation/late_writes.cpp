#include "operation/late_writes.hpp"

#include "operation/write.hpp"
#include "request/receipt.hpp"

namespace monotable::detail {

task<bool> mend_late_items(session& call, schema_leases& leases, std::size_t generation,
                           std::vector<item_address> written) {
  try {
    co_await leases.renew();
    if (leases.generation() == generation) co_return false;
    for (item_address& address : written) {
      if (leases.binding_of(address.entity) == nullptr) continue;
      const write_spec catching_up =
          write_of(write_kind::rewrite, returning::nothing, std::move(address));
      discarding_sink nothing;
      co_await run_write(call, catching_up, nothing);
    }
  } catch (const exception& thrown) {
    error failure = thrown.error();
    details_of(failure).code = errc::outcome_unknown;
    details_of(failure).cause.insert(
        0,
        "the write was answered so late that a migration may have passed its item by, which "
        "`audit --repair` mends: ");
    fail(std::move(failure));
  }
  co_return true;
}

task<> mend_late_writes(session& call, schema_leases& leases, std::size_t generation,
                        std::span<const write_planner> planners,
                        std::span<const write_plan> plans) {
  std::vector<item_address> written;
  const std::vector<item> keys = keys_written(planners, plans);
  for (std::size_t i = 0; i < keys.size(); ++i) {
    const item_address& address = planners[i].spec().address;
    written.emplace_back(*address.home, keys[i]).entity = address.entity;
  }
  const bool has_changed = co_await mend_late_items(call, leases, generation, std::move(written));
  for (std::size_t i = 0; has_changed && i < plans.size(); ++i) {
    const write_spec& spec = planners[i].spec();
    const entity_binding* binding = leases.binding_of(spec.address.entity);
    // A version that only adds fields shows in no mark, so no guard has kept a plain put off them.
    const bool was_plain_put = spec.kind == write_kind::put && !plans[i].action.mark_guard.empty();
    if (was_plain_put && binding != nullptr && binding->lacks_fields()) {
      fail(errc::outcome_unknown,
           "the put was answered so late that it may have erased fields of a newer version of "
           "the schema");
    }
  }
}

}  // namespace monotable::detail
