#include "toolkit/generate/cpp/cpp_header.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "request/pattern_commands.hpp"
#include "toolkit/generate/cpp/struct_declarations.hpp"
#include "toolkit/schema/file/field_options.hpp"
#include "toolkit/schema/file/structure_list.hpp"
#include "toolkit/schema/file/vocabulary.hpp"
#include "toolkit/support/text/cpp_text.hpp"

namespace monotable::toolkit::generate {
namespace {

using strings = std::vector<std::string>;

std::string attribute_text(const key_attribute& attribute) {
  std::string name = cpp_string(attribute.name);
  if (attribute.type == key_type::string) return name;
  return fmt::format("monotable::{}_key({})", word_for(attribute.type), name);
}

std::string key_arguments(const key_schema& key, bool local) {
  const auto [partition, sort] = declared_sides(key, local);
  if (key.is_multi_attribute())
    return concat(cpp_list(partition, attribute_text), ", ", cpp_list(sort, attribute_text));
  if (partition.empty()) return attribute_text(sort.front());
  return concat(attribute_text(partition.front()),
                sort.empty() ? "" : ", " + attribute_text(sort.front()));
}

std::string plural_suffix(std::string_view name) {
  const std::string lower = to_lower(name);
  return lower.ends_with('s') || lower.ends_with('x') || lower.ends_with("ch") ||
                 lower.ends_with("sh")
             ? "es"
             : "s";
}

cpp_scope namespace_scope() {
  cpp_scope scope;
  scope.as_is("table");
  scope.as_is("schema");
  return scope;
}

class header_writer {
 public:
  header_writer(const schema_file& schema, std::string_view cpp_namespace, bool has_strong_ids)
      : home_(*schema.home),
        patterns_(schema.patterns),
        entities_(schema.specs()),
        namespace_(cpp_namespace.empty() ? cpp_scope().as_variable(home_.name(), "_table")
                                         : cpp_namespace),
        scope_(namespace_scope()),
        structs_(schema, scope_, has_strong_ids) {}

  std::string write() {
    const struct_declarations types = declare_structs(structs_, scope_, namespace_);
    write_table();
    strings declarations{"table"};
    for (const entity_spec& entity : entities_)
      declarations.push_back(write_entity(entity, structs_.struct_of(entity.name)));
    const strings variables(declarations.begin() + 1, declarations.end());
    for (const access_pattern& pattern : patterns_)
      declarations.push_back(write_pattern(pattern, variables));
    return fmt::format(
        "// Made by `monotable generate cpp`. Change the schema file, not this.\n\n#pragma once\n\n"
        "#include <monotable/monotable.hpp>\n{1}\nnamespace {0} {{\n\n{2}{3}"
        "inline constexpr auto schema = monotable::schema(\n    {4});\n\n}}  // namespace {0}\n",
        namespace_, types.includes, types.text, out_, join(declarations, ",\n    "));
  }

 private:
  /// The tenant's name in C++, which must be one for all entities.
  [[nodiscard]] std::string tenant_member() const {
    std::string name = cpp_scope().as_is(home_.tenant_field());
    for (const entity_spec& entity : entities_) {
      require(has_field(entity, home_.tenant_field())
                  ? member_for(structs_.struct_of(entity.name), home_.tenant_field()) == name
                  : !has(structs_.struct_of(entity.name).members, name),
              entity.name, "in C++, another name of this entity clashes with the tenant's");
    }
    return name;
  }

  void write_table() {
    std::string calls;
    for (const secondary_index& index : home_.indexes()) {
      const std::string name = scope_.as_variable(index.name());
      index_names_[index.name()] = name;
      std::string projected = index.projected() == projection::keys ? ".keys_only()" : "";
      if (index.projected() == projection::include)
        projected = concat(".include(", cpp_list(index.included(), cpp_string), ")");
      out_ += fmt::format("inline constexpr auto {} = monotable::{}_index({}, {}){};\n", name,
                          index.is_local() ? "local" : "global", cpp_string(index.name()),
                          key_arguments(index.key(), index.is_local()), projected);
      calls += concat("\n    .index(", name, ")");
    }
    const std::string_view marker = home_.marker_attribute();
    if (marker != "_type")
      calls += marker.empty() ? "\n    .no_type_marker()"
                              : concat("\n    .type_marker(", cpp_string(marker), ")");
    if (!home_.expiry_attribute().empty())
      calls += concat("\n    .time_to_live(", cpp_string(home_.expiry_attribute()), ")");
    if (!home_.write_region().empty())
      calls += concat("\n    .written_in(", cpp_string(home_.write_region()), ")");
    if (!home_.tenant_field().empty())
      calls += concat("\n    .tenant(", cpp_string(tenant_member()), ")");
    for (const std::string_view prefix : home_.reserved_prefixes())
      calls += concat("\n    .reserve(", cpp_string(prefix), ")");
    if (home_.streamed() != stream_view::none)
      calls += concat("\n    .stream(monotable::stream_view::", word_for(home_.streamed()), ")");
    out_ += fmt::format("inline constexpr auto table = monotable::table({}, {}){};\n\n",
                        cpp_string(home_.name()), key_arguments(home_.key(), false), calls);
  }

