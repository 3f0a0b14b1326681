#include "monotable/update_expression.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "expression/inspect.hpp"
#include "monotable/detail/value/failure.hpp"

namespace monotable {

namespace {

/// One clause of an update expression, such as `SET a = :1, b = :2`.
struct clause_text {
  std::string_view keyword;
  /// Empty until the clause has an action.
  std::string text{};
};

/// DynamoDB allows each keyword only once in an expression, so actions are gathered by clause.
struct clause_texts {
  clause_text set{"SET "};
  clause_text remove{"REMOVE "};
  clause_text add{"ADD "};
  clause_text erase{"DELETE "};

  clause_text& of(update_clause clause) {
    switch (clause) {
      case update_clause::set: return set;
      case update_clause::remove: return remove;
      case update_clause::add: return add;
      case update_clause::erase: return erase;
    }
    detail::fail(errc::invalid_command, "the update has a clause that DynamoDB does not know");
  }
};

/// An index refers to a list as it was before the update, but some engines remove one path after
/// another. So elements are removed last, in an order in which that comes to the same.
std::vector<const update_action*> in_order_of_sending(const auto& actions) {
  std::vector<const update_action*> ordered;
  ordered.reserve(actions.size());
  for (const auto& action : actions) ordered.push_back(&*action);
  const auto removes_element = [](const update_action* action) {
    return action->clause == update_clause::remove && detail::is_element(action->target);
  };
  if (std::ranges::none_of(ordered, removes_element)) return ordered;
  std::ranges::sort(std::ranges::stable_partition(ordered, std::not_fn(removes_element)),
                    detail::is_removed_before, &update_action::target);
  return ordered;
}

}  // namespace

update_expression::update_expression() = default;
update_expression::update_expression(const update_expression& other) = default;
update_expression::update_expression(update_expression&& other) noexcept = default;
update_expression& update_expression::operator=(const update_expression& other) = default;
update_expression& update_expression::operator=(update_expression&& other) noexcept = default;
update_expression::~update_expression() = default;

update_expression& update_expression::push(update_action action) {
  actions_.push_back(std::make_shared<update_action>(std::move(action)));
  return *this;
}

update_expression& update_expression::push(const update_expression& more) {
  actions_.insert(actions_.end(), more.actions_.begin(), more.actions_.end());
  return *this;
}

update_expression& update_expression::set(const path& target, const operand& source) {
  return push({.clause = update_clause::set, .target = target, .argument = source});
}

update_expression& update_expression::set_if_absent(const path& target, const operand& source) {
  return set(target, if_not_exists(target, source));
}

update_expression& update_expression::remove(const path& target) {
  return push({.clause = update_clause::remove, .target = target});
}

update_expression& update_expression::increment(const path& target, const operand& amount) {
  return set(target, sum(target, amount));
}

update_expression& update_expression::decrement(const path& target, const operand& amount) {
  return set(target, difference(target, amount));
}

update_expression& update_expression::append(const path& target, const operand& elements) {
  return set(target, list_append(target, elements));
}

update_expression& update_expression::prepend(const path& target, const operand& elements) {
  return set(target, list_append(elements, target));
}

update_expression& update_expression::add(const path& target, const operand& addition) {
  return push({.clause = update_clause::add, .target = target, .argument = addition});
}

update_expression& update_expression::remove_from_set(const path& target, const operand& members) {
  return push({.clause = update_clause::erase, .target = target, .argument = members});
}

update_expression& update_expression::custom(update_clause clause, const path& target,
                                             update_action::renderer render) {
  return push({.clause = clause, .target = target, .custom = std::move(render)});
}

std::string update_expression::render(placeholders& out) const {
  clause_texts clauses;
  for (const update_action* action : in_order_of_sending(actions_)) {
    clause_text& clause = clauses.of(action->clause);
    clause.text += clause.text.empty() ? clause.keyword : ", ";
    const std::string target = out.add(action->target);
    clause.text += action->custom ? action->custom(target, out) : target;
    if (action->argument) {
      clause.text.append(action->clause == update_clause::set ? " = " : " ")
          .append(out.add(*action->argument));
    }
  }
  std::string text;
  for (const clause_text* clause : {&clauses.set, &clauses.remove, &clauses.add, &clauses.erase}) {
    if (!clause->text.empty()) text.append(text.empty() ? "" : " ").append(clause->text);
  }
  return text;
}

}  // namespace monotable
