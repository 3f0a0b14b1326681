#pragma once

#include <optional>

#include "versions/schema_head.hpp"
#include "versions/shape_fit.hpp"
#include "versions/version_tree.hpp"

namespace monotable::detail {

/// How one of a program's entities stands to a table, under one head: which version it has, and
/// what it may do.
class entity_binding {
 public:
  /// It borrows its arguments. `entity` is the lineage of `own`.
  entity_binding(const entity_model& own, const version_tree& tree, const lineage& entity,
                 const schema_head& head);

  [[nodiscard]] const entity_model& own() const { return own_; }
  [[nodiscard]] const lineage& versions() const { return lineage_; }
  /// The recorded version that the program has, or is nearest to.
  [[nodiscard]] const entity_version& version() const { return *version_; }
  /// The version in which items are written.
  [[nodiscard]] const entity_version& target() const { return target_; }
  [[nodiscard]] const table_version& in_table() const { return table_; }
  [[nodiscard]] const shape_fit& fit() const { return fit_.value(); }

  /// Why the program can neither read nor write the entity. Null if it can.
  [[nodiscard]] const error* refusal() const { return refusal_ ? &*refusal_ : nullptr; }
  /// Whether the program's own writes have all that the target asks for.
  [[nodiscard]] bool writes_directly() const { return writes_directly_; }
  /// Whether a write need not even test the mark.
  [[nodiscard]] bool may_batch() const { return writes_directly_ && is_settled_ && !is_related_; }
  /// Whether an item may be a child, or a parent that has a ledger.
  [[nodiscard]] bool is_related() const { return is_related_; }
  /// Whether every item that the table may have reads rightly with no conversion.
  [[nodiscard]] bool reads_directly() const { return reads_directly_; }
  /// The same for items of any version that the table ever had.
  [[nodiscard]] bool reads_all_versions() const { return reads_all_versions_; }
  /// Whether the table keeps fields or members that the program does not declare.
  [[nodiscard]] bool lacks_fields() const { return lacks_fields_; }
  /// Whether it lacks some of the table's version, and also some of the announced one.
  [[nodiscard]] bool is_behind() const;
  /// Whether the table's items have a tenant, and the program does not know that.
  [[nodiscard]] bool lacks_tenant() const;
  /// Throws `schema_outdated` if the table encrypts a field that the program has in plain text. A
  /// copy that is meant to keep such fields encrypted could not.
  void check_declares_encryption() const;
  /// Whether an item may be under another key than the program gives it.
  [[nodiscard]] bool are_items_moving() const { return are_items_moving_; }

  /// Whether an item may have a number that its sequence's counter has yet to reach.
  [[nodiscard]] bool has_unfilled_counters() const { return has_unfilled_counters_; }

  /// Whether this head allows for items with the mark.
  [[nodiscard]] bool expects_mark(std::string_view mark) const;
  /// Whether the item, or its entry in an index, is of any version of the entity.
  [[nodiscard]] bool owns(const value_reader& stored) const;
  /// By the item's own version.
  [[nodiscard]] bool has_expired(const value_reader& stored, timestamp now) const;
  /// Whether the program reads the item rightly as it is.
  [[nodiscard]] bool reads_as_it_is(const value_reader& stored) const;
  /// The item in the program's version. One of another entity stays as it is. Throws
  /// `decode_failed` for a value that the program's version cannot hold.
  [[nodiscard]] item view_of(const value_reader& stored) const;

  /// Why a query of the index, or with no name, of the table, might give only a part.
  [[nodiscard]] std::optional<error> obstacle_to_query(std::string_view index) const;
  /// Why the condition, on the program's fields, might not hold for a value as the program reads
  /// it.
  [[nodiscard]] std::optional<error> obstacle_to_test(const condition& test) const;
  /// The last version that gave the items other places in the index, or with no name, in the table.
  /// Zero if none did.
  [[nodiscard]] std::size_t key_version(std::string_view index) const;
  /// Why an item might hold a value of the unique field without a claim on it.
  [[nodiscard]] std::optional<error> obstacle_to_lookup(const unique_model& unique) const;
  /// Why a parent's ledger might not have all of its children.
  [[nodiscard]] std::optional<error> obstacle_to_erasure() const;

 private:
  void choose_version();
  [[nodiscard]] bool misplaces_field(const shape_fit& fit) const;
  [[nodiscard]] std::optional<error> find_refusal() const;
  [[nodiscard]] std::optional<error> find_unkept_relationship() const;
  [[nodiscard]] bool has_index(const entity_version& other, std::string_view index) const;
  [[nodiscard]] bool has_early_value(const value_reader& stored) const;
  [[nodiscard]] bool has_keys_already(std::string_view index) const;
  [[nodiscard]] bool has_claims(const entity_version& other, const unique_model& recorded) const;
  [[nodiscard]] error not_ready_or_outdated(bool is_coming, std::string_view what) const;

  const entity_model& own_;
  table_version table_;
  const lineage& lineage_;
  const entity_version& target_;
  /// The announced version, or else the target.
  const entity_version& goal_;
  /// Those that items have, or may have before the lease ends.
  std::vector<const entity_version*> possible_;
  const entity_version* version_ = nullptr;
  std::optional<shape_fit> fit_;
  std::optional<error> refusal_;
  /// The marks of the items that need no conversion to be read.
  std::vector<std::string_view> readable_marks_;
  /// The fields of later versions that have one of the program's attributes as their alias.
  std::vector<const field_spec*> aliased_;
  /// Whether another entity once had its type marker, so that only keys tell their items apart.
  bool has_namesake_ = false;
  bool writes_directly_ = false;
  bool reads_directly_ = true;
  bool reads_all_versions_ = true;
  bool lacks_fields_ = false;
  bool is_settled_ = true;
  bool are_items_moving_ = false;
  bool is_related_ = false;
  bool has_unfilled_counters_ = false;
};

/// The error for a link or kept field of the program's that the table's record lacks.
error unpublished_relationship_error();

/// The error for an item whose mark the record does not have.
error unknown_mark_error(const entity_model& own, const value_reader& stored);

}  // namespace monotable::detail