  void add_keys(const entity_spec& entity, const cpp_struct& declared, strings& calls) {
    const auto add_key = [&](std::string_view index) {
      strings arguments = declared_templates(entity, index);
      for (std::string& text : arguments) text = structs_.template_text(declared, text);
      if (!arguments.empty())
        calls.push_back(
            concat("key(", index.empty() ? "" : index_names_[index] + ", ", join(arguments), ")"));
    };
    add_key({});
    for (const secondary_index& index : home_.indexes()) add_key(index.name());
    for (const sparse_spec& sparse : entity.sparse) {
      calls.push_back(fmt::format("when({}, {})", index_names_[sparse.index],
                                  structs_.lambda_text(entity.name, sparse.when())));
    }
    for (const fill_spec& fill : entity.fills) {
      if (fill.use == fill_spec::purpose::attribute || fill.use == fill_spec::purpose::composite) {
        calls.push_back(fmt::format("{}({}, {})", word_for(fill.use), cpp_string(fill.attribute),
                                    structs_.template_text(declared, fill.text)));
      }
    }
  }

  static void add_links(const entity_spec& entity, const cpp_struct& declared, strings& calls) {
    const auto member = [&](std::string_view field) {
      return cpp_string(member_for(declared, field));
    };
    for (const link_spec& link : entity.links) {
      calls.push_back(
          fmt::format("link({}, {{.to = {}, .by = {}, .on_delete = monotable::on_delete::{}}})",
                      cpp_string(link.name), cpp_string(link.to),
                      cpp_list(link.declared_by(), member), word_for(link.rule)));
    }
  }

  void add_fields(const entity_spec& entity, const cpp_struct& declared, strings& calls) const {
    const auto followed = [&](const field_spec& kept) {
      return structs_.followed_text(entity, kept);
    };
    const auto test = [this](std::string_view of, const condition& when) {
      return structs_.lambda_text(of, when);
    };
    const auto member = [&](std::string_view field) {
      return cpp_string(member_for(declared, field));
    };
    const auto key_template = [&](std::string_view text) {
      return structs_.template_text(declared, text);
    };
    for (const field_spec& field : entity.fields) {
      const declared_field one{&entity, field};
      for (const field_option& option : field_options()) {
        if (option.declare == nullptr || !(option.is_always_declared || option.print(one)))
          continue;
        std::string call = option.declare(one, {member, key_template, followed, test});
        if (!call.empty()) calls.push_back(std::move(call));
      }
    }
  }

  static void add_workload(const workload_spec& expected, const cpp_struct& declared,
                           strings& calls) {
    strings amounts;
    for (const auto& [word, member] : workload_amounts) {
      if (expected.*member > 0) amounts.push_back(fmt::format(".{} = {}", word, expected.*member));
    }
    strings updated;
    for (const std::string_view field : expected.updated)
      updated.push_back(member_for(declared, field));
    if (!amounts.empty() || !updated.empty())
      calls.push_back(concat("expect({", join(amounts), "}",
                             updated.empty() ? "" : ", " + cpp_list(updated, cpp_string), ")"));
  }

