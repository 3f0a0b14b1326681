#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "monotable/detail/schema/entity_handle.hpp"
#include "monotable/detail/schema/key_signature.hpp"
#include "schema/attribute_model.hpp"
#include "value/vectors.hpp"

namespace monotable::detail {

struct field_model : field_spec {
  std::size_t position = 0;
  /// The stored paths that hold it: its own attribute, or for a key-only field, every attribute
  /// that it can be read back from.
  std::vector<path> locations;
  /// Set when its own attribute is a key of the table, or of an index that the entity is in.
  const attribute_model* as_key = nullptr;
  bool in_primary_key = false;
  /// How the table's key maps its case.
  letter_case case_in_key = letter_case::kept;
  /// Whether the primary key gives its exact value.
  bool known_from_key = false;

  /// Whether a whole value that is written must have it.
  [[nodiscard]] bool must_be_given() const {
    return is_required() && role != field_role::generated && !is_kept();
  }
  /// Whether a stored item must have it. Items older than a revision or a time may lack those.
  [[nodiscard]] bool is_required() const {
    return storage != field_storage::hidden && !may_be_absent() &&
           (role == field_role::none || role == field_role::generated);
  }
};

/// Attributes that are written or left out together: an index's key, or a single fill.
struct attribute_group {
  /// Empty unless it is an index.
  std::string_view index;
  std::vector<const attribute_model*> attributes;
  /// The condition on plain fields under which an item is in the index. Empty if there is none.
  condition when;
  /// The fields that its templates read, and those that `when` reads.
  std::vector<const field_model*> parts, tested;
  /// The parts that are not `:optional`, without any of which an item is outside the group.
  std::vector<const field_model*> required;
  /// Groups that share a fill or a key-only field have the same number here, because a write that
  /// changes one of them must write them all.
  std::size_t cluster = 0;
};

/// The key of the table, or of an index that the entity is in.
struct key_model {
  std::vector<const attribute_model*> attributes;
  std::size_t partition_size = 0;
  key_signature signature;
};

struct unique_model {
  const field_model* field = nullptr;
  std::vector<const field_model*> within;
  bool ignore_case = false;
  /// The key of a claim that another library shares. Empty for the library's own.
  std::vector<attribute_model> claim;
  std::string_view marked_as;
  /// The condition on plain fields under which an item holds its value. Empty if there is none.
  condition when;
  std::string_view name_space;
};

struct tally_model {
  /// The attribute of the parent's field.
  std::string_view attribute;
  /// Null for a count.
  const field_model* summed = nullptr;
  /// On plain fields.
  condition where;
};

struct link_model {
  const link_spec* spec = nullptr;
  std::vector<const field_model*> by, copies, sequences;
  std::vector<tally_model> tallies;
  /// All the fields that decide who the parent is, and what the item adds to it.
  std::vector<const field_model*> inputs;
};

/// An entity prepared for building requests and reading items. Its parts point at each other.
struct entity_model {
  explicit entity_model(const entity_spec& declared);
  entity_model(const entity_model&) = delete;
  entity_model& operator=(const entity_model&) = delete;

  entity_spec spec;
  /// No other model in the process has it, although a later one may have this one's address.
  std::uint64_t serial;
  std::vector<field_model> fields;
  std::vector<attribute_model> attributes;
  std::vector<attribute_group> groups;
  std::vector<unique_model> uniques;
  std::vector<link_model> links;
  /// The marker and the constants.
  item fixed_attributes;
  /// The map attributes that hold packed fields.
  std::vector<std::string_view> packs;
  /// The fields that name one item, in the order that a caller gives them.
  std::vector<const field_model*> key_fields;
  /// Every field that a key, a claim or a guard reads.
  std::vector<const field_model*> inputs;
  /// What the claims depend on: unique fields, their scopes and conditions, and the expiry.
  std::vector<const field_model*> claim_inputs;
  /// What relationships read or write, apart from counts, sums and counters.
  std::vector<const field_model*> link_inputs;
  std::vector<const field_model*> encrypted;
  /// Null where the entity has none.
  const field_model* created = nullptr;
  const field_model* updated = nullptr;
  const field_model* revision = nullptr;
  const field_model* expiry = nullptr;

  [[nodiscard]] const table& home() const { return *spec.home; }
  /// Throws if there is no such field.
  [[nodiscard]] const field_model& field(std::string_view name) const;
  /// The field that has this top-level attribute to itself, or null.
  [[nodiscard]] const field_model* field_stored_as(std::string_view attribute) const;
  /// The table's key for an empty name. Throws if the entity is not in the index.
  [[nodiscard]] const key_model& key(std::string_view index = {}) const;
  /// Whether a write of a whole value depends on what is stored.
  [[nodiscard]] bool has_guards() const;
  /// Whether it is known to be a child or a parent. A parent that is declared in C++ may not be,
  /// until it is one of `related_entities`.
  [[nodiscard]] bool is_related() const { return is_related_; }

 private:
  [[nodiscard]] attribute_model make_attribute(std::string_view name,
                                               const attribute_source& source) const;
  const attribute_model* attribute_named(std::string_view name);
  void add_key(std::string_view index);
  void add_group(std::string_view index, const std::vector<const attribute_model*>& members);
  void locate_fields();
  void locate_key_parts();
  void link_groups();
  void add_uniques();
  void add_tally(link_model& link, const tally_spec& tally) const;
  void add_links();
  void collect_inputs();

  std::vector<std::pair<std::string_view, key_model>> keys_;
  /// A hash table of the fields that have an attribute to themselves, by that attribute's name. A
  /// field whose slot is taken goes in the next free one. The size is a power of two, and most
  /// slots stay null, so every search ends.
  std::vector<const field_model*> by_stored_name_;
  bool is_related_ = false;
};

}  // namespace monotable::detail
