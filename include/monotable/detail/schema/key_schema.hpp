#pragma once

#include <cstddef>
#include <initializer_list>
#include <span>
#include <string_view>

#include "monotable/detail/schema/rule.hpp"
#include "monotable/key_attribute.hpp"

namespace monotable::detail {

inline constexpr std::string_view default_type_marker = "_type";

constexpr void check_resource_name(std::string_view name) {
  bool valid = name.size() >= 3 && name.size() <= 255;
  for (const char c : name) {
    valid = valid && ((c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
                      c == '_' || c == '.' || c == '-');
  }
  require(valid, name, "a table or index name is 3 to 255 letters, digits, '_', '.' or '-'");
}

/// The key of a table or an index: its partition attributes, then its sort attributes.
struct key_schema {
  bounded_list<key_attribute, 8> attributes;
  std::size_t partition_size = 0;

  constexpr key_schema() = default;
  constexpr key_schema(std::initializer_list<key_attribute> partition,
                       std::initializer_list<key_attribute> sort)
      : key_schema(std::span(partition), std::span(sort)) {}
  constexpr key_schema(std::span<const key_attribute> partition,
                       std::span<const key_attribute> sort)
      : partition_size(partition.size()) {
    for (const auto& part : {partition, sort}) {
      for (const key_attribute& attribute : part) {
        require(part.size() <= 4, attribute.name,
                "a partition or sort key has at most 4 attributes");
        require(!attribute.name.empty() && attribute.name.size() <= 255, attribute.name,
                "a key attribute's name is 1 to 255 bytes");
        require(!has(attribute.name), attribute.name, "a key cannot use one attribute twice");
        attributes.push_back(attribute);
      }
    }
  }

  [[nodiscard]] constexpr std::size_t sort_size() const {
    return attributes.size() - partition_size;
  }
  [[nodiscard]] constexpr bool is_multi_attribute() const {
    return partition_size > 1 || sort_size() > 1;
  }

  [[nodiscard]] constexpr bool has(std::string_view name) const {
    bool found = false;
    for (const key_attribute& attribute : attributes) found = found || attribute.name == name;
    return found;
  }

  [[nodiscard]] constexpr bool same_as(const key_schema& other) const {
    bool same = partition_size == other.partition_size && sort_size() == other.sort_size();
    for (std::size_t i = 0; same && i < attributes.size(); ++i) {
      same = attributes[i].name == other.attributes[i].name;
    }
    return same;
  }

  constexpr void check_types_agree(const key_schema& other) const {
    for (const key_attribute& mine : attributes) {
      for (const key_attribute& theirs : other.attributes) {
        require(mine.name != theirs.name || mine.type == theirs.type, mine.name,
                "an attribute must have the same type in every key that uses it");
      }
    }
  }
};

}  // namespace monotable::detail
