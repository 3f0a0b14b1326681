#pragma once

// `attr`, which names a struct's field in conditions, updates and keys.

#include <cstddef>
#include <initializer_list>
#include <string_view>
#include <type_traits>
#include <vector>

#include "monotable/detail/typed/terms.hpp"
#include "monotable/typed_condition.hpp"

namespace monotable {

/// A value of type `Type` that is computed from an item of `Owner`, such as a size or a sum. It
/// comes from the methods and operators of `attr`.
template <class Owner, class Type>
class term {
 public:
  using owner_type = Owner;
  using term_type = Type;

  /// Wraps an untyped operand, whose type is not checked.
  explicit term(const operand& untyped) : erased_(untyped) {}
  /// Returns the same operand without its C++ type.
  [[nodiscard]] const operand& erased() const { return erased_; }

  /// Holds if the value lies between two bounds, both included.
  [[nodiscard]] condition_on<Owner> between(const auto& low, const auto& high) const {
    return condition_on<Owner>(monotable::between(erased_,
                                                  detail::checked_operand<Owner, Type>(low),
                                                  detail::checked_operand<Owner, Type>(high)));
  }

 private:
  operand erased_;
};

/// A place of type `Type` in an item of `Owner`. `attr` gives a field, and `[]` leads into it. Its
/// methods make conditions, and the values of updates.
///
/// Errors: a method that does not suit the type does not compile, nor does an argument of the wrong
/// type.
///
/// Lifetime: what its methods return holds copies of their arguments.
template <class Owner, class Type>
class attribute {
  using plain = detail::required_t<Type>;
  static constexpr detail::field_kind kind = detail::kind_of<Type>;
  static constexpr bool is_dynamic = kind == detail::field_kind::any;

 public:
  using owner_type = Owner;
  using term_type = Type;

  /// These name a place without checking it, so prefer `attr`. The first borrows the field's name.
  constexpr explicit attribute(std::string_view field) : place_(field) {}
  explicit attribute(const path& nested) : place_(nested) {}

  /// Returns the place as an untyped path. Its first step is the field's C++ name, and not its
  /// stored one.
  [[nodiscard]] path place() const { return place_.get(); }
  /// Returns the same path as an untyped operand.
  [[nodiscard]] operand erased() const { return place_.get(); }

  /// Leads to a list's element, counted from 0.
  auto operator[](std::size_t index) const {
    static_assert(kind == detail::field_kind::list || is_dynamic,
                  "monotable: only a list has elements to index");
    return element(place()[index]);
  }
  /// Leads to a map's entry. The key is only ever one step, whatever characters it holds.
  auto operator[](std::string_view key) const {
    static_assert(
        kind == detail::field_kind::map || is_dynamic,
        "monotable: only a map has keys; for a struct's member, use [attr<&Struct::member>]");
    return element(place()[key]);
  }
  /// Leads to a nested struct's member: `attr<&Trip::stops>[0][attr<&Stop::city>]`.
  template <class Structure, class Member>
  attribute<Owner, Member> operator[](const attribute<Structure, Member>& member) const {
    static_assert(detail::is_part_of<Structure, plain>,
                  "monotable: that is a member of another struct");
    return attribute<Owner, Member>(place().joined(member.place()));
  }

  /// Leads to one alternative of a variant, which has no value while the variant holds another:
  /// `attr<&Order::payment>.as<Card>()[attr<&Card::last4>]`.
  template <class Alternative>
  [[nodiscard]] attribute<Owner, std::optional<Alternative>> as() const {
    static_assert(detail::is_variant<plain> && std::is_constructible_v<plain, Alternative>,
                  "monotable: as() takes an alternative of a variant");
    return attribute<Owner, std::optional<Alternative>>(place()[tag_of<Alternative>::name]);
  }

  /// These test whether the item has a value at this place.
  [[nodiscard]] condition_on<Owner> exists() const {
    return condition_on<Owner>(monotable::exists(place()));
  }
  [[nodiscard]] condition_on<Owner> not_exists() const {
    return condition_on<Owner>(monotable::not_exists(place()));
  }
  /// Holds if the value is stored with this type.
  [[nodiscard]] condition_on<Owner> has_type(value_type type) const {
    return condition_on<Owner>(monotable::has_type(place(), type));
  }

  /// Holds if the value lies between two bounds, both included. It needs a string, number, time or
  /// binary.
  [[nodiscard]] condition_on<Owner> between(const auto& low, const auto& high) const {
    static_assert(detail::is_ordered(kind) || is_dynamic,
                  "monotable: only strings, numbers, times and binaries have an order");
    return term<Owner, plain>(erased()).between(low, high);
  }

