#include "toolkit/generate/cpp/struct_declarations.hpp"

#include <fmt/core.h>

#include <map>

#include "monotable/detail/typed/reflection/member_access.hpp"
#include "toolkit/generate/cpp/cpp_enum.hpp"
#include "toolkit/schema/file/vocabulary.hpp"

namespace monotable::toolkit::generate {
namespace {

class struct_writer {
 public:
  struct_writer(const cpp_structs& structs, cpp_scope& scope, std::string_view cpp_namespace)
      : structs_(structs), scope_(scope), namespace_(cpp_namespace) {}

  struct_declarations write() {
    for (const cpp_struct& declared : structs_.all()) {
      if (!declared.is_entity) out_ += fmt::format("struct {};\n", declared.name);
    }
    if (!out_.empty()) out_ += "\n";
    std::string member_lists;
    for (const cpp_struct& declared : structs_.all()) {
      write_struct(declared);
      member_lists += member_list(declared);
    }
    for (const auto& [name, tag] : tags_) {
      if (tag == name) continue;
      member_lists += fmt::format(
          "template <>\nstruct monotable::tag_of<::{}::{}> {{\n  static constexpr std::string_view "
          "name = {};\n}};\n\n",
          namespace_, name, cpp_string(tag));
    }
    out_ += outside_namespace(member_lists);
    return {join(includes_, ""), concat(enums_, outside_namespace(enumerator_lists_), out_)};
  }

 private:
  [[nodiscard]] std::string outside_namespace(const std::string& traits) const {
    if (traits.empty()) return {};
    return fmt::format("}}  // namespace {0}\n\n{1}namespace {0} {{\n\n", namespace_, traits);
  }

  /// A member may have its type's name, so a struct's types are spelt in full when one does.
  [[nodiscard]] std::string within_struct(const cpp_struct& owner, const std::string& type) const {
    return has(owner.members, type) ? concat("::", namespace_, "::", type) : type;
  }

  std::string variant_text(const cpp_struct& owner, const type_spec& variant) {
    std::vector<std::string> alternatives;
    for (const field_spec& tag : variant.members) {
      const std::string& name = structs_.struct_of(*tag.type).name;
      require(tags_.emplace(name, tag.name).first->second == tag.name, tag.type->name,
              "in C++, a type has the same tag in every variant");
      alternatives.push_back(within_struct(owner, name));
    }
    return concat("std::variant<", join(alternatives), ">");
  }

  /// The user's own type or a strong id, in place of the field's usual type. Empty if neither is.
  std::string chosen_type(const cpp_struct& owner, std::size_t position) {
    const field_spec& field = owner.fields[position];
    std::string text(field.cpp_type);
    if (!field.cpp_header.empty())
      add_once(includes_, concat("#include \"", field.cpp_header, "\"\n"));
    if (!owner.id_kinds.empty() && !owner.id_kinds[position].empty()) {
      const auto [entry, is_new] = id_types_.try_emplace(owner.id_kinds[position]);
      if (is_new) {
        entry->second = scope_.as_type(entry->first);
        enums_ += fmt::format("using {} = monotable::strong_id<struct {}>;\n\n", entry->second,
                              scope_.as_type(entry->first + " tag"));
      }
      text = within_struct(owner, entry->second);
    }
    return field.optional && !text.empty() ? concat("std::optional<", text, ">") : text;
  }

  std::string type_text(const cpp_struct& owner, const field_spec& field, const type_spec& type) {
    const auto choices = type.allowed_strings();
    std::string text;
    if (type.element != nullptr) {
      const std::string_view container =
          type.kind == field_kind::list ? "std::vector<" : "std::map<std::string, ";
      // A vector of std::uint8_t would be binary.
      const bool is_bytes = type.kind == field_kind::list && type.element->most == UINT8_MAX &&
                            !type.element->optional;
      text = concat(type.kind == field_kind::set ? "std::set<" : container,
                    type_text(owner, field, *type.element), ">");
      if (is_bytes) text = "std::list<std::uint8_t>";
    } else if (type.is_variant) {
      text = variant_text(owner, type);
    } else if (type.kind == field_kind::structure) {
      text = within_struct(owner, structs_.struct_of(type).name);
    } else if (!choices.empty()) {
      text = scope_.as_type(concat(owner.name, " ", field.name));
      const cpp_enum declared(choices);
      enums_ += declared.declaration(text);
      enumerator_lists_ += declared.trait(concat("::", namespace_, "::", text));
      text = within_struct(owner, text);
    } else if (type.time_precision == format::micros) {
      text = "std::chrono::sys_time<std::chrono::microseconds>";
    } else if (type.time_precision == format::nanos) {
      text = "std::chrono::sys_time<std::chrono::nanoseconds>";
    } else {
      text = basic_type_of(type).cpp;
    }
    return type.optional ? concat("std::optional<", text, ">") : text;
  }

