#include "versions/version_link.hpp"

#include <algorithm>
#include <array>

#include "expression/evaluate.hpp"
#include "expression/inspect.hpp"
#include "monotable/detail/schema/format_traits.hpp"
#include "monotable/detail/schema/stored_format.hpp"
#include "monotable/detail/value/value_helpers.hpp"
#include "schema/encryption.hpp"
#include "schema/field_expressions.hpp"
#include "schema/item_reading.hpp"
#include "schema/item_writing.hpp"
#include "schema/type_check.hpp"
#include "value/attempt.hpp"
#include "value/vectors.hpp"
#include "versions/formula.hpp"
#include "versions/recorded_shape.hpp"

namespace monotable::detail {
namespace {

bool changes_meaning(const field_pair& pair) {
  return pair.rule != nullptr &&
         (pair.rule->is_lossy || std::ranges::any_of(pair.rule->changes, &value_change::alters));
}

bool changes_in_place(const field_pair& pair) {
  return changes_meaning(pair) && share_place(*pair.earlier, *pair.later);
}

bool gains_default(const field_pair& pair) {
  return pair.earlier->default_value.empty() && !pair.later->default_value.empty();
}

/// Whether the field gives a template the same text in both shapes.
bool gives_same_keys(const field_pair& pair) {
  const field_spec& old = *pair.earlier;
  const field_spec& field = *pair.later;
  const bool has_same_kind =
      old.kind == field.kind || (is_number(old.kind) && is_number(field.kind));
  return has_same_kind && old.is_encrypted() == field.is_encrypted() && !gains_default(pair) &&
         !changes_meaning(pair);
}

bool is_constant(const value& formula) {
  bool has_input = false;
  for_each_input(formula, [&has_input](const formula_input&) { has_input = true; });
  return !has_input;
}

/// The steps, with each formula after those of the new fields that it reads.
version_steps with_fills_in_order(version_steps steps) {
  std::vector<field_fill> waiting = std::exchange(steps.fills, {});
  const auto is_ready = [&waiting](const field_fill& fill) {
    bool has_inputs = true;
    for_each_input(fill.formula, [&](const formula_input& input) {
      if (!input.is_earlier && input.field != fill.field &&
          std::ranges::contains(waiting, input.field, &field_fill::field))
        has_inputs = false;
    });
    return has_inputs;
  };
  while (!waiting.empty()) {
    const auto next = std::ranges::find_if(waiting, is_ready);
    require(next != waiting.end(), waiting.front().field,
            "formulas cannot read each other in a circle");
    steps.fills.push_back(std::move(*next));
    waiting.erase(next);
  }
  return steps;
}

}  // namespace

value plain_value_in(const entity_model& entity, const field_model& field, const item& stored) {
  if (field.storage != field_storage::key_only)
    return read_fields(entity, value_reader(stored), std::array{&field})[std::string(field.name)];
  const value* stand_in = find(stored, place_of(field));
  return stand_in != nullptr ? from_stored(field, value_reader(*stand_in))
                             : field.default_value.get();
}

version_link::version_link(const entity_model& earlier, const entity_model& later,
                           version_steps steps)
    : earlier_(earlier),
      later_(later),
      steps_(with_fills_in_order(std::move(steps))),
      conversion_(earlier, later, steps_.rules),
      pairs_(conversion_.pairs_of(earlier.spec.fields, later.spec.fields)),
      changed_(find_changed()),
      earlier_rules_(earlier, [](const field_model& field) { return std::string(field.name); }),
      later_rules_(later, [this](const field_model& field) { return later_identity(field); }) {
  const auto touch = [this](const field_spec& field) {
    touched_.insert(place_of(field).root());
    if (!field.alias.empty()) touched_.emplace(field.alias);
  };
  for (const field_pair& pair : changed_) {
    touch(*pair.earlier);
    touch(*pair.later);
  }
  for (const field_rule& rule : steps_.rules) {
    for (const value_change& change : rule.changes)
      for_each_path(change.where, [&](const path& place) { touch(earlier.field(place.root())); });
  }
  for (const field_fill& step : steps_.fills) {
    touch(later.field(step.field));
    touched_.insert(step.unless.begin(), step.unless.end());
    for_each_input(step.formula, [&](const formula_input& input) {
      touch((input.is_earlier ? earlier : later).field(input.field));
    });
  }
  for (const path& place : steps_.dropped) touched_.insert(place.root());
}

std::vector<field_pair> version_link::find_changed() const {
  std::vector<field_pair> changed;
  if (steps_.is_opaque) return changed;
  for (const field_pair& pair : pairs_) {
    if (!share_place(*pair.earlier, *pair.later) || !conversion_.keeps_values(pair) ||
        field_conversion::changes_default(pair))
      changed.push_back(pair);
  }
  return changed;
}

std::string version_link::later_identity(const field_model& field) const {
  const auto pair =
      std::ranges::find(pairs_, &later_.spec.fields[field.position], &field_pair::later);
  const bool is_filled =
      std::ranges::find(steps_.fills, field.name, &field_fill::field) != steps_.fills.end();
  const auto has_member = [&field](const attribute_model& attribute) {
    return std::ranges::any_of(attribute.parts, [&field](const auto& part) {
      return part.position == field.position && part.member_place;
    });
  };
  if (pair != pairs_.end() && gives_same_keys(*pair) && !is_filled &&
      (std::ranges::none_of(later_.attributes, has_member) || conversion_.keeps_values(*pair)))
    return std::string(pair->earlier->name);
  return std::string(field.name) + " (new)";
}

bool version_link::changes_reading() const {
  const auto is_key_only = [](const field_model& field) {
    return field.storage == field_storage::key_only && !field.known_from_key;
  };
  const bool moves_key_only_fields = earlier_rules_.attributes != later_rules_.attributes &&
                                     std::ranges::any_of(earlier_.fields, is_key_only);
  // A read would take the earlier items for another program's.
  const bool changes_constant =
      has_foreign_layout(later_) &&
      !foreign_constant(later_, value_reader(earlier_.fixed_attributes)).empty();
  return !changed_.empty() || !steps_.fills.empty() || steps_.moves_items || changes_expiry() ||
         moves_key_only_fields || changes_constant ||
         earlier_.spec.marker_value != later_.spec.marker_value;
}

bool version_link::changes_items() const {
  return changes_reading() || !steps_.dropped.empty() || steps_.drops_keys || steps_.drops_claims ||
         !earlier_rules_.includes(later_rules_) || changes_relationships() ||
         (steps_.is_opaque && !later_rules_.includes(earlier_rules_));
}

bool version_link::changes_relationships() const {
  const auto gives_new_values = [this](const field_pair& pair) {
    const field_model& field = later_.field(pair.later->name);
    return gains_default(pair) && (field.is_copied || has(later_.link_inputs, &field));
  };
  return relationship_terms(earlier_) != relationship_terms(later_) ||
         std::ranges::any_of(pairs_, gives_new_values);
}

bool version_link::edits_in_place() const {
  const auto fills_old_field = [this](const field_fill& step) {
    return std::ranges::any_of(
        pairs_, [&step](const field_pair& pair) { return pair.later->name == step.field; });
  };
  return std::ranges::any_of(changed_, changes_in_place) ||
         std::ranges::any_of(steps_.fills, fills_old_field);
}

bool version_link::changes_meaning_in_place(std::string_view field) const {
  return std::ranges::any_of(changed_, [field](const field_pair& pair) {
    return pair.earlier->name == field && changes_in_place(pair);
  });
}

bool version_link::changes_expiry() const {
  if (earlier_.expiry == nullptr && later_.expiry == nullptr) return false;
  return std::ranges::none_of(pairs_, [](const field_pair& pair) {
    return pair.earlier->role == field_role::expiry && pair.later->role == field_role::expiry;
  });
}

std::vector<const field_spec*> version_link::added_by_parents() const {
  std::vector<const field_spec*> added;
  for (const link_model& link : later_.links) {
    for (const auto* fields : {&link.copies, &link.sequences}) {
      for (const field_model* field : *fields) {
        const field_spec* declared = &later_.spec.fields[field->position];
        if (!field->in_primary_key && !std::ranges::contains(pairs_, declared, &field_pair::later))
          added.push_back(declared);
      }
    }
  }
  return added;
}

bool version_link::keeps_index(std::string_view name) const {
  const auto before = earlier_rules_.indexes.find(name);
  const auto after = later_rules_.indexes.find(name);
  return before != earlier_rules_.indexes.end() && after != later_rules_.indexes.end() &&
         before->second == after->second && !has(steps_.unfilled_indexes, std::string(name));
}

void version_link::cross(item& stored, crossing way, const crossing_terms& terms) const {
  if (way == crossing::backward) {
    const bool unfills = terms.is_for_storing && !steps_.fills.empty();
    const item after = unfills ? stored : item();
    convert_fields(stored, way, terms);
    if (unfills) unfill(after, stored, terms);
    if (!terms.is_for_storing) return;
    for (const field_spec* field : added_by_parents())
      store_at(stored, place_of(*field), std::nullopt);
    return;
  }
  const bool may_fill = (terms.fills || !terms.refills.empty()) && !steps_.fills.empty();
  const item before = may_fill ? stored : item();
  convert_fields(stored, way, terms);
  for (const field_fill& step : steps_.fills) {
    if (may_fill) within(step.field, [&] { fill(step, before, stored, terms); });
  }
  if (!terms.drops) return;
  for (const path& place : steps_.dropped) store_at(stored, place, std::nullopt);
}

void version_link::convert_fields(item& stored, crossing way, const crossing_terms& terms) const {
  if (changed_.empty()) return;
  // The item is as it was until `convert_all` has read all of it.
  const auto applies = [&](const condition& where) {
    const condition resolved = resolve_condition(earlier_, where);
    item fields;
    for_each_path(resolved, [&](const path& place) {
      value plain = plain_value_in(earlier_, earlier_.field(place.root()), stored);
      if (!plain.is_null()) fields.emplace(place.root(), std::move(plain));
    });
    return holds(resolved, fields);
  };
  if (!terms.skips_faults) {
    conversion_.convert_all(changed_, stored, way, terms.prefers_target, applies);
    return;
  }
  const auto converts = [&](const field_pair& pair) {
    item trial = stored;
    const result<void> converted =
        attempt([&] { conversion_.convert_all({&pair, 1}, trial, way, true, applies); });
    if (!converted && converted.error().code() == errc::key_unavailable) fail(converted.error());
    return converted.has_value();
  };
  std::vector<field_pair> sound;
  for (const field_pair& pair : changed_) {
    if (converts(pair)) {
      sound.push_back(pair);
    } else {
      store_at(stored, place_of(pair.source(way)), std::nullopt);
    }
  }
  conversion_.convert_all(sound, stored, way, terms.prefers_target, applies);
}

void version_link::fill(const field_fill& step, const item& before, item& stored,
                        const crossing_terms& terms) const {
  const field_model& field = later_.field(step.field);
  const auto holds_value = [&stored](const path& place) {
    const value* held = find(stored, place);
    return held != nullptr && !held->is_null();
  };
  const bool has_value =
      holds_value(place_of(field)) || (!field.alias.empty() && holds_value(path(field.alias))) ||
      std::ranges::any_of(step.unless,
                          [&](const std::string& name) { return holds_value(path(name)); });
  if ((has_value || !terms.fills) && !std::ranges::contains(terms.refills, &step)) return;

  value content = computed(step, before, stored);
  if (content.is_null() && field.is_required() && terms.is_for_storing)
    fail(errc::invalid_value, "this field is required, and an input of its formula has no value");
  store_at(stored, place_of(field),
           content.is_null() ? std::nullopt : std::optional(std::move(content)));
}

/// In stored form. `before` and `after` are the item in the earlier shape and in the later.
value version_link::computed(const field_fill& step, const item& before, const item& after) const {
  const field_model& field = later_.field(step.field);
  value plain = evaluate_formula(step.formula, [&](const formula_input& input) {
    const entity_model& entity = input.is_earlier ? earlier_ : later_;
    return plain_value_in(entity, entity.field(input.field), input.is_earlier ? before : after);
  });
  if (plain.is_null()) return plain;
  if (is_scalar(field.kind)) plain = as_read_back(field, cast_scalar(plain, field.kind));
  check_value(*field.type, plain);
  return to_stored_in({later_.home(), value_reader(after)}, field, plain);
}

void version_link::unfill(const item& after, item& stored, const crossing_terms& terms) const {
  for (const field_fill& step : steps_.fills) {
    const field_model& field = later_.field(step.field);
    const value* held = find(after, place_of(field));
    if (held == nullptr || (terms.keeps_constants && is_constant(step.formula)) ||
        std::ranges::contains(pairs_, &later_.spec.fields[field.position], &field_pair::later))
      continue;
    // Each encryption of one value gives other bytes.
    const auto plain = [&](const value& content) {
      return from_stored_in({later_.home(), value_reader(after)}, field, value_reader(content));
    };
    const result<bool> is_as_given =
        attempt([&] { return plain(computed(step, stored, after)) == plain(*held); });
    if (!is_as_given && is_as_given.error().code() == errc::key_unavailable)
      fail(is_as_given.error());
    if (is_as_given.value_or(false)) store_at(stored, place_of(field), std::nullopt);
  }
}

}  // namespace monotable::detail
