#include "toolkit/support/text/expression_language.hpp"

#include <algorithm>
#include <array>

#include "schema/encryption.hpp"
#include "schema/field_expressions.hpp"
#include "toolkit/support/text/field_input.hpp"
#include "toolkit/support/text/field_output.hpp"
#include "wire/plain_json.hpp"

namespace monotable::toolkit::support {
namespace {

using kind = condition::kind;

constexpr std::size_t max_length = 16'384;
constexpr int max_nesting = 64;

struct spelling {
  std::string_view text;
  kind test;
};
/// The parser takes the first that matches, so "<=" comes before "<". The printer takes the first
/// for its test, so "==" comes before "=".
constexpr auto comparators = std::to_array<spelling>({{"==", kind::equal},
                                                      {"!=", kind::not_equal},
                                                      {"<>", kind::not_equal},
                                                      {"<=", kind::less_equal},
                                                      {">=", kind::greater_equal},
                                                      {"<", kind::less},
                                                      {">", kind::greater},
                                                      {"=", kind::equal}});
constexpr auto functions = std::to_array<spelling>({{"contains", kind::contains},
                                                    {"begins_with", kind::begins_with},
                                                    {"exists", kind::exists},
                                                    {"not_exists", kind::not_exists},
                                                    {"has_type", kind::has_type}});
constexpr auto keywords =
    std::to_array<std::string_view>({"and", "or", "not", "between", "in", "true", "false", "null"});

bool is_name_byte(char c) {
  return is_letter_or_digit(c) || c == '_' || static_cast<unsigned char>(c) >= 0x80;
}

class parser {
 public:
  parser(const entity_model& entity, std::string_view text)
      : entity_(entity), whole_(text), rest_(text) {
    if (text.size() > max_length)
      fail(errc::invalid_command, "an expression has at most 16384 bytes");
    require_utf8(text);
  }

  condition whole_condition() {
    const condition parsed = disjunction(0);
    if (!peek().empty()) refuse("expected 'and', 'or' or the end");
    return parsed;
  }

  path place() {
    last_named_ = &field_called(entity_, name());
    path parsed(last_named_->name);
    for (;;) {
      if (take(".")) {
        parsed = parsed[name()];
      } else if (take("[")) {
        const value step = literal();
        const std::int64_t index =
            step.type() == value_type::number ? step.as_number().to_int64().value_or(-1) : -1;
        if (index < 0 && step.type() != value_type::string)
          refuse("expected an index or a key in quotes");
        parsed = index >= 0 ? parsed[static_cast<std::size_t>(index)] : parsed[step.as_string()];
        expect("]");
      } else {
        return parsed;
      }
      if (parsed.steps().size() > max_nesting) refuse("a path has at most 64 steps");
    }
  }

  [[nodiscard]] std::string_view rest() const { return rest_; }
  [[nodiscard]] std::size_t column() const { return whole_.size() - rest_.size() + 1; }

 private:
  [[noreturn]] static void refuse(std::string_view why) {
    fail(errc::invalid_command, std::string(why));
  }

  std::string_view peek() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
    return rest_;
  }

  std::string_view peek_word() {
    const std::string_view text = peek();
    return {text.begin(), std::ranges::find_if_not(text, is_name_byte)};
  }

  bool take(std::string_view symbol) {
    const bool found = peek().starts_with(symbol);
    if (found) rest_.remove_prefix(symbol.size());
    return found;
  }

  bool take_word(std::string_view word) {
    return to_lower(peek_word()) == word && take(peek_word());
  }
  /// A function's name is a field's unless a parenthesis follows.
  bool take_call(std::string_view function) {
    const std::string_view before = rest_;
    if (take_word(function) && take("(")) return true;
    rest_ = before;
    return false;
  }
  void expect(std::string_view symbol) {
    if (!take(symbol)) refuse(concat("expected '", symbol, "'"));
  }

  /// The text up to `quote`, where a doubled one stands for itself.
  std::string quoted_text(char quote) {
    std::string text;
    for (;;) {
      const std::size_t end = rest_.find(quote);
      if (end == std::string_view::npos) refuse("the quote is never closed");
      text += rest_.substr(0, end);
      rest_.remove_prefix(end + 1);
      if (!rest_.starts_with(quote)) return text;
      text += quote;
      rest_.remove_prefix(1);
    }
  }

