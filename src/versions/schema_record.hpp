#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "versions/entity_binding.hpp"

namespace monotable::detail {

/// A table's record, as one reading of its head found it. Any thread may use it.
class schema_record {
 public:
  schema_record(schema_head head, std::shared_ptr<const version_tree> tree)
      : head_(std::move(head)), tree_(std::move(tree)) {}

  [[nodiscard]] const schema_head& head() const { return head_; }
  [[nodiscard]] const std::shared_ptr<const version_tree>& tree() const { return tree_; }

  /// Null for an entity that the record does not have. It is valid while both arguments of the call
  /// live: this record and `own`.
  [[nodiscard]] const entity_binding* binding_of(const entity_model& own) const;

  /// A field, as Entity.field, that items may have in the attribute, and that is no expiry. Empty
  /// if there is none.
  [[nodiscard]] std::string lasting_field_in(std::string_view attribute) const;

 private:
  schema_head head_;
  std::shared_ptr<const version_tree> tree_;
  mutable std::mutex mutex_;
  /// By the serial number of the entity's model.
  mutable std::map<std::uint64_t, std::unique_ptr<const entity_binding>> bindings_;
};

/// The record that a new table of these entities gets, apart from its head's id and lease.
std::shared_ptr<const schema_record> first_record(const table& home,
                                                  std::span<const entity_model* const> entities);

}  // namespace monotable::detail
