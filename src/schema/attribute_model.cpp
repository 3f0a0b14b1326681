#include "schema/attribute_model.hpp"

#include <algorithm>

#include "expression/evaluate.hpp"
#include "monotable/detail/schema/stored_format.hpp"
#include "schema/key_part_text.hpp"
#include "value/attempt.hpp"
#include "value/text.hpp"

namespace monotable::detail {
namespace {

std::optional<list> parse_native(const attribute_model& attribute, const value_reader& stored) {
  if (attribute.parts.empty()) {
    return stored.number() == decimal(attribute.lead) ? std::optional(list()) : std::nullopt;
  }
  const auto& part = attribute.parts.front();
  if (part.shards > 0) return list{value()};
  return list{is_epoch(part.time) ? value(read_time(stored, part.time)) : stored.to_value()};
}

}  // namespace

value native_key_value(const attribute_model::part& part, const value& plain) {
  plain.require_valid();
  if (part.shards > 0) return shard_of(part, plain);
  return is_epoch(part.time) ? format_time(plain, part.time) : plain;
}

value_type wire_type_of(key_type type) {
  if (type == key_type::string) return value_type::string;
  return type == key_type::number ? value_type::number : value_type::binary;
}

void check_key_size(std::string_view attribute, std::size_t max_bytes, const value& key,
                    std::string_view field) {
  if (max_bytes == 0 || key.type() == value_type::number) return;
  const std::size_t size =
      key.type() == value_type::binary ? key.as_binary().size() : key.as_string().size();
  if (size == 0) fail(errc::invalid_key, concat("the key ", attribute, " would be empty"), field);
  if (size > max_bytes) {
    fail(errc::invalid_key,
         concat("the key ", attribute, " would have ", std::to_string(size),
                " bytes, and DynamoDB allows ", std::to_string(max_bytes)),
         field);
  }
}

bool is_bare(const attribute_model& attribute, const item& fields) {
  return attribute.is_optional() && std::ranges::all_of(attribute.parts, [&](const auto& part) {
           const value* plain = find(fields, part.field);
           return plain == nullptr || plain->is_null();
         });
}

std::optional<value> build_attribute(const attribute_model& attribute, const item& fields) {
  if (attribute.parts.empty() && attribute.type == key_type::number) return decimal(attribute.lead);

  std::string text;
  text.reserve(attribute.lead.size() + (32 * attribute.parts.size()));
  text += attribute.lead;
  std::string_view longest_field;
  std::size_t longest = 0;
  for (const auto& part : attribute.parts) {
    const value* plain =
        part.member_place ? find(fields, *part.member_place) : find(fields, part.field);
    if (plain == nullptr || plain->is_null()) return std::nullopt;
    if (attribute.type != key_type::string) {
      value key = within(part.field, [&] { return native_key_value(part, *plain); });
      check_key_size(attribute.name, attribute.max_bytes, key, part.field);
      return key;
    }
    const std::size_t start = text.size();
    if (part.pieces == 0) {
      within(part.field, [&] { append_part(text, part, part.source->kind, *plain); });
    } else if (const auto piece = piece_of(part, plain->as_string())) {
      text += *piece;
    } else {
      return std::nullopt;
    }
    if (attribute.primary && !part.raw && text.size() == start) {
      fail(errc::invalid_key, "a part of the primary key cannot be empty", part.field);
    }
    if (text.size() - start >= longest) {
      longest = text.size() - start;
      longest_field = part.field;
    }
    text += part.followed_by;
  }
  value key(std::move(text));
  check_key_size(attribute.name, attribute.max_bytes, key, longest_field);
  return key;
}

std::optional<list> parse_attribute(const attribute_model& attribute, const value_reader& stored) {
  if (stored.type() != wire_type_of(attribute.type)) return std::nullopt;
  if (attribute.type != key_type::string) return parse_native(attribute, stored);

  std::string_view rest = stored.string();
  const auto take_literal = [&rest](std::string_view literal) {
    const bool found = rest.starts_with(literal);
    if (found) rest.remove_prefix(literal.size());
    return found;
  };
  if (!take_literal(attribute.lead)) return std::nullopt;
  list values;
  for (const auto& part : attribute.parts) {
    auto plain = take_part(rest, part, part.source->kind);
    if (!plain || !take_literal(part.followed_by)) return std::nullopt;
    values.push_back(std::move(*plain));
  }
  return rest.empty() ? std::optional(std::move(values)) : std::nullopt;
}

}  // namespace monotable::detail
