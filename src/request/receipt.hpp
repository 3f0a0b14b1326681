#pragma once

// The item that an idempotency key leaves, by which a repeat of the request is known. Its layout is
// in docs/reference/stored-format.md.

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "request/write_planner.hpp"

namespace monotable::detail {

inline constexpr std::string_view receipt_label = "once#";

/// It lies beside the first write's item, under the tenant of the first write that has one.
item receipt_key(std::span<const write_planner> planners, std::string_view idempotency_key);

/// Gives each plan a companion with its own entry of the receipt.
void add_receipt(std::span<const write_planner> planners, std::span<write_plan> plans,
                 std::string_view idempotency_key, timestamp now);

/// The key of the item that each of these writes leaves.
std::vector<item> keys_written(std::span<const write_planner> planners,
                               std::span<const write_plan> plans);
/// The same for the writes that a receipt is for.
std::vector<item> keys_in_receipt(const item& receipt);

enum class receipt_match : std::uint8_t {
  same_request,
  other_request,
  /// A receipt of format 1 holds no values. Where the library made a part of a key, only the item
  /// can show whose it is: ask `holds_given_values` for each such write.
  depends_on_items,
};

receipt_match match_receipt(std::span<const write_planner> planners, const item& receipt);

/// Whether `stored` has every value that the caller gave to this create or put.
bool holds_given_values(const write_planner& planner, const value_reader& stored);

}  // namespace monotable::detail
