#include "request/tenancy.hpp"

#include "monotable/detail/schema/tenant_rules.hpp"
#include "monotable/detail/value/failure.hpp"
#include "request/bookkeeping.hpp"
#include "request/pending_work.hpp"
#include "request/receipt.hpp"
#include "request/restore_mark.hpp"
#include "schema/item_reading.hpp"
#include "schema/key_part_text.hpp"
#include "value/text.hpp"

namespace monotable::detail {
namespace {

/// Empty if the item has none that is text.
std::string_view partition_text(const table& home, const value_reader& stored) {
  const auto key = stored.find(home.key().attributes[0].name);
  return key && key->type() == value_type::string ? key->string() : "";
}

}  // namespace

tenant_prefix prefix_in(const attribute_model& partition, std::string_view tenant) {
  const key_part& part = partition.parts.front();
  std::string text(partition.lead);
  append_part(text, part, field_kind::string, tenant);
  return {concat(text, part.followed_by), part.ends_key};
}

std::string bookkeeping_prefix(std::string_view tenant) {
  std::string text;
  append_escaped(text, tenant, true);
  return concat(text, "#", reserved_prefix);
}

bool is_visible_to(std::string_view tenant, const entity_model& entity,
                   const value_reader& stored) {
  return !has_tenant(entity.spec) || prefix_in(*entity.key().attributes.front(), tenant)
                                         .matches(partition_text(entity.home(), stored));
}

tenant_filter::tenant_filter(const table& home, std::vector<const entity_model*> entities,
                             std::string tenant)
    : home_(home), entities_(std::move(entities)), tenant_(std::move(tenant)) {
  if (home.tenant_field().empty()) fail(errc::invalid_command, "the table declares no tenant");
  if (tenant_.empty()) fail(errc::invalid_command, "a tenant's name cannot be empty");
}

bool tenant_filter::has_own_key(const entity_model& entity, const value_reader& stored) const {
  const attribute_model& partition = *entity.key().attributes.front();
  // Another version may have another name for the field, or be from before it was the tenant.
  const table& declaring = has_tenant(entity.spec) ? entity.home() : home_;
  return starts_with_tenant(source_of(entity.spec, partition.name).pattern,
                            declaring.tenant_field()) &&
         prefix_in(partition, tenant_).matches(partition_text(home_, stored));
}

bool tenant_filter::owns_bookkeeping(std::string_view partition, const value_reader& stored) const {
  if (partition.starts_with(concat(bookkeeping_prefix(tenant_), receipt_label))) return true;
  if (partition == restore_mark_name(tenant_)) return true;
  const auto is_about_own_item = [&](std::string_view attribute) {
    const auto key = stored.find(attribute);
    return key && key->type() == value_type::map && owns(*key);
  };
  return is_about_own_item(claim_owner_attribute) || is_about_own_item(note_subject_attribute);
}

bool tenant_filter::owns(const value_reader& stored) const {
  const std::string_view partition = partition_text(home_, stored);
  if (is_reserved_key(home_, partition)) return owns_bookkeeping(partition, stored);
  // The keys of an entity that has no tenant may start as a tenant's do, so the best sign of the
  // item's entity decides. An item of no known entity goes with its partition.
  for (const auto is_of : {belongs_to, has_key_of}) {
    bool is_known = false;
    for (const entity_model* entity : entities_) {
      if (!is_of(*entity, stored)) continue;
      if (has_own_key(*entity, stored)) return true;
      is_known = true;
    }
    if (is_known) return false;
  }
  return std::ranges::any_of(
      entities_, [&](const entity_model* entity) { return has_own_key(*entity, stored); });
}

}  // namespace monotable::detail
