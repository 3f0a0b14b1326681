#pragma once

// Access patterns: named reads that say what they need, and leave the choice of key to the library.
// See docs/guides/patterns.md.

#include <array>
#include <string_view>

#include "monotable/detail/typed/pattern_read.hpp"

namespace monotable {

/// A named way of reading some entities. Each method returns a copy with one more thing declared;
/// keep the last in an `inline constexpr` variable.
///
/// Errors: the fields and the index are checked when the pattern is given to `schema` or `read`.
///
/// Lifetime: it borrows its texts, so pass literals.
template <const auto&... Entities>
class pattern_declaration {
 public:
  /// This is for `pattern`.
  constexpr explicit pattern_declaration(std::string_view name) : spec_{name, members} {}

  /// Names the fields whose exact values the caller gives, in place of any that were named before.
  /// "email:lower" matches in any case, and "address.city" is a nested string or enum.
  ///
  /// Errors: more than 8 fields do not compile.
  template <class... Names>
  [[nodiscard]] constexpr pattern_declaration by(Names... fields) const {
    static_assert(sizeof...(fields) <= detail::max_pattern_fields,
                  "monotable: a pattern is by at most 8 fields");
    pattern_declaration next = *this;
    next.by_ = {};
    (next.by_.push_back(fields), ...);
    return next;
  }
  /// Names the field that orders the items, and that the caller may bound. An entity may lack it if
  /// `by` names one item of that entity, which then comes first.
  [[nodiscard]] constexpr pattern_declaration range(std::string_view field) const {
    detail::require(!spec_.is_prefix, field, "a pattern has a range or a prefix, not both");
    return with(&detail::pattern_spec::range, field);
  }
  /// Names the string field whose start the caller gives, with `begins_with`.
  [[nodiscard]] constexpr pattern_declaration prefix(std::string_view field) const {
    detail::require(spec_.range.empty(), field, "a pattern has a range or a prefix, not both");
    return with(&detail::pattern_spec::range, field).with(&detail::pattern_spec::is_prefix, true);
  }
  /// These two give the items in that order of the range's values, whichever way the key sorts.
  [[nodiscard]] constexpr pattern_declaration ascending() const {
    return with(&detail::pattern_spec::order, detail::range_order::ascending);
  }
  [[nodiscard]] constexpr pattern_declaration descending() const {
    return with(&detail::pattern_spec::order, detail::range_order::descending);
  }
  /// Gives the query this limit, which the caller may replace.
  [[nodiscard]] constexpr pattern_declaration limit(std::size_t matches) const {
    detail::require(matches > 0, spec_.name, "a limit is at least 1");
    return with(&detail::pattern_spec::limit, matches);
  }
  /// Says that the range's times lie between this one, such as "2027-01-01", and now. It is the
  /// lower bound unless the caller gives one.
  [[nodiscard]] constexpr pattern_declaration since(std::string_view time) const {
    return with(&detail::pattern_spec::since, time);
  }
  /// Keeps only the items that pass the condition which a lambda with no captures returns. It
  /// applies to each entity that has all of its fields, apart from one that lacks the range.
  template <class Make>
  [[nodiscard]] constexpr pattern_declaration where(Make /*make*/) const {
    return with(&detail::pattern_spec::where, detail::erased_condition_of<Make>())
        .with(&detail::pattern_spec::has_where, true);
  }
  /// Reads only these fields, and gives each item as a tuple. The pattern must be of one entity.
  template <class... Names>
  [[nodiscard]] constexpr pattern_declaration select(Names... fields) const {
    static_assert(sizeof...(fields) <= detail::max_selected_fields,
                  "monotable: a pattern selects at most 32 fields");
    pattern_declaration next = *this;
    next.select_ = {};
    (next.select_.push_back(fields), ...);
    return next;
  }
  /// Lets a filter test some of the `by` fields, where no key takes them all.
  [[nodiscard]] constexpr pattern_declaration may_filter() const {
    return with(&detail::pattern_spec::may_filter, true);
  }
  /// Makes each read see every write that finished before it, so that no global index serves it.
  [[nodiscard]] constexpr pattern_declaration consistent() const {
    return with(&detail::pattern_spec::consistent, true);
  }
  /// Makes the result the number of matches, as a `std::size_t`.
  [[nodiscard]] constexpr pattern_declaration count() const {
    return with(&detail::pattern_spec::counts, true);
  }
  /// Reads this index, even if another key would serve too. A sparse index is used only when it is
  /// named here.
  [[nodiscard]] constexpr pattern_declaration index(const secondary_index& chosen) const {
    return with(&detail::pattern_spec::index, chosen.name());
  }
  /// Reads the table, with a filter if need be, even if an index takes more of the fields.
  [[nodiscard]] constexpr pattern_declaration on_table() const {
    return with(&detail::pattern_spec::is_on_table, true);
  }
  /// States how often the pattern is read, for the design and cost tools.
  [[nodiscard]] constexpr pattern_declaration per_second(double calls) const {
    return with(&detail::pattern_spec::per_second, calls);
  }
  /// States how many items a usual call returns, for the design and cost tools.
  [[nodiscard]] constexpr pattern_declaration items(double count) const {
    return with(&detail::pattern_spec::items, count);
  }

 private:
  friend struct detail::access;

  [[nodiscard]] constexpr detail::pattern_spec spec() const {
    detail::pattern_spec whole = spec_;
    whole.by = {by_.begin(), by_.size()};
    whole.select = {select_.begin(), select_.size()};
    return whole;
  }

  template <class Value>
  [[nodiscard]] constexpr pattern_declaration with(Value detail::pattern_spec::* member,
                                                   Value given) const {
    pattern_declaration next = *this;
    next.spec_.*member = given;
    return next;
  }

  static constexpr std::array<detail::entity_spec, sizeof...(Entities)> members{
      detail::spec_of(Entities)...};

  detail::pattern_spec spec_;
  detail::bounded_list<std::string_view, detail::max_pattern_fields> by_;
  detail::bounded_list<std::string_view, detail::max_selected_fields> select_;
};

/// Starts the declaration of an access pattern that returns these entities:
/// `pattern<orders>("by_status").by("status")`.
template <const auto& Entity, const auto&... More>
constexpr auto pattern(std::string_view name) {
  return pattern_declaration<Entity, More...>(name);
}

/// Makes a command that reads a pattern through whichever key serves it. `values` are its `by`
/// fields, in that order or by name. A pattern that gives one entity's whole primary key, with no
/// `where` or `count`, makes a `get_command`, and any other a `query_command`.
///
/// Errors: it does not compile if no key serves the pattern, or if the values do not match its
/// fields.
///
/// Cost: it costs what that get or query does. The query has `follow` turned on, so it also fetches
/// the items of an index that projects too little.
template <const auto& Pattern, class... Values>
auto read(const Values&... values) {
  return detail::read_pattern<Pattern>(Pattern, values...);
}

}  // namespace monotable
