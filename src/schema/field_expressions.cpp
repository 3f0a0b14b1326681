#include "schema/field_expressions.hpp"

#include <algorithm>
#include <ranges>

#include "expression/evaluate.hpp"
#include "expression/inspect.hpp"
#include "monotable/detail/schema/stored_format.hpp"
#include "schema/type_check.hpp"
#include "value/attempt.hpp"
#include "value/vectors.hpp"

namespace monotable::detail {
namespace {

void descend(resolved_path& at, const path::step& next) {
  const field_kind kind = at.type == nullptr ? field_kind::any : at.type->kind;
  if (at.is_formatted_member())
    fail(errc::invalid_command, "a path cannot lead into a compressed member");
  at.declared = nullptr;
  at.is_alternative = at.type != nullptr && at.type->is_variant;
  if (kind == field_kind::structure && !next.is_index) {
    const auto member = std::ranges::find(at.type->members, next.name, &field_spec::name);
    if (member == at.type->members.end())
      fail(errc::invalid_command, "the structure has no such member");
    at.declared = &*member;
    at.type = member->type;
    at.place = at.place[member->stored_name];
  } else if (kind == field_kind::any ||
             kind == (next.is_index ? field_kind::list : field_kind::map)) {
    at.type = kind == field_kind::any ? nullptr : at.type->element;
    at.place = at.place[next];
  } else {
    fail(errc::invalid_command, "the field has no such part");
  }
}

bool is_order_test(condition::kind test) {
  using enum condition::kind;
  return test == less || test == less_equal || test == greater || test == greater_equal ||
         test == between;
}

/// Whether the test asks only if an attribute is there or what type it has, and not for its value.
bool is_presence_or_type_test(condition::kind test) {
  using enum condition::kind;
  return test == exists || test == not_exists || test == has_type;
}

/// The path that a test's values are compared with. Null if they are not values of any path, as in
/// a test of a size or of a type.
const operand* subject_of(const condition& test) {
  const operand& first = test.operands().front();
  return first.type() == operand::kind::path && test.type() != condition::kind::has_type ? &first
                                                                                         : nullptr;
}

condition with_operands(const condition& test, function_ref<operand(const operand&)> replace) {
  std::vector<operand> operands;
  operands.reserve(test.operands().size());
  for (const operand& term : test.operands()) operands.push_back(map_leaves(term, replace));
  return {test.type(), std::move(operands)};
}

/// Whether DynamoDB allows the operand in a condition. The only function that it allows is `size`.
bool is_plain_operand(const operand& term) {
  return term.arguments().empty() ||
         (term.type() == operand::kind::size && term.arguments().front().arguments().empty());
}

/// The test, changed so that it gives `wanted` wherever `absent` holds.
condition answering_absence(const condition& test, const condition& absent, bool wanted) {
  if (holds(test, item()) == wanted) return test;
  return wanted ? absent || test : !absent && test;
}

bool reads_null_as_absent(const field_spec* declared) {
  return declared != nullptr &&
         (declared->may_be_absent() || declared->role == field_role::revision) &&
         declared->kind != field_kind::any && declared->kind != field_kind::null;
}

/// Whether the test asks if a field or member is there, and a stored NULL would read as not there.
bool asks_for_nullable(const condition& test, const field_spec* declared) {
  using enum condition::kind;
  return (test.type() == exists || test.type() == not_exists) && reads_null_as_absent(declared);
}

/// A test of presence that takes NULL for no value.
condition without_null(const condition& test, const path& place) {
  if (test.type() == condition::kind::not_exists) return is_unset(place);
  return exists(place) && !has_type(place, value_type::null);
}

/// DynamoDB sees nothing where the struct shows a default or an empty container, so the test is
/// widened or narrowed to agree with the struct.
condition cover_absence(const condition& test, const std::vector<resolved_path>& places) {
  if (places.empty()) return test;
  if (places.front().place.is_nested() && asks_for_nullable(test, places.front().declared))
    return without_null(test, places.front().place);
  if (is_presence_or_type_test(test.type())) return test;
  if (places.size() > 1) {
    // Each path that has an implied value is wrapped in if_not_exists. DynamoDB does not allow that
    // in a condition, so the library will evaluate the test. An empty list or map needs no
    // wrapping, since it is written even when empty.
    auto next_place = places.begin();
    return with_operands(test, [&next_place](const operand& leaf) -> operand {
      if (leaf.type() != operand::kind::path) return leaf;
      const auto implied = implied_value(*next_place);
      ++next_place;
      if (!implied || *implied == list() || *implied == item()) return leaf;
      return if_not_exists(leaf.place(), *implied);
    });
  }
  const path& place = places.front().place;
  const auto implied = implied_value(places.front());
  if (!implied) return test;
  const auto with_implied_value = [&](const operand& leaf) {
    return leaf.type() == operand::kind::path ? operand(*implied) : leaf;
  };
  const bool holds_on_implied = holds(with_operands(test, with_implied_value), {});
  const condition absent =
      place.is_nested() ? exists(place.parent()) && is_unset(place) : not_exists(place);
  const bool compares_empty_set = std::ranges::any_of(test.operands(), [](const operand& term) {
    return term.type() == operand::kind::literal && is_empty_set(term.literal());
  });
  if (compares_empty_set && is_empty_set(*implied)) return holds_on_implied ? absent : !absent;
  return answering_absence(test, absent, holds_on_implied);
}

/// The same for a test of one member of a field that reads as its default when it is absent.
condition cover_default(const condition& test, const resolved_path& member) {
  const field_model& field = *member.field;
  const bool holds_on_default = holds(test, {{std::string(field.name), field.default_value.get()}});
  return answering_absence(test, not_exists(path(field.name)), holds_on_default);
}

condition resolve_test(const entity_model& entity, const condition& test) {
  if (const operand* subject = subject_of(test);
      subject != nullptr && subject->place().root() == no_attribute) {
    // This is half of `never`, for which any stored field will do.
    const auto stored_field = std::ranges::find_if(entity.fields, [](const field_model& field) {
      return field.storage != field_storage::hidden;
    });
    return {test.type(), {path(stored_field->name)}};
  }
  std::vector<resolved_path> places;
  const bool has_subject = subject_of(test) != nullptr;
  const condition resolved = with_operands(test, [&](const operand& leaf) -> operand {
    if (leaf.type() == operand::kind::path)
      return places.emplace_back(resolve_path(entity, leaf.place())).place;
    if (places.empty()) return leaf;
    return within(places.front().place.to_string(), [&]() -> operand {
      leaf.literal().require_valid();
      return has_subject ? places.front().resolve(leaf.literal()) : leaf;
    });
  });
  for (const resolved_path& place : places) {
    if (differ_in_decimals(place.type, places.front().type))
      fail(errc::invalid_command, "times of different precision cannot be compared with each other",
           place.place.to_string());
    if (place.is_formatted_member() && !keeps_order(place.declared->stored_format) &&
        is_order_test(test.type())) {
      fail(errc::invalid_command,
           "a nested member that is compressed, or a number stored as a string, has no order",
           place.place.to_string());
    }
  }
  const condition covered = cover_absence(resolved, places);
  return places.size() == 1 && places.front().is_within_default()
             ? cover_default(covered, places.front())
             : covered;
}

/// One resolved test in stored form. Nothing when DynamoDB's answer could differ from the struct's.
std::optional<condition> stored_test(const entity_model& entity, const condition& test) {
  const field_model* first = nullptr;
  bool possible = std::ranges::all_of(test.operands(), is_plain_operand);
  std::size_t paths = 0;
  bool reads_default = false;
  for_each_path(test, [&](const path& place) {
    const field_model& field = entity.field(place.root());
    if (first == nullptr) first = &field;
    ++paths;
    reads_default = reads_default || (place.is_nested() && !field.default_value.empty());
    const bool only_presence =
        !place.is_nested() && !field.has_older_forms() && is_presence_or_type_test(test.type());
    possible = possible && field.has_attribute() && (only_presence || is_transparent(field)) &&
               field.stored_format == first->stored_format;
  });
  if (!possible || (reads_default && paths > 1)) return std::nullopt;
  // A whole field that is NULL is absent from the values that the library tests. Resolving has
  // covered its members.
  if (asks_for_nullable(test, first) && !test.operands().front().place().is_nested())
    return without_null(test, first->locations.front());

  const bool converts =
      subject_of(test) != nullptr && first != nullptr && first->stored_format != format::native;
  condition stored = with_operands(test, [&](const operand& leaf) -> operand {
    if (leaf.type() == operand::kind::path) return stored_path(entity, leaf.place());
    return converts ? operand(to_stored(*first, leaf.literal())) : leaf;
  });
  if (paths < 2 || subject_of(test) == nullptr || subject_of(test)->place().is_nested() ||
      !reads_null_as_absent(first))
    return stored;
  // DynamoDB takes two NULLs for equal values.
  const condition is_null = has_type(first->locations.front(), value_type::null);
  return test.type() == condition::kind::not_equal ? stored || is_null : stored && !is_null;
}

}  // namespace

bool resolved_path::is_formatted_member() const {
  return place.is_nested() && declared != nullptr && declared->stored_format != format::native;
}

bool resolved_path::is_within_default() const {
  return place.is_nested() && !field->default_value.empty();
}

bool differ_in_decimals(const type_spec* one, const type_spec* other) {
  return one != nullptr && other != nullptr && one->kind == field_kind::timestamp &&
         other->kind == field_kind::timestamp && one->time_precision != other->time_precision;
}

condition is_unset(const path& place) {
  return not_exists(place) || has_type(place, value_type::null);
}

value resolved_path::resolve(const value& plain) const {
  if (is_formatted_member()) return to_stored(*declared, plain);
  return place.is_nested() ? plain : cut_to_format(*field, plain);
}

resolved_path resolve_path(const entity_model& entity, const path& place) {
  const field_model& field = entity.field(place.root());
  if (field.storage == field_storage::hidden)
    fail(errc::invalid_command, "a hidden field is not stored", field.name);
  resolved_path at{path(field.name), &field, field.type, &field};
  if (place.is_nested()) {
    within(place.to_string(), [&] {
      for (const path::step& next : place.steps()) descend(at, next);
    });
  }
  return at;
}

path path_to(const field_place& place) {
  path whole(place.field);
  for (const auto name : std::views::split(place.member, '.'))
    whole = whole[std::string_view(name)];
  return whole;
}

resolved_path resolve_member(const entity_model& entity, const field_place& place) {
  const result<resolved_path> found = attempt([&] { return resolve_path(entity, path_to(place)); });
  require(found && found->declared != nullptr, place.member, "the structure has no such member");
  const field_spec& member = *found->declared;
  require(member.kind == field_kind::string && member.stored_format == format::native &&
              member.default_value.empty(),
          place.member,
          "a nested member in a key or a pattern must be a string or an enum, with no format or "
          "default");
  return *found;
}

std::optional<value> implied_value(const resolved_path& place) {
  if (place.declared == nullptr) return std::nullopt;
  if (!place.declared->default_value.empty()) return place.declared->default_value.get();
  if (place.declared->role == field_role::revision) return value(0);
  if (is_container(place.declared->kind) && !place.declared->optional)
    return empty_container(*place.type);
  return std::nullopt;
}

condition resolve_condition(const entity_model& entity, const condition& test) {
  return map_tests(test, [&entity](const condition& leaf) { return resolve_test(entity, leaf); });
}

std::vector<const field_model*> fields_in(const entity_model& entity, const condition& resolved) {
  std::vector<const field_model*> fields;
  for_each_path(resolved,
                [&](const path& place) { add_once(fields, &entity.field(place.root())); });
  return fields;
}

path stored_path(const entity_model& entity, const path& resolved) {
  path stored = entity.field(resolved.root()).locations.front();
  for (const path::step& next : resolved.steps()) stored = stored[next];
  return stored;
}

bool is_transparent(const field_model& field) {
  return field.has_attribute() && keeps_order(field.stored_format) && !field.has_older_forms();
}

std::optional<condition> stored_condition(const entity_model& entity, const condition& resolved) {
  bool possible = true;
  const condition stored = map_tests(resolved, [&](const condition& test) {
    const auto translated = stored_test(entity, test);
    possible = possible && translated;
    return translated.value_or(test);
  });
  return possible ? std::optional(stored) : std::nullopt;
}

}  // namespace monotable::detail
