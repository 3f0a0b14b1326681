#include "operation/read.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "operation/bound_sources.hpp"
#include "operation/fetch.hpp"
#include "operation/linked_parents.hpp"
#include "operation/scan_segments.hpp"
#include "request/cursor_codec.hpp"
#include "request/item_key.hpp"
#include "request/read_plan.hpp"
#include "request/tenancy.hpp"
#include "request/time_buckets.hpp"
#include "schema/item_reading.hpp"
#include "value/text.hpp"

namespace monotable::detail {
namespace {

constexpr std::size_t unlimited = std::numeric_limits<std::size_t>::max();

/// One shard or segment, a page at a time.
struct stream {
  key_range range;
  /// The last entry taken, which is where a cursor resumes.
  item position;
  /// Where the next request starts.
  item resume;
  json_document page;
  /// The page's items. If more pages follow, the last entry is only the key where this one ended,
  /// so that a merge can move past items that a filter removed.
  std::vector<json_node> entries;
  std::size_t next = 0;
  bool has_more_pages = true;
  /// Whether a cursor has made `range` narrower than the query's.
  bool is_narrowed = false;
  std::size_t pages_read = 0;
  /// Whether it had anything left when the current round began.
  bool was_open = true;

  void start_after(const item& key) {
    position = key;
    resume = key;
  }
  [[nodiscard]] bool has_entry() const { return next < entries.size(); }
  [[nodiscard]] bool needs_page() const { return !has_entry() && has_more_pages; }
};

struct candidate {
  std::size_t stream;
  std::size_t source;
  value_reader stored;
};

class read_run {
 public:
  read_run(session& call, const read_spec& spec, bool server_has_segments, result_sink& sink)
      : call_(call),
        spec_(spec),
        sink_(sink),
        plan_(spec, server_has_segments),
        streams_(plan_.stream_count()),
        sources_(call, spec) {
    if (spec.walk)
      buckets_.emplace(spec, plan_.goes_back(), call.world.now() + largest_accepted_skew);
    first_bucket_ = bucket();
    open_streams();
    if (spec.parent != nullptr && !spec.count_only && spec.chosen.empty())
      parents_.emplace(call, spec);
    if (spec.cursor.empty()) return;
    const cursor_content cursor = codec().decode(spec.cursor);
    key_version_ = cursor.key_version;
    resume(cursor.positions);
  }

  task<> run() {
    std::vector<read_position> before_first_match;
    while (remaining() > 0 && has_more()) {
      if (sink_.count == 0 && pages_ > 0) before_first_match = positions();
      if (!has_open_stream()) {
        buckets_.value().advance();
        open_streams();
      }
      if (ends_before_next_page(before_first_match)) break;
      for (stream& one : streams_) one.was_open = one.has_entry() || one.has_more_pages;
      if (!sources_.are_current()) co_await follow_schema();
      co_await fetch_pages();
      const bool has_converted = plan_.converts();
      if (sources_.are_overdue()) co_await follow_schema();
      if (!plan_.converts() && has_entry_to_convert()) start_converting();
      if (plan_.converts() != has_converted) continue;
      const std::vector<candidate> candidates = take_candidates();
      sink_.expect(spec_.count_only ? 0 : candidates.size());
      if (plan_.fetches_items()) {
        co_await deliver_followed(candidates);
      } else {
        const timestamp now = call_.world.now();
        for (const candidate& found : candidates) deliver(found, found.stored, now);
      }
      if (parents_) co_await parents_->deliver(sink_);
      co_await call_.hand_over();
    }
    finish_page();
  }

 private:
  /// Throws if another page is needed, and the budget has none left.
  [[nodiscard]] bool ends_before_next_page(const std::vector<read_position>& before_first_match) {
    if (call_.lazy || std::ranges::none_of(streams_, &stream::needs_page)) return false;
    if (spec_.ends_at_first_match) return sink_.count > 0;
    if (pages_ >= spec_.page_budget + streams_.size() - 1) fail_on_budget(before_first_match);
    return false;
  }

  void open_streams() {
    if (buckets_) plan_.enter_bucket(buckets_->current());
    last_stream_ = 0;
    for (stream& one : streams_) {
      one = {};
      one.range = plan_.range();
      one.has_more_pages = !one.range.empty();
    }
  }