  /// Holds if the value equals one of a range of choices, so with no choices it never holds.
  template <class Range = std::initializer_list<plain>>
  [[nodiscard]] condition_on<Owner> in(const Range& choices) const {
    std::vector<operand> operands;
    // NOLINTBEGIN(performance-inefficient-vector-operation): a range need not know its size.
    for (const auto& choice : choices)
      operands.push_back(detail::checked_operand<Owner, plain>(choice));
    // NOLINTEND(performance-inefficient-vector-operation)
    return condition_on<Owner>(monotable::in(erased(), std::move(operands)));
  }

  /// Holds if a string or binary starts with `prefix`.
  [[nodiscard]] condition_on<Owner> begins_with(const auto& prefix) const {
    static_assert(detail::is_text(kind) || is_dynamic,
                  "monotable: begins_with needs a string or binary field");
    return condition_on<Owner>(
        monotable::begins_with(place(), detail::checked_operand<Owner, text>(prefix)));
  }

  /// Holds if `part` is a substring of a string, or a member of a set or list.
  [[nodiscard]] condition_on<Owner> contains(const auto& part) const {
    if constexpr (kind == detail::field_kind::set || kind == detail::field_kind::list) {
      return condition_on<Owner>(
          monotable::contains(place(), detail::checked_operand<Owner, element_type<>>(part)));
    } else {
      static_assert(detail::is_text(kind) || is_dynamic,
                    "monotable: contains needs a string, binary, set or list field");
      return condition_on<Owner>(
          monotable::contains(place(), detail::checked_operand<Owner, text>(part)));
    }
  }

  /// For conditions, the length of a string or binary, or the number of elements or members of
  /// anything else that has them. A string's length is its number of UTF-16 units, as in DynamoDB.
  [[nodiscard]] term<Owner, std::size_t> size() const {
    static_assert(detail::has_size(kind) || is_dynamic,
                  "monotable: only a string, binary, set, list, map or struct has a size");
    return term<Owner, std::size_t>(monotable::size(place()));
  }

  /// For updates, this place's value, or `fallback` when it has none.
  template <class Given = plain>
  [[nodiscard]] term<Owner, plain> or_default(const Given& fallback) const {
    return term<Owner, plain>(
        if_not_exists(place(), detail::checked_operand<Owner, plain>(fallback)));
  }

 private:
  using text = std::conditional_t<kind == detail::field_kind::string, std::string, plain>;
  template <class Container = plain>
  using element_type = typename detail::element_of<detail::stored_t<Container>>::type;

  static auto element(const path& nested) {
    if constexpr (detail::is_container(kind)) {
      return attribute<Owner, element_type<>>(nested);
    } else {
      return attribute<Owner, value>(nested);
    }
  }

  detail::held_path place_;
};

/// The type of `attr`: a whole field, which can also name a key part or be selected. `Owner` is
/// spelled out so that g++ gives this the struct's own linkage.
template <auto Member, class Owner = detail::member_owner<Member>>
class field_attribute : public attribute<Owner, detail::member_type<Member>> {
 public:
  constexpr field_attribute()
      : attribute<Owner, detail::member_type<Member>>(detail::member_name<Member>) {}

  /// Pairs the field with a value, to give a key part by name:
  /// `get<orders>(attr<&Order::order_id> = "o1", ...)`. It assigns nothing.
  template <class Given>
  // NOLINTNEXTLINE(misc-unconventional-assign-operator)
  detail::named_value<Member> operator=(const Given& given) const {
    return {detail::checked_value<detail::required_t<detail::member_type<Member>>>(given)};
  }
};

/// Names a field, for conditions, updates, `select` and keys: `attr<&Order::total> > 100`.
template <auto Member>
inline constexpr field_attribute<Member> attr{};

/// Does the same as `measured.size()`.
template <class Owner, class Type>
term<Owner, std::size_t> size(const attribute<Owner, Type>& measured) {
  return measured.size();
}

/// For updates, these add or subtract two numbers, of which at least one is a field. DynamoDB
/// allows one `+` or `-` in each assignment.
///
/// Errors: sides that are not numbers do not compile.
template <class Left, class Right>
  requires detail::has_typed_side<Left, Right>
auto operator+(const Left& left, const Right& right) {
  return detail::combine<operand::kind::sum>(left, right);
}

template <class Left, class Right>
  requires detail::has_typed_side<Left, Right>
auto operator-(const Left& left, const Right& right) {
  return detail::combine<operand::kind::difference>(left, right);
}

/// For updates, the elements of one list followed by those of another. At least one is a field.
///
/// Errors: sides that are not lists of one type do not compile.
template <class Left, class Right>
  requires detail::has_typed_side<Left, Right>
auto join(const Left& front, const Right& back) {
  return detail::combine<operand::kind::list_append>(front, back);
}

}  // namespace monotable
