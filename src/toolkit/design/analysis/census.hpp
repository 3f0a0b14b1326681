#pragma once

// How many items and values there are, as far as the schema's expected amounts tell.

#include <limits>
#include <map>
#include <vector>

#include "toolkit/design/analysis/relations.hpp"

namespace monotable::toolkit::design {

inline constexpr double unknown_count = std::numeric_limits<double>::infinity();
inline constexpr double five_years = 5 * 365 * 86'400.0;

/// Fields or nested members of one entity.
using term_list = std::vector<const field_spec*>;

/// The terms of the pattern's `by` at these positions, or at all.
term_list terms_at(const access_pattern& pattern, const entity_model& entity,
                   std::span<const std::size_t> positions);
term_list all_terms(const access_pattern& pattern, const entity_model& entity);

/// The share of the entity's items that pass a condition. Each of a field's listed values counts
/// as equally likely. Otherwise an equality passes a tenth, and any other test a third.
double share_passing(const entity_model& entity, const condition& test);

/// How many items the entity gains in a second. One that expires is taken to have levelled off.
double growth_of(const entity_model& entity);

/// The write units that an entity takes in a second, in the table or in one index.
struct write_traffic {
  double creates = 0;
  double updates = 0;
  double deletes = 0;
  /// The fields that the updates change.
  name_list changed{};
};

class census {
 public:
  /// It borrows the schema.
  explicit census(const schema_file& schema) : schema_(schema) {}

  [[nodiscard]] const schema_file& schema() const { return schema_; }
  [[nodiscard]] const std::vector<parent_key>& parents_of(const entity_model& entity) const;

  /// How many values the terms take together. It may be `unknown_count`.
  [[nodiscard]] double values_of(const entity_model& entity, term_list terms) const;
  /// The same for the values that traffic goes to at one time, which is to one day of many.
  [[nodiscard]] double values_in_use(const entity_model& entity, term_list terms) const;
  /// How many values the field has among the items of one moment. Where that is not known, it is a
  /// figure that ranks generated ids first, and numbers, which often start from 1, last.
  [[nodiscard]] double variety_of(const entity_model& entity, const field_spec& field) const;
  /// The write units a second on the busiest partition, if these terms make the partition key.
  [[nodiscard]] double busiest_writes(const entity_model& entity, const term_list& terms,
                                      const write_traffic& traffic) const;

  /// For each of the pattern's entities, the items that one call returns.
  [[nodiscard]] std::vector<double> items_returned(const access_pattern& pattern) const;
  /// The items that it reads in order to return so many, from a key that takes only `keyed`.
  [[nodiscard]] double items_read(const access_pattern& pattern, const entity_model& entity,
                                  const term_list& keyed, const condition& filter,
                                  double returned) const;
  /// Whether all the items under one value of `keyed` fit in one of DynamoDB's pages. Where their
  /// number is not known, `may_filter` vouches for it.
  [[nodiscard]] bool is_filter_bounded(const access_pattern& pattern, const entity_model& entity,
                                       const term_list& keyed, double item_bytes) const;

 private:
  [[nodiscard]] double values_of(const entity_model& entity, const field_spec& term) const;
  /// The items under one value of the terms. It may be `unknown_count`.
  [[nodiscard]] double collection_size(const entity_model& entity, const term_list& terms) const;
  [[nodiscard]] double likely_items(const access_pattern& pattern,
                                    const entity_model& entity) const;

  const schema_file& schema_;
  mutable std::map<const entity_model*, std::vector<parent_key>> parents_;
  mutable std::map<const field_spec*, double> values_;
  mutable std::map<const field_spec*, bool> periods_;
};

}  // namespace monotable::toolkit::design
