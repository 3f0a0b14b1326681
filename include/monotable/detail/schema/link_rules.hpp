#pragma once

// The rules that links, and the fields that follow them, must keep across a table's entities.

#include <cstddef>
#include <span>
#include <string_view>

#include "monotable/detail/schema/entity_rules.hpp"
#include "monotable/detail/schema/pattern_route.hpp"

namespace monotable::detail {

using link_fields = bounded_list<std::string_view, max_link_fields>;

constexpr const entity_spec& entity_named(std::span<const entity_spec> entities,
                                          std::string_view name) {
  std::size_t position = 0;
  while (position < entities.size() && entities[position].name != name) ++position;
  require(position < entities.size(), name, "the schema has no entity with this name");
  return entities[position];
}

/// The link's fields, in the order of the parent's key fields that they stand for.
constexpr link_fields in_parents_order(const link_spec& link, const entity_spec& parent) {
  const key_signature key = item_signature(parent);
  require(key.arguments.size() == link.by.size(), link.name,
          "a link is by one field for each field of its parent's primary key");
  link_fields others;
  for (const std::string_view name : link.declared_by()) {
    if (!is_in_primary_key(parent, name)) others.push_back(name);
  }
  const key_signature identity = identity_signature(parent);
  link_fields ordered = link.by;
  std::size_t next = 0;
  for (const key_argument& argument : identity.arguments) {
    std::string_view name = parent.fields[argument.field].name;
    if (!link.by.contains(name)) {
      require(next < others.size(), link.name, "a link names each field once");
      name = others[next];
      ++next;
    }
    *(ordered.begin() + key.position_of(argument.field)) = name;
  }
  return ordered;
}

/// How a key part makes different values of its field alike.
struct part_mapping {
  letter_case casing = letter_case::kept;
  format time = format::native;

