#include "expression/inspect.hpp"

#include <algorithm>

namespace monotable::detail {

bool encloses(const path& outer, const path& inner) {
  return outer.root() == inner.root() && outer.steps().size() <= inner.steps().size() &&
         std::equal(outer.steps().begin(), outer.steps().end(), inner.steps().begin());
}

bool is_element(const path& place) { return place.is_nested() && place.steps().back().is_index; }

void for_each_path(const operand& term, function_ref<void(const path&)> visit) {
  if (term.type() == operand::kind::path) visit(term.place());
  for (const operand& argument : term.arguments()) for_each_path(argument, visit);
}

void for_each_path(const condition& test, function_ref<void(const path&)> visit) {
  for (const operand& term : test.operands()) for_each_path(term, visit);
  for (const condition& child : test.children()) for_each_path(child, visit);
}

bool has_custom(const condition& test) {
  return test.type() == condition::kind::custom || std::ranges::any_of(test.children(), has_custom);
}

operand map_leaves(const operand& term, function_ref<operand(const operand&)> replace) {
  if (term.arguments().empty()) return replace(term);
  std::vector<operand> arguments;
  arguments.reserve(term.arguments().size());
  for (const operand& argument : term.arguments())
    arguments.push_back(map_leaves(argument, replace));
  return {term.type(), std::move(arguments)};
}

condition map_tests(const condition& test, function_ref<condition(const condition&)> replace) {
  switch (test.type()) {
    case condition::kind::empty:
    case condition::kind::custom: return test;
    case condition::kind::negation: return !map_tests(test.children().front(), replace);
    case condition::kind::all:
    case condition::kind::any: {
      condition joined;
      for (const condition& child : test.children()) {
        const condition next = map_tests(child, replace);
        joined = test.type() == condition::kind::all ? joined && next : joined || next;
      }
      return joined;
    }
    default: return replace(test);
  }
}

condition never(const path& any_attribute) {
  return exists(any_attribute) && not_exists(any_attribute);
}

bool is_removed_before(const path& one, const path& other) {
  const auto rank = [](const path& place) {
    return std::pair(place.steps().size(), place.is_nested() ? place.steps().back().index : 0);
  };
  return rank(one) > rank(other);
}

}  // namespace monotable::detail
