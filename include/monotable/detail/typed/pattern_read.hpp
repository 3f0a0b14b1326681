#pragma once

// The command that a pattern gives, and the checks of its values.

#include <array>
#include <string_view>
#include <type_traits>

#include "monotable/detail/schema/pattern_route.hpp"
#include "monotable/get.hpp"
#include "monotable/read_commands.hpp"

namespace monotable {
template <const auto&... Entities>
class pattern_declaration;
}  // namespace monotable

namespace monotable::detail {

template <const auto& Pattern>
inline constexpr pattern_route route_for = [] {
  check_pattern(spec_of(Pattern));
  return route_of(spec_of(Pattern));
}();

constexpr key_argument argument_for(const pattern_spec& pattern, const entity_spec& entity,
                                    std::string_view text) {
  const pattern_term term = term_in(pattern, entity, text);
  return {.field = field_position(entity.fields, term.field), .member = term.member};
}

/// The terms of `by`, in the pattern's first entity.
template <const auto& Pattern>
inline constexpr key_signature pattern_signature = [] {
  const pattern_spec pattern = spec_of(Pattern);
  key_signature signature;
  for (const std::string_view text : pattern.by)
    signature.add(argument_for(pattern, pattern.members.front(), text));
  return signature;
}();

template <const auto& Pattern, class... Entities>
auto range_type() {
  constexpr pattern_spec pattern = spec_of(Pattern);
  if constexpr (pattern.range.empty()) {
    return std::type_identity<void>();
  } else {
    constexpr std::size_t ranged = first_ranged(pattern);
    constexpr key_argument range = argument_for(pattern, pattern.members[ranged], pattern.range);
    using field = field_type<typename type_at<ranged, type_list<Entities...>>::type, range.field>;
    return std::type_identity<
        std::conditional_t<range.member.empty(), required_t<field>, std::string>>();
  }
}

/// `Row`, unless the pattern selects fields.
template <const auto& Pattern, class First, class Row, std::size_t... Selected>
auto row_type(std::index_sequence<Selected...> /*all*/) {
  if constexpr (sizeof...(Selected) == 0) {
    return std::type_identity<Row>();
  } else {
    return std::type_identity<listed_row<
        First, field_position(member_specs<First>, spec_of(Pattern).select[Selected])...>>();
  }
}

template <const auto& Pattern, const auto& First, const auto&... Rest, class... Values>
auto read_pattern(const pattern_declaration<First, Rest...>& /*entities*/, const Values&... given) {
  using first = value_of<First>;
  constexpr const pattern_route& route = route_for<Pattern>;
  static_assert(
      route.found,
      "monotable: no key serves this pattern; `monotable design` works out one that does");
  constexpr bool fits = sizeof...(given) == spec_of(Pattern).by.size();
  static_assert(fits, "monotable: give one value for each field that the pattern is by");
  list values;
  if constexpr (fits)
    values = key_values<first, pattern_signature<Pattern>>(std::index_sequence_for<Values...>(),
                                                           given...);
  using bound = typename decltype(range_type<Pattern, first, value_of<Rest>...>())::type;
  using shape = read_shape<bound, first, value_of<Rest>...>;
  using selected = std::make_index_sequence<spec_of(Pattern).select.size()>;
  using result_row =
      typename decltype(row_type<Pattern, first, typename shape::row_type>(selected()))::type;
  if constexpr (route.is_get) {
    return get_command<first, result_row>(
        get_along(spec_of(Pattern), route, model_of<First>(), std::move(values)));
  } else {
    using sink = std::conditional_t<spec_of(Pattern).counts, count_sink, page_sink<result_row>>;
    const std::array entities{model_of<First>(), model_of<Rest>()...};
    return query_command<shape, sink>(
        query_along(spec_of(Pattern), route, entities, std::move(values)));
  }
}

}  // namespace monotable::detail