  /// A required field starts at its default, since only an empty optional can stand for that.
  static std::string initializer(const field_spec& field, const std::string& type, bool is_chosen) {
    if (field.default_value.empty() || field.optional) return "{}";
    const value fallback = field.default_value.get();
    std::string converted =
        fmt::format(" = monotable::from_value<{}>({}).value()", type, cpp_value(fallback));
    if (is_chosen) return converted;
    if (const auto choices = field.type->allowed_strings(); !choices.empty())
      return concat(" = ", type, "::", cpp_enum(choices).enumerator_for(fallback.as_string()));
    if (field.kind == field_kind::string || field.kind == field_kind::boolean ||
        (field.kind == field_kind::integer && fallback.as_number().exponent() < 18)) {
      return " = " + cpp_value(fallback);
    }
    return converted;
  }

  void write_struct(const cpp_struct& declared) {
    std::string members;
    for (std::size_t i = 0; i < declared.fields.size(); ++i) {
      const field_spec& field = declared.fields[i];
      const std::string chosen = chosen_type(declared, i);
      const std::string type = chosen.empty() ? type_text(declared, field, *field.type) : chosen;
      if (!field.cpp_type.empty()) {
        out_ += fmt::format(
            "static_assert(monotable::is_stored_like<{}, {}>,\n              {});\n", type,
            type_text(declared, field, *field.type),
            cpp_string(concat("the codec of ", field.cpp_type,
                              " must store the type that the schema gives ", field.name)));
      }
      members += fmt::format("  {} {}{};\n", type, declared.members[i],
                             initializer(field, type, !chosen.empty()));
    }
    out_ +=
        fmt::format("struct {0} {{\n{1}\n  bool operator==(const {0}&) const = default;\n}};\n\n",
                    declared.name, members);
  }

  /// Empty where reflection can do without one.
  [[nodiscard]] std::string member_list(const cpp_struct& declared) const {
    bool needed = declared.fields.size() > max_aggregate_members;
    std::vector<std::string> entries;
    for (std::size_t i = 0; i < declared.fields.size(); ++i) {
      const field_spec& field = declared.fields[i];
      std::string arguments;
      if (!declared.is_entity &&
          (field.stored_name != declared.members[i] || field.stored_format != format::native))
        arguments = cpp_string(field.stored_name);
      if (!declared.is_entity && field.stored_format != format::native)
        arguments += concat(", format::", word_for(field.stored_format));
      needed = needed || !arguments.empty();
      entries.push_back(fmt::format("\n      member<&::{}::{}::{}>({})", namespace_, declared.name,
                                    declared.members[i], arguments));
    }
    if (!needed) return {};
    return fmt::format(
        "template <>\nstruct monotable::members<::{}::{}> {{\n  static constexpr auto list = "
        "member_list({});\n}};\n\n",
        namespace_, declared.name, join(entries, ","));
  }

  const cpp_structs& structs_;
  cpp_scope& scope_;
  std::string_view namespace_;
  /// The tag of each struct that is an alternative, and the type of each kind of id.
  std::map<std::string, std::string> tags_, id_types_;
  std::vector<std::string> includes_;
  /// The enums and their traits come first, as a struct's default may need them.
  std::string enums_, enumerator_lists_, out_;
};

}  // namespace

struct_declarations declare_structs(const cpp_structs& structs, cpp_scope& scope,
                                    std::string_view cpp_namespace) {
  return struct_writer(structs, scope, cpp_namespace).write();
}

}  // namespace monotable::toolkit::generate