  [[nodiscard]] std::size_t remaining() const {
    return spec_.limit ? *spec_.limit - (sink_.count - heads_delivered_) : unlimited;
  }

  [[nodiscard]] bool has_open_stream() const {
    return std::ranges::any_of(
        streams_, [](const stream& one) { return one.has_entry() || one.has_more_pages; });
  }

  [[nodiscard]] bool has_more() const {
    return has_open_stream() || (buckets_ && buckets_->has_next() && !plan_.range().empty());
  }

  [[nodiscard]] timestamp bucket() const { return buckets_ ? buckets_->current() : timestamp(); }

  /// Throws if by the table's head the read would not be whole.
  task<> follow_schema() {
    const bool has_changed = co_await sources_.follow();
    if (!has_changed) co_return;
    if (key_version_.value_or(sources_.key_version()) != sources_.key_version())
      fail(errc::invalid_cursor,
           "a migration has changed the items' keys since this read began; start it again");
    key_version_ = sources_.key_version();
    if (plan_.converts()) {
      plan_.convert_by(sources_.bindings());
    } else if (sources_.need_conversion()) {
      start_converting();
    }
  }

  /// Drops the entries that were asked for in the program's own terms, to read them again whole.
  void start_converting() {
    plan_.convert_by(sources_.bindings());
    for (stream& one : streams_) {
      one.entries.clear();
      one.next = 0;
      one.resume = one.position;
      one.has_more_pages = one.was_open;
    }
  }

  /// A stale read can bring an item of a past version, and so can a writer that ignores the record.
  [[nodiscard]] bool has_entry_to_convert() const {
    for (const entity_binding* binding : sources_.bindings()) {
      if (binding == nullptr || binding->reads_all_versions() || !plan_.sees_marks()) continue;
      for (const stream& one : streams_) {
        // The last entry of a page that has another after it is only a key.
        const std::size_t end =
            one.entries.size() - (one.has_entry() && one.has_more_pages ? 1 : 0);
        for (std::size_t i = one.next; i < end; ++i) {
          const value_reader stored = one.entries[i].as_item();
          if (!binding->reads_as_it_is(stored) && binding->owns(stored)) return true;
        }
      }
    }
    return false;
  }

  [[nodiscard]] cursor_codec codec() const {
    // A query names its tenant in its key, but the scans of two tenants look alike.
    const std::string tenant = spec_.is_scan ? call_.tenant.value_or("") : "";
    return {plan_.fingerprint() + tenant, plan_.position_attributes(), streams_.size(),
            call_.settings.cursor_secrets, buckets_.has_value()};
  }

  [[nodiscard]] cursor_content cursor_at(std::vector<read_position> places) const {
    return {std::move(places), key_version_.value_or(0)};
  }

  [[nodiscard]] item position_of(const value_reader& stored) const {
    item key = extract_key(spec_.home->key(), stored);
    if (!spec_.index.empty()) key.merge(extract_key(spec_.home->key_of(spec_.index), stored));
    return key;
  }

  /// A merge is ordered by sort key and then by shard, so one position resumes every shard.
  void resume_merge(const read_position& from) {
    if (buckets_) {
      buckets_->resume_at(from.bucket);
      open_streams();
    }
    last_stream_ = from.stream;
    if (from.key.empty()) return;
    if (!plan_.holds_position(from.stream, from.key))
      fail(errc::invalid_cursor, "the cursor points outside the query");
    for (std::size_t i = 0; i < streams_.size(); ++i) {
      stream& one = streams_[i];
      const bool came_earlier = plan_.descends() ? i > from.stream : i < from.stream;
      if (i == from.stream) {
        one.start_after(from.key);
      } else if (const value* sort_key = find(from.key, plan_.sort_attribute())) {
        one.range = plan_.range_from(*sort_key, !came_earlier);
        one.has_more_pages = !one.range.empty();
        one.is_narrowed = true;
      } else {
        one.has_more_pages = !came_earlier;
      }
    }
  }

  void resume(const std::vector<read_position>& from) {
    if (!spec_.is_scan) {
      resume_merge(from.front());
      return;
    }
    for (stream& one : streams_) one.has_more_pages = false;
    for (const read_position& position : from) {
      stream& one = streams_[position.stream];
      one.has_more_pages = true;
      one.start_after(position.key);
    }
  }