  std::string name() {
    if (take("`")) return quoted_text('`');
    const std::string_view word = peek_word();
    if (word.empty()) refuse("expected a field's name");
    take(word);
    return std::string(word);
  }

  bool at_literal() {
    const std::string word = to_lower(peek_word());
    return word == "true" || word == "false" || word == "null" ||
           (!rest_.empty() && std::string_view("\"'+-.0123456789").contains(rest_.front()));
  }

  value literal() {
    if (!at_literal()) refuse("expected a value");
    if (take("'")) return quoted_text('\'');
    for (const char* word : {"true", "false", "null"}) {
      if (take_word(word)) return parse_plain_json(word);
    }
    std::size_t end = 1;
    if (rest_.front() == '"') {
      while (end < rest_.size() && rest_[end] != '"') end += rest_[end] == '\\' ? 2U : 1U;
      if (end >= rest_.size()) refuse("the quote is never closed");
      ++end;
    } else {
      end = std::min(rest_.find_first_not_of("+-.0123456789eE"), rest_.size());
    }
    const std::string_view text = rest_.substr(0, end);
    const auto number = decimal::parse(text);
    if (text.front() != '"' && !number)
      refuse(number.error().cause() + "; text and dates go in quotes");
    value parsed = number ? value(*number) : parse_plain_json(text);
    rest_.remove_prefix(end);
    return parsed;
  }

  /// A path or its size, and the type of the values that it can be compared with.
  std::pair<operand, const type_spec*> subject() {
    static constexpr type_spec any_number{.kind = field_kind::decimal};
    const bool measures = take_call("size");
    const path parsed = place();
    const type_spec* type = resolve_path(entity_, parsed).type;
    if (!measures) return {parsed, type != nullptr && is_number(type->kind) ? &any_number : type};
    if (type != nullptr && type->kind != field_kind::any && !has_size(type->kind))
      refuse("only a string, binary, set, list or map has a size");
    expect(")");
    return {size(parsed), &any_number};
  }

  /// The value or field that a subject of this type is compared with.
  operand compared_operand(const type_spec* type) {
    if (!at_literal()) {
      const std::string_view word = peek_word();
      if (!word.empty() && word != "size" && match_field(entity_, word) == nullptr) {
        refuse(concat("'", word, "' is not a field; text goes in quotes, as \"", word, "\""));
      }
      return subject().first;
    }
    value plain = literal();
    if (plain.is_null() && type != nullptr && type->kind != field_kind::any &&
        type->kind != field_kind::null) {
      refuse("an empty field is not stored, so test it with exists() or not_exists()");
    }
    conventions strict = conventions::strict();
    if (type == nullptr) return plain;
    return concealing(last_named_,
                      [&] { return from_json_value(*type, std::move(plain), strict); });
  }

  condition call(kind test) {
    static constexpr type_spec any_text{.kind = field_kind::string};
    const path parsed = place();
    std::vector<operand> operands{parsed};
    if (test != kind::exists && test != kind::not_exists) {
      const type_spec* type =
          test == kind::has_type ? &any_text : resolve_path(entity_, parsed).type;
      const field_kind held = type == nullptr ? field_kind::any : type->kind;
      const bool has_members =
          test == kind::contains && (held == field_kind::set || held == field_kind::list);
      if (!has_members && !is_text(held) && held != field_kind::any)
        refuse("this field cannot be searched in that way");
      expect(",");
      if (has_members) type = type->element;
      operands.push_back(compared_operand(held == field_kind::string ? &any_text : type));
    }
    expect(")");
    return {test, std::move(operands)};
  }

  condition test() {
    for (const spelling& function : functions) {
      if (take_call(function.text)) return call(function.test);
    }
    const auto [left, type] = subject();
    if (take_word("between")) {
      const operand low = compared_operand(type);
      if (!take_word("and")) refuse("expected 'and'");
      return between(left, low, compared_operand(type));
    }
    if (take_word("in")) {
      expect("(");
      std::vector<operand> choices{compared_operand(type)};
      while (take(",")) choices.push_back(compared_operand(type));
      expect(")");
      return in(left, std::move(choices));
    }
    for (const spelling& comparator : comparators) {
      if (take(comparator.text))
        return condition::comparing(comparator.test, left, compared_operand(type));
    }
    if (type != nullptr && type->kind == field_kind::boolean) return left == true;
    refuse("expected ==, !=, <, <=, >, >=, 'between' or 'in'");
  }

