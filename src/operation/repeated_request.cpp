#include "operation/repeated_request.hpp"

#include "operation/fetch.hpp"
#include "request/receipt.hpp"

namespace monotable::detail {
namespace {

/// Whether each item whose key the library made has the values that its command gives.
task<bool> items_hold_given_values(session& call, std::span<const write_planner> planners,
                                   std::vector<item> keys) {
  std::vector<std::size_t> positions;
  std::vector<wanted_item> wanted;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (planners[i].made_key_fields().empty()) continue;
    positions.push_back(i);
    wanted.push_back({planners[i].spec().address.home, keys[i]});
  }
  const fetch_options options{.consistent = true};
  const fetched_items fetched = co_await fetch_items(call, wanted, options);
  for (std::size_t n = 0; n < positions.size(); ++n) {
    const auto& stored = fetched.items[n];
    if (!stored || !holds_given_values(planners[positions[n]], *stored)) co_return false;
  }
  co_return true;
}

}  // namespace

task<std::optional<item>> read_receipt(session& call, std::span<const write_planner> planners,
                                       const std::string& idempotency_key) {
  const std::vector<wanted_item> wanted{
      {planners.front().spec().address.home, receipt_key(planners, idempotency_key)}};
  const fetch_options options{.consistent = true};
  const fetched_items fetched = co_await fetch_items(call, wanted, options);
  const auto& receipt = fetched.items.front();
  co_return receipt ? std::optional(receipt->to_item()) : std::nullopt;
}

task<> check_is_repeat(session& call, std::span<const write_planner> planners,
                       const item& receipt) {
  const receipt_match match = match_receipt(planners, receipt);
  bool is_repeat = match == receipt_match::same_request;
  if (match == receipt_match::depends_on_items)
    is_repeat = co_await items_hold_given_values(call, planners, keys_in_receipt(receipt));
  // The other request may be another tenant's, so the error says nothing of it.
  if (!is_repeat)
    fail(errc::idempotency_key_reused, "the idempotency key was used for another request");
}

}  // namespace monotable::detail
