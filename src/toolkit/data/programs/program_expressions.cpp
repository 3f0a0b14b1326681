#include "toolkit/data/programs/program_expressions.hpp"

#include <charconv>
#include <map>
#include <ranges>

#include "schema/encryption.hpp"
#include "schema/field_expressions.hpp"
#include "toolkit/data/commands/item_commands.hpp"
#include "toolkit/support/text/field_input.hpp"

namespace monotable::toolkit::data {
namespace {

using test_kind = condition::kind;

constexpr type_spec any_decimal{.kind = field_kind::decimal};

/// A field, or a place within one.
struct typed_place {
  path place;
  const field_model* field;
  /// Null within a dynamic value.
  const type_spec* type;
};

class place_finder {
 public:
  explicit place_finder(const entity_model& entity) : entity_(entity) {}

  /// With no `parent`, the name is a field's. Within a list, it is a position.
  [[nodiscard]] typed_place within(const typed_place* parent, std::string_view name) const {
    if (parent == nullptr) return at(path(exact_field(entity_, name).name));
    if (parent->type == nullptr || parent->type->kind != field_kind::list)
      return at(parent->place[name]);
    std::size_t position = 0;
    const auto [end, status] = std::from_chars(name.data(), name.data() + name.size(), position);
    if (status != std::errc() || end != name.data() + name.size())
      fail(errc::invalid_command, "the elements of a list go by their positions",
           parent->place.to_string());
    return at(parent->place[position]);
  }

  /// `steps` are names and positions, from a field down.
  [[nodiscard]] typed_place along(std::span<const value> steps) const {
    if (steps.empty()) fail(errc::invalid_command, "a path cannot be empty");
    path place(exact_field(entity_, steps.front().as_string()).name);
    for (const value& step : steps.subspan(1)) {
      const std::int64_t position =
          step.type() == value_type::number ? step.as_number().to_int64().value_or(-1) : -1;
      place = position >= 0 ? place[static_cast<std::size_t>(position)] : place[step.as_string()];
    }
    return at(std::move(place));
  }

 private:
  [[nodiscard]] typed_place at(path place) const {
    const resolved_path found = resolve_path(entity_, place);
    return {std::move(place), found.field, found.type};
  }

  const entity_model& entity_;
};

template <class Work>
decltype(auto) blaming(const typed_place& at, const Work& work) {
  try {
    return work();
  } catch (const exception& failure) {
    fail_within(at.place.to_string(), concealed(*at.field, failure));
  }
}

/// A value of the type, another field, or a sum of those.
operand operand_from(const place_finder& places, const typed_place& at, const type_spec* type,
                     const value& json) {
  const std::optional<tag> given = tag_in(json);
  const std::string_view name = given ? given->name : "";
  const auto term = [&](std::size_t position, const type_spec* wanted) {
    return operand_from(places, at, wanted, given.value().term(position));
  };
  if (name == "field") return places.along(given.value().terms).place;
  if (name == "plus") return sum(term(0, &any_decimal), term(1, &any_decimal));
  if (name == "minus") return difference(term(0, &any_decimal), term(1, &any_decimal));
  return blaming(at, [&] {
    return plain_from_json(type != nullptr ? *type : type_spec(), json, program_json());
  });
}

class condition_reader {
 public:
  explicit condition_reader(const entity_model& entity) : places_(entity) {}

  /// With no `at`, the test is of the whole item.
  [[nodiscard]] condition read(const typed_place* at, const value& json) const {
    const std::optional<tag> given = tag_in(json);
    if (given && given->name == "not") return !read(at, given->term(0));
    if (given && (given->name == "all_of" || given->name == "any_of")) return joined(at, *given);
    if (at == nullptr) return of_members(at, json);
    if (given && given->name == "inside") return of_members(at, given->term(0));
    if (given && given->name == "size")
      return comparison(*at, size(at->place), &any_decimal, given->term(0));
    if (given && given->name == "exists") return exists(at->place);
    if (given && (given->name == "begins_with" || given->name == "contains"))
      return search(*at, *given);
    if (json.is_null()) return not_exists(at->place);
    const bool is_numeric =
        at->type != nullptr && is_number(at->type->kind) && at->type->kind != field_kind::floating;
    return comparison(*at, at->place, is_numeric ? &any_decimal : at->type, json);
  }

 private:
  [[nodiscard]] condition of_members(const typed_place* parent, const value& json) const {
    condition all;
    for (const auto& [name, test] : members_in(json, "a condition")) {
      const typed_place member = places_.within(parent, name);
      all = all && read(&member, test);
    }
    return all;
  }

  /// `||` would pass over an empty condition, which holds.
  [[nodiscard]] condition joined(const typed_place* at, const tag& given) const {
    const bool needs_all = given.name == "all_of";
    condition whole;
    bool has_empty = false;
    for (const value& term : given.terms) {
      const condition one = read(at, term);
      has_empty = has_empty || one.empty();
      whole = needs_all ? whole && one : whole || one;
    }
    if (needs_all) return whole;
    if (given.terms.empty()) return !condition();
    return has_empty ? condition() : whole;
  }