  condition unary(int depth) {
    if (depth > max_nesting) refuse("an expression is nested at most 64 levels deep");
    if (take_word("not")) return !unary(depth + 1);
    if (!take("(")) return test();
    const condition inner = disjunction(depth + 1);
    expect(")");
    return inner;
  }

  condition disjunction(int depth) {
    condition any;
    do {
      condition both = unary(depth);
      while (take_word("and") || take("&&")) both = both && unary(depth);
      any = any || both;
    } while (take_word("or") || take("||"));
    return any;
  }

  const entity_model& entity_;
  const field_model* last_named_ = nullptr;
  std::string_view whole_, rest_;
};

std::string print_name(std::string name) {
  if (is_identifier(name) && std::ranges::find(keywords, to_lower(name)) == keywords.end())
    return name;
  for (std::size_t at = name.find('`'); at != std::string::npos; at = name.find('`', at + 2))
    name.insert(at, 1, '`');
  return concat("`", name, "`");
}

std::string print_operand(const operand& term) {
  if (term.type() == operand::kind::size)
    return concat("size(", print_operand(term.arguments().front()), ")");
  if (term.type() == operand::kind::literal) {
    const value_type type = term.literal().type();
    if (type == value_type::list || type == value_type::map || is_set(type) ||
        type == value_type::invalid)
      fail(errc::invalid_schema, "a schema file's condition can only compare with single values");
    return plain_json(nullptr, term.literal());
  }
  std::string text = print_name(term.place().root());
  for (const path::step& next : term.place().steps()) {
    text += concat("[", next.is_index ? std::to_string(next.index) : json_string(next.name), "]");
  }
  return text;
}

std::string print_nested(const condition& test) {
  return test.children().size() > 1 ? concat("(", print_condition(test), ")")
                                    : print_condition(test);
}

}  // namespace

condition parse_condition(const entity_model& entity, std::string_view text) {
  parser reading(entity, text);
  try {
    return reading.whole_condition();
  } catch (const exception& failure) {
    fail(errc::invalid_command,
         concat("at column ", std::to_string(reading.column()),
                " of the expression: ", failure.error().cause()),
         failure.error().field());
  }
}

path take_path(const entity_model& entity, std::string_view& text) {
  // A field's own name needs no backquotes here, whatever it holds.
  const std::string_view name = text.substr(0, text.find('='));
  if (has(field_names(entity), name)) {
    text.remove_prefix(name.size());
    return path(name);
  }
  // Only the path is parsed: the value after it may be of any length.
  parser reading(entity,
                 text.substr(0, text.size() > max_length ? text.find('=') + 1 : text.size()));
  path parsed = reading.place();
  text.remove_prefix(reading.column() - 1);
  return parsed;
}

std::string print_condition(const condition& test) {
  if (test.empty() || test.type() == kind::custom)
    fail(errc::invalid_schema, "a schema file cannot hold an empty or custom condition");
  if (test.type() == kind::negation) return concat("not ", print_nested(test.children().front()));
  std::string text;
  for (const condition& child : test.children()) {
    if (!text.empty()) text += test.type() == kind::all ? " and " : " or ";
    text += print_nested(child);
  }
  if (!text.empty()) return text;

  const std::string subject = print_operand(test.operands().front());
  for (std::size_t i = 1; i < test.operands().size(); ++i) {
    if (i > 1) text += test.type() == kind::between ? " and " : ", ";
    text += print_operand(test.operands()[i]);
  }
  if (test.type() == kind::between) return concat(subject, " between ", text);
  if (test.type() == kind::in) return concat(subject, " in (", text, ")");
  const auto* const function = std::ranges::find(functions, test.type(), &spelling::test);
  if (function != functions.end())
    return concat(function->text, "(", subject, text.empty() ? "" : ", ", text, ")");
  return concat(subject, " ", std::ranges::find(comparators, test.type(), &spelling::test)->text,
                " ", text);
}

}  // namespace monotable::toolkit::support