  [[nodiscard]] std::vector<read_position> positions() const {
    if (!spec_.is_scan) return {{last_stream_, streams_[last_stream_].position, bucket()}};
    std::vector<read_position> unfinished;
    for (std::size_t i = 0; i < streams_.size(); ++i) {
      if (streams_[i].has_entry() || streams_[i].has_more_pages)
        unfinished.push_back({i, streams_[i].position});
    }
    return unfinished;
  }

  /// The `Limit` of a stream's next request, if it needs one. At first that is just the number of
  /// items still wanted, and it grows as items turn out not to match.
  [[nodiscard]] std::optional<std::size_t> request_limit(const stream& one) const {
    constexpr std::size_t more_than_a_page_holds = 1'000'000;
    if (remaining() >= more_than_a_page_holds) return std::nullopt;
    std::size_t wanted = remaining();
    if (streams_.size() > 1) {
      // Each further page that a stream needs shows that it holds more than its share, and
      // multiplies the request by four.
      constexpr std::size_t most_multiplications = 10;
      std::size_t share = first_share(wanted, streams_.size());
      for (std::size_t page = 0; page < std::min(one.pages_read, most_multiplications); ++page)
        share *= 4;
      wanted = std::min(wanted, share);
    }
    if (one.resume.empty())
      wanted += static_cast<std::size_t>(
          std::ranges::count(spec_.sources, true, &read_spec::source::is_head));
    if (evaluated_ > sink_.count && passed_over_) {
      // Ask for twice as many as the rate of matches so far suggests are needed.
      const std::size_t evaluated_per_match = (evaluated_ + sink_.count) / (sink_.count + 1);
      wanted *= 2 * std::min(evaluated_per_match, more_than_a_page_holds);
    }
    return wanted < more_than_a_page_holds ? std::optional(wanted) : std::nullopt;
  }

  task<> fetch_page(std::size_t number) {
    stream& one = streams_[number];
    one.page = {};
    const std::string_view operation = spec_.is_scan ? "Scan" : "Query";
    response received = co_await send(
        call_, operation,
        plan_.body(call_.context, number, one.range, one.resume,
                   spec_.page_size && !spec_.limit ? spec_.page_size : request_limit(one)),
        effect::read);
    if (received.refusal) fail(*received.refusal);
    one.page = std::move(received.body);
    if (!one.page["Items"]) fail(errc::service_failed, "the reply has no Items");
    one.entries = one.page["Items"].elements();
    one.next = 0;
    ++one.pages_read;
    const auto scanned = static_cast<std::size_t>(
        std::clamp(one.page["ScannedCount"].number().value_or(0), 0.0, 1e9));
    passed_over_ = passed_over_ || scanned > one.entries.size();
    evaluated_ += scanned;
    call_.used.items_read += scanned;
    const json_node end = one.page["LastEvaluatedKey"];
    // A partition of a table with no sort key has one item, so nothing follows it. Asked for what
    // does, dynoxide gives that item again.
    const bool has_only_item = scanned > 0 && !spec_.is_scan && spec_.index.empty() &&
                               spec_.home->key().attributes.size() == 1;
    one.has_more_pages = end && !has_only_item;
    if (one.has_more_pages) {
      one.resume = end.as_item().to_item();
      one.entries.push_back(end);
    }
  }

  task<> fetch_pages() {
    std::vector<task<>> fetches;
    for (std::size_t i = 0; i < streams_.size(); ++i) {
      if (streams_[i].needs_page()) fetches.push_back(fetch_page(i));
    }
    pages_ += fetches.size();
    for (const task<>& fetch : fetches) co_await fetch;
  }

  /// The stream whose entry comes next; nothing if that cannot be known without another page.
  [[nodiscard]] std::optional<std::size_t> next_stream() const {
    std::optional<std::size_t> best;
    std::optional<value_reader> best_key;
    for (std::size_t n = 0; n < streams_.size(); ++n) {
      const std::size_t i = plan_.descends() ? streams_.size() - 1 - n : n;
      const stream& one = streams_[i];
      if (one.needs_page() && !spec_.is_scan && !plan_.sort_attribute().empty())
        return std::nullopt;
      if (one.needs_page() && !spec_.is_scan) break;
      if (!one.has_entry()) continue;
      if (streams_.size() == 1 || plan_.sort_attribute().empty()) return i;
      const value_reader key =
          one.entries[one.next].as_item().find(plan_.sort_attribute()).value_or(value_reader());
      if (!best_key || (plan_.descends() ? compare_keys(key, *best_key) > 0
                                         : compare_keys(key, *best_key) < 0)) {
        best = i;
        best_key = key;
      }
    }
    return best;
  }

