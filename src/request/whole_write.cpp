// Writes of a whole value: create, put, replace and modify; and erase and check, which share
// their guard.

#include "expression/evaluate.hpp"
#include "monotable/detail/schema/stored_format.hpp"
#include "request/write_plan.hpp"
#include "schema/item_writing.hpp"
#include "schema/stored_forms.hpp"
#include "value/text.hpp"
#include "versions/version_tree.hpp"

namespace monotable::detail {
namespace {

/// Where a value stands in its item's history.
struct version {
  decimal revision;
  /// Null when unknown.
  value created;
};

version version_of(const entity_model& entity, const item& fields) {
  version found{.revision = revision_in(entity, fields), .created = {}};
  if (const value* created =
          entity.created != nullptr ? find(fields, entity.created->name) : nullptr) {
    if (!is_unset_time(*created)) found.created = *created;
  }
  return found;
}

/// The stored fields that a whole write depends on.
item rely_on_history(const entity_model& entity, expectation& expected) {
  std::vector<const field_model*> relied = entity.claim_inputs;
  for (const field_model* field : {entity.revision, entity.created}) {
    if (field != nullptr) relied.push_back(field);
  }
  return expected.rely_on(relied);
}

void check_is_current(const entity_model& entity, const version& given, const version& stored) {
  if (entity.revision == nullptr) return;
  if (given.revision != stored.revision) {
    fail(errc::stale_revision,
         concat("the value has revision ", given.revision.to_string(), ", but the item is at ",
                stored.revision.to_string()),
         entity.revision->name);
  }
  if (!given.created.is_null() && given.created != stored.created) {
    fail(errc::stale_revision, "the item was erased and made again since the value was read",
         entity.revision->name);
  }
}

/// An update that writes every attribute of the entity, and so keeps all others.
update_expression overwrite_owned(const entity_model& entity, const item& stored) {
  write_action().put(stored);  // Refuses what a put would.
  update_expression changes;
  for (const std::string_view name : owned_attributes(entity)) {
    if (entity.home().key().has(name)) continue;
    if (const value* content = find(stored, name)) {
      changes.set(path(name), *content);
    } else {
      changes.remove(path(name));
    }
  }
  return changes;
}

/// For a replace of an item that was not seen: a condition under which `written` loses nothing.
/// Nothing if the item must be read.
std::optional<condition> guess_nothing_to_keep(const entity_model& entity, const item& written) {
  // Each test has up to nine operators, and an expression 300.
  constexpr std::size_t most_tests = 20;
  condition all;
  std::size_t tests = 0;
  for (const field_model& field : entity.fields) {
    const std::optional<condition> test = has_nothing_to_keep(field, written);
    if (!test) return std::nullopt;
    if (!test->empty()) ++tests;
    if (tests > most_tests) return std::nullopt;
    all = all && *test;
  }
  return all;
}

/// Makes a replace fail if another writer gives the item something to keep after it was read.
void rely_on_stored_forms(const entity_model& entity, const item& written, expectation& expected) {
  std::vector<const field_model*> relied;
  for (const field_model& field : entity.fields) {
    const std::optional<condition> test = has_nothing_to_keep(field, written);
    if (!test || !test->empty()) relied.push_back(&field);
  }
  expected.rely_on_attributes_of(relied);
}

/// Plans a replace or modify, which keeps what the value cannot know of. False if the item must be
/// read first.
bool plan_overwrite(const write_subject& subject, item written, expectation& expected,
                    write_plan& plan) {
  const entity_model& entity = subject.entity;
  if (expected.live() != nullptr && !expected.is_assumed()) {
    if (subject.spec.kind == write_kind::replace) rely_on_stored_forms(entity, written, expected);
    keep_stored_forms(entity, *expected.live(), written, [](const field_model&) { return true; });
  } else if (const auto guess = guess_nothing_to_keep(entity, written)) {
    expected.require(*guess);
  } else {
    return false;
  }
  plan.action.what = write_action::verb::update;
  plan.action.changes = overwrite_owned(entity, written);
  return true;
}

/// The item that `fields` make, after the command's changes to its stored attributes. By those a
/// copy keeps what its fields cannot say. Unless it is a new item that is being restored, a time or
/// revision that the library has changed stays changed.
item amended_item(const write_subject& subject, const item& fields, bool is_restored) {
  const entity_model& entity = subject.entity;
  const item built = stored_item(entity, subject.key, fields, subject.whole.get());
  update_expression stamps;
  for (const field_model* field : {entity.created, entity.updated, entity.revision}) {
    if (is_restored || field == nullptr || !field->has_attribute()) continue;
    const value* given = find(subject.fields, field->name);
    if (given != nullptr && *given == *find(fields, field->name)) continue;
    stamps.set(field->locations.front(), *find(built, field->locations.front()));
  }
  // The mark is the planner's to give.
  stamps.remove(path(mark_attribute));
  return apply_update(stamps, apply_update(subject.spec.changes, built));
}

/// A value is encrypted differently each time.
bool can_guess_claim_inputs(const entity_model& entity) {
  return std::ranges::none_of(entity.claim_inputs, &field_model::is_encrypted);
}

/// Guesses what is stored, where that is likely enough to beat reading it.
bool settle(const write_subject& subject, const version& given, expectation& expected) {
  const entity_model& entity = subject.entity;
  const write_kind kind = subject.spec.kind;
  const bool has_history = !given.revision.is_zero();
  if (expected.is_settled()) return true;
  if (kind == write_kind::create ||
      (kind == write_kind::put && entity.revision != nullptr && !has_history)) {
    expected.assume_absent();
    return true;
  }
  if (!entity.has_guards()) return true;
  if (entity.created != nullptr && given.created.is_null()) return false;
  if (!entity.uniques.empty() && kind != write_kind::replace && !has_history) return false;
  if (!can_guess_claim_inputs(entity)) return false;
  expected.assume(stored_item(entity, subject.key, subject.fields, nullptr));
  return true;
}

/// Makes an erase or check depend on the revision of the value that it was given. Returns the
/// stored fields that it then relies on, or nothing if the item must be read first.
std::optional<item> require_current(const write_subject& subject, const version& given,
                                    expectation& expected) {
  const entity_model& entity = subject.entity;
  if (!expected.is_settled()) {
    if ((entity.created != nullptr && given.created.is_null()) || !can_guess_claim_inputs(entity))
      return std::nullopt;
    expected.assume(stored_item(entity, subject.key, subject.fields, nullptr));
  }
  expected.require_present();
  item before = rely_on_history(entity, expected);
  check_is_current(entity, given, version_of(entity, before));
  return before;
}

version given_version(const write_subject& subject) {
  return subject.whole ? version_of(subject.entity, subject.fields) : version();
}

}  // namespace

decimal revision_in(const entity_model& entity, const item& fields) {
  const value* revision =
      entity.revision != nullptr ? find(fields, entity.revision->name) : nullptr;
  return revision != nullptr ? revision->as_number() : decimal();
}

bool plan_whole_write(const write_subject& subject, timestamp now, expectation& expected,
                      write_plan& plan) {
  const entity_model& entity = subject.entity;
  const write_kind kind = subject.spec.kind;
  const bool keeps_others = kind == write_kind::replace || kind == write_kind::modify;
  const bool restores = subject.spec.restores;
  version given =
      kind == write_kind::create || restores ? version() : version_of(entity, subject.fields);
  if (!settle(subject, given, expected)) return false;

  if (keeps_others || !given.revision.is_zero()) expected.require_present();
  if (kind == write_kind::modify) expected.rely_on_all();
  const item before = expected.is_settled() ? rely_on_history(entity, expected) : item();
  const version stored = version_of(entity, before);
  if (restores) given = stored;
  if (expected.live() != nullptr) {
    if (kind == write_kind::create ||
        (kind == write_kind::put && given.revision.is_zero() && !stored.revision.is_zero())) {
      fail(errc::already_exists, "an item with this key exists");
    }
    check_is_current(entity, given, stored);
  }

  plan.stamps = subject.stamps;
  std::optional<item> stamped;
  const auto stamp = [&](const field_model* field, const value& content) {
    const bool is_restored =
        restores && expected.live() == nullptr && subject.fields.contains(field->name);
    if (field->in_primary_key || is_restored) return;
    if (!stamped) stamped = subject.fields;
    value& kept = plan.stamps[std::string(field->name)];
    kept = cut_to_format(*field, content);
    (*stamped)[std::string(field->name)] = kept;
  };
  if (entity.created != nullptr)
    stamp(entity.created, stored.created.is_null() ? value(now) : stored.created);
  if (entity.updated != nullptr) stamp(entity.updated, now);
  if (entity.revision != nullptr) stamp(entity.revision, given.revision + 1);
  const item& fields = stamped ? *stamped : subject.fields;

  if (keeps_others) {
    item written = stored_item(entity, subject.key, fields, subject.whole.get());
    if (!plan_overwrite(subject, std::move(written), expected, plan)) return false;
  } else if (!subject.spec.changes.empty()) {
    plan.action.put(amended_item(subject, fields, restores && expected.live() == nullptr));
  } else {
    plan.action.put([&](value_writer& out) {
      write_item(entity, subject.key, fields, subject.whole.get(), out);
    });
  }
  plan.companions = companions_of(entity, {subject.key, before}, {subject.key, fields});
  plan.result_is_known = true;
  return true;
}

bool plan_erase(const write_subject& subject, expectation& expected, write_plan& plan) {
  const entity_model& entity = subject.entity;
  plan.action.what = write_action::verb::erase;
  const version given = given_version(subject);
  if (subject.spec.must_exist) expected.require_present();
  std::optional<item> before;
  if (!given.revision.is_zero()) {
    before = require_current(subject, given, expected);
  } else if (entity.uniques.empty()) {
    return true;
  } else if (expected.is_settled()) {
    before = expected.rely_on(entity.claim_inputs);
  }
  if (!before) return false;

  const item none;
  plan.companions = companions_of(entity, {subject.key, *before}, {subject.key, none});
  plan.has_nothing_to_do =
      expected.is_absent() && !expected.is_expired() && subject.spec.when.empty();
  return true;
}

bool plan_check(const write_subject& subject, expectation& expected, write_plan& plan) {
  plan.action.what = write_action::verb::check;
  if (subject.spec.when.empty() || subject.spec.must_exist) expected.require_present();
  const version given = given_version(subject);
  return given.revision.is_zero() || require_current(subject, given, expected).has_value();
}

}  // namespace monotable::detail
