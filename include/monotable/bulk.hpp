#pragma once

// Commands that read or write any number of items of one entity, from any range.

#include <cstddef>
#include <initializer_list>
#include <iterator>
#include <memory>
#include <tuple>
#include <utility>
#include <vector>

#include "monotable/detail/typed/bulk_input.hpp"
#include "monotable/field_updates.hpp"
#include "monotable/get.hpp"
#include "monotable/query.hpp"
#include "monotable/write.hpp"

namespace monotable {
/// The methods that every bulk command has. The work is split into requests that fit DynamoDB's
/// limits, and whatever DynamoDB leaves unprocessed is sent again. It is not atomic.
///
/// Lifetime: a command keeps the range that it is given, and its copies share that range. Move a
/// large container in, or pass a view or a `std::span` to borrow it. A borrowed container must stay
/// alive and unchanged until every run has ended. Each run starts from the range's `begin`, so a
/// command over a single-pass range can be run only once.
///
/// Threads: the range is read on the thread that runs the command, and requests overlap without any
/// further threads. Two runs at once need a range that two threads can read at once.
template <class Self, class Spec, class Sink>
class bulk_base : public command_base<Self, Spec, Sink> {
 public:
  using bulk_base::command_base::command_base;

  /// Sets the most requests that are in flight at once. The default is 32, and throttling lowers it
  /// for a while.
  ///
  /// Errors: 0 gives `invalid_command`.
  [[nodiscard]] Self concurrency(std::size_t requests) const {
    return this->with(&Spec::limits,
                      detail::bulk_limits{requests, this->spec_.limits.units_per_second});
  }

