#include "toolkit/data/commands/item_commands.hpp"

#include <algorithm>
#include <functional>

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

value argument_value(const type_spec* type, std::string_view text) {
  conventions strict = conventions::strict();
  return from_text(type != nullptr ? *type : type_spec(), text, strict);
}

[[noreturn]] void refuse_assignment(std::string_view text) {
  fail(errc::invalid_command, concat("expected field=value, but found '", text, "'"));
}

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

part_bound bound_from(const field_spec& field, std::string_view text, bool is_upper) {
  return within_field(field, [&]() -> part_bound {
    const value limit = argument_value(field.type, text);
    // A date alone means the whole of that day.
    if (!is_upper || field.kind != field_kind::timestamp || text.contains(':')) return {limit};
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
         concat("the sort key of ", entity.spec.name,
                " has no further part for --from, --to and --begins-with to bound"));
  }
  const key_argument& next = key.signature.arguments[read.parts.size()];
  return *key.attributes[next.attribute]->parts[next.part].source;
}

read_spec with_bounds(read_spec read, const query_arguments& arguments) {
  if (!arguments.from && !arguments.to && !arguments.prefix) return read;
  const field_spec* bounded = nullptr;
  for (const read_spec::source& source : read.sources) {
    if (source.is_head) continue;
    const field_spec& own = bounded_field(read, *source.entity);
    if (bounded == nullptr) bounded = &own;
    if (own.kind != bounded->kind)
      fail(errc::invalid_command,
           "the entities' sort keys go on with different types, so they cannot be bounded");
  }
  if (arguments.from) read.lower = bound_from(*bounded, *arguments.from, false);
  if (arguments.to) read.upper = bound_from(*bounded, *arguments.to, true);
  if (arguments.prefix && !is_text(bounded->kind))
    fail(errc::invalid_command, "--begins-with needs a string or binary", bounded->name);
  // The start of an enum's name is not one of its values.
  const type_spec any_text{.kind = bounded->kind};
  if (arguments.prefix) read.prefix = argument_value(&any_text, *arguments.prefix);
  return read;
}

read_spec entity_query(const entity_model& entity, const query_arguments& arguments) {
  const item fields = fields_from(entity, arguments.key);
  const std::string_view index = index_called(entity.home(), arguments.index);
  if (!makes_query(entity, index, given_names(fields)))
    fail(errc::invalid_command, concat("those fields do not make a query of ", entity.spec.name,
                                       ": ", describe_queries(entity, "--index ")));
  read_spec read = read_from(entity.home(), {&entity}, index);
  const std::vector<std::string> order = query_fields(entity, index);
  for (std::size_t i = 0; i < fields.size(); ++i)
    read.parts.push_back(fields.find(order[i])->second);
  return read;
}

/// What a caller calls a term: "email" for "email:lower".
std::string name_in(const access_pattern& pattern, const entity_model& entity,
                    std::string_view text) {
  const pattern_term term = term_in(pattern, entity.spec, text);
  return concat(term.field, term.member.empty() ? "" : ".", term.member);
}

/// Takes `field=start` for a pattern's prefix as --begins-with.
query_arguments with_prefix_taken(const access_pattern& pattern, query_arguments arguments) {
  if (!pattern.is_prefix || arguments.prefix) return arguments;
  const std::string lead =
      name_in(pattern, *pattern.entities[first_ranged(pattern)], pattern.range) + "=";
  const auto given = std::ranges::find_if(
      arguments.key, [&lead](const std::string& one) { return one.starts_with(lead); });
  if (given == arguments.key.end()) return arguments;
  arguments.prefix = given->substr(lead.size());
  arguments.key.erase(given);
  return arguments;
}

/// The values of the pattern's `by` fields, in that order.
list pattern_values(const access_pattern& pattern, const query_arguments& arguments) {
  const entity_model& first = *pattern.entities.front();
  assignments own;
  for (const std::string& assignment : arguments.key) {
    const std::string name = assignment.substr(0, assignment.find('='));
    const std::string known = name_in(pattern, first, name);
    own.push_back(known.empty() ? assignment : concat(known, assignment.substr(name.size())));
  }
  const item fields = fields_from(first, own);
  list values;
  std::vector<std::string> wanted;
  for (const std::string_view text : pattern.by) {
    wanted.push_back(name_in(pattern, first, text));
    if (const value* given = find(fields, wanted.back())) values.push_back(*given);
  }
  if (values.size() < std::max(fields.size(), pattern.by.size()) || !arguments.index.empty()) {
    fail(errc::invalid_command,
         concat("the pattern takes ", wanted.empty() ? "no field" : join(wanted),
                ", and finds its own index"));
  }
  return values;
}

