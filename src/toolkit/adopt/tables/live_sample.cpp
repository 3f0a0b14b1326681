#include "toolkit/adopt/tables/live_sample.hpp"

#include <algorithm>
#include <deque>

#include "monotable/detail/schema/entity_rules.hpp"
#include "monotable/dynamodb_json.hpp"
#include "request/request_body.hpp"
#include "schema/item_reading.hpp"
#include "schema/ledger.hpp"
#include "toolkit/adopt/formats/formats.hpp"
#include "value/attempt.hpp"
#include "wire/json_writer.hpp"

namespace monotable::toolkit::adopt {
namespace {

/// What one read unit pays for, when the read is eventually consistent.
constexpr double bytes_per_unit = 8192;
constexpr double least_page_units = 0.5;
/// A table that is larger than the budget is read in several places, so that one large partition
/// does not make up the whole sample.
constexpr double most_segments = 32;
constexpr double least_segment_units = 4;
constexpr std::size_t most_readers = 128;

json_writer& open_request(json_writer& out, std::string_view table_name) {
  return out.open_object().key("TableName").text(table_name);
}

/// All of a table's tags, as a JSON array.
std::string tags_of(request_sender send, std::string_view arn) {
  std::vector<std::string> tags;
  std::string position;
  do {
    json_writer out;
    out.open_object().key("ResourceArn").text(arn);
    if (!position.empty()) out.key("NextToken").text(position);
    const json_document page = send("ListTagsOfResource", out.close_object().take());
    for (const json_node tag : page["Tags"].elements()) tags.push_back(tag.to_json());
    position = page["NextToken"].text();
  } while (!position.empty());
  return concat("[", join(tags, ","), "]");
}

class table_sampler {
 public:
  table_sampler(request_sender send, std::string_view name, std::string_view partition_key,
                double budget, std::size_t segments, data::job& work)
      : send_(send),
        name_(name),
        partition_key_(partition_key),
        budget_(budget),
        segments_(segments),
        work_(work) {
    for (std::size_t number = 0; number < segments; ++number) unfinished_.push_back({number});
  }

  live_sample read() {
    while (!unfinished_.empty() && page_size() > 0) {
      read_page();
      work_.pause_at("read", sample_.items.size());
    }
    sample_.is_whole = unfinished_.empty();
    return std::move(sample_);
  }

 private:
  struct segment {
    std::size_t number;
    std::string start{};
    /// The last partition key to read, if another reader has those after it. Otherwise empty.
    std::string end{};
  };

  /// As many items as this segment's share of the budget pays for, with room for larger ones. Pages
  /// start small, and grow with what is known of the items' size.
  [[nodiscard]] std::size_t page_size() const {
    const auto count = static_cast<double>(sample_.items.size());
    const double left = budget_ - work_.used.read_units - least_page_units;
    if (count == 0) return left >= 0 ? 1 : 0;
    const double affordable = left * bytes_per_unit * count / static_cast<double>(bytes_);
    if (affordable < 1) return 0;
    double size = std::min(affordable / static_cast<double>(unfinished_.size() + 2), 8 * count);
    if (work_.units_per_second() > 0)
      size = std::min(size, affordable * work_.units_per_second() / left);
    return static_cast<std::size_t>(std::clamp(size, 1.0, 1e6));
  }

  void read_page() {
    json_writer out;
    open_request(out, name_).key("Limit").raw(std::to_string(page_size()));
    out.key("ReturnConsumedCapacity").text("TOTAL");
    segment next = std::move(unfinished_.front());
    unfinished_.pop_front();
    if (segments_ > 1) {
      out.key("Segment").raw(std::to_string(next.number));
      out.key("TotalSegments").raw(std::to_string(segments_));
    }
    if (!next.start.empty()) out.key("ExclusiveStartKey").raw(next.start);
    const json_document reply = send_("Scan", out.close_object().take());

    std::size_t bytes = 0;
    std::vector<std::string> partitions;
    bool has_ended = !reply["LastEvaluatedKey"];
    for (const json_node stored : reply["Items"].elements()) {
      item whole = stored.as_item().to_item();
      // These are the library's own, and must not become fields.
      std::erase_if(whole, [](const auto& attribute) {
        return attribute.first == mark_attribute || is_in_ledger(attribute.first);
      });
      bytes += item_size(whole).value_or(0);
      const std::string_view partition = stored[partition_key_]["S"].text();
      if (!next.end.empty() && partition > next.end) {
        has_ended = true;
        continue;
      }
      if (partitions.empty() || partitions.back() != partition) partitions.emplace_back(partition);
      // A table's schema record says nothing that its items do not.
      if (!partition.starts_with(concat(reserved_prefix, "schema#")))
        sample_.items.push_back({std::move(whole)});
    }
    bytes_ += bytes;
    work_.used.read_units +=
        std::max({reply["ConsumedCapacity"]["CapacityUnits"].number().value_or(0),
                  static_cast<double>(bytes) / bytes_per_unit, least_page_units});
    if (has_ended) return;
    next.start = reply["LastEvaluatedKey"].to_json();
    if (next.end.empty()) fork_if_sorted(next, partitions, reply["LastEvaluatedKey"]);
    unfinished_.push_back(std::move(next));
  }

