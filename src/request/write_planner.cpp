#include "request/write_planner.hpp"

#include <algorithm>
#include <utility>

#include "expression/evaluate.hpp"
#include "expression/inspect.hpp"
#include "monotable/detail/request/delivery.hpp"
#include "monotable/detail/schema/stored_format.hpp"
#include "request/contribution.hpp"
#include "request/converted_write.hpp"
#include "request/item_draft.hpp"
#include "request/item_key.hpp"
#include "schema/field_expressions.hpp"
#include "schema/item_writing.hpp"
#include "schema/keyring.hpp"
#include "schema/ledger.hpp"
#include "value/attempt.hpp"
#include "value/text.hpp"

namespace monotable::detail {
namespace {

/// Whether a create or put makes the field's value: an id, or a created time or a number that is in
/// the key.
bool is_left_to_library(const field_model& field, const value& given, write_kind kind) {
  if (kind != write_kind::create && kind != write_kind::put) return false;
  if (field.role == field_role::generated) return given.is_null() || given.as_string().empty();
  if (field.upkeep == field_upkeep::sequence)
    return field.in_primary_key && (given.is_null() || given == value(0));
  return field.role == field_role::created && field.in_primary_key && is_unset_time(given);
}

/// Whether the test passes on an item with no attributes, and would not if no field had a default.
bool holds_by_defaults_alone(const entity_model& entity, const condition& test,
                             const condition& resolved) {
  const auto has_default = [](const field_model* field) { return !field->default_value.empty(); };
  return !has_custom(test) && std::ranges::any_of(fields_in(entity, resolved), has_default) &&
         holds(resolved, item()) && !holds(test, item());
}

/// What the library puts in a field that the caller left unset.
std::optional<value> filler(const field_model& field, const value& given, write_kind kind,
                            timestamp now) {
  // These only stand in until the relationships are kept.
  if (field.upkeep == field_upkeep::copy) return value();
  if (field.is_tally() || (field.is_kept() && given.is_null())) return 0;
  if (!field.is_kept() && is_left_to_library(field, given, kind)) {
    if (field.role == field_role::generated) return generate_id(field.generator, now);
    return now;
  }
  if (given.is_null() && !field.default_value.empty()) return field.default_value.get();
  return std::nullopt;
}

void follow_ignored_expiries(const expectation& expected, write_plan& plan) {
  const item* stored = plan.known_item ? &*plan.known_item : expected.live();
  if (stored == nullptr) return;
  for (companion& one : plan.companions) {
    if (auto* claim = std::get_if<claim_change>(&one)) follow_ignored_expiry(*stored, *claim);
  }
}

/// A transaction returns no items, so its result must be worked out from what was read.
bool foresee_result(returning returns, expectation& expected, write_plan& plan) {
  if (returns == returning::old) {
    if (!expected.is_settled() || expected.is_assumed()) return false;
    expected.rely_on_all();
    plan.known_item = expected.live() != nullptr ? std::optional(*expected.live()) : std::nullopt;
    plan.result_is_known = true;
  } else if (!plan.result_is_known && expected.live() != nullptr && expected.can_rely_on_all() &&
             std::ranges::none_of(plan.action.changes.actions(),
                                  [](const auto& action) { return bool{action->custom}; })) {
    expected.rely_on_all();
    plan.known_item = apply_update(plan.action.changes, *expected.live());
    plan.result_is_known = true;
  }
  return true;
}

}  // namespace

std::string_view to_string(write_kind kind) {
  switch (kind) {
    case write_kind::create: return "create";
    case write_kind::put: return "put";
    case write_kind::replace: return "replace";
    case write_kind::modify: return "modify";
    case write_kind::update: return "update";
    case write_kind::upsert: return "upsert";
    case write_kind::move: return "move";
    case write_kind::erase: return "erase";
    case write_kind::check: return "check";
    case write_kind::rewrite: return "rewrite";
  }
  return {};
}

write_planner::write_planner(const write_spec& spec, timestamp now) : spec_(&spec) {
  if (spec.fault) fail(*spec.fault);
  if (spec.address.entity == nullptr) {
    untyped_key_ = key_at(spec.address);
    return;
  }
  subject_.emplace(write_subject{spec, *spec.address.entity});
  if (spec.whole) {
    take_whole(spec.whole, now);
  } else {
    subject_->fields = key_fields_of(spec.address);
  }
  subject_->key =
      spec.address.key.empty() ? primary_key(subject_->entity, subject_->fields) : spec.address.key;
}

void write_planner::take_whole(std::shared_ptr<const record> whole, timestamp now) {
  write_subject& subject = subject_.value();
  subject.whole = std::move(whole);
  subject.fields.clear();
  subject.stamps.clear();
  for (const field_model* field : subject.entity.inputs) {
    value plain = plain_field_of(*subject.whole, *field);
    const std::optional<value> filled = filler(*field, plain, spec_->kind, now);
    if (filled || alters_values(field->stored_format)) {
      plain = as_read_back(*field, filled.value_or(plain));
      if (!plain.is_null()) subject.stamps.emplace(field->name, plain);
    }
    if (!plain.is_null()) subject.fields.emplace(field->name, std::move(plain));
  }
}

std::vector<const field_model*> write_planner::made_key_fields() const {
  std::vector<const field_model*> made;
  if (!subject_ || !spec_->whole) return made;
  for (const field_model* field : subject_->entity.key_fields) {
    if (is_left_to_library(*field, plain_field_of(*spec_->whole, *field), spec_->kind))
      made.push_back(field);
  }
  return made;
}

std::optional<item> write_planner::destination(timestamp now) const {
  return attempt([&] { return destination_of_move(subject_.value(), now); }).value_or(std::nullopt);
}

void write_planner::remake_key(timestamp now) {
  if (made_key_fields().empty()) return;
  take_whole(spec_->whole, now);
  write_subject& subject = subject_.value();
  subject.key = primary_key(subject.entity, subject.fields);
  sighted_ = {};
  numbered_.clear();
}

void write_planner::see(std::optional<item> stored) {
  if (stored && !numbered_.empty()) taken_key_ = key();
  sighted_ = {true, std::move(stored)};
}

bool write_planner::lacks_number() const {
  if (!subject_ || !subject_->entity.is_related()) return false;
  return std::ranges::any_of(made_key_fields(), [this](const field_model* field) {
    return field->is_kept() && !has(numbered_, field);
  });
}

void write_planner::take_number(std::string_view attribute, const decimal& number) {
  write_subject& subject = subject_.value();
  const field_model& field =
      *std::ranges::find(subject.entity.fields, attribute, &field_model::stored_name);
  subject.fields.insert_or_assign(std::string(field.name), number);
  subject.stamps.insert_or_assign(std::string(field.name), number);
  subject.key = primary_key(subject.entity, subject.fields);
  numbered_.push_back(&field);
  sighted_ = {true, {}};
  if (subject.key != taken_key_) return;
  fail(errc::already_exists,
       concat("the sequence gives ", number.to_string(),
              ", which an item has already; `monotable audit --repair` raises its counter"),
       field.name);
}

void write_planner::forget_number() {
  if (numbered_.empty()) return;
  write_subject& subject = subject_.value();
  for (const field_model* field : std::exchange(numbered_, {}))
    subject.fields.insert_or_assign(std::string(field->name), 0);
  subject.key = primary_key(subject.entity, subject.fields);
  sighted_ = {};
}

bool write_planner::is_blocked_by_remnant() const {
  const write_kind kind = spec_->kind;
  const bool needs_no_item = kind == write_kind::create || kind == write_kind::put ||
                             kind == write_kind::upsert || kind == write_kind::erase ||
                             (kind == write_kind::check && !spec_->when.empty());
  return subject_ && needs_no_item && sighted_.stored && is_remnant(value_reader(*sighted_.stored));
}

bool write_planner::concerns_relationships() const {
  if (binding_ == nullptr || !binding_->is_related() || spec_->kind == write_kind::check)
    return false;
  if (spec_->kind != write_kind::update || !binding_->writes_directly()) return true;
  const entity_model& target = binding_->target().model();
  const auto is_related = [&target](const field_model& own) {
    return std::ranges::any_of(target.fields, [&](const field_model& field) {
      return (field.is_kept() || has(target.link_inputs, &field)) && share_place(field, own);
    });
  };
  const auto is_changed = [this](const field_model& field) {
    const auto changes_it = [&field](const auto& action) {
      return action->target.root() == field.name;
    };
    return field.role == field_role::updated || field.role == field_role::revision ||
           (field.storage != field_storage::hidden && field.type->on_update != nullptr) ||
           std::ranges::any_of(spec_->changes.actions(), changes_it);
  };
  return std::ranges::any_of(subject_.value().entity.fields, [&](const field_model& field) {
    return is_changed(field) && is_related(field);
  });
}

std::vector<std::string> write_planner::likely_parents() const {
  std::vector<std::string> identities;
  const table_version& table = binding_->in_table();
  const entity_model& entity = binding_->target().model();
  for (const link_model& link : entity.links) {
    const auto find_key = [&] {
      if (sighted_.stored) return parent_key(table, entity, link, *sighted_.stored);
      const entity_model& parent = table.at(table.entity_named(link.spec->to)).model();
      return parent_key(link.by, parent, key_inputs());
    };
    const std::optional<item> key = attempt(find_key).value_or(std::nullopt);
    identities.push_back(key ? identity_of(entity.home(), value_reader(*key))
                             : concat(entity.spec.name, ".", link.spec->name));
  }
  return identities;
}

void write_planner::take_outcome(write_plan& plan, returning returns) const {
  if (!plan.transition || !plan.transition->after || !plan.result_is_known ||
      returns != returning::stored)
    return;
  item view = binding_->view_of(value_reader(*plan.transition->after));
  if (plan.known_item) {
    plan.known_item = std::move(view);
    return;
  }
  const entity_model& own = binding_->own();
  for (const field_model& field : own.fields) {
    const field_model* recorded = binding_->version().model().field_stored_as(field.stored_name);
    if (!field.has_attribute() || recorded == nullptr || !recorded->is_kept()) continue;
    const field_model* const wanted = &field;
    item plain = read_fields(own, value_reader(view), {&wanted, 1});
    plan.stamps.insert_or_assign(std::string(field.name), plain[std::string(field.name)]);
  }
}

write_plan write_planner::plan_untyped() const {
  write_plan plan;
  write_action& action = plan.action;
  action = {.home = spec_->address.home,
            .key = untyped_key_,
            .changes = spec_->changes,
            .when = spec_->when};
  const path partition_key(action.home->key().attributes[0].name);
  const write_kind kind = spec_->kind;
  if (kind == write_kind::create) {
    if (sighted_.stored) fail(errc::already_exists, "an item with this key exists");
    action.guard = not_exists(partition_key);
  } else if (kind == write_kind::update || spec_->must_exist ||
             (kind == write_kind::check && action.when.empty())) {
    if (sighted_.seen && !sighted_.stored) fail(errc::not_found, "the item does not exist");
    action.guard = exists(partition_key);
  }
  if (kind == write_kind::create || kind == write_kind::put) {
    action.put(spec_->address.key);
  } else if (kind == write_kind::erase || kind == write_kind::check) {
    action.what = kind == write_kind::erase ? write_action::verb::erase : write_action::verb::check;
  } else {
    action.what = write_action::verb::update;
  }
  plan.wants_transaction = spec_->once.wanted || kind == write_kind::check;
  return plan;
}

bool write_planner::plan_kind(timestamp now, expectation& expected, write_plan& plan) {
  const write_subject& subject = subject_.value();
  switch (spec_->kind) {
    case write_kind::update:
    case write_kind::upsert:
    case write_kind::move: return plan_update(subject, now, expected, plan);
    case write_kind::erase: return plan_erase(subject, expected, plan);
    case write_kind::rewrite: return plan_rewrite(subject, expected, plan);
    case write_kind::check: return plan_check(subject, expected, plan);
    case write_kind::modify:
      if (!expected.is_settled()) return false;
      expected.require_present();
      take_whole(spec_->edit({.entity = &subject.entity, .stored = value_reader(*expected.live())}),
                 now);
      if (primary_key(subject.entity, subject.fields) != subject.key) {
        fail(errc::invalid_command, "modify cannot change the primary key; use move_item");
      }
      break;
    case write_kind::create:
    case write_kind::put:
    case write_kind::replace: break;
  }
  for (const field_model* field : subject.entity.inputs) {
    const value* plain =
        field->type->guard != nullptr ? find(subject.fields, field->name) : nullptr;
    if (plain != nullptr)
      plan.action.when = plan.action.when && field->type->guard(path(field->name), *plain);
  }
  return plan_whole_write(subject, now, expected, plan);
}

bool write_planner::add_user_condition(expectation& expected, write_plan& plan) const {
  const entity_model& entity = subject_.value().entity;
  const condition given = resolve_condition(entity, spec_->when);
  const condition resolved = given && resolve_condition(entity, plan.action.when);
  if (resolved.empty()) return true;
  // Only an upsert gives a missing item its defaults.
  const bool may_be_missing = spec_->kind == write_kind::put || spec_->kind == write_kind::check;
  if (may_be_missing && holds_by_defaults_alone(entity, spec_->when, given)) {
    if (expected.is_absent())
      fail(errc::condition_failed,
           "the command's condition does not hold, as the item does not exist");
    expected.require_present();
  }
  // DynamoDB would test an expired item's attributes, where it must count as absent.
  if (const auto stored =
          expected.is_expired() ? std::nullopt : stored_condition(entity, resolved)) {
    expected.require_unexpired();
    plan.action.when = *stored;
    return true;
  }
  if (!expected.is_seen()) return false;
  if (!holds(resolved, expected.rely_on(fields_in(entity, resolved))))
    fail(errc::condition_failed, "the command's condition does not hold");
  plan.action.when = {};
  return true;
}

void write_planner::leave_out_needless(write_plan& plan) const {
  std::erase_if(plan.companions, [this](const companion& one) {
    return has(needless_, key_of(one)) &&
           meaning_of_refusal(one).what == refusal_meaning::kind::is_needless;
  });
}

bool write_planner::sees_unexpected_mark() const {
  if (!subject_ || !sighted_.stored || is_remnant(value_reader(*sighted_.stored))) return false;
  const std::string_view mark = mark_of(value_reader(*sighted_.stored));
  return binding_ != nullptr ? !binding_->expects_mark(mark) : !mark.empty();
}

std::optional<write_plan> write_planner::plan(timestamp now, returning returns,
                                              std::optional<timestamp> surely_past) {
  if (!subject_) {
    write_plan plan = plan_untyped();
    if (plan.needs_transaction() && returns == returning::old) {
      fail(errc::invalid_command,
           "an untyped write cannot be exactly-once and return the old item");
    }
    return plan;
  }
  if (spec_->rewrite != nullptr)
    return plan_as_declared(sighted_, now, returns, surely_past.value_or(now));

  check_has_keyring();
  if (spec_->is_patched && binding_ != nullptr) check_patch_spares_kept_fields();
  const std::string_view mark = sighted_.stored ? mark_of(value_reader(*sighted_.stored)) : "";
  if (mark == remnant_mark && spec_->kind != write_kind::rewrite)
    fail(errc::not_found, "the item does not exist");
  if (binding_ != nullptr) {
    if (binding_->refusal() != nullptr) fail(*binding_->refusal());
    if (spec_->kind == write_kind::rewrite) return plan_catching_up(now);
    if (wants_transition_ || concerns_relationships() || !binding_->writes_directly() ||
        (sighted_.stored && mark != binding_->target().mark))
      return plan_converted(now, returns, surely_past.value_or(now));
  } else if (!mark.empty() && belongs_to(subject_->entity, value_reader(*sighted_.stored))) {
    fail(unknown_mark_error(subject_->entity, value_reader(*sighted_.stored)));
  }
  std::optional<write_plan> plan =
      plan_as_declared(sighted_, now, returns, surely_past.value_or(now));
  if (plan) add_mark(*plan);
  return plan;
}

bool write_planner::concerns_encrypted_fields() const {
  return subject_ && (!subject_->entity.encrypted.empty() ||
                      (binding_ != nullptr && !binding_->target().model().encrypted.empty()));
}

/// A write that leaves the encrypted fields alone could not return them, nor tell their claims.
void write_planner::check_has_keyring() const {
  if (spec_->kind != write_kind::check && spec_->kind != write_kind::rewrite &&
      concerns_encrypted_fields())
    static_cast<void>(current_keyring());
}

/// A program need not know that a field of its own is the counter of a sequence.
void write_planner::check_patch_spares_kept_fields() const {
  for (const auto& action : spec_->changes.actions()) {
    const field_model& own = subject_.value().entity.field(action->target.root());
    const field_model* recorded = binding_->version().model().field_stored_as(own.stored_name);
    if (recorded != nullptr && recorded->is_kept())
      fail(errc::invalid_value, "the library keeps this field, so a patch cannot change it",
           own.name);
  }
}

/// Makes the write one of the table's version, and fail on an item of any other.
void write_planner::add_mark(write_plan& plan) const {
  const table& home = *spec_->address.home;
  if (!can_hold_record(home)) return;
  static const path place(mark_attribute);
  static const condition is_unmarked = not_exists(place);
  if (binding_ == nullptr || binding_->target().mark.empty()) {
    plan.action.mark_guard = is_unmarked;
    return;
  }
  const value mark = binding_->target().mark;
  plan.action.mark_guard = place == mark || not_exists(path(home.key().attributes[0].name));
  if (plan.arrival) plan.arrival->put_also(mark_attribute, mark);
  if (plan.action.what == write_action::verb::put) plan.action.put_also(mark_attribute, mark);
  if (plan.action.what == write_action::verb::update && spec_->kind == write_kind::upsert)
    plan.action.changes.set(place, mark);
}

std::optional<write_plan> write_planner::plan_converted(timestamp now, returning returns,
                                                        timestamp surely_past) {
  // A create supposes that there is no item, and a refusal brings any that there is.
  const bool is_unnumbered = lacks_number();
  if (is_unnumbered) sighted_ = {true, {}};
  if (!sighted_.seen && (spec_->kind != write_kind::create || binding_->are_items_moving()))
    return std::nullopt;
  converted_write write(*binding_, *spec_, sighted_, now, surely_past);
  write_plan plan =
      write.restate(plan_as_declared(write.view(), now, returning::nothing, surely_past).value(),
                    returns, wants_transition_ || binding_->is_related());
  leave_out_needless(plan);
  if (!plan.transition) return plan;
  plan.transition->lacks_key_number = is_unnumbered;
  if (plan.transition->before && plan.action.what == write_action::verb::erase) {
    if (const std::optional<error> reason = binding_->obstacle_to_erasure()) fail(*reason);
  }
  return plan;
}

/// A rewrite with no edit brings an item to the table's version, and renews its copies.
std::optional<write_plan> write_planner::plan_catching_up(timestamp now) const {
  if (!sighted_.seen) return std::nullopt;
  write_plan plan;
  plan.action = {.what = write_action::verb::check, .home = spec_->address.home};
  plan.has_nothing_to_do = true;
  const entity_version& target = binding_->target();
  const entity_version* source =
      sighted_.stored ? binding_->versions().version_of(value_reader(*sighted_.stored)) : nullptr;
  if (source == nullptr || (source->mark == target.mark && !binding_->is_related()) ||
      binding_->has_expired(value_reader(*sighted_.stored), now)) {
    plan.action.guard = is_as_in(sighted_.stored.value_or(item()), path(mark_attribute));
    return plan;
  }
  plan = plan_conversion({*source, &*sighted_.stored}, target, now);
  leave_out_needless(plan);
  if (binding_->is_related()) {
    plan.transition =
        std::make_shared<item_transition>(item_transition{.table = binding_->in_table(),
                                                          .entity = &binding_->versions(),
                                                          .source = source,
                                                          .target = &target,
                                                          .before = sighted_.stored,
                                                          .after = plan.known_item,
                                                          .renews_copies = true});
  }
  return plan;
}

std::optional<write_plan> write_planner::plan_as_declared(const sighting& seen, timestamp now,
                                                          returning returns,
                                                          timestamp surely_past) {
  write_plan plan;
  plan.action.home = spec_->address.home;
  const entity_model& entity = subject_.value().entity;
  expectation expected(entity, seen, now, surely_past);
  if (!plan_kind(now, expected, plan) || !add_user_condition(expected, plan)) return std::nullopt;
  if (plan.action.what != write_action::verb::put) plan.action.key = subject_->key;

  leave_out_needless(plan);
  follow_ignored_expiries(expected, plan);
  plan.wants_transaction = spec_->once.wanted || spec_->kind == write_kind::check;
  if (returns == returning::old) plan.result_is_known = false;
  if (plan.needs_transaction() && returns != returning::nothing &&
      !foresee_result(returns, expected, plan))
    return std::nullopt;
  if (entity.spec.shares_keys) {
    const path marker(entity.spec.marker_attribute);
    expected.require(not_exists(marker) || marker == entity.spec.marker_value);
  }
  plan.action.guard = expected.guard();
  return plan;
}

}  // namespace monotable::detail
