#include "expression/evaluate.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "expression/inspect.hpp"
#include "value/attempt.hpp"
#include "value/text.hpp"

namespace monotable::detail {
namespace {

std::optional<value> size_of(const value* subject) {
  if (subject == nullptr) return std::nullopt;
  switch (subject->type()) {
    case value_type::string: return utf16_length(subject->as_string());
    case value_type::binary: return subject->as_binary().size();
    case value_type::list: return subject->as_list().size();
    case value_type::map: return subject->as_map().size();
    default:
      return is_set(subject->type()) ? std::optional<value>(set_members(*subject).size())
                                     : std::nullopt;
  }
}

/// As RFC 7396 has it.
value with_patch(value target, const value& patch) {
  if (patch.type() != value_type::map) return patch;
  if (target.type() != value_type::map) target = item();
  item& members = target.as_map();
  for (const auto& [name, change] : patch.as_map()) {
    if (change.is_null()) {
      members.erase(name);
    } else {
      members[name] = with_patch(std::move(members[name]), change);
    }
  }
  return target;
}

std::optional<value> evaluate(const operand& term, const item& attributes);

value evaluate_present(const operand& term, const item& attributes) {
  auto found = evaluate(term, attributes);
  if (!found) fail(errc::invalid_value, "the update reads a path that the item lacks");
  return std::move(*found);
}

std::optional<value> evaluate(const operand& term, const item& attributes) {
  const auto& arguments = term.arguments();
  switch (term.type()) {
    case operand::kind::literal: term.literal().require_valid(); return term.literal();
    case operand::kind::size: {
      const auto measured = evaluate(arguments[0], attributes);
      return size_of(measured ? &*measured : nullptr);
    }
    case operand::kind::path: {
      const value* found = find(attributes, term.place());
      return found != nullptr ? std::optional(*found) : std::nullopt;
    }
    case operand::kind::merge:
      return with_patch(evaluate(arguments[0], attributes).value_or(value()),
                        arguments[1].literal());
    case operand::kind::if_not_exists: {
      auto found = evaluate(arguments[0], attributes);
      return found ? found : evaluate(arguments[1], attributes);
    }
    default: break;
  }
  auto left = evaluate(arguments[0], attributes);
  const auto right = evaluate(arguments[1], attributes);
  if (!left || !right) return std::nullopt;
  if (term.type() == operand::kind::sum) return left->as_number() + right->as_number();
  if (term.type() == operand::kind::difference) return left->as_number() - right->as_number();
  left->as_list().insert(left->as_list().end(), right->as_list().begin(), right->as_list().end());
  return left;
}

/// The bytes of both values, if both are strings or both are binaries.
std::optional<std::pair<std::string_view, std::string_view>> as_texts(const value& left,
                                                                      const value& right) {
  if (left.type() != right.type()) return std::nullopt;
  if (left.type() == value_type::string) return {{left.as_string(), right.as_string()}};
  if (left.type() == value_type::binary)
    return {{as_text(left.as_binary()), as_text(right.as_binary())}};
  return std::nullopt;
}

bool has_element(const list& elements, const value& sought) {
  return std::ranges::find(elements, sought) != elements.end();
}

bool test_pair(condition::kind test, const value& left, const value& right) {
  using enum condition::kind;
  const auto texts = as_texts(left, right);
  switch (test) {
    case less: return compare(left, right) < 0;
    case less_equal: return compare(left, right) <= 0;
    case greater: return compare(left, right) > 0;
    case greater_equal: return compare(left, right) >= 0;
    case begins_with: return texts && texts->first.starts_with(texts->second);
    case has_type: return to_string(left.type()) == right.as_string();
    case contains:
      if (texts) return texts->first.contains(texts->second);
      if (left.type() == value_type::list) return has_element(left.as_list(), right);
      return is_set(left.type()) && has_element(set_members(left), right);
    default: return left == right;
  }
}

bool test_holds(const condition& test, const item& attributes) {
  using enum condition::kind;
  const auto& operands = test.operands();
  const auto subject = evaluate(operands.at(0), attributes);
  const auto against = [&](condition::kind comparison, const operand& other) {
    const auto right = evaluate(other, attributes);
    return subject && right && test_pair(comparison, *subject, *right);
  };
  switch (test.type()) {
    case exists: return subject.has_value();
    case not_exists: return !subject;
    case not_equal: return !against(equal, operands.at(1));
    case between:
      return against(greater_equal, operands.at(1)) && against(less_equal, operands.at(2));
    case in:
      return std::any_of(operands.begin() + 1, operands.end(),
                         [&](const operand& choice) { return against(equal, choice); });
    default: return against(test.type(), operands.at(1));
  }
}

/// The value at `place`. If it is missing, it is added as null, along with any missing parents. An
/// index past the end of a list appends an element, but only as the last step of the path.
value& make_place(item& attributes, const path& place) {
  value* at = &attributes[place.root()];
  for (const path::step& next : place.steps()) {
    if (!next.is_index) {
      if (at->is_null()) *at = item();
      at = &at->as_map()[next.name];
      continue;
    }
    if (at->is_null()) *at = list();
    list& elements = at->as_list();
    if (next.index >= elements.size() && &next != &place.steps().back()) {
      fail(errc::invalid_value, "the list has no such element");
    }
    at = next.index < elements.size() ? &elements[next.index] : &elements.emplace_back();
  }
  return *at;
}

void remove_place(item& attributes, const path& place) {
  if (find(attributes, place) == nullptr) return;
  if (!place.is_nested()) {
    attributes.erase(place.root());
    return;
  }
  value& parent = make_place(attributes, place.parent());
  if (const path::step& last = place.steps().back(); last.is_index) {
    parent.as_list().erase(parent.as_list().begin() + static_cast<std::ptrdiff_t>(last.index));
  } else {
    parent.as_map().erase(last.name);
  }
}

/// What the action leaves at its target; nothing for a removal.
std::optional<value> outcome_of(const update_action& action, const item& before) {
  if (action.custom) {
    fail(errc::invalid_command,
         "only DynamoDB can evaluate a custom action, but here the library must compute the new "
         "value");
  }
  if (!action.argument) return std::nullopt;
  value argument = evaluate_present(*action.argument, before);
  const value* old = find(before, action.target);
  if (action.clause == update_clause::set) return argument;
  if (old == nullptr)
    return action.clause == update_clause::add ? std::optional(argument) : std::nullopt;
  if (argument.type() == value_type::number) return old->as_number() + argument.as_number();

  list members = set_members(*old);
  const list named = set_members(argument);
  if (action.clause == update_clause::add) {
    members.insert(members.end(), named.begin(), named.end());
  } else {
    std::erase_if(members, [&](const value& member) {
      return std::ranges::binary_search(
          named, member, [](const value& a, const value& b) { return compare(a, b) < 0; });
    });
  }
  return members.empty() ? std::nullopt : std::optional(make_set(old->type(), members));
}

}  // namespace

const value* find(const item& attributes, const path& place) {
  const value* at = find(attributes, place.root());
  for (const path::step& next : place.steps()) {
    if (at == nullptr || at->type() != (next.is_index ? value_type::list : value_type::map))
      return nullptr;
    if (next.is_index && next.index >= at->as_list().size()) return nullptr;
    at = next.is_index ? &at->as_list()[next.index] : find(at->as_map(), next.name);
  }
  return at;
}

bool holds(const condition& test, const item& attributes) {
  const auto child_holds = [&](const condition& child) { return holds(child, attributes); };
  switch (test.type()) {
    case condition::kind::empty: return true;
    case condition::kind::all: return std::ranges::all_of(test.children(), child_holds);
    case condition::kind::any: return std::ranges::any_of(test.children(), child_holds);
    case condition::kind::negation: return !child_holds(test.children().front());
    case condition::kind::custom:
      fail(
          errc::invalid_command,
          "only DynamoDB can evaluate a custom condition, but here the library must test the item");
    default: return test_holds(test, attributes);
  }
}

item apply_update(const update_expression& changes, const item& before) {
  item after = before;
  std::vector<path> removals;
  const auto apply = [&](const update_action& action) {
    within(action.target.to_string(), [&] {
      if (auto outcome = outcome_of(action, before)) {
        make_place(after, action.target) = std::move(*outcome);
      } else if (find(before, action.target) != nullptr) {
        removals.push_back(action.target);
      }
    });
  };
  // Elements past the end of a list are appended in the order of their indexes.
  std::multimap<std::size_t, const update_action*> by_index;
  for (const auto& action : changes.actions()) {
    if (is_element(action->target)) {
      by_index.emplace(action->target.steps().back().index, &*action);
    } else {
      apply(*action);
    }
  }
  for (const auto& [index, action] : by_index) apply(*action);
  std::ranges::sort(removals, is_removed_before);
  for (const path& place : removals) remove_place(after, place);
  return after;
}

}  // namespace monotable::detail
