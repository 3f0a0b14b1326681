#pragma once

// Commands that write or erase one whole item, and the methods that all single writes have.

#include <string>
#include <type_traits>
#include <utility>

#include "monotable/command.hpp"
#include "monotable/detail/typed/sinks.hpp"
#include "monotable/detail/typed/write_specs.hpp"

namespace monotable {
/// The methods that every write of one item has. `Command<T, Sink>` is the command itself, and `T`
/// is the entity's struct. A write of an entity keeps its index keys, times and revision right, and
/// treats an expired item as missing. It also keeps the item's claims, which are the small items
/// that record who owns each unique value.
///
/// Errors: any write can give the following codes. `condition_failed` means that your condition, or
/// a codec's, does not hold. `unique_violation` means that another item has a unique value.
/// `contention` means that other writers won every attempt. `already_exists` means, for an entity
/// that `shares_keys`, that another entity's item has the key. `outcome_unknown` means that the
/// write may have been applied, and `result_unavailable` that it was applied but its item cannot be
/// returned. After any code but those last two, nothing has changed.
///
/// Cost: a write that has all its inputs is one request. One that depends on something stored, such
/// as the old value of a unique field, makes a consistent read first, and starts again if another
/// writer comes between. One that changes a claim is a transaction, with an action for each claim
/// that it takes or releases. A write whose condition fails still costs its units.
template <template <class, class, class...> class Command, class T, class Sink, class... More>
class write_base : public command_base<Command<T, Sink, More...>, detail::write_spec, Sink> {
  using self = Command<T, Sink, More...>;

 public:
  using write_base::command_base::command_base;

  /// Makes the write happen only if the stored item passes a condition. Several conditions must all
  /// hold.
  ///
  /// Errors: a condition on another entity's fields does not compile.
  ///
  /// Cost: a condition on a field whose value DynamoDB cannot see, such as a compressed one, needs
  /// a read first.
  template <class Condition>
  [[nodiscard]] self when(const Condition& test) const {
    return this->with(&detail::write_spec::when,
                      this->spec_.when && detail::checked_condition<T>(test));
  }

  /// Makes the result the item as it was before the write, in a `std::optional` that is empty if
  /// there was none.
  ///
  /// Errors: a repeat under an idempotency key gives `result_unavailable`, as the old item is gone.
  /// An untyped write that is sent as a transaction gives `invalid_command`.
  ///
  /// Cost: a write that is sent as a transaction must read the item first.
  [[nodiscard]] Command<T, detail::optional_sink<detail::row<T>>, More...> return_old() const {
    return returning_as<detail::optional_sink<detail::row<T>>>(detail::returning::old);
  }
  /// Makes the result `void`, which saves fetching and decoding the item.
  [[nodiscard]] Command<T, detail::void_sink, More...> return_nothing() const {
    return returning_as<detail::void_sink>(detail::returning::nothing);
  }

  /// Sends the write as a transaction, which DynamoDB recognizes if it comes again. A request whose
  /// reply is lost can then be retried within the call, where most writes would otherwise fail at
  /// once with `outcome_unknown`. The local engine does not recognize repeats, so it needs
  /// `idempotency_key` for that.
  ///
  /// Cost: it doubles the write units. An update that returns its item may need a read afterwards.
  [[nodiscard]] self exactly_once() const {
    return this->with(&detail::write_spec::once, detail::exactly_once_spec{true, {}});
  }

  /// Does what `exactly_once` does, and also stores a receipt under `key`. A repeat of the same
  /// request with this key, from any process, succeeds without writing, and returns the item as it
  /// is by then. A repeat must give the same values, so compute one such as `now()` only once. The
  /// whole table shares one set of keys.
  ///
  /// Errors: another request with the same key gives `idempotency_key_reused`. It gives
  /// `invalid_command` if the key is empty, if the table's partition key is a number, or if the
  /// write is part of a `transaction`, which takes the key itself.
  ///
  /// Cost: the receipt is one more action in the transaction. On a table with a time to live it
  /// lasts at least seven days, and on others it stays.
  [[nodiscard]] self idempotency_key(std::string key) const {
    return this->with(&detail::write_spec::once, detail::exactly_once_spec{true, std::move(key)});
  }

