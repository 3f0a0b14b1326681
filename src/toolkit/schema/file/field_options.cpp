#include "toolkit/schema/file/field_options.hpp"

#include <algorithm>

#include "monotable/detail/schema/entity_rules.hpp"
#include "toolkit/schema/file/structure_list.hpp"
#include "toolkit/schema/file/vocabulary.hpp"
#include "toolkit/support/text/cpp_text.hpp"
#include "toolkit/support/text/expression_language.hpp"
#include "toolkit/support/text/field_input.hpp"
#include "toolkit/support/text/field_output.hpp"
#include "toolkit/support/yaml/yaml_text.hpp"
#include "wire/plain_json.hpp"

namespace monotable::toolkit::schema {

namespace {

using printed = std::optional<yaml_node>;

printed name_if_any(std::string_view name) { return name.empty() ? printed() : name_node(name); }
printed flag_if(bool is_set) { return is_set ? plain_node("true") : printed(); }

/// Such as `alias("name", "older")`.
std::string method_call(std::string_view method, const declared_field& one, const cpp_spelling& cpp,
                        std::string_view argument = {}) {
  return concat(method, "(", cpp.member(one.field.name), argument.empty() ? "" : ", ", argument,
                ")");
}

void give_role(const field_loading& to, const yaml_node& given, field_role role) {
  if (to.has_type &&
      to.in.problems.check(given, [&] { check_role(to.entity->fields, to.field, role); }))
    to.field.role = role;
}

void give_storage(const field_loading& to, field_storage storage) {
  if (to.field.storage != field_storage::attribute && to.field.storage != storage)
    to.in.problems.add(to.place, "a field is only one of hidden, key-only and packed");
  to.field.storage = storage;
}

void load_role(const field_loading& to, const yaml_node& given) {
  const std::size_t position =
      to.in.choice(&given, names_in(named_roles, &named_role::word), named_roles.size());
  if (position == named_roles.size()) return;
  give_role(to, given, named_roles.at(position).role);
  if (to.options["format"] == nullptr) to.field.stored_format = usual_format(to.field.role);
  if (to.entity->home != nullptr)
    to.field.stored_name = usual_stored_name(*to.entity->home, to.field.role, to.field.name);
}

const unique_spec* unique_of(const declared_field& one) {
  const auto found = std::ranges::find(one.entity->uniques, one.field.name, &unique_spec::field);
  return found != one.entity->uniques.end() ? &*found : nullptr;
}

void load_unique(const field_loading& to, const yaml_node& given) {
  node_reader& in = to.in;
  const bool has_terms = given.kind == yaml_node::shape::map;
  if (!has_terms && !in.flag(&given)) return;
  in.problems.check(given, [&] { check_room_for_unique(to.entity->uniques.size(), {}); });
  unique_spec& unique = to.entity->uniques.emplace_back(unique_spec{.field = to.field.name});
  to.entity->unique_nodes.push_back(&given);
  if (!has_terms) return;

  const auto terms =
      in.read_options(given, {"within", "ignore_case", "claim", "marked_as", "when", "namespace"});
  const name_list& fields = to.entity->field_names;
  unique.marked_as = in.text(terms["marked_as"]);
  unique.name_space = in.text(terms["namespace"]);
  if (!in.text(terms["when"]).empty())
    to.entity->unique_conditions.emplace_back(to.entity->uniques.size() - 1, terms["when"]);
  unique.ignore_case = in.flag(terms["ignore_case"]);
  for (const yaml_node* pattern : in.elements(terms["claim"]))
    in.problems.check(*pattern, [&] { unique.add_claim_template(in.text(pattern)); });
  for (const yaml_node* scope : in.elements(terms["within"]))
    in.problems.check(*scope, [&] { unique.add_scope(fields[in.choice(scope, fields)]); });
}

printed print_unique(const declared_field& one) {
  const unique_spec* unique = unique_of(one);
  if (unique == nullptr) return std::nullopt;
  yaml_node terms = inline_map_node();
  if (!unique->within.empty()) set_entry(terms, "within", list_of(unique->within));
  if (unique->ignore_case) set_entry(terms, "ignore_case", plain_node("true"));
  if (!unique->claim.empty()) set_entry(terms, "claim", list_of(unique->claim, string_node));
  if (!unique->marked_as.empty()) set_entry(terms, "marked_as", name_node(unique->marked_as));
  if (!unique->name_space.empty()) set_entry(terms, "namespace", name_node(unique->name_space));
  if (const condition when = unique->when.get(); !when.empty())
    set_entry(terms, "when", string_node(print_condition(when)));
  return terms.children.empty() ? plain_node("true") : terms;
}

std::string declare_unique(const declared_field& one, const cpp_spelling& cpp) {
  const unique_spec& unique = *unique_of(one);
  std::vector<std::string> terms;
  if (!unique.within.empty()) terms.push_back(".within = " + cpp_list(unique.within, cpp.member));
  if (unique.ignore_case) terms.emplace_back(".ignore_case = true");
  if (!unique.claim.empty())
    terms.push_back(".claim = " + cpp_list(unique.claim, cpp.key_template));
  if (!unique.marked_as.empty()) terms.push_back(".marked_as = " + cpp_string(unique.marked_as));
  if (!unique.name_space.empty()) terms.push_back(".name_space = " + cpp_string(unique.name_space));
  if (const condition when = unique.when.get(); !when.empty())
    return method_call("unique", one, cpp,
                       concat("{", join(terms), "}, ", cpp.test(one.entity->name, when)));
  return method_call("unique", one, cpp, terms.empty() ? "" : concat("{", join(terms), "}"));
}

template <field_upkeep Upkeep>
void load_upkeep(const field_loading& to, const yaml_node& given) {
  if (to.field.is_kept())
    to.in.problems.add(given, "a field is only one of a count, a sum, a sequence and a copy");
  to.field.upkeep = Upkeep;
  to.field.follows = to.in.text(&given);
}

template <field_upkeep Upkeep>
printed print_upkeep(const declared_field& one) {
  return name_if_any(one.field.upkeep == Upkeep ? one.field.follows : "");
}

std::string declare_upkeep(const declared_field& one, const cpp_spelling& cpp) {
  const field_spec& field = one.field;
  std::string arguments = cpp.followed(field);
  if (const condition where = field.counts_where.get(); !where.empty())
    arguments += ", " + cpp.test(names_followed_by(field).entity, where);
  return method_call(word_for(field.upkeep), one, cpp, arguments);
}

template <field_upkeep Upkeep>
constexpr field_option upkeep_option(std::string_view word, std::string_view description) {
  return {.word = word,
          .json_schema = R"({"type": "string"})",
          .description = description,
          .load = load_upkeep<Upkeep>,
          .print = print_upkeep<Upkeep>,
          .declare = declare_upkeep};
}

void load_default(const field_loading& to, const yaml_node& given) {
  if (!to.has_type) return;
  to.in.problems.check(given, [&] {
    to.field.default_value = literal(&to.storage.keep(field_value_at(given, to.field)));
  });
}

printed print_default(const declared_field& one) {
  if (one.field.default_value.empty()) return std::nullopt;
  return value_node(parse_plain_json(plain_json(one.field.type, one.field.default_value.get())));
}

/// A literal where one can say it, and otherwise a lambda.
std::string declare_default(const declared_field& one, const cpp_spelling& cpp) {
  const std::string text = cpp_value(one.field.default_value.get());
  // What C++ has no literal for is spelt with a type's qualified name.
  const bool is_literal = one.field.kind != field_kind::timestamp && !text.contains("::");
  return method_call("default_value", one, cpp,
                     is_literal ? text : concat("[] { return monotable::value(", text, "); }"));
}

std::vector<fill_spec> pieces_of(const declared_field& one) {
  std::vector<fill_spec> pieces;
  for (const fill_spec& fill : one.entity->fills) {
    if (fill.use == fill_spec::purpose::piece && fill.text == one.field.name)
      pieces.push_back(fill);
  }
  return pieces;
}

void load_split(const field_loading& to, const yaml_node& given) {
  give_storage(to, field_storage::key_only);
  const auto terms = to.in.read_options(given, {"delimiter", "into"}, {"delimiter", "into"});
  const std::string_view delimiter = to.in.text(terms["delimiter"]);
  const auto targets = to.in.elements(terms["into"]);
  if (delimiter.size() != 1 || targets.size() < 2) {
    to.in.problems.add(given,
                       "a field is split at one ASCII character, over at least two attributes");
    return;
  }
  for (std::size_t piece = 0; piece < targets.size(); ++piece) {
    to.entity->add_fill(to.in.problems, *targets[piece],
                        {to.in.text(targets[piece]), to.field.name, fill_spec::purpose::piece,
                         piece, targets.size(), delimiter[0]});
  }
}

printed print_split(const declared_field& one) {
  const std::vector<fill_spec> pieces = pieces_of(one);
  if (pieces.empty()) return std::nullopt;
  return inline_map_node({{"delimiter", string_node({&pieces.front().delimiter, 1})},
                          {"into", list_of(names_in(pieces, &fill_spec::attribute))}});
}

std::string declare_split(const declared_field& one, const cpp_spelling& cpp) {
  const std::vector<fill_spec> pieces = pieces_of(one);
  const std::string attributes = cpp_list(names_in(pieces, &fill_spec::attribute), cpp_string);
  return method_call("split", one, cpp,
                     concat(cpp_char(pieces.front().delimiter), ", ", attributes));
}

printed print_stored_as(const declared_field& one) {
  const field_spec& field = one.field;
  const std::string_view usual = one.entity != nullptr
                                     ? usual_stored_name(*one.entity->home, field.role, field.name)
                                     : field.name;
  return field.stored_name != usual ? name_node(field.stored_name) : printed();
}

/// A member may have had to take another name than its field, and then says where it is stored.
std::string declare_stored_as(const declared_field& one, const cpp_spelling& cpp) {
  const std::string attribute = cpp_string(one.field.stored_name);
  const std::string_view shared = usual_stored_name(*one.entity->home, one.field.role, {});
  const std::string usual = shared.empty() ? cpp.member(one.field.name) : cpp_string(shared);
  return attribute != usual ? method_call("stored_as", one, cpp, attribute) : "";
}

printed print_format(const declared_field& one) {
  // The precision of times in a container is their type's.
  const format form = one.field.stored_format != format::native && !one.field.is_encrypted()
                          ? one.field.stored_format
                          : innermost(*one.field.type).time_precision;
  return form != usual_format(one.field.role) ? name_node(word_for(form)) : printed();
}

std::string declare_format(const declared_field& one, const cpp_spelling& cpp) {
  const field_spec& field = one.field;
  if (field.stored_format == usual_format(field.role) || field.is_encrypted()) return {};
  if (field.stored_format == format::gzip)
    return method_call("gzip", one, cpp,
                       field.gzip_cap == default_gzip_cap ? "" : std::to_string(field.gzip_cap));
  return method_call("stored_as", one, cpp,
                     concat("monotable::format::", word_for(field.stored_format)));
}

void load_encrypted(const field_loading& to, const yaml_node& given) {
  if (!to.in.flag(&given)) return;
  // These two say what a time holds, and so stay with its type.
  if (to.field.stored_format != format::native && !is_finer_than_millis(to.field.stored_format))
    to.in.problems.add(given, "an encrypted field has no other format, and no role");
  to.field.stored_format = format::encrypted;
}

name_list format_words() {
  name_list words = words_of<format>();
  std::erase(words, word_for(format::encrypted));
  return words;
}

/// These go into a header as they are, so they can hold nothing but a name.
void load_cpp_type(const field_loading& to, const yaml_node& given) {
  to.field.cpp_type = to.in.text(&given);
  if (!std::ranges::all_of(to.field.cpp_type, [](char c) {
        return is_letter_or_digit(c) || std::string_view("_:<>, ").contains(c);
      }))
    to.in.problems.add(given, "this is not the name of a C++ type");
}

void load_cpp_header(const field_loading& to, const yaml_node& given) {
  to.field.cpp_header = to.in.text(&given);
  if (!std::ranges::all_of(to.field.cpp_header, [](char c) {
        return is_letter_or_digit(c) || std::string_view("_-+./").contains(c);
      }))
    to.in.problems.add(given, "a header's name has only letters, digits and _-+./");
}

constexpr auto all_options = std::to_array<field_option>({
    {.word = "type",
     .is_for_members = true,
     .json_schema = R"({"$ref": "#/definitions/type"})",
     .load = nullptr,
     .print = nullptr,
     .declare = nullptr},

    {.word = "role",
     .description = "The library keeps this field",
     .choices = [] { return names_in(named_roles, &named_role::word); },
     .load = load_role,
     .print = [](const declared_field& one) { return name_if_any(role_word(one.field.role)); },
     .declare =
         [](const declared_field& one, const cpp_spelling& cpp) {
           return method_call(role_word(one.field.role), one, cpp);
         }},

    {.word = "generate",
     .description = "Makes an id when none is given",
     .choices = words_of<id_kind>,
     .load =
         [](const field_loading& to, const yaml_node& given) {
           give_role(to, given, field_role::generated);
           to.field.generator = to.in.enumerator(&given, id_kind::ulid);
         },
     .print =
         [](const declared_field& one) {
           return name_if_any(
               one.field.role == field_role::generated ? word_for(one.field.generator) : "");
         },
     .declare =
         [](const declared_field& one, const cpp_spelling& cpp) {
           return method_call("generate", one, cpp,
                              concat("monotable::id_kind::", word_for(one.field.generator)));
         }},

    {.word = "unique",
     .json_schema = R"({"$ref": "#/definitions/unique"})",
     .load = load_unique,
     .print = print_unique,
     .declare = declare_unique},

    {.word = "default",
     .description = "Used when the field is left out",
     .load = load_default,
     .print = print_default,
     .declare = declare_default},

    {.word = "references",
     .json_schema = R"({"type": "string"})",
     .description = "The entity that this field points to",
     .load =
         [](const field_loading& to, const yaml_node& given) {
           to.field.references =
               to.entity->entity_names[to.in.choice(&given, to.entity->entity_names)];
         },
     .print = [](const declared_field& one) { return name_if_any(one.field.references); },
     .declare =
         [](const declared_field& one, const cpp_spelling& cpp) {
           return method_call("references", one, cpp, cpp_string(one.field.references));
         }},

    upkeep_option<field_upkeep::count>("count", "Kept as the number of children: Entity.link"),
    upkeep_option<field_upkeep::sum>("sum", "Kept as the sum over the children: Entity.link.field"),
    upkeep_option<field_upkeep::sequence>("sequence",
                                          "Numbered from the parent's counter: link.field"),
    upkeep_option<field_upkeep::copy>("copy", "Kept equal to the parent's field: link.field"),

    {.word = "where",
     .json_schema = R"({"type": "string"})",
     .description = "The children that a count or sum takes in",
     // It is on another entity's fields, so it is parsed when all have loaded.
     .load =
         [](const field_loading& to, const yaml_node& given) {
           if (!to.field.is_tally()) to.in.problems.add(given, "`where` needs a count or a sum");
         },
     .print =
         [](const declared_field& one) {
           const condition where = one.field.counts_where.get();
           return where.empty() ? printed() : string_node(print_condition(where));
         },
     .declare = nullptr},

    {.word = "alias",
     .json_schema = R"({"type": "string"})",
     .description = "Another attribute that the field is read from, as after a rename",
     .load = [](const field_loading& to,
                const yaml_node& given) { to.field.alias = to.in.text(&given); },
     .print = [](const declared_field& one) { return name_if_any(one.field.alias); },
     .declare =
         [](const declared_field& one, const cpp_spelling& cpp) {
           return method_call("alias", one, cpp, cpp_string(one.field.alias));
         }},

    {.word = "hidden",
     .json_schema = R"({"type": "boolean"})",
     .description = "Never stored",
     .load =
         [](const field_loading& to, const yaml_node& given) {
           if (to.in.flag(&given)) give_storage(to, field_storage::hidden);
         },
     .print =
         [](const declared_field& one) {
           return flag_if(one.field.storage == field_storage::hidden);
         },
     .declare = [](const declared_field& one,
                   const cpp_spelling& cpp) { return method_call("hidden", one, cpp); }},

    {.word = "pack",
     .json_schema = R"({"type": "string"})",
     .description = "The map attribute that holds it",
     .load =
         [](const field_loading& to, const yaml_node& given) {
           to.field.packed_in = to.in.text(&given);
           if (!to.field.packed_in.empty()) give_storage(to, field_storage::packed);
         },
     .print =
         [](const declared_field& one) {
           return name_if_any(one.field.storage == field_storage::packed ? one.field.packed_in
                                                                         : "");
         },
     .declare =
         [](const declared_field& one, const cpp_spelling& cpp) {
           return concat("pack(", cpp_string(one.field.packed_in), ", {",
                         cpp.member(one.field.name), "})");
         }},

    {.word = "key_only",
     .json_schema = R"({"type": "boolean"})",
     .description = "Stored only in the key",
     .load =
         [](const field_loading& to, const yaml_node& given) {
           if (to.in.flag(&given)) give_storage(to, field_storage::key_only);
         },
     .print =
         [](const declared_field& one) {
           return flag_if(one.field.storage == field_storage::key_only &&
                          !is_held_by_fill(*one.entity, one.field));
         },
     .declare = [](const declared_field& one,
                   const cpp_spelling& cpp) { return method_call("key_only", one, cpp); }},

    {.word = "encrypted",
     .json_schema = R"({"type": "boolean"})",
     .description = "Stored encrypted, under the keyring in MONOTABLE_KEYRING",
     .load = load_encrypted,
     .print = [](const declared_field& one) { return flag_if(one.field.is_encrypted()); },
     .declare = [](const declared_field& one,
                   const cpp_spelling& cpp) { return method_call("encrypted", one, cpp); }},
    {.word = "cpp_type",
     .is_for_members = true,
     .json_schema = R"({"type": "string"})",
     .description = "Your own type for it in a generated header, which needs a monotable::codec",
     .load = load_cpp_type,
     .print = [](const declared_field& one) { return name_if_any(one.field.cpp_type); },
     .declare = nullptr},
    {.word = "cpp_header",
     .is_for_members = true,
     .json_schema = R"({"type": "string"})",
     .description = "The header that declares that type and its codec",
     .load = load_cpp_header,
     .print = [](const declared_field& one) { return name_if_any(one.field.cpp_header); },
     .declare = nullptr},
    {.word = "gzip_cap",
     .json_schema = R"({"type": "integer"})",
     .description = "The most bytes it may inflate to",
     .load =
         [](const field_loading& to, const yaml_node& given) {
           to.field.gzip_cap = to.in.whole_number(&given, default_gzip_cap);
           if (to.field.stored_format != format::gzip)
             to.in.problems.add(to.place, "gzip_cap needs `format: gzip`");
         },
     .print =
         [](const declared_field& one) {
           const std::size_t cap = one.field.gzip_cap;
           return cap != default_gzip_cap ? plain_node(std::to_string(cap)) : printed();
         },
     .declare = nullptr},

    {.word = "split",
     .json_schema = R"({"$ref": "#/definitions/split"})",
     .load = load_split,
     .print = print_split,
     .declare = declare_split},

    {.word = "stored_as",
     .is_for_members = true,
     .json_schema = R"({"type": "string"})",
     .description = "The attribute's name, if not the field's",
     .load = [](const field_loading& to,
                const yaml_node& given) { to.field.stored_name = to.in.text(&given); },
     .print = print_stored_as,
     .declare = declare_stored_as,
     .is_always_declared = true},

    {.word = "format",
     .is_for_members = true,
     .description = "How it is stored",
     .choices = format_words,
     .load = nullptr,
     .print = print_format,
     .declare = declare_format},

    {.word = "values",
     .is_for_members = true,
     .json_schema = R"({"type": "array", "items": {"$ref": "#/definitions/scalar"}})",
     .description = "The only strings allowed",
     .load = nullptr,
     .print =
         [](const declared_field& one) {
           const auto allowed = innermost(*one.field.type).allowed_strings();
           return allowed.empty() ? printed() : list_of(allowed);
         },
     .declare = nullptr},
});

}  // namespace

value field_value_at(const yaml_node& node, const field_spec& field) {
  conventions strict = conventions::strict();
  // Text stays text: `default: 05021` on a string keeps its zero.
  const value given = node.kind == yaml_node::shape::scalar && is_text(field.kind)
                          ? value(node.text)
                          : to_value(node);
  require(!given.is_null(), field.name, "a default cannot be null");
  return from_json_value(*field.type, given, strict);
}

std::span<const field_option> field_options() { return all_options; }

}  // namespace monotable::toolkit::schema
