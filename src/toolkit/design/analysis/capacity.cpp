#include "toolkit/design/analysis/capacity.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "expression/evaluate.hpp"
#include "monotable/dynamodb_json.hpp"
#include "request/read_plan.hpp"
#include "request/write_planner.hpp"
#include "schema/item_writing.hpp"
#include "toolkit/design/analysis/link_cost.hpp"
#include "toolkit/design/analysis/sample_items.hpp"
#include "toolkit/support/text/field_input.hpp"
#include "value/attempt.hpp"

namespace monotable::toolkit::design {
namespace {

constexpr double unknown_count = std::numeric_limits<double>::infinity();
/// What a call is taken to return where nothing says: from a large partition, and from any other.
constexpr double assumed_page = 100;
constexpr double assumed_collection = 10;

double size_of(const item& attributes) {
  return static_cast<double>(item_size(attributes).value());
}

class write_pricer {
 public:
  write_pricer(const entity_model& entity, const link_pricer& links)
      : entity_(entity),
        links_(links),
        home_(entity.home()),
        expected_(entity.spec.expected),
        fields_(sample_fields(entity, 0, sample_style::typical)),
        others_(sample_fields(entity, 2, sample_style::typical)),
        stored_(sample_item(entity, fields_)),
        sample_bytes_(size_of(stored_)),
        bytes_(expected_.bytes > 0 ? expected_.bytes : sample_bytes_) {}

  entity_usage price() {
    entity_usage usage{&entity_, bytes_};
    for (const secondary_index& index : home_.indexes())
      usage.entry_bytes.push_back(entry_bytes(index, index_entry(home_, index, stored_)));
    const item key = primary_key(entity_, fields_);
    const item none;
    for (const claim_change& claim : claim_changes(entity_, {key, none}, {key, fields_}))
      usage.claim_bytes.push_back(
          static_cast<double>(claim_action(claim, sample_clock()).item_size));
    const auto add = [&](std::string what, double per_second, write_kind kind,
                         const name_list& changed) {
      write_usage& write = usage.writes.emplace_back();
      write.what = std::move(what);
      write.changed = changed;
      write.per_second = per_second;
      measure(kind, write);
    };
    add("create", expected_.creates_per_second, write_kind::create, {});
    const name_list usual = usual_update();
    add("put", usual.empty() ? expected_.updates_per_second : 0, write_kind::put, usual);
    if (!usual.empty())
      add(concat("update ", join(usual)), expected_.updates_per_second, write_kind::update, usual);
    for (const field_model* field : entity_.inputs) {
      if (is_settable(*field) && usual != name_list{field->name})
        add(concat("update ", field->name), 0, write_kind::update, {field->name});
    }
    add("delete", expected_.deletes_per_second, write_kind::erase, {});
    return usage;
  }

 private:
  [[nodiscard]] bool is_settable(const field_model& field) const {
    return !field.in_primary_key && others_.contains(field.name) && !field.is_kept() &&
           (field.role == field_role::none || field.role == field_role::expiry);
  }

  /// The declared fields, or else the last that no key or claim depends on, or else any.
  [[nodiscard]] name_list usual_update() const {
    name_list declared;
    const field_model* plainest = nullptr;
    for (const field_model& field : entity_.fields) {
      if (!is_settable(field)) continue;
      if (std::ranges::count(expected_.updated, field.name) > 0) declared.push_back(field.name);
      if (plainest == nullptr || !has(entity_.inputs, &field)) plainest = &field;
    }
    return declared.empty() && plainest != nullptr ? name_list{plainest->name} : declared;
  }

  /// Whatever the declared size has over the sample's is shared among the fields that can hold it.
  [[nodiscard]] double entry_bytes(const secondary_index& index, const item& entry) const {
    if (entry.empty() || index.projected() == projection::all) return entry.empty() ? 0 : bytes_;
    double bulky = 0;
    double projected = 0;
    for (const field_model& field : entity_.fields) {
      if (!has_size(field.kind) || !field.has_attribute() || has(entity_.inputs, &field)) continue;
      ++bulky;
      projected += index.projects(field.locations.front().root()) ? 1 : 0;
    }
    const double more = std::max(0.0, bytes_ - sample_bytes_) * projected / std::max(bulky, 1.0);
    return std::min(bytes_, size_of(entry) + more);
  }

  [[nodiscard]] write_spec command(write_kind kind, const item& fields,
                                   const name_list& changed) const {
    if (kind == write_kind::create || kind == write_kind::put) {
      auto whole = std::make_shared<value_record>(entity_);
      for (const auto& [name, plain] : fields) whole->fields[entity_.field(name).position] = plain;
      return write_of(kind, returning::stored, {&entity_, {}}, std::move(whole));
    }
    list key;
    for (const field_model* field : entity_.key_fields) key.push_back(*find(fields, field->name));
    write_spec write = write_of(
        kind, kind == write_kind::erase ? returning::nothing : returning::stored, {&entity_, key});
    for (const std::string_view name : changed) write.changes.set(path(name), *find(fields, name));
    return write;
  }

