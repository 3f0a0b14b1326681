#include "schema/stored_forms.hpp"

#include <algorithm>
#include <charconv>
#include <map>
#include <set>

#include "expression/evaluate.hpp"
#include "monotable/detail/schema/schema_rules.hpp"
#include "monotable/detail/schema/stored_format.hpp"
#include "schema/encryption.hpp"
#include "schema/list_pairing.hpp"
#include "schema/type_check.hpp"
#include "value/attempt.hpp"
#include "value/identity_text.hpp"
#include "value/text.hpp"

namespace monotable::detail {
namespace {

/// An attribute or member, or its absence.
using maybe_value = std::optional<value>;

maybe_value copy_of(const value* found) {
  if (found == nullptr) return std::nullopt;
  return *found;
}

void assign(item& members, std::string_view name, maybe_value content) {
  if (content) {
    members.insert_or_assign(std::string(name), std::move(*content));
  } else {
    members.erase(std::string(name));
  }
}

template <class Floating>
decimal nearest(const decimal& number) {
  const std::string text = number.to_string();
  Floating read = 0;
  std::from_chars(text.data(), text.data() + text.size(), read);
  return decimal(read);
}

// What a program sees of a stored value, and so writes back if it changes nothing.

value as_seen(const type_spec& type, const value& stored);

/// What is written for a field that was read from no value.
maybe_value written_for_absent(const field_spec& field) {
  if (!field.default_value.empty()) {
    const value fallback = field.default_value.get();
    return is_empty_set(fallback) ? maybe_value() : to_stored(field, fallback);
  }
  if (field.optional || field.kind == field_kind::set || !field.may_be_absent())
    return std::nullopt;
  return is_container(field.kind) ? to_stored(field, empty_container(*field.type)) : value();
}

maybe_value field_as_seen(const field_spec& field, const value* stored) {
  if (stored == nullptr || (stored->is_null() && !field.holds_null()))
    return written_for_absent(field);
  if (field.stored_format == format::native) return as_seen(*field.type, *stored);
  const value plain = from_stored(field, value_reader(*stored));
  if (plain.is_null()) return written_for_absent(field);
  const value written = to_stored(field, as_seen(*field.type, plain));
  const bool means_never = field.role == field_role::expiry && written.as_number() < 1;
  return means_never ? maybe_value() : written;
}

value container_as_seen(const type_spec& type, const value& stored) {
  if (type.kind == field_kind::map) {
    item entries;
    for (const auto& [key, entry] : stored.as_map())
      entries.emplace(key, as_seen(*type.element, entry));
    return entries;
  }
  list elements = type.kind == field_kind::set ? set_members(stored) : stored.as_list();
  for (value& element : elements) element = as_seen(*type.element, element);
  return type.kind == field_kind::set ? make_set(stored.type(), elements) : value(elements);
}

/// Throws if the value does not fit the type.
value as_seen(const type_spec& type, const value& stored) {
  if (stored.is_null() && type.optional) return stored;
  if (type.read_back != nullptr) return type.read_back(stored);
  if (is_container(type.kind)) return container_as_seen(type, stored);
  if (type.kind == field_kind::timestamp)
    return read_plain_time(value_reader(stored), type.time_precision);
  if (type.kind == field_kind::floating) {
    return type.single_precision ? nearest<float>(stored.as_number())
                                 : nearest<double>(stored.as_number());
  }
  if (type.kind != field_kind::structure) return stored;
  item members;
  for (const field_spec& member : type.members)
    assign(members, member.stored_name,
           field_as_seen(member, find(stored.as_map(), member.stored_name)));
  return members;
}

/// Nothing for a value that does not fit, which no program can have read.
maybe_value try_as_seen(const type_spec& type, const value& stored) {
  auto seen = attempt([&] { return as_seen(type, stored); });
  return seen ? maybe_value(std::move(*seen)) : std::nullopt;
}

bool has_undeclared_members(const type_spec& type, const value& stored);

bool has_undeclared_member(const type_spec& structure, const std::string& name,
                           const value& stored) {
  const auto member = std::ranges::find(structure.members, name, &field_spec::stored_name);
  if (member == structure.members.end()) return true;
  const auto plain = attempt([&] { return from_stored(*member, value_reader(stored)); });
  return plain && has_undeclared_members(*member->type, *plain);
}

bool has_undeclared_members(const type_spec& type, const value& stored) {
  if (type.kind == field_kind::list && stored.type() == value_type::list) {
    return std::ranges::any_of(stored.as_list(), [&type](const value& element) {
      return has_undeclared_members(*type.element, element);
    });
  }
  if (stored.type() != value_type::map) return false;
  return std::ranges::any_of(stored.as_map(), [&type](const auto& entry) {
    if (type.kind == field_kind::map) return has_undeclared_members(*type.element, entry.second);
    return type.kind == field_kind::structure &&
           has_undeclared_member(type, entry.first, entry.second);
  });
}

// `written`, with what `stored` has beyond it.

value merged(const type_spec& type, const value& stored, const value& written);

/// JavaScript and Python have no single precision, and read a `float` as a `double`.
bool is_same_double(const type_spec& type, const value& stored, const value& written) {
  return type.single_precision && stored.type() == value_type::number &&
         written == value(nearest<double>(stored.as_number()));
}

/// Those languages also leave out a field that is NULL.
bool is_unchanged_for_script(const field_spec& field, const value& stored, const value* written) {
  if (written == nullptr) return field.holds_null() && stored.is_null();
  return is_same_double(*field.type, stored, *written);
}

maybe_value merged_field(const field_spec& field, const value* stored, const value* written) {
  const auto seen = attempt([&] { return field_as_seen(field, stored); });
  if (seen && *seen == copy_of(written)) return copy_of(stored);
  if (stored != nullptr && is_unchanged_for_script(field, *stored, written)) return *stored;
  if (stored == nullptr || written == nullptr || is_scalar(field.kind)) return copy_of(written);
  if (field.stored_format == format::native) return merged(*field.type, *stored, *written);
  const auto expanded = attempt([&] { return from_stored(field, value_reader(*stored)); });
  if (!expanded) return *written;
  return to_stored(field,
                   merged(*field.type, *expanded, from_stored(field, value_reader(*written))));
}

item merged_structure(const type_spec& type, const item& stored, const item& written) {
  // A tag that the program does not know is another alternative, which the written one replaces.
  item members = type.is_variant ? item() : stored;
  for (const field_spec& member : type.members) {
    const std::string_view name = member.stored_name;
    assign(members, name, within(member.name, [&] {
             return merged_field(member, find(stored, name), find(written, name));
           }));
  }
  return members;
}

item merged_map(const type_spec& element, const item& stored, item written) {
  for (auto& entry : written) {
    if (const value* earlier = find(stored, entry.first))
      entry.second = within(entry.first, [&] { return merged(element, *earlier, entry.second); });
  }
  return written;
}

list merged_list(const type_spec& element, const list& stored, list written) {
  list seen;
  seen.reserve(stored.size());
  for (const value& one : stored) seen.push_back(try_as_seen(element, one).value_or(one));
  if (seen == stored) return written;

  const list_pairing pairing = pair_elements(element, stored, seen, written);
  for (const std::size_t doubtful : pairing.in_doubt) {
    if (!has_undeclared_members(element, stored[doubtful])) continue;
    fail(errc::invalid_command,
         concat("element ", std::to_string(doubtful),
                " of the stored list has members that this program does not declare, and the new "
                "list does not show what became of it; change, add and remove elements in writes "
                "of their own, or use update, which names the element"));
  }
  for (std::size_t i = 0; i < written.size(); ++i) {
    const auto& origin = pairing.origins[i];
    if (!origin) continue;
    written[i] = within(concat("[", std::to_string(i), "]"),
                        [&] { return merged(element, stored[*origin], written[i]); });
  }
  return written;
}

value merged_set(const type_spec& element, const value& stored, const value& written) {
  std::multimap<std::string, value> by_seen;
  for (const value& member : set_members(stored))
    by_seen.emplace(identity_text(try_as_seen(element, member).value_or(member)), member);
  list members;
  for (const value& member : set_members(written)) {
    const auto [first, last] = by_seen.equal_range(identity_text(member));
    if (first == last) members.push_back(member);
    for (auto earlier = first; earlier != last; ++earlier) members.push_back(earlier->second);
  }
  return make_set(written.type(), members);
}

value merged(const type_spec& type, const value& stored, const value& written) {
  if (try_as_seen(type, stored) == written || is_same_double(type, stored, written)) return stored;
  if (stored.type() != written.type() || stored.is_null()) return written;
  switch (type.kind) {
    case field_kind::structure: return merged_structure(type, stored.as_map(), written.as_map());
    case field_kind::map: return merged_map(*type.element, stored.as_map(), written.as_map());
    case field_kind::list: return merged_list(*type.element, stored.as_list(), written.as_list());
    case field_kind::set: return merged_set(*type.element, stored, written);
    default: return written;
  }
}

/// The structures in an item's fields, by their stored text.
using structure_set = std::map<std::string, std::pair<const type_spec*, const value*>>;

void add_structures(const type_spec& type, const value* stored, structure_set& found) {
  if (stored == nullptr) return;
  if (type.kind == field_kind::list && stored->type() == value_type::list) {
    for (const value& element : stored->as_list()) add_structures(*type.element, &element, found);
  }
  if (stored->type() != value_type::map) return;
  if (type.kind == field_kind::map) {
    for (const auto& entry : stored->as_map()) add_structures(*type.element, &entry.second, found);
  }
  if (type.kind != field_kind::structure) return;
  // A single member can equal another structure's by chance.
  if (type.members.size() > 1) found.try_emplace(identity_text(*stored), &type, stored);
  for (const field_spec& member : type.members)
    add_structures(*member.type, find(stored->as_map(), member.stored_name), found);
}

/// The stored value that the field is read from, or null.
const value* source_in(const item& stored, const field_model& field) {
  const value* aliased = field.alias.empty() ? nullptr : find(stored, field.alias);
  return aliased != nullptr ? aliased : find(stored, field.locations.front());
}

/// Undeclared members stay with their place, so a structure that has left one place and come to
/// another has lost them, or has another's. Two edits could give the same values, so this refuses.
void check_no_structure_moved(const entity_model& entity, const item& stored, const item& written) {
  const auto has_any_to_lose = [&stored](const field_model& field) {
    const value* earlier =
        field.has_attribute() && !is_scalar(field.kind) ? source_in(stored, field) : nullptr;
    return earlier != nullptr && has_undeclared_members(*field.type, *earlier);
  };
  if (std::ranges::none_of(entity.fields, has_any_to_lose)) return;
  structure_set before;
  structure_set after;
  for (const field_model& field : entity.fields) {
    if (!field.has_attribute() || is_scalar(field.kind)) continue;
    const value* earlier = source_in(stored, field);
    const value* later = find(written, field.locations.front());
    if (earlier != nullptr && later != nullptr && *earlier == *later) continue;
    add_structures(*field.type, earlier, before);
    add_structures(*field.type, later, after);
  }
  const auto seen_text = [](const auto& place) {
    return identity_text(try_as_seen(*place.first, *place.second).value_or(*place.second));
  };
  std::set<std::string> gone;
  for (const auto& [text, place] : before) {
    if (!after.contains(text) && has_undeclared_members(*place.first, *place.second))
      gone.insert(seen_text(place));
  }
  if (gone.empty()) return;
  for (const auto& [text, place] : after) {
    if (before.contains(text) || !gone.contains(seen_text(place))) continue;
    fail(errc::invalid_command,
         "a structure has moved to another place, and would leave behind members that this "
         "program does not declare; use update, and set the one path to the other");
  }
}

/// Each item's ciphertext is bound to its own key, which in a move is another.
void keep_encrypted_form(const table& home, const field_model& field, const item& stored,
                         item& written) {
  const value* earlier = find(stored, field.stored_name);
  const auto later = written.find(field.stored_name);
  if (earlier == nullptr || later == written.end() || field.kind == field_kind::string) return;
  const auto before = attempt(
      [&] { return from_stored_in({home, value_reader(stored)}, field, value_reader(*earlier)); });
  if (!before) return;
  const item_binding holder{home, value_reader(written)};
  const value given = from_stored_in(holder, field, value_reader(later->second));
  later->second = to_stored_in(holder, field, merged(*field.type, *before, given));
}

/// Whether the field's value is written as it is, whatever was stored.
bool is_always_written(const field_model& field, const value* stored) {
  if (field.role == field_role::revision || field.role == field_role::updated) return true;
  if (field.as_key != nullptr && field.as_key->primary) return true;
  // A field that is not stored yet must be written if leaving it out would keep the item out of an
  // index, or would let an upgrade bring an older value back.
  return stored == nullptr && (field.as_key != nullptr || field.is_upgraded);
}

/// Whether a program sees all of every value that fits the type.
bool is_seen_whole(const type_spec& type) {
  if (is_container(type.kind)) return is_seen_whole(*type.element);
  if (type.kind == field_kind::any) return type.read_back == nullptr;
  return type.kind != field_kind::structure && type.kind != field_kind::floating &&
         type.kind != field_kind::timestamp;
}

/// Holds for the library's own spelling of a time, and for no other that can be read.
condition is_in_own_spelling(const path& place, format form) {
  return size(place) == iso_length(form) && contains(place, "T") && contains(place, "Z");
}

}  // namespace

value with_stored_forms(const type_spec& type, const value& stored, const value& written) {
  return merged(type, stored, written);
}

void keep_stored_forms(const entity_model& entity, const item& stored, item& written,
                       function_ref<bool(const field_model&)> is_kept) {
  for (const std::string_view name : entity.packs) {
    const value* pack = find(stored, name);
    if (pack == nullptr || pack->type() != value_type::map) continue;
    item undeclared = pack->as_map();
    for (const field_model& field : entity.fields) {
      if (field.storage == field_storage::packed && field.packed_in == name)
        undeclared.erase(std::string(field.stored_name));
    }
    written.at(std::string(name)).as_map().merge(undeclared);
  }
  for (const field_model& field : entity.fields) {
    if (!field.has_attribute() || !is_kept(field)) continue;
    if (field.is_encrypted()) {
      within_field(field, [&] { keep_encrypted_form(entity.home(), field, stored, written); });
      continue;
    }
    const value* earlier = source_in(stored, field);
    if (is_always_written(field, earlier)) continue;
    item& holder = field.storage == field_storage::packed
                       ? written.at(std::string(field.packed_in)).as_map()
                       : written;
    assign(holder, field.stored_name, within_field(field, [&] {
             return merged_field(field, earlier, find(holder, field.stored_name));
           }));
  }
  check_no_structure_moved(entity, stored, written);
}

std::optional<condition> has_nothing_to_keep(const field_model& field, const item& written) {
  const value any_stored_value = true;
  if (!field.has_attribute() || is_always_written(field, &any_stored_value)) return condition();
  const bool is_plain_time =
      field.kind == field_kind::timestamp && field.stored_format == field.type->time_precision;
  const bool is_exact = field.stored_format == format::native && is_seen_whole(*field.type);
  const bool is_expiry = field.role == field_role::expiry;
  if (field.storage == field_storage::packed || field.has_older_forms() ||
      !(is_exact || is_plain_time || is_expiry))
    return std::nullopt;

  const path& place = field.locations.front();
  const maybe_value content = copy_of(find(written, field.stored_name));
  // An expiry has too many stored forms to test for. It seldom changes, so the condition supposes
  // that what is stored is exactly what is being written.
  if (is_expiry) return content ? place == *content : not_exists(place);
  condition test;
  if (is_plain_time && content)
    test = not_exists(place) || is_in_own_spelling(place, field.stored_format);
  if (field.may_be_absent() && content == written_for_absent(field)) {
    test = test && !has_type(place, value_type::null);
    if (content) test = test && exists(place);
  }
  return test;
}

}  // namespace monotable::detail
