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
/// Errors: a field of another entity, a field of the primary key, a value of the wrong type, or an
/// action that does not suit the field's type does not compile. Running it gives `invalid_command`
/// if it changes one path twice, or a path and a part of it. So does changing the created time, the
/// updated time, the revision, a count, a sum or a copy, or changing the primary key other than by
/// `move_item`. An update that would take a number out of its type's range fails too.
///
/// Cost: it usually takes one UpdateItem request, charged by the size of the whole item. It reads
/// the item first if it changes a unique field, lacks an input of an index key that it must
/// rewrite, or computes with a field whose value DynamoDB cannot see, such as a compressed one. It
/// also does so to set an integer to a sum of fields or from a wider type. Adding to a stored NULL,
/// or setting a member of an absent map, takes a second request.
template <class T, class Sink = detail::value_sink<detail::row<T>>,
          class Key = detail::no_fixed_key>
class update_command : public write_base<update_command, T, Sink, Key>,
                       public field_updates<update_command<T, Sink, Key>, T, Key> {
 public:
  using update_command::write_base::write_base;
  /// The internal type that builds this command's part of the result of a transaction or batch.
  using member_sink = detail::void_sink;

  /// Converts an update of any entity of `T`, so that one variable can hold them all.
  template <class Other>
    requires std::is_same_v<Key, detail::no_fixed_key>
  update_command(const update_command<T, Sink, Other>& other)
      : update_command(detail::spec_of(other)) {}

  /// Applies a JSON merge patch, as RFC 7396 defines it: an object is merged, null removes, and
  /// anything else replaces. If any fields are listed, the patch may change only those.
  ///
  /// Errors: running it gives `invalid_value`, with the path, if the patch is not a JSON object,
  /// does not fit the fields, or has a part of the primary key or a field that the library keeps.
  ///
  /// Cost: it reads the item first if it merges into an optional struct, a variant, a dynamic value
  /// or an entry of a map.
  template <auto... Members>
  [[nodiscard]] update_command patch(std::string_view json,
                                     const field_attribute<Members>&... /*allowed*/) const
    requires(!std::is_same_v<T, item>)
  {
    static_assert((detail::is_part_of<detail::member_owner<Members>, T> && ...),
                  "monotable: the attribute belongs to another entity");
    constexpr std::array<std::string_view, sizeof...(Members)> allowed{
        detail::member_name<Members>...};
    update_command next = *this;
    detail::add_merge_patch(next.spec_, json, allowed);
    return next;
  }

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

/// An update of one entity's item, which knows the fields that it cannot change.
template <const auto& Entity>
using update_of = update_command<detail::value_of<Entity>,
                                 detail::value_sink<detail::row<detail::value_of<Entity>>>,
                                 detail::fixed_key<Entity>>;

/// Makes a command that changes an existing item. `key` is as for `get`, and the methods of
/// `update_command` give the changes.
///
/// Errors: it gives `not_found` if the item is missing.
///
/// Cost: it is usually one request; `update_command` lists the exceptions.
template <const auto& Entity, class... Key>
update_of<Entity> update(const Key&... key) {
  return update_of<Entity>(detail::update_spec_of<Entity>(detail::write_kind::update, key...));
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
update_of<Entity> upsert(const Key&... key) {
  return update_of<Entity>(detail::update_spec_of<Entity>(detail::write_kind::upsert, key...));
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
      detail::update_spec_of<Entity>(detail::write_kind::move, key...));
}

/// This only explains that a command takes an entity's declaration, and not its struct.
template <class T, class... Arguments>
auto update(const Arguments&... /*arguments*/) {
  detail::refuse_struct_for_entity<T>();
}

}  // namespace monotable
