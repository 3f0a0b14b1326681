#include "studio/scans.hpp"

#include <algorithm>

#include "monotable/detail/schema/entity_rules.hpp"
#include "operation/scan_segments.hpp"
#include "operation/send.hpp"
#include "request/bookkeeping.hpp"
#include "request/item_key.hpp"
#include "wire/json_writer.hpp"

namespace monotable::studio {
namespace {

/// A key that comes after all that start with `text`.
item key_after(const table& home, std::string_view text) {
  constexpr std::string_view highest_character = "\xF4\x8F\xBF\xBF";
  item key = bookkeeping_key(home, "x", {});
  key[std::string(home.key().attributes[0].name)] = concat(text, highest_character);
  return key;
}

/// A key that comes just before all that start with `text`.
item key_before(const table& home, std::string_view text) {
  const auto [head, last] = split_last_character(text);
  return key_after(home, concat(head, to_utf8(last - 1)));
}

class scan_run {
 public:
  scan_run(table_scan& scan, const table& home, bool can_jump)
      : scan_(scan),
        home_(home),
        can_jump_(can_jump && home.key().attributes[0].type == key_type::string) {
    if (can_jump_ && scan.entity != nullptr) lead_ = scan.entity->key().attributes[0]->lead;
    if (scan.position.empty() && !lead_.empty()) scan.position = key_before(home, lead_);
  }

  task<> run(session& call) {
    constexpr std::size_t first_page = 64;
    constexpr double most_units = 512;
    std::size_t read = 0;
    for (std::size_t size = first_page; read < scan_.most_items && call.units < most_units;
         size *= 3) {
      std::string body = request_for(call, std::min(size, scan_.most_items - read));
      if (scan_.first_request.empty()) scan_.first_request = body;
      const response received = co_await send(call, "Scan", std::move(body), effect::read);
      const std::vector<json_node> items = received.body["Items"].elements();
      read += std::max<std::size_t>(items.size(), 1);
      call.used.items_read += items.size();
      for (const json_node one : items) {
        if (!take(one.as_item())) co_return;
      }
      const json_node last = received.body["LastEvaluatedKey"];
      scan_.has_ended = !last;
      if (!last) co_return;
      scan_.position = last.as_item().to_item();
      if (can_jump_ && !scan_.wants_bookkeeping &&
          partition_bytes(home_, last.as_item()).starts_with(reserved_prefix))
        scan_.position = key_after(home_, reserved_prefix);
    }
  }

 private:
  [[nodiscard]] std::string request_for(const session& call, std::size_t limit) const {
    json_writer out;
    call.context.open(out, home_).key("Limit").raw(std::to_string(limit));
    if (!scan_.position.empty()) out.key("ExclusiveStartKey").attributes(scan_.position);
    return call.context.close(out, {});
  }

  /// Returns whether to go on.
  bool take(const value_reader& stored) {
    if (!lead_.empty() && !partition_bytes(home_, stored).starts_with(lead_) &&
        partition_bytes(home_, stored) > lead_) {
      scan_.has_ended = true;
      return false;
    }
    if ((scan_.wants_bookkeeping || !is_bookkeeping(home_, stored)) && !scan_.take(stored))
      return false;
    scan_.position = extract_key(home_.key(), stored);
    return true;
  }

  table_scan& scan_;
  const table& home_;
  bool can_jump_;
  /// How all of the wanted partition keys start, if the scan can make use of that.
  std::string_view lead_;
};

}  // namespace

bool scans_in_order(table_link& table) {
  return !table.perform(
      [&table](session& call) { return can_scan_in_segments(call, *table.schema.home); });
}

void table_scan::run(table_link& table, const item_reader& reader) {
  scan_run scanning(*this, *table.schema.home, reader.is_settled() && scans_in_order(table));
  table.perform([&scanning](session& call) { return scanning.run(call); });
}

}  // namespace monotable::studio