  void measure(write_kind kind, write_usage& write) const {
    item fields = fields_;
    for (const std::string_view name : write.changed)
      fields[std::string(name)] = *find(others_, name);
    const write_spec spec = command(kind, fields, write.changed);
    write_planner planner(spec, sample_clock());
    const item before = kind == write_kind::create ? item() : stored_;
    planner.follow(links_.binding_of(entity_));
    if (!planner.plan(sample_clock(), spec.returns)) {
      write.read_units = 2 * read_units_for(bytes_);
      planner.see(before.empty() ? std::nullopt : std::optional(before));
    }
    const write_plan plan = links_.plan(planner, write);
    for (const auto& [name, stamp] : plan.stamps) fields[name] = stamp;
    item after = kind == write_kind::erase ? item() : sample_item(entity_, fields);
    if (kind == write_kind::update) after = apply_update(plan.action.changes, before);

    const auto size = [this](const secondary_index& index, const item& entry) {
      return entry_bytes(index, entry);
    };
    const write_cost own = cost_of(plan, {before, after, bytes_, size}, false);
    write.item_units = own.item_units;
    write.upkeep_units += own.upkeep_units;
    for (std::size_t i = 0; i < own.index_units.size(); ++i)
      write.index_units[i] += own.index_units[i];
    links_.add_copying(entity_, write);
  }

  const entity_model& entity_;
  const link_pricer& links_;
  const table& home_;
  const workload_spec& expected_;
  item fields_, others_, stored_;
  double sample_bytes_, bytes_;
};

/// How many of the entity's items one call returns, where the pattern does not say.
double likely_items(const schema_file& schema, const access_pattern& pattern,
                    const entity_model& entity) {
  double groups = 1;
  std::size_t of_key = 0;
  for (const std::string_view name : pattern.by) {
    const field_model& field = entity.field(field_in(pattern, entity.spec, name));
    groups *= distinct_values(schema, entity, field);
    if (field.in_primary_key) ++of_key;
    for (const unique_model& unique : entity.uniques) {
      if (unique.field == &field && unique.within.empty()) return 1;
    }
  }
  if (of_key == entity.key_fields.size()) return 1;
  if (groups == unknown_count) return assumed_collection;
  if (entity.spec.expected.items == 0)
    return groups <= assumed_page ? assumed_page : assumed_collection;
  return std::clamp(std::round(entity.spec.expected.items / groups), 1.0, assumed_page);
}

pattern_usage price_pattern(const schema_file& schema, const table_usage& usage,
                            const access_pattern& pattern, const pattern_route& route) {
  pattern_usage priced{&pattern, route};
  bool fetches = false;
  const std::size_t position = schema.home->index_position(route.index);
  if (!route.is_get) {
    const entity_model& first = *pattern.entities.front();
    const item fields = sample_fields(first, 0, sample_style::readable);
    list values;
    for (const std::string_view name : pattern.by) {
      const field_model& field = first.field(field_in(pattern, first.spec, name));
      values.push_back(fields.contains(field.name) ? *find(fields, field.name) : value());
    }
    const read_spec query = query_along(route, pattern.entities, std::move(values));
    const read_plan plan(query);
    priced.shards_read = plan.stream_count();
    fetches = plan.fetches_items() || plan.reads_past_projection();
  }

  std::vector<double> counts;
  counts.reserve(pattern.entities.size());
  for (const entity_model* entity : pattern.entities)
    counts.push_back(likely_items(schema, pattern, *entity));
  const double likely = std::reduce(counts.begin(), counts.end());
  priced.items = pattern.items > 0 && !route.is_get ? pattern.items : likely;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    const entity_usage& sizes = usage.of(*pattern.entities[i]);
    const double count = counts[i] * priced.items / likely;
    priced.bytes += count * (route.index.empty() ? sizes.bytes : sizes.entry_bytes[position]);
    if (fetches) priced.fetch_units += count * read_units_for(sizes.bytes);
  }
  return priced;
}

}  // namespace

double read_units_for(double bytes) { return std::max(1.0, std::ceil(bytes / 4096)) / 2; }

double pattern_usage::query_units() const {
  const auto shards = static_cast<double>(shards_read);
  return shards * read_units_for(bytes / shards);
}

const entity_usage& table_usage::of(const entity_model& entity) const {
  return *std::ranges::find(entities, &entity, &entity_usage::entity);
}

table_usage usage_of(const schema_file& schema) {
  table_usage usage;
  const link_pricer links(schema);
  for (const entity_model* entity : schema.entities)
    usage.entities.push_back(
        within(entity->spec.name, [&] { return write_pricer(*entity, links).price(); }));
  for (const access_pattern& pattern : schema.patterns) {
    if (const pattern_route route = route_of(pattern); route.found)
      usage.patterns.push_back(price_pattern(schema, usage, pattern, route));
  }
  return usage;
}

}  // namespace monotable::toolkit::design
