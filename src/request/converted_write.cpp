#include "request/converted_write.hpp"

#include <algorithm>

#include "expression/evaluate.hpp"
#include "expression/inspect.hpp"
#include "monotable/detail/schema/stored_format.hpp"
#include "monotable/detail/value/value_helpers.hpp"
#include "monotable/dynamodb_json.hpp"
#include "schema/encryption.hpp"
#include "schema/item_reading.hpp"
#include "schema/item_writing.hpp"
#include "schema/ledger.hpp"
#include "schema/stored_forms.hpp"
#include "value/attempt.hpp"
#include "value/text.hpp"
#include "value/vectors.hpp"
#include "versions/item_conversion.hpp"
#include "versions/stale_fills.hpp"

namespace monotable::detail {
namespace {

[[noreturn]] void fail_on_custom_expression() {
  fail(errc::schema_outdated,
       "only DynamoDB can evaluate a custom expression, and the item's fields are in another "
       "version of the schema than this program's");
}

/// The tests that must all hold.
std::vector<condition> conjuncts_of(const condition& test) {
  if (test.empty()) return {};
  if (test.type() != condition::kind::all) return {test};
  std::vector<condition> all;
  for (const condition& child : test.children()) {
    for (const condition& one : conjuncts_of(child)) all.push_back(one);
  }
  return all;
}

}  // namespace

converted_write::converted_write(const entity_binding& binding, const write_spec& spec,
                                 const sighting& seen, timestamp now, timestamp surely_past)
    : binding_(binding),
      spec_(spec),
      now_(now),
      surely_past_(surely_past),
      source_(&binding.target()) {
  if (const std::optional<error> obstacle = binding.obstacle_to_test(spec.when)) fail(*obstacle);
  if (seen.stored) {
    const value_reader stored(*seen.stored);
    const entity_version* version = binding.versions().version_of(stored);
    if (version == nullptr) {
      if (belongs_to(own(), stored)) fail(unknown_mark_error(own(), stored));
      fail(errc::already_exists,
           concat("an item of another entity has the key ", describe_key(own().home(), stored)));
    }
    source_ = version;
    has_expired_item_ = is_expired(version->model(), stored, now);
    if (!has_expired_item_) live_ = &*seen.stored;
  }
  // A key that seems free may belong to an item that has not moved there yet.
  const bool needs_free_key = live_ == nullptr || spec.kind == write_kind::move;
  if (binding.are_items_moving() && (needs_free_key || source_->mark != binding.target().mark))
    fail(binding.obstacle_to_query({}).value());

  converted_ = conversion_inputs(*source_, binding.version());
  converted_.merge(conversion_inputs(binding.version(), binding.target()));
  relied_on_ = converted_;
  for (const entity_version* version : {source_, &binding.version(), &binding.target()}) {
    for (const std::string_view name : filled_attributes(version->model()))
      converted_.emplace(name);
    for (const field_model& field : version->model().fields) {
      if (mirrors_ledger(field)) converted_.emplace(field.stored_name);
      // A view has such a field in a stand-in attribute, which DynamoDB cannot test.
      if (field.storage == field_storage::key_only) converted_.insert(place_of(field).root());
    }
  }
  if (live_ == nullptr) return;
  // An item can be erased or overwritten although the program could not hold its values.
  const bool needs_no_values =
      spec.when.empty() && (spec.kind == write_kind::erase || spec.kind == write_kind::put);
  result<item> view = attempt([this] { return exact_view(); });
  if (!view && needs_no_values) {
    view = convert_item(*live_, *source_, binding.version(),
                        {.is_view = true, .skips_faults = true, .of_table = &binding.target()});
  }
  view_.stored = std::move(view).value();
}

item converted_write::exact_view() const {
  const entity_version& target = binding_.target();
  if (target.descends_from(*source_) || binding_.version().descends_from(*source_))
    return binding_.view_of(value_reader(*live_));
  // On the way down, a field that the migration computed must go before its inputs change.
  return convert_item(convert_item(*live_, *source_, target, {.raises_revision = true}), target,
                      binding_.version(), {.is_view = true, .of_table = &target});
}

bool converted_write::is_converted(const path& place) const {
  return converted_.contains(place.root());
}

/// Whether DynamoDB gives the same answer on the stored item as the view would.
bool converted_write::can_pass_on(const condition& test) const {
  if (has_custom(test) && !binding_.reads_all_versions()) fail_on_custom_expression();
  bool is_same = live_ != nullptr;
  for_each_path(test, [&](const path& place) { is_same = is_same && !is_converted(place); });
  return is_same || has_custom(test);
}

void converted_write::rely_on(const condition& test) {
  for_each_path(test, [this](const path& place) { relied_on_.insert(place.root()); });
}

/// A ledger may change all the time, and has a guard of its own wherever it is written.
void converted_write::rely_on_all() {
  const auto rely_on_own = [this](std::string_view name) {
    const field_model* field = binding_.target().model().field_stored_as(name);
    if (!is_in_ledger(name) && (field == nullptr || !mirrors_ledger(*field)))
      relied_on_.emplace(name);
  };
  for (const auto& attribute : *live_) rely_on_own(attribute.first);
  for (const entity_model* entity : {&own(), &binding_.target().model()}) {
    for (const std::string_view name : owned_attributes(*entity)) rely_on_own(name);
  }
}

void converted_write::take_conditions(const write_action& inner, write_action& outer) {
  // The guard was made from the view, so it holds there.
  for (const condition& test : conjuncts_of(inner.guard)) {
    if (can_pass_on(test)) {
      outer.guard = outer.guard && test;
    } else {
      rely_on(test);
    }
  }
  if (inner.when.empty()) return;
  if (can_pass_on(inner.when)) {
    outer.when = inner.when;
    return;
  }
  if (!holds(inner.when, view_.stored.value_or(item())))
    fail(errc::condition_failed, "the command's condition does not hold");
  rely_on(inner.when);
}

/// An action on an attribute that no version treats otherwise stays DynamoDB's work, so that a
/// counter needs no retries. Returns the view afterwards.
item converted_write::take_changes(const update_expression& changes, write_action& outer) {
  std::set<std::string> computed;
  for (const auto& action : changes.actions()) {
    bool is_same = !is_converted(action->target);
    if (action->argument) {
      for_each_path(*action->argument,
                    [&](const path& place) { is_same = is_same && !is_converted(place); });
    }
    if (!is_same) computed.insert(action->target.root());
  }
  update_expression evaluated;
  for (const auto& action : changes.actions()) {
    const std::string& name = action->target.root();
    if (computed.contains(name)) {
      if (action->custom) fail_on_custom_expression();
      if (!is_converted(action->target)) relied_on_.insert(name);
      if (action->argument) {
        for_each_path(*action->argument,
                      [this](const path& place) { relied_on_.insert(place.root()); });
      }
    } else {
      passed_on_.insert(name);
      outer.changes.push(*action);
    }
    if (action->custom) {
      knows_outcome_ = false;
    } else {
      evaluated.push(*action);
    }
  }
  return apply_update(evaluated, view_.stored.value());
}

/// A put keeps the fields that only other versions know. Returns the view afterwards.
item converted_write::take_whole(const write_action& put) {
  item after = from_dynamodb_json(put.item_json.text).value();
  if (live_ == nullptr) return after;
  const item& before = view_.stored.value();
  if (spec_.kind == write_kind::move) rely_on_all();
  if (spec_.kind != write_kind::put || !binding_.lacks_fields() ||
      is_expired(own(), value_reader(before), now_))
    return after;

  keep_stored_forms(own(), before, after,
                    [](const field_model& field) { return !is_scalar(field.kind); });
  for (const field_model& field : own().fields) {
    if (field.has_attribute() && (!is_scalar(field.kind) || !field.packed_in.empty()))
      relied_on_.insert(place_of(field).root());
  }
  const std::vector<std::string_view> owned = owned_attributes(own());
  for (const entity_version& version : binding_.versions().versions) {
    for (const field_model& field : version.model().fields) {
      const std::string name = place_of(field).root();
      if (has(owned, name)) continue;
      relied_on_.insert(name);
      if (const value* content = find(before, name)) after.emplace(name, *content);
    }
  }
  return after;
}

/// A move carries along the attributes that the program does not know. In its view, one that only
/// some versions encrypt may be plain.
void converted_write::encrypt_undeclared_again(item& moved) const {
  std::vector<std::string_view> done = owned_attributes(own());
  const item_binding earlier{own().home(), value_reader(*live_)};
  for (const entity_version& version : binding_.versions().versions) {
    for (const field_model* field : version.model().encrypted) {
      const value* held = find(moved, field->stored_name);
      if (held == nullptr || held->type() != value_type::binary || has(done, field->stored_name))
        continue;
      done.push_back(field->stored_name);
      const result<void> moved_along = attempt([&] { encrypt_again(earlier, *field, moved); });
      if (!moved_along && moved_along.error().code() != errc::decode_failed)
        fail(moved_along.error());
    }
  }
}

/// A row can bring an attribute of another item that the program does not know to be encrypted.
void converted_write::check_undeclared_ciphertexts(const item& stored) const {
  for (const field_model* field : binding_.target().model().encrypted) {
    const value* held = find(stored, field->stored_name);
    const value* before = live_ != nullptr ? find(*live_, field->stored_name) : nullptr;
    if (held == nullptr || own().field_stored_as(field->stored_name) != nullptr ||
        (before != nullptr && *before == *held))
      continue;
    check_ciphertext(own().home(), stored, *field);
  }
}

/// A computed field that the program does not know may change, in `after` too.
item converted_write::stored_form(item& after) {
  const entity_version& version = binding_.version();
  const entity_version& target = binding_.target();
  std::vector<const field_fill*> stale;
  if (live_ != nullptr)
    stale = stale_fills({version, view_.stored.value(), after, *source_}, target);
  item stored = convert_item(after, version, target,
                             {.refills = stale,
                              .keeps_constants = true,
                              .stored_in = live_ != nullptr ? source_ : nullptr});
  if (!stale.empty()) after = convert_item(stored, target, version, {.is_view = true});
  // A stamp may be a part of a key.
  if (keep_stamps(stored))
    stored = convert_item(std::move(stored), target, target, {.renews_keys = true});
  if (&version != &target) check_is_whole(stored);
  if (live_ != nullptr) check_removals_last(after, stored);
  if (spec_.kind == write_kind::update) check_counters_stay_up(after);
  return stored;
}

/// Keeps the revision and the times that only other versions have. Returns whether there are any.
bool converted_write::keep_stamps(item& stored) {
  const entity_version& target = binding_.target();
  std::vector<const field_model*> fields;
  for (const field_model& field : target.model().fields) fields.push_back(&field);
  for (const lingering_rules& left : target.lingering) fields.append_range(left.fields);
  bool has_any = false;
  for (const field_model* field : fields) {
    if (!field->has_attribute() || field->in_primary_key) continue;
    const path place = place_of(*field);
    const bool is_time =
        (field->role == field_role::updated && own().updated == nullptr) ||
        (field->role == field_role::created && own().created == nullptr && live_ == nullptr);
    if (field->role == field_role::revision && own().revision == nullptr) {
      const value* held = live_ != nullptr ? find(*live_, place) : nullptr;
      store_at(stored, place, held != nullptr ? std::optional(*held) : std::nullopt);
      raise_revision(*field, stored);
    } else if (is_time) {
      store_at(stored, place, to_stored(*field, as_read_back(*field, now_)));
    } else {
      continue;
    }
    has_any = true;
    relied_on_.insert(place.root());
  }
  return has_any;
}

/// While the table is behind the program, a field that a migration would fill reads as filled
/// whenever it is absent.
void converted_write::check_removals_last(const item& after, const item& stored) const {
  const entity_version& version = binding_.version();
  const auto fills = [](const route_step& step) {
    return step.way == crossing::forward && !step.link().steps().fills.empty();
  };
  if (std::ranges::none_of(route_between(binding_.target(), version), fills)) return;
  const item seen_next = convert_item(stored, binding_.target(), version, {.is_view = true});
  for (const field_model& field : version.model().fields) {
    const path place = place_of(field);
    if (field.optional && find(view_.stored.value(), place) != nullptr &&
        find(after, place) == nullptr && find(seen_next, place) != nullptr)
      fail(errc::schema_outdated,
           "this field cannot be removed until the migration that fills it has run", field.name);
  }
}

/// A whole value may bring an old counter along, which is passed over. An update means it.
void converted_write::check_counters_stay_up(const item& after) const {
  for (const field_model& field : binding_.version().model().fields) {
    if (field.upkeep == field_upkeep::counter &&
        amount_in(after, field.stored_name) < amount_in(view_.stored.value(), field.stored_name))
      fail(errc::invalid_value, "the counter of a sequence cannot go down", field.name);
  }
}

/// Refuses to make an item that the table's version could not read.
void converted_write::check_is_whole(const item& stored) const {
  const entity_version& target = binding_.target();
  for (const field_model& field : target.model().fields) {
    if (!field.is_required() || field.is_kept() || !field.has_attribute() || field.known_from_key ||
        find(stored, place_of(field)) != nullptr)
      continue;
    const conversion_terms lenient{.is_view = true, .skips_faults = true};
    if (live_ != nullptr &&
        find(convert_item(*live_, *source_, target, lenient), place_of(field)) == nullptr)
      continue;
    fail(errc::schema_outdated,
         "the table's version of the schema requires this field, and the write gives it no value",
         field.name);
  }
}

/// A lone request returns its item, which is converted then. A transaction returns none, so its
/// result is worked out here, from an item that must not change.
void converted_write::settle_result(const std::optional<item>& after, returning returns,
                                    write_plan& plan) {
  const bool is_whole_value = plan.result_is_known && !plan.known_item;
  if (returns == returning::nothing || (returns == returning::stored && is_whole_value)) return;
  plan.known_item = returns == returning::old ? view_.stored : after;
  plan.result_is_known = true;
  if (live_ == nullptr) return;
  const bool can_rely_on_all = live_->size() + relied_on_.size() < most_guarded_attributes ||
                               source_->model().revision != nullptr;
  const bool may_be_transaction = plan.needs_transaction() || binding_.is_related();
  if (may_be_transaction && can_rely_on_all && knows_outcome_) {
    rely_on_all();
  } else {
    plan.known_item.reset();
    plan.result_is_known = false;
  }
}

/// `outer` has only the changes that DynamoDB computes itself.
std::shared_ptr<item_transition> converted_write::transition_to(const std::optional<item>& stored,
                                                                const write_action& outer) const {
  const std::optional<item> before = live_ != nullptr ? std::optional(*live_) : std::nullopt;
  const bool is_check = outer.what == write_action::verb::check;
  const bool has_sequence =
      std::ranges::contains(own().fields, field_upkeep::sequence, &field_model::upkeep);
  return std::make_shared<item_transition>(
      item_transition{.table = binding_.in_table(),
                      .entity = &binding_.versions(),
                      .source = source_,
                      .target = is_check ? source_ : &binding_.target(),
                      .before = before,
                      .after = is_check ? before : stored,
                      .passed_on = outer.changes,
                      .passed_on_attributes = passed_on_,
                      .keeps_numbers = spec_.origin != write_origin::caller || !has_sequence,
                      .has_unfilled_counters = binding_.has_unfilled_counters(),
                      .may_outlive_parents = spec_.origin == write_origin::exported_table});
}

write_plan converted_write::restate(write_plan inner, returning returns, bool wants_transition) {
  using verb = write_action::verb;
  const entity_version& target = binding_.target();
  write_plan plan;
  plan.action = {.what = inner.action.what, .home = inner.action.home, .key = inner.action.key};
  plan.wants_transaction = inner.wants_transaction;
  plan.has_nothing_to_do = inner.has_nothing_to_do && !has_expired_item_;
  plan.stamps = std::move(inner.stamps);
  plan.result_is_known = inner.result_is_known && !inner.known_item;
  take_conditions(inner.action, plan.action);

  std::optional<item> after;
  if (inner.arrival) {
    after = take_whole(*inner.arrival);
    encrypt_undeclared_again(*after);
  } else if (inner.action.what == verb::put) {
    after = take_whole(inner.action);
  } else if (inner.action.what == verb::update) {
    after = take_changes(inner.action.changes, plan.action);
  }
  const std::optional<item> stored = after ? std::optional(stored_form(*after)) : std::nullopt;
  if (wants_transition) plan.transition = transition_to(stored, plan.action);
  if (inner.arrival) {
    plan_move_to(target.model(), stored.value(), now_, plan);
  } else if (inner.action.what == verb::put) {
    check_undeclared_ciphertexts(stored.value());
    plan.action.put(stored.value());
  } else if (inner.action.what == verb::update) {
    plan.action.changes.push(differences(*live_, stored.value(), passed_on_));
  }

  if (inner.action.what != verb::check)
    plan.companions = companions_between({*source_, live_}, {target, stored ? &*stored : nullptr});
  // A unique field that only this program declares is its own concern.
  for (companion& one : inner.companions) {
    const auto* claim = std::get_if<claim_change>(&one);
    if ((claim == nullptr || !has(binding_.fit().same_uniques, claim->unique)) &&
        std::ranges::find(plan.companions, key_of(one), key_of) == plan.companions.end())
      plan.companions.push_back(std::move(one));
  }

  settle_result(after, returns, plan);
  if (live_ != nullptr) {
    plan.action.guard = guard_on({*source_, live_}, relied_on_, now_) && plan.action.guard;
  } else {
    expectation vacancy(source_->model(), {}, now_, surely_past_);
    vacancy.require_absent();
    plan.action.guard = vacancy.guard();
  }
  return plan;
}

}  // namespace monotable::detail
