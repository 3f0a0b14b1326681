#pragma once

// The versions of a table's schema. Each but the first has a parent, from which a migration made
// it. `migrate down` goes back to a parent, and so the versions form a tree.

#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "monotable/detail/value/function_ref.hpp"
#include "monotable/detail/wire/value_reader.hpp"
#include "schema/item_reading.hpp"
#include "versions/recorded_shape.hpp"
#include "versions/version_link.hpp"

namespace monotable::detail {

/// Empty if the item has none.
std::string_view mark_of(const value_reader& stored);
/// The mark that the version of this number gives. Code with no access to the record can tell from
/// a mark whether the item's fields are still as in the first version.
std::string make_mark(std::size_t number, bool has_changed_fields);
bool marks_changed_fields(std::string_view mark);

struct entity_version;

/// Keys, claims and fields of an earlier version that are still kept, for the code that reads them.
struct lingering_rules {
  const entity_version* owner = nullptr;
  std::vector<std::string_view> attributes;
  std::vector<std::string_view> indexes;
  std::vector<const unique_model*> uniques;
  std::vector<const field_model*> fields;

  /// Whether a write has anything to do for them.
  [[nodiscard]] bool concern_writes() const {
    return !attributes.empty() || !uniques.empty() || !fields.empty();
  }
};

/// One entity in one version.
struct entity_version {
  entity_version(std::size_t table_version, const entity_version* made_from, const value& described,
                 std::string_view table_name);

  [[nodiscard]] const entity_model& model() const { return shape.model(); }
  [[nodiscard]] bool descends_from(const entity_version& other) const;
  /// Whether the migration that made this version deleted the entity from the table.
  [[nodiscard]] bool has_ended() const;

  std::size_t number;
  /// Null for the entity's first version.
  const entity_version* parent;
  /// Empty for the first version. A version that changes no item has its parent's.
  std::string mark;
  recorded_shape shape;
  /// Between it and its parent.
  std::optional<version_link> link;
  /// The link leads from this version to its parent: it reverses a migration that ran before the
  /// table had a record.
  bool is_reversed;
  /// The table had items before this first version was recorded, so they may be of later shapes.
  bool is_assumed;
  /// The versions whose code cannot go on once the table has this one.
  std::vector<std::size_t> retired;
  std::vector<lingering_rules> lingering;
  /// The versions with encrypted fields that it does not descend from. After `migrate down`, an
  /// item of this version may still hold their fields.
  std::vector<const entity_version*> side_branches;
};

/// One link on the way from one version to another.
struct route_step {
  const entity_version* child;
  crossing way;

  [[nodiscard]] const version_link& link() const { return child->link.value(); }
};

std::vector<route_step> route_between(const entity_version& from, const entity_version& to);

/// Whether `test` holds for any link on that route.
bool any_link_between(const entity_version& from, const entity_version& to,
                      function_ref<bool(const version_link&)> test);

/// All the versions of one entity, whatever it is called in each.
struct lineage {
  /// The version that an item with this mark has. Null if there is none.
  [[nodiscard]] const entity_version* marked(std::string_view mark) const;
  /// The version of the item, if it is one of this entity's; otherwise null.
  [[nodiscard]] const entity_version* version_of(const value_reader& stored) const;

  std::size_t id = 0;
  std::deque<entity_version> versions;
};

/// It never changes once it is built, so any thread may read it.
class version_tree {
 public:
  /// The versions are numbered from 1, in this order.
  version_tree(std::vector<value> versions, std::string_view table_name);
  version_tree(const version_tree&) = delete;
  version_tree& operator=(const version_tree&) = delete;

  [[nodiscard]] const std::vector<value>& described() const { return described_; }
  [[nodiscard]] const std::deque<lineage>& lineages() const { return lineages_; }
  /// The entity as it is in this version of the table. One that was added later is in its first.
  [[nodiscard]] const entity_version& at(const lineage& entity, std::size_t version) const;
  /// Whether the entity came with a version from which this one does not descend.
  [[nodiscard]] bool is_withdrawn(const lineage& entity, std::size_t version) const;
  /// Whether any entity has a link in any version.
  [[nodiscard]] bool has_links() const;
  /// The same for an encrypted field.
  [[nodiscard]] bool has_encrypted_fields() const;
  /// The lineage that the entity is of, in this version of the table. Null if there is none.
  [[nodiscard]] const lineage* lineage_of(const entity_model& entity, std::size_t version) const;

 private:
  std::vector<value> described_;
  std::vector<std::size_t> parents_;
  std::deque<lineage> lineages_;
};

/// One version of a whole table, in which links find their ends. It borrows the tree.
struct table_version {
  const version_tree* tree = nullptr;
  std::size_t number = 0;

  /// The entity that has the name, or failing that, once had it. Throws if there is none.
  [[nodiscard]] const lineage& entity_named(std::string_view name) const;
  [[nodiscard]] const entity_version& at(const lineage& entity) const {
    return tree->at(entity, number);
  }
};

/// Whether the two declarations claim the same items.
bool is_same_entity(const entity_model& left, const entity_model& right);

}  // namespace monotable::detail
