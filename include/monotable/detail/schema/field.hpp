#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "monotable/condition.hpp"
#include "monotable/detail/schema/format_traits.hpp"
#include "monotable/detail/schema/rule.hpp"
#include "monotable/ids.hpp"
#include "monotable/update_expression.hpp"

namespace monotable::detail {

struct field_spec;

/// What a field's values look like.
struct type_spec {
  field_kind kind = field_kind::any;
  bool optional = false;
  /// An integer's range.
  std::int64_t least = 0;
  std::uint64_t most = 0;
  /// Of a list, set or map.
  const type_spec* element = nullptr;
  /// Of a structure.
  std::span<const field_spec> members{};
  /// Of a structure or an enum.
  std::string_view name{};
  /// The only strings that it may hold, from a schema file or from an enum. Use `allowed_strings`.
  std::span<const std::string_view> choices{};
  std::span<const std::string_view> (*enum_choices)() = nullptr;
  bool single_precision = false;
  /// Of a time: `micros` or `nanos` if the type holds more than milliseconds.
  format time_precision = format::native;
  /// For a user's own type, or `long double`: a stored value after it is read and written again.
  value (*read_back)(const value& stored) = nullptr;
  /// What a user's own type adds to writes, or null.
  condition (*guard)(const path& field, const value& written) = nullptr;
  update_expression (*on_update)(const path& field) = nullptr;
  /// A variant is a structure of optional members, one for each tag, of which it has exactly one.
  bool is_variant = false;

  /// Empty when any string will do.
  [[nodiscard]] std::span<const std::string_view> allowed_strings() const {
    return enum_choices != nullptr ? enum_choices() : choices;
  }
};

/// A value that a constexpr declaration can hold.
class literal {
 public:
  constexpr literal() = default;
  constexpr literal(const char* text) : kind_(field_kind::string), text_(text) {}
  constexpr literal(bool flag) : kind_(field_kind::boolean), integer_(flag ? 1 : 0) {}
  constexpr literal(integer auto number)
      : kind_(field_kind::integer), integer_(static_cast<std::int64_t>(number)) {}
  constexpr literal(double number) : kind_(field_kind::floating), real_(number) {}
  /// Computed each time that it is needed.
  constexpr explicit literal(value (*make)()) : kind_(field_kind::any), make_(make) {}

  /// Borrowed, from a schema file.
  constexpr explicit literal(const value* held) : kind_(field_kind::any), held_(held) {}

  [[nodiscard]] constexpr bool empty() const { return kind_ == field_kind::null; }
  [[nodiscard]] bool is_computed() const { return make_ != nullptr; }
  [[nodiscard]] constexpr field_kind kind() const { return kind_; }
  [[nodiscard]] constexpr std::string_view text() const { return text_; }
  [[nodiscard]] value get() const;

 private:
  field_kind kind_ = field_kind::null;
  std::string_view text_;
  std::int64_t integer_ = 0;
  double real_ = 0;
  value (*make_)() = nullptr;
  const value* held_ = nullptr;
};

/// A condition on an entity's fields: made by C++ code, or borrowed from a schema file.
struct declared_condition {
  condition (*make)() = nullptr;
  const condition* held = nullptr;

  /// Empty if there is none.
  [[nodiscard]] condition get() const {
    if (held != nullptr) return *held;
    return make != nullptr ? make() : condition();
  }
};

enum class field_storage : std::uint8_t {
  attribute,
  /// A member of the map attribute `packed_in`.
  packed,
  /// Only inside the attributes that templates fill.
  key_only,
  hidden,
};

enum class field_role : std::uint8_t { none, created, updated, revision, expiry, generated };

/// How a field follows other items.
enum class field_upkeep : std::uint8_t {
  none,
  count,
  sum,
  sequence,
  copy,
  /// It holds the last number of a sequence. Only `related_entities` marks a field so.
  counter,
};

inline constexpr std::size_t default_gzip_cap = std::size_t{16} * 1024 * 1024;

/// A field of an entity, or a member of a nested structure.
struct field_spec {
  std::string_view name{};
  std::string_view stored_name{};
  const type_spec* type = nullptr;
  /// The same as in `type`, which cannot be read while compiling.
  field_kind kind = field_kind::any;
  bool optional = false;
  format stored_format = format::native;
  field_storage storage = field_storage::attribute;
  field_role role = field_role::none;
  id_kind generator = id_kind::ulid;
  std::string_view packed_in{};
  /// The name of the entity whose id it holds.
  std::string_view references{};
  std::size_t gzip_cap = default_gzip_cap;
  literal default_value{};
  /// Another attribute, which is read in preference and removed by a write of the field.
  std::string_view alias{};
  /// Gives the plain value of an item whose attribute is missing or does not fit, from that
  /// attribute and those in `upgraded_from`.
  value (*upgrade)(const item& older) = nullptr;
  /// g++ cannot always compare a function's address with null while compiling.
  bool is_upgraded = false;
  bounded_list<std::string_view, 4> upgraded_from{};
  field_upkeep upkeep = field_upkeep::none;
  /// Whether a child copies it. Only `related_entities` sets this.
  bool is_copied = false;
  /// What it follows, such as "Issue.repo" for a count, or "author.name" for a copy.
  std::string_view follows{};
  /// Of a count or sum: which children it takes in.
  declared_condition counts_where{};
  /// For a generated header: the user's own type, and the header that declares it.
  std::string_view cpp_type{};
  std::string_view cpp_header{};

  [[nodiscard]] constexpr bool has_attribute() const {
    return storage == field_storage::attribute || storage == field_storage::packed;
  }
  [[nodiscard]] constexpr bool is_encrypted() const { return stored_format == format::encrypted; }
  [[nodiscard]] constexpr bool has_older_forms() const { return !alias.empty() || is_upgraded; }

  /// A tally is a count or a sum.
  [[nodiscard]] constexpr bool is_tally() const {
    return upkeep == field_upkeep::count || upkeep == field_upkeep::sum;
  }
  [[nodiscard]] constexpr bool is_kept() const { return upkeep != field_upkeep::none; }

  /// Whether it has a value to read when nothing is stored.
  [[nodiscard]] constexpr bool may_be_absent() const {
    return optional || is_container(kind) || kind == field_kind::any || kind == field_kind::null ||
           !default_value.empty();
  }
  /// Whether NULL is one of its values, and not a spelling of no value.
  [[nodiscard]] constexpr bool holds_null() const {
    return !optional && (kind == field_kind::any || kind == field_kind::null);
  }
};

}  // namespace monotable::detail
