#pragma once

// Commands that change some fields of one item, without being given the rest.

#include <type_traits>
#include <utility>

#include "monotable/field_updates.hpp"
#include "monotable/write.hpp"

namespace monotable {

/// A command that changes some fields of an item, and with them every index key and unique value
/// that depends on them. Its result is the whole new item. Every right-hand side and list index
/// reads the item as it was before the update. `field_updates` has the actions, and `write_base`
/// the methods, errors and costs that all writes share.
///
/// Errors: a field of another entity, a value of the wrong type, or an action that does not suit
/// the field's type does not compile. Running it gives `invalid_command` if it changes one path
/// twice, or a path and a part of it. So does changing the created time, the updated time, the
/// revision, a count, a sum or a copy, or changing the primary key other than by `move_item`. An
/// update that would take a number out of its type's range fails too.
///
/// Cost: it usually takes one UpdateItem request, charged by the size of the whole item. It reads
/// the item first if it changes a unique field, lacks an input of an index key that it must
/// rewrite, or computes with a field whose value DynamoDB cannot see, such as a compressed one. It
/// also does so to set an integer to a sum of fields or from a wider type. Adding to a stored NULL,
/// or setting a member of an absent map, takes a second request.
template <class T, class Sink = detail::value_sink<detail::row<T>>>
class update_command : public write_base<update_command, T, Sink>,
                       public field_updates<update_command<T, Sink>, T> {
 public:
  using update_command::write_base::write_base;
  /// The internal type that builds this command's part of the result of a transaction or batch.
  using member_sink = detail::void_sink;

  /// Adds untyped or custom actions. On an entity, their paths use the names of its members.
  ///
  /// Errors: running it gives `invalid_command` for a custom action that the library would have to
  /// evaluate, such as one on a field that is part of a key.
  [[nodiscard]] update_command apply(const update_expression& actions) const {
    update_command next = *this;
    next.spec_.changes.push(actions);
    return next;
  }
};

/// Makes a command that changes an existing item. `key` is as for `get`, and the methods of
/// `update_command` give the changes.
///
/// Errors: it gives `not_found` if the item is missing.
///
/// Cost: it is usually one request; `update_command` lists the exceptions.
template <const auto& Entity, class... Key>
update_command<detail::value_of<Entity>> update(const Key&... key) {
  return update_command<detail::value_of<Entity>>(
      detail::update_of<Entity>(detail::write_kind::update, key...));
}

/// Makes an update that creates the item if it is missing. Its changes must then give every
/// required field.
///
/// Errors: it gives `not_found`, with the field's name, if the item is missing and the changes
/// leave a required field without a value.
///
/// Cost: it is usually one request if the changes give every required field. Otherwise it costs
/// what `update` does, and a further write if the item proves to be missing.
template <const auto& Entity, class... Key>
update_command<detail::value_of<Entity>> upsert(const Key&... key) {
  return update_command<detail::value_of<Entity>>(
      detail::update_of<Entity>(detail::write_kind::upsert, key...));
}

/// Makes an update that may change the fields of the primary key. `key` is the item's present key.
/// The item moves atomically, with its unique values and its undeclared attributes.
///
/// Errors: it gives `not_found` if the item is missing, and `already_exists` if the new key is
/// taken.
///
/// Cost: it takes a consistent read, and a transaction that erases the old item, stores the new one
/// and moves its claims.
template <const auto& Entity, class... Key>
update_command<detail::value_of<Entity>> move_item(const Key&... key) {
  return update_command<detail::value_of<Entity>>(
      detail::update_of<Entity>(detail::write_kind::move, key...));
}

}  // namespace monotable
