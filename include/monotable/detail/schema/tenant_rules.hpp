#pragma once

// The rules by which a key alone shows whose item it is. They are apart from the others, as a
// schema that is being designed does not keep them yet.

#include "monotable/detail/schema/link_rules.hpp"

namespace monotable::detail {

constexpr bool has_tenant(const entity_spec& entity) {
  return !entity.home->tenant_field().empty() && has_field(entity, entity.home->tenant_field());
}

/// Whether the template's first part is the field, spelt so that no other value gives a key that
/// starts in the same way.
constexpr bool starts_with_tenant(const key_template& pattern, std::string_view field) {
  if (pattern.parts.empty()) return false;
  const key_part& part = pattern.parts[0];
  return part.field == field && (part.ends_key || part.followed_by.starts_with('#')) &&
         part.casing == letter_case::kept && part.shards == 0 && part.pieces == 0 &&
         part.filled_width == 0 && part.member.empty();
}

constexpr void check_tenant_key(const entity_spec& entity, const key_schema& key) {
  const key_attribute& partition = key.attributes[0];
  const attribute_source source = source_of(entity, partition.name);
  const bool is_own_attribute = source.from == attribute_source::origin::field;
  require(
      partition.type == key_type::string &&
          starts_with_tenant(source.pattern, entity.home->tenant_field()) &&
          (is_own_attribute || !source.pattern.parts[0].raw),
      partition.name,
      "a partition key must start with the tenant, perhaps after some text, with no format, and "
      "then end or go on with '#'; `monotable design` makes such keys");
}

/// Returns true, so that it can stand in a constant expression.
constexpr bool check_tenancy(const entity_spec& entity) {
  if (!has_tenant(entity)) return true;
  const std::string_view tenant = entity.home->tenant_field();
  const field_spec& field = field_named(entity, tenant);
  require(field.kind == field_kind::string && field.stored_format == format::native &&
              field.default_value.empty(),
          tenant, "the tenant must be a string, with no format or default");
  check_tenant_key(entity, entity.home->key());
  for (const secondary_index& index : entity.home->indexes()) {
    if (fills_key(entity, index.key())) check_tenant_key(entity, index.key());
  }
  for (const unique_spec& unique : entity.uniques) {
    require(!unique.within.empty() && unique.within[0] == tenant, unique.field,
            "a value is unique only within its tenant, so name the tenant first in `within`");
    if (unique.claim.empty()) continue;
    const key_template claim = parse_key_template(unique.claim[0]);
    require(starts_with_tenant(claim, tenant) && !claim.parts[0].raw, unique.field,
            "a claim's partition key must start with the tenant, as the entity's does");
  }
  return true;
}

constexpr void check_tenant_link(std::span<const entity_spec> entities, const entity_spec& child,
                                 const link_spec& link) {
  const entity_spec& parent = entity_named(entities, link.to);
  if (!has_tenant(parent)) {
    require(!has_tenant(child) || link.rule == on_delete::keep, link.name,
            "a tenant cannot change an item that all tenants share, so a link to one needs "
            "`on_delete: keep`");
    return;
  }
  const std::string_view tenant = parent.home->tenant_field();
  require(link.by.contains(tenant), link.name,
          "a link to a tenant's item must be by the child's own tenant");
}

}  // namespace monotable::detail
