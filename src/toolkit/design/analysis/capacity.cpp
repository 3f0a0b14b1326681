#include "toolkit/design/analysis/capacity.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "expression/evaluate.hpp"
#include "monotable/dynamodb_json.hpp"
#include "request/pattern_commands.hpp"
#include "request/read_plan.hpp"
#include "request/write_planner.hpp"
#include "schema/field_expressions.hpp"
#include "schema/item_writing.hpp"
#include "toolkit/design/analysis/link_cost.hpp"
#include "toolkit/design/analysis/sample_items.hpp"
#include "toolkit/support/text/field_input.hpp"
#include "value/attempt.hpp"

namespace monotable::toolkit::design {
namespace {

double size_of(const item& attributes) {
  return static_cast<double>(item_size(attributes).value());
}

bool is_settable(const field_model& field) {
  return !field.in_primary_key && field.storage != field_storage::hidden &&
         field.kind != field_kind::null && !field.is_kept() &&
         (field.role == field_role::none || field.role == field_role::expiry);
}

class write_pricer {
 public:
  /// `bytes` is zero if the size is not declared.
  write_pricer(const entity_model& entity, const link_pricer& links, double bytes)
      : entity_(entity),
        links_(links),
        home_(entity.home()),
        expected_(entity.spec.expected),
        fields_(sample_fields(entity, 0, sample_style::typical)),
        others_(sample_fields(entity, 2, sample_style::typical)),
        stored_(sample_item(entity, fields_)),
        sample_bytes_(size_of(stored_)),
        bytes_(bytes > 0 ? bytes : sample_bytes_),
        bulky_(bulky_fields(entity, [this](const field_model& field) { return is_input(field); })) {
  }

