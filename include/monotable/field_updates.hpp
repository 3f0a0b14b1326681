#pragma once

// The actions of a typed update.

#include <type_traits>

#include "monotable/attribute.hpp"
#include "monotable/detail/typed/entity_checks.hpp"
#include "monotable/update_expression.hpp"

namespace monotable {

/// The methods by which an update, of one item or of many, says what is to change. `Self` is the
/// command's own class, and `T` the entity's struct.
template <class Self, class T, class Key = detail::no_fixed_key>
class field_updates {
  template <class Type>
  using plain = detail::required_t<Type>;
  using kind = detail::field_kind;

 public:
  /// Sets a field, or a place within one. `source` is a value, another `attr`,
  /// `attr.or_default(v)`, a sum, a difference or a `join`. An empty optional or set removes the
  /// field.
  template <class Owner, class Type, class Given = plain<Type>>
  [[nodiscard]] Self set(const attribute<Owner, Type>& target, const Given& source) const {
    return adding(update_expression().set(place(target), detail::checked_operand<T, Type>(source)));
  }

  /// Sets a place only if it has no value yet, and otherwise leaves it as it is.
  template <class Owner, class Type, class Given = plain<Type>>
  [[nodiscard]] Self set_if_absent(const attribute<Owner, Type>& target,
                                   const Given& source) const {
    return adding(update_expression().set_if_absent(
        place(target), detail::checked_operand<T, plain<Type>>(source)));
  }

  /// Removes an optional field, a container, a map's entry or a list's element.
  ///
  /// Errors: running it gives `invalid_command` for a required field.
  template <class Owner, class Type>
  [[nodiscard]] Self remove(const attribute<Owner, Type>& target) const {
    return adding(update_expression().remove(place(target)));
  }

  /// Adds to a number atomically. An absent number counts as its default, or as 0.
  template <class Owner, class Type, class Given = int>
  [[nodiscard]] Self increment(const attribute<Owner, Type>& target,
                               const Given& amount = 1) const {
    return adding(update_expression().increment(place(target), number<Type>(amount)));
  }

  /// Subtracts from a number, in the same way as `increment` adds.
  template <class Owner, class Type, class Given = int>
  [[nodiscard]] Self decrement(const attribute<Owner, Type>& target,
                               const Given& amount = 1) const {
    return adding(update_expression().decrement(place(target), number<Type>(amount)));
  }

  /// Adds elements to the end of a list. `more` is a list of the field's type, or another `attr`.
  /// An absent list counts as its default, or as empty.
  template <class Owner, class Type, class Given = plain<Type>>
  [[nodiscard]] Self append(const attribute<Owner, Type>& target, const Given& more) const {
    return adding(update_expression().append(place(target), elements<Type>(more)));
  }

  /// Adds elements to the front of a list, in the same way as `append`.
  template <class Owner, class Type, class Given = plain<Type>>
  [[nodiscard]] Self prepend(const attribute<Owner, Type>& target, const Given& more) const {
    return adding(update_expression().prepend(place(target), elements<Type>(more)));
  }

  /// Adds members to a set, which may be absent or have some of them already.
  template <class Owner, class Type>
  [[nodiscard]] Self add_to_set(const attribute<Owner, Type>& target,
                                const plain<Type>& added) const {
    return adding(update_expression().add(place(target), set_members<Type>(added)));
  }

  /// Takes members out of a set, and ignores those that are not in it.
  template <class Owner, class Type>
  [[nodiscard]] Self remove_from_set(const attribute<Owner, Type>& target,
                                     const plain<Type>& removed) const {
    return adding(update_expression().remove_from_set(place(target), set_members<Type>(removed)));
  }

  /// These only explain that an update cannot change its item's key.
  template <auto Member, class Given = int>
    requires(Key::has(detail::member_name<Member>))
  [[nodiscard]] Self set(const field_attribute<Member>& /*target*/, const Given& /*given*/) const {
    return refuse_key_field<Member>();
  }
  template <auto Member, class Given = int>
    requires(Key::has(detail::member_name<Member>))
  [[nodiscard]] Self increment(const field_attribute<Member>& /*target*/,
                               const Given& /*given*/ = 1) const {
    return refuse_key_field<Member>();
  }
  template <auto Member, class Given = int>
    requires(Key::has(detail::member_name<Member>))
  [[nodiscard]] Self decrement(const field_attribute<Member>& /*target*/,
                               const Given& /*given*/ = 1) const {
    return refuse_key_field<Member>();
  }

 private:
  template <auto Member>
  [[nodiscard]] Self refuse_key_field() const {
    static_assert(!Key::has(detail::member_name<Member>),
                  "monotable: an update cannot change a field of the primary key; use move_item");
    return adding({});
  }
  [[nodiscard]] Self adding(const update_expression& actions) const {
    return static_cast<const Self&>(*this).apply(actions);
  }

  template <class Owner, class Type>
  static path place(const attribute<Owner, Type>& target) {
    static_assert(detail::is_part_of<Owner, T>,
                  "monotable: the attribute belongs to another entity");
    return target.place();
  }

  template <class Type, class Given>
  static operand number(const Given& amount) {
    constexpr bool is_number =
        detail::is_number(detail::kind_of<Type>) || detail::kind_of<Type> == kind::any;
    static_assert(is_number, "monotable: only a number field can be incremented or decremented");
    if constexpr (is_number) {
      return detail::checked_operand<
          T, std::conditional_t<std::is_arithmetic_v<Given>, detail::stored_t<plain<Type>>,
                                plain<Type>>>(amount);
    } else {
      return 0;
    }
  }

  template <class Type, class Given>
  static operand elements(const Given& more) {
    static_assert(detail::kind_of<Type> == kind::list || detail::kind_of<Type> == kind::any,
                  "monotable: only a list can be appended or prepended to");
    return detail::checked_operand<T, plain<Type>>(more);
  }

  template <class Type>
  static operand set_members(const plain<Type>& named) {
    static_assert(detail::kind_of<Type> == kind::set || detail::kind_of<Type> == kind::any,
                  "monotable: add_to_set and remove_from_set need a set field");
    return detail::encode<Type>(named);
  }
};

}  // namespace monotable
