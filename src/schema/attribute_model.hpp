#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "monotable/detail/schema/entity_spec.hpp"
#include "monotable/detail/wire/value_reader.hpp"

namespace monotable::detail {

inline constexpr std::size_t max_partition_key_bytes = 2048;
inline constexpr std::size_t max_sort_key_bytes = 1024;

/// An attribute that is a key, or a fill: one that is made from a template.
struct attribute_model {
  struct part : key_part {
    /// The field, or its member.
    const field_spec* source = nullptr;
    /// The position of the field among the entity's.
    std::size_t position = 0;
    /// Where a member is among plain fields.
    std::optional<path> member_place{};
  };

  std::string name;
  key_type type = key_type::string;
  attribute_source::origin from{};
  std::string_view lead;
  std::vector<part> parts;
  bool primary = false;
  /// The most bytes that DynamoDB allows in it as a key. Zero if it is not a key.
  std::size_t max_bytes = 0;

  /// Whether it is a fill. Otherwise it is a field's own attribute, or a constant.
  [[nodiscard]] bool is_derived() const { return from == attribute_source::origin::fill; }
  [[nodiscard]] bool is_optional() const { return !parts.empty() && parts.front().optional; }
};

/// One part's value in the attribute's own type, where that is number or binary.
value native_key_value(const attribute_model::part& part, const value& plain);

/// Whether its parts are `:optional` and all absent. A write of a whole item then gives it just the
/// text before the first part.
bool is_bare(const attribute_model& attribute, const item& fields);

/// The attribute's value, from plain fields by name; nothing if one of its parts is absent.
/// Throws, naming the field, for a value that the key cannot hold.
std::optional<value> build_attribute(const attribute_model& attribute, const item& fields);

value_type wire_type_of(key_type type);

/// Throws for a key value that DynamoDB would refuse, blaming `field`. With no `max_bytes`, the
/// attribute is not a key.
void check_key_size(std::string_view attribute, std::size_t max_bytes, const value& key,
                    std::string_view field);

/// The plain value of each part; nothing if `stored` is not in the attribute's shape.
std::optional<list> parse_attribute(const attribute_model& attribute, const value_reader& stored);

}  // namespace monotable::detail
