#include "toolkit/design/analysis/write_cost.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "request/item_key.hpp"

namespace monotable::toolkit::design {

namespace {

/// An entry whose key changes is deleted and put. Any other is written once, if it changes at all.
double index_units(const table& home, const secondary_index& index, const priced_item& changed) {
  const item old_entry = index_entry(home, index, changed.before);
  const item new_entry = index_entry(home, index, changed.after);
  if (old_entry == new_entry) return 0;
  const auto units = [&](const item& entry) {
    return entry.empty() ? 0 : write_units_for(changed.entry_bytes(index, entry));
  };
  const auto agree_on = [&](const key_schema& key) {
    return extract_key(key, value_reader(old_entry)) == extract_key(key, value_reader(new_entry));
  };
  if (agree_on(index.key()) && agree_on(home.key()))
    return std::max(units(old_entry), units(new_entry));
  return units(old_entry) + units(new_entry);
}

}  // namespace

double write_units_for(double bytes) { return std::max(1.0, std::ceil(bytes / 1024)); }

item index_entry(const table& home, const secondary_index& index, const item& stored) {
  item entry;
  for (const key_attribute& attribute : index.key().attributes) {
    if (!stored.contains(attribute.name)) return entry;
  }
  for (const auto& [name, content] : stored) {
    if (index.projects(name) || home.key().has(name)) entry.emplace(name, content);
  }
  return entry;
}

double write_cost::write_units() const {
  return std::reduce(index_units.begin(), index_units.end(), item_units + upkeep_units);
}

write_cost cost_of(const write_plan& plan, const priced_item& changed, bool in_transaction) {
  constexpr double transaction_factor = 2;
  const table& home = *plan.action.home;
  write_cost cost{.item_units = write_units_for(changed.bytes) * (plan.arrival ? 2 : 1)};
  if (in_transaction || plan.needs_transaction()) cost.item_units *= transaction_factor;
  for (const secondary_index& index : home.indexes())
    cost.index_units.push_back(index_units(home, index, changed));

  for (const companion& one : plan.companions) {
    const write_action action = action_of(one, timestamp());
    const double units = write_units_for(static_cast<double>(action.item_size));
    cost.upkeep_units += transaction_factor * units;
    for (std::size_t i = 0; i < home.indexes().size(); ++i) {
      if (!index_entry(home, home.indexes()[i], action.key).empty()) cost.index_units[i] += units;
    }
  }
  return cost;
}

}  // namespace monotable::toolkit::design
