#include "toolkit/operate/migrate/steps.hpp"

#include <algorithm>
#include <ranges>

#include "schema/item_writing.hpp"
#include "toolkit/operate/migrate/formula_text.hpp"
#include "toolkit/support/text/expression_language.hpp"
#include "toolkit/support/text/field_input.hpp"
#include "toolkit/support/text/field_output.hpp"
#include "versions/field_conversion.hpp"
#include "versions/formula.hpp"
#include "versions/recorded_shape.hpp"
#include "versions/shape_rules.hpp"

namespace monotable::toolkit::operate {
namespace {

std::string full_name(const entity_model& entity, std::string_view field) {
  return concat(entity.spec.name, ".", field);
}

std::string where_text(const condition& where) {
  return where.empty() ? "" : " where " + print_condition(where);
}

/// Notes a step that makes something, and returns the steps of its entity.
version_steps& add_making(script& to, entity_pair of, const std::string& line) {
  to.lines.push_back(to.way == direction::up ? line : "undo: " + line);
  entity_change& change = to.change_of(of);
  change.makes = true;
  return change.steps;
}

/// The same for one that removes. On the way down, only keys and claims can be made again.
version_steps& add_removal(script& to, entity_pair of, const std::string& line,
                           bool is_reversible) {
  to.lines.push_back(to.way == direction::up ? line : "undo: " + line);
  if (to.way == direction::up) {
    to.destroys();
  } else if (!is_reversible) {
    to.cannot_reverse(line, true);
  }
  return to.change_of(of).steps;
}

/// A key-only field that the new entity lacks goes when its keys are rewritten.
void warn_of_key_only_fields(script& to, entity_pair of) {
  if (to.way == direction::down) return;
  for (const field_model& old : of.former->fields) {
    if (old.storage == field_storage::key_only && find_field(*of.entity, old.name) == nullptr)
      add_once(to.losses, concat("overwrite the keys that hold ", full_name(*of.former, old.name)));
  }
}

void require_attribute(const field_spec& field) {
  require(field.has_attribute(), field.name,
          "this step needs a field that has an attribute, not a key-only one");
}

field_rule& rule_for(version_steps& steps, const named_field& old, const named_field& field) {
  require(old.names.size() == field.names.size(), field.spec->name,
          "a value cannot move into a structure or out of one");
  for (field_rule& rule : steps.rules) {
    if (rule.from == old.names && rule.to == field.names) return rule;
    require(rule.from != old.names && rule.to != field.names, field.spec->name,
            "two steps give this field different old or new names");
  }
  return steps.rules.emplace_back(field_rule{old.names, field.names});
}

/// Whether a value shows by itself that it has been converted.
bool is_repeatable(const field_spec& old, const field_spec& field, const value_change& change) {
  return !change.compounds() && !is_ambiguous(old, field);
}

bool loses_detail(const field_spec& old, const field_spec& field, const value_change& change) {
  const format form = field.stored_format;
  const bool keeps_millis = form == format::epoch_millis || is_finer_than_millis(form);
  if (form != old.stored_format && alters_values(form) && !keeps_millis) return true;
  if ((old.kind == field_kind::list && field.kind == field_kind::set) ||
      (change.factor && change.factor->is_zero()))
    return true;
  // Two values become one, unless each new one was free.
  const auto earlier = old.type->allowed_strings();
  std::set<std::string> taken;
  return std::ranges::any_of(change.replacements, [&](const auto& entry) {
    const bool was_free =
        old.kind != field.kind || change.replacements.contains(entry.second) ||
        (!earlier.empty() && std::ranges::find(earlier, entry.second) == earlier.end());
    return !taken.insert(entry.second).second || !was_free;
  });
}

std::string describe_conversion(entity_pair of, const named_field& old, const named_field& field,
                                const value_change& change) {
  std::string line = concat("convert ", full_name(*of.entity, field.text()));
  if (change.factor) line += ", multiplying by " + change.factor->to_string();
  for (const auto& [from, to] : change.replacements) line += concat(", ", from, " to ", to);
  if (field_conversion::changes_default({old.spec, field.spec}))
    line += ", storing its old default where it is missing";
  return line + where_text(change.where);
}

const unique_model& unique_on(const entity_model& entity, const field_model& field) {
  const auto found = std::ranges::find(entity.uniques, &field, &unique_model::field);
  require(found != entity.uniques.end(), field.name,
          "the schema does not declare this field unique");
  return *found;
}

}  // namespace

std::string named_field::text() const { return join(names, "."); }

named_field field_at(const entity_model& entity, std::string_view text) {
  const field_model* top = match_field(entity, text);
  if (top == nullptr) top = entity.field_stored_as(text);
  if (top != nullptr) return {{std::string(top->name)}, &entity.spec.fields[top->position]};

  const auto names = text | std::views::split('.') | std::ranges::to<std::vector<std::string>>();
  top = &field_called(entity, names.empty() ? text : names.front());
  named_field found{{std::string(top->name)}, &entity.spec.fields[top->position]};
  for (const std::string& name : names | std::views::drop(1)) {
    const type_spec* structure = structure_in(*found.spec->type);
    const auto members = structure != nullptr ? structure->members : std::span<const field_spec>();
    const auto member = std::ranges::find(members, name, &field_spec::name);
    if (member == members.end()) {
      fail(errc::invalid_schema,
           concat(full_name(entity, found.text()), " has no member '", name, "'",
                  suggestion(name, names_in(members, &field_spec::name))));
    }
    found.names.emplace_back(name);
    found.spec = &*member;
  }
  return found;
}

void rebuild_keys(script& to, entity_pair of) {
  version_steps& steps =
      add_making(to, of, concat("rebuild the index keys of ", of.entity->spec.name));
  if (shape_rules(*of.former).includes(shape_rules(*of.entity))) steps.rebuilds = true;
  warn_of_key_only_fields(to, of);
}

void rebuild_links(script& to, entity_pair of) {
  add_making(to, of, concat("bring the relationships of ", of.entity->spec.name, " in line"));
  for (const field_model& field : of.entity->fields) {
    const field_model* old = of.former->field_stored_as(field.stored_name);
    if (old == nullptr || old->is_kept() || to.way == direction::down) continue;
    if (field.is_tally() || field.upkeep == field_upkeep::copy) {
      to.losses.push_back(concat("overwrite ", full_name(*of.entity, field.name),
                                 ", which old code may see incomplete until the migration ends"));
    }
  }
}

name_list abandoned_keys(entity_pair of) {
  name_list names = filled_attributes(*of.former);
  const name_list kept = owned_attributes(*of.entity);
  std::erase_if(names, [&kept](std::string_view name) { return has(kept, name); });
  return names;
}

void drop_keys(script& to, entity_pair of) {
  const name_list names = abandoned_keys(of);
  if (names.empty()) return;
  version_steps& steps = add_removal(
      to, of, concat("remove ", join(names), " from every ", of.entity->spec.name), true);
  steps.drops_keys = true;
  for (const std::string_view name : names) steps.dropped.emplace_back(name);
}

void reencrypt(script& to, entity_pair of) {
  require(!of.entity->encrypted.empty(), of.entity->spec.name, "the entity has no encrypted field");
  add_making(to, of,
             concat("encrypt the fields of ", of.entity->spec.name, " with the current key"))
      .rebuilds = true;
  to.reencrypted.push_back(of.entity);
}

void change_key(script& to, entity_pair of) {
  add_making(to, of, concat("move every ", of.entity->spec.name, " to its new primary key"))
      .moves_items = true;
  warn_of_key_only_fields(to, of);
}

void rename_entity(script& to, entity_pair of) {
  to.change_of(of);
  to.lines.push_back(concat(to.way == direction::up ? "" : "undo: ", "take ", of.entity->spec.name,
                            " for what was ", of.former->spec.name));
}

void add_field(script& to, entity_pair of, const field_model& field, const value& plain,
               std::vector<std::string> unless) {
  require_attribute(field);
  const std::string line = concat("set ", full_name(*of.entity, field.name), " to ",
                                  plain_json(field.type, plain), " where it is missing");
  add_making(to, of, line)
      .fills.push_back({std::string(field.name), constant_formula(plain), std::move(unless)});
}

void compute_field(script& to, entity_pair of, const field_model& field, std::string_view formula) {
  require(is_scalar(field.kind), field.name, "only a field with a single value can be computed");
  value parsed = parse_formula(formula, *of.former, *of.entity);
  for_each_input(parsed, [&field](const formula_input& input) {
    require(input.field != field.name, field.name,
            "a field cannot be computed from itself; give the result a new field");
  });
  const std::string line = concat("compute ", full_name(*of.entity, field.name), " as ", formula,
                                  " where it is missing");
  add_making(to, of, line).fills.push_back({std::string(field.name), std::move(parsed)});
}

bool uses_place_of(const entity_model& entity, const field_spec& field) {
  if (field.storage == field_storage::attribute)
    return has(owned_attributes(entity), field.stored_name);
  return std::ranges::any_of(entity.fields,
                             [&](const field_model& other) { return share_place(other, field); });
}

void rename_field(script& to, entity_pair of, const named_field& old, const named_field& field,
                  bool prefers_later) {
  const auto has_other_at = [](const entity_model& entity, const field_spec& own,
                               const field_spec& place) {
    return std::ranges::any_of(entity.spec.fields, [&](const field_spec& other) {
      return &other != &own && other.has_attribute() && share_place(other, place);
    });
  };
  require(!share_place(*old.spec, *field.spec), field.spec->name,
          "both schemas store the field in the same place, so there is nothing to rename");
  require(old.names.size() > 1 || (!has_other_at(*of.former, *old.spec, *field.spec) &&
                                   !has_other_at(*of.entity, *field.spec, *old.spec)),
          field.spec->name,
          "an attribute cannot pass from one field to another in one migration; free it in an "
          "earlier one");
  const std::string_view old_name = old.spec->has_attribute() ? old.spec->stored_name : "";
  const std::string source = old.names == field.names && old.names.size() == 1 && !old_name.empty()
                                 ? std::string(old_name)
                                 : old.text();
  const std::string line =
      concat("move ", full_name(*of.former, source), " to ",
             field.spec->has_attribute() ? place_of(*field.spec).to_string() : "the keys");
  rule_for(add_making(to, of, line), old, field).prefers_later = prefers_later;
}

void convert_field(script& to, entity_pair of, const named_field& old, const named_field& field,
                   const value_change& change, bool is_lossy) {
  const bool repeats = is_repeatable(*old.spec, *field.spec, change);
  require(repeats || field.spec->alias.empty(), field.spec->name,
          "an alias reads the old attribute as it is, so it cannot go with a change of unit or "
          "meaning; remove the alias, as the migration converts for old and new code alike");
  const std::string line = describe_conversion(of, old, field, change);
  const bool loses = is_lossy || loses_detail(*old.spec, *field.spec, change);
  field_rule& rule = rule_for(add_making(to, of, line), old, field);
  rule.changes.push_back(change);
  rule.is_lossy = rule.is_lossy || loses || !change.where.empty();

  const bool follows_test = rule.changes.size() > 1 || !to.deletions.empty();
  to.is_repeatable = to.is_repeatable && repeats && !follows_test;
  if (to.way == direction::down) {
    if (loses || !change.where.empty()) to.cannot_reverse(line, repeats);
  } else if (loses) {
    to.destroys();
  }
  // Code of both schemas would look alike to the table.
  if (!repeats && !is_ambiguous(*old.spec, *field.spec) && share_place(*old.spec, *field.spec)) {
    to.losses.push_back(concat("convert ", full_name(*of.entity, field.text()),
                               " in place, which is right only if nothing writes that field "
                               "meanwhile"));
  }
}

void drop_field(script& to, entity_pair of, const field_model& old) {
  require_attribute(old);
  require(!uses_place_of(*of.entity, old), old.name, "the new schema still uses this attribute");
  const std::string line = concat("delete ", full_name(*of.former, old.name), " from every item");
  add_removal(to, of, line, false).dropped.push_back(place_of(old));
}

void make_unique(script& to, entity_pair of, const field_model& field) {
  const unique_model& unique = unique_on(*of.entity, field);
  version_steps& steps =
      add_making(to, of, concat("claim every value of ", full_name(*of.entity, field.name)));
  if (of.former == of.entity) steps.rebuilds = true;
  if (to.way == direction::up) return;
  to.released.emplace_back(of.entity, &unique);
  to.losses.push_back(
      concat("delete the claims that ", full_name(*of.entity, field.name), " no longer needs"));
}

void drop_unique(script& to, entity_pair of, const field_model& old) {
  const unique_model& unique = unique_on(*of.former, old);
  const std::string line =
      concat("delete the claims that ", full_name(*of.former, old.name), " no longer needs");
  add_removal(to, of, line, true).drops_claims = true;
  if (to.way == direction::up) to.released.emplace_back(of.former, &unique);
}

void delete_items(script& to, const deletion& chosen) {
  const std::string line =
      concat("delete every ", chosen.of.entity->spec.name, where_text(chosen.where));
  add_removal(to, chosen.of, line, false);
  if (chosen.where.empty() && !has(to.to.entities, chosen.of.entity))
    to.change_of(chosen.of).ends = true;
  if (to.way == direction::up) to.deletions.push_back(chosen);
}

}  // namespace monotable::toolkit::operate
