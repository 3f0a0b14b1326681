#pragma once

// From a declaration to its model, with the checks that need its types.

#include <cstddef>
#include <span>
#include <type_traits>

#include "monotable/detail/schema/entity_handle.hpp"
#include "monotable/detail/schema/entity_rules.hpp"
#include "monotable/detail/schema/tenant_rules.hpp"
#include "monotable/detail/typed/binding.hpp"

namespace monotable::detail {

template <const auto& Entity>
using value_of = typename std::remove_cvref_t<decltype(Entity)>::value_type;

/// For a lambda that returns a condition on any entity.
template <class Make>
constexpr declared_condition erased_condition_of() {
  return {[] {
    if constexpr (std::is_same_v<std::invoke_result_t<Make>, condition>) {
      return Make()();
    } else {
      return condition(Make()().erased());
    }
  }};
}

/// Makes the entity's model. It is never destroyed, so that calls can still be in flight as the
/// program ends.
const entity_model* compile_for_good(const entity_spec& spec);

/// For a command that was given a struct in place of its entity.
template <class T>
constexpr void refuse_struct_for_entity() {
  static_assert(!std::is_same_v<T, T>,
                "monotable: a command takes the entity's declaration, and not its struct: write "
                "get<orders>, where `orders` is what monotable::entity<Order> returned");
}

/// The primary key of an entity, for a command that must not change it.
template <const auto& Entity>
struct fixed_key {
  static constexpr bool has(std::string_view field) {
    return is_in_primary_key(spec_of(Entity), field);
  }
};

struct no_fixed_key {
  static constexpr bool has(std::string_view /*field*/) { return false; }
};

template <const auto& Entity>
const entity_model* model_of() {
  constexpr std::size_t unsupported = first_unsupported(spec_of(Entity).fields);
  if constexpr (unsupported < spec_of(Entity).fields.size()) {
    refuse_field_at<value_of<Entity>, unsupported>();
  } else {
    static_assert(check_entity(spec_of(Entity)) && check_tenancy(spec_of(Entity)));
  }
  static const entity_model* const model = compile_for_good(spec_of(Entity));
  return model;
}

}  // namespace monotable::detail