/// Calls `change` with the path, the path's type and the value's text of each assignment.
template <class Change>
void for_each_assignment(const entity_model& entity, const assignments& given, Change change) {
  for (const std::string& assignment : given) {
    std::string_view rest = assignment;
    const path target = take_path(entity, rest);
    if (!rest.starts_with('=')) refuse_assignment(assignment);
    const resolved_path place = resolve_path(entity, target);
    within(target.to_string(),
           [&] { concealing(place.field, [&] { change(target, place.type, rest.substr(1)); }); });
  }
}

void add_addition(update_expression& changes, const path& target, const type_spec* type,
                  std::string_view text) {
  static constexpr type_spec any_number{.kind = field_kind::decimal};
  if (type == nullptr || is_number(type->kind)) {
    changes.increment(target, argument_value(&any_number, text));
    return;
  }
  if (type->kind != field_kind::set && type->kind != field_kind::list)
    fail(errc::invalid_command, "--add needs a number, set or list");
  value added = text.starts_with('[') ? argument_value(type, text)
                                      : value(list{argument_value(type->element, text)});
  if (type->kind == field_kind::list) {
    changes.append(target, added);
  } else {
    changes.add(target, added.type() == value_type::list
                            ? make_set(empty_container(*type).type(), added.as_list())
                            : added);
  }
}

}  // namespace

item fields_from(const entity_model& entity, const assignments& given) {
  item fields;
  for (const std::string_view assignment : given) {
    const std::size_t equals = assignment.find('=');
    if (equals == std::string_view::npos) refuse_assignment(assignment);
    const field_place place = place_named(entity.spec.fields, assignment.substr(0, equals));
    const field_spec& field = place.member.empty() ? field_called(entity, place.field)
                                                   : *resolve_member(entity, place).declared;
    const std::string_view name = place.member.empty() ? field.name : assignment.substr(0, equals);
    value plain = within(name, [&] {
      return concealing(&field,
                        [&] { return argument_value(field.type, assignment.substr(equals + 1)); });
    });
    if (!fields.emplace(name, std::move(plain)).second)
      fail(errc::invalid_command, "the field is given twice", name);
  }
  return fields;
}

item_address address_from(const entity_model& entity, const assignments& key) {
  const item fields = fields_from(entity, key);
  const name_list needed = names_in(entity.key_fields, &field_model::name);
  if (!std::ranges::is_permutation(given_names(fields), needed)) {
    fail(errc::invalid_command,
         concat("the key of ", entity.spec.name, " is ",
                needed.empty() ? "constant, and takes no field" : join(needed, "=... ") + "=..."));
  }
  list parts;
  for (const std::string_view name : needed) parts.push_back(fields.find(name)->second);
  return {&entity, std::move(parts)};
}

get_spec get_from(const entity_model& entity, const assignments& key) {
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
                      [&all](const path& target, const type_spec* type, std::string_view text) {
                        all.set(target, argument_value(type, text));
                      });
  for_each_assignment(entity, changes.add, std::bind_front(add_addition, std::ref(all)));
  for (std::string_view text : changes.remove) {
    all.remove(take_path(entity, text));
    if (!text.empty()) fail(errc::invalid_command, "--remove takes a field, and no value");
  }
  if (all.empty())
    fail(errc::invalid_command, "give something to change, with --set, --add or --remove");
  return all;
}

std::variant<get_spec, read_spec> query_from(const schema_file& schema,
                                             const query_arguments& arguments) {
  const auto pattern = std::ranges::find(schema.patterns, arguments.name, &access_pattern::name);
  name_list known = names_in(schema.patterns, &access_pattern::name);
  for (const entity_model* entity : schema.entities) known.push_back(entity->spec.name);
  if (!has(known, arguments.name))
    fail(errc::invalid_command, concat("the schema has no pattern or entity '", arguments.name, "'",
                                       suggestion(arguments.name, known)));

  if (pattern == schema.patterns.end())
    return with_bounds(entity_query(schema.entity(arguments.name), arguments), arguments);
  const pattern_route route = route_for_pattern(*pattern);
  const query_arguments own = with_prefix_taken(*pattern, arguments);
  list values = pattern_values(*pattern, own);
  if (!route.is_get)
    return with_bounds(query_along(*pattern, route, pattern->entities, std::move(values)), own);
  if (own.from || own.to || own.prefix)
    fail(errc::invalid_command,
         "the pattern names one item, so it takes no --from, --to or --begins-with");
  return get_along(*pattern, route, pattern->entities.front(), std::move(values));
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
  std::optional<error> refusal;
  std::erase_if(read.sources, [&](read_spec::source& source) {
    if (source.is_head) return false;
    const auto filter = attempt([&] { return parse_condition(*source.entity, expression); });
    if (filter) source.filter = source.filter && *filter;
    if (!filter && !refusal) refusal = filter.error();
    return !filter;
  });
  if (std::ranges::all_of(read.sources, &read_spec::source::is_head)) fail(refusal.value());
}

}  // namespace monotable::toolkit::data
