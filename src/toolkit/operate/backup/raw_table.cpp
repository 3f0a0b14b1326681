#include "toolkit/operate/backup/raw_table.hpp"

#include <algorithm>

#include "monotable/untyped.hpp"
#include "operation/read.hpp"
#include "request/table_requests.hpp"
#include "toolkit/operate/live_table/table_changes.hpp"
#include "toolkit/operate/rewrite/patience.hpp"
#include "versions/schema_head.hpp"

namespace monotable::toolkit::operate {

void raw_table::execute(const procedure& one) {
  discarding_sink nothing;
  const auto failure = run(client_, &one, nothing, call_options(work.used).cancel_on(work.stop()));
  if (failure) fail(*failure);
}

std::string raw_table::check_key() {
  const json_document reply = perform([this](session& call) {
    return send_read(call, "DescribeTable", table_name_body(call.context, home, {}));
  });
  const json_node described = reply["Table"];
  if (!has_table_key(described, home))
    fail(errc::invalid_schema,
         concat("the table ", described["TableName"].text(), " has another key than the schema's"));
  const json_node made_at = described["CreationDateTime"];
  return concat(described["TableArn"].text(), " ", described["TableId"].text(), " ",
                made_at ? made_at.to_json() : "");
}

std::optional<item> raw_table::get(const std::string& name) {
  if (!can_hold_record(home)) return std::nullopt;
  return perform([&](session& call) { return read_bookkeeping(call, home, name); });
}

std::size_t raw_table::items_in_a_round() const {
  constexpr double most = 2000;
  const double budget = work.units_per_second();
  return static_cast<std::size_t>(budget > 0 ? std::clamp(budget * 2, 1.0, most) : most);
}

std::vector<item> raw_table::scan(std::size_t segments, std::string& cursor) {
  read_spec read = spec_of(scan_items(home).parallel(segments).consistent());
  read.ends_at_first_match = true;
  read.cursor = cursor;
  if (work.units_per_second() > 0)
    read.page_size = std::max<std::size_t>(1, items_in_a_round() / segments);
  std::vector<item> items;
  data::function_sink sink(
      [&items](const delivery& found) { items.push_back(found.stored.to_item()); });
  // A read that ends at its first match delivers nothing until its last request is answered.
  perform(
      [&](session& call) { return patiently(call, [&] { return run_read(call, read, sink); }); });
  cursor = sink.cursor;
  return items;
}

void raw_table::write(write_kind kind, std::vector<item> items) {
  if (items.empty()) return;
  std::vector<write_spec> writes;
  writes.reserve(items.size());
  for (item& one : items)
    writes.push_back(write_of(kind, returning::nothing, {home, std::move(one)}));
  bulk_spec<write_spec> all = bulk_of(std::move(writes), {});
  all.limits.units_per_second = work.units_per_second();
  discarding_sink nothing;
  const auto failure = run(client_, &all, nothing, call_options(work.used).cancel_on(work.stop()));
  if (!failure) return;
  if (work.is_stopping()) fail(errc::cancelled, "interrupted");
  fail(failure->unfinished().empty() ? *failure : failure->unfinished().front().error);
}

void raw_table::put(std::vector<item> items) { write(write_kind::put, std::move(items)); }

void raw_table::erase(std::vector<item> keys) { write(write_kind::erase, std::move(keys)); }

}  // namespace monotable::toolkit::operate
