#include "toolkit/operate/audit/item_judge.hpp"

#include <algorithm>

#include "schema/item_writing.hpp"
#include "schema/keyring.hpp"
#include "schema/ledger.hpp"
#include "toolkit/operate/audit/audited_schema.hpp"
#include "toolkit/operate/rewrite/claim_review.hpp"
#include "value/attempt.hpp"

namespace monotable::toolkit::operate {

namespace {

/// With no keyring, encrypted fields are passed over. With one that lacks a key, this throws, as
/// the item is not damaged.
result<void> decode_as_far_as_possible(text_row& row, const item& stored) {
  std::vector<const field_model*> chosen;
  for (const text_row::cell& cell : row.cells()) {
    if (!has_keyring() && !row.entity().encrypted.empty() && !cell.field->is_encrypted())
      chosen.push_back(cell.field);
  }
  result<void> decoded =
      attempt([&] { decode_item(row.entity(), value_reader(stored), chosen, row); });
  if (!decoded && decoded.error().code() == errc::key_unavailable) fail(decoded.error());
  return decoded;
}

}  // namespace

audited_entity::audited_entity(const entity_model& entity, entity_list all,
                               const schema_record* record)
    : row(entity), references(references_of(entity, all)) {
  for (const std::string_view name : owned_attributes(entity)) owned.emplace(name);
  for (const std::string_view name : recorded_attributes(entity, record)) owned.emplace(name);
  for (const key_attribute& key : entity.home().key().attributes) owned.emplace(key.name);
}

bool is_inferred(const entity_model& entity, std::string_view name) {
  return std::ranges::find(entity.spec.inferred, name) != entity.spec.inferred.end();
}

item_judge::item_judge(const session& call, const table& home, entity_list entities,
                       const audit_options& options)
    : call_(call),
      home_(home),
      entities_(entities),
      options_(options),
      record_(options.record.get()),
      tree_(record_ != nullptr ? record_->tree().get() : nullptr),
      version_(record_ != nullptr ? record_->head().current : 0) {
  for (const entity_model* entity : entities)
    audited_.try_emplace(entity, *entity, entities, record_);
}

std::optional<item_versions> item_judge::versions_if_behind(const item& stored) const {
  std::optional<item_versions> found = find_versions(tree_, version_, value_reader(stored));
  return found && found->is_behind() ? found : std::nullopt;
}

bool item_judge::has_unknown_mark(const item& stored) const {
  const value_reader reader(stored);
  return !mark_of(reader).empty() && !find_versions(tree_, version_, reader);
}

bool item_judge::decodes_by_record(const item& stored) const {
  const auto found = find_versions(tree_, version_, value_reader(stored));
  if (!found) return false;
  text_row row(found->target.model());
  return decode_as_far_as_possible(row, stored).has_value();
}

const entity_model* item_judge::entity_in(const item& stored) const {
  return entity_of(entities_, value_reader(stored));
}

bool item_judge::is_live(const entity_model* entity, const item& stored) const {
  return entity != nullptr && !is_expired(*entity, value_reader(stored), call_.world.now());
}

std::optional<std::string> item_judge::decoding_fault(const entity_model& entity,
                                                      const item& stored) {
  const result<void> decoded = decode_as_far_as_possible(audited_.at(&entity).row, stored);
  if (decoded) return std::nullopt;
  error fault = decoded.error();
  return concat(fault.field(), ": ", details_of(fault).cause_in_item);
}

bool item_judge::is_unknown_claim(const item& stored) const {
  return !claim_owner(stored).empty() && !is_lingering_claim(stored, record_) &&
         std::ranges::none_of(entities_, [&stored](const entity_model* entity) {
           return std::ranges::any_of(entity->uniques, [&](const unique_model& unique) {
             return is_claim_on(*entity, unique, stored);
           });
         });
}

std::string_view item_judge::inferred_field_of(const item& claim) const {
  for (const entity_model* entity : entities_) {
    for (const unique_model& unique : entity->uniques) {
      if (is_inferred(*entity, unique.field->name) && is_claim_on(*entity, unique, claim))
        return unique.field->name;
    }
  }
  return {};
}

bool item_judge::may_be_remarked(const item& stored) {
  const entity_model* entity = entity_in(stored);
  return has(options_.removed_attributes, std::string(mark_attribute)) && is_live(entity, stored) &&
         !decoding_fault(*entity, stored);
}

bool item_judge::may_delete_undecodable(const item& stored) const {
  return !decodes_by_record(stored) && !has_counted_children(stored);
}

rewrite item_judge::plan_remarking(const item& stored) {
  if (!may_be_remarked(stored)) return {};
  const entity_model& entity = *entity_in(stored);
  const entity_binding* binding = record_ != nullptr ? record_->binding_of(entity) : nullptr;
  const auto adopt = [&](item_draft& draft) {
    draft.discard(mark_attribute);
    if (binding != nullptr && !binding->target().mark.empty())
      draft.restore(std::string(mark_attribute), binding->target().mark);
    draft.mend_keys(entity.spec.inferred);
    for (const unique_model& unique : entity.uniques) draft.ensure_claim(unique);
  };
  return plan_edit(entity, {adopt}, stored, call_.world.now());
}

rewrite item_judge::plan_claim_repair(const item& stored, bool spares) const {
  if (spares && !inferred_field_of(stored).empty()) return {};
  // It goes when its owner does.
  const auto has_expired = [&](const entity_model* entity) {
    return entity->expiry != nullptr &&
           is_past_expiry(value_reader(stored).find(entity->expiry->stored_name),
                          call_.world.now());
  };
  if (std::ranges::any_of(entities_, has_expired)) return {};
  if (!is_unknown_claim(stored)) return release_if_stray(home_, stored);
  return options_.deletes_unknown_claims ? plan_erasure(home_, stored) : rewrite();
}

rewrite item_judge::plan_repair(const item& stored, guesses inferred) {
  const bool spares = inferred == guesses::spared;
  if (is_bookkeeping(home_, value_reader(stored))) return plan_claim_repair(stored, spares);
  if (has_unknown_mark(stored)) return spares ? plan_remarking(stored) : rewrite();
  if (const auto behind = versions_if_behind(stored))
    return spares ? plan_catching_up(*behind, stored, call_.world.now()) : rewrite();
  const entity_model* entity = entity_in(stored);
  if (entity == nullptr)
    return options_.deletes_no_entity ? plan_erasure(home_, stored) : rewrite();
  if (!is_live(entity, stored) || !foreign_constant(*entity, value_reader(stored)).empty())
    return {};
  if (options_.deletes_undecodable && decoding_fault(*entity, stored) &&
      may_delete_undecodable(stored)) {
    const auto erase = [](item_draft& draft) {
      draft.rely_on_all();
      draft.erase();
    };
    return plan_edit(*entity, {erase}, stored, call_.world.now());
  }
  // Another service may have an entity of the same name, whose keys are its own.
  if (!has_key_of(*entity, value_reader(stored))) return {};
  const auto mend = [&](item_draft& draft) {
    for (const std::string& name : options_.removed_attributes) {
      if (!audited_.at(entity).owns(name)) draft.discard(name);
    }
    if (!has_keyring()) draft.spare_encrypted();
    draft.mend_keys(spares ? entity->spec.inferred : std::span<const std::string_view>());
    for (const unique_model& unique : entity->uniques) {
      if (!spares || !is_inferred(*entity, unique.field->name)) draft.ensure_claim(unique);
    }
  };
  rewrite repair = plan_edit(*entity, {mend}, stored, call_.world.now());
  // An item that awaits a migration would lose its keys, or the attribute that it is to come
  // from.
  if (repair.changes_item() && decoding_fault(*entity, stored)) return {};
  return repair;
}

}  // namespace monotable::toolkit::operate
