#include "operation/read_checks.hpp"

#include <algorithm>

#include "schema/item_reading.hpp"

namespace monotable::detail {
namespace {

std::optional<error> refusal_of(const entity_binding* binding, const entity_model& entity,
                                const found_item& stored) {
  if (binding != nullptr && binding->refusal() != nullptr) return *binding->refusal();
  const std::string_view mark = stored ? mark_of(*stored) : "";
  if (binding != nullptr && binding->are_items_moving() &&
      (!stored || mark != binding->version().mark))
    return binding->obstacle_to_query({});
  const bool is_known =
      binding != nullptr ? binding->versions().marked(mark) != nullptr : mark.empty();
  if (!is_known && stored && belongs_to(entity, *stored))
    return unknown_mark_error(entity, *stored);
  return std::nullopt;
}

/// The first reason against any of the answers.
std::optional<error> refusal_of(const schema_leases& leases, std::span<const get_spec> gets,
                                std::span<const found_item> found) {
  const entity_model* entity = nullptr;
  const entity_binding* binding = nullptr;
  for (std::size_t i = 0; i < gets.size(); ++i) {
    if (gets[i].address.entity == nullptr) continue;
    if (gets[i].address.entity != entity) binding = leases.binding_of(gets[i].address.entity);
    entity = gets[i].address.entity;
    if (auto refusal = refusal_of(binding, *entity, found[i])) return refusal;
  }
  return std::nullopt;
}

/// Whether an item has a mark that is known, but only as that of another entity or a past version.
bool has_surprising_mark(const schema_leases& leases, std::span<const get_spec> gets,
                         std::span<const found_item> found) {
  for (std::size_t i = 0; i < gets.size(); ++i) {
    const entity_model* entity = gets[i].address.entity;
    if (entity == nullptr || !found[i] || belongs_to(*entity, *found[i]) || is_remnant(*found[i]))
      continue;
    // The entity may have been renamed since the head was read.
    const entity_binding* binding = leases.binding_of(entity);
    const std::string_view mark = mark_of(*found[i]);
    if (!mark.empty() && (binding == nullptr || binding->versions().marked(mark) == nullptr))
      return true;
  }
  return false;
}

}  // namespace

bool is_in_own_version(const entity_binding* binding, const entity_model& entity,
                       const found_item& stored) {
  if (!stored || !belongs_to(entity, *stored)) return false;
  if (binding == nullptr) return mark_of(*stored).empty();
  return binding->refusal() == nullptr && mark_of(*stored) == binding->version().mark;
}

bool can_project(const schema_leases& leases, std::span<const get_spec> gets) {
  return std::ranges::all_of(gets, [&leases](const get_spec& get) {
    const entity_binding* binding =
        get.chosen.empty() ? nullptr : leases.binding_of(get.address.entity);
    return binding == nullptr || binding->reads_directly();
  });
}

task<bool> check_answers(schema_leases& leases, std::size_t generation,
                         std::span<const get_spec> gets, std::span<const found_item> found,
                         bool are_projected) {
  if (!leases.are_valid()) co_await leases.renew();
  std::optional<error> refusal = refusal_of(leases, gets, found);
  if (refusal || has_surprising_mark(leases, gets, found)) {
    co_await leases.read_again();
    refusal = refusal_of(leases, gets, found);
  }
  // An item that was missing under the earlier head may have been on its way to its new key.
  if (leases.generation() != generation) co_return false;
  if (refusal) fail(*refusal);
  for (std::size_t i = 0; are_projected && i < gets.size(); ++i) {
    const entity_binding* binding = leases.binding_of(gets[i].address.entity);
    if (binding != nullptr && found[i] && !binding->reads_as_it_is(*found[i])) co_return false;
  }
  co_return true;
}

}  // namespace monotable::detail
