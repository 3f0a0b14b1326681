#include "toolkit/data/commands/item_commands.hpp"

#include <algorithm>
#include <functional>

#include "expression/inspect.hpp"
#include "monotable/detail/value/exact_time.hpp"
#include "request/pattern_commands.hpp"
#include "schema/encryption.hpp"
#include "schema/field_expressions.hpp"
#include "schema/type_check.hpp"
#include "toolkit/data/rows/row_write.hpp"
#include "toolkit/support/text/expression_language.hpp"
#include "toolkit/support/text/field_input.hpp"
#include "value/attempt.hpp"
#include "wire/plain_json.hpp"

namespace monotable::toolkit::data {
namespace {

name_list given_names(const item& fields) { return names_in(fields, &item::value_type::first); }

/// Whether `given` is the partition key's fields and leading ones of the sort key.
bool makes_query(const entity_model& entity, std::string_view index, const name_list& given) {
  if (!is_in_index(entity.spec, index)) return false;
  const std::vector<std::string> fields = query_fields(entity, index);
  return given.size() >= entity.key(index).signature.partition_size &&
         given.size() <= fields.size() &&
         std::is_permutation(given.begin(), given.end(), fields.begin());
}

std::string_view index_called(const table& home, std::string_view name) {
  const name_list indexes = names_in(home.indexes(), &secondary_index::name);
  if (!name.empty() && !has(indexes, name))
    fail(errc::invalid_command,
         concat("the table has no index '", name, "'", suggestion(name, indexes)));
  return name.empty() ? name : home.index_named(name).name();
}

read_spec read_from(const table& home, const std::vector<const entity_model*>& entities,
                    std::string_view index) {
  read_spec read;
  read.home = &home;
  read.index = index;
  read.follow = true;
  for (const entity_model* entity : entities) read.sources.push_back({entity, {}});
  return read;
}

part_bound bound_from(const field_spec& field, const range_end& end, bool is_upper) {
  return within_field(field, [&]() -> part_bound {
    const value limit = end.limit.read(*field.type);
    if (limit.is_null()) fail(errc::invalid_value, "a bound cannot be null");
    if (!is_upper || field.kind != field_kind::timestamp || !end.limit.is_whole_day())
      return {limit, end.inclusive};
    const timestamp next_day = parse_iso8601(limit.as_string()).value() + std::chrono::days(1);
    constexpr std::chrono::milliseconds tick(1);
    const exact_time last{next_day - tick, tick - std::chrono::nanoseconds(1)};
    return {exact_time_text(last, time_decimals(field.type->time_precision))};
  });
}

/// The field or member of the first part of the key that the read does not give.
const field_spec& bounded_field(const read_spec& read, const entity_model& entity) {
  const key_model& key = entity.key(read.index);
  if (key.signature.arguments.size() == read.parts.size()) {
    fail(errc::invalid_command,
         concat("the sort key of ", entity.spec.name, " has no further part to bound"));
  }
  const key_argument& next = key.signature.arguments[read.parts.size()];
  return *key.attributes[next.attribute]->parts[next.part].source;
}

bool has_bounds(const query_terms& terms) { return terms.lower || terms.upper || terms.prefix; }

read_spec with_bounds(read_spec read, const query_terms& terms) {
  if (!has_bounds(terms)) return read;
  const field_spec* bounded = nullptr;
  for (const read_spec::source& source : read.sources) {
    if (source.is_head) continue;
    const field_spec& own = bounded_field(read, *source.entity);
    if (bounded == nullptr) bounded = &own;
    if (own.kind != bounded->kind)
      fail(errc::invalid_command,
           "the entities' sort keys go on with different types, so they cannot be bounded");
  }
  if (terms.lower) read.lower = bound_from(*bounded, *terms.lower, false);
  if (terms.upper) read.upper = bound_from(*bounded, *terms.upper, true);
  if (terms.prefix && !is_text(bounded->kind))
    fail(errc::invalid_command, "only a string or binary has a prefix", bounded->name);
  // The start of an enum's name is not one of its values.
  if (terms.prefix) read.prefix = terms.prefix->read({.kind = bounded->kind});
  return read;
}

/// What a caller calls a term: "email" for "email:lower".
std::string name_in(const access_pattern& pattern, const entity_model& entity,
                    std::string_view text) {
  const pattern_term term = term_in(pattern, entity.spec, text);
  return concat(term.field, term.member.empty() ? "" : ".", term.member);
}

/// Takes a value for a pattern's `prefix` field as the prefix.
void take_prefix(const access_pattern& pattern, query_terms& terms) {
  if (!pattern.is_prefix || terms.prefix) return;
  const std::string name =
      name_in(pattern, *pattern.entities[first_ranged(pattern)], pattern.range);
  const auto given = std::ranges::find(terms.key, name, &named_argument::name);
  if (given == terms.key.end()) return;
  terms.prefix = given->given;
  terms.key.erase(given);
}

/// The values of the pattern's `by` fields, in that order.
list pattern_values(const access_pattern& pattern, query_terms terms) {
  const entity_model& first = *pattern.entities.front();
  for (named_argument& one : terms.key) {
    if (std::string known = name_in(pattern, first, one.name); !known.empty())
      one.name = std::move(known);
  }
  const item fields = fields_from(first, terms.key);
  list values;
  std::vector<std::string> wanted;
  for (const std::string_view text : pattern.by) {
    wanted.push_back(name_in(pattern, first, text));
    if (const value* given = find(fields, wanted.back())) values.push_back(*given);
  }
  if (values.size() < std::max(fields.size(), pattern.by.size()) || !terms.index.empty()) {
    fail(errc::invalid_command,
         concat("the pattern takes ", wanted.empty() ? "no field" : join(wanted),
                ", and finds its own index"));
  }
  return values;
}

/// Calls `change` with the path, the path's type and the value of each assignment.
template <class Change>
void for_each_assignment(const entity_model& entity, const assignments& given, Change change) {
  for (const std::string& assignment : given) {
    std::string_view rest = assignment;
    const path target = take_path(entity, rest);
    if (!rest.starts_with('=')) refuse_assignment(assignment);
    const resolved_path place = resolve_path(entity, target);
    within(target.to_string(), [&] {
      concealing(place.field,
                 [&] { change(target, place.type, argument(std::string(rest.substr(1)))); });
    });
  }
}

void add_copy(update_expression& changes, const entity_model& entity, std::string_view assignment) {
  std::string_view rest = assignment;
  const path target = take_path(entity, rest);
  if (!rest.starts_with('=')) refuse_assignment(assignment);
  rest.remove_prefix(1);
  const path source = take_path(entity, rest);
  if (!rest.empty())
    fail(errc::invalid_command, "--copy takes TARGET=SOURCE, both fields or paths");
  changes.set(target, source);
}

bool lacks_field_of(const entity_model& entity, const condition& test) {
  bool lacks = false;
  for_each_path(test,
                [&](const path& place) { lacks = lacks || !has_field(entity.spec, place.root()); });
  return lacks;
}

/// Whether the condition could hold if every test of a field that the entity lacks were to fail.
bool can_pass_by_own_fields(const entity_model& entity, const condition& test) {
  const auto can_pass = [&entity](const condition& part) {
    return can_pass_by_own_fields(entity, part);
  };
  if (test.type() == condition::kind::all) return std::ranges::all_of(test.children(), can_pass);
  if (test.type() == condition::kind::any) return std::ranges::any_of(test.children(), can_pass);
  return !lacks_field_of(entity, test);
}

}  // namespace

item fields_from(const entity_model& entity, const arguments& given) {
  item fields;
  for (const named_argument& one : given) {
    const field_place place = place_named(entity.spec.fields, one.name);
    const field_spec& field = place.member.empty() ? field_called(entity, place.field)
                                                   : *resolve_member(entity, place).declared;
    const std::string_view name = place.member.empty() ? field.name : one.name;
    value plain = within(
        name, [&] { return concealing(&field, [&] { return one.given.read(*field.type); }); });
    if (!fields.emplace(name, std::move(plain)).second)
      fail(errc::invalid_command, "the field is given twice", name);
  }
  return fields;
}

item_address address_from(const entity_model& entity, const arguments& key) {
  const item fields = fields_from(entity, key);
  const name_list needed = names_in(entity.key_fields, &field_model::name);
  if (!std::ranges::is_permutation(given_names(fields), needed)) {
    fail(errc::invalid_command,
         concat("the key of ", entity.spec.name, " is ",
                needed.empty() ? "constant, and takes no field" : in_prose(needed)));
  }
  list parts;
  for (const std::string_view name : needed) parts.push_back(fields.find(name)->second);
  return {&entity, std::move(parts)};
}

get_spec get_from(const entity_model& entity, const arguments& key) {
  get_spec get;
  const item fields = fields_from(entity, key);
  const auto is_given = [&fields](const field_model* field) {
    return fields.contains(field->name);
  };
  const bool by_unique =
      !std::ranges::all_of(entity.key_fields, is_given) &&
      std::ranges::any_of(entity.uniques, [&](const unique_model& unique) {
        return is_given(unique.field) && std::ranges::all_of(unique.within, is_given);
      });
  if (by_unique) {
    get.address = item_address(&entity, {});
    get.unique_fields = fields;
  } else {
    get.address = address_from(entity, key);
  }
  return get;
}

write_spec whole_write_from(write_kind kind, const entity_model& entity, std::string_view json) {
  value object = parse_plain_json(json);
  if (object.type() != value_type::map)
    fail(errc::invalid_value, "expected a JSON object with the entity's fields");
  auto whole = std::make_shared<value_record>(entity);
  conventions strict = conventions::strict();
  whole->assign(std::move(object.as_map()), strict);
  return write_of_row(kind, returning::stored, std::move(whole));
}

update_expression changes_from(const entity_model& entity, const change_arguments& changes) {
  update_expression all;
  for_each_assignment(entity, changes.set,
                      [&all](const path& target, const type_spec* type, const argument& given) {
                        all.set(target, given.read(type != nullptr ? *type : type_spec()));
                      });
  for_each_assignment(entity, changes.add, std::bind_front(add_addition, std::ref(all)));
  for (std::string_view text : changes.remove) {
    all.remove(take_path(entity, text));
    if (!text.empty()) fail(errc::invalid_command, "--remove takes a field, and no value");
  }
  for_each_assignment(entity, changes.remove_from,
                      [&all](const path& target, const type_spec* type, const argument& given) {
                        if (type == nullptr || type->kind != field_kind::set)
                          fail(errc::invalid_command, "--remove-from takes a set");
                        all.remove_from_set(target, given.read_elements(*type));
                      });
  for_each_assignment(entity, changes.prepend,
                      [&all](const path& target, const type_spec* type, const argument& given) {
                        if (type == nullptr || type->kind != field_kind::list)
                          fail(errc::invalid_command, "--prepend takes a list");
                        all.prepend(target, given.read_elements(*type));
                      });
  for (const std::string& assignment : changes.copy) add_copy(all, entity, assignment);
  if (all.empty())
    fail(errc::invalid_command, "give something to change, such as with --set, --add or --remove");
  return all;
}

void add_addition(update_expression& changes, const path& target, const type_spec* type,
                  const argument& amount) {
  if (type == nullptr || is_number(type->kind)) {
    changes.increment(target, amount.read({.kind = field_kind::decimal}));
  } else if (type->kind == field_kind::list) {
    changes.append(target, amount.read_elements(*type));
  } else if (type->kind == field_kind::set) {
    changes.add(target, amount.read_elements(*type));
  } else {
    fail(errc::invalid_command, "only a number, set or list can be added to");
  }
}

read_spec entity_query(const entity_model& entity, const query_terms& terms) {
  const item fields = fields_from(entity, terms.key);
  const std::string_view index = index_called(entity.home(), terms.index);
  if (!makes_query(entity, index, given_names(fields)))
    fail(errc::invalid_command, concat("those fields do not make a query of ", entity.spec.name,
                                       ": ", describe_queries(entity, "the index ")));
  read_spec read = read_from(entity.home(), {&entity}, index);
  const std::vector<std::string> order = query_fields(entity, index);
  for (std::size_t i = 0; i < fields.size(); ++i)
    read.parts.push_back(fields.find(order[i])->second);
  return with_bounds(std::move(read), terms);
}

std::variant<get_spec, read_spec> pattern_query(const access_pattern& pattern, query_terms terms) {
  const pattern_route route = route_for_pattern(pattern);
  take_prefix(pattern, terms);
  list values = pattern_values(pattern, terms);
  if (!route.is_get)
    return with_bounds(query_along(pattern, route, pattern.entities, std::move(values)), terms);
  if (has_bounds(terms))
    fail(errc::invalid_command, "the pattern names one item, so it takes no bounds");
  return get_along(pattern, route, pattern.entities.front(), std::move(values));
}

std::variant<get_spec, read_spec> query_from(const schema_file& schema,
                                             const query_arguments& typed) {
  name_list known = names_in(schema.patterns, &access_pattern::name);
  for (const entity_model* entity : schema.entities) known.push_back(entity->spec.name);
  if (!has(known, typed.name))
    fail(errc::invalid_command, concat("the schema has no pattern or entity '", typed.name, "'",
                                       suggestion(typed.name, known)));

  query_terms terms{arguments_in(typed.key), typed.index};
  if (typed.from) terms.lower = range_end{argument(*typed.from)};
  if (typed.to) terms.upper = range_end{argument(*typed.to)};
  if (typed.prefix) terms.prefix.emplace(*typed.prefix);
  const auto pattern = std::ranges::find(schema.patterns, typed.name, &access_pattern::name);
  if (pattern == schema.patterns.end()) return entity_query(schema.entity(typed.name), terms);
  return pattern_query(*pattern, std::move(terms));
}

read_spec scan_from(const schema_file& schema, const std::string& entity,
                    const std::string& index) {
  if (schema.entities.empty()) fail(errc::invalid_schema, "the schema has no entities");
  read_spec read = read_from(*schema.home,
                             entity.empty() ? schema.entities : std::vector{&schema.entity(entity)},
                             index_called(*schema.home, index));
  read.is_scan = true;
  return read;
}

void select_fields(read_spec& read, const std::vector<std::string>& fields) {
  std::optional<error> refusal;
  std::erase_if(read.sources, [&](const read_spec::source& source) {
    const result<void> found = attempt([&] {
      for (const std::string& name : fields) field_called(*source.entity, name);
    });
    if (!found && !refusal) refusal = found.error();
    return !found;
  });
  if (read.sources.empty()) fail(refusal.value());
  read.chosen.clear();
  for (const std::string& name : fields)
    read.chosen.emplace_back(field_called(*read.sources.front().entity, name).name);
  read.count_only = read.keys_only = false;
}

void add_where(read_spec& read, std::string_view expression) {
  const auto parse = [expression](const entity_model& entity) {
    return parse_condition(entity, expression);
  };
  add_filters(read, parse);
}

void add_filters(read_spec& read, function_ref<condition(const entity_model&)> test_for) {
  std::optional<error> refusal;
  std::vector<const entity_model*> left_out;
  condition test;
  std::erase_if(read.sources, [&](read_spec::source& source) {
    if (source.is_head) return false;
    const auto filter = attempt([&] { return test_for(*source.entity); });
    if (filter) {
      test = *filter;
      source.filter = source.filter && test;
    } else {
      if (!refusal) refusal = filter.error();
      left_out.push_back(source.entity);
    }
    return !filter;
  });
  if (std::ranges::all_of(read.sources, &read_spec::source::is_head)) fail(refusal.value());
  for (const entity_model* entity : left_out) {
    if (!lacks_field_of(*entity, test) || !can_pass_by_own_fields(*entity, test)) continue;
    fail(errc::invalid_command, concat(entity->spec.name,
                                       " lacks a field of the condition, but its items could pass "
                                       "another alternative; read each entity by itself"));
  }
}

}  // namespace monotable::toolkit::data
