#include "request/receipt.hpp"

#include <algorithm>

#include "monotable/detail/schema/entity_rules.hpp"
#include "monotable/detail/schema/stored_format.hpp"
#include "monotable/detail/schema/tenant_rules.hpp"
#include "request/field_changes.hpp"
#include "request/request_digest.hpp"
#include "request/tenancy.hpp"
#include "schema/item_writing.hpp"
#include "schema/key_part_text.hpp"
#include "schema/type_check.hpp"
#include "value/attempt.hpp"
#include "value/text.hpp"

namespace monotable::detail {
namespace {

constexpr std::string_view digest_attribute = "_request";
constexpr std::chrono::days receipt_life(7);

std::string receipt_prefix(std::span<const write_planner> planners) {
  for (const write_planner& planner : planners) {
    const entity_model* entity = planner.spec().address.entity;
    if (entity == nullptr || !has_tenant(entity->spec)) continue;
    if (const value* tenant = find(planner.key_inputs(), entity->home().tenant_field()))
      return bookkeeping_prefix(tenant->as_string());
  }
  return std::string(reserved_prefix);
}

/// What a receipt says of one write.
item receipt_entry(const write_spec& spec, item key) {
  const entity_model* entity = spec.address.entity;
  return {{"operation", to_string(spec.kind)},
          {"entity", entity != nullptr ? entity->spec.marker_value : ""},
          {"key", std::move(key)}};
}

/// The key that the write would have, had the library made the same parts as in `earlier`.
item key_with_earlier_parts(const write_planner& planner, const item& earlier) {
  const entity_model& entity = *planner.spec().address.entity;
  item fields = planner.key_inputs();
  for (const field_model* made : planner.made_key_fields()) {
    for (const attribute_model* attribute : entity.key().attributes) {
      const value* stored = find(earlier, attribute->name);
      const auto parts =
          stored != nullptr ? parse_attribute(*attribute, value_reader(*stored)) : std::nullopt;
      if (!parts) return {};
      for (std::size_t i = 0; i < parts->size(); ++i) {
        const attribute_model::part& part = attribute->parts[i];
        if (part.position == made->position && part.shards == 0)
          fields[std::string(made->name)] = (*parts)[i];
      }
    }
  }
  return primary_key(entity, fields);
}

/// Where a move takes its item, as far as the command alone tells.
item destination_of(const write_planner& planner) {
  const entity_model& entity = *planner.spec().address.entity;
  field_changes changes(entity);
  for (const auto& action : planner.spec().changes.actions()) changes.add(*action);
  return primary_key(entity, changes.apply(entity.key_fields, planner.key_inputs()));
}

/// The key that a receipt of format 1 must hold, if it is for this write. Empty if there is none.
item key_expected_in(const item& receipt_key, const write_planner& planner) {
  const auto work_out = [&]() -> item {
    if (!planner.made_key_fields().empty()) return key_with_earlier_parts(planner, receipt_key);
    return planner.spec().kind == write_kind::move ? destination_of(planner) : planner.key();
  };
  return attempt(work_out).value_or({});
}

receipt_match match_without_digest(std::span<const write_planner> planners, const item& receipt) {
  const std::vector<item> keys = keys_in_receipt(receipt);
  if (keys.size() != planners.size()) return receipt_match::other_request;
  const list& entries = find(receipt, receipt_writes_attribute)->as_list();
  bool has_made_keys = false;
  for (std::size_t i = 0; i < planners.size(); ++i) {
    if (entries[i] != receipt_entry(planners[i].spec(), key_expected_in(keys[i], planners[i])))
      return receipt_match::other_request;
    has_made_keys = has_made_keys || !planners[i].made_key_fields().empty();
  }
  return has_made_keys ? receipt_match::depends_on_items : receipt_match::same_request;
}

}  // namespace

item receipt_key(std::span<const write_planner> planners, std::string_view idempotency_key) {
  const table& home = *planners.front().spec().address.home;
  if (idempotency_key.empty()) fail(errc::invalid_command, "an idempotency key cannot be empty");
  if (home.key().attributes[0].type == key_type::number) {
    fail(errc::invalid_command,
         "an idempotency key needs a table whose partition key is a string or binary, to hold its "
         "receipt");
  }
  std::string text = concat(receipt_prefix(planners), receipt_label);
  append_escaped(text, idempotency_key, false);
  return bookkeeping_key(home, text, {});
}

void add_receipt(std::span<const write_planner> planners, std::span<write_plan> plans,
                 std::string_view idempotency_key, timestamp now) {
  const item_address& beside = planners.front().spec().address;
  receipt_change receipt{.home = beside.home, .key = receipt_key(planners, idempotency_key)};
  const bool is_keyed = std::ranges::any_of(planners, &write_planner::concerns_encrypted_fields);
  receipt.terms.emplace(digest_attribute, request_digest(planners, is_keyed));
  const bool entity_expires = beside.entity != nullptr && beside.entity->expiry != nullptr;
  const std::string_view expiry =
      entity_expires ? beside.entity->expiry->stored_name : beside.home->expiry_attribute();
  if (!expiry.empty())
    receipt.terms.emplace(expiry,
                          format_time(timestamp(now + receipt_life), format::epoch_seconds));

  std::vector<item> keys = keys_written(planners, plans);
  for (std::size_t i = 0; i < plans.size(); ++i) {
    receipt.writes = list(1, receipt_entry(planners[i].spec(), std::move(keys[i])));
    plans[i].companions.emplace_back(receipt);
  }
}

std::vector<item> keys_written(std::span<const write_planner> planners,
                               std::span<const write_plan> plans) {
  std::vector<item> keys;
  for (std::size_t i = 0; i < planners.size(); ++i) {
    const auto& arrival = plans[i].arrival;
    keys.push_back(arrival ? arrival->key : planners[i].key());
  }
  return keys;
}

std::vector<item> keys_in_receipt(const item& receipt) {
  std::vector<item> keys;
  const value* entries = find(receipt, receipt_writes_attribute);
  if (entries == nullptr) return keys;
  for (const value& entry : entries->as_list()) {
    const value* key = find(entry.as_map(), "key");
    keys.push_back(key != nullptr ? key->as_map() : item());
  }
  return keys;
}

receipt_match match_receipt(std::span<const write_planner> planners, const item& receipt) {
  const value* digest = find(receipt, digest_attribute);
  if (digest == nullptr) return match_without_digest(planners, receipt);
  const bool is_same =
      *digest == request_digest(planners, digest->as_string().starts_with(keyed_digest_label)) &&
      keys_in_receipt(receipt).size() == planners.size();
  return is_same ? receipt_match::same_request : receipt_match::other_request;
}

bool holds_given_values(const write_planner& planner, const value_reader& stored) {
  const entity_model& entity = *planner.spec().address.entity;
  return std::ranges::all_of(entity.fields, [&](const field_model& field) {
    if (field.storage == field_storage::hidden) return true;
    value given = as_read_back(field, plain_field_of(*planner.spec().whole, field));
    const bool is_made = field.role == field_role::generated
                             ? given.is_null() || given.as_string().empty()
                             : field.role != field_role::none && field.role != field_role::expiry;
    if (is_made) return true;
    if (given.is_null() && !field.default_value.empty())
      given = as_read_back(field, field.default_value.get());
    const field_model* const wanted = &field;
    const item found =
        attempt([&] { return read_fields(entity, stored, {&wanted, 1}); }).value_or({});
    if (!found.empty()) return found.begin()->second == given;
    return given.is_null() || (is_container(field.kind) && given == empty_container(*field.type));
  });
}

}  // namespace monotable::detail
