#include "versions/entity_binding.hpp"

#include <algorithm>
#include <ranges>

#include "monotable/detail/schema/tenant_rules.hpp"
#include "schema/item_reading.hpp"
#include "value/attempt.hpp"
#include "value/text.hpp"
#include "value/vectors.hpp"
#include "versions/compared_structures.hpp"
#include "versions/item_conversion.hpp"
#include "versions/relationship_fit.hpp"

namespace monotable::detail {
namespace {

constexpr auto moves_items = [](const version_link& link) { return link.steps().moves_items; };

/// Whether code of one side cannot follow the table to the other.
constexpr auto is_barrier = [](const version_link& link) {
  return moves_items(link) || link.steps().is_opaque;
};

/// The unique field that has the same claims across the link. Null if there is none.
const unique_model* across(const route_step& step, const unique_model& unique) {
  const version_link& link = step.link();
  const bool is_forward = step.way == crossing::forward;
  const entity_model& source = is_forward ? link.earlier() : link.later();
  const entity_model& target = is_forward ? link.later() : link.earlier();
  const auto& before = (is_forward ? link.earlier_rules() : link.later_rules()).claims;
  const auto& after = (is_forward ? link.later_rules() : link.earlier_rules()).claims;
  const auto position = static_cast<std::size_t>(&unique - source.uniques.data());
  const auto found = std::ranges::find(after, before[position]);
  if (found == after.end()) return nullptr;
  return &target.uniques[static_cast<std::size_t>(found - after.begin())];
}

bool has_namesake(const version_tree& tree, const lineage& entity) {
  for (const lineage& other : tree.lineages()) {
    if (&other == &entity) continue;
    for (const entity_version& theirs : other.versions) {
      const auto is_alike = [&theirs](const entity_version& mine) {
        return is_same_entity(mine.model(), theirs.model());
      };
      if (std::ranges::any_of(entity.versions, is_alike)) return true;
    }
  }
  return false;
}

std::vector<const field_spec*> fields_with_alias_between(const entity_version& from,
                                                         const entity_version& to) {
  std::vector<const field_spec*> fields;
  for (const route_step& step : route_between(from, to)) {
    for (const field_pair& pair : step.link().changed()) {
      if (step.way == crossing::forward && pair.later->alias == pair.earlier->stored_name)
        fields.push_back(pair.later);
    }
  }
  return fields;
}

/// Whether `migrate down` has taken back a field that `from` fills, and another migration on the
/// way to `to` has used its place since. The two would disagree on what an item without a value
/// holds.
bool was_filled_place_reused(const entity_version& from, const entity_version& to) {
  std::vector<const field_model*> withdrawn;
  for (const route_step& step : route_between(from, to)) {
    const entity_model& later = step.link().later();
    if (step.way == crossing::backward) {
      for (const field_fill& fill : step.link().steps().fills)
        withdrawn.push_back(&later.field(fill.field));
      continue;
    }
    for (const field_model& field : later.fields) {
      const auto is_in_place = [&field](const field_model* old) {
        return share_place(*old, field);
      };
      if (std::ranges::any_of(withdrawn, is_in_place)) return true;
    }
  }
  return false;
}

/// For keys or claims that only this program writes, so that a read by them would miss items.
error unpublished_error(std::string_view what) {
  return {errc::index_not_ready,
          concat("the table's schema record does not have this program's ", what,
                 ", so items may lack them; plan the change and run `migrate up`")};
}

}  // namespace

entity_binding::entity_binding(const entity_model& own, const version_tree& tree,
                               const lineage& entity, const schema_head& head)
    : own_(own),
      table_{&tree, head.current},
      lineage_(entity),
      target_(tree.at(entity, head.current)),
      goal_(tree.at(entity, head.next != 0 ? head.next : head.current)) {
  possible_.push_back(&goal_);
  for (const std::size_t number : head.present) add_once(possible_, &tree.at(entity, number));
  choose_version();
  refusal_ = find_refusal();
  // The library's own upkeep uses the recorded model, and expects no more than each item has.
  const bool is_recorded_model = &own_ == &version_->model();
  if (!refusal_ && !is_recorded_model) refusal_ = find_unkept_relationship();

  for (const entity_version& other : lineage_.versions) {
    const auto changes_reading = [](const version_link& link) { return link.changes_reading(); };
    if (any_link_between(*version_, other, changes_reading)) {
      reads_all_versions_ = false;
    } else {
      add_once(readable_marks_, std::string_view(other.mark));
    }
  }
  has_namesake_ = has_namesake(tree, entity);
  aliased_ = fields_with_alias_between(*version_, target_);
  // Another library goes on writing items of the first version.
  if (has_foreign_layout(own_)) reads_directly_ = reads_all_versions_;
  lacks_fields_ = !shape_fit(own_, target_.model()).has_all_fields ||
                  !shape_fit(own_, goal_.model()).has_all_fields;
  for (const lingering_rules& left : target_.lingering)
    lacks_fields_ = lacks_fields_ || !left.fields.empty();
  for (const entity_version* other : possible_) {
    reads_directly_ = reads_directly_ && has(readable_marks_, std::string_view(other->mark));
    are_items_moving_ = are_items_moving_ || any_link_between(*version_, *other, moves_items);
    is_related_ = is_related_ || other->model().is_related();
    has_unfilled_counters_ =
        has_unfilled_counters_ || has_numbers(earlier_numbers::taken_over, table_, *other, target_);
  }
  const auto writes_all_of = [this](const entity_version& other) {
    const bool keeps_old_rules =
        std::ranges::any_of(other.lingering, &lingering_rules::concern_writes);
    // A move must encrypt those again, and only a converted write knows of them.
    const bool may_hold_undeclared_ciphertext =
        encrypted_fields_in(other).size() > own_.encrypted.size();
    return version_->mark == other.mark && !keeps_old_rules && !may_hold_undeclared_ciphertext &&
           shape_fit(own_, other.model()).is_complete();
  };
  is_settled_ = std::ranges::all_of(
      possible_, [this](const entity_version* other) { return other->mark == target_.mark; });
  // A version that changes no item shows in no mark, so it counts from its announcement.
  writes_directly_ = !refusal_ && !are_items_moving_ && writes_all_of(target_) &&
                     (goal_.mark != target_.mark || writes_all_of(goal_));
}

/// Of versions that fit alike, the table's own wins, and then the newest.
void entity_binding::choose_version() {
  std::vector<const entity_version*> candidates{&target_, &goal_};
  for (const entity_version& other : lineage_.versions | std::views::reverse)
    add_once(candidates, &other);
  for (const entity_version* candidate : candidates) {
    if (!is_same_entity(own_, candidate->model())) continue;
    shape_fit fit(own_, candidate->model());
    if (fit.obstacle.empty() && misplaces_field(fit))
      fit.obstacle = "it mixes fields from before and after a migration";
    if (fit.obstacle.empty() && was_filled_place_reused(*candidate, target_))
      fit.obstacle =
          "its migration was reversed, and another has given one of its fields other values";
    const auto rank = [](const shape_fit& one) {
      return std::pair(!one.obstacle.empty(), one.distance);
    };
    if (fit_ && rank(*fit_) <= rank(fit)) continue;
    fit_ = std::move(fit);
    version_ = candidate;
  }
}

/// Whether a field that the program adds is one that a migration moves from or to.
bool entity_binding::misplaces_field(const shape_fit& fit) const {
  for (const entity_version& other : lineage_.versions) {
    if (!other.link || !target_.descends_from(other)) continue;
    for (const field_pair& pair : other.link->changed()) {
      if (share_place(*pair.earlier, *pair.later)) continue;
      const auto is_in_pair = [&pair](const field_model* field) {
        return share_place(*field, *pair.earlier) || share_place(*field, *pair.later);
      };
      if (std::ranges::any_of(fit.added, is_in_pair)) return true;
    }
  }
  return false;
}

std::optional<error> entity_binding::find_refusal() const {
  if (!fit().obstacle.empty()) {
    return error(errc::schema_outdated,
                 concat("the table has no version of the schema that this program fits, as ",
                        fit().obstacle, "; plan the change and run `migrate up`"));
  }
  // A program that moves an item must know of its ciphertexts, and has only the record to go by.
  const auto secret = std::ranges::find_if(fit().added, &field_model::is_encrypted);
  if (secret != fit().added.end())
    return error(errc::schema_outdated,
                 "the table's schema record does not have this encrypted field; plan the change "
                 "and run `migrate up`",
                 (*secret)->name);
  for (const entity_version* end : {&target_, &goal_}) {
    // Code of the announced version waits for it, and is not outdated.
    const bool is_coming = end != &goal_ && !any_link_between(*version_, goal_, is_barrier);
    if (any_link_between(*version_, *end, is_barrier))
      return not_ready_or_outdated(is_coming, "the primary key or the stored form that it has");
    for (const entity_version* passed = end; passed != nullptr; passed = passed->parent) {
      if (!has(passed->retired, version_->number)) continue;
      if (passed->has_ended())
        return error(errc::schema_outdated, "a migration has deleted this entity from the table");
      return error(errc::schema_outdated,
                   concat("this program has version ", std::to_string(version_->number),
                          " of the table's schema, which version ", std::to_string(passed->number),
                          " has retired; deploy a newer one"));
    }
  }
  return std::nullopt;
}

std::optional<error> entity_binding::find_unkept_relationship() const {
  const entity_model& recorded = version_->model();
  if (!unrecorded_relationships(own_, recorded).empty()) return unpublished_relationship_error();
  for (const link_spec& link : own_.spec.links) {
    const auto has_link = [&](const entity_version& other) {
      return std::ranges::any_of(other.model().spec.links, [&](const link_spec& one) {
        return &table_.entity_named(one.to) == &table_.entity_named(link.to);
      });
    };
    if (!has_link(target_))
      return not_ready_or_outdated(has_link(goal_), concat("the link ", link.name));
  }
  for (const field_model& field : own_.fields) {
    if (!field.is_kept() || field.upkeep == field_upkeep::counter) continue;
    const field_model& same = *std::ranges::find_if(
        recorded.fields, [&field](const field_model& other) { return share_place(other, field); });
    if (field.is_tally() && !own_.spec.is_recorded && !records_condition_of(table_, field))
      return unpublished_relationship_error();
    const field_model* wanted = field_across(*version_, goal_, same);
    // A count that gets another attribute is added up anew.
    const auto is_kept_in = [&](const entity_version* other) {
      const field_model* there = field_across(*version_, *other, same);
      return there != nullptr && wanted != nullptr && there->upkeep == field.upkeep &&
             (!field.is_tally() || there->stored_name == wanted->stored_name);
    };
    if (!std::ranges::all_of(possible_, is_kept_in))
      return not_ready_or_outdated(is_kept_in(&goal_), concat("the field ", field.name));
  }
  return std::nullopt;
}

std::optional<error> entity_binding::obstacle_to_erasure() const {
  // A cascade must end under the rule that it began under, and a link that is going may come back.
  const auto counts_all = [this](const entity_version* other) {
    return std::ranges::is_permutation(target_.model().spec.inbound, other->model().spec.inbound);
  };
  if (std::ranges::all_of(possible_, counts_all)) return std::nullopt;
  return not_ready_or_outdated(true, "a link from this item's children");
}

error entity_binding::not_ready_or_outdated(bool is_coming, std::string_view what) const {
  if (is_coming) {
    return {errc::index_not_ready,
            concat("a migration is still filling ", what, "; try again when it has finished")};
  }
  return {errc::schema_outdated,
          concat("this program has version ", std::to_string(version_->number),
                 " of the table's schema, and version ", std::to_string(goal_.number),
                 " does not keep ", what, "; deploy one that has that version")};
}

bool entity_binding::is_behind() const {
  return !shape_fit(own_, target_.model()).has_all_fields &&
         !shape_fit(own_, goal_.model()).has_all_fields;
}

bool entity_binding::lacks_tenant() const {
  return !has_tenant(own_.spec) &&
         (has_tenant(target_.model().spec) || has_tenant(goal_.model().spec));
}

void entity_binding::check_declares_encryption() const {
  for (const entity_version* other : possible_) {
    if (other->model().encrypted.empty() || version_->descends_from(*other)) continue;
    for (const field_model* field : other->model().encrypted) {
      // A field that the program lacks comes along as it last was on the way to its version.
      const field_model* last = field;
      for (const route_step& step : route_between(*other, *version_)) {
        const entity_version& reached =
            step.way == crossing::forward ? *step.child : *step.child->parent;
        if (const field_model* there = field_across(*other, reached, *field)) last = there;
      }
      if (last->is_encrypted()) continue;
      fail(errc::schema_outdated,
           "the table now encrypts this field, and this schema would show it in plain text; use "
           "the newer schema, or pass --decrypt",
           last->name);
    }
  }
}

bool entity_binding::expects_mark(std::string_view mark) const {
  return mark == target_.mark ||
         std::ranges::any_of(possible_, [this, mark](const entity_version* other) {
           return other != &goal_ && other->mark == mark;
         });
}

bool entity_binding::owns(const value_reader& stored) const {
  const auto is_of = [&](const entity_model& entity) {
    return is_own_item(entity, stored) && (!has_namesake_ || has_key_of(entity, stored));
  };
  return is_of(own_) || std::ranges::any_of(lineage_.versions, is_of, &entity_version::model);
}

bool entity_binding::has_expired(const value_reader& stored, timestamp now) const {
  const entity_version* source = lineage_.version_of(stored);
  return source != nullptr && is_expired(source->model(), stored, now);
}

/// Code with an alias may write the new attribute before its migration has reached the item.
bool entity_binding::has_early_value(const value_reader& stored) const {
  return std::ranges::any_of(aliased_, [&stored](const field_spec* field) {
    return stored.find(field->stored_name) && !stored.find(field->alias);
  });
}

bool entity_binding::reads_as_it_is(const value_reader& stored) const {
  return has(readable_marks_, mark_of(stored)) && !has_early_value(stored);
}

item entity_binding::view_of(const value_reader& stored) const {
  const entity_version* source = lineage_.version_of(stored);
  if (source == nullptr) {
    if (!mark_of(stored).empty() && belongs_to(own_, stored))
      fail(unknown_mark_error(own_, stored));
    return stored.to_item();
  }
  auto view = attempt([&] {
    if (version_->descends_from(*source) && has_early_value(stored))
      return convert_item(convert_item(stored.to_item(), *source, target_, {.is_view = true}),
                          target_, *version_, {.is_view = true});
    return convert_item(
        stored.to_item(), *source, *version_,
        {.is_view = true, .raises_revision = version_ == &target_, .of_table = &target_});
  });
  if (view) return std::move(*view);
  if (view.error().code() == errc::key_unavailable) fail(view.error());
  const std::string cause =
      concat(view.error().cause(), " in this program's version of the schema");
  error failure(errc::decode_failed,
                concat(cause, ", in the item ", describe_key(own_.home(), stored)),
                view.error().field());
  details_of(failure).cause_in_item = cause;
  details_of(failure).entity = own_.spec.name;
  fail(std::move(failure));
}

bool entity_binding::has_index(const entity_version& other, std::string_view index) const {
  const auto is_same_in = [&](const entity_version& holder) {
    return !any_link_between(
        *version_, holder, [index](const version_link& link) { return !link.keeps_index(index); });
  };
  return is_same_in(other) ||
         std::ranges::any_of(other.lingering, [&](const lingering_rules& left) {
           return has(left.indexes, index) && is_same_in(*left.owner);
         });
}

/// DynamoDB itself fills an index whose key is made of attributes that the items have anyway.
bool entity_binding::has_keys_already(std::string_view index) const {
  const std::vector<std::string_view> filled = filled_attributes(target_.model());
  return std::ranges::all_of(own_.key(index).attributes, [&filled](const attribute_model* part) {
    return part->primary || !part->is_derived() || has(filled, std::string_view(part->name));
  });
}

std::optional<error> entity_binding::obstacle_to_query(std::string_view index) const {
  if (refusal_) return refusal_;
  if (are_items_moving_) return not_ready_or_outdated(true, "the new primary keys");
  if (index.empty()) return std::nullopt;
  const std::string what = concat("the index ", index);
  const auto declares_index = [index](const entity_version* other) {
    return is_in_index(other->model().spec, index);
  };
  const auto declares_it_alike = [&](const entity_version* other) {
    return has(shape_fit(own_, other->model()).same_indexes, std::string(index));
  };
  if (!has(fit().same_indexes, std::string(index))) {
    if (std::ranges::none_of(possible_, declares_index)) {
      if (has_keys_already(index)) return std::nullopt;
      return unpublished_error(concat("keys in ", what));
    }
    if (std::ranges::all_of(possible_, declares_it_alike)) return std::nullopt;
    if (declares_it_alike(&goal_)) return not_ready_or_outdated(true, what);
    return error(errc::schema_outdated,
                 concat("this program has other keys in ", what,
                        " than the table has; plan the change and run `migrate up`"));
  }
  const auto is_filled = [&](const entity_version* other) { return has_index(*other, index); };
  if (std::ranges::all_of(possible_, is_filled)) return std::nullopt;
  return not_ready_or_outdated(is_filled(&goal_) || shape_fit(own_, goal_.model()).distance == 0,
                               what);
}

std::optional<error> entity_binding::obstacle_to_test(const condition& test) const {
  if (!lacks_fields_) return std::nullopt;
  for (const field_model* field : compared_structures(own_, test)) {
    for (const field_model& recorded : version_->model().fields) {
      const field_model* there =
          share_place(recorded, *field) ? field_across(*version_, target_, recorded) : nullptr;
      if (there == nullptr || !has_more_members(*there->type, *field->type)) continue;
      return error(
          errc::schema_outdated,
          "the table's structure has members that this program lacks, so a comparison of the whole "
          "could fail on values that look equal; test its members, or deploy a newer program",
          field->name);
    }
  }
  return std::nullopt;
}

std::size_t entity_binding::key_version(std::string_view index) const {
  for (const entity_version* version = &target_; version->link; version = version->parent) {
    const version_link& link = *version->link;
    const auto before = link.earlier_rules().indexes.find(index);
    const auto after = link.later_rules().indexes.find(index);
    const bool has_other_keys = before != link.earlier_rules().indexes.end() &&
                                after != link.later_rules().indexes.end() &&
                                before->second != after->second;
    if (has_other_keys || link.steps().moves_items) return version->number;
  }
  return 0;
}

bool entity_binding::has_claims(const entity_version& other, const unique_model& recorded) const {
  const auto same_in = [&](const entity_version& holder) {
    const unique_model* unique = &recorded;
    for (const route_step& step : route_between(*version_, holder)) {
      if (unique != nullptr) unique = across(step, *unique);
    }
    return unique;
  };
  return same_in(other) != nullptr ||
         std::ranges::any_of(other.lingering, [&](const lingering_rules& left) {
           return has(left.uniques, same_in(*left.owner));
         });
}

std::optional<error> entity_binding::obstacle_to_lookup(const unique_model& unique) const {
  if (refusal_) return refusal_;
  if (!has(fit().same_uniques, &unique))
    return unpublished_error(concat("claims on ", unique.field->name));
  const std::vector<unique_model>& recorded = version_->model().uniques;
  const auto same =
      std::ranges::find(recorded, unique.field->stored_name,
                        [](const unique_model& one) { return one.field->stored_name; });
  const auto is_filled = [&](const entity_version* other) { return has_claims(*other, *same); };
  if (std::ranges::all_of(possible_, is_filled)) return std::nullopt;
  return not_ready_or_outdated(is_filled(&goal_), concat("the claims on ", unique.field->name));
}

error unpublished_relationship_error() {
  return {
      errc::schema_outdated,
      "this program declares a link, count, sum, sequence or copy that the table's schema record "
      "does not have; plan the change and run `migrate up`, or make a new table from the whole "
      "schema"};
}

error unknown_mark_error(const entity_model& own, const value_reader& stored) {
  return {errc::schema_outdated,
          concat("the item ", describe_key(own.home(), stored), " is marked as of version ",
                 mark_of(stored),
                 ", which the table's schema record does not have; see `monotable audit`")};
}

}  // namespace monotable::detail