  /// The calls that say which of a pattern's items it gives, and how.
  [[nodiscard]] std::string result_calls(const access_pattern& pattern) const {
    std::string calls;
    if (pattern.order != range_order::of_key)
      calls += pattern.order == range_order::ascending ? ".ascending()" : ".descending()";
    if (pattern.limit > 0) calls += fmt::format(".limit({})", pattern.limit);
    if (!pattern.since.empty()) calls += concat(".since(", cpp_string(pattern.since), ")");
    const auto tested = std::ranges::find_if(pattern.entities, [&](const entity_model* entity) {
      return !where_for(pattern, *entity).empty();
    });
    if (tested != pattern.entities.end())
      calls +=
          concat(".where(", structs_.lambda_text((*tested)->spec.name, pattern.where.get()), ")");
    strings selected;
    for (const std::string_view field : pattern.select)
      selected.push_back(structs_.term_text(pattern, field));
    if (!selected.empty()) calls += concat(".select(", join(selected), ")");
    if (pattern.counts) calls += ".count()";
    if (pattern.may_filter) calls += ".may_filter()";
    if (pattern.is_on_table) calls += ".on_table()";
    if (pattern.consistent) calls += ".consistent()";
    return calls;
  }

  /// `variables` has each entity's name in C++.
  std::string write_pattern(const access_pattern& pattern, const strings& variables) {
    const auto position = [this](const entity_spec& member) {
      return static_cast<std::size_t>(
          std::ranges::find(entities_, member.name, &entity_spec::name) - entities_.begin());
    };
    const auto member_text = [&](std::string_view text) {
      return structs_.term_text(pattern, text);
    };
    strings members;
    for (const entity_spec& member : pattern.members)
      members.push_back(variables[position(member)]);
    strings by;
    std::ranges::transform(pattern.by, std::back_inserter(by), member_text);
    std::string calls = by.empty() ? "" : concat(".by(", join(by), ")");
    if (!pattern.range.empty())
      calls += concat(pattern.is_prefix ? ".prefix(" : ".range(", member_text(pattern.range), ")");
    calls += result_calls(pattern);
    if (!pattern.index.empty()) calls += concat(".index(", index_names_[pattern.index], ")");
    if (pattern.per_second > 0) calls += fmt::format(".per_second({})", pattern.per_second);
    if (pattern.items > 0) calls += fmt::format(".items({})", pattern.items);
    std::string name =
        scope_.as_variable(pattern.name, scope_.has_variable(pattern.name) ? "_pattern" : "");
    out_ +=
        fmt::format("inline constexpr auto {} = monotable::pattern<{}>({}){}{};\n\n", name,
                    join(members), cpp_string(pattern.name), calls.empty() ? "" : "\n    ", calls);
    return name;
  }

  std::string write_entity(const entity_spec& entity, const cpp_struct& declared) {
    strings calls;
    if (entity.marker_value != entity.name)
      calls.push_back(concat("marked_as(", cpp_string(entity.marker_value), ")"));
    const auto member = [&](std::string_view field) {
      return cpp_string(member_for(declared, field));
    };
    if (!entity.identity.empty())
      calls.push_back(concat("identity(", cpp_list(entity.identity, member), ")"));
    add_keys(entity, declared, calls);
    if (entity.shares_keys) calls.emplace_back("shares_keys()");
    add_links(entity, declared, calls);
    add_fields(entity, declared, calls);
    for (const constant_spec& constant : entity.constants) {
      const value content = constant.content.get();
      calls.push_back(concat("constant(", cpp_string(constant.attribute), ", ",
                             content.type() == value_type::number ? content.as_number().to_string()
                                                                  : cpp_value(content),
                             ")"));
    }
    add_workload(entity.expected, declared, calls);
    std::string name = scope_.as_variable(entity.name, plural_suffix(entity.name));
    out_ += fmt::format("inline constexpr auto {} = monotable::entity<{}>(table, {}){}{};\n\n",
                        name, declared.name, cpp_string(entity.name),
                        calls.empty() ? "" : "\n    .", join(calls, "\n    ."));
    return name;
  }

  const table& home_;
  const std::vector<access_pattern>& patterns_;
  std::vector<entity_spec> entities_;
  std::string namespace_;
  cpp_scope scope_;
  cpp_structs structs_;
  std::map<std::string_view, std::string> index_names_;
  std::string out_;
};

}  // namespace

std::string generate_cpp(const schema_file& schema, std::string_view cpp_namespace,
                         bool has_strong_ids) {
  std::string_view rest = cpp_namespace;
  while (!rest.empty()) {
    if (!is_cpp_name(take_until(rest, ':')))
      fail(errc::invalid_command, concat("'", cpp_namespace, "' is not a C++ namespace"));
    if (rest.starts_with("::") && rest.size() > 2) rest.remove_prefix(2);
  }
  return header_writer(schema, cpp_namespace, has_strong_ids).write();
}

}  // namespace monotable::toolkit::generate
