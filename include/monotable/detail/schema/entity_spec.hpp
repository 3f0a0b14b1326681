#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "monotable/detail/schema/field.hpp"
#include "monotable/detail/schema/key_template.hpp"
#include "monotable/detail/schema/workload_spec.hpp"
#include "monotable/link.hpp"
#include "monotable/table.hpp"

namespace monotable::detail {

inline constexpr std::size_t max_fields = 500;
inline constexpr std::size_t max_fills = 64;
inline constexpr std::size_t max_uniques = 8;
inline constexpr std::size_t max_constants = 8;
inline constexpr std::size_t max_scope_fields = 4;
inline constexpr std::size_t max_links = 8;
inline constexpr std::size_t max_link_fields = 8;
inline constexpr std::size_t max_identity_fields = 8;

// Each of these is given how many the entity has, before one more is added.
constexpr void check_room_for_fill(std::size_t count, std::string_view attribute) {
  require(count < max_fills, attribute, "an entity has at most 64 templates");
}
constexpr void check_room_for_unique(std::size_t count, std::string_view field) {
  require(count < max_uniques, field, "an entity has at most 8 unique fields");
}
constexpr void check_room_for_link(std::size_t count, std::string_view link) {
  require(count < max_links, link, "an entity has at most 8 links");
}
constexpr void check_room_for_constant(std::size_t count, std::string_view attribute) {
  require(count < max_constants, attribute, "an entity has at most 8 constants");
}

/// Where a field with its role is stored, unless it is declared `stored_as` something else.
constexpr std::string_view usual_stored_name(const table& home, field_role role,
                                             std::string_view name) {
  const bool takes_tables_name = role == field_role::expiry && !home.expiry_attribute().empty();
  return takes_tables_name ? home.expiry_attribute() : name;
}
constexpr format usual_format(field_role role) {
  return role == field_role::expiry ? format::epoch_seconds : format::native;
}

/// A fill: an attribute that is made from a template.
struct fill_spec {
  enum class purpose : std::uint8_t {
    /// Written while the item is in an index, or table, that has it as a key.
    key,
    /// Written whenever its parts are present.
    attribute,
    /// The same, with every part raw.
    composite,
    /// One piece of the field that `text` names.
    piece,
  };

  std::string_view attribute{};
  std::string_view text{};
  purpose use = purpose::key;
  std::size_t piece = 0;
  std::size_t pieces = 0;
  char delimiter = 0;
};

struct sparse_spec {
  std::string_view index;
  declared_condition test{};

  [[nodiscard]] condition when() const { return test.get(); }
};

struct unique_spec {
  std::string_view field{};
  bounded_list<std::string_view, max_scope_fields> within{};
  bool ignore_case = false;
  /// For claims that another library shares: the templates of their key, and their type marker.
  bounded_list<std::string_view, 2> claim{};
  std::string_view marked_as{};
  /// An item holds its value only while this is true of it.
  declared_condition when{};
  /// Fields that have the same one, in any entity, cannot share a value.
  std::string_view name_space{};

  constexpr void add_scope(std::string_view scope) {
    require(!within.full(), scope, "a unique field's scope has at most 4 fields");
    within.push_back(scope);
  }
  constexpr void add_claim_template(std::string_view pattern) {
    require(!claim.full(), field, "a claim has at most 2 templates");
    claim.push_back(pattern);
  }
};

struct constant_spec {
  std::string_view attribute;
  literal content;
};

/// A count or sum of the parent's, as its children see it.
struct tally_spec {
  /// The attribute of the parent's field.
  std::string_view attribute{};
  /// The child's field that is added up. Empty for a count.
  std::string_view summed{};
  declared_condition where{};
};

struct link_spec {
  std::string_view name{};
  std::string_view to{};
  bounded_list<std::string_view, max_link_fields> by{};
  on_delete rule = on_delete::refuse;
  /// Only `related_entities` fills this in.
  std::span<const tally_spec> tallies{};
  /// `related_entities` puts `by` in the order of the parent's key, and keeps the former one here.
  bounded_list<std::string_view, max_link_fields> former_by{};