  [[nodiscard]] condition search(const typed_place& at, const tag& given) const {
    const field_kind held = at.type != nullptr ? at.type->kind : field_kind::any;
    const bool has_elements =
        given.name == "contains" && (held == field_kind::set || held == field_kind::list);
    if (!has_elements && !is_text(held) && held != field_kind::any)
      fail(errc::invalid_command, "this field cannot be searched in that way",
           at.place.to_string());
    // A part of an enum's name is not one of its values.
    const type_spec part{.kind = held};
    const operand wanted =
        operand_from(places_, at, has_elements ? at.type->element : &part, given.term(0));
    return given.name == "contains" ? contains(at.place, wanted) : begins_with(at.place, wanted);
  }

  [[nodiscard]] condition comparison(const typed_place& at, const operand& subject,
                                     const type_spec* type, const value& json) const {
    static const std::map<std::string_view, test_kind> operators{{"ne", test_kind::not_equal},
                                                                 {"lt", test_kind::less},
                                                                 {"le", test_kind::less_equal},
                                                                 {"gt", test_kind::greater},
                                                                 {"ge", test_kind::greater_equal}};
    const auto other = [&](const value& term) {
      if (term.is_null())
        fail(errc::invalid_command, "an empty field is not stored, so test it with exists()",
             at.place.to_string());
      return operand_from(places_, at, type, term);
    };
    const std::optional<tag> given = tag_in(json);
    if (!given) return subject == other(json);
    if (given->name == "between")
      return between(subject, other(given->term(0)), other(given->term(1)));
    if (given->name == "one_of")
      return in(subject,
                given->terms | std::views::transform(other) | std::ranges::to<std::vector>());
    const auto known = operators.find(given->name);
    if (known == operators.end()) return subject == other(json);
    return condition::comparing(known->second, subject, other(given->term(0)));
  }

  place_finder places_;
};

using change_maker = function_ref<void(const typed_place&, const value&)>;

void for_each_change(const place_finder& places, const typed_place* parent, const value& json,
                     change_maker make) {
  for (const auto& [name, content] : members_in(json, "a change")) {
    const typed_place target = places.within(parent, name);
    if (const std::optional<tag> given = tag_in(content); given && given->name == "inside") {
      for_each_change(places, &target, given->term(0), make);
    } else {
      make(target, content);
    }
  }
}

}  // namespace

const item& members_in(const value& json, std::string_view what) {
  if (json.type() != value_type::map || tag_in(json))
    fail(errc::invalid_command,
         concat(what, " must be a plain object or dict, with fields by name"));
  return json.as_map();
}

const field_model& exact_field(const entity_model& entity, std::string_view name) {
  const auto found = std::ranges::find(entity.fields, name, &field_model::name);
  if (found == entity.fields.end() || found->storage == field_storage::hidden)
    fail(errc::invalid_value,
         concat(entity.spec.name, " has no such field", suggestion(name, field_names(entity))),
         name);
  return *found;
}

condition condition_from(const entity_model& entity, const value& json) {
  return condition_reader(entity).read(nullptr, json);
}

update_expression take_changes(const entity_model& entity, named_options& options) {
  const place_finder places(entity);
  update_expression changes;
  const auto for_each = [&](std::string_view option, change_maker make) {
    if (const std::optional<value> given = options.take(option))
      for_each_change(places, nullptr, *given, make);
  };
  const auto whole = [&places](const typed_place& at, const value& json) {
    return operand_from(places, at, at.type, json);
  };
  for_each("set", [&](const typed_place& at, const value& json) {
    const std::optional<tag> given = tag_in(json);
    if (given && given->name == "if_absent") {
      changes.set_if_absent(at.place, whole(at, given->term(0)));
    } else {
      changes.set(at.place, whole(at, json));
    }
  });
  for_each("add", [&](const typed_place& at, const value& json) {
    blaming(at, [&] { add_addition(changes, at.place, at.type, argument(json, program_json())); });
  });
  for_each("prepend", [&](const typed_place& at, const value& json) {
    changes.prepend(at.place, whole(at, json));
  });
  for_each("discard", [&](const typed_place& at, const value& json) {
    changes.remove_from_set(at.place, whole(at, json));
  });
  const value removed = options.take("remove").value_or(list());
  if (removed.type() != value_type::list)
    fail(errc::invalid_command, "`remove` takes a list of fields");
  for (const value& one : removed.as_list())
    changes.remove(
        places.along(one.type() == value_type::list ? std::span(one.as_list()) : std::span(&one, 1))
            .place);
  return changes;
}

}  // namespace monotable::toolkit::data
