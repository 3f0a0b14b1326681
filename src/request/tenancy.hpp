#pragma once

// Whose a stored item is, as its key shows.

#include <span>
#include <string>

#include "schema/entity_model.hpp"

namespace monotable::detail {

/// How a tenant's keys start in one partition attribute.
struct tenant_prefix {
  std::string text;
  /// Whether that is the whole key.
  bool is_whole;

  [[nodiscard]] bool matches(std::string_view key) const {
    return is_whole ? key == text : key.starts_with(text);
  }
};

/// The attribute's first part must be the tenant.
tenant_prefix prefix_in(const attribute_model& partition, std::string_view tenant);

/// How the keys of the tenant's claims and receipts start.
std::string bookkeeping_prefix(std::string_view tenant);

/// Whether an item of the entity is this tenant's, or is one that all tenants share.
bool is_visible_to(std::string_view tenant, const entity_model& entity, const value_reader& stored);

/// Tells one tenant's items among all that a table holds.
class tenant_filter {
 public:
  /// `entities` may be of any version. It borrows them and the table.
  tenant_filter(const table& home, std::vector<const entity_model*> entities, std::string tenant);

  [[nodiscard]] bool owns(const value_reader& stored) const;

 private:
  [[nodiscard]] bool has_own_key(const entity_model& entity, const value_reader& stored) const;
  [[nodiscard]] bool owns_bookkeeping(std::string_view partition, const value_reader& stored) const;

  const table& home_;
  std::vector<const entity_model*> entities_;
  std::string tenant_;
};

}  // namespace monotable::detail