  [[nodiscard]] constexpr const auto& declared_by() const {
    return former_by.empty() ? by : former_by;
  }
  constexpr void add_field(std::string_view field) {
    require(!by.full(), name, "a link is by at most 8 fields");
    by.push_back(field);
  }
};

/// A link as its parent sees it.
struct inbound_link {
  std::string_view child{};
  std::string_view link{};
  on_delete rule = on_delete::refuse;

  friend constexpr bool operator==(const inbound_link&, const inbound_link&) = default;
};

/// All that is declared about an entity. It borrows everything.
struct entity_spec {
  const table* home = nullptr;
  std::string_view name{};
  /// Empty when there is no marker.
  std::string_view marker_attribute{};
  std::string_view marker_value{};
  std::span<const field_spec> fields{};
  std::span<const fill_spec> fills{};
  std::span<const sparse_spec> sparse{};
  std::span<const unique_spec> uniques{};
  std::span<const constant_spec> constants{};
  /// Its keys may be another entity's too, so every write tests the type marker.
  bool shares_keys = false;
  workload_spec expected{};
  /// Fills and unique fields whose declarations are only a guess, so that a repair
  /// leaves them alone. Only a schema file has any.
  std::span<const std::string_view> inferred{};
  std::span<const link_spec> links{};
  /// The links to it whose rule is not `keep`. Only `related_entities` fills this in.
  std::span<const inbound_link> inbound{};
  /// The fields of the primary key, in the order that callers give them. If it is empty, that is
  /// the key's own order.
  std::span<const std::string_view> identity{};
  /// It comes from a table's schema record, and not from a program.
  bool is_recorded = false;
};

constexpr std::size_t field_position(std::span<const field_spec> fields, std::string_view name) {
  std::size_t position = 0;
  while (position < fields.size() && fields[position].name != name) ++position;
  require(position < fields.size(), name, "the entity has no field with this name");
  return position;
}

constexpr const field_spec& field_named(const entity_spec& entity, std::string_view name) {
  return entity.fields[field_position(entity.fields, name)];
}

constexpr bool has_field(const entity_spec& entity, std::string_view name) {
  bool found = false;
  for (const field_spec& field : entity.fields) found = found || field.name == name;
  return found;
}

/// A field, or a member within it.
struct field_place {
  std::string_view field{};
  /// Empty for the field itself. Deeper members have dots between them.
  std::string_view member{};

