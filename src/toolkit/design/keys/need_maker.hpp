#pragma once

// The ways in which a pattern can be served.

#include <map>
#include <string>

#include "toolkit/design/analysis/census.hpp"
#include "toolkit/design/keys/key_need.hpp"

namespace monotable::toolkit::design {

/// Whether the entity is known to have few items and to gain none, so that one partition can hold
/// them for good.
bool stays_small(const entity_model& entity);

/// Whether the fields have too few values to spread the entity over the table's partitions.
bool are_too_few_for_table(const census& counts, const entity_model& entity,
                           const field_sequence& fields);

/// Its needs borrow from it.
class need_maker {
 public:
  explicit need_maker(const census& counts) : counts_(counts) {}

  /// A key that takes every term, with a filter for any `where`.
  key_need plain_need(const access_pattern& pattern);
  /// Those with a sparse index, a filter that is bounded, or a local index too.
  std::vector<key_need> needs_of(const access_pattern& pattern);

 private:
  /// A term that is not just a field has a model of its own, with the name that a template gives
  /// it.
  const field_model* model_of(const access_pattern& pattern, const entity_model& entity,
                              std::string_view text);
  key_need need_taking(const access_pattern& pattern, const std::vector<std::size_t>& positions,
                       bool is_sparse);
  [[nodiscard]] bool may_take_only(const access_pattern& pattern,
                                   const std::vector<std::size_t>& positions) const;

  const census& counts_;
  std::map<std::pair<const entity_model*, std::string>, field_model> terms_;
};

}  // namespace monotable::toolkit::design
