#include "request/field_changes.hpp"

#include <algorithm>
#include <cmath>

#include "expression/evaluate.hpp"
#include "expression/inspect.hpp"
#include "monotable/detail/schema/stored_format.hpp"
#include "schema/encryption.hpp"
#include "schema/field_expressions.hpp"
#include "schema/item_writing.hpp"
#include "schema/type_check.hpp"
#include "value/attempt.hpp"
#include "value/text.hpp"
#include "wire/json_writer.hpp"

namespace monotable::detail {
namespace {

bool is_arithmetic(const operand& term) {
  return term.type() == operand::kind::sum || term.type() == operand::kind::difference;
}

/// The largest float is still itself after any smaller number has been added.
bool can_overflow_float(const operand& term) {
  return term.type() == operand::kind::literal &&
         std::abs(term.literal().as_number().to_double()) > 1e30;
}

format format_at(const resolved_path& place) {
  return place.declared != nullptr ? place.declared->stored_format : format::native;
}

/// Whether NULL is a value of the place's type, and not a spelling of no value.
bool stores_null(const resolved_path& place) {
  const type_spec* type = place.type;
  return type == nullptr || type->kind == field_kind::any || type->kind == field_kind::null ||
         (place.declared == nullptr && type->optional);
}

/// Whether every value of one type can be read as the other. Null is a place of any type.
bool always_fits(const type_spec* source, const type_spec* target) {
  if (target == nullptr || target->kind == field_kind::any) return true;
  if (source == nullptr) return false;
  if (target->single_precision)
    return source->single_precision || source->kind == field_kind::integer;
  if (target->kind == field_kind::integer)
    return source->kind == field_kind::integer && source->least >= target->least &&
           source->most <= target->most;
  if (is_number(target->kind)) return is_number(source->kind);
  if (source->kind != target->kind || source->time_precision != target->time_precision)
    return false;
  if (target->element != nullptr)
    return always_fits(source->element, target->element) &&
           (target->element->optional || !source->element->optional);
  if (target->kind == field_kind::structure)
    return source->members.data() == target->members.data();
  const auto is_allowed = [target](std::string_view text) {
    return std::ranges::contains(target->allowed_strings(), text);
  };
  return target->allowed_strings().empty() ||
         (!source->allowed_strings().empty() &&
          std::ranges::all_of(source->allowed_strings(), is_allowed));
}

/// Resolves one action, and notes in `change` what it needs.
class action_resolver {
 public:
  action_resolver(const entity_model& entity, const resolved_path& target, field_change& change)
      : entity_(entity), target_(target), change_(change) {}

  /// Nothing when the action has no effect.
  std::optional<update_action> resolve(const update_action& action) {
    if (action.custom)
      return update_action{
          .clause = action.clause, .target = target_.place, .custom = action.custom};
    if (!action.argument) return removal();
    const operand& argument = *action.argument;
    if (action.clause == update_clause::erase) check_is_of_set(argument);
    const bool has_default_members =
        !target_.place.is_nested() && is_set_with_default(*target_.field);
    // Only the library can tell whether such a set would be left empty.
    if (has_default_members &&
        (action.clause == update_clause::erase || argument.type() != operand::kind::literal))
      change_.remote = false;
    if (action.clause == update_clause::erase && is_element(target_.place)) change_.remote = false;
    if (action.clause != update_clause::set) {
      take_null_as_absent(target_);
      leave_default_to_library(*target_.field);
    }
    if (argument.type() != operand::kind::literal) {
      const operand source = resolve_source(argument, nullptr);
      keep_in_range(source);
      return update_action{action.clause, target_.place, source};
    }
    const value& plain = argument.literal();
    if (action.clause != update_clause::set) {
      if (is_empty_set(plain)) return std::nullopt;
      return update_action{action.clause, target_.place, checked(plain)};
    }
    if (has_default_members && is_empty_set(plain)) fail_on_emptied_set();
    const bool whole_field = !target_.place.is_nested();
    const bool means_absent =
        is_empty_set(plain) ||
        (plain.is_null() && target_.type != nullptr && target_.type->optional) ||
        (target_.field->role == field_role::expiry &&
         as_read_back(*target_.field, plain).is_null());
    if (target_.declared != nullptr && means_absent) return removal();
    const value resolved = checked(plain);
    if (whole_field) change_.outright = resolved;
    return update_action{action.clause, target_.place, resolved};
  }

