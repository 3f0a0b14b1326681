#include "schema/item_reading.hpp"

#include <algorithm>
#include <array>

#include "monotable/detail/schema/entity_rules.hpp"
#include "monotable/detail/schema/stored_format.hpp"
#include "schema/encryption.hpp"
#include "schema/type_check.hpp"
#include "value/attempt.hpp"
#include "value/text.hpp"

namespace monotable::detail {
namespace {

/// The stored expiries that count as past, in seconds and with both ends included.
struct expired_range {
  std::int64_t first, last;
};

expired_range expired_at(timestamp now) {
  // DynamoDB never deletes an item whose expiry is over five years old.
  constexpr std::chrono::seconds five_years = std::chrono::days(5 * 365);
  const auto seconds = std::chrono::floor<std::chrono::seconds>(now).time_since_epoch();
  return {std::max<std::int64_t>(1, (seconds - five_years).count()),
          std::max<std::int64_t>(1, seconds.count())};
}

/// A field's value out of the attributes whose templates hold it.
std::optional<value> read_from_templates(const entity_model& entity, const field_model& field,
                                         const value_reader& stored) {
  std::optional<std::string> joined;
  for (const attribute_model& attribute : entity.attributes) {
    const auto holds_field = [&field](const auto& part) {
      return part.position == field.position && is_lossless(part, field);
    };
    if (std::ranges::none_of(attribute.parts, holds_field)) continue;
    const auto holder = stored.find(attribute.name);
    if (!holder) continue;
    auto values = parse_attribute(attribute, *holder);
    if (!values) {
      fail(errc::invalid_value,
           concat("the attribute ", attribute.name, " does not match its template"));
    }
    for (std::size_t i = 0; i < attribute.parts.size(); ++i) {
      const auto& part = attribute.parts[i];
      if (!holds_field(part)) continue;
      if (part.pieces == 0) return std::move((*values)[i]);
      joined = (joined ? *joined + part.delimiter : "") + (*values)[i].as_string();
    }
  }
  return joined;
}

std::optional<value_reader> find_attribute(const field_model& field, const value_reader& stored) {
  // A program that knows of the alias removes it when it writes the field. So if an item has both
  // attributes, the alias was written last.
  if (!field.alias.empty()) {
    if (const auto aliased = stored.find(field.alias)) return aliased;
  }
  if (field.storage == field_storage::attribute) return stored.find(field.stored_name);
  const auto pack = stored.find(field.packed_in);
  return pack ? pack->find(field.stored_name) : std::nullopt;
}

/// The field's value, upgraded from an older form. Nothing if the item has the field in its present
/// form, or does not have it at all.
std::optional<value> read_upgraded(const field_model& field, const value_reader& stored) {
  const auto own = find_attribute(field, stored);
  if (own && attempt([&] { check_value(*field.type, from_stored(field, *own)); }))
    return std::nullopt;
  item older;
  if (own) older.emplace(field.stored_name, own->to_value());
  for (const std::string_view name : field.upgraded_from) {
    if (const auto found = stored.find(name)) older.emplace(name, found->to_value());
  }
  return older.empty() ? std::nullopt : std::optional(cut_to_format(field, field.upgrade(older)));
}

std::optional<value> read_field(const entity_model& entity, const field_model& field,
                                const value_reader& stored) {
  std::optional<value> plain;
  if (auto upgraded = field.is_upgraded ? read_upgraded(field, stored) : std::nullopt) {
    plain = std::move(upgraded);
  } else if (const auto found =
                 field.has_attribute() ? find_attribute(field, stored) : std::nullopt) {
    plain = from_stored_in({entity.home(), stored}, field, *found);
  } else if (field.storage == field_storage::key_only || field.known_from_key) {
    plain = read_from_templates(entity, field, stored);
  }
  if (plain &&
      (!plain->is_null() || field.kind == field_kind::any || field.kind == field_kind::null))
    return plain;
  return field.default_value.empty() ? std::nullopt : std::optional(field.default_value.get());
}

/// Runs `work`, and reports its failure as one of decoding this item. `work` keeps `field` pointing
/// at the field that it is reading, or null, so that the error can name it.
template <class Work>
void decoding(const entity_model& entity, const value_reader& stored,
              const field_model* const& field, const Work& work) {
  try {
    work();
  } catch (const exception& thrown) {
    const exception failure = field != nullptr ? concealed(*field, thrown) : thrown;
    // The item is not to blame for a missing key, so nothing may take it for a damaged one.
    error named(
        thrown.error().code() == errc::key_unavailable ? errc::key_unavailable
                                                       : errc::decode_failed,
        concat(failure.error().cause(), ", in the item ", describe_key(entity.home(), stored)),
        failure.error().field());
    details_of(named).cause_in_item = failure.error().cause();
    details_of(named).entity = entity.spec.name;
    if (field == nullptr) fail(std::move(named));
    fail_within(field->name, exception(std::move(named)));
  }
}

bool has_foreign_marker(const entity_model& entity) {
  return !entity.spec.marker_attribute.empty() &&
         entity.spec.marker_attribute != default_type_marker;
}

bool has_raw_key(const entity_model& entity) {
  return std::ranges::any_of(entity.key().attributes, [](const attribute_model* attribute) {
    return attribute->is_derived() && std::ranges::any_of(attribute->parts, &key_part::raw);
  });
}

}  // namespace

bool is_remnant(const value_reader& stored) {
  const auto mark = stored.find(mark_attribute);
  return mark && mark->type() == value_type::string && mark->string() == remnant_mark;
}

bool is_bookkeeping(const table& home, const value_reader& stored) {
  if (is_remnant(stored)) return true;
  const auto key = stored.find(home.key().attributes[0].name);
  if (!key) return false;
  if (key->type() == value_type::binary) return is_reserved_key(home, as_text(key->bytes()));
  return key->type() == value_type::string && is_reserved_key(home, key->string());
}

bool has_key_of(const entity_model& entity, const value_reader& stored) {
  return std::ranges::all_of(entity.key().attributes, [&stored](const attribute_model* attribute) {
    const auto key = stored.find(attribute->name);
    return key && parse_attribute(*attribute, *key);
  });
}

std::string_view foreign_constant(const entity_model& entity, const value_reader& stored) {
  for (const constant_spec& constant : entity.spec.constants) {
    const auto content = stored.find(constant.attribute);
    if (content && content->to_value() != constant.content.get() &&
        !is_key_attribute(entity.home(), constant.attribute))
      return constant.attribute;
  }
  return {};
}

bool is_anothers(const entity_model& entity, const value_reader& stored) {
  if (entity.spec.constants.empty() || !has_foreign_marker(entity) || stored.find(mark_attribute))
    return false;
  return !has_key_of(entity, stored) ||
         (has_raw_key(entity) && !foreign_constant(entity, stored).empty());
}

bool has_foreign_layout(const entity_model& entity) {
  return entity.spec.marker_attribute != default_type_marker ||
         !entity.home().reserved_prefixes().empty() || has_raw_key(entity);
}

bool belongs_to(const entity_model& entity, const value_reader& stored) {
  if (!entity.spec.marker_attribute.empty()) {
    if (const auto marker = stored.find(entity.spec.marker_attribute)) {
      return marker->type() == value_type::string && marker->string() == entity.spec.marker_value;
    }
  }
  return !is_bookkeeping(entity.home(), stored) && has_key_of(entity, stored);
}

bool is_own_item(const entity_model& entity, const value_reader& stored) {
  return belongs_to(entity, stored) && !is_anothers(entity, stored);
}

bool is_expired(const entity_model& entity, const value_reader& stored, timestamp now) {
  return entity.expiry != nullptr && is_past_expiry(stored.find(entity.expiry->stored_name), now);
}

bool is_past_expiry(const std::optional<value_reader>& expiry, timestamp now) {
  if (!expiry || expiry->type() != value_type::number) return false;
  const decimal seconds = expiry->number();
  const expired_range past = expired_at(now);
  return seconds >= past.first && seconds <= past.last;
}

condition expired_condition(const entity_model& entity, timestamp now) {
  const expired_range past = expired_at(now);
  return between(entity.expiry->locations.front(), past.first, past.last);
}

void decode_item(const entity_model& entity, const value_reader& stored, field_list chosen,
                 record_builder& out) {
  const field_model* field = nullptr;
  const auto read_slowly = [&] {
    if (const auto plain = read_field(entity, *field, stored)) {
      out.set(field->position, value_reader(*plain));
    } else if (field->is_required()) {
      fail(errc::invalid_value, "the attribute is missing or null");
    } else {
      out.clear(field->position);
    }
  };
  decoding(entity, stored, field, [&] {
    for (const field_model* next : chosen) {
      field = next;
      read_slowly();
    }
    if (!chosen.empty()) return;

    // Most fields go straight from the reply to the struct, in whatever order they arrive. The
    // others are then looked up one by one, and converted through a `value`.
    std::array<bool, 512> done{};
    stored.for_each_member([&](std::string_view name, const value_reader& attribute) {
      field = entity.field_stored_as(name);
      if (field != nullptr && field->stored_format == format::native && !field->has_older_forms() &&
          field->position < done.size() && attribute.type() != value_type::null) {
        out.set(field->position, attribute);
        done[field->position] = true;
      }
      field = nullptr;
    });
    for (const field_model& next : entity.fields) {
      field = &next;
      if (next.storage != field_storage::hidden &&
          (next.position >= done.size() || !done[next.position]))
        read_slowly();
    }
  });
}

item read_fields(const entity_model& entity, const value_reader& stored, field_list wanted) {
  item fields;
  const field_model* field = nullptr;
  decoding(entity, stored, field, [&] {
    for (const field_model* next : wanted) {
      field = next;
      if (auto plain = read_field(entity, *field, stored))
        fields.emplace(field->name, std::move(*plain));
    }
  });
  return fields;
}

item read_all_fields(const entity_model& entity, const value_reader& stored) {
  std::vector<const field_model*> wanted;
  for (const field_model& field : entity.fields) {
    if (field.storage != field_storage::hidden) wanted.push_back(&field);
  }
  return read_fields(entity, stored, wanted);
}

std::string describe_key(const table& home, const value_reader& stored) {
  item key;
  for (const key_attribute& attribute : home.key().attributes) {
    if (const auto found = stored.find(attribute.name))
      key.emplace(attribute.name, found->to_value());
  }
  return to_string(key);
}

}  // namespace monotable::detail