 private:
  template <class Other>
  [[nodiscard]] Command<T, Other, More...> returning_as(detail::returning returns) const {
    detail::write_spec changed = this->spec_;
    changed.returns = returns;
    return Command<T, Other, More...>(std::move(changed));
  }
};

/// A command that writes a whole value. Its result, in a transaction or batch too, is the value as
/// it was stored, with its generated ids, times and revision. `write_base` has its methods, and the
/// errors and costs that all writes share.
template <class T, class Sink = detail::value_sink<detail::row<T>>>
class put_command : public write_base<put_command, T, Sink> {
 public:
  using put_command::write_base::write_base;
  /// The internal type that builds this command's part of the result of a transaction or batch.
  using member_sink = detail::value_sink<detail::row<T>>;
};

/// A write that has no value to return: an erase, a check or an untyped put. `write_base` has its
/// methods, and the errors and costs that all writes share.
template <class T, class Sink = detail::void_sink>
class write_command : public write_base<write_command, T, Sink> {
 public:
  using write_command::write_base::write_base;
  /// The internal type that builds this command's part of the result of a transaction or batch.
  using member_sink = detail::void_sink;

  /// Makes an erase fail with `not_found` if there is no such item, where it would do nothing.
  ///
  /// Cost: it cannot go in a BatchWriteItem request.
  [[nodiscard]] write_command must_exist() const {
    return this->with(&detail::write_spec::must_exist, true);
  }
};

/// Makes a command that stores a new item.
///
/// Errors: it gives `already_exists` if there is an item with that key.
///
/// Cost: it takes one PutItem request, or one transaction if the value has unique fields to claim.
template <const auto& Entity>
put_command<detail::value_of<Entity>> create(detail::value_of<Entity> object) {
  return put_command<detail::value_of<Entity>>(detail::whole_write<Entity>(
      detail::write_kind::create, detail::returning::stored, std::move(object)));
}

/// Makes a command that stores an item in place of any other with its key. Attributes of the old
/// item that the entity does not declare are lost. If the entity has a revision, the value's
/// revision must be the stored one, or 0 for a new item.
///
/// Errors: for an entity with a revision, a value at revision 0 gives `already_exists` if the item
/// has a revision. Any other value gives `not_found` if the item is missing, and `stale_revision`
/// if it has changed.
///
/// Cost: it usually takes one PutItem request. It may read the item first if the entity has unique
/// fields, or has a created time that the value lacks.
template <const auto& Entity>
put_command<detail::value_of<Entity>> put(detail::value_of<Entity> object) {
  return put_command<detail::value_of<Entity>>(detail::whole_write<Entity>(
      detail::write_kind::put, detail::returning::stored, std::move(object)));
}

/// Makes a command that stores a value that was read and edited. Unlike `put`, it keeps the
/// attributes and nested members that the struct does not declare, and the stored form of each
/// field that did not change.
///
/// Errors: it gives `not_found` if the item is missing, and `stale_revision` if the entity has a
/// revision and another writer came between. It gives `invalid_command` if it cannot tell what
/// became of a list element that has undeclared members.
///
/// Cost: it reads the item first if the entity has a nested struct, a pack, an alias, a
/// floating-point field or a field with a format, or has a created time that the value lacks.
/// Otherwise it is one UpdateItem request, and a second request if the item proves to have
/// something to keep or a unique value has changed.
template <const auto& Entity>
put_command<detail::value_of<Entity>> replace(detail::value_of<Entity> object) {
  return put_command<detail::value_of<Entity>>(detail::whole_write<Entity>(
      detail::write_kind::replace, detail::returning::stored, std::move(object)));
}

/// Makes a command that erases an item, if there is one, and releases its unique values. `key` is
/// as for `get`, or is a whole value. A value whose revision is not 0 erases the item only at that
/// revision.
///
/// Errors: a value with such a revision gives `stale_revision` if the item has changed, and
/// `not_found` if it is missing.
///
/// Cost: it usually takes one DeleteItem request. With unique fields, an erase by key is a read and
/// a transaction.
template <const auto& Entity, class... Key>
write_command<detail::value_of<Entity>> erase(const Key&... key) {
  return write_command<detail::value_of<Entity>>(
      detail::by_key_or_value<Entity>(detail::write_kind::erase, key...));
}

/// Makes a command for a transaction that writes nothing, but requires that an item exists. With
/// `when`, it requires that condition instead. `key` is as for `get`, or is a whole value. A value
/// whose revision is not 0 also requires that the item is still at that revision.
///
/// Errors: it gives `not_found` if it has no condition and the item is missing. A value with a
/// revision gives the errors that it gives to `erase`.
///
/// Cost: it is one action of the transaction. If it is run alone, it is a transaction by itself.
template <const auto& Entity, class... Key>
write_command<detail::value_of<Entity>> check(const Key&... key) {
  return write_command<detail::value_of<Entity>>(
      detail::by_key_or_value<Entity>(detail::write_kind::check, key...));
}

/// What `modify` returns. It only names the item, and becomes a command when `with` is called.
template <class T>
class modification {
 public:
  /// This is for `modify`.
  explicit modification(detail::item_address address) : address_(std::move(address)) {}

