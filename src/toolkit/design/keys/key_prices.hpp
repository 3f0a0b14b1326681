#pragma once

// Quick estimates of what `cost` would charge for a choice of keys. They plan no request, so that a
// search can afford many of them.

#include <map>

#include "toolkit/design/analysis/partition_load.hpp"
#include "toolkit/design/keys/key_need.hpp"

namespace monotable::toolkit::design {

/// What a choice costs beyond its bill if it leaves a partition hot. Safety comes first.
inline constexpr double cost_of_heat = 1e8;
/// A smaller saving may be an error of rounding.
inline constexpr double least_saving = 1e-5;

/// What is chosen for a whole index.
struct index_form {
  projection projected = projection::all;
  /// Sorted.
  name_list attributes{};
  bool has_number_sort = false;

  static index_form of(const secondary_index& index);
};

/// Each list of needs is a collection: they share one key, and are linked by their entities.
class key_pricer {
 public:
  /// It borrows its arguments. `keyless` are the entities whose primary keys are still to come.
  key_pricer(const census& counts, const price_list& prices, const entity_list& keyless);

  /// These give the monthly cost of a collection's reads, and in an index of its entries too.
  [[nodiscard]] double table_cost(const need_list& needs) const;
  [[nodiscard]] double index_cost(const need_list& needs, const index_form& form) const;
  /// In whichever form suits the collection best.
  [[nodiscard]] double least_index_cost(const need_list& needs) const;
  /// No key makes the need's reads cheaper than this.
  [[nodiscard]] double least_read_cost(const key_need& need) const;

  /// The cheapest form that projects less than everything.
  [[nodiscard]] index_form thin_form(const need_list& needs) const;
  /// The form that projects these fields' attributes, and what the library needs beside them.
  [[nodiscard]] index_form form_with(name_list attributes) const;
  /// The time bucket that keeps a partition of the collection from growing without end, or `native`
  /// if it needs none or cannot have one.
  [[nodiscard]] format bucket_for(const need_list& needs, const index_form& form) const;

  /// An index that projects everything holds the keys of the entity's other indexes too.
  void set_index_count(const entity_model* entity, std::size_t count);

 private:
  struct attribute_size {
    std::string_view name;
    double bytes = 0;
    /// Its share of what the declared size has over the sample's.
    double bulk = 0;
  };
  struct profile {
    double sample_bytes = 0;
    double key_bytes = 0;
    std::vector<attribute_size> attributes{};
    /// By the field's position.
    std::vector<double> value_bytes{};
    name_list changed{};
    /// With the stamps that every update sets.
    field_sequence changed_fields{};
    /// The fewest partitions that the table may give it.
    double table_partitions = 1;
    double gets_per_second = 0;
    double index_count = 1;
  };
  /// One entity's part in a collection.
  struct entry {
    const key_need::member* widest;
    field_sequence key;
    double key_bytes = 0;
    double bytes = 0;
  };

  [[nodiscard]] profile profile_of(const entity_model& entity, bool is_keyless) const;
  [[nodiscard]] double item_bytes(const entity_model& entity) const;
  [[nodiscard]] std::vector<entry> entries_of(const need_list& needs, const index_form& form) const;
  [[nodiscard]] write_traffic traffic_of(const entry& held, const index_form& form) const;
  [[nodiscard]] double upkeep_cost(const entry& held, const index_form& form,
                                   const write_traffic& traffic) const;
  [[nodiscard]] double fetch_cost(const key_need& need, const index_form& form) const;
  [[nodiscard]] partition_load::reader reader_of(const key_need& need,
                                                 const std::vector<entry>& entries) const;

  const census& counts_;
  const price_list& prices_;
  std::map<const entity_model*, profile> profiles_;
};

/// Whether each need of the collection ranges over a number right after the partition key.
bool can_sort_by_number(const need_list& needs);

}  // namespace monotable::toolkit::design
