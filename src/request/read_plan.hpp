#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "request/key_selection.hpp"
#include "request/request_body.hpp"
#include "schema/item_reading.hpp"
#include "versions/entity_binding.hpp"

namespace monotable::detail {

/// The fields that `paths` name.
std::vector<const field_model*> chosen_fields(const entity_model& entity,
                                              const std::vector<path>& paths);

/// The attributes to ask for, so that `fields` can be read and the item recognised.
std::vector<path> projection_for(const entity_model& entity, field_list fields);

/// How many items each of several streams is first asked for: twice its even share.
std::size_t first_share(std::size_t wanted, std::size_t streams);

/// A query or scan as requests, and as tests of what comes back. It reads one or more streams:
/// the shards of a query, or the segments of a parallel scan.
class read_plan {
 public:
  /// Throws for a read that cannot give a right answer. `spec` must outlive the plan.
  ///
  /// Where the server cannot scan in segments, a parallel scan is one stream, and a scan of one
  /// segment reads the whole table and keeps its share of the partitions.
  explicit read_plan(const read_spec& spec, bool server_has_segments = true);

  /// Makes it a read of items that may be in other versions than the program's. Those are read
  /// whole, and the library converts and filters them. There is a binding, or null, for each
  /// source.
  void convert_by(std::vector<const entity_binding*> bindings);
  [[nodiscard]] bool converts() const { return !bindings_.empty(); }
  /// Whether the entries that DynamoDB returns show their marks.
  [[nodiscard]] bool sees_marks() const { return is_projected(mark_attribute); }

  /// Has a query that walks time buckets read the one that starts at this time.
  void enter_bucket(timestamp start);

  [[nodiscard]] std::size_t stream_count() const { return stream_count_; }
  /// Whether the requests go against the order of the sort key.
  [[nodiscard]] bool descends() const {
    return (spec_.reverse != spec_.starts_at_end) != spec_.before_cursor;
  }
  /// Whether the requests go from later values of the bounded part to earlier ones.
  [[nodiscard]] bool goes_back() const { return descends() != keys_.is_descending; }
  /// The attribute that shards are merged by; empty when there is none.
  [[nodiscard]] std::string_view sort_attribute() const { return keys_.ranged; }
  /// Whether the index lacks something, so that each item must be fetched from the table.
  [[nodiscard]] bool fetches_items() const { return fetches_; }
  /// Whether DynamoDB does that itself, as it can for a local index.
  [[nodiscard]] bool reads_past_projection() const { return selects_all_; }
  /// The attributes that make a position in a stream.
  [[nodiscard]] const std::vector<key_attribute>& position_attributes() const {
    return position_attributes_;
  }
  /// Equal for two reads exactly when a cursor of one fits the other.
  [[nodiscard]] std::string fingerprint() const;

  /// The range of a query's streams that are resumed at `sort_key`, with or without that key.
  [[nodiscard]] key_range range_from(const value& sort_key, bool inclusive) const;
  [[nodiscard]] const key_range& range() const { return keys_.range; }

  [[nodiscard]] std::string body(const request_context& context, std::size_t stream,
                                 const key_range& range, const item& start,
                                 std::optional<std::size_t> limit) const;

  /// Whether a key lies in a query's stream.
  [[nodiscard]] bool holds_position(std::size_t stream, const item& key) const;
  /// Which source an item belongs to, if any.
  [[nodiscard]] std::optional<std::size_t> source_of(const value_reader& stored) const;
  [[nodiscard]] bool in_range(std::size_t source, const value_reader& stored) const;
  /// Whether the item is alive, and passes what DynamoDB could not filter by.
  [[nodiscard]] bool accepts(std::size_t source, const value_reader& stored, timestamp now) const;
  [[nodiscard]] field_list chosen(std::size_t source) const { return sources_[source].chosen; }

 private:
  struct source_plan {
    const entity_model* entity = nullptr;
    key_range range{};
    std::vector<const field_model*> chosen{};
    /// The filter in resolved form, and the fields that it reads. `tested` is empty when the
    /// library leaves the filter to DynamoDB.
    condition filter{};
    std::vector<const field_model*> tested{};
  };

  void plan_untyped();
  void plan_keys(const read_spec& query);
  void plan_filter(source_plan& source, const condition& filter);
  void plan_marker_filter();
  void plan_projection();
  [[nodiscard]] bool is_projected(std::string_view attribute) const;
  [[nodiscard]] key_condition key_condition_of(std::size_t stream, const key_range& range) const;

  const read_spec& spec_;
  bool server_has_segments_;
  const secondary_index* index_;
  std::vector<source_plan> sources_;
  std::vector<const entity_binding*> bindings_;
  key_selection keys_;
  std::size_t stream_count_ = 1;
  std::vector<key_attribute> position_attributes_;
  condition server_filter_;
  std::vector<path> projection_;
  /// For a walk, which has one fingerprint in all its buckets.
  std::string walk_fingerprint_;
  bool fetches_ = false;
  bool selects_all_ = false;
};

}  // namespace monotable::detail