 private:
  /// Other writers store an empty list or set, or an unset value, as NULL. DynamoDB cannot compute
  /// with that, so such an item is left to the library.
  void take_null_as_absent(const resolved_path& place) {
    const field_spec* declared = place.declared;
    if (declared != nullptr && !declared->may_be_absent()) return;
    if (is_element(place.place) && !stores_null(place)) return;
    change_.null_means_absent.push_back(place.place);
    if (change_.remote && is_transparent(*place.field)) {
      change_.precondition =
          change_.precondition && !has_type(stored_path(entity_, place.place), value_type::null);
    }
  }

  /// DynamoDB would compute from nothing where the field reads as its default.
  void leave_default_to_library(const field_model& field) {
    if (field.default_value.empty() || !change_.remote || !is_transparent(field)) return;
    if (!is_empty_set(field.default_value.get()))
      change_.precondition = change_.precondition && !is_unset(field.locations.front());
  }

  void check_is_of_set(const operand& members) const {
    const field_kind kind = target_.type != nullptr ? target_.type->kind : field_kind::any;
    const bool may_be_set =
        members.type() != operand::kind::literal || is_set(members.literal().type());
    if (!may_be_set || (kind != field_kind::set && kind != field_kind::any))
      fail(errc::invalid_command, "members can be taken only out of a set");
  }

  update_action removal() {
    const field_spec* declared = target_.declared;
    if (declared != nullptr && !declared->may_be_absent() && declared->role != field_role::expiry) {
      fail(errc::invalid_command, "a required field cannot be removed");
    }
    if (!target_.place.is_nested()) change_.outright = value();
    return {update_clause::remove, target_.place};
  }

  [[nodiscard]] value checked(const value& plain) const {
    if (target_.type != nullptr) check_value(*target_.type, plain);
    // Writing the request would find these faults too, but by then the error could not name the
    // field.
    if (plain.type() == value_type::string && plain.as_string().size() <= max_item_bytes) {
      require_utf8(plain.as_string());
    } else if (!is_opaque(target_.field->stored_format)) {
      json_writer out;
      attribute_writer measured(out);
      measured.write(plain);
      if (measured.stored_size() > max_item_bytes)
        fail(errc::invalid_value, "the value is larger than DynamoDB's items can be");
    }
    return target_.resolve(plain);
  }

  /// `identity` stands in for an absent path: 0 in a sum, an empty list in a join.
  operand resolve_source(const operand& term, const value* identity) {
    const auto& arguments = term.arguments();
    if (term.type() == operand::kind::literal) {
      if (identity == nullptr || identity->type() != value_type::number)
        return checked(term.literal());
      if (!term.literal().as_number().is_integer() && target_.type != nullptr)
        check_value(*target_.type, term.literal());
      return term;
    }
    if (term.type() == operand::kind::merge) {
      change_.remote = false;
      return {term.type(), {read(arguments.at(0).place()).place, arguments.at(1)}};
    }
    // DynamoDB takes no size in an update, and arithmetic only as the whole right-hand side.
    if (term.type() == operand::kind::size || std::ranges::any_of(arguments, is_arithmetic))
      change_.remote = false;
    if (term.type() == operand::kind::size)
      return {term.type(), {resolve_source(arguments.at(0), nullptr)}};
    if (term.type() == operand::kind::if_not_exists) {
      const resolved_path source = read(arguments.at(0).place());
      const bool can_hold_null = source.type == nullptr || source.type->kind == field_kind::any ||
                                 source.type->kind == field_kind::null;
      if (identity != nullptr || !can_hold_null) take_null_as_absent(source);
      return if_not_exists(source.place, resolve_source(arguments.at(1), identity));
    }
    if (term.type() != operand::kind::path) {
      if (target_.is_formatted_member())
        fail(errc::invalid_command, "a nested member that has a format can only be set to a value");
      const value neutral = is_arithmetic(term) ? value(0) : value(list());
      if (target_.type != nullptr && !is_number(target_.type->kind))
        check_value(*target_.type, neutral);
      return {
          term.type(),
          {resolve_source(arguments.at(0), &neutral), resolve_source(arguments.at(1), &neutral)}};
    }
    const resolved_path source = read(term.place());
    const std::optional<value> implied = implied_value(source);
    if (implied || identity != nullptr) take_null_as_absent(source);
    // DynamoDB has no empty set to stand in for an absent one.
    if (implied && is_empty_set(*implied)) change_.remote = false;
    if (implied) return if_not_exists(source.place, *implied);
    if (identity != nullptr) return if_not_exists(source.place, *identity);
    if (change_.remote)
      change_.precondition = change_.precondition && exists(stored_path(entity_, source.place));
    keep_null_out(source);
    return source.place;
  }