  [[nodiscard]] bool was_taken_before(const stream& one, const value_reader& stored) const {
    const auto key = one.is_narrowed ? stored.find(plan_.sort_attribute()) : std::nullopt;
    return key && !one.range.contains(*key);
  }

  /// Such an entry does not even become a position, which a cursor would show.
  [[nodiscard]] bool is_hidden_from_tenant(const stream& one, const value_reader& stored) const {
    if (spec_.sources.front().entity == nullptr) return false;
    // A query's partition is the tenant's own.
    if (!spec_.is_scan && one.needs_page()) return false;
    const auto source = plan_.source_of(stored);
    if (!source) return spec_.is_scan;
    return !is_visible_to(call_.tenant.value(), *spec_.sources[*source].entity, stored);
  }

  /// Takes entries in order, up to as many as could still be needed.
  std::vector<candidate> take_candidates() {
    std::vector<candidate> candidates;
    std::vector<std::optional<value_reader>> last_taken(streams_.size());
    std::size_t counted = 0;
    for (auto number = next_stream(); number && counted < remaining(); number = next_stream()) {
      stream& one = streams_[*number];
      const value_reader stored = one.entries[one.next].as_item();
      ++one.next;
      if (was_taken_before(one, stored)) continue;
      if (call_.tenant && is_hidden_from_tenant(one, stored)) {
        passed_over_ = true;
        continue;
      }
      last_taken[*number] = stored;
      last_stream_ = *number;
      if (one.needs_page()) continue;  // That was the page's end, not an item.
      const auto source = plan_.source_of(stored);
      if (source && plan_.in_range(*source, stored)) {
        candidates.push_back({*number, *source, stored});
        if (!spec_.sources[*source].is_head) ++counted;
      } else {
        if (!source) ++sink_.skipped;
        passed_over_ = true;
      }
    }
    for (std::size_t i = 0; i < streams_.size(); ++i) {
      const auto& last = last_taken[i];
      if (last && has_more()) streams_[i].position = position_of(*last);
    }
    return candidates;
  }

  void deliver(const candidate& found, const value_reader& stored, timestamp now) {
    try {
      const bool may_need_conversion = plan_.converts() || plan_.fetches_items();
      const entity_binding* binding =
          may_need_conversion ? sources_.bindings()[found.source] : nullptr;
      // Items can be erased although the program could not hold their values.
      const bool needs_no_fields =
          (spec_.keys_only || spec_.as_stored) && spec_.sources[found.source].filter.empty();
      const bool is_of_other_version = binding != nullptr && !binding->reads_as_it_is(stored);
      if (is_of_other_version && !spec_.with_expired && binding->has_expired(stored, now)) {
        passed_over_ = true;
      } else if (!is_of_other_version || needs_no_fields) {
        deliver_if_accepted(found, stored, stored, now);
      } else {
        const item view = binding->view_of(stored);
        const value_reader converted(view);
        if (belongs_to(binding->own(), converted))
          deliver_if_accepted(found, converted, spec_.as_stored ? stored : converted, now);
      }
    } catch (const exception& failure) {
      if (!spec_.lists_undecodable || failure.error().code() != errc::decode_failed) throw;
      sink_.undecodable.push_back({extract_key(spec_.home->key(), stored), failure.error()});
      passed_over_ = true;
    }
  }

  void deliver_if_accepted(const candidate& found, const value_reader& tested,
                           const value_reader& stored, timestamp now) {
    if (!plan_.accepts(found.source, tested, now)) {
      passed_over_ = true;
      return;
    }
    if (!spec_.count_only) {
      sink_.accept({.source = found.source,
                    .entity = spec_.sources[found.source].entity,
                    .stored = stored,
                    .chosen = plan_.chosen(found.source)});
      ++call_.used.items_returned;
      if (parents_) parents_->add(sink_.count, stored);
    }
    ++sink_.count;
    if (spec_.sources[found.source].is_head) ++heads_delivered_;
    if (sink_.count == 1 && !spec_.cursor.empty() && !spec_.is_scan)
      first_match_ = {found.stream, position_of(found.stored), bucket()};
  }

