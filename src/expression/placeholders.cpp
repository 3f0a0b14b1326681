#include "monotable/placeholders.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "expression/inspect.hpp"
#include "value/text.hpp"

namespace monotable {

namespace {
/// Room for this many names or values is reserved when the first is added.
constexpr std::size_t usual_count = 8;
}  // namespace

std::string placeholders::numbered(std::string_view prefix, std::size_t number) {
  std::array<char, 24> text{};
  char* digits = std::ranges::copy(prefix, text.data()).out;
  return {text.data(), std::to_chars(digits, text.data() + text.size(), number).ptr};
}

std::string placeholders::add_name(const std::string& name) {
  const auto number = static_cast<std::size_t>(std::ranges::find(names_, name) - names_.begin());
  if (names_.empty()) names_.reserve(usual_count);
  if (number == names_.size()) names_.push_back(name);
  return name_placeholder(number);
}

std::string placeholders::add(const path& place) {
  std::string text = add_name(place.root());
  for (const path::step& next : place.steps()) {
    text += next.is_index ? detail::concat("[", std::to_string(next.index), "]")
                          : "." + add_name(next.name);
  }
  return text;
}

std::string placeholders::add(const operand& term) {
  using enum operand::kind;
  if (term.type() == path) return add(term.place());
  if (term.type() == literal) {
    if (values_.empty()) values_.reserve(usual_count);
    values_.push_back(term);
    return value_placeholder(values_.size() - 1);
  }
  const std::string first = add(term.arguments().at(0));
  if (term.type() == size) return detail::concat("size(", first, ")");
  const std::string second = add(term.arguments().at(1));
  if (term.type() == merge) return detail::concat("merge(", first, ", ", second, ")");
  if (term.type() == sum) return detail::concat(first, " + ", second);
  if (term.type() == difference) return detail::concat(first, " - ", second);
  return detail::concat(term.type() == list_append ? "list_append(" : "if_not_exists(", first, ", ",
                        second, ")");
}

std::string render_projection(const std::vector<path>& paths, placeholders& out) {
  std::string text;
  for (const path& place : paths) {
    // DynamoDB refuses paths that overlap. So a path is left out if it lies below another, or if it
    // repeats an earlier one.
    const bool covered = std::ranges::any_of(paths, [&](const path& other) {
      const bool comes_earlier = &other < &place;
      const bool is_shorter = other.steps().size() < place.steps().size();
      return detail::encloses(other, place) && (comes_earlier || is_shorter);
    });
    if (!covered) text.append(text.empty() ? "" : ", ").append(out.add(place));
  }
  return text;
}

}  // namespace monotable