  entity_usage price() {
    entity_usage usage{&entity_, bytes_};
    for (const secondary_index& index : home_.indexes()) {
      usage.entry_bytes.push_back(entry_bytes(index, index_entry(home_, index, stored_)));
      usage.index_shares.push_back(1);
      for (const sparse_spec& sparse : entity_.spec.sparse) {
        if (sparse.index == index.name())
          usage.index_shares.back() *= share_passing(entity_, sparse.when());
      }
    }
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
    const name_list usual =
        usual_update(entity_, [this](const field_model& field) { return is_input(field); });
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
  [[nodiscard]] bool is_input(const field_model& field) const {
    return has(entity_.inputs, &field);
  }

  /// Whatever the declared size has over the sample's is shared among the fields that can hold it.
  [[nodiscard]] double entry_bytes(const secondary_index& index, const item& entry) const {
    if (entry.empty() || index.projected() == projection::all) return entry.empty() ? 0 : bytes_;
    const auto projected = std::ranges::count_if(bulky_, [&index](const field_model* field) {
      return index.projects(field->locations.front().root());
    });
    const double more = std::max(0.0, bytes_ - sample_bytes_) * static_cast<double>(projected) /
                        static_cast<double>(std::max<std::size_t>(bulky_.size(), 1));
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
    for (const std::string_view name : changed) {
      if (const value* plain = find(fields, name)) {
        write.changes.set(path(name), *plain);
      } else {
        write.changes.remove(path(name));
      }
    }
    return write;
  }

  void measure(write_kind kind, write_usage& write) const {
    item fields = fields_;
    for (const std::string_view name : write.changed) {
      fields.erase(std::string(name));
      if (const value* other = find(others_, name)) fields.emplace(name, *other);
    }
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
  field_sequence bulky_;
};

/// Plans the pattern's query for a sample's values, to see how many requests it makes.
read_spec sample_query(const access_pattern& pattern, const pattern_route& route) {
  const entity_model& first = *pattern.entities.front();
  const item fields = sample_fields(first, 0, sample_style::readable);
  list values;
  for (const std::string_view text : pattern.by) {
    const resolved_path place = resolve_path(first, path_to(term_in(pattern, first.spec, text)));
    const value* plain = find(fields, place.place);
    values.push_back(plain != nullptr ? *plain : sample_value_of(*place.declared));
  }
  return query_along(pattern, route, pattern.entities, std::move(values));
}

pattern_usage price_pattern(const census& counts, const table_usage& usage,
                            const access_pattern& pattern, const pattern_route& route) {
  pattern_usage priced{&pattern, route};
  bool fetches = false;
  if (!route.is_get) {
    const read_spec query = sample_query(pattern, route);
    const read_plan plan(query);
    priced.shards_read = plan.stream_count();
    fetches = plan.fetches_items() || plan.reads_past_projection();
  }

  const std::size_t position = counts.schema().home->index_position(route.index);
  const std::vector<double> returned = counts.items_returned(pattern);
  for (std::size_t i = 0; i < returned.size(); ++i) {
    const entity_model& entity = *pattern.entities[i];
    const entity_usage& sizes = usage.of(entity);
    const double read = counts.items_read(pattern, entity, terms_at(pattern, entity, route.order),
                                          filter_for(pattern, entity, route.index), returned[i]);
    priced.items += returned[i];
    priced.items_read += read;
    priced.bytes += read * (route.index.empty() ? sizes.bytes : sizes.entry_bytes[position]);
    priced.entity_fetch_units.push_back(
        fetches ? read * read_units_for(sizes.bytes) * (pattern.consistent ? 2 : 1) : 0);
    priced.fetch_units += priced.entity_fetch_units.back();
  }
  return priced;
}

}  // namespace

double read_units_for(double bytes) { return std::max(1.0, std::ceil(bytes / 4096)) / 2; }

double calls_that_fetch(const access_pattern& pattern) {
  return pattern.per_second > 0 ? pattern.per_second : 1;
}

double share_of_a_shard(std::size_t shards, std::size_t limit) {
  if (limit == 0 || shards == 1) return 1 / static_cast<double>(shards);
  return static_cast<double>(std::min(limit, first_share(limit, shards))) /
         static_cast<double>(limit);
}

field_sequence bulky_fields(const entity_model& entity,
                            function_ref<bool(const field_model&)> is_keyed) {
  field_sequence stored;
  field_sequence bulky;
  for (const field_model& field : entity.fields) {
    if (!field.has_attribute() || field.in_primary_key) continue;
    stored.push_back(&field);
    if (has_size(field.kind) && field.type->allowed_strings().empty() && !is_keyed(field))
      bulky.push_back(&field);
  }
  return bulky.empty() ? stored : bulky;
}

name_list usual_update(const entity_model& entity,
                       function_ref<bool(const field_model&)> is_keyed) {
  name_list declared;
  const field_model* plainest = nullptr;
  for (const field_model& field : entity.fields) {
    if (!is_settable(field)) continue;
    if (entity.spec.expected.updated.contains(field.name)) declared.push_back(field.name);
    if (plainest == nullptr || !is_keyed(field)) plainest = &field;
  }
  return declared.empty() && plainest != nullptr ? name_list{plainest->name} : declared;
}

double pattern_usage::query_units() const {
  const double each = read_units_for(bytes * share_of_a_shard(shards_read, pattern->limit));
  return static_cast<double>(shards_read) * each * (pattern->consistent ? 2 : 1);
}

const entity_usage& table_usage::of(const entity_model& entity) const {
  return *std::ranges::find(entities, &entity, &entity_usage::entity);
}

table_usage usage_of(const schema_file& schema) {
  table_usage usage;
  const link_pricer links(schema);
  for (const entity_model* entity : schema.entities) {
    usage.entities.push_back(within(entity->spec.name, [&] {
      return write_pricer(*entity, links, entity->spec.expected.bytes).price();
    }));
  }
  const census counts(schema);
  for (const access_pattern& pattern : schema.patterns) {
    if (const pattern_route route = route_of(pattern); route.found)
      usage.patterns.push_back(price_pattern(counts, usage, pattern, route));
  }
  return usage;
}

table_usage with_item_size(const census& counts, table_usage usage, const entity_model& entity,
                           double bytes) {
  const link_pricer links(counts.schema());
  *std::ranges::find(usage.entities, &entity, &entity_usage::entity) =
      write_pricer(entity, links, bytes).price();
  for (pattern_usage& use : usage.patterns) {
    if (has(use.pattern->entities, &entity))
      use = price_pattern(counts, usage, *use.pattern, use.route);
  }
  return usage;
}

}  // namespace monotable::toolkit::design
