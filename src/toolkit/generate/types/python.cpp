#include "toolkit/generate/types/python.hpp"

#include <algorithm>
#include <map>

#include "toolkit/generate/types/call_shapes.hpp"
#include "toolkit/schema/file/structure_list.hpp"
#include "toolkit/support/text/cpp_text.hpp"
#include "toolkit/support/text/field_input.hpp"

namespace monotable::toolkit::generate {
namespace {

constexpr std::string_view python_preamble =
    R"("""Made by `monotable generate python`. Use it as `db: Database = monotable.open(...)`."""

# ruff: noqa
from __future__ import annotations

from collections.abc import AsyncIterator, Coroutine, Iterator, Set
from datetime import datetime
from decimal import Decimal
from typing import Any, Literal, Never, NotRequired, TypeAlias, TypedDict

import monotable
)";

bool is_python_attribute(std::string_view name) {
  constexpr std::string_view keywords =
      " False None True and as assert async await break class continue def del elif else except "
      "finally for from global if import in is lambda nonlocal not or pass raise return try while "
      "with yield ";
  return is_identifier(name) && !name.starts_with("__") &&
         !keywords.contains(concat(" ", name, " "));
}

std::string literal_type(const name_list& choices, std::string_view none) {
  std::vector<std::string> quoted;
  for (const std::string_view choice : choices) quoted.push_back(json_string(choice));
  return choices.empty() ? std::string(none) : concat("Literal[", join(quoted), "]");
}

/// How calls give their results.
struct call_style {
  std::string_view prefix;
  bool is_awaited;

  [[nodiscard]] std::string result(std::string_view type) const {
    return is_awaited ? concat("Coroutine[Any, Any, ", type, "]") : std::string(type);
  }
};

class python_module {
 public:
  explicit python_module(const schema_file& schema)
      : schema_(schema), structures_(structures_of(schema.specs())) {
    for (const char* taken : {"AsyncIterator", "Coroutine", "Iterator", "Set", "Decimal", "Any",
                              "Literal", "Never", "NotRequired", "TypeAlias", "TypedDict", "None",
                              "True", "False", "Database", "AsyncDatabase"})
      scope_.as_is(taken);
    for (const entity_model* entity : schema.entities)
      types_[entity].item = scope_.as_type(entity->spec.name);
    for (const type_spec* structure : structures_)
      structure_names_.push_back(scope_.as_type(structure->name));
    for (std::size_t i = 0; i < structures_.size(); ++i)
      declare(structure_names_[i], members_read(read_shape(structures_[i]->members)));
    for (const entity_model* entity : schema.entities) declare_entity(*entity);
    for (const access_pattern& pattern : schema.patterns)
      patterns_.push_back(declare_pattern(pattern));
  }

  [[nodiscard]] std::string text() const {
    std::string all = concat(python_preamble, "\n", declarations_);
    for (const call_style style : {call_style{"", false}, call_style{"Async", true}})
      all += entities_class(style) + patterns_class(style);
    return concat(all, commands_class(), R"(

Database = monotable.Database[_Entities, _Patterns, _Commands]
AsyncDatabase = monotable.AsyncDatabase[_AsyncEntities, _AsyncPatterns, _Commands]
)");
  }

 private:
  struct dict_member {
    std::string name, type;
    bool is_required;
  };
  using dict_members = std::vector<dict_member>;

  /// The type parameters of a read.
  struct read_types {
    std::string item, key, where, bound, changes;
    std::string_view gives = "page";
  };

  struct entity_types {
    std::string item, input, key, lookup, where;
    /// What `set` and `add` take, and the names of the fields.
    std::string changes;
    read_types query;
  };

  std::string variant_type(const type_spec& type) {
    std::vector<std::string> alternatives;
    for (const field_spec& alternative : type.members) {
      const std::string content = type_read(*alternative.type);
      std::string& name = alternative_names_[{alternative.name, content}];
      if (name.empty())
        name = declare_new(concat("as ", alternative.name),
                           {{std::string(alternative.name), content, true}});
      alternatives.push_back(name);
    }
    return union_of(alternatives, "Never");
  }

  std::string element_type(const type_spec& container) {
    return concat(type_read(*container.element), container.element->optional ? " | None" : "");
  }

  /// Without the None of an optional.
  std::string type_read(const type_spec& type) {
    switch (type.kind) {
      case field_kind::string:
        return literal_type({type.allowed_strings().begin(), type.allowed_strings().end()}, "str");
      case field_kind::integer: return "int";
      case field_kind::floating: return "float";
      case field_kind::decimal: return "Decimal";
      case field_kind::timestamp: return type.time_precision == format::nanos ? "str" : "datetime";
      case field_kind::boolean: return "bool";
      case field_kind::binary: return "bytes";
      case field_kind::null: return "None";
      case field_kind::list: return concat("list[", element_type(type), "]");
      case field_kind::set: return concat("set[", element_type(type), "]");
      case field_kind::map: return concat("dict[str, ", element_type(type), "]");
      case field_kind::structure:
        return type.is_variant ? variant_type(type)
                               : structure_names_[position_of(structures_, type)];
      case field_kind::any:
      case field_kind::unsupported: break;
    }
    return "Any";
  }

  std::string type_written(const type_spec& type) {
    if (type.kind == field_kind::decimal) return "Decimal | int";
    if (type.kind == field_kind::timestamp) return "datetime | str";
    if (type.kind == field_kind::set)
      return concat("Set[", element_type(type), "] | list[", element_type(type), "]");
    return type_read(type);
  }

  /// `spell` gets each member, and the type of its values.
  template <class Spell>
  dict_members members_written(const object_shape& shape, const Spell& spell) {
    dict_members members;
    for (const object_member& member : shape)
      members.push_back(
          {member.name, spell(member, type_written(*member.type)), member.is_required});
    return members;
  }

  dict_members members_read(const object_shape& shape) {
    dict_members members;
    for (const object_member& member : shape)
      members.push_back({member.name, type_read(*member.type), member.is_required});
    return members;
  }

  /// The types are in quotes, so that they can name what comes later.
  void declare(std::string_view name, const dict_members& members) {
    declarations_ += concat(name, " = TypedDict(\"", name, "\", {\n");
    for (const dict_member& member : members)
      declarations_ += concat(
          "    ", json_string(member.name), ": ",
          json_string(member.is_required ? member.type : concat("NotRequired[", member.type, "]")),
          ",\n");
    declarations_ += "})\n";
  }

  std::string declare_new(std::string_view words, const dict_members& members) {
    std::string name = scope_.as_type(words);
    declare(name, members);
    return name;
  }

  std::string declare_keys(std::string_view words, const std::vector<object_shape>& shapes) {
    const auto as_it_is = [](const object_member& /*member*/, const std::string& type) {
      return type;
    };
    std::vector<std::string> names;
    names.reserve(shapes.size());
    for (const object_shape& shape : shapes)
      names.push_back(declare_new(words, members_written(shape, as_it_is)));
    return union_of(names, "Never");
  }

  /// A key that needs no field can be left out.
  std::string declare_query_key(std::string_view words, const query_shapes& queries) {
    const std::string type = declare_keys(words, queries.keys);
    const auto can_be_empty = [](const object_shape& key) {
      return std::ranges::none_of(key, &object_member::is_required);
    };
    return std::ranges::any_of(queries.keys, can_be_empty) ? concat("*tuple[", type, ", ...]")
                                                           : type;
  }

  std::string bound_type(const query_shapes& queries) {
    std::vector<std::string> bounds;
    bounds.reserve(queries.bounds.size());
    for (const type_spec* type : queries.bounds) bounds.push_back(type_written(*type));
    return union_of(bounds, "Never");
  }

  std::string declare_changes(const entity_model& entity) {
    const auto assigned = [](const object_member& member, const std::string& type) {
      return concat(type, " | monotable.Computed[", type, "]",
                    member.type->optional ? " | None" : "");
    };
    const auto added = [](const object_member& member, const std::string& type) {
      const field_kind kind = member.type->kind;
      const bool can_grow = is_number(kind) || kind == field_kind::list ||
                            kind == field_kind::set || kind == field_kind::any;
      return can_grow ? concat(type, " | monotable.Place") : std::string("monotable.Place");
    };
    const object_shape changeable = changeable_shape(entity);
    const std::string set =
        declare_new(concat(entity.spec.name, " set"), members_written(changeable, assigned));
    const std::string add =
        declare_new(concat(entity.spec.name, " add"), members_written(changeable, added));
    const std::string fields = scope_.as_type(concat(entity.spec.name, " field"));
    declarations_ += concat(fields, " = ", literal_type(field_names(entity), "Never"), "\n");
    return concat(set, ", ", add, ", ", fields);
  }

  void declare_entity(const entity_model& entity) {
    const auto or_none = [](const object_member& member, const std::string& type) {
      return concat(type, member.type->optional ? " | None" : "");
    };
    const auto tested = [](const object_member& /*member*/, const std::string& type) {
      return concat(type, " | None | monotable.Test[", type, " | None]");
    };
    const std::string_view name = entity.spec.name;
    entity_types& types = types_.at(&entity);
    declarations_ += "\n";
    declare(types.item, members_read(read_shape(entity.spec.fields)));
    object_shape written = written_shape(entity);
    types.input = concat(declare_new(concat(name, " input"), members_written(written, or_none)),
                         " | ", types.item);
    for (object_member& member : written) member.is_required = false;
    types.where = declare_new(concat(name, " where"), members_written(written, tested));
    types.key = concat(declare_keys(concat(name, " key"), {key_shape(entity)}), " | ", types.item);
    types.lookup = entity.uniques.empty()
                       ? types.key
                       : concat(types.key, " | ",
                                declare_keys(concat(name, " lookup"), unique_shapes(entity)));
    types.changes = declare_changes(entity);
    const query_shapes queries = shapes_of_queries(entity);
    types.query = {types.item, declare_query_key(concat(name, " query"), queries), types.where,
                   bound_type(queries), types.changes};
  }

  read_types declare_pattern(const access_pattern& pattern) {
    std::vector<std::string> items;
    std::vector<std::string> tests;
    declarations_ += "\n";
    for (const entity_model* entity : pattern.entities) {
      dict_members members = members_read(selected_shape(pattern, *entity));
      if (pattern.entities.size() > 1)
        members.push_back({std::string(type_column), literal_type({entity->spec.name}, ""), true});
      const bool is_whole = pattern.entities.size() == 1 && pattern.select.empty();
      items.push_back(is_whole
                          ? types_.at(entity).item
                          : declare_new(concat(pattern.name, " ", entity->spec.name), members));
      tests.push_back(types_.at(entity).where);
    }
    const query_shapes queries = shapes_of_queries(pattern);
    return {union_of(items, "Never"),
            declare_query_key(concat(pattern.name, " key"), queries),
            union_of(tests, "Never"),
            bound_type(queries),
            types_.at(pattern.entities[first_ranged(pattern)]).changes,
            result_word(pattern)};
  }

  static std::string read_type(const read_types& read, call_style style) {
    std::string result = concat("monotable.Page[", read.item, "]");
    if (read.gives == "item") result = concat(read.item, " | None");
    if (read.gives == "count") result = "int";
    return concat("monotable.Read[", read.where, ", ", read.bound, ", ", read.changes, ", ",
                  style.result(result), ", ", style.prefix, "Iterator[", read.item, "], ",
                  style.result("int"), ", ", read.key, "]");
  }

  static std::string arguments_of(const entity_types& types) {
    return concat(types.input, ", ", types.key, ", ", types.lookup, ", ", types.where, ", ",
                  types.changes);
  }

  /// Within a class, an attribute would hide the type of the same name, so its own type is an
  /// alias.
  struct attribute_class {
    std::string name;
    std::string aliases{}, attributes{};

    /// A name that Python does not allow is reached by subscript, with no types.
    void add(std::string_view attribute, std::string_view type) {
      if (!is_python_attribute(attribute)) return;
      aliases += concat("_", name, "_", attribute, ": TypeAlias = ", json_string(type), "\n");
      attributes += concat("    ", attribute, ": _", name, "_", attribute, "\n");
    }

    [[nodiscard]] std::string text() const {
      return concat("\n\n", aliases, "\n\nclass _", name, "(monotable.Names):\n",
                    attributes.empty() ? "    pass\n" : attributes);
    }
  };

  [[nodiscard]] std::string entities_class(call_style style) const {
    attribute_class made{concat(style.prefix, "Entities")};
    for (const entity_model* entity : schema_.entities) {
      const entity_types& types = types_.at(entity);
      read_types scan = types.query;
      scan.key = "*tuple[()]";
      scan.bound = "Never";
      const std::string results =
          join({style.result(types.item), style.result(concat(types.item, " | None")), types.item,
                style.result(concat("list[", types.item, " | None]")), style.result("int"),
                read_type(types.query, style), read_type(scan, style)});
      made.add(entity->spec.name,
               concat("monotable.Entity[", arguments_of(types), ", ", results, "]"));
    }
    return made.text();
  }

  [[nodiscard]] std::string patterns_class(call_style style) const {
    attribute_class made{concat(style.prefix, "Patterns")};
    for (std::size_t i = 0; i < patterns_.size(); ++i)
      made.add(schema_.patterns[i].name, read_type(patterns_[i], style));
    return made.text();
  }

  [[nodiscard]] std::string commands_class() const {
    attribute_class made{"Commands"};
    for (const entity_model* entity : schema_.entities)
      made.add(entity->spec.name, concat("monotable.ItemMethods[", arguments_of(types_.at(entity)),
                                         ", monotable.Command, monotable.Command]"));
    return made.text();
  }

  const schema_file& schema_;
  std::vector<const type_spec*> structures_;
  cpp_scope scope_;
  std::vector<std::string> structure_names_;
  /// By the tag and the type that it holds.
  std::map<std::pair<std::string_view, std::string>, std::string> alternative_names_;
  std::map<const entity_model*, entity_types> types_;
  std::vector<read_types> patterns_;
  std::string declarations_;
};

}  // namespace

std::string generate_python(const schema_file& schema) { return python_module(schema).text(); }

}  // namespace monotable::toolkit::generate
