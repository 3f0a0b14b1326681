#include "operation/write_group.hpp"

#include "request/item_key.hpp"
#include "request/transaction_plan.hpp"

namespace monotable::detail {
namespace {

constexpr std::size_t most_writes = 25;

/// For the item, a note, an old and a new parent by each link, and an old and a new claim of each
/// unique field.
std::size_t most_actions_of(const entity_binding& binding) {
  const entity_model& entity = binding.target().model();
  return 2 + (2 * entity.links.size()) + (2 * entity.uniques.size());
}

}  // namespace

bool write_group::suits(const write_planner& planner) {
  const write_spec& spec = planner.spec();
  return planner.concerns_relationships() && !spec.once.wanted && spec.parameters.empty() &&
         spec.kind != write_kind::move && spec.kind != write_kind::modify &&
         !planner.likely_parents().empty();
}

write_planner& write_group::add(write_spec command, std::size_t position, timestamp now,
                                const item* seen) {
  const write_spec& kept =
      *commands_.emplace_back(std::make_unique<write_spec>(std::move(command)));
  write_planner& planner = planners.emplace_back(kept, now);
  if (seen != nullptr) planner.see(*seen);
  positions.push_back(position);
  written.push_back(identity_of(*kept.address.home, value_reader(planner.key())));
  return planner;
}

bool write_group::has_room_for(const write_group& single, const entity_binding& binding) const {
  const bool is_same_item =
      has(written, single.written.front()) && !single.planners.front().lacks_number();
  return !is_same_item && planners.size() < most_writes &&
         actions_ + most_actions_of(binding) <= max_transaction_actions;
}

void write_group::take(write_group single, const entity_binding& binding) {
  for (const std::string& parent : single.planners.front().likely_parents())
    add_once(parents, parent);
  actions_ += most_actions_of(binding);
  commands_.push_back(std::move(single.commands_.front()));
  planners.push_back(std::move(single.planners.front()));
  positions.push_back(single.positions.front());
  written.push_back(std::move(single.written.front()));
}

}  // namespace monotable::detail
