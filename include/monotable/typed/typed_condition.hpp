#pragma once

#include <concepts>
#include <type_traits>

#include "monotable/expression/condition.hpp"
#include "monotable/typed/operands.hpp"

namespace monotable {

/// A condition on the fields of `Owner`. The default is empty, so `&&` and `||` can build on it.
template <class Owner>
class condition_on {
 public:
  condition_on() = default;
  /// From a custom condition, or one whose paths start at field names.
  explicit condition_on(const condition& untyped) : erased_(untyped) {}

  [[nodiscard]] const condition& erased() const { return erased_; }

  friend condition_on operator!(const condition_on& negated) {
    return condition_on(!negated.erased_);
  }
  friend condition_on operator&&(const condition_on& left, const condition& right) {
    return condition_on(left.erased_ && right);
  }
  friend condition_on operator&&(const condition& left, const condition_on& right) {
    return condition_on(left && right.erased_);
  }
  friend condition_on operator||(const condition_on& left, const condition& right) {
    return condition_on(left.erased_ || right);
  }
  friend condition_on operator||(const condition& left, const condition_on& right) {
    return condition_on(left || right.erased_);
  }

 private:
  condition erased_;
};

namespace detail {

/// The more derived of two structs.
template <class Left, class Right>
struct common_owner {
  static_assert(is_part_of<Left, Right> || is_part_of<Right, Left>,
                "monotable: the two conditions are about different entities");
  using type = std::conditional_t<is_part_of<Left, Right>, Right, Left>;
};

template <class Entity, class Owner>
const condition& checked_condition(const condition_on<Owner>& test) {
  static_assert(is_part_of<Owner, Entity>,
                "monotable: the condition is about another entity's fields");
  return test.erased();
}

template <class Entity>
const condition& checked_condition(const condition& test) {
  return test;  // NOLINT(bugprone-return-const-ref-from-parameter): used within the caller's
                // statement.
}

template <condition::kind Test, class Term, class Given>
condition_on<typename Term::owner_type> compare_term(const Term& left, const Given& right) {
  using owner = typename Term::owner_type;
  using field = required_t<typename Term::term_type>;
  static_assert(Test <= condition::kind::not_equal || is_ordered(kind_of<field>) ||
                    kind_of<field> == field_kind::any,
                "monotable: only strings, numbers, times and binaries have an order");
  static_assert(Test <= condition::kind::not_equal || !std::is_enum_v<field> || has_codec<field>,
                "monotable: an enum is stored by name and has no order; use == or in()");
  return condition_on<owner>(comparison(Test, left.erased(), checked_operand<owner, field>(right)));
}

}  // namespace detail

template <class Left, class Right>
auto operator&&(const condition_on<Left>& left, const condition_on<Right>& right) {
  return condition_on<typename detail::common_owner<Left, Right>::type>(left.erased() &&
                                                                        right.erased());
}

template <class Left, class Right>
auto operator||(const condition_on<Left>& left, const condition_on<Right>& right) {
  return condition_on<typename detail::common_owner<Left, Right>::type>(left.erased() ||
                                                                        right.erased());
}

auto operator==(const detail::typed_term auto& left, const auto& right) {
  return detail::compare_term<condition::kind::equal>(left, right);
}
auto operator!=(const detail::typed_term auto& left, const auto& right) {
  return detail::compare_term<condition::kind::not_equal>(left, right);
}
auto operator<(const detail::typed_term auto& left, const auto& right) {
  return detail::compare_term<condition::kind::less>(left, right);
}
auto operator<=(const detail::typed_term auto& left, const auto& right) {
  return detail::compare_term<condition::kind::less_equal>(left, right);
}
auto operator>(const detail::typed_term auto& left, const auto& right) {
  return detail::compare_term<condition::kind::greater>(left, right);
}
auto operator>=(const detail::typed_term auto& left, const auto& right) {
  return detail::compare_term<condition::kind::greater_equal>(left, right);
}

}  // namespace monotable
