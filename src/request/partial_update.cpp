#include "request/partial_update.hpp"

#include <algorithm>
#include <map>

#include "expression/evaluate.hpp"
#include "monotable/detail/schema/entity_rules.hpp"
#include "monotable/detail/schema/stored_format.hpp"
#include "schema/encryption.hpp"
#include "schema/field_expressions.hpp"
#include "schema/item_writing.hpp"
#include "schema/type_check.hpp"
#include "value/attempt.hpp"

namespace monotable::detail {
namespace {

using field_set = std::vector<const field_model*>;

bool has_derived_attribute(const attribute_group& group) {
  return std::ranges::any_of(group.attributes, [](const attribute_model* attribute) {
    return attribute->is_derived() && !attribute->primary;
  });
}

/// The right-hand side that gives the whole field, if that is all that happens to it.
const operand* sole_assignment(const field_change& change) {
  const update_action& first = *change.actions.actions().front();
  return first.clause == update_clause::set && !first.target.is_nested() && first.argument
             ? &*first.argument
             : nullptr;
}

class update_builder {
 public:
  update_builder(const write_subject& subject, const field_changes& changes, bool may_create,
                 expectation& expected)
      : subject_(subject),
        entity_(subject.entity),
        changes_(changes),
        may_create_(may_create),
        expected_(expected) {}

  bool build(write_plan& plan) {
    take_given_values();
    find_touched_groups();
    find_needs();
    item before;
    if (!relied_on_.empty()) {
      if (!expected_.is_settled()) return false;
      before = expected_.rely_on(relied_on_);
      compute_needed_values(before);
    }
    if (may_create_) {
      expected_.require_unexpired();
    } else {
      expected_.require_present();
    }
    write_fields();
    write_derived();
    plan.action.what = write_action::verb::update;
    plan.action.changes = std::move(stored_);
    if (touches_claims_)
      plan.companions = companions_of(entity_, {subject_.key, before}, {subject_.key, after_});
    return true;
  }

 private:
  void know(const field_model& field, value plain) {
    known_.push_back(&field);
    if (plain.is_null() && !field.default_value.empty())
      plain = as_read_back(field, field.default_value.get());
    if (!plain.is_null()) after_.insert_or_assign(std::string(field.name), std::move(plain));
  }

  void take_given_values() {
    for (const field_model* field : entity_.key_fields) {
      if (field->known_from_key) know(*field, subject_.fields.at(std::string(field->name)));
    }
    for (const field_change& change : changes_.all()) {
      if (change.outright) know(*change.field, *change.outright);
    }
  }

  [[nodiscard]] bool changes_any(const field_set& fields) const {
    return std::ranges::any_of(
        fields, [this](const field_model* field) { return changes_.of(*field) != nullptr; });
  }

  [[nodiscard]] bool changes_a_part_of(const attribute_model& attribute) const {
    return std::ranges::any_of(attribute.parts, [this](const auto& part) {
      return changes_.of(entity_.fields[part.position]) != nullptr;
    });
  }

  void find_touched_groups() {
    std::vector<std::size_t> clusters;
    for (const attribute_group& group : entity_.groups) {
      if (may_create_ || changes_any(group.parts) || changes_any(group.tested))
        clusters.push_back(group.cluster);
    }
    for (const attribute_group& group : entity_.groups) {
      if (has(clusters, group.cluster) && has_derived_attribute(group)) touched_.push_back(&group);
    }
    touches_claims_ =
        !entity_.uniques.empty() && (may_create_ || changes_any(entity_.claim_inputs));
  }

  /// Whether the values at hand already put the item outside the group.
  [[nodiscard]] bool surely_leaves(const attribute_group& group) const {
    const auto is_known = [this](const field_model* field) { return has(known_, field); };
    return std::ranges::any_of(group.required,
                               [&](const field_model* part) {
                                 return is_known(part) && !after_.contains(part->name);
                               }) ||
           (std::ranges::all_of(group.tested, is_known) && !holds(group.when, after_));
  }

  [[nodiscard]] bool runs_remotely(const field_change& change) const {
    return change.remote &&
           (expected_.live() == nullptr || holds(change.precondition, *expected_.live()));
  }

  /// Whether the keys can be written with no knowledge of the field's value: it is surely present,
  /// and each key that has it is the field itself or a number that DynamoDB can compute alike.
  [[nodiscard]] bool can_stay_unknown(const field_model& field) const {
    const field_change* change = changes_.of(field);
    const bool assigned =
        change != nullptr && runs_remotely(*change) && sole_assignment(*change) != nullptr;
    if (!assigned && (change != nullptr || !field.is_required())) return false;
    if (touches_claims_ && has(entity_.claim_inputs, &field)) return false;
    const auto allows = [&](const attribute_model* attribute) {
      return attribute->primary || !attribute->is_derived() ||
             std::ranges::none_of(attribute->parts, [&](const auto& part) {
               const bool mirrors = assigned && attribute->type == key_type::number &&
                                    part.shards == 0 && part.time == field.stored_format;
               return part.position == field.position && !mirrors;
             });
    };
    return std::ranges::all_of(touched_, [&](const attribute_group* group) {
      return !has(group->tested, &field) && std::ranges::all_of(group->attributes, allows);
    });
  }

  void need_new_value(const field_model* field) {
    if (has(known_, field) || has(computed_, field)) return;
    computed_.push_back(field);
    add_once(relied_on_, field);
    if (const field_change* change = changes_.of(*field)) {
      for (const field_model* source : change->sources) add_once(relied_on_, source);
    }
  }

