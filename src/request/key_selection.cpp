#include "request/key_selection.hpp"

#include <utility>

#include "monotable/detail/schema/stored_format.hpp"
#include "schema/key_part_text.hpp"
#include "value/attempt.hpp"
#include "value/text.hpp"

namespace monotable::detail {
namespace {

using part_model = attribute_model::part;

/// An attribute's value, as far as the query's parts give it.
struct key_prefix {
  value known;
  /// The first part that is not given, or null.
  const part_model* next = nullptr;
};

/// Brings a bound on a padded part to a value that the part can hold. Returns false if the bound
/// excludes every such value, and empties it if it excludes none.
bool fit_to_width(const part_model& part, std::optional<part_bound>& bound, bool is_lower) {
  if (!bound || part.width == 0) return true;
  const decimal number = native_key_value(part, bound->limit).as_number();
  const bool below = number.is_negative();
  if (!below && number <= decimal(std::string(part.width, '9'))) {
    if (number.is_integer()) return true;
    const std::string text = number.to_string();
    bound = {decimal(std::string_view(text).substr(0, text.find('.'))), !is_lower};
    return true;
  }
  bound.reset();
  return below == is_lower;
}

class selector {
 public:
  selector(const entity_model& entity, const read_spec& query)
      : key_(entity.key(query.index)), query_(query) {
    if (query.parts.size() < key_.signature.partition_size ||
        query.parts.size() > key_.signature.arguments.size()) {
      fail(errc::invalid_command,
           "a query takes every part of the partition key, then leading parts of the sort key");
    }
    const bool is_bounded = query.lower || query.upper || query.prefix;
    const auto& arguments = key_.signature.arguments;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      const part_model& part = key_.attributes[arguments[i].attribute]->parts[arguments[i].part];
      const bool is_used = i < query.parts.size() || (i == query.parts.size() && is_bounded);
      if (is_used && i == query.parts.size() && part.is_hashed)
        fail(errc::invalid_command,
             "a key holds only a hash of an encrypted field, which has no order or prefix",
             part.field);
      if (is_used && runs_into_next(part, part.source->kind))
        fail(errc::invalid_command,
             "the key does not show where this part ends, so a query cannot select by it; use a "
             "filter",
             part.field);
    }
  }

  key_selection select() {
    key_selection selection;
    selection.partitions.resize(shard_count());
    const std::size_t size = key_.attributes.size();
    for (std::size_t position = 0; position < size; ++position) {
      const attribute_model& attribute = *key_.attributes[position];
      const key_prefix prefix = prefix_of(position, 0);
      if (prefix.next != nullptr) {
        selection.ranged = attribute.name;
        selection.is_descending = prefix.next->descending;
        selection.range =
            within(prefix.next->field, [&] { return range_after(attribute, prefix); });
        // DynamoDB's limit on a sort key's size may be on all of its attributes together.
        if (size - key_.partition_size > 1) selection.range.keep_bounds_short();
        return selection;
      }
      if (position >= key_.partition_size && position + 1 == size) {
        selection.ranged = attribute.name;
        selection.range = key_range::exactly(prefix.known);
        break;
      }
      for (std::size_t shard = 0; shard < selection.partitions.size(); ++shard) {
        selection.partitions[shard].emplace(
            attribute.name, shard == 0 ? prefix.known : prefix_of(position, shard).known);
      }
    }
    if (query_.lower || query_.upper || query_.prefix)
      fail(errc::invalid_command, "the sort key has no further part to bound");
    return selection;
  }

 private:
  /// The value that the query gives for a part, or null.
  [[nodiscard]] const value* given(std::size_t attribute, std::size_t position) const {
    const part_model& part = key_.attributes[attribute]->parts[position];
    for (std::size_t i = 0; i < query_.parts.size(); ++i) {
      const key_argument& argument = key_.signature.arguments[i];
      if ((argument.attribute == attribute && argument.part == position) ||
          (argument.field == part.position && argument.settles_field && part.pieces == 0)) {
        return &query_.parts[i];
      }
    }
    return nullptr;
  }

  [[nodiscard]] std::size_t shard_count() const {
    for (std::size_t attribute = 0; attribute < key_.partition_size; ++attribute) {
      const auto& parts = key_.attributes[attribute]->parts;
      for (std::size_t position = 0; position < parts.size(); ++position) {
        if (parts[position].shards > 0 && given(attribute, position) == nullptr)
          return parts[position].shards;
      }
    }
    return 1;
  }

