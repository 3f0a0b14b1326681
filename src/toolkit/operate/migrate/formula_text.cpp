#include "toolkit/operate/migrate/formula_text.hpp"

#include <algorithm>

#include "request/item_draft.hpp"
#include "toolkit/support/text/field_input.hpp"
#include "value/text.hpp"
#include "value/vectors.hpp"
#include "versions/formula.hpp"

namespace monotable::toolkit::operate {
namespace {

/// A stored formula is nested as deep as it has operations, and JSON's nesting has a limit.
constexpr std::size_t most_formula_terms = 24;

class formula_parser {
 public:
  formula_parser(std::string_view text, const entity_model& former, const entity_model& entity)
      : text_(text), rest_(text), former_(former), entity_(entity) {}

  value parse() {
    value formula = parse_choice();
    if (!trim(rest_).empty()) refuse("expected +, -, * or ??");
    return formula;
  }

 private:
  [[noreturn]] void refuse(std::string_view reason) const {
    fail(errc::invalid_schema,
         concat(reason, ", at column ", std::to_string(text_.size() - rest_.size() + 1), " of ",
                text_));
  }

  bool take(std::string_view token) {
    while (rest_.starts_with(' ')) rest_.remove_prefix(1);
    const bool found = rest_.starts_with(token);
    if (found) rest_.remove_prefix(token.size());
    return found;
  }

  value parse_choice() {
    value left = parse_sum();
    while (take("??")) left = operation_formula("??", std::move(left), parse_sum());
    return left;
  }

  value parse_sum() {
    value left = parse_product();
    while (true) {
      if (take("+")) {
        left = operation_formula("+", std::move(left), parse_product());
      } else if (take("-")) {
        left = operation_formula("-", std::move(left), parse_product());
      } else {
        return left;
      }
    }
  }

  value parse_product() {
    value left = parse_term();
    while (take("*")) left = operation_formula("*", std::move(left), parse_term());
    return left;
  }

  value parse_term() {
    ++terms_;
    if (terms_ > most_formula_terms) refuse("a formula has at most 24 terms");
    if (take("(")) {
      value inner = parse_choice();
      if (!take(")")) refuse("expected )");
      return inner;
    }
    if (take("-")) return operation_formula("-", constant_formula(0), parse_term());
    for (const std::string_view quote : {"\"", "'"}) {
      if (take(quote)) return parse_text(quote);
    }
    const std::string_view word = rest_.substr(0, rest_.find_first_of(" +-*?()\"'/"));
    if (word.empty()) refuse("expected a field, a number or a text");
    value term = is_digit(word.front()) ? constant_formula(decimal(word)) : input_named(word);
    rest_.remove_prefix(word.size());
    return term;
  }

  value parse_text(std::string_view quote) {
    const std::size_t end = rest_.find(quote);
    if (end == std::string_view::npos) refuse("this text has no closing quote");
    const std::string_view text = rest_.substr(0, end);
    rest_.remove_prefix(end + 1);
    return constant_formula(text);
  }

  [[nodiscard]] value input_named(std::string_view name) const {
    const bool is_earlier =
        find_field(entity_, name) == nullptr && find_field(former_, name) != nullptr;
    const field_model& field = field_called(is_earlier ? former_ : entity_, name);
    if (!is_scalar(field.kind)) refuse("a formula reads only fields with a single value");
    if (field.is_kept() && !is_earlier)
      refuse("a formula cannot read a count, sum, sequence or copy, as it would not follow it");
    const auto clears_it = [&field](const link_model& link) {
      return link.spec->rule == on_delete::clear && field.optional && has(link.by, &field);
    };
    if (std::ranges::any_of(entity_.links, clears_it))
      refuse("a formula cannot read a field that a link clears, as it would not follow it");
    return input_formula({field.name, is_earlier});
  }

  std::string_view text_, rest_;
  const entity_model& former_;
  const entity_model& entity_;
  std::size_t terms_ = 0;
};

}  // namespace

value parse_formula(std::string_view text, const entity_model& former, const entity_model& entity) {
  return formula_parser(text, former, entity).parse();
}

}  // namespace monotable::toolkit::operate
