#include "toolkit/design/keys/key_prices.hpp"

#include <algorithm>
#include <array>

#include "monotable/dynamodb_json.hpp"
#include "schema/item_reading.hpp"
#include "toolkit/design/analysis/sample_items.hpp"
#include "toolkit/design/keys/need_maker.hpp"

namespace monotable::toolkit::design {
namespace {

/// The names of an index's two key attributes, and the labels in them.
constexpr double key_label_bytes = 28;
/// Both of an index's key attributes, with usual values.
constexpr double usual_key_bytes = 70;
/// What a number takes more as ordered text than as itself.
constexpr double ordered_text_bytes = 6;
/// An entity with no declared rates counts as written now and then.
constexpr double least_write_units = 0.001;
constexpr std::size_t most_attributes_of_an_index = 20;

double size_of(std::string_view name, const value& content) {
  return static_cast<double>(item_size({{std::string(name), content}}).value());
}

term_list terms_of(const key_need::member& member) { return {member.by.begin(), member.by.end()}; }

bool holds(const index_form& form, std::string_view attribute) {
  return form.projected == projection::all ||
         std::ranges::binary_search(form.attributes, attribute);
}

/// Whether every need ranges over a field of this sort, right after the partition key.
bool all_range_over(const need_list& needs, function_ref<bool(const field_model&)> suits) {
  return std::ranges::all_of(needs, [&](const key_need* need) {
    return need->is_ranged() && need->depth() == needs.front()->depth() &&
           std::ranges::all_of(
               need->members, [&](const key_need::member& member) { return suits(*member.range); });
  });
}

}  // namespace

index_form index_form::of(const secondary_index& index) {
  index_form form{index.projected(), {index.included().begin(), index.included().end()}};
  std::ranges::sort(form.attributes);
  return form;
}

bool can_sort_by_number(const need_list& needs) {
  return all_range_over(needs, [](const field_model& range) { return is_number(range.kind); });
}

key_pricer::key_pricer(const census& counts, const price_list& prices, const entity_list& keyless)
    : counts_(counts), prices_(prices) {
  for (const entity_model* entity : counts.schema().entities)
    profiles_.emplace(entity, profile_of(*entity, has(keyless, entity)));
}

key_pricer::profile key_pricer::profile_of(const entity_model& entity, bool is_keyless) const {
  profile made;
  field_sequence keyed = entity.inputs;
  for (const access_pattern& pattern : counts_.schema().patterns) {
    if (!has(pattern.entities, &entity)) continue;
    if (gives_identity(pattern, entity.spec) && pattern.entities.size() == 1)
      made.gets_per_second += pattern.per_second;
    for (const std::string_view text : pattern.by)
      add_once(keyed, &entity.field(field_in(pattern, entity.spec, text)));
    if (!pattern.range.empty() && !is_head(pattern, entity.spec))
      add_once(keyed, &entity.field(field_in(pattern, entity.spec, pattern.range)));
  }
  const auto is_keyed = [&keyed](const field_model& field) { return has(keyed, &field); };
  made.changed = usual_update(entity, is_keyed);
  const field_sequence bulky = bulky_fields(entity, is_keyed);

  const item stored = typical_item(entity);
  for (const auto& [name, content] : stored) {
    made.sample_bytes += size_of(name, content);
    if (entity.home().key().has(name)) made.key_bytes += size_of(name, content);
  }
  if (const value* marker = find(stored, entity.spec.marker_attribute))
    made.attributes.push_back(
        {entity.spec.marker_attribute, size_of(entity.spec.marker_attribute, *marker)});
  const item fields = sample_fields(entity, 0, sample_style::typical);
  for (const field_model& field : entity.fields) {
    const value* plain = find(fields, field.name);
    made.value_bytes.push_back(plain != nullptr ? size_of("x", *plain) : 0);
    if (has(made.changed, field.name) || &field == entity.updated || &field == entity.revision)
      made.changed_fields.push_back(&field);
    if (!field.has_attribute()) continue;
    made.attributes.push_back(
        {field.locations.front().root(),
         made.value_bytes.back() + static_cast<double>(field.stored_name.size()) - 1,
         has(bulky, &field) ? 1 / static_cast<double>(bulky.size()) : 0});
  }

  made.table_partitions = counts_.values_in_use(entity, partition_terms(entity, {}));
  for (const field_model* field : entity.key_fields) {
    if (is_keyless && !are_too_few_for_table(counts_, entity, {field}))
      made.table_partitions =
          std::min(made.table_partitions, counts_.values_in_use(entity, {field}));
  }
  if (is_keyless && stays_small(entity)) made.table_partitions = 1;
  return made;
}

void key_pricer::set_index_count(const entity_model* entity, std::size_t count) {
  profiles_.at(entity).index_count = static_cast<double>(count);
}

double key_pricer::item_bytes(const entity_model& entity) const {
  const double declared = entity.spec.expected.bytes;
  const profile& own = profiles_.at(&entity);
  return declared > 0 ? declared : own.sample_bytes + (own.index_count * usual_key_bytes);
}

std::vector<key_pricer::entry> key_pricer::entries_of(const need_list& needs,
                                                      const index_form& form) const {
  std::vector<entry> entries;
  const auto add = [&entries](const key_need::member& member) {
    auto held = std::ranges::find(entries, member.entity,
                                  [](const entry& one) { return one.widest->entity; });
    if (held == entries.end()) held = entries.insert(held, {&member, {}});
    if (member.by.size() < held->widest->by.size()) held->widest = &member;
    for (const field_model* field : member.by) add_once(held->key, field);
    if (member.range != nullptr) add_once(held->key, member.range);
  };
  for (const key_need* need : needs) {
    std::ranges::for_each(need->members, add);
    if (need->ranged) std::ranges::for_each(need->ranged->members, add);
  }
  for (entry& held : entries) {
    const entity_model& entity = *held.widest->entity;
    const profile& own = profiles_.at(&entity);
    held.key_bytes = key_label_bytes + (form.has_number_sort ? -ordered_text_bytes : 0);
    for (const field_model* field : held.key) held.key_bytes += own.value_bytes[field->position];
    held.bytes = item_bytes(entity);
    if (form.projected == projection::all) continue;
    const double surplus =
        std::max(0.0, held.bytes - own.sample_bytes - (own.index_count * usual_key_bytes));
    double projected = own.key_bytes + held.key_bytes;
    for (const attribute_size& attribute : own.attributes) {
      if (holds(form, attribute.name)) projected += attribute.bytes + (attribute.bulk * surplus);
    }
    held.bytes = std::min(held.bytes, projected);
  }
  return entries;
}

write_traffic key_pricer::traffic_of(const entry& held, const index_form& form) const {
  const entity_model& entity = *held.widest->entity;
  const profile& own = profiles_.at(&entity);
  double writes_of_update = 0;
  for (const field_model* field : own.changed_fields) {
    if (field->has_attribute() && holds(form, field->locations.front().root()))
      writes_of_update = std::max(writes_of_update, 1.0);
    if (std::ranges::contains(held.key, field->position, &field_model::position))
      writes_of_update = 2;
  }
  const auto is_tested = [&held](const field_model* field) {
    return has(held.widest->tested, field);
  };
  if (std::ranges::any_of(own.changed_fields, is_tested)) writes_of_update = 1;
  const double units = write_units_for(held.bytes);
  const workload& rates = entity.spec.expected;
  return {units * rates.creates_per_second, units * writes_of_update * rates.updates_per_second,
          units * rates.deletes_per_second, own.changed};
}

double key_pricer::upkeep_cost(const entry& held, const index_form& form,
                               const write_traffic& traffic) const {
  const entity_model& entity = *held.widest->entity;
  const workload& expected = entity.spec.expected;
  const field_sequence& changed = profiles_.at(&entity).changed_fields;
  // An update reads the item first if it changes a key that has other fields, which it is not
  // given; or adds to a number that a key holds as text.
  bool changes_key = false;
  bool needs_item = false;
  for (const field_model* field : held.key) {
    const bool is_changed = std::ranges::contains(changed, field->position, &field_model::position);
    changes_key = changes_key || is_changed;
    needs_item = needs_item || (is_changed ? is_number(field->kind) && !form.has_number_sort
                                           : !field->known_from_key);
  }
  const double reads = changes_key && needs_item
                           ? expected.updates_per_second * 2 * read_units_for(item_bytes(entity))
                           : 0;
  const double writes = traffic.creates + traffic.updates + traffic.deletes;
  const double gigabytes = expected.items * held.widest->share / gigabyte_bytes;
  const double in_table = expected.bytes > 0 ? 0 : held.key_bytes;
  return on_demand_cost(prices_, reads, std::max(writes, least_write_units)) +
         (gigabytes * (stored_bytes(held.bytes) + in_table) * prices_.gigabyte_month) +
         (gigabytes * in_table * recovery_price(counts_.schema(), prices_));
}

double key_pricer::fetch_cost(const key_need& need, const index_form& form) const {
  const auto lacks_attributes = [&form](const key_need::member& member) {
    const auto is_held = [&form](std::string_view attribute) { return holds(form, attribute); };
    // With no type marker, an entity that shares its keys cannot be told from another.
    return !std::ranges::all_of(member.attributes, is_held) ||
           (member.entity->spec.shares_keys && !is_held(member.entity->spec.marker_attribute));
  };
  if (std::ranges::none_of(need.members, lacks_attributes)) return 0;
  double cost = 0;
  for (const key_need::member& member : need.members) {
    const double bytes = item_bytes(*member.entity);
    const double units = member.items_read * read_units_for(bytes);
    cost += on_demand_cost(prices_, calls_that_fetch(*need.pattern) * units, 0);
    if (busiest_fetches(counts_, *need.pattern, *member.entity, units, bytes,
                        profiles_.at(member.entity).table_partitions) > partition_read_limit / 2)
      cost += cost_of_heat;
  }
  return cost;
}

partition_load::reader key_pricer::reader_of(const key_need& need,
                                             const std::vector<entry>& entries) const {
  partition_load::reader read{0, 1, 0, true, 0};
  if (need.pattern == nullptr) return read;
  for (const key_need::member& member : need.members) {
    const entry& held = *std::ranges::find(entries, member.entity,
                                           [](const entry& one) { return one.widest->entity; });
    read.bytes += member.items_read * held.bytes;
  }
  read.calls = need.pattern->per_second * (need.pattern->consistent ? 2 : 1);
  read.limit = need.pattern->limit;
  return read;
}

double key_pricer::table_cost(const need_list& needs) const {
  const std::vector<entry> entries = entries_of(needs, {});
  const key_need::member& widest = widest_of(needs).front()->members.front();
  const double partitions = counts_.values_in_use(*widest.entity, terms_of(widest));
  partition_load load;
  for (const key_need* need : needs) {
    load.readers.push_back(reader_of(*need, entries));
    load.readers.back().partitions = partitions;
  }
  double cost = load.read_cost(1, prices_);
  for (const entry& held : entries) {
    const entity_model& entity = *held.widest->entity;
    const workload& rates = entity.spec.expected;
    const profile& own = profiles_.at(&entity);
    // A write of a child, or one that takes a unique value, is a transaction.
    const double units =
        write_units_for(held.bytes) * (entity.links.empty() && entity.uniques.empty() ? 1 : 2);
    load.write_units +=
        counts_.busiest_writes(entity, terms_of(*held.widest),
                               {units * rates.creates_per_second, units * rates.updates_per_second,
                                units * rates.deletes_per_second, own.changed});
    load.readers.push_back({own.gets_per_second, partitions, held.bytes, false});
  }
  for (const key_need* need : needs) {
    if (!need->is_local) continue;
    // A local index limits every partition of the table, so it is the last resort.
    cost += index_cost({need}, {}) + (cost_of_heat / 100);
  }
  return cost + (load.is_hot(1) ? 2 * cost_of_heat : 0);
}

double key_pricer::index_cost(const need_list& needs, const index_form& form) const {
  const std::vector<entry> entries = entries_of(needs, form);
  const key_need::member& widest = widest_of(needs).front()->members.front();
  const double partitions = counts_.values_in_use(*widest.entity, terms_of(widest));
  partition_load load;
  double cost = 0;
  for (const entry& held : entries) {
    const write_traffic traffic = traffic_of(held, form);
    load.write_units +=
        counts_.busiest_writes(*held.widest->entity, terms_of(*held.widest), traffic);
    cost += upkeep_cost(held, form, traffic);
  }
  for (const key_need* need : needs) {
    load.readers.push_back(reader_of(*need, entries));
    load.readers.back().partitions = partitions;
    cost += fetch_cost(*need, form);
  }
  const std::size_t shards = load.is_hot(1) ? load.shards_needed(prices_) : 1;
  return cost + load.read_cost(shards, prices_) + (load.is_hot(shards) ? cost_of_heat : 0);
}

index_form key_pricer::form_with(name_list attributes) const {
  if (attributes.empty()) return {projection::keys};
  const std::string_view marker = counts_.schema().home->marker_attribute();
  if (!marker.empty()) add_once(attributes, marker);
  add_once(attributes, mark_attribute);
  if (attributes.size() > most_attributes_of_an_index) return {};
  std::ranges::sort(attributes);
  return {projection::include, std::move(attributes)};
}

index_form key_pricer::thin_form(const need_list& needs) const {
  // The needs that want the fewest attributes are the first to be spared their fetches.
  std::vector<name_list> wanted;
  for (const key_need* need : needs) {
    name_list& own = wanted.emplace_back();
    for (const key_need::member& member : need->members) {
      for (const std::string_view attribute : member.attributes) add_once(own, attribute);
    }
  }
  std::ranges::stable_sort(wanted, {}, &name_list::size);
  index_form best = form_with({});
  double least = index_cost(needs, best);
  name_list attributes;
  for (const name_list& more : wanted) {
    const std::size_t before = attributes.size();
    for (const std::string_view attribute : more) add_once(attributes, attribute);
    if (attributes.size() == before) continue;
    index_form form = form_with(attributes);
    const double cost = index_cost(needs, form);
    if (cost >= least) continue;
    least = cost;
    best = std::move(form);
  }
  return best;
}

double key_pricer::least_index_cost(const need_list& needs) const {
  const double whole = index_cost(needs, {});
  // No projection could save more than a tie.
  if (whole <= prices_.tie()) return whole;
  return std::min(whole, index_cost(needs, thin_form(needs)));
}

double key_pricer::least_read_cost(const key_need& need) const {
  name_list attributes;
  for (const key_need::member& member : need.members) attributes.append_range(member.attributes);
  std::ranges::sort(attributes);
  const partition_load::reader read =
      reader_of(need, entries_of({&need}, {projection::include, attributes}));
  return on_demand_cost(prices_, read.calls * read.units_with(1), 0);
}

format key_pricer::bucket_for(const need_list& needs, const index_form& form) const {
  const auto is_whole_time = [](const field_model& range) {
    // Nothing says how many items have an optional field.
    return range.kind == field_kind::timestamp && !is_time_bucket(range.stored_format) &&
           !range.optional;
  };
  // The first few items can be asked for with no bounds, which a walk cannot do without.
  const auto has_start = [](const key_need* need) {
    return !need->pattern->since.empty() || (need->pattern->limit == 0 && !need->pattern->counts);
  };
  if (!all_range_over(needs, is_whole_time) || !std::ranges::all_of(needs, has_start))
    return format::native;
  double bytes = 0;
  double bytes_per_second = 0;
  for (const entry& held : entries_of(needs, form)) {
    const entity_model& entity = *held.widest->entity;
    const auto is_left = [&](const field_model* field) {
      return has(held.widest->tested, field) ||
             std::ranges::contains(held.key, field->position, &field_model::position);
    };
    // A link must find all of a parent's children in one partition.
    const auto is_by_link = [&](const link_model& link) {
      return std::ranges::is_permutation(link.by, held.widest->by, {}, &field_model::position,
                                         &field_model::position);
    };
    if (std::ranges::any_of(entity.links, is_by_link)) return format::native;
    // Items that only pass through a partition do not fill it.
    if (std::ranges::any_of(profiles_.at(&entity).changed_fields, is_left) &&
        entity.spec.expected.updates_per_second > 0)
      return format::native;
    const double each = stored_bytes(held.bytes) * held.widest->share /
                        counts_.values_of(entity, terms_of(*held.widest));
    bytes += each * (entity.spec.expected.items + (growth_of(entity) * five_years));
    bytes_per_second += each * entity.spec.expected.creates_per_second;
  }
  if (bytes <= collection_limit || bytes_per_second == 0) return format::native;
  const double days = collection_limit / bytes_per_second / 86'400;
  if (days >= 366) return format::year;
  if (days >= 31) return format::month;
  return days >= 1 ? format::date : format::hour;
}

}  // namespace monotable::toolkit::design
