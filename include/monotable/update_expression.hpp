#pragma once

// Untyped changes to an item, for `update_item`, `upsert_item` and `update_command::apply`.

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "monotable/placeholders.hpp"

namespace monotable {

/// The four clauses of an update expression. `erase` is DynamoDB's DELETE, which takes members out
/// of a set.
enum class update_clause : std::uint8_t { set, remove, add, erase };

/// One change to one path.
struct update_action {
  /// Your own action. It gets the text of its target, and returns the whole action without the
  /// clause's keyword, such as `target + " = " + out.add(5)`.
  using renderer = std::function<std::string(const std::string& target, placeholders& out)>;

  update_clause clause;
  path target;
  /// What is set, added or taken out. It is empty for a removal and for a custom action.
  std::optional<operand> argument{};
  /// Writes the text of a custom action. It is empty for any other.
  renderer custom{};
};

/// A list of changes to an item. Every right-hand side reads the item as it was before the update.
/// Unlike a command's methods, these change the object itself, and return it for chaining.
///
/// Errors: nothing is checked until a command that holds it is run. No two actions may change one
/// path, or a path and a part of it.
///
/// Lifetime: it keeps copies of what it is given. The reference that a chain returns is to the
/// object itself, so do not keep one that began with a temporary.
///
/// Threads: a change must not run at the same time as any other use.
class update_expression {
 public:
  update_expression();
  update_expression(const update_expression& other);
  update_expression(update_expression&& other) noexcept;
  update_expression& operator=(const update_expression& other);
  update_expression& operator=(update_expression&& other) noexcept;
  ~update_expression();

  /// Sets a place. `source` is a value, a path, `if_not_exists`, `list_append`, `sum` or
  /// `difference`.
  update_expression& set(const path& target, const operand& source);
  /// Sets a place only if it has no value yet.
  update_expression& set_if_absent(const path& target, const operand& source);
  /// Removes an attribute, a map's entry or a list's element.
  update_expression& remove(const path& target);
  /// These add to a number, or subtract from it. On an untyped item the number must exist; use
  /// `add` for one that may not.
  update_expression& increment(const path& target, const operand& amount);
  update_expression& decrement(const path& target, const operand& amount);
  /// These add the elements of a list to the end or the front of another. On an untyped item that
  /// list must exist.
  update_expression& append(const path& target, const operand& elements);
  update_expression& prepend(const path& target, const operand& elements);
  /// Adds members to a set, or a number to a number, as DynamoDB's ADD does. The target may be
  /// absent.
  update_expression& add(const path& target, const operand& addition);
  /// Takes the members of one set out of another.
  update_expression& remove_from_set(const path& target, const operand& members);
  /// Adds an action of your own to a clause. `render` is kept, and writes its text with stored
  /// names.
  update_expression& custom(update_clause clause, const path& target,
                            update_action::renderer render);
  /// These add an action that is already made, or all the actions of another expression.
  update_expression& push(update_action action);
  update_expression& push(const update_expression& more);

  /// Returns whether it has no action.
  [[nodiscard]] bool empty() const { return actions_.empty(); }
  /// Returns the actions, in the order in which they were added.
  [[nodiscard]] const std::vector<std::shared_ptr<const update_action>>& actions() const {
    return actions_;
  }

  /// Returns the text of the expression, with its actions grouped by clause, and adds its names and
  /// values to `out`.
  std::string render(placeholders& out) const;

 private:
  std::vector<std::shared_ptr<const update_action>> actions_;
};

}  // namespace monotable
