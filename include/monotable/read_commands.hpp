#pragma once

// The methods of queries and scans. The functions that make them are in query.hpp and untyped.hpp.

#include <cstddef>
#include <type_traits>
#include <utility>
#include <vector>

#include "monotable/attribute.hpp"
#include "monotable/command.hpp"
#include "monotable/detail/typed/entity_checks.hpp"
#include "monotable/detail/typed/read_shape.hpp"

namespace monotable {
/// The methods that queries and scans both have. `Command<Shape, Sink>` is the command itself, and
/// its parameters are internal. The result is a `page`, which holds every match unless there is a
/// `limit`. A read of entities never returns an expired item.
///
/// Errors: a read gives `read_budget_exceeded` if it needs more pages than `read_budget` allows,
/// and `invalid_cursor` for a cursor that is damaged or comes from another read. It gives
/// `invalid_command` if the index does not project a field that is needed; use `follow` or `select`
/// then.
///
/// Cost: it takes one request for each of DynamoDB's pages, of up to 1 MB. Read units are charged
/// for all that DynamoDB reads, whatever is then filtered out, selected or only counted.
template <template <class, class> class Command, class Shape, class Sink>
class read_base : public command_base<Command<Shape, Sink>, detail::read_spec, Sink> {
  using self = Command<Shape, Sink>;

 public:
  using read_base::command_base::command_base;

  /// Keeps only the items that pass a condition. Several filters must all hold. In a read of
  /// several entities, a filter applies to the entity whose fields it names.
  ///
  /// Errors: a condition on an entity that is not being read does not compile. A custom condition
  /// gives `invalid_command` where the library has to apply the filter itself, as in a collection.
  template <class Condition>
  [[nodiscard]] self filter(const Condition& test) const {
    detail::read_spec filtered = this->spec_;
    Shape::filter(filtered, test);
    return self(std::move(filtered));
  }

  /// Stops after this many matches, however many requests that takes. The page's cursor resumes
  /// right after the last of them.
  ///
  /// Errors: a limit of 0 gives `invalid_command`.
  ///
  /// Cost: a filtered read asks for more items in each round, so it may read past its last match.
  [[nodiscard]] self limit(std::size_t matches) const {
    return this->with(&detail::read_spec::limit, matches);
  }

  /// Makes the read fail rather than fetch more than this many of DynamoDB's pages. The default is
  /// 100. The first pages of all the shards or parallel segments count as one.
  ///
  /// Errors: a budget of 0 gives `invalid_command`.
  [[nodiscard]] self read_budget(std::size_t pages) const {
    return this->with(&detail::read_spec::page_budget, pages);
  }

  /// Makes the read see every write that finished before it, for twice the read units.
  ///
  /// Errors: on a global index it gives `invalid_command`.
  [[nodiscard]] self consistent() const { return this->with(&detail::read_spec::consistent, true); }

  /// Fetches whole items from the table where the index does not project enough. An item that has
  /// since left its place in the index is passed over.
  ///
  /// Cost: for a global index that projects too little, it adds a read of each item, in batches of
  /// up to 100. For a local index, DynamoDB fetches the items within the same request.
  [[nodiscard]] self follow() const { return this->with(&detail::read_spec::follow, true); }
  /// Lists each item that does not decode in the page's `undecodable`, where it would fail the
  /// read. Such items do not count toward the limit.
  ///
  /// Errors: a count and a lazy range have no page to list them in, and give `invalid_command`.
  [[nodiscard]] self list_undecodable() const {
    return this->with(&detail::read_spec::lists_undecodable, true);
  }
  /// Resumes past the item that the cursor names. An empty cursor means the start.
  [[nodiscard]] self after(const cursor& place) const { return from(place, false); }

  /// Makes the result the number of matches, as a `std::size_t`. The limit and the read budget
  /// still apply.
  [[nodiscard]] Command<Shape, detail::count_sink> count() const {
    detail::read_spec counting = this->spec_;
    counting.count_only = counting.keys_only = true;
    return Command<Shape, detail::count_sink>(std::move(counting));
  }

  /// Reads only these fields, and gives each item as a tuple.
  ///
  /// Errors: it does not compile in a read of several entities, or for a field of another entity.
  template <auto... Members>
  [[nodiscard]] auto select(const field_attribute<Members>&... fields) const {
    static_assert(Shape::entities == 1, "monotable: select needs a read of one entity");
    detail::read_spec chosen = this->spec_;
    chosen.chosen = {fields.place()...};
    return Command<Shape, detail::page_sink<detail::chosen_row<typename Shape::first, Members...>>>(
        std::move(chosen));
  }

  /// Gives each item together with its parent by a link, as a `linked`:
  /// `query<issues>("ann", "app").with_parent<users>("author")`.
  ///
  /// Errors: it does not compile in a read of several entities. It gives `invalid_command` if the
  /// entity has no such link to that parent.
  ///
  /// Cost: it reads each distinct parent once, in batches of up to 100.
  template <const auto& Parent>
  [[nodiscard]] auto with_parent(std::string_view link) const {
    static_assert(Shape::entities == 1 && !std::is_same_v<typename Shape::first, item>,
                  "monotable: with_parent needs a read of one entity");
    detail::read_spec joined = this->spec_;
    joined.parent = detail::model_of<Parent>();
    joined.parent_link = link;
    joined.chosen.clear();
    joined.count_only = joined.keys_only = false;
    using row = detail::linked_row<typename Shape::first, detail::value_of<Parent>>;
    return Command<Shape, detail::page_sink<row>>(std::move(joined));
  }