  [[nodiscard]] key_prefix prefix_of(std::size_t position, std::size_t shard) const {
    const attribute_model& attribute = *key_.attributes[position];
    if (attribute.parts.empty()) return {build_attribute(attribute, {}).value()};
    const bool native = attribute.type != key_type::string;
    std::string text(attribute.lead);
    value whole;
    for (std::size_t i = 0; i < attribute.parts.size(); ++i) {
      const part_model& part = attribute.parts[i];
      if (const value* plain = given(position, i)) {
        within(part.field, [&] {
          const value cut = cut_to_format(*part.source, *plain);
          if (native) {
            whole = native_key_value(part, cut);
          } else {
            append_part(text, part, part.source->kind, cut);
          }
        });
      } else if (part.shards > 0) {
        whole = shard;
        text += std::to_string(shard);
      } else {
        return {text, &part};
      }
      text += part.followed_by;
    }
    if (!native) whole = std::move(text);
    check_key_size(attribute.name, attribute.max_bytes, whole, attribute.parts.back().field);
    return {whole};
  }

  /// The start of the keys whose next part is `plain`, up to the end of that part.
  static value with_part(const attribute_model& attribute, const key_prefix& prefix,
                         const value& plain) {
    const part_model& part = *prefix.next;
    const value cut = cut_to_format(*part.source, plain);
    if (attribute.type != key_type::string) return native_key_value(part, cut);
    std::string text = prefix.known.as_string();
    append_part(text, part, part.source->kind, cut);
    if (!text.empty()) check_key_size(attribute.name, attribute.max_bytes, text, {});
    return text;
  }

  /// Narrows `range` at one end. The bound stands for all keys whose next part equals it.
  static void narrow(key_range& range, const attribute_model& attribute, const key_prefix& prefix,
                     const part_bound& bound, bool from_below) {
    value edge = with_part(attribute, prefix, bound.limit);
    if (attribute.type == key_type::string)
      edge = concat(edge.as_string(), prefix.next->followed_by);
    const bool is_whole_key = prefix.next == &attribute.parts.back();
    key_bound narrowed{edge, bound.inclusive, is_whole_key};
    if (!is_whole_key && from_below != bound.inclusive)
      narrowed = {past_prefix(edge).value(), from_below, false};
    if (from_below) {
      range.from(narrowed);
    } else {
      range.to(narrowed);
    }
  }

  [[nodiscard]] key_range starting_with(const attribute_model& attribute, const key_prefix& prefix,
                                        const value& start) const {
    key_range range = key_range::starting_with(with_part(attribute, prefix, start));
    // A capital Greek sigma has one lower case at the end of a word and another within it. If the
    // prefix ends in one, the range must cover both. Adding a letter gives the second form.
    if (prefix.next->casing == letter_case::lower && start.as_string().ends_with("\xCE\xA3")) {
      std::string continued = with_part(attribute, prefix, start.as_string() + "a").as_string();
      continued.pop_back();
      range.cover(key_range::starting_with(continued));
    }
    return range;
  }

  [[nodiscard]] key_range range_after(const attribute_model& attribute,
                                      const key_prefix& prefix) const {
    const part_model& part = *prefix.next;
    const bool is_string = attribute.type == key_type::string;
    key_range range = is_string ? key_range::starting_with(prefix.known) : key_range();
    if (query_.prefix && part.filled_width > 0)
      fail(errc::invalid_command, "a :pad key part starts with its filler, not with its value");
    if (query_.prefix) range = starting_with(attribute, prefix, *query_.prefix);
    if (!query_.lower && !query_.upper) return range;

    if (is_string && !sorts_by_value(part, part.source->kind)) {
      fail(errc::invalid_command,
           "a number in a :raw key part has no order; use :08 or :ordered for ranges");
    }
    auto lower = query_.lower;
    auto upper = query_.upper;
    if (!fit_to_width(part, lower, true) || !fit_to_width(part, upper, false))
      return key_range::nothing();
    if (lower) narrow(range, attribute, prefix, *lower, !part.descending);
    if (upper) narrow(range, attribute, prefix, *upper, part.descending);
    return range;
  }

  const key_model& key_;
  const read_spec& query_;
};

}  // namespace

key_selection select_keys(const entity_model& entity, const read_spec& query) {
  return selector(entity, query).select();
}

}  // namespace monotable::detail
