#include "toolkit/operate/migrate/script.hpp"

#include <algorithm>

#include "toolkit/schema/file/parent_fields.hpp"
#include "value/text.hpp"

namespace monotable::toolkit::operate {

const entity_model* schema_view::counterpart(const entity_model& other) const {
  for (const auto name : {&entity_spec::marker_value, &entity_spec::name}) {
    const auto found = std::ranges::find(
        entities, other.spec.*name, [name](const entity_model* one) { return one->spec.*name; });
    if (found != entities.end()) return *found;
  }
  return nullptr;
}

bool script::only_removes() const {
  const auto adds_on_way_up = [this](const table_change& change) {
    return change.destroys() == (way == direction::down);
  };
  return !lines.empty() && code.empty() && std::ranges::none_of(changes, &entity_change::makes) &&
         std::ranges::none_of(before_items, adds_on_way_up) &&
         std::ranges::none_of(after_items, adds_on_way_up);
}

entity_change& script::change_of(entity_pair of) {
  const auto same =
      std::ranges::find(changes, of.entity, [](const entity_change& one) { return one.of.entity; });
  return same != changes.end() ? *same : changes.emplace_back(entity_change{of});
}

std::vector<entity_change> script::all_changes() const {
  std::vector<entity_change> all = changes;
  const auto is_listed = [&all](const entity_model* one) {
    return std::ranges::any_of(all, [one](const entity_change& change) {
      return change.of.entity == one || change.of.former == one;
    });
  };
  for (const entity_model* entity : to.entities) {
    if (is_listed(entity)) continue;
    const entity_model* former = from.counterpart(*entity);
    all.push_back({{former != nullptr && !is_listed(former) ? former : entity, entity}});
  }
  for (const entity_model* former : from.entities) {
    if (!is_listed(former)) all.push_back({{former, former}});
  }
  return all;
}

void script::add(const table_change& change) {
  const bool has_item_steps = !changes.empty() || !deletions.empty();
  // On the way down the order is the opposite one.
  if (way == direction::up) {
    (has_item_steps ? after_items : before_items).push_back(change);
  } else {
    std::vector<table_change>& side = has_item_steps ? before_items : after_items;
    side.insert(side.begin(), change);
  }
  lines.push_back(change.describe());
  if (change.destroys()) destroys();
}

void script::cannot_reverse(std::string_view line, bool step_is_repeatable) {
  if (!step_is_repeatable)
    fail(errc::invalid_command, concat("this step cannot be reversed: ", line));
  losses.push_back(concat("leave as it is what cannot be reversed: ", line));
}

void entity_pair::check_parents_stay(
    const std::function<std::string(const field_model&)>& new_name) const {
  for (const link_model& old : former->links) {
    std::vector<std::string> renamed;
    renamed.reserve(old.by.size());
    for (const field_model* field : old.by) renamed.push_back(new_name(*field));
    for (const link_model& link : entity->links) {
      if (link.spec->name == old.spec->name)
        check_parent_stays(entity->spec.name, link.spec->to, renamed, link.by);
    }
  }
}

}  // namespace monotable::toolkit::operate