  /// Makes the command that reads the item, calls `edit` with a `T&`, and stores the outcome as
  /// `replace` does. If `edit` returns a `T`, that is the outcome. `edit` runs again on the newer
  /// item whenever another writer came between, so it should have no other effect.
  ///
  /// Errors: it gives `not_found` if the item is missing. It gives `invalid_command` if `edit`
  /// changes the primary key, or if the entity has no revision and the item has too many attributes
  /// to test one by one. If `edit` throws, nothing is written.
  ///
  /// Cost: it takes a consistent read and a write, and a further write for each conflict.
  ///
  /// Lifetime: the command keeps `edit`, and whatever that refers to must outlive every run.
  ///
  /// Threads: `edit` is called on the thread that runs the command, which for an asynchronous call
  /// is the client's own.
  template <class Edit>
  [[nodiscard]] put_command<T> with(Edit edit) const {
    static_assert(!detail::edits_a_copy<Edit, T>,
                  "the function of a modify would change only a copy; take the item by reference");
    detail::write_spec spec =
        detail::write_of(detail::write_kind::modify, detail::returning::stored, address_);
    spec.edit = [edit = std::move(edit)](const detail::delivery& found) {
      T object{};
      detail::read_entity(object, found);
      if constexpr (std::is_same_v<decltype(edit(object)), T>) {
        object = edit(object);
      } else {
        edit(object);
      }
      return detail::make_record(std::move(object));
    };
    return put_command<T>(std::move(spec));
  }

 private:
  detail::item_address address_;
};

/// Starts a command that reads, edits and replaces an item, and never loses another writer's
/// change: `modify<orders>("c1", "o1").with(edit)`. `key` is as for `get`, and `modification::with`
/// gives the contract.
template <const auto& Entity, class... Key>
modification<detail::value_of<Entity>> modify(const Key&... key) {
  return modification<detail::value_of<Entity>>(detail::address_of<Entity>(key...));
}

/// These only explain that a command takes an entity's declaration, and not its struct.
template <class T, class... Arguments>
auto create(const Arguments&... /*arguments*/) {
  detail::refuse_struct_for_entity<T>();
}

template <class T, class... Arguments>
auto put(const Arguments&... /*arguments*/) {
  detail::refuse_struct_for_entity<T>();
}

template <class T, class... Arguments>
auto erase(const Arguments&... /*arguments*/) {
  detail::refuse_struct_for_entity<T>();
}

}  // namespace monotable
