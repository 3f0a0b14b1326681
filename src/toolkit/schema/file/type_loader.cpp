#include "toolkit/schema/file/type_loader.hpp"

#include <algorithm>
#include <ranges>

#include "toolkit/schema/file/field_options.hpp"
#include "toolkit/schema/file/structure_list.hpp"
#include "toolkit/schema/file/vocabulary.hpp"

namespace monotable::toolkit::schema {
namespace {

constexpr int max_type_depth = 31;

constexpr type_spec unknown_type;

}  // namespace

const type_spec* type_loader::parse(std::string_view text,
                                    std::span<const std::string_view> choices, int depth) {
  text = trim(text);
  require(depth <= max_type_depth, text.substr(0, 60), "a type is nested at most 31 levels deep");
  const std::size_t bracket = text.find('<');
  if (bracket == std::string_view::npos) {
    const auto* const basic = std::ranges::find(basic_types, text, &basic_type::word);
    require(choices.empty() || text == "string", text,
            "`values` needs a string, or a container of strings");
    if (!choices.empty())
      return &storage_.keep(type_spec{.kind = field_kind::string, .choices = choices});
    if (basic != basic_types.end()) return &basic->type;
    if (const auto named = structures_.find(text); named != structures_.end()) return named->second;
    name_list known = names_in(basic_types, &basic_type::word);
    for (const auto& structure : structures_) known.push_back(structure.first);
    fail(errc::invalid_schema, concat("unknown type '", text, "'", suggestion(text, known)));
  }

  require(text.ends_with('>'), text, "the type has a '<' with no '>'");
  const std::string_view outer = trim(text.substr(0, bracket));
  if (outer == "variant") {
    require(choices.empty(), text, "`values` needs a string, or a container of strings");
    return parse_variant(text.substr(bracket + 1, text.size() - bracket - 2), depth);
  }
  const type_spec* inner =
      parse(text.substr(bracket + 1, text.size() - bracket - 2), choices, depth + 1);
  if (outer == "optional") {
    require(!inner->optional, text, "a type is optional only once");
    type_spec& optional = storage_.keep(*inner);
    optional.optional = true;
    if (inner->kind == field_kind::structure) optional_structures_.emplace_back(&optional, inner);
    return &optional;
  }
  const name_list containers{"list", "set", "map", "optional", "variant"};
  if (!has(containers, outer))
    fail(errc::invalid_schema, concat("unknown type '", outer, "'", suggestion(outer, containers)));
  require(outer != "set" || (is_ordered(inner->kind) && !inner->optional), text,
          "a set holds strings, numbers, times or binaries");
  const field_kind kind = outer == "list" ? field_kind::list : field_kind::map;
  return &storage_.keep(
      type_spec{.kind = outer == "set" ? field_kind::set : kind, .element = inner});
}

/// Each alternative is a type's name, perhaps after another tag and `=`.
const type_spec* type_loader::parse_variant(std::string_view alternatives, int depth) {
  auto& tags = storage_.keep(std::vector<field_spec>());
  for (const auto piece : std::views::split(alternatives, ',')) {
    const std::string_view text(piece);
    const std::size_t equals = text.find('=');
    const std::string_view name =
        trim(equals == std::string_view::npos ? text : text.substr(equals + 1));
    const std::string_view tag =
        equals == std::string_view::npos ? name : trim(text.substr(0, equals));
    require(structures_.contains(name) && !tag.empty(), trim(text),
            "each alternative of a variant is one of the schema's `types`");
    const type_spec* type = parse(concat("optional<", name, ">"), {}, depth + 1);
    for (const field_spec& other : tags)
      require(other.name != tag && other.type->name != name, trim(text),
              "a variant has each tag and each type only once");
    tags.push_back({.name = tag,
                    .stored_name = tag,
                    .type = type,
                    .kind = field_kind::structure,
                    .optional = true});
  }
  require(!tags.empty(), "variant", "a variant needs an alternative");
  return &storage_.keep(type_spec{
      .kind = field_kind::structure, .members = tags, .name = "variant", .is_variant = true});
}

const type_spec* type_loader::with_precision(const type_spec& type, format precision) {
  type_spec& finer = storage_.keep(type);
  if (type.element != nullptr) {
    finer.element = with_precision(*type.element, precision);
  } else {
    finer.time_precision = precision;
  }
  return &finer;
}

/// `micros` and `nanos` say what the times themselves hold, so they reach into containers too.
void type_loader::apply_format(field_spec& field) {
  require(!field.is_encrypted(), field.name, "write `encrypted: true`, on an entity's own field");
  if (!is_finer_than_millis(field.stored_format)) {
    check_format(field.stored_format, field.type->kind, field.name);
    return;
  }
  check_format(field.stored_format, innermost(*field.type).kind, field.name);
  field.type = with_precision(*field.type, field.stored_format);
  if (is_container(field.type->kind)) field.stored_format = format::native;
}

field_spec type_loader::load_field(const node_reader::entry& entry, loaded_entity* entity) {
  const std::size_t faults_before = in_.problems.count();
  name_list allowed;
  for (const field_option& option : field_options()) {
    if (entity != nullptr || option.is_for_members) allowed.push_back(option.word);
  }
  const bool has_options = entry.content->kind == yaml_node::shape::map;
  const node_reader::options options =
      has_options ? in_.read_options(*entry.content, allowed, {"type"}) : node_reader::options({});

  name_list& choices = storage_.keep(name_list());
  for (const yaml_node* choice : in_.elements(options["values"])) {
    if (has(choices, in_.text(choice))) in_.problems.add(*choice, "the value is given twice");
    choices.emplace_back(choice->text);
  }
  field_spec field{.name = entry.key->text, .stored_name = entry.key->text};
  field.stored_format = in_.enumerator(options["format"], format::native);
  field.type = &unknown_type;
  const yaml_node* type = has_options ? options["type"] : entry.content;
  if (!in_.text(type).empty() &&
      in_.problems.check(*type, [&] { field.type = parse(type->text, choices, 0); })) {
    in_.problems.check(*entry.key, [&] { apply_format(field); });
  }
  field.kind = field.type->kind;
  field.optional = field.type->optional;

  const bool has_type = in_.problems.count() == faults_before;
  const field_loading loading{in_, storage_, options, *entry.key, has_type, entity, field};
  for (const field_option& option : field_options()) {
    const yaml_node* given = options[option.word];
    if (given != nullptr && option.load != nullptr) option.load(loading, *given);
  }
  return field;
}

/// A structure can hold itself only through a list or map, in C++ as here.
void type_loader::check_ends(const type_spec& type, int depth) {
  if (type.kind != field_kind::structure || checked_[type.members.data()]) return;
  require(
      depth <= max_type_depth, type.name,
      "a type can hold itself only through a list or map, and is nested at most 31 levels deep");
  for (const field_spec& member : type.members) check_ends(*member.type, depth + 1);
  checked_[type.members.data()] = true;
}

void type_loader::declare(const yaml_node* types) {
  const auto declared = in_.entries(types);
  for (const auto& entry : declared) {
    const std::string_view name = entry.key->text;
    if (std::ranges::find(basic_types, name, &basic_type::word) != basic_types.end() ||
        name.find_first_of("<>") != std::string_view::npos) {
      in_.problems.add(*entry.key, "a type's name cannot be a built-in one, or hold '<' or '>'");
    }
    structures_.emplace(name,
                        &storage_.keep(type_spec{.kind = field_kind::structure, .name = name}));
  }
  for (const auto& entry : declared) {
    auto& members = storage_.keep(std::vector<field_spec>());
    for (const auto& member : in_.entries(entry.content)) {
      if (members.size() == max_fields)
        in_.problems.add(*member.key, "a type has at most 500 members");
      if (members.size() >= max_fields) break;
      const field_spec added = load_field(member, nullptr);
      if (std::ranges::find(members, added.stored_name, &field_spec::stored_name) !=
          members.end()) {
        in_.problems.add(*member.key, "two members are stored under this name");
      }
      members.push_back(added);
    }
    if (members.empty()) in_.problems.add(*entry.key, "a type needs a member");
    structures_.at(entry.key->text)->members = members;
  }
  for (const auto& [optional, structure] : optional_structures_)
    optional->members = structure->members;
  for (const auto& entry : declared)
    in_.problems.check(*entry.key, [&] { check_ends(*structures_.at(entry.key->text), 0); });
}

}  // namespace monotable::toolkit::schema
