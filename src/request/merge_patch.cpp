#include "request/merge_patch.hpp"

#include "monotable/detail/schema/stored_format.hpp"
#include "monotable/detail/value/value_helpers.hpp"
#include "schema/encryption.hpp"
#include "schema/entity_model.hpp"
#include "schema/json_input.hpp"
#include "wire/plain_json.hpp"

namespace monotable::detail {
namespace {

bool is_merged_into(const type_spec& type, const value& patch) {
  const bool has_members = type.kind == field_kind::structure || type.kind == field_kind::map ||
                           type.kind == field_kind::any;
  return has_members && patch.type() == value_type::map;
}

/// The patch with stored names and plain values, as the `merge` of an operand takes it.
value resolved_patch(const type_spec& type, value patch, const json_dialect& dialect) {
  if (patch.is_null() || type.kind == field_kind::any) return patch;
  if (!is_merged_into(type, patch)) return plain_from_json(type, std::move(patch), dialect);
  item resolved;
  for (auto& [name, change] : patch.as_map()) {
    const field_spec* member = type.kind == field_kind::structure
                                   ? &json_member_named(type.members, name, dialect)
                                   : nullptr;
    within(name, [&] {
      if (member != nullptr && member->stored_format != format::native &&
          is_merged_into(*member->type, change))
        fail(errc::invalid_value, "a patch cannot lead into a compressed member");
      const value plain = resolved_patch(member != nullptr ? *member->type : *type.element,
                                         std::move(change), dialect);
      if (member == nullptr) {
        resolved.emplace(name, plain);
      } else {
        resolved.emplace(member->stored_name,
                         is_empty_set(plain) ? value() : to_stored(*member, plain));
      }
    });
  }
  return resolved;
}

/// `declared` is null for an entry of a map.
void add_actions(const path& place, const type_spec& type, const field_spec* declared, value patch,
                 const json_dialect& dialect, update_expression& changes) {
  if (patch.is_null()) {
    if (declared != nullptr && !declared->may_be_absent() && declared->role != field_role::expiry)
      fail(errc::invalid_value, "this is required, so a patch cannot remove it");
    changes.remove(place);
    return;
  }
  if (!is_merged_into(type, patch)) {
    changes.set(place, plain_from_json(type, std::move(patch), dialect));
    return;
  }
  // DynamoDB can change a member by its path, unless what becomes of it depends on what is stored.
  if (declared == nullptr || type.optional || type.is_variant || type.kind == field_kind::any ||
      !declared->default_value.empty()) {
    changes.set(place, operand(operand::kind::merge,
                               {place, resolved_patch(type, std::move(patch), dialect)}));
    return;
  }
  for (auto& [name, change] : patch.as_map()) {
    const field_spec* member = type.kind == field_kind::structure
                                   ? &json_member_named(type.members, name, dialect)
                                   : nullptr;
    within(name, [&] {
      add_actions(place[name], member != nullptr ? *member->type : *type.element, member,
                  std::move(change), dialect, changes);
    });
  }
}

void check_is_patchable(const field_model& field, std::span<const std::string_view> allowed) {
  if (field.in_primary_key)
    fail(errc::invalid_value, "this field is part of the key, so a patch cannot change it",
         field.name);
  if (field.is_kept() || (field.role != field_role::none && field.role != field_role::expiry))
    fail(errc::invalid_value, "the library keeps this field, so a patch cannot change it",
         field.name);
  if (!allowed.empty() && !std::ranges::contains(allowed, field.name))
    fail(errc::invalid_value, "this field is not among those that the patch may change",
         field.name);
}

}  // namespace

void add_merge_patch(write_spec& update, std::string_view json,
                     std::span<const std::string_view> allowed) {
  add_merge_patch(update, json, allowed, exact_json());
}

void add_merge_patch(write_spec& update, std::string_view json,
                     std::span<const std::string_view> allowed, const json_dialect& dialect) {
  const result<void> added = attempt([&] {
    const entity_model& entity = *update.address.entity;
    value patch = parse_plain_json(json);
    expect_json_object(patch);
    for (auto& [name, change] : patch.as_map()) {
      const field_model& field =
          entity.field(json_member_named(entity.spec.fields, name, dialect).name);
      check_is_patchable(field, allowed);
      within_field(field, [&] {
        add_actions(path(name), *field.type, &field, std::move(change), dialect, update.changes);
      });
    }
  });
  update.is_patched = true;
  if (!added && !update.fault) update.fault = added.error();
}

}  // namespace monotable::detail