  /// DynamoDB would copy a NULL into any place, so such an item is left to the library.
  void keep_null_out(const resolved_path& source) {
    const bool may_be_null =
        stores_null(source) || (source.declared != nullptr && source.declared->may_be_absent());
    if (!may_be_null || stores_null(target_)) return;
    change_.copies_null.push_back(target_);
    if (change_.remote)
      change_.precondition =
          change_.precondition && !has_type(stored_path(entity_, source.place), value_type::null);
  }

  resolved_path read(const path& place) {
    resolved_path source = resolve_path(entity_, place);
    const bool same_format = format_at(source) == format_at(target_);
    if (!same_format && (source.is_formatted_member() || target_.is_formatted_member())) {
      fail(errc::invalid_command,
           "a nested member can only be copied between places of one format");
    }
    if (target_.place.is_nested() && differ_in_decimals(source.type, target_.type))
      fail(errc::invalid_command,
           "a time cannot be copied into a nested place of another precision");
    if (source.field->is_encrypted() && !target_.field->is_encrypted())
      fail(errc::invalid_command,
           concat("it would get the plain text of the encrypted field ", source.field->name));
    add_once(change_.sources, source.field);
    if (!always_fits(source.type, target_.type)) change_.remote = false;
    change_.remote = change_.remote && same_format && is_transparent(*source.field);
    if (source.is_within_default()) leave_default_to_library(*source.field);
    return source;
  }

  /// A sum that left an integer's range would make the item unreadable. A condition can bound a
  /// path plus a number; any other sum is left for the library to compute and check.
  void keep_in_range(const operand& arithmetic) {
    const type_spec* type = target_.type;
    if (!is_arithmetic(arithmetic) || type == nullptr) return;
    if (type->single_precision && std::ranges::any_of(arithmetic.arguments(), can_overflow_float))
      change_.remote = false;
    if (type->kind != field_kind::integer || target_.field->role == field_role::revision) return;
    const operand& base = arithmetic.arguments()[0];
    const operand& amount = arithmetic.arguments()[1];
    change_.remote = change_.remote && amount.type() == operand::kind::literal &&
                     base.type() == operand::kind::if_not_exists &&
                     base.arguments()[1].type() == operand::kind::literal;
    if (!change_.remote) return;
    const decimal delta = arithmetic.type() == operand::kind::sum ? amount.literal().as_number()
                                                                  : -amount.literal().as_number();
    const path place = stored_path(entity_, base.arguments()[0].place());
    const condition fits = delta.is_negative() ? place >= decimal(type->least) - delta
                                               : place <= decimal(type->most) - delta;
    const decimal from_absent = base.arguments()[1].literal().as_number() + delta;
    const bool absent_fits = from_absent >= type->least && from_absent <= type->most;
    change_.precondition = change_.precondition && (absent_fits ? fits || not_exists(place) : fits);
  }

