#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "monotable/dynamodb_json.hpp"
#include "request/pattern_commands.hpp"
#include "toolkit/design/analysis/finding_list.hpp"
#include "toolkit/design/analysis/sample_items.hpp"
#include "toolkit/design/keys/advice.hpp"

namespace monotable::toolkit::design {
namespace {

constexpr std::size_t short_name_bytes = 2;
/// Text usually shrinks by at least this share, once there is enough of it.
constexpr double compressible_share = 0.5;
constexpr double least_compressible_bytes = 500;
constexpr double write_unit_bytes = 1024;
/// Pricing another size takes some time, so only so many of the dearest entities get that.
constexpr std::size_t most_advised_entities = 12;

class item_adviser {
 public:
  item_adviser(const schema_file& schema, const table_usage& usage, const price_list& prices)
      : counts_(schema),
        usage_(usage),
        prices_(prices),
        bill_(on_demand_total(schema, usage, prices)) {}

  std::vector<piece_of_advice> run() {
    std::vector<const entity_usage*> dearest;
    dearest.reserve(usage_.entities.size());
    for (const entity_usage& sized : usage_.entities) dearest.push_back(&sized);
    std::ranges::stable_sort(dearest, std::greater(),
                             [this](const entity_usage* sized) { return cost_of(*sized); });
    dearest.resize(std::min(dearest.size(), most_advised_entities));
    for (const entity_usage* sized : dearest) {
      shorten_names(*sized);
      compress(*sized);
      split(*sized);
    }
    for (const pattern_usage& use : usage_.patterns) keep_count(use);
    return std::move(advice_);
  }

 private:
  [[nodiscard]] double cost_of(const entity_usage& sized) const {
    double cost = storage_of(sized).gigabytes * prices_.gigabyte_month;
    for (const write_usage& write : sized.writes)
      cost += on_demand_cost(prices_, 0, write.per_second * write.write_units());
    return cost;
  }

  [[nodiscard]] double saving_at(const entity_usage& sized, double bytes) const {
    return bill_ - on_demand_total(counts_.schema(),
                                   with_item_size(counts_, usage_, *sized.entity, bytes), prices_);
  }

  static std::string shrinking(const entity_usage& sized, double bytes) {
    return concat("from ", amount_text(sized.bytes), " to ", amount_text(bytes), " bytes");
  }

  void shorten_names(const entity_usage& sized) {
    const entity_model& entity = *sized.entity;
    const item stored = typical_item(entity);
    name_list doubled;
    name_list long_named;
    double bytes = sized.bytes;
    for (const field_model& field : entity.fields) {
      const value* content = find(stored, field.stored_name);
      if (field.storage != field_storage::attribute || field.as_key != nullptr ||
          content == nullptr)
        continue;
      if (field.known_from_key && field.role != field_role::created) {
        doubled.push_back(field.name);
        bytes -=
            static_cast<double>(item_size({{std::string(field.stored_name), *content}}).value());
      } else if (field.stored_name.size() > short_name_bytes) {
        long_named.push_back(field.name);
        bytes -= static_cast<double>(field.stored_name.size() - short_name_bytes);
      }
    }
    const bool is_projected =
        std::ranges::any_of(entity.groups, [&entity](const attribute_group& group) {
          return !group.index.empty() &&
                 entity.home().index_named(group.index).projected() == projection::include;
        });
    std::vector<std::string> steps;
    if (!doubled.empty()) steps.push_back(concat("make ", in_prose(doubled), " `key_only`"));
    if (!long_named.empty())
      steps.push_back(concat("give ", in_prose(long_named), " two letters with `stored_as`",
                             is_projected ? " and in each `project`" : ""));
    if (steps.empty() || bytes <= 0) return;
    advice_.push_back(
        {saving_at(sized, bytes), concat("in ", entity.spec.name, ", ", join(steps, ", and "),
                                         ", which takes it ", shrinking(sized, bytes))});
  }

