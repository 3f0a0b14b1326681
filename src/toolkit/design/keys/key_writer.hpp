#pragma once

// Writes the keys that were chosen into the file, and relieves the partitions that turn out hot.

#include <deque>
#include <map>

#include "toolkit/design/keys/index_packing.hpp"
#include "toolkit/design/keys/need_maker.hpp"
#include "toolkit/design/keys/open_slots.hpp"
#include "toolkit/design/keys/schema_editor.hpp"

namespace monotable::toolkit::design {

/// The needs that were chosen for the table and each index that exists, and the new indexes.
struct key_plan {
  std::vector<need_list> existing;
  std::vector<index_plan> added;
};

class key_writer {
 public:
  /// What it works from. It borrows all of that.
  struct context {
    const schema_editor& start;
    const census& counts;
    const entity_list& keyless;
    const open_slots& open;
    const key_pricer& pricer;
    need_maker& maker;
    /// For each entity, the patterns that read it by its identity.
    const std::map<const entity_model*, name_list>& gets;
  };

  key_writer(const context& from, const key_plan& plan);

  /// The file with the keys as they stand.
  schema_editor write();
  /// Parts the entities of a hot partition, or if they must stay together, shards it. Returns
  /// whether anything changed.
  bool relieve(const std::vector<partition_load>& loads, const price_list& prices);

  /// For each pattern that was given a key, its index.
  [[nodiscard]] const std::map<std::string_view, std::string>& places() const { return places_; }
  /// The entities that had a primary key already, and were given keys in an index.
  [[nodiscard]] name_list stored_entities() const;

 private:
  void complete_primary_key(const entity_model& entity);
  [[nodiscard]] std::optional<field_sequence> parent_partition(const entity_model& entity) const;
  void write_slot(schema_editor& written, std::size_t slot);
  void write_local_indexes(schema_editor& written, const std::vector<laid_key>& primary_keys);
  static void keep_plain_order(schema_editor& written, const slot_needs& slot, const laid_key& key);

  context from_;
  const table& home_;
  std::vector<index_form> new_forms_;
  std::deque<key_need> implied_;
  std::vector<slot_needs> slots_;
  std::map<std::string_view, std::string> places_;
  /// For each new key, by index and entity, the relief of the entity's group in `slots_`.
  std::map<std::pair<std::string, std::string_view>, relief*> new_keys_;
};

}  // namespace monotable::toolkit::design
