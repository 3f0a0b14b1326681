#include "toolkit/design/analysis/link_cost.hpp"

#include <algorithm>

#include "expression/evaluate.hpp"
#include "monotable/dynamodb_json.hpp"
#include "request/upkeep.hpp"
#include "toolkit/design/analysis/sample_items.hpp"

namespace monotable::toolkit::design {
namespace {

constexpr double transaction_factor = 2;

}  // namespace

link_pricer::link_pricer(const schema_file& schema) : schema_(schema) {
  if (std::ranges::any_of(schema.entities, &entity_model::is_related))
    record_ = first_record(*schema.home, schema.entities);
}

const entity_binding* link_pricer::binding_of(const entity_model& entity) const {
  return record_ ? record_->binding_of(entity) : nullptr;
}

const entity_model* link_pricer::entity_with_key(const item& key) const {
  const auto found = std::ranges::find_if(schema_.entities, [&key](const entity_model* entity) {
    return belongs_to(*entity, value_reader(key));
  });
  return found != schema_.entities.end() ? *found : nullptr;
}

void link_pricer::add_parent_write(const entity_model& parent, const write_action& action,
                                   write_usage& write) const {
  const item before = typical_item(parent);
  const item after = apply_update(action.changes, before);
  const double bytes = typical_bytes(parent);
  const auto size = [bytes](const secondary_index& index, const item& entry) {
    return index.projected() == projection::all ? bytes
                                                : static_cast<double>(item_size(entry).value());
  };
  write_plan alone;
  alone.action = action;
  const write_cost cost = cost_of(alone, {before, after, bytes, size}, true);
  write.upkeep_units += cost.item_units;
  for (std::size_t i = 0; i < cost.index_units.size(); ++i)
    write.index_units[i] += cost.index_units[i];
  write.parents.push_back(&parent);
}

write_plan link_pricer::plan(write_planner& planner, write_usage& write) const {
  write.index_units.resize(schema_.home->indexes().size());
  for (parent_sightings seen;;) {
    write_plan made = planner.plan(sample_clock(), planner.spec().returns).value();
    made.action.key = planner.key();
    const upkeep_needs needs = keep_relationships({&made, 1}, seen);
    for (const parent_sightings::parent& wanted : needs.unread) {
      const entity_model& parent = *entity_with_key(wanted.key);
      item stored = wanted.key;
      stored.merge(typical_item(parent));
      seen.see({wanted.home, wanted.key, std::move(stored)});
      write.read_units += 2 * read_units_for(typical_bytes(parent));
    }
    for (const upkeep_needs::number& one : needs.numbers)
      planner.take_number(one.attribute, one.given);
    if (!needs.are_met()) continue;

    const auto takes_over = [&](const companion& one) {
      const entity_model* parent = entity_with_key(key_of(one));
      if (parent != nullptr) add_parent_write(*parent, action_of(one, {}), write);
      return parent != nullptr;
    };
    if (std::erase_if(made.companions, takes_over) > 0) made.wants_transaction = true;
    return made;
  }
}

void link_pricer::add_copying(const entity_model& parent, write_usage& write) const {
  for (const inbound_link& inbound : parent.spec.inbound) {
    const entity_model& child = schema_.entity(inbound.child);
    const auto is_changed = [&write](const field_model* copy) {
      return has(write.changed, names_followed_by(*copy).field);
    };
    if (std::ranges::none_of(child.links[link_position(child.spec, inbound.link)].copies,
                             is_changed))
      continue;
    const double parents = parent.spec.expected.items;
    const double children = parents > 0 ? std::max(1.0, child.spec.expected.items / parents) : 1;
    const double bytes = typical_bytes(child);
    write.read_units += children * 2 * read_units_for(bytes);
    write.upkeep_units += children * transaction_factor * write_units_for(bytes);
    const item stored = typical_item(child);
    for (std::size_t i = 0; i < write.index_units.size(); ++i) {
      const secondary_index& index = schema_.home->indexes()[i];
      if (index.projected() == projection::all &&
          !index_entry(*schema_.home, index, stored).empty())
        write.index_units[i] += children * write_units_for(bytes);
    }
  }
}

}  // namespace monotable::toolkit::design