  task<> deliver_followed(const std::vector<candidate>& candidates) {
    constexpr std::size_t items_at_once = 400;
    const key_schema& index_key = spec_.home->key_of(spec_.index);
    const fetch_options options;
    for (std::size_t first = 0; first < candidates.size(); first += items_at_once) {
      const auto some =
          std::span(candidates).subspan(first, std::min(items_at_once, candidates.size() - first));
      std::vector<wanted_item> wanted;
      for (const candidate& found : some)
        wanted.push_back({spec_.home, extract_key(spec_.home->key(), found.stored)});
      const fetched_items fetched = co_await fetch_items(call_, wanted, options);
      if (sources_.are_overdue()) co_await sources_.renew();
      const timestamp now = call_.world.now();
      for (std::size_t i = 0; i < some.size(); ++i) {
        // An index lags, so the item may be gone, or no longer at this place in it.
        const auto& stored = fetched.items[i];
        if (stored && extract_key(index_key, *stored) == extract_key(index_key, some[i].stored) &&
            plan_.source_of(*stored) == some[i].source) {
          deliver(some[i], *stored, now);
        }
      }
      if (parents_) co_await parents_->deliver(sink_);
      if (first + items_at_once < candidates.size()) co_await call_.hand_over();
    }
  }

  void finish_page() {
    sink_.reversed = spec_.before_cursor;
    if (!has_more() && !first_match_) return;
    const cursor_codec cursors = codec();
    if (has_more()) sink_.cursor = cursors.encode(cursor_at(positions()));
    if (first_match_) sink_.back_cursor = cursors.encode(cursor_at({*first_match_}));
  }

  /// The error's own cursor lies before the matches so far, since the caller may never look at
  /// them.
  [[noreturn]] void fail_on_budget(const std::vector<read_position>& before_first_match) {
    finish_page();
    error failure(
        errc::read_budget_exceeded,
        concat("the read found ", std::to_string(sink_.count), " items in ", std::to_string(pages_),
               " pages and is not finished; ",
               buckets_ ? "each time bucket takes one, so give closer bounds" : "add a limit",
               ", raise the read budget, or read lazily"));
    std::string& cursor = details_of(failure).cursor;
    cursor =
        before_first_match.empty() ? spec_.cursor : codec().encode(cursor_at(before_first_match));
    if (cursor.empty()) {
      std::vector<read_position> starts(spec_.is_scan ? streams_.size() : 1);
      for (std::size_t i = 0; i < starts.size(); ++i) starts[i] = {i, {}, first_bucket_};
      cursor = codec().encode(cursor_at(starts));
    }
    details_of(failure).partial = sink_.take_partial();
    fail(std::move(failure));
  }

  session& call_;
  const read_spec& spec_;
  result_sink& sink_;
  read_plan plan_;
  std::vector<stream> streams_;
  bound_sources sources_;
  std::optional<linked_parents> parents_;
  std::optional<time_buckets> buckets_;
  timestamp first_bucket_;
  /// That of the keys which the positions are in. Empty until the read has begun.
  std::optional<std::size_t> key_version_;
  std::size_t last_stream_ = 0;
  std::size_t heads_delivered_ = 0;
  std::size_t pages_ = 0;
  /// How many items DynamoDB has read, before any filter.
  std::size_t evaluated_ = 0;
  /// Whether DynamoDB or the library has left out any item that was read.
  bool passed_over_ = false;
  std::optional<read_position> first_match_;
};

}  // namespace

task<> run_read(session& call, const read_spec& read, result_sink& sink) {
  if (read.is_scan && !call.settings.allow_scans)
    fail(errc::scan_forbidden, "the client's options forbid scans");
  if (read.limit == 0 || read.page_budget == 0)
    fail(errc::invalid_command, "a limit or read budget must be at least 1");
  if (read.before_cursor && call.lazy)
    fail(errc::invalid_command, "a lazy range only goes forward; use .reverse().after(cursor)");
  if (read.lists_undecodable && (call.lazy || read.count_only))
    fail(errc::invalid_command, "only a page can list the items that do not decode");
  bool server_has_segments = true;
  if (read.segments > 1) server_has_segments = co_await can_scan_in_segments(call, *read.home);
  read_run run(call, read, server_has_segments, sink);
  co_await run.run();
}

}  // namespace monotable::detail