  friend constexpr bool operator==(const part_mapping&, const part_mapping&) = default;
};

constexpr part_mapping mapping_of(const entity_spec& entity, const key_part& part) {
  const format stored = field_named(entity, part.field).stored_format;
  const format time = part.time == format::native && is_time_format(stored) ? stored : part.time;
  const bool cuts_time = time != format::epoch_millis && !is_finer_than_millis(time);
  return {part.casing != letter_case::kept ? part.casing : case_of(stored),
          cuts_time ? time : format::native};
}

/// Whether the child's part gives one text for all values that name one parent.
constexpr bool finds_all_of(const entity_spec& parent, std::string_view field, part_mapping own) {
  bool found = false;
  for (const key_attribute& attribute : parent.home->key().attributes) {
    const attribute_source source = source_of(parent, attribute.name);
    for (const key_part& part : source.pattern.parts) {
      const part_mapping theirs = mapping_of(parent, part);
      found = found || (part.field == field && part.shards == 0 &&
                        (theirs == part_mapping() || theirs == own));
    }
  }
  return found;
}

/// How to query a parent's children. Its `order` gives positions among the parent's key fields.
constexpr pattern_route route_to_children(const entity_spec& child, const link_spec& link,
                                          const entity_spec& parent) {
  const link_fields by = in_parents_order(link, parent);
  const pattern_spec pattern{.members = {&child, 1}, .by = {by.begin(), by.size()}};
  const key_signature parent_key = item_signature(parent);
  const auto through = [&](std::string_view index) {
    pattern_route route = route_through(pattern, index, by.size());
    for (std::size_t i = 0; route.found && i < route.order.size(); ++i) {
      const key_argument own = query_signature(child, index).arguments[i];
      const key_attribute& attribute = child.home->key_of(index).attributes[own.attribute];
      const key_part part = source_of(child, attribute.name).pattern.parts[own.part];
      const std::string_view field = parent.fields[parent_key.arguments[route.order[i]].field].name;
      route.found = finds_all_of(parent, field, mapping_of(child, part));
    }
    return route;
  };
  pattern_route route = through({});
  for (const secondary_index& index : child.home->indexes()) {
    if (!route.found) route = through(index.name());
  }
  return route;
}

/// Whether the library must at times find and change all of a parent's children.
constexpr bool fans_out(const entity_spec& child, const link_spec& link) {
  bool found = link.rule == on_delete::cascade || link.rule == on_delete::clear;
  for (const field_spec& field : child.fields)
    found =
        found || (field.upkeep == field_upkeep::copy && names_followed_by(field).link == link.name);
  return found;
}

constexpr void check_link_among(std::span<const entity_spec> entities, const entity_spec& child,
                                const link_spec& link) {
  const entity_spec& parent = entity_named(entities, link.to);
  require(!has_expiry(parent), link.name,
          "a link cannot lead to an entity that expires, as DynamoDB would delete it unnoticed");
  const link_fields by = in_parents_order(link, parent);
  const key_signature key = item_signature(parent);
  for (std::size_t i = 0; i < by.size(); ++i) {
    require(field_named(child, by[i]).kind == parent.fields[key.arguments[i].field].kind, by[i],
            "a link's field must have the type of the parent's key field that it stands for");
  }
  for (const link_spec& above : parent.links) {
    require(link.rule != on_delete::refuse || above.rule != on_delete::cascade, link.name,
            "a cascade erases this link's parent and cannot be taken back, so the link cannot "
            "refuse; give it cascade, clear or keep");
  }
  if (!fans_out(child, link)) return;
  require(
      child.home->key().attributes.size() == 2, link.name,
      "a cascade, a clear or a copy needs a table with a sort key, to list its unfinished work");
}

/// This is apart from the other rules, as a schema that is being designed has no keys yet.
constexpr void check_route_to_children(std::span<const entity_spec> entities,
                                       const entity_spec& child, const link_spec& link) {
  require(!fans_out(child, link) ||
              route_to_children(child, link, entity_named(entities, link.to)).found,
          link.name,
          "a cascade, a clear or a copy must find a parent's children, so the table or an index "
          "that holds them all needs a key that starts with the link's fields, in the case and "
          "precision of the parent's key; `monotable design` adds one");
}

constexpr void check_tally(std::span<const entity_spec> entities, const entity_spec& parent,
                           const field_spec& field) {
  const followed_names names = names_followed_by(field);
  const entity_spec& child = entity_named(entities, names.entity);
  const std::size_t position = link_position(child, names.link);
  require(position < child.links.size() && child.links[position].to == parent.name, field.name,
          "a count or sum names a link that leads to its own entity");
  require(
      child.links[position].rule != on_delete::keep, field.name,
      "a link with `keep` cannot have a count, sum, sequence or copy, as its parent may be gone");
  if (field.upkeep == field_upkeep::count) return;
  const field_spec& summed = field_named(child, names.field);
  require(!summed.is_encrypted(), field.name, "an encrypted field cannot be added up");
  require((summed.kind == field_kind::integer || summed.kind == field.kind) &&
              summed.storage != field_storage::hidden,
          field.name, "a sum is exact, so it adds integers, or decimals if it is one itself");
}

constexpr void check_copy(std::span<const entity_spec> entities, const entity_spec& child,
                          const field_spec& copy) {
  const entity_spec* holder = &child;
  const field_spec* field = &copy;
  for (std::size_t steps = 0; field->upkeep == field_upkeep::copy; ++steps) {
    require(steps <= entities.size() * max_links, copy.name,
            "copies cannot form a cycle, as none of them would have a source");
    const followed_names names = names_followed_by(*field);
    holder = &entity_named(entities, holder->links[link_position(*holder, names.link)].to);
    const field_spec& source = field_named(*holder, names.field);
    require(source.kind == field->kind && source.storage != field_storage::hidden &&
                (field->optional || !source.optional),
            field->name, "a copy has the type of its source, and is optional if that is");
    require(!source.is_encrypted(), field->name, "an encrypted field cannot be copied");
    require(!source.is_tally(), field->name,
            "a count or sum cannot be copied, as each child would then rewrite all the copies");
    field = &source;
  }
}

constexpr void check_kept_among(std::span<const entity_spec> entities, const entity_spec& entity,
                                const field_spec& field) {
  if (field.is_tally()) check_tally(entities, entity, field);
  if (field.upkeep == field_upkeep::copy) check_copy(entities, entity, field);
  if (field.upkeep != field_upkeep::sequence) return;
  const followed_names names = names_followed_by(field);
  const entity_spec& parent =
      entity_named(entities, entity.links[link_position(entity, names.link)].to);
  field_spec counter = field_named(parent, names.field);
  require(!counter.is_kept() || counter.upkeep == field_upkeep::counter, field.name,
          "a sequence's counter cannot be a count, sum, sequence or copy");
  counter.upkeep = field_upkeep::counter;
  check_kept_field(parent, counter);
}

constexpr void check_namespace(std::span<const entity_spec> entities, const entity_spec& entity,
                               const unique_spec& unique) {
  for (const entity_spec& other : entities) {
    for (const unique_spec& theirs : other.uniques) {
      if (unique.name_space.empty() || theirs.name_space != unique.name_space) continue;
      require(&theirs == &unique || other.name != entity.name, unique.field,
              "an entity has only one field in a namespace");
      require(field_named(other, theirs.field).is_encrypted() ==
                  field_named(entity, unique.field).is_encrypted(),
              unique.field, "the fields of a namespace are all encrypted, or none is");
      require(theirs.ignore_case == unique.ignore_case &&
                  theirs.within.size() == unique.within.size() &&
                  field_named(other, theirs.field).kind == field_named(entity, unique.field).kind &&
                  has_expiry(other) == has_expiry(entity),
              unique.field,
              "the fields of a namespace must agree in type, scope and ignore_case, and their "
              "entities in whether they expire");
    }
  }
}

/// All but `check_route_to_children`. Each entity has passed `check_entity`.
constexpr void check_relationships(std::span<const entity_spec> entities) {
  for (const entity_spec& entity : entities) {
    for (const link_spec& link : entity.links) check_link_among(entities, entity, link);
    for (const field_spec& field : entity.fields) check_kept_among(entities, entity, field);
    for (const unique_spec& unique : entity.uniques) check_namespace(entities, entity, unique);
  }
}

}  // namespace monotable::detail
