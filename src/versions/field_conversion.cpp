#include "versions/field_conversion.hpp"

#include <algorithm>
#include <ranges>

#include "expression/evaluate.hpp"
#include "monotable/detail/schema/format_traits.hpp"
#include "monotable/detail/schema/stored_format.hpp"
#include "monotable/detail/value/value_helpers.hpp"
#include "schema/encryption.hpp"
#include "schema/type_check.hpp"
#include "value/attempt.hpp"
#include "value/text.hpp"
#include "versions/shape_rules.hpp"

namespace monotable::detail {
namespace {

const field_spec& spec_at(const entity_model& entity, const std::vector<std::string>& names) {
  std::span<const field_spec> among = entity.spec.fields;
  const field_spec* found = nullptr;
  for (const std::string& name : names) {
    const auto match = std::ranges::find(among, name, &field_spec::name);
    if (match == among.end())
      fail(errc::invalid_schema, concat(entity.spec.name, " has no such field or member"), name);
    found = &*match;
    const type_spec* structure = structure_in(*found->type);
    among = structure != nullptr ? structure->members : std::span<const field_spec>();
  }
  require(found != nullptr, entity.spec.name, "a step must name a field");
  return *found;
}

/// The plain value, if the stored one is a sound value of the field.
result<value> read_as(const field_spec& field, const value& stored) {
  return attempt([&] {
    value plain = from_stored(field, value_reader(stored));
    check_value(*field.type, plain);
    return plain;
  });
}

/// A value that is neither missing nor NULL.
const value* value_at(const item& holder, const path& place) {
  const value* found = find(holder, place);
  return found != nullptr && !found->is_null() ? found : nullptr;
}

bool is_sequence(field_kind kind) { return kind == field_kind::list || kind == field_kind::set; }

/// Whether the stored text has decimals that reading it as `plain` has cut.
bool has_finer_time(const value& stored, const value& plain) {
  const result<bool> differs = attempt([&] {
    return stored.type() == value_type::string &&
           cast_scalar(stored, field_kind::timestamp) != cast_scalar(plain, field_kind::timestamp);
  });
  return differs.value_or(false);
}

[[noreturn]] void fail_inexact(const value& plain, const value& back) {
  fail(errc::invalid_value,
       concat(to_string(plain), " would not be kept exactly, and would come back as ",
              to_string(back)));
}

/// What is stored as nothing reads as the target's default. A field that gains a default is meant
/// to, but an empty container, or a value that newer code left out, would change.
void check_keeps_absence(const field_pair& pair, crossing way,
                         const std::optional<value>& content) {
  const field_spec& source = pair.source(way);
  const literal& fallback = pair.target(way).default_value;
  if (fallback.empty() || is_empty_set(fallback.get()) ||
      (pair.rule != nullptr && pair.rule->is_lossy))
    return;
  const bool is_emptied = content && is_empty_set(*content);
  const bool is_left_out = way == crossing::backward && (!content || content->is_null()) &&
                           source.may_be_absent() && source.default_value.empty();
  if (is_emptied || is_left_out)
    fail(
        errc::invalid_value,
        concat("the lack of a value would not be kept exactly, and would come back as the default ",
               to_string(fallback.get())));
}

}  // namespace

const type_spec* structure_in(const type_spec& type) {
  if (type.element != nullptr) return structure_in(*type.element);
  return type.kind == field_kind::structure ? &type : nullptr;
}

bool is_ambiguous(const field_spec& old, const field_spec& field) {
  const format from = old.stored_format;
  const format to = field.stored_format;
  // A ciphertext shows by its tag what it is.
  if (from == to || old.is_encrypted() || field.is_encrypted()) return false;
  if (is_opaque(from) && (old.kind == field_kind::binary || is_opaque(to))) return true;
  return family_of(from) == family_of(to) && (is_epoch(from) || !keeps_order(from));
}

void store_at(item& holder, const path& place, std::optional<value> content) {
  item* parent = &holder;
  if (place.is_nested()) {
    const auto pack = holder.find(place.root());
    if (!content && (pack == holder.end() || pack->second.type() != value_type::map)) return;
    value& held = holder[place.root()];
    if (held.is_null()) held = item();
    parent = &held.as_map();
  }
  const std::string& name = place.is_nested() ? place.steps().front().name : place.root();
  if (content && !is_empty_set(*content)) {
    parent->insert_or_assign(name, std::move(*content));
  } else {
    parent->erase(name);
  }
}

/// What holds for all parts of one field's value.
struct field_conversion::carried {
  crossing way;
  /// In the order in which they apply this way.
  std::vector<const value_change*> changes;
  bool must_be_exact;
  item_test applies;
};

field_conversion::field_conversion(const entity_model& earlier, const entity_model& later,
                                   std::span<const field_rule> rules)
    : home_(&earlier.home()) {
  for (const field_rule& rule : rules)
    ruled_.push_back({&spec_at(earlier, rule.from), &spec_at(later, rule.to), &rule});
}

std::vector<field_pair> field_conversion::pairs_of(std::span<const field_spec> earlier,
                                                   std::span<const field_spec> later) const {
  std::vector<field_pair> pairs;
  std::set<const field_spec*> earlier_taken;
  std::set<const field_spec*> later_taken;
  const auto match_by = [&](const auto& are_same) {
    for (const field_spec& field : later) {
      if (field.storage == field_storage::hidden || later_taken.contains(&field)) continue;
      for (const field_spec& old : earlier) {
        if (old.storage == field_storage::hidden || earlier_taken.contains(&old)) continue;
        const std::optional<field_pair> pair = are_same(old, field);
        if (!pair) continue;
        pairs.push_back(*pair);
        earlier_taken.insert(&old);
        later_taken.insert(&field);
        break;
      }
    }
  };
  const auto pair_if = [](bool are_same, const field_spec& old, const field_spec& field) {
    return are_same ? std::optional(field_pair{&old, &field}) : std::nullopt;
  };
  match_by([this](const field_spec& old, const field_spec& field) -> std::optional<field_pair> {
    for (const field_pair& pair : ruled_) {
      if (pair.earlier == &old && pair.later == &field) return pair;
    }
    return std::nullopt;
  });
  match_by([&](const field_spec& old, const field_spec& field) {
    return pair_if(old.name == field.name, old, field);
  });
  match_by([&](const field_spec& old, const field_spec& field) {
    const bool is_alias = old.storage == field_storage::attribute && old.stored_name == field.alias;
    return pair_if(share_place(old, field) || is_alias, old, field);
  });
  return pairs;
}

bool field_conversion::changes_default(const field_pair& pair) {
  return !pair.earlier->default_value.empty() &&
         pair.earlier->default_value.get() != pair.later->default_value.get();
}

bool field_conversion::keeps_values(const field_pair& pair) const {
  type_pairs compared;
  return keeps_values(pair, compared);
}

bool field_conversion::keeps_values(const field_pair& pair, type_pairs& compared) const {
  return (pair.rule == nullptr || pair.rule->changes.empty()) &&
         pair.earlier->stored_format == pair.later->stored_format &&
         covers(*pair.later->type, *pair.earlier->type, compared);
}

bool field_conversion::covers(const type_spec& later, const type_spec& earlier,
                              type_pairs& compared) const {
  // A structure can hold itself.
  if (later.kind == field_kind::any || !compared.emplace(&later, &earlier).second) return true;
  if (is_number(earlier.kind) && later.kind == field_kind::decimal) return true;
  if (later.kind != earlier.kind || later.is_variant != earlier.is_variant ||
      later.least > earlier.least || later.most < earlier.most ||
      (later.single_precision && !earlier.single_precision))
    return false;
  const auto allowed = later.allowed_strings();
  const auto is_allowed = [allowed](std::string_view text) {
    return std::ranges::find(allowed, text) != allowed.end();
  };
  if (!allowed.empty() && (earlier.allowed_strings().empty() ||
                           !std::ranges::all_of(earlier.allowed_strings(), is_allowed)))
    return false;
  if (later.element != nullptr) return covers(*later.element, *earlier.element, compared);

  const std::vector<field_pair> pairs = pairs_of(earlier.members, later.members);
  if (later.is_variant && pairs.size() < earlier.members.size()) return false;
  return std::ranges::all_of(later.members, [&](const field_spec& member) {
    const auto pair = std::ranges::find(pairs, &member, &field_pair::later);
    if (pair == pairs.end()) return member.may_be_absent();
    return share_place(*pair->earlier, member) && !changes_default(*pair) &&
           keeps_values(*pair, compared);
  });
}

void field_conversion::convert_all(std::span<const field_pair> pairs, item& holder, crossing way,
                                   bool prefers_target, item_test applies) const {
  // All are read before any is written, since two fields may change places.
  item others = holder;
  for (const field_pair& pair : pairs) {
    const field_spec& source = pair.source(way);
    store_at(others, place_of(source), std::nullopt);
    if (!source.alias.empty()) others.erase(std::string(source.alias));
  }
  item converted = others;
  for (const field_pair& pair : pairs) {
    within_field(pair.source(way).is_encrypted() ? pair.source(way) : pair.target(way), [&] {
      const field_spec& target = pair.target(way);
      std::optional<value> content = convert_place(pair, holder, way, applies);
      // Code that was deployed before its schema was published may have stored the target.
      if (const value* held = value_at(others, place_of(target))) {
        const bool has_source = value_at(holder, place_of(pair.source(way))) != nullptr;
        const bool target_wins =
            way == crossing::forward &&
            (prefers_target || (pair.rule != nullptr && pair.rule->prefers_later));
        // Code with an alias removes the alias when it writes, so that was written last.
        const bool source_wins =
            !target.alias.empty() && target.alias == pair.source(way).stored_name;
        if (!has_source || (target_wins && !source_wins)) return;
        if (!source_wins && content != *held) {
          fail(errc::invalid_value,
               concat("the item has one value in ", place_of(pair.source(way)).to_string(),
                      " and another in ", place_of(target).to_string(),
                      "; remove one, or give the migration's rename_field step `prefer: new`"));
        }
      }
      check_keeps_absence(pair, way, content);
      store_at(converted, place_of(target), std::move(content));
    });
  }
  holder = std::move(converted);
}

std::optional<value> field_conversion::convert_place(const field_pair& pair, const item& holder,
                                                     crossing way, item_test applies) const {
  const field_spec& source = pair.source(way);
  const field_spec& target = pair.target(way);
  const value* stored = source.alias.empty() ? nullptr : find(holder, source.alias);
  if (stored == nullptr) stored = find(holder, place_of(source));
  if (source.is_encrypted() || target.is_encrypted()) {
    const bool is_absent = stored == nullptr || stored->is_null();
    if (is_absent && source.default_value.empty()) return std::nullopt;
    return convert_encrypted(pair, holder,
                             is_absent ? to_stored(source, source.default_value.get()) : *stored,
                             way, applies);
  }
  if (stored != nullptr && !stored->is_null()) return convert_stored(pair, *stored, way, applies);
  if (!source.default_value.empty()) {
    value implied =
        convert_stored(pair, to_stored(source, source.default_value.get()), way, applies);
    if (implied != to_stored(target, target.default_value.get())) return implied;
  }
  return stored != nullptr ? std::optional(*stored) : std::nullopt;
}

/// The value is converted as if neither field were encrypted, between opening it and sealing it.
value field_conversion::convert_encrypted(const field_pair& pair, const item& holder,
                                          const value& stored, crossing way,
                                          item_test applies) const {
  const item_binding binding{*home_, value_reader(holder)};
  const field_spec& source = pair.source(way);
  const field_spec& target = pair.target(way);
  // Code that was deployed before its schema was published may have encrypted it already.
  if (!source.is_encrypted() && stored.type() == value_type::binary &&
      attempt([&] { return from_stored_in(binding, target, value_reader(stored)); }))
    return stored;
  const auto opened = [](field_spec field) {
    if (field.is_encrypted())
      field.stored_format = is_container(field.kind) ? format::native : field.type->time_precision;
    return field;
  };
  const field_spec earlier = opened(*pair.earlier);
  const field_spec later = opened(*pair.later);
  const value open =
      source.is_encrypted() ? from_stored_in(binding, source, value_reader(stored)) : stored;
  const value converted = convert_stored({&earlier, &later, pair.rule}, open, way, applies);
  return target.is_encrypted() && !is_empty_set(converted)
             ? to_stored_in(binding, target, converted)
             : converted;
}

value field_conversion::convert_stored(const field_pair& pair, const value& stored, crossing way,
                                       item_test applies) const {
  if (keeps_values(pair)) return stored;
  const field_spec& source = pair.source(way);
  const field_spec& target = pair.target(way);
  carried how{way, {}, pair.rule == nullptr || !pair.rule->is_lossy, applies};
  if (pair.rule != nullptr) {
    for (const value_change& change : pair.rule->changes) {
      const bool is_due =
          change.where.empty() || (way == crossing::forward && applies(change.where));
      if (is_due && change.alters()) how.changes.push_back(&change);
    }
  }
  if (way == crossing::backward) std::ranges::reverse(how.changes);

  // Code that was deployed before its schema was published may have stored the new form. Where that
  // is so it shows, except in a number whose unit changes.
  const bool multiplies = std::ranges::any_of(
      how.changes, [](const value_change* change) { return change->factor.has_value(); });
  if (!multiplies && !read_as(source, stored) && read_as(target, stored)) return stored;
  // Values that may have been merged cannot be told apart again.
  const auto replaces = [](const value_change* change) { return !change->replacements.empty(); };
  if (way == crossing::backward && !how.must_be_exact && !multiplies &&
      std::ranges::any_of(how.changes, replaces) && read_as(target, stored))
    return stored;

  value plain = attempt([&] { return from_stored(source, value_reader(stored)); }).value_or(stored);
  if (how.must_be_exact && source.kind == field_kind::timestamp && has_finer_time(stored, plain)) {
    if (target.kind == source.kind && target.stored_format == source.stored_format) return stored;
    plain = cast_scalar(stored, field_kind::timestamp);
  }
  value converted = convert_plain(*source.type, *target.type, plain, how);
  if (converted.is_null()) return converted;
  const bool is_time = target.kind == field_kind::timestamp;
  const value kept = is_time && target.stored_format == format::native
                         ? format_time(converted, format::native)
                         : cut_to_format(target, converted);
  if (how.must_be_exact && (is_time ? cast_scalar(kept, field_kind::timestamp) : kept) != converted)
    fail_inexact(plain, kept);
  check_value(*target.type, kept);
  return to_stored(target, kept);
}

value field_conversion::convert_plain(const type_spec& from, const type_spec& to,
                                      const value& plain, const carried& how) const {
  if (plain.is_null() || (to.kind == field_kind::any && how.changes.empty())) return plain;
  const bool is_several = plain.type() == value_type::list || is_set(plain.type());
  const bool has_elements = is_sequence(to.kind) || is_several;
  if (has_elements || plain.type() != value_type::map) {
    value converted = has_elements ? convert_elements(from, to, plain, how)
                                   : convert_scalar(from, to, plain, how);
    // No declared type says what to turn a dynamic value back into.
    if (from.kind == field_kind::any && how.must_be_exact && converted.type() != plain.type())
      fail_inexact(plain, converted);
    return converted;
  }

  item members = plain.as_map();
  if (from.kind == field_kind::structure && to.kind == field_kind::structure) {
    const bool is_forward = how.way == crossing::forward;
    convert_all(pairs_of((is_forward ? from : to).members, (is_forward ? to : from).members),
                members, how.way, false, how.applies);
  } else if (to.kind == field_kind::map) {
    const type_spec unknown;
    const type_spec& element = from.kind == field_kind::map ? *from.element : unknown;
    for (auto& member : members) {
      within(member.first,
             [&] { member.second = convert_plain(element, *to.element, member.second, how); });
    }
  }
  return members;
}

value field_conversion::convert_elements(const type_spec& from, const type_spec& to,
                                         const value& plain, const carried& how) const {
  list elements{plain};
  if (plain.type() == value_type::list) elements = plain.as_list();
  if (is_set(plain.type())) elements = set_members(plain);
  const type_spec unknown;
  const bool was_single = plain.type() != value_type::list && !is_set(plain.type());
  const type_spec* element = was_single ? &from : from.element;
  if (element == nullptr) element = &unknown;

  if (to.kind == field_kind::any) {
    for (value& one : elements) one = convert_plain(*element, to, one, how);
    return is_set(plain.type()) ? make_set(plain.type(), elements) : value(std::move(elements));
  }
  if (!is_sequence(to.kind)) {
    if (elements.size() > 1) {
      fail(errc::invalid_value, concat("its ", std::to_string(elements.size()),
                                       " elements cannot become a single value"));
    }
    return elements.empty() ? value() : convert_plain(*element, to, elements.front(), how);
  }
  for (value& one : elements) {
    one = convert_plain(*element, *to.element, one, how);
    if (to.element->kind != field_kind::timestamp || one.is_null()) continue;
    const value kept = format_time(one, to.element->time_precision);
    if (how.must_be_exact && cast_scalar(kept, field_kind::timestamp) != one)
      fail_inexact(one, kept);
    one = kept;
  }
  if (to.kind == field_kind::list) return elements;
  value set = make_set(empty_container(to).type(), elements);
  const bool is_exact = is_set(plain.type()) ? set_members(set).size() == elements.size()
                                             : set_members(set) == elements;
  if (how.must_be_exact && !is_exact) fail_inexact(plain, set);
  return set;
}

value field_conversion::convert_scalar(const type_spec& from, const type_spec& to,
                                       const value& plain, const carried& how) {
  value converted = plain;
  for (const value_change* change : how.changes)
    converted = apply_change(*change, converted, how.way);
  if (is_scalar(to.kind)) converted = cast_scalar(converted, to.kind);
  if (!how.must_be_exact) return converted;

  value back = converted;
  // Text that became a time comes back as the library spells that time.
  if (to.kind == field_kind::timestamp && from.kind != field_kind::timestamp)
    back = format_time(converted, to.time_precision);
  for (const value_change* change : how.changes | std::views::reverse)
    back = apply_change(*change, back, opposite(how.way));
  const field_kind kind = from.kind == field_kind::timestamp
                              ? from.kind
                              : scalar_kind_of(plain).value_or(field_kind::string);
  back = cast_scalar(back, kind);
  if (back != cast_scalar(plain, kind)) fail_inexact(plain, back);
  return converted;
}

}  // namespace monotable::detail
