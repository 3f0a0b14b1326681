#include "toolkit/design/keys/key_writer.hpp"

#include <algorithm>

#include "monotable/detail/schema/tenant_rules.hpp"
#include "toolkit/design/keys/explanation.hpp"

namespace monotable::toolkit::design {

key_writer::key_writer(const context& from, const key_plan& plan)
    : from_(from), home_(*from.counts.schema().home) {
  for (std::size_t i = 0; i < plan.existing.size(); ++i) {
    const std::string_view index = i == 0 ? "" : home_.indexes()[i - 1].name();
    slots_.push_back({.is_table = i == 0,
                      .has_sort_key = home_.key_of(index).sort_size() > 0,
                      .needs = plan.existing[i],
                      .taken = from.open.partitions_in(index)});
  }
  for (const index_plan& index : plan.added) {
    slot_needs& slot = slots_.emplace_back();
    slot.has_number_sort = index.form.has_number_sort;
    new_forms_.push_back(index.form);
    for (const need_list& needs : index.collections) {
      slot.needs.append_range(needs);
      const format bucket = from.pricer.bucket_for(needs, index.form);
      if (bucket != format::native)
        slot.reliefs[needs.front()->members.front().entity] = {.apart = true, .bucket = bucket};
    }
  }
  for (const entity_model* entity : from.keyless) complete_primary_key(*entity);
}

/// The fields of the entity's identity that name its parent, if that can take its traffic.
std::optional<field_sequence> key_writer::parent_partition(const entity_model& entity) const {
  std::vector<field_sequence> candidates;
  for (const parent_key& key : from_.counts.parents_of(entity)) candidates.push_back(key.fields);
  // An id may be that of something which the table does not hold.
  const schema_file& schema = from_.counts.schema();
  if (!entity.key_fields.empty()) {
    const field_model& first = *entity.key_fields.front();
    if (holds_id(schema, entity, first) && id_owner(schema, entity, first) == nullptr)
      candidates.push_back({&first});
  }
  for (const field_sequence& fields : candidates) {
    const key_need need{nullptr, {{&entity, fields}}};
    const bool lacks_tenant =
        has_tenant(entity.spec) &&
        !std::ranges::contains(fields, entity.home().tenant_field(), &field_model::name);
    if (!lacks_tenant && std::ranges::all_of(fields, &field_model::in_primary_key) &&
        !are_too_few_for_table(from_.counts, entity, fields) &&
        from_.pricer.table_cost({&need}) < cost_of_heat)
      return fields;
  }
  return std::nullopt;
}

/// An entity that no query places in the table goes under its parent, if its identity has one.
void key_writer::complete_primary_key(const entity_model& entity) {
  slot_needs& slot = slots_.front();
  const auto add_implied_need = [&](const field_sequence& by) {
    implied_.push_back({nullptr, {{&entity, by}}});
    slot.needs.push_back(&implied_.back());
  };
  const bool is_placed = std::ranges::any_of(
      slot.needs, [&entity](const key_need* need) { return need->part_of(&entity) != nullptr; });
  if (slot.has_sort_key && !is_placed) {
    if (const auto parent = parent_partition(entity)) add_implied_need(*parent);
  }
  add_implied_need(entity.key_fields);
}

schema_editor key_writer::write() {
  schema_editor written = from_.start;
  new_keys_.clear();
  for (std::size_t slot = 0; slot < slots_.size(); ++slot) write_slot(written, slot);
  return written;
}

void key_writer::write_slot(schema_editor& written, std::size_t slot) {
  slot_needs& needs = slots_[slot];
  const std::vector<laid_key> keys = lay_out(from_.counts, needs);
  std::string index;
  if (slot > home_.indexes().size()) {
    const index_form& form = new_forms_[slot - home_.indexes().size() - 1];
    index = written.add_index(form, explain_index(keys, form));
  } else if (slot > 0) {
    index = home_.indexes()[slot - 1].name();
  }
  for (const laid_key& key : keys) {
    std::vector templates{key.partition};
    if (needs.has_sort_key) templates.push_back(key.sort);
    const auto gets = from_.gets.find(key.entity);
    written.set_key(key.entity->spec.name, index, templates,
                    explain_key(key, needs, gets != from_.gets.end() ? gets->second : name_list()),
                    key.when);
    if (key.turned != nullptr) keep_plain_order(written, needs, key);
    new_keys_[{index, key.entity->spec.name}] = &needs.reliefs[key.leader];
  }
  for (const key_need* need : needs.needs) {
    if (need->pattern != nullptr) places_[need->pattern->name] = index;
  }
  if (slot == 0) write_local_indexes(written, keys);
}

/// A pattern that declares no order would follow a key that sorts in reverse.
void key_writer::keep_plain_order(schema_editor& written, const slot_needs& slot,
                                  const laid_key& key) {
  for (const key_need* need : slot.needs) {
    const key_need::member* member = (need->ranged ? *need->ranged : *need).part_of(key.entity);
    if (member != nullptr && member->range == key.turned &&
        need->pattern->order == range_order::of_key)
      written.explain_pattern(need->pattern->name, "Its key sorts in reverse.", "order",
                              "ascending");
  }
}

/// Each entity takes the first local index that it is not in yet.
void key_writer::write_local_indexes(schema_editor& written,
                                     const std::vector<laid_key>& primary_keys) {
  std::vector<std::string> names;
  for (const laid_key& primary : primary_keys) {
    std::size_t used = 0;
    for (const key_need* need : slots_.front().needs) {
      if (!need->is_local || need->part_of(primary.entity) == nullptr) continue;
      const key_need::member whole = from_.maker.plain_need(*need->pattern).members.front();
      const auto partition = std::span(primary.fields).first(primary.partition_size);
      std::string sort = label_of(primary.entity->spec.name);
      for (const field_model* field : whole.by) {
        if (!std::ranges::contains(partition, field)) sort += sort_part(*field);
      }
      if (whole.range != nullptr) sort += sort_part(*whole.range);
      if (used == names.size())
        names.push_back(written.add_local_index("Local, so that it can be read consistently."));
      written.set_key(primary.entity->spec.name, names[used], {sort},
                      concat("Serves ", need->pattern->name, "."));
      places_[need->pattern->name] = names[used];
      ++used;
    }
  }
}

bool key_writer::relieve(const std::vector<partition_load>& loads, const price_list& prices) {
  const auto needs_table = [this](const entity_model* entity) {
    return std::ranges::any_of(slots_.front().needs, [entity](const key_need* need) {
      return need->pattern != nullptr && need->pattern->consistent &&
             std::ranges::contains(need->pattern->members, entity->spec.name, &entity_spec::name);
    });
  };
  bool has_changed = false;
  for (const partition_load& load : loads) {
    if (!load.is_hot(load.shards)) continue;
    std::vector<relief*> groups;
    for (const entity_model* entity : load.entities) {
      const auto found = new_keys_.find({std::string(load.index), entity->spec.name});
      if (found != new_keys_.end()) add_once(groups, found->second);
    }
    // A primary key gets shards only where no index could take its place.
    const bool may_shard = groups.size() == 1 &&
                           (!load.index.empty() || std::ranges::any_of(load.entities, needs_table));
    const std::size_t shards = may_shard ? load.shards_needed(prices) : 1;
    for (relief* group : groups) {
      if (shards <= group->shards && (group->apart || groups.size() == 1)) continue;
      group->apart = true;
      group->shards = std::max(group->shards, shards);
      has_changed = true;
    }
  }
  return has_changed;
}

name_list key_writer::stored_entities() const {
  name_list stored;
  for (const auto& entry : new_keys_) {
    const auto& [index, entity] = entry.first;
    if (!index.empty() && !from_.start.lacks_key(entity)) add_once(stored, entity);
  }
  return stored;
}

}  // namespace monotable::toolkit::design