  /// Paces the work to this many capacity units a second. The default, 0, means no limit.
  ///
  /// Errors: a negative number gives `invalid_command`.
  [[nodiscard]] Self capacity_per_second(double units) const {
    return this->with(&Spec::limits, detail::bulk_limits{this->spec_.limits.concurrency, units});
  }
};

/// A command that reads many items by key. Its result has one entry for each key, in order, and the
/// entry of a missing item is empty.
///
/// Errors: a failure before any key is answered is given as it is, and a later one as `incomplete`.
/// Then `unfinished()` holds the cause, `stopped_at()` is the first key with no answer, and for
/// `get_all`, `partial()` has the answers before it.
///
/// Cost: it takes one BatchGetItem request for each 100 keys, and each item costs what a `get`
/// does.
template <class Sink>
class bulk_get_command
    : public bulk_base<bulk_get_command<Sink>, detail::bulk_spec<detail::get_spec>, Sink> {
 public:
  using bulk_get_command::bulk_base::bulk_base;

  /// Makes the reads see every write that finished before them, for twice the read units.
  [[nodiscard]] bulk_get_command consistent() const {
    return this->with(&detail::bulk_spec<detail::get_spec>::consistent, true);
  }
};

/// A command that makes many separate writes. Writes to one key keep their order.
///
/// Errors: if a write fails, the rest go on, and the result is an `incomplete` error whose
/// `unfinished()` gives each failed input with its own error. A failure that is not about one item,
/// such as a missing table or a network that is down, stops the work, and `stopped_at()` is then
/// the first input that was not tried.
///
/// Cost: puts and erases that need no condition go 25 to a BatchWriteItem request. Every other
/// write costs what it would alone, though many are in flight at once.
template <class Sink, class T = void>
class bulk_write_command
    : public bulk_base<bulk_write_command<Sink, T>, detail::bulk_spec<detail::write_spec>, Sink> {
 public:
  using bulk_write_command::bulk_base::bulk_base;

  /// Makes the result of a `put_all` or `create_all` the values as they were stored, in order,
  /// instead of their number.
  ///
  /// Cost: it takes no further request, but holds all the values in memory.
  [[nodiscard]] auto return_stored() const
    requires(!std::is_void_v<T>)
  {
    detail::bulk_spec<detail::write_spec> returning = this->spec_;
    returning.returns_stored = true;
    return bulk_write_command<detail::slots_sink<detail::row<T>, T>, T>(std::move(returning));
  }
};

/// What `erase_collection` makes, and `erase_all` of a read. Its result is the number of items that
/// were erased.
class erase_collection_command
    : public bulk_base<erase_collection_command, detail::matching_write_spec, detail::count_sink> {
 public:
  using bulk_base::bulk_base;
};

/// What `update_all` makes. `field_updates` has its actions, and its result is the number of items
/// that were updated.
template <class T>
class update_all_command
    : public bulk_base<update_all_command<T>, detail::matching_write_spec, detail::count_sink>,
      public field_updates<update_all_command<T>, T> {
 public:
  using update_all_command::bulk_base::bulk_base;

  /// Adds untyped or custom actions, as for `update`.
  [[nodiscard]] update_all_command apply(const update_expression& actions) const {
    update_all_command next = *this;
    next.spec_.changes.push(actions);
    return next;
  }
};

/// Makes a `bulk_get_command` that reads an item for each key. `keys` holds single parts, or tuples
/// or pairs of parts, and may repeat a key. The result is a `std::vector<std::optional<T>>`.
///
/// Errors: a key that would not compile in a `get` does not compile here.
///
/// Cost: the whole result is held in memory, unless it is read through `client::items`.
///
/// Lifetime: the command keeps `keys`, as `bulk_base` describes.
template <const auto& Entity, class Range>
auto get_all(Range keys) {
  return bulk_get_command<detail::slots_sink<detail::row<detail::value_of<Entity>>>>(
      detail::bulk_over<detail::get_spec>(
          detail::model_of<Entity>(), std::move(keys),
          [](const auto& at, const auto& /*owner*/, detail::get_spec& out) {
            out.address = detail::address_from<Entity>(*at);
          }));
}

/// Makes a `bulk_write_command` that does a `put` of each value. The result is their number. Of two
/// values with one key the later wins, unless a revision makes it fail as a `put` would.
///
/// Errors: a range of anything but the entity's struct does not compile.
///
/// Cost: values go 25 to a request, unless the entity has a revision, a created time, a unique
/// field or a relationship, or shares keys, or the put needs another condition. Then each is a
/// write of its own.
///
/// Lifetime: the command keeps `values`, as `bulk_base` describes.
template <const auto& Entity, class Range = std::vector<detail::value_of<Entity>>>
auto put_all(Range values) {
  return bulk_write_command<detail::count_sink, detail::value_of<Entity>>(
      detail::bulk_put<Entity>(detail::write_kind::put, std::move(values)));
}

/// Makes a `bulk_write_command` that does a `create` of each value. The result is their number.
///
/// Errors: a value whose key is taken is listed in `unfinished()` with `already_exists`.
///
/// Cost: each value is a write of its own, because DynamoDB's batches take no conditions.
///
/// Lifetime: the command keeps `values`, as `bulk_base` describes.
template <const auto& Entity, class Range = std::vector<detail::value_of<Entity>>>
auto create_all(Range values) {
  return bulk_write_command<detail::count_sink, detail::value_of<Entity>>(
      detail::bulk_put<Entity>(detail::write_kind::create, std::move(values)));
}

/// Makes a `bulk_write_command` that does an `erase` of each key, or of each whole value. Keys are
/// as for `get_all`. The result is the number of inputs, whether or not their items existed.
///
/// Cost: erases go 25 to a request, unless the entity has a unique field or a relationship, or
/// shares keys, or whole values are given of an entity that has a revision or a created time. Then
/// each is a write of its own.
///
/// Lifetime: the command keeps its range, as `bulk_base` describes.
template <const auto& Entity, class Range>
auto erase_all(Range keys_or_values) {
  return bulk_write_command<detail::count_sink>(
      detail::bulk_write_over<Entity>(detail::write_kind::erase, std::move(keys_or_values)));
}

/// Makes a command that erases every item that `collection` would read from the table, and the
/// expired ones too, and releases their unique values. It is not atomic, so an item that is written
/// meanwhile may stay.
///
/// Errors: naming an index does not compile. If the first query fails, that is the error. Later
/// failures give `incomplete`, as for `bulk_write_command`.
///
/// Cost: it makes a consistent query for each 1,000 items, and erases them as `erase_all` does by
/// key.
template <const auto&... Entities, class... Parts>
erase_collection_command erase_collection(const Parts&... parts) {
  static_assert(!(std::is_same_v<decltype(Entities), const secondary_index&> || ...),
                "monotable: erase_collection cannot go by an index, which may list items that have "
                "since left it");
  detail::read_spec everything = detail::spec_of(collection<Entities...>(parts...));
  everything.with_expired = true;
  return erase_collection_command({"erase_collection", std::move(everything)});
}

/// Makes a command that erases each item that a query or scan of entities finds, up to its limit.
/// Each erase tests the read's filter again, and that the item is still where an index had it. An
/// item that fails the test is passed over. It is not atomic, and can be run again.
///
/// Errors: these are as for `erase_collection`.
///
/// Cost: it reads 1,000 items at a time, and consistently unless that is from a global index. With
/// a filter or an index, each erase is a write of its own.
template <template <class, class> class Read, class Shape, class Sink>
erase_collection_command erase_all(const read_base<Read, Shape, Sink>& matching) {
  static_assert(!std::is_same_v<typename Shape::first, item>,
                "monotable: erase_all needs a read of entities");
  return erase_collection_command({"erase_all", detail::spec_of(matching)});
}

/// Makes a command that updates each item that a query or scan of one entity finds, once, with the
/// same test as `erase_all`. To make it safe to run again, filter out the items that it has
/// changed.
///
/// Errors: these are as for `erase_collection`.
///
/// Cost: each item costs what an `update` does. A read of an index also keeps each item's key in
/// memory, since the update may move the item ahead of the read.
template <template <class, class> class Read, class Shape, class Sink>
auto update_all(const read_base<Read, Shape, Sink>& matching) {
  static_assert(Shape::entities == 1 && !std::is_same_v<typename Shape::first, item>,
                "monotable: update_all needs a read of one entity");
  return update_all_command<typename Shape::first>(
      {"update_all", detail::spec_of(matching), detail::write_kind::update});
}

}  // namespace monotable