  const entity_model& entity_;
  const resolved_path& target_;
  field_change& change_;
};

/// Gives a new item the defaults of the containers whose parts the change reads or alters.
void add_defaults(const field_change& change, item& fields) {
  const auto alters_part = [](const auto& action) {
    return action->target.is_nested() || action->clause != update_clause::set ||
           (action->argument && action->argument->type() == operand::kind::merge);
  };
  std::vector<const field_model*> used = change.sources;
  std::erase(used, change.field);
  if (std::ranges::any_of(change.actions.actions(), alters_part)) used.push_back(change.field);
  for (const field_model* field : used) {
    if (!is_scalar(field->kind) && !field->default_value.empty())
      fields.emplace(field->name, field->default_value.get());
  }
}

/// DynamoDB closes up a list whose set is emptied, and puts an element that is past a list's end at
/// that end. Either would leave values at other indexes than the caller means.
void check_keeps_indexes(const update_action& action, const item& before) {
  if (!is_element(action.target) || !action.argument) return;
  const value* held = find(before, action.target);
  const value* elements = find(before, action.target.parent());
  if (action.clause == update_clause::erase) {
    if (held == nullptr || action.argument->type() != operand::kind::literal) return;
    update_expression removal;
    removal.push({update_clause::erase, path("set"), action.argument});
    if (apply_update(removal, {{"set", *held}}).empty())
      fail(errc::invalid_value,
           "this would leave an empty set in a list, which cannot be stored; remove the element "
           "instead",
           action.target.to_string());
    return;
  }
  const bool is_plain_set =
      action.clause == update_clause::set && action.argument->arguments().empty();
  if (!is_plain_set && elements != nullptr && elements->type() == value_type::list &&
      action.target.steps().back().index > elements->as_list().size())
    fail(errc::invalid_command, "the list is too short to have this element",
         action.target.to_string());
}

/// The term, with its fallback wherever it would read the element.
operand without_element(const operand& term, const path& element) {
  const auto& arguments = term.arguments();
  if (arguments.empty()) return term;
  if (term.type() == operand::kind::if_not_exists &&
      arguments[0].place().to_string() == element.to_string())
    return without_element(arguments[1], element);
  std::vector<operand> inner;
  inner.reserve(arguments.size());
  for (const operand& argument : arguments) inner.push_back(without_element(argument, element));
  return {term.type(), std::move(inner)};
}

/// The actions, as they would be if a list's element were absent. Taking it out of the list would
/// move the others.
update_expression without_element(const update_expression& actions, const path& element) {
  update_expression changed;
  for (const auto& one : actions.actions()) {
    update_action action = *one;
    const bool is_target = action.target.to_string() == element.to_string();
    if (is_target && action.clause == update_clause::erase) continue;
    if (is_target && action.clause == update_clause::add) action.clause = update_clause::set;
    if (action.argument) action.argument = without_element(*action.argument, element);
    changed.push(std::move(action));
  }
  return changed;
}

/// A NULL that was copied is no value.
item without_copied_nulls(const field_change& change, item after) {
  for (const resolved_path& target : change.copies_null) {
    const value* copied = find(after, target.place);
    if (copied == nullptr || !copied->is_null()) continue;
    if (target.declared == nullptr || !target.declared->may_be_absent())
      fail(errc::invalid_value, "this needs a value, and what the update copies has none",
           target.place.to_string());
    update_expression removal;
    removal.remove(target.place);
    after = apply_update(removal, after);
  }
  return after;
}

}  // namespace

void field_changes::add(const update_action& action) {
  const resolved_path target = resolve_path(entity_, action.target);
  const field_model& field = *target.field;
  const auto earlier = std::ranges::find(changes_, &field, &field_change::field);
  field_change fresh{.field = &field, .remote = is_transparent(field)};
  field_change& change = earlier != changes_.end() ? *earlier : fresh;

  within(action.target.to_string(), [&] {
    for (const auto& other : change.actions.actions()) {
      if (encloses(other->target, target.place) || encloses(target.place, other->target)) {
        fail(errc::invalid_command,
             "one update cannot change a path twice, or a path and a part of it");
      }
    }
    auto resolved = concealing(
        &field, [&] { return action_resolver(entity_, target, change).resolve(action); });
    if (!resolved) return;
    change.actions.push(std::move(*resolved));
    // Only the library can tell that a variant would be left with exactly one alternative.
    if (target.is_alternative) change.remote = false;
    if (!change.remote || change.outright) return;
    if (const path stored = stored_path(entity_, target.place); stored.is_nested()) {
      // Engines disagree on setting an element past a list's end, so the library does that itself.
      change.precondition =
          change.precondition &&
          (is_element(stored) ? exists(stored) : has_type(stored.parent(), value_type::map));
    }
  });
  if (changes_.empty()) changes_.reserve(8);
  if (!fresh.actions.empty()) changes_.push_back(std::move(fresh));
}

const field_change* field_changes::of(const field_model& field) const {
  const auto found = std::ranges::find(changes_, &field, &field_change::field);
  return found != changes_.end() ? &*found : nullptr;
}

item field_changes::apply(std::span<const field_model* const> changed, item before) const {
  update_expression actions;
  update_expression nulls;
  for (const field_model* field : changed) {
    const field_change* change = of(*field);
    if (change == nullptr) continue;
    add_defaults(*change, before);
    update_expression own = change->actions;
    for (const path& place : change->null_means_absent) {
      const value* stored = find(before, place);
      if (stored == nullptr || !stored->is_null()) continue;
      if (is_element(place)) {
        own = without_element(own, place);
      } else {
        nulls.remove(place);
      }
    }
    for (const auto& action : own.actions()) check_keeps_indexes(*action, before);
    actions.push(own);
  }
  if (!nulls.empty()) before = apply_update(nulls, before);
  item after = apply_update(actions, before);
  for (const field_model* field : changed) {
    const field_change* change = of(*field);
    if (change == nullptr || change->outright) continue;
    after = without_copied_nulls(*change, std::move(after));
    if (!is_set_with_default(*field)) continue;
    const value* left = find(after, field->name);
    if (left == nullptr || is_empty_set(*left)) fail_on_emptied_set(field->name);
  }
  return after;
}

operand field_changes::stored_operand(const field_model& field, const operand& resolved) const {
  return map_leaves(resolved, [&](const operand& leaf) -> operand {
    if (leaf.type() == operand::kind::path) return stored_path(entity_, leaf.place());
    return field.stored_format == format::native ? leaf : operand(to_stored(field, leaf.literal()));
  });
}

}  // namespace monotable::detail
