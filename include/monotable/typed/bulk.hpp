#pragma once

// Any number of items of one entity, from any range. A command keeps a copy of its range: pass a
// view or a `std::span` to borrow a container instead, or move it in.

#include <cstddef>
#include <initializer_list>
#include <iterator>
#include <memory>
#include <tuple>
#include <utility>
#include <vector>

#include "monotable/typed/get.hpp"
#include "monotable/typed/query.hpp"
#include "monotable/typed/write.hpp"

namespace monotable {
namespace detail {

template <class Self, class Spec, class Sink>
class bulk_base : public command_base<Self, Spec, Sink> {
 public:
  using bulk_base::command_base::command_base;

  /// The most requests in flight. The default is 32, and throttling lowers it for a while.
  [[nodiscard]] Self concurrency(std::size_t requests) const {
    return this->with(&Spec::limits, bulk_limits{requests, this->spec_.limits.units_per_second});
  }
  /// Paces the work to this many capacity units a second.
  [[nodiscard]] Self capacity_per_second(double units) const {
    return this->with(&Spec::limits, bulk_limits{this->spec_.limits.concurrency, units});
  }
};

}  // namespace detail

/// Its result has one entry for each key, in order.
template <class Sink>
class bulk_get_command
    : public detail::bulk_base<bulk_get_command<Sink>, detail::bulk_spec<detail::get_spec>, Sink> {
 public:
  using bulk_get_command::bulk_base::bulk_base;

  [[nodiscard]] bulk_get_command consistent() const {
    return this->with(&detail::bulk_spec<detail::get_spec>::consistent, true);
  }
};

/// Not atomic. If any write fails the rest go on, and the result is an `incomplete` error that
/// lists what is left.
template <class Sink, class T = void>
class bulk_write_command : public detail::bulk_base<bulk_write_command<Sink, T>,
                                                    detail::bulk_spec<detail::write_spec>, Sink> {
 public:
  using bulk_write_command::bulk_base::bulk_base;

  /// The result is the values as stored, in order, instead of their number.
  [[nodiscard]] auto return_stored() const
    requires(!std::is_void_v<T>)
  {
    detail::bulk_spec<detail::write_spec> returning = this->spec_;
    returning.returns_stored = true;
    return bulk_write_command<detail::slots_sink<detail::row<T>, T>, T>(std::move(returning));
  }
};

/// Its result is the number of items erased.
class erase_collection_command
    : public detail::bulk_base<erase_collection_command, detail::erase_collection_spec,
                               detail::count_sink> {
 public:
  using bulk_base::bulk_base;
};

namespace detail {

/// `make(position, owner, spec)` turns the element at an iterator into a command.
template <class Spec, class Range, class Make>
bulk_spec<Spec> bulk_over(const entity_model* entity, Range range, Make make) {
  struct reading {
    decltype(std::ranges::begin(std::declval<Range&>())) position;
    bool started = false;
  };
  bulk_spec<Spec> bulk;
  bulk.entity = entity;
  bulk.open = [owner = std::make_shared<Range>(std::move(range)), make] {
    return [owner, make,
            at = std::make_shared<reading>(reading{std::ranges::begin(*owner)})](Spec& out) {
      if (std::exchange(at->started, true)) ++at->position;
      if (at->position == std::ranges::end(*owner)) return false;
      make(at->position, owner, out);
      return true;
    };
  };
  return bulk;
}

/// `key` is one part, or a tuple or pair of parts.
template <const auto& Entity, class Key>
item_address address_from(const Key& key) {
  if constexpr (requires { std::tuple_size<Key>::value; }) {
    return std::apply([](const auto&... parts) { return address_of<Entity>(parts...); }, key);
  } else {
    return address_of<Entity>(key);
  }
}

template <const auto& Entity, class Range>
bulk_spec<write_spec> bulk_write_over(write_kind kind, Range range) {
  using type = value_of<Entity>;
  return bulk_over<write_spec>(
      model_of<Entity>(), std::move(range),
      [kind]<class Iterator>(const Iterator& at, const auto& owner, write_spec& out) {
        out.kind = kind;
        if constexpr (!std::is_same_v<std::remove_cvref_t<decltype(*at)>, type>) {
          out.address = address_from<Entity>(*at);
        } else if constexpr (std::forward_iterator<Iterator> &&
                             std::is_lvalue_reference_v<decltype(*at)>) {
          out.address = {model_of<Entity>(), {}};
          out.whole = share(new record_of<type, std::shared_ptr<const void>>(*at, owner));
        } else {
          out.address = {model_of<Entity>(), {}};
          out.whole = make_record<type>(*at);
        }
      });
}

template <const auto& Entity, class Range>
auto bulk_put(write_kind kind, Range values) {
  static_assert(
      std::is_same_v<std::remove_cvref_t<decltype(*std::ranges::begin(values))>, value_of<Entity>>,
      "monotable: the range must hold values of the entity's struct");
  return bulk_write_command<count_sink, value_of<Entity>>(
      bulk_write_over<Entity>(kind, std::move(values)));
}

}  // namespace detail

/// `keys` holds single parts, or tuples or pairs of parts.
template <const auto& Entity, class Range>
auto get_all(Range keys) {
  return bulk_get_command<detail::slots_sink<detail::row<detail::value_of<Entity>>>>(
      detail::bulk_over<detail::get_spec>(
          detail::model_of<Entity>(), std::move(keys),
          [](const auto& at, const auto& /*owner*/, detail::get_spec& out) {
            out.address = detail::address_from<Entity>(*at);
          }));
}

/// A `put` of each value. The result is their number. Of two with one key, the later wins.
template <const auto& Entity, class Range = std::vector<detail::value_of<Entity>>>
auto put_all(Range values) {
  return detail::bulk_put<Entity>(detail::write_kind::put, std::move(values));
}

template <const auto& Entity, class Range = std::vector<detail::value_of<Entity>>>
auto create_all(Range values) {
  return detail::bulk_put<Entity>(detail::write_kind::create, std::move(values));
}

/// An `erase` of each key, or of each whole value.
template <const auto& Entity, class Range>
auto erase_all(Range keys_or_values) {
  return bulk_write_command<detail::count_sink>(
      detail::bulk_write_over<Entity>(detail::write_kind::erase, std::move(keys_or_values)));
}

/// Erases every item that `collection` would read from the table, with its claims. It is not
/// atomic.
template <const auto&... Entities, class... Parts>
erase_collection_command erase_collection(const Parts&... parts) {
  static_assert(!(std::is_same_v<decltype(Entities), const secondary_index&> || ...),
                "monotable: erase_collection cannot go by an index, which may list items that have "
                "since left it");
  return erase_collection_command({collection<Entities...>(parts...).spec(), {}, {}});
}

}  // namespace monotable