  /// DynamoDB scans partitions in the order of their hashes, which makes any stretch a fair sample.
  /// Local engines go by the keys' text, so there a second reader skips to the next kind of key.
  void fork_if_sorted(segment& reader, const std::vector<std::string>& partitions,
                      json_node last_key) {
    constexpr std::size_t beyond_chance = 12;
    if (partitions.size() < beyond_chance || !std::ranges::is_sorted(partitions)) return;
    const std::string_view last = partitions.back();
    const std::size_t label = last.find_first_of("#|:_-");
    // The highest character of Unicode sorts after every key that starts with this label.
    const std::string end = concat(last.substr(0, label + 1), "\xF4\x8F\xBF\xBF");
    if (label == std::string_view::npos || last >= end || unfinished_.size() >= most_readers)
      return;
    item start = last_key.as_item().to_item();
    start[std::string(partition_key_)] = end;
    reader.end = end;
    json_writer out;
    out.attributes(start);
    unfinished_.push_back({reader.number, out.take()});
  }

  request_sender send_;
  std::string_view name_, partition_key_;
  double budget_;
  std::size_t segments_;
  data::job& work_;
  std::deque<segment> unfinished_;
  live_sample sample_;
  std::size_t bytes_ = 0;
};

}  // namespace

std::string only_table(request_sender send) {
  const json_document reply = send("ListTables", "{}");
  std::vector<name_list> tables;
  for (const json_node name : reply["TableNames"].elements()) tables.push_back({name.text()});
  if (tables.empty())
    fail(errc::table_not_found, "there is no table for `monotable adopt` to read");
  return std::string(tables[choose_table(tables, {})].front());
}

live_sample sample_table(request_sender send, std::string_view name, double budget,
                         schema_draft& draft, data::job& work) {
  json_writer out;
  const std::string body = open_request(out, name).close_object().take();
  const json_document described = send("DescribeTable", body);
  raw_parameters further;
  // A server that lacks one of these has none of what it describes.
  const auto ask = [&](std::string_view what, function_ref<void()> work) {
    const result<void> asked = attempt(work);
    if (!asked && asked.error().aws_type() != "UnknownOperationException")
      draft.carry(what, [&asked] { fail(asked.error()); });
  };
  ask("point-in-time recovery", [&] {
    const json_document reply = send("DescribeContinuousBackups", body);
    if (const json_node backups = reply["ContinuousBackupsDescription"])
      further.push_back({"ContinuousBackupsDescription", backups.to_json()});
  });
  ask("the tags",
      [&] { further.push_back({"Tags", tags_of(send, described["Table"]["TableArn"].text())}); });
  const auto& tree = draft.storage.keep(
      parse_source(with_parameters(described.root().to_json(), further), "the reply"));
  if (!read_description({{}, source_node(tree.get()), {}}, draft) ||
      draft.home.key.partition.empty())
    fail(errc::service_failed, "the reply to DescribeTable has no KeySchema");
  draft.carry("the time to live", [&] {
    const json_document reply = send("DescribeTimeToLive", body);
    const json_node expiry = reply["TimeToLiveDescription"];
    if (has(name_list{"ENABLED", "ENABLING"}, expiry["TimeToLiveStatus"].text()))
      draft.home.expiry = draft.keep(expiry["AttributeName"].text());
  });

  const bool fits =
      described["Table"]["TableSizeBytes"].number().value_or(0) <= budget * bytes_per_unit;
  const double segments = fits ? 1 : std::clamp(budget / least_segment_units, 1.0, most_segments);
  return table_sampler(send, name, draft.home.key.partition.front().name, budget,
                       static_cast<std::size_t>(segments), work)
      .read();
}

}  // namespace monotable::toolkit::adopt
