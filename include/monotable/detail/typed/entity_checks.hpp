#pragma once

// From a declaration to its model, with the checks that need its types.

#include <cstddef>
#include <span>
#include <type_traits>

#include "monotable/detail/schema/entity_handle.hpp"
#include "monotable/detail/schema/entity_rules.hpp"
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

/// The first field that is neither hidden nor of a type that can be stored, or the number of
/// fields.
constexpr std::size_t first_unsupported(std::span<const field_spec> fields) {
  for (std::size_t i = 0; i < fields.size(); ++i) {
    if (fields[i].kind == field_kind::unsupported && fields[i].storage != field_storage::hidden)
      return i;
  }
  return fields.size();
}

/// A template of its own, so that the compiler's message names the type.
template <class FieldType>
constexpr void refuse_field_of_type() {
  static_assert(kind_of<FieldType> != field_kind::unsupported,
                "monotable cannot store a field of this type; give it a monotable::codec, or "
                "declare the field hidden");
}

template <const auto& Entity>
const entity_model* model_of() {
  constexpr std::size_t unsupported = first_unsupported(spec_of(Entity).fields);
  if constexpr (unsupported < spec_of(Entity).fields.size()) {
    refuse_field_of_type<field_type<value_of<Entity>, unsupported>>();
  } else {
    static_assert(check_entity(spec_of(Entity)));
  }
  static const entity_model* const model = compile_for_good(spec_of(Entity));
  return model;
}

}  // namespace monotable::detail
