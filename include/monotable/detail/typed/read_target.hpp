#pragma once

// Which entities and index a query or scan reads, and the checks of its key parts.

#include <type_traits>
#include <utility>

#include "monotable/detail/typed/key_arguments.hpp"
#include "monotable/read_commands.hpp"

namespace monotable::detail {

template <const auto& Entity, const secondary_index& Index, std::size_t Given>
auto next_sort_part() {
  if constexpr (Given < query_signature_of<Entity, Index>.arguments.size()) {
    return std::type_identity<
        argument_type<value_of<Entity>, query_signature_of<Entity, Index>, Given>>();
  } else {
    return std::type_identity<void>();
  }
}

template <const auto& Entity, const secondary_index& Index>
inline constexpr bool is_in = is_in_index(spec_of(Entity), Index.name());

template <const secondary_index& Index, const auto& First, const auto&... Rest>
struct read_target {
  static constexpr bool all_in_index = (is_in<First, Index> && ... && is_in<Rest, Index>);
  static_assert(all_in_index,
                "monotable: the entity is not in this index; give it keys with .key(index, ...)");
  static_assert(((spec_of(Rest).home->name() == spec_of(First).home->name()) && ...),
                "monotable: the entities are in different tables");

  template <class Bound>
  using shape = read_shape<Bound, value_of<First>, value_of<Rest>...>;

  static auto scan() {
    return scan_command<shape<void>>(
        read_of({model_of<First>(), model_of<Rest>()...}, Index.name(), true, {}));
  }

  template <class... Parts>
  static auto query(const Parts&... parts) {
    if constexpr (all_in_index) {
      constexpr std::size_t given = sizeof...(parts);
      constexpr const key_signature& signature = query_signature_of<First, Index>;
      constexpr bool fits = (given <= signature.arguments.size()) &&
                            ((given <= query_signature_of<Rest, Index>.arguments.size()) && ...);
      check_has_key_parts<value_of<First>, signature, signature.partition_size, Parts...>();
      static_assert(fits, "monotable: there are more values than the key has parts");

      using bound = typename decltype(next_sort_part<First, Index, given>())::type;
      constexpr bool same_bound =
          (std::is_same_v<bound, typename decltype(next_sort_part<Rest, Index, given>())::type> &&
           ...);
      list values;
      if constexpr (fits)
        values =
            key_values<value_of<First>, signature>(std::index_sequence_for<Parts...>(), parts...);
      return query_command<shape<std::conditional_t<same_bound, bound, void>>>(read_of(
          {model_of<First>(), model_of<Rest>()...}, Index.name(), false, std::move(values)));
    } else {
      return query_command<shape<void>>(read_spec());
    }
  }
};

/// Sorts a list of entities, with perhaps an index among them, into a `read_target`.
template <const secondary_index& Index, const auto&... Entities>
struct found_so_far {
  template <const auto& Next>
  static auto add() {
    if constexpr (std::is_same_v<std::remove_cvref_t<decltype(Next)>, secondary_index>) {
      return found_so_far<Next, Entities...>();
    } else {
      return found_so_far<Index, Entities..., Next>();
    }
  }
  static auto target() { return std::type_identity<read_target<Index, Entities...>>(); }
};

template <class Found>
auto sort_into_target() {
  return Found::target();
}

template <class Found, const auto& Next, const auto&... Rest>
auto sort_into_target() {
  return sort_into_target<decltype(Found::template add<Next>()), Rest...>();
}

template <const auto&... Declarations>
using target_for =
    typename decltype(sort_into_target<found_so_far<the_table>, Declarations...>())::type;

}  // namespace monotable::detail
