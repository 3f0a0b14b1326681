#pragma once

// Commands that read one item.

#include <initializer_list>

#include "monotable/command.hpp"
#include "monotable/detail/typed/key_arguments.hpp"
#include "monotable/detail/typed/sinks.hpp"

namespace monotable {

/// A command that reads one item. Its result is a `std::optional`, which is empty when there is no
/// such item. For an entity, an item that has expired or is another entity's counts as missing.
///
/// Errors: a missing item is not an error.
///
/// Cost: the read is eventually consistent unless `consistent` is called. DynamoDB charges for the
/// whole item, even if only some fields are selected.
template <class T, class Row = detail::row<T>>
class get_command
    : public command_base<get_command<T, Row>, detail::get_spec, detail::optional_sink<Row>> {
 public:
  using get_command::command_base::command_base;
  /// The internal type that builds this command's part of the result of a transaction or batch.
  using member_sink = detail::optional_sink<Row>;

  /// Makes the read see every write that finished before it, for twice the read units.
  [[nodiscard]] get_command consistent() const {
    return this->with(&detail::get_spec::consistent, true);
  }

  /// Accepts the item, or its absence, as it was up to this long ago, from the client's cache. The
  /// client's own writes are always seen. It has no effect on a consistent get, a lookup by a
  /// unique field, or a member of a batch or transaction.
  ///
  /// Cost: a miss takes a consistent read of the whole item, which all gets of that key share.
  [[nodiscard]] get_command max_age(std::chrono::milliseconds oldest) const {
    return this->with(&detail::get_spec::max_age, oldest);
  }

  /// Reads only these fields, and gives them as a tuple:
  /// `select(attr<&Order::status>, attr<&Order::total>)`.
  ///
  /// Errors: a field of another entity does not compile.
  template <auto... Members>
  [[nodiscard]] auto select(const field_attribute<Members>&... fields) const {
    detail::get_spec chosen = this->spec_;
    chosen.chosen = {fields.place()...};
    return get_command<T, detail::chosen_row<T, Members...>>(std::move(chosen));
  }

  /// Makes an untyped get read only these paths and the key.
  [[nodiscard]] get_command select(std::vector<path> paths) const
    requires std::is_same_v<T, item>
  {
    return this->with(&detail::get_spec::chosen, std::move(paths));
  }
};

/// Makes a command that reads an entity's item by its primary key: `get<orders>("c1", "o1")`. `key`
/// is the values of the fields in the entity's key templates, either all in their order, or all by
/// name, as in `attr<&Order::order_id> = "o1"`.
///
/// Errors: a key part that is missing, surplus or of the wrong type does not compile.
///
/// Cost: it takes one GetItem request.
template <const auto& Entity, class... Key>
get_command<detail::value_of<Entity>> get(const Key&... key) {
  detail::get_spec spec;
  spec.address = detail::address_of<Entity>(key...);
  return get_command<detail::value_of<Entity>>(std::move(spec));
}

/// Makes a command that finds an item by a unique field, and by the fields that the value is unique
/// within: `get_by<customers>(attr<&Customer::email> = "ann@example.com")`.
///
/// Errors: any other set of fields does not compile. In a transaction or batch it gives
/// `invalid_command`. It gives `decode_failed` if another library claimed the value without
/// recording the owner.
///
/// Cost: it takes two GetItem requests, one for the claim that records who owns the value, and one
/// for the whole item. A scope that the table's key changes has two claims, and may take one
/// request more.
template <const auto& Entity, auto... Members>
get_command<detail::value_of<Entity>> get_by(const detail::named_value<Members>&... fields) {
  static_assert(
      (detail::is_part_of<detail::member_owner<Members>, detail::value_of<Entity>> && ...),
      "monotable: the attribute belongs to another entity");
  static_assert(detail::is_unique_key(detail::spec_of(Entity), {detail::member_name<Members>...}),
                "monotable: get_by takes one unique field, and the fields of its scope");
  detail::get_spec spec;
  spec.address = {detail::model_of<Entity>(), {}};
  (spec.unique_fields.emplace(detail::member_name<Members>, fields.plain), ...);
  return get_command<detail::value_of<Entity>>(std::move(spec));
}

/// This only explains that a command takes an entity's declaration, and not its struct.
template <class T, class... Arguments>
auto get(const Arguments&... /*arguments*/) {
  detail::refuse_struct_for_entity<T>();
}

}  // namespace monotable
