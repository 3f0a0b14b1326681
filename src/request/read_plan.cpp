#include "request/read_plan.hpp"

#include <algorithm>

#include "expression/evaluate.hpp"
#include "expression/inspect.hpp"
#include "request/item_key.hpp"
#include "schema/encryption.hpp"
#include "schema/field_expressions.hpp"
#include "value/compression.hpp"
#include "value/text.hpp"

namespace monotable::detail {
namespace {

read_spec without_bounds(read_spec query) {
  query.lower.reset();
  query.upper.reset();
  query.prefix.reset();
  return query;
}

read_spec with_inclusive_bounds(read_spec query) {
  if (query.lower) query.lower->inclusive = true;
  if (query.upper) query.upper->inclusive = true;
  return query;
}

key_selection keys_of(const read_spec::source& source, const read_spec& query) {
  if (source.is_head) return select_keys(*source.entity, without_bounds(query));
  if (!source.cut_field.empty()) return select_keys(*source.entity, with_inclusive_bounds(query));
  return select_keys(*source.entity, query);
}

/// The source's filter, and the bounds that its key cannot apply.
condition filter_of(const read_spec::source& source, const read_spec& query) {
  condition filter = source.filter;
  if (source.cut_field.empty()) return filter;
  const path time(source.cut_field);
  if (const auto& lower = query.lower)
    filter = filter && (lower->inclusive ? time >= lower->limit : time > lower->limit);
  if (const auto& upper = query.upper)
    filter = filter && (upper->inclusive ? time <= upper->limit : time < upper->limit);
  return filter;
}

}  // namespace

std::vector<const field_model*> chosen_fields(const entity_model& entity,
                                              const std::vector<path>& paths) {
  std::vector<const field_model*> fields;
  for (const path& place : paths) add_once(fields, resolve_path(entity, place).field);
  return fields;
}

std::vector<path> projection_for(const entity_model& entity, field_list fields) {
  std::vector<path> paths;
  for (const key_attribute& attribute : entity.home().key().attributes)
    paths.emplace_back(attribute.name);
  if (!entity.spec.marker_attribute.empty()) paths.emplace_back(entity.spec.marker_attribute);
  if (has_foreign_layout(entity)) {
    for (const constant_spec& constant : entity.spec.constants)
      paths.emplace_back(constant.attribute);
  }
  if (can_hold_record(entity.home())) paths.emplace_back(mark_attribute);
  if (entity.expiry != nullptr) paths.push_back(entity.expiry->locations.front());
  for (const field_model* field : fields)
    paths.insert(paths.end(), field->locations.begin(), field->locations.end());
  return paths;
}

std::size_t first_share(std::size_t wanted, std::size_t streams) {
  return (2 * wanted / streams) + 2;
}

read_plan::read_plan(const read_spec& spec, bool server_has_segments)
    : spec_(spec),
      server_has_segments_(server_has_segments),
      index_(spec.index.empty() ? nullptr : &spec.home->index_named(spec.index)) {
  if (spec.consistent && index_ != nullptr && !index_->is_local()) {
    fail(errc::invalid_command, "a global index cannot be read consistently");
  }
  if (spec.segments == 0 || spec.segment >= spec.segments ||
      spec.segments > (spec.parallel ? 1000 : 1'000'000)) {
    fail(errc::invalid_command,
         "a scan has 1 to 1000000 segments, numbered from 0, and reads at most 1000 in parallel");
  }
  position_attributes_.assign(spec.home->key().attributes.begin(),
                              spec.home->key().attributes.end());
  for (const key_attribute& attribute : spec.home->key_of(spec.index).attributes) {
    if (!spec.home->key().has(attribute.name)) position_attributes_.push_back(attribute);
  }
  if (spec.parallel && server_has_segments) stream_count_ = spec.segments;
  if (spec.sources.front().entity == nullptr) {
    plan_untyped();
    return;
  }
  for (const read_spec::source& declared : spec.sources) {
    source_plan& source = sources_.emplace_back();
    source.entity = declared.entity;
    source.chosen = chosen_fields(*source.entity, spec.chosen);
    plan_filter(source, filter_of(declared, spec));
  }
  if (spec.walk) {
    enter_bucket(timestamp());
    if (!keys_.range.empty()) walk_fingerprint_ = fingerprint();
  } else if (!spec.is_scan) {
    plan_keys(spec);
  }
  plan_marker_filter();
  plan_projection();
}

void read_plan::convert_by(std::vector<const entity_binding*> bindings) {
  bindings_ = std::move(bindings);
  server_filter_ = {};
  projection_.clear();
  const bool is_partial = index_ != nullptr && index_->projected() != projection::all;
  fetches_ = is_partial && !index_->is_local();
  selects_all_ = is_partial && index_->is_local();
  for (source_plan& source : sources_) {
    if (has_custom(source.filter)) {
      fail(errc::schema_outdated,
           "only DynamoDB can evaluate a custom condition, and items may be in another version of "
           "the schema than this program's");
    }
    source.tested = fields_in(*source.entity, source.filter);
  }
}

void read_plan::plan_untyped() {
  sources_.emplace_back();
  server_filter_ = spec_.sources.front().filter;
  const bool partial = spec_.follow && index_ != nullptr &&
                       index_->projected() != projection::all && !spec_.keys_only;
  fetches_ = partial && !index_->is_local();
  selects_all_ = partial && index_->is_local() && spec_.chosen.empty();
  if (fetches_ || (spec_.chosen.empty() && !spec_.keys_only)) return;
  projection_ = spec_.chosen;
  for (const key_attribute& attribute : position_attributes_)
    projection_.emplace_back(attribute.name);
}

void read_plan::enter_bucket(timestamp start) {
  read_spec query = spec_;
  query.parts.at(query.walk.value().position) = start;
  plan_keys(query);
}

void read_plan::plan_keys(const read_spec& query) {
  for (std::size_t i = 0; i < sources_.size(); ++i) {
    source_plan& source = sources_[i];
    key_selection selected = keys_of(query.sources[i], query);
    source.range = selected.range;
    if (i == 0) {
      keys_ = std::move(selected);
    } else if (selected.partitions == keys_.partitions && selected.ranged == keys_.ranged) {
      keys_.range.cover(selected.range);
    } else {
      fail(errc::invalid_command,
           concat(source.entity->spec.name, " is not in the same partition as ",
                  sources_.front().entity->spec.name));
    }
  }
  stream_count_ = keys_.partitions.size();
}

bool read_plan::is_projected(std::string_view attribute) const {
  return index_ == nullptr || index_->projects(attribute) || spec_.home->key().has(attribute);
}

void read_plan::plan_filter(source_plan& source, const condition& filter) {
  const entity_model& entity = *source.entity;
  source.filter = resolve_condition(entity, filter);
  if (filter.empty()) return;
  const auto stored = stored_condition(entity, source.filter);
  bool remote = stored && spec_.sources.size() == 1;
  for_each_path(stored.value_or(condition()), [&](const path& place) {
    // DynamoDB refuses a query's filter on the key that is queried.
    remote = remote && is_projected(place.root()) &&
             (spec_.is_scan || !spec_.home->key_of(spec_.index).has(place.root()));
  });
  if (remote) server_filter_ = stored.value_or(condition());
  // A followed item can be newer than its index entry, so it is tested again.
  if (remote && (!spec_.follow || has_custom(filter))) return;
  if (has_custom(filter)) {
    fail(errc::invalid_command,
         "only DynamoDB can evaluate a custom condition, but the library must apply this filter "
         "itself");
  }
  source.tested = fields_in(entity, source.filter);
}

/// Has DynamoDB filter other entities' items out of a scan. Items with no marker are let through,
/// and the library then tells their entity from their keys.
void read_plan::plan_marker_filter() {
  const std::string_view marker = spec_.home->marker_attribute();
  if (!spec_.is_scan || marker.empty() || !is_projected(marker)) return;
  condition marked;
  for (const source_plan& source : sources_)
    marked = marked || path(marker) == source.entity->spec.marker_value;
  server_filter_ = server_filter_ && (marked || not_exists(path(marker)));
}

void read_plan::plan_projection() {
  const bool whole = spec_.chosen.empty() && !spec_.keys_only;
  const field_model* lacking = nullptr;
  std::vector<path> wanted;
  for (const source_plan& source : sources_) {
    const entity_model& entity = *source.entity;
    if (whole && (index_ == nullptr || index_->projected() == projection::all)) continue;
    std::vector<const field_model*> needed;
    for (const field_model& field : entity.fields) {
      if (field.storage == field_storage::hidden ||
          !(whole || (&field == entity.expiry && !spec_.with_expired) ||
            has(source.chosen, &field) || has(source.tested, &field))) {
        continue;
      }
      needed.push_back(&field);
      const auto projected = [this](const path& location) { return is_projected(location.root()); };
      const bool readable = field.known_from_key || std::ranges::all_of(field.locations, projected);
      if (!readable && lacking == nullptr) lacking = &field;
    }
    const std::vector<path> paths = projection_for(entity, needed);
    wanted.insert(wanted.end(), paths.begin(), paths.end());
  }
  if (lacking != nullptr && !spec_.follow) {
    fail(
        errc::invalid_command,
        concat("the index ", spec_.index,
               " does not project this field; add .follow() to fetch whole items",
               lacking->role == field_role::expiry ? "" : ", or .select() only fields that it has"),
        lacking->name);
  }
  fetches_ = lacking != nullptr && !index_->is_local();
  selects_all_ = lacking != nullptr && index_->is_local() && whole;

  if (whole || fetches_) return;
  for (const path& place : wanted) {
    if (lacking != nullptr || is_projected(place.root())) projection_.push_back(place);
  }
  for (const key_attribute& attribute : position_attributes_)
    projection_.emplace_back(attribute.name);
}

key_range read_plan::range_from(const value& sort_key, bool inclusive) const {
  key_range narrowed = keys_.range;
  if (descends()) {
    narrowed.to({sort_key, inclusive});
  } else {
    narrowed.from({sort_key, inclusive});
  }
  return narrowed;
}

key_condition read_plan::key_condition_of(std::size_t stream, const key_range& range) const {
  if (keys_.partitions.empty()) return spec_.untyped_key;
  condition tests;
  for (const key_attribute& attribute : spec_.home->key_of(spec_.index).attributes) {
    if (const value* equal = find(keys_.partitions[stream], attribute.name))
      tests = tests && path(attribute.name) == *equal;
  }
  return tests && range.test(path(keys_.ranged));
}

std::string read_plan::body(const request_context& context, std::size_t stream,
                            const key_range& range, const item& start,
                            std::optional<std::size_t> limit) const {
  json_writer out;
  context.open(out, *spec_.home);
  if (index_ != nullptr) out.key("IndexName").text(spec_.index);
  expression_writer expressions(out);
  if (!spec_.is_scan) expressions.add("KeyConditionExpression", key_condition_of(stream, range));
  expressions.add("FilterExpression", server_filter_);
  expressions.add_projection(projection_);
  expressions.finish();
  if (selects_all_) out.key("Select").text("ALL_ATTRIBUTES");
  if (spec_.consistent) out.key("ConsistentRead").raw("true");
  if (descends()) out.key("ScanIndexForward").raw("false");
  if (spec_.segments > 1 && server_has_segments_) {
    out.key("Segment").raw(std::to_string(spec_.parallel ? stream : spec_.segment));
    out.key("TotalSegments").raw(std::to_string(spec_.segments));
  }
  if (limit) out.key("Limit").raw(std::to_string(*limit));
  if (!start.empty()) out.key("ExclusiveStartKey").attributes(start);
  return context.close(out, spec_.parameters);
}

std::string read_plan::fingerprint() const {
  if (!walk_fingerprint_.empty()) return walk_fingerprint_;
  json_writer out;
  out.text(spec_.home->name()).text(spec_.index).text(std::to_string(stream_count_));
  out.text(std::to_string(spec_.segment)).text(std::to_string(spec_.segments));
  if (!server_has_segments_) out.text("no segments on the server");
  placeholders terms;
  if (!spec_.is_scan) out.text(key_condition_of(0, keys_.range).render(terms));
  for (const read_spec::source& source : spec_.sources) {
    out.text(source.entity != nullptr ? source.entity->spec.name : "");
    out.text(source.filter.render(terms));
  }
  for (const std::string& name : terms.names()) out.text(name);
  for (const operand& term : terms.values()) out.text(to_string(term.literal()));
  // A cursor has a plain hash of this, against which a guess of a value could be tested.
  const auto tests_encrypted_field = [](const source_plan& source) {
    return source.entity != nullptr && std::ranges::any_of(fields_in(*source.entity, source.filter),
                                                           &field_model::is_encrypted);
  };
  return std::ranges::any_of(sources_, tests_encrypted_field) ? keyed_hash(out.view()) : out.take();
}

bool read_plan::holds_position(std::size_t stream, const item& key) const {
  if (keys_.partitions.empty()) return true;
  return std::ranges::all_of(keys_.partitions[stream], [&key](const auto& attribute) {
    const value* found = find(key, attribute.first);
    return found != nullptr && *found == attribute.second;
  });
}

std::optional<std::size_t> read_plan::source_of(const value_reader& stored) const {
  for (std::size_t i = 0; i < sources_.size(); ++i) {
    const entity_model* entity = sources_[i].entity;
    if (entity == nullptr || is_own_item(*entity, stored)) return i;
  }
  for (std::size_t i = 0; i < bindings_.size(); ++i) {
    if (bindings_[i] != nullptr && bindings_[i]->owns(stored)) return i;
  }
  return std::nullopt;
}

bool read_plan::in_range(std::size_t source, const value_reader& stored) const {
  if (!server_has_segments_ && !spec_.parallel) {
    const auto partition = stored.find(spec_.home->key_of(spec_.index).attributes[0].name);
    return partition && crc32(key_bytes(*partition)) % spec_.segments == spec_.segment;
  }
  if (keys_.ranged.empty()) return true;
  const auto key = stored.find(keys_.ranged);
  return key && sources_[source].range.contains(*key);
}

bool read_plan::accepts(std::size_t source, const value_reader& stored, timestamp now) const {
  const source_plan& plan = sources_[source];
  if (plan.entity == nullptr) return true;
  if (!spec_.with_expired && is_expired(*plan.entity, stored, now)) return false;
  return plan.tested.empty() || holds(plan.filter, read_fields(*plan.entity, stored, plan.tested));
}

}  // namespace monotable::detail