  void find_needs() {
    for (const attribute_group* group : touched_) {
      const bool leaves = surely_leaves(*group);
      for (const field_model* part : group->parts) {
        if (has(known_, part) || (leaves && part->storage != field_storage::key_only)) continue;
        if (can_stay_unknown(*part)) {
          add_once(unknown_, part);
        } else {
          need_new_value(part);
        }
      }
      for (const field_model* tested : group->tested) {
        if (!leaves) need_new_value(tested);
      }
    }
    if (touches_claims_) {
      for (const field_model* input : entity_.claim_inputs) {
        need_new_value(input);
        add_once(relied_on_, input);
      }
    }
    for (const field_change& change : changes_.all()) {
      if (!change.outright && !runs_remotely(change)) need_new_value(change.field);
    }
  }

  void compute_needed_values(const item& before) {
    const item evaluated = changes_.apply(computed_, before);
    for (const field_model* field : computed_) know(*field, settled_value(*field, evaluated));
  }

  void write_known_field(const field_model& field, const field_change& change) {
    const value* plain = change.outright ? &*change.outright : find(after_, field.name);
    const bool absent =
        plain == nullptr || (plain->is_null() && sole_assignment(change) == nullptr);
    const operand content = absent ? value() : within_field(field, [&] {
      check_as_key(field, *plain);
      return to_stored_in({entity_.home(), value_reader(subject_.key)}, field, *plain);
    });

    if (field.storage == field_storage::packed) {
      const condition pack_exists = has_type(path(field.packed_in), value_type::map);
      if (expected_.live() != nullptr && !holds(pack_exists, *expected_.live())) {
        item& pack = new_packs_[field.packed_in];
        if (!absent) pack.emplace(field.stored_name, content.literal());
        return;
      }
      expected_.require(pack_exists);
    }
    if (!field.alias.empty()) stored_.remove(path(field.alias));
    if (absent) {
      stored_.remove(field.locations.front());
    } else {
      stored_.set(field.locations.front(), content);
    }
  }

  void write_fields() {
    for (const field_change& change : changes_.all()) {
      const field_model& field = *change.field;
      if (!field.has_attribute()) continue;
      if (change.outright || has(computed_, &field)) {
        write_known_field(field, change);
        continue;
      }
      expected_.require(change.precondition);
      for (const auto& action : change.actions.actions()) {
        update_action stored = *action;
        stored.target = stored_path(entity_, action->target);
        if (stored.argument) stored.argument = changes_.stored_operand(field, *action->argument);
        stored_.push(std::move(stored));
      }
    }
    for (const auto& [name, members] : new_packs_) {
      expected_.require(!has_type(path(name), value_type::map));
      stored_.set(path(name), members);
    }
  }

  void write_derived() {
    const auto is_touched = [this](const attribute_group& group) { return has(touched_, &group); };
    for (const derived_attribute& derived :
         derive_attributes(entity_, after_, is_touched, unknown_)) {
      const path target(derived.attribute->name);
      if (derived.mirrors != nullptr) {
        stored_.set(target,
                    changes_.stored_operand(*derived.mirrors,
                                            *sole_assignment(*changes_.of(*derived.mirrors))));
      } else if (!may_create_ && is_bare(*derived.attribute, after_)) {
        // As in ElectroDB, only a whole write makes a bare key, and removing a part ends the key.
        if (changes_a_part_of(*derived.attribute)) stored_.remove(target);
      } else if (derived.content.is_null()) {
        stored_.remove(target);
      } else {
        stored_.set(target, derived.content);
      }
    }
    if (!may_create_) {
      if (!touched_.empty()) write_constants();
      return;
    }
    for (const auto& [name, content] : entity_.fixed_attributes) {
      if (!subject_.key.contains(name)) stored_.set(path(name), content);
    }
  }

  /// A constant can name the version of the keys, so it must change with them, as in ElectroDB.
  void write_constants() {
    for (const constant_spec& constant : entity_.spec.constants) {
      if (!is_key_attribute(entity_.home(), constant.attribute))
        stored_.set(path(constant.attribute), constant.content.get());
    }
  }

  const write_subject& subject_;
  const entity_model& entity_;
  const field_changes& changes_;
  bool may_create_;
  expectation& expected_;

  std::vector<const attribute_group*> touched_;
  bool touches_claims_ = false;
  /// The fields whose new value is at hand; `after_` holds those that are present.
  field_set known_;
  item after_;
  /// Key parts that are present, with values that only DynamoDB has.
  field_set unknown_;
  /// The fields whose new value comes from the stored item, and the stored fields that are used.
  field_set computed_, relied_on_;
  std::map<std::string_view, item> new_packs_;
  update_expression stored_;
};

}  // namespace

value settled_value(const field_model& field, const item& evaluated) {
  const value* found = find(evaluated, field.name);
  if (found == nullptr)
    return field.default_value.empty() ? value() : as_read_back(field, field.default_value.get());
  within_field(field, [&] { check_value(*field.type, *found); });
  return is_empty_set(*found) ? value() : as_read_back(field, *found);
}

bool plan_partial_update(const write_subject& subject, const field_changes& changes,
                         bool may_create, expectation& expected, write_plan& plan) {
  return update_builder(subject, changes, may_create, expected).build(plan);
}

}  // namespace monotable::detail