  friend constexpr bool operator==(const field_place&, const field_place&) = default;
};

/// Reads "address.city". A field's own name may have dots too, and then that is meant.
constexpr field_place place_named(std::span<const field_spec> fields, std::string_view name) {
  field_place place{name};
  for (const field_spec& field : fields) {
    if (field.name == name) return {name};
    const std::size_t size = field.name.size();
    if (field.kind == field_kind::structure && name.size() > size + 1 &&
        name.starts_with(field.name) && name[size] == '.')
      place = {field.name, name.substr(size + 1)};
  }
  return place;
}

/// What a kept field follows, taken apart. The names that its kind lacks are empty.
struct followed_names {
  std::string_view entity, link, field;
};

constexpr followed_names names_followed_by(const field_spec& kept) {
  std::string_view rest = kept.follows;
  const auto take_last = [&rest] {
    const std::size_t dot = rest.rfind('.');
    const std::string_view last = dot == std::string_view::npos ? "" : rest.substr(dot + 1);
    rest = rest.substr(0, dot);
    return last;
  };
  const std::string_view field = kept.upkeep == field_upkeep::count ? "" : take_last();
  if (!kept.is_tally()) return {{}, rest, field};
  const std::string_view link = take_last();
  return {rest, link, field};
}

/// The number of links if there is none of that name.
constexpr std::size_t link_position(const entity_spec& entity, std::string_view name) {
  std::size_t position = 0;
  while (position < entity.links.size() && entity.links[position].name != name) ++position;
  return position;
}

constexpr key_template template_of(const fill_spec& fill) {
  if (fill.use == fill_spec::purpose::piece) {
    key_template made;
    made.parts.push_back({.field = fill.text,
                          .followed_by = {},
                          .ends_key = true,
                          .raw = true,
                          .piece = fill.piece,
                          .pieces = fill.pieces,
                          .delimiter = fill.delimiter});
    return made;
  }
  key_template parsed = parse_key_template(fill.text);
  if (fill.use == fill_spec::purpose::composite) {
    for (key_part& part : parsed.parts) part.raw = true;
  }
  return parsed;
}

/// Parts the members from their fields. A time with no format of its own gets every decimal that
/// its field keeps, so that different times give different keys.
constexpr key_template fitted_to(const entity_spec& entity, key_template pattern) {
  for (key_part& part : pattern.parts) {
    if (part.field.find('.') == std::string_view::npos) continue;
    const field_place place = place_named(entity.fields, part.field);
    part.field = place.field;
    part.member = place.member;
  }
  for (const field_spec& field : entity.fields) {
    if (field.is_encrypted()) {
      for (key_part& part : pattern.parts)
        part.is_hashed = part.is_hashed || part.field == field.name;
    }
    if (!is_finer_than_millis(field.stored_format)) continue;
    for (key_part& part : pattern.parts) {
      if (part.field == field.name && part.time == format::native) part.time = field.stored_format;
    }
  }
  return pattern;
}

/// Where one of an entity's attributes gets its value.
struct attribute_source {
  enum class origin : std::uint8_t { none, field, fill, constant };

  origin from = origin::none;
  key_template pattern{};
};

constexpr attribute_source source_of(const entity_spec& entity, std::string_view attribute) {
  using enum attribute_source::origin;
  for (const field_spec& candidate : entity.fields) {
    if (candidate.storage != field_storage::attribute || candidate.stored_name != attribute)
      continue;
    attribute_source source{.from = field};
    source.pattern.parts.push_back({.field = candidate.name,
                                    .followed_by = {},
                                    .ends_key = true,
                                    .raw = true,
                                    .casing = case_of(candidate.stored_format),
                                    .time = is_time_format(candidate.stored_format)
                                                ? candidate.stored_format
                                                : format::native});
    return source;
  }
  for (const fill_spec& candidate : entity.fills) {
    if (candidate.attribute == attribute) return {fill, fitted_to(entity, template_of(candidate))};
  }
  for (const constant_spec& candidate : entity.constants) {
    if (candidate.attribute == attribute) return {constant, {candidate.content.text(), {}}};
  }
  if (attribute == entity.marker_attribute) return {constant, {entity.marker_value, {}}};
  return {};
}

/// How the table's key maps the case of a field: values that it maps alike name one owner.
constexpr letter_case case_in_primary_key(const entity_spec& entity, std::string_view field) {
  for (const key_attribute& attribute : entity.home->key().attributes) {
    const attribute_source source = source_of(entity, attribute.name);
    for (const key_part& part : source.pattern.parts) {
      if (part.field == field && part.casing != letter_case::kept) return part.casing;
    }
  }
  return letter_case::kept;
}

/// Whether the entity gives a value to every attribute of `key`.
constexpr bool fills_key(const entity_spec& entity, const key_schema& key) {
  bool all = true;
  for (const key_attribute& attribute : key.attributes) {
    all = all && source_of(entity, attribute.name).from != attribute_source::origin::none;
  }
  return all;
}

constexpr bool is_in_index(const entity_spec& entity, std::string_view index) {
  return index.empty() || (entity.home->index_position(index) < entity.home->indexes().size() &&
                           fills_key(entity, entity.home->key_of(index)));
}

}  // namespace monotable::detail