  /// Makes an untyped read fetch only these paths and the keys.
  [[nodiscard]] self select(std::vector<path> paths) const
    requires std::is_same_v<typename Shape::first, item>
  {
    return this->with(&detail::read_spec::chosen, std::move(paths));
  }

 protected:
  /// Returns a copy that resumes from a cursor, in either direction.
  [[nodiscard]] self from(const cursor& place, bool backward) const {
    detail::read_spec resumed = this->spec_;
    resumed.cursor = place.text();
    resumed.before_cursor = backward;
    return self(std::move(resumed));
  }
};

/// A command that reads part of one partition, in the order of the sort key. `read_base` has its
/// other methods, its errors and its cost.
///
/// A bound applies to the first part of the sort key that the query was not given, and covers all
/// of the key that follows that part. A second bound on the same side replaces the first.
///
/// Errors: a bound does not compile if it has the wrong type, or if the sort key has no further
/// part. It gives `invalid_command` if the part's format cannot answer it, as with a range over a
/// `:raw` number or a prefix of a `:pad` part.
///
/// Cost: bounds narrow what DynamoDB reads, so unlike filters they save read units.
template <class Shape, class Sink = detail::page_sink<typename Shape::row_type>>
class query_command : public read_base<query_command, Shape, Sink> {
  using spec_type = detail::read_spec;

 public:
  using query_command::read_base::read_base;

  /// These four keep the items whose part is `>=`, `>`, `<=` or `<` the given value.
  [[nodiscard]] query_command at_least(const auto& low) const {
    return this->with(&spec_type::lower, bound(low, true));
  }
  [[nodiscard]] query_command greater_than(const auto& low) const {
    return this->with(&spec_type::lower, bound(low, false));
  }
  [[nodiscard]] query_command at_most(const auto& high) const {
    return this->with(&spec_type::upper, bound(high, true));
  }
  [[nodiscard]] query_command less_than(const auto& high) const {
    return this->with(&spec_type::upper, bound(high, false));
  }
  /// Keeps the items whose part lies between two values, both included.
  [[nodiscard]] query_command between(const auto& low, const auto& high) const {
    return at_least(low).at_most(high);
  }
  /// Keeps the items whose whole part is this value, so "1" does not match "10".
  [[nodiscard]] query_command equal_to(const auto& part) const { return between(part, part); }

  /// Keeps the items whose part starts with `prefix`, so "1" matches "10".
  ///
  /// Errors: it does not compile unless the part is a string or binary.
  [[nodiscard]] query_command begins_with(const auto& prefix) const {
    constexpr detail::field_kind kind = bound_kind();
    static_assert(detail::is_text(kind),
                  "monotable: begins_with needs the sort key's next part to be a string or binary");
    return this->with(
        &spec_type::prefix,
        detail::checked_value<std::conditional_t<kind == detail::field_kind::binary,
                                                 typename Shape::bound, std::string>>(prefix));
  }

  /// Reads in descending order of the sort key. Calling it twice does not undo it.
  [[nodiscard]] query_command reverse() const { return this->with(&spec_type::reverse, true); }
  /// Reads the items just before the one that the cursor names. An empty cursor means the end. The
  /// page's items are still in the query's own order.
  [[nodiscard]] query_command before(const cursor& place) const { return this->from(place, true); }

 private:
  static consteval detail::field_kind bound_kind() {
    if constexpr (std::is_void_v<typename Shape::bound>) {
      return detail::field_kind::unsupported;
    } else {
      return detail::kind_of<typename Shape::bound>;
    }
  }

  template <class Given>
  static detail::part_bound bound(const Given& limit, bool inclusive) {
    constexpr bool has_part = !std::is_void_v<typename Shape::bound>;
    static_assert(has_part, "monotable: the sort key has no further part to bound");
    if constexpr (has_part) {
      return {detail::checked_value<typename Shape::bound>(limit), inclusive};
    } else {
      return {};
    }
  }
};

/// A command that reads a whole table or index, in no particular order. `read_base` has its other
/// methods, its errors and its cost.
///
/// Errors: it gives `scan_forbidden` if `client_options::allow_scans` is false, and
/// `invalid_command` for segments that are out of range.
///
/// Cost: a client whose endpoint is not AWS's may send one DescribeTable before its first scan in
/// segments, to learn whether the server can be trusted with them. If it cannot, a parallel scan
/// runs as a plain one, and a scan of one segment reads everything and keeps its share.
template <class Shape, class Sink = detail::page_sink<typename Shape::row_type>>
class scan_command : public read_base<scan_command, Shape, Sink> {
 public:
  using scan_command::read_base::read_base;

  /// Splits the scan into 1 to 1,000 segments, and reads them all at once, under one cursor.
  [[nodiscard]] scan_command parallel(std::size_t segments) const {
    return split(0, segments, true);
  }
  /// Reads just one of up to 1,000,000 segments, numbered from 0, for work that is shared out among
  /// threads or machines.
  [[nodiscard]] scan_command segment(std::size_t number, std::size_t segments) const {
    return split(number, segments, false);
  }

 private:
  [[nodiscard]] scan_command split(std::size_t number, std::size_t segments, bool all) const {
    scan_command next = *this;
    next.spec_.segment = number;
    next.spec_.segments = segments;
    next.spec_.parallel = all;
    return next;
  }
};

}  // namespace monotable