  void compress(const entity_usage& sized) {
    const entity_model& entity = *sized.entity;
    field_sequence bulky = bulky_fields(
        entity, [&entity](const field_model& field) { return has(entity.inputs, &field); });
    std::erase_if(bulky, [&entity](const field_model* field) {
      return has(entity.inputs, field) || !has_size(field->kind) ||
             field->kind == field_kind::binary || is_opaque(field->stored_format);
    });
    const double bulk = sized.bytes - static_cast<double>(item_size(typical_item(entity)).value());
    if (bulky.empty() || bulk < least_compressible_bytes) return;
    // Down to the boundary of a unit if that is in reach, as a smaller claim is more often true.
    const double smallest = std::ceil(sized.bytes - (bulk * compressible_share));
    const double boundary = write_units_for(smallest) * write_unit_bytes;
    const double bytes = boundary < sized.bytes ? boundary : smallest;
    advice_.push_back(
        {saving_at(sized, bytes),
         concat("store ", in_prose(names_in(bulky, &field_model::name)), " of ", entity.spec.name,
                " with `format: gzip`, if that takes it ", shrinking(sized, bytes))});
  }

  /// The busy fields go to a small item in the same partition, which takes over their index keys.
  void split(const entity_usage& sized) {
    const entity_model& entity = *sized.entity;
    const workload& rates = entity.spec.expected;
    const auto update = std::ranges::find_if(sized.writes, [](const write_usage& write) {
      return write.per_second > 0 && write.what.starts_with("update");
    });
    if (update == sized.writes.end() || sized.bytes <= write_unit_bytes) return;
    const double spared = update->item_units * (1 - (1 / write_units_for(sized.bytes)));
    const double small_bytes = stored_bytes(write_unit_bytes / 8);
    double cost = on_demand_cost(prices_, 0, rates.creates_per_second + rates.deletes_per_second) +
                  (rates.items * small_bytes / gigabyte_bytes *
                   (prices_.gigabyte_month + recovery_price(counts_.schema(), prices_)));
    for (const pattern_usage& use : usage_.patterns) {
      // An index that gives the item whole must now fetch its other half.
      if (has(use.pattern->entities, &entity) && !use.route.index.empty() && !use.pattern->counts)
        cost += on_demand_cost(prices_, use.pattern->per_second * use.items * read_units_for(0), 0);
    }
    advice_.push_back(
        {on_demand_cost(prices_, 0, update->per_second * spared) - cost,
         concat("move ", in_prose(update->changed), " of ", entity.spec.name,
                " to a small entity with the same identity, so that an update does not pay for ",
                amount_text(sized.bytes), " bytes")});
  }

  void keep_count(const pattern_usage& use) {
    const access_pattern& pattern = *use.pattern;
    if (!pattern.counts || pattern.entities.size() > 1 || !pattern.range.empty()) return;
    const entity_model& child = *pattern.entities.front();
    const term_list by = all_terms(pattern, child);
    const auto& parents = counts_.parents_of(child);
    const auto key = std::ranges::find_if(parents, [&by](const parent_key& one) {
      return std::ranges::is_permutation(term_list(one.fields.begin(), one.fields.end()), by);
    });
    if (key == parents.end() || child.expiry != nullptr) return;
    const workload& rates = child.spec.expected;
    const double changes = rates.creates_per_second + rates.deletes_per_second +
                           (pattern.has_where ? rates.updates_per_second : 0);
    const double parent_bytes = usage_.of(*key->parent).bytes;
    // Each change becomes a transaction, at twice the units, with the parent in it.
    const double units =
        write_units_for(usage_.of(child).bytes) + (2 * write_units_for(parent_bytes));
    const double reads = pattern.per_second * (use.read_units() - read_units_for(parent_bytes));
    advice_.push_back({on_demand_cost(prices_, reads, -changes * units),
                       concat("link ", child.spec.name, " to ", key->parent->spec.name,
                              ", and read a `count` field of that in place of ", pattern.name)});
  }

  census counts_;
  const table_usage& usage_;
  const price_list& prices_;
  double bill_;
  std::vector<piece_of_advice> advice_;
};

}  // namespace

std::vector<piece_of_advice> advice_on_items(const schema_file& schema, const table_usage& usage,
                                             const price_list& prices) {
  return item_adviser(schema, usage, prices).run();
}

}  // namespace monotable::toolkit::design
