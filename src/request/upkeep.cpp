#include "request/upkeep.hpp"

#include <algorithm>
#include <ranges>

#include "monotable/detail/schema/stored_format.hpp"
#include "monotable/detail/value/value_helpers.hpp"
#include "request/item_key.hpp"
#include "request/own_ledger.hpp"
#include "request/parent_action.hpp"
#include "schema/encryption.hpp"
#include "schema/ledger.hpp"
#include "schema/type_check.hpp"
#include "value/attempt.hpp"
#include "value/text.hpp"
#include "versions/item_conversion.hpp"
#include "versions/relationship_fit.hpp"

namespace monotable::detail {
namespace {

std::string identity_in(const table& home, const item& key) {
  return identity_of(home, value_reader(key));
}

struct parent_state {
  parent_demand demand;
  /// The plan that is to blame if it is missing, and its link.
  std::size_t asked_by = 0;
  std::string_view link{};
  /// The plan that writes the parent itself, if any does.
  std::optional<std::size_t> writer{};
};

/// A parent as the transaction leaves it, apart from its ledger.
struct parent_view {
  /// False if it must be read first.
  bool is_known = true;
  /// In the table's version. Empty if it does not exist.
  std::optional<item> stored{};
};

class upkeep {
 public:
  upkeep(std::span<write_plan> plans, const parent_sightings& seen)
      : plans_(plans), seen_(seen), is_settled_(plans.size()) {
    for (std::size_t i = 0; i < plans.size(); ++i) {
      const write_plan& plan = plans[i];
      writers_.emplace(identity_in(*plan.action.home, plan.action.key), i);
      if (plan.arrival) writers_.emplace(identity_in(*plan.action.home, plan.arrival->key), i);
    }
  }

  upkeep_needs run() {
    for_each_transition([this](std::size_t position) { settle_fields(position); });
    if (!needs_.are_met()) return std::move(needs_);
    for_each_transition([this](std::size_t position) { add_contributions(position); });
    if (!needs_.are_met()) return std::move(needs_);
    for (const parent_state& parent : parents_ | std::views::values)
      as_command(parent.asked_by, [&] { meet_demand(parent); });
    if (needs_.are_met())
      for_each_transition([this](std::size_t position) { complete_plan(plans_[position]); });
    return std::move(needs_);
  }

 private:
  static void as_command(std::size_t position, function_ref<void()> work) {
    const result<void> done = attempt(work);
    if (done) return;
    error failure = done.error();
    details_of(failure).command_index = position;
    fail(std::move(failure));
  }

  void for_each_transition(function_ref<void(std::size_t)> work) const {
    for (std::size_t position = 0; position < plans_.size(); ++position) {
      if (plans_[position].transition) as_command(position, [&] { work(position); });
    }
  }

  parent_state& parent_of(std::size_t position, const link_model& link, const item& key) {
    const table_version& table = plans_[position].transition->table;
    const std::string identity = identity_in(*plans_[position].action.home, key);
    const auto [entry, is_new] = parents_.try_emplace(
        identity, parent_demand{table, &table.entity_named(link.spec->to), key}, position,
        link.spec->name);
    const auto writer = writers_.find(identity);
    if (is_new && writer != writers_.end()) {
      entry->second.writer = writer->second;
      if (!plans_[writer->second].transition) needs_.lacking_transition.push_back(writer->second);
    }
    return entry->second;
  }

  void ask_for(const parent_demand& demand) {
    if (!std::ranges::contains(needs_.unread, demand.key, &parent_sightings::parent::key))
      needs_.unread.push_back({&demand.target().model().home(), demand.key});
  }

  [[nodiscard]] static bool leaves_parent_in_place(const write_plan& plan,
                                                   const parent_demand& demand) {
    const item_transition& change = *plan.transition;
    return change.entity == demand.entity && change.after &&
           table_key_of(*plan.action.home, *change.after) == demand.key;
  }

  parent_view look_at(parent_state& parent) {
    parent_demand& demand = parent.demand;
    const entity_version* version = nullptr;
    const item* stored = nullptr;
    if (parent.writer) {
      const write_plan& plan = plans_[*parent.writer];
      if (!plan.transition) return {false};
      settle_fields(*parent.writer);
      if (!leaves_parent_in_place(plan, demand)) return {};
      stored = &plan.transition->after.value();
      version = plan.transition->target;
    } else {
      const auto* found = seen_.find(demand.target().model().home(), demand.key);
      if (found == nullptr) {
        ask_for(demand);
        return {false};
      }
      if (!found->stored) return {};
      stored = &*found->stored;
      version = demand.entity->version_of(value_reader(*stored));
      if (version == nullptr) return {};
    }
    if (version->mark == demand.target().mark) return {true, *stored};
    demand.relied_on.merge(conversion_inputs(*version, demand.target()));
    return {true, convert_item(*stored, *version, demand.target(), {.is_view = true})};
  }

  /// Gives the item what it keeps of its own ledger, its copies and its numbers.
  void settle_fields(std::size_t position) {
    if (is_settled_[position]) return;
    is_settled_[position] = true;
    item_transition& change = *plans_[position].transition;
    if (!change.after) return;
    carry_ledger(change);
    const entity_model& entity = change.target->model();
    for (const link_model& link : entity.links) {
      if (link.copies.empty() && link.sequences.empty()) continue;
      const std::optional<item> key = parent_key(change.table, entity, link, *change.after);
      if (!key) {
        for (const field_model* copy : link.copies)
          change.after->erase(std::string(copy->stored_name));
        continue;
      }
      const bool stays = change.before && has_parent(change, *key, link);
      parent_state& parent = parent_of(position, link, *key);
      if (!link.copies.empty()) settle_copies(change, link, parent, stays);
      for (const field_model* field : link.sequences)
        settle_number(position, *field, parent, stays);
    }
  }

  /// Whether the item had this parent before, by this link or by what that was in its version.
  static bool has_parent(const item_transition& change, const item& key, const link_model& link) {
    const bool is_same_version = change.source->mark == change.target->mark;
    const auto is_same = [&](const contribution& earlier) {
      return earlier.key == key &&
             (!is_same_version || earlier.link->spec->name == link.spec->name);
    };
    return std::ranges::any_of(
        readable_contributions(change.table, change.source->model(), change.before.value()),
        is_same);
  }

  void settle_copies(item_transition& change, const link_model& link, parent_state& parent,
                     bool stays) {
    item& after = change.after.value();
    // If the source has changed since, a note says that this item is still to be reached.
    if (stays && change.source->mark == change.target->mark && !change.renews_copies) {
      for (const field_model* copy : link.copies) {
        const value* held = find(change.before.value(), copy->stored_name);
        store_at(after, place_of(*copy), held != nullptr ? std::optional(*held) : std::nullopt);
      }
      // A source that this transaction writes is at hand, and the result should have its value.
      if (!parent.writer) return;
    }
    const parent_view view = look_at(parent);
    if (!view.stored) return;
    const entity_model& source = parent.demand.target().model();
    const list values = values_to_copy(link, source, *view.stored);
    for (std::size_t i = 0; i < values.size(); ++i) {
      const field_model& copy = *link.copies[i];
      store_at(after, place_of(copy),
               values[i].is_null() ? std::nullopt : std::optional(to_stored(copy, values[i])));
      for (const path& place : source_of_kept(copy, source).locations)
        parent.demand.relied_on.insert(place.root());
    }
  }

  static decimal number_in(const entity_model& entity, const field_model& field,
                           const item& stored) {
    const field_model* const wanted = &field;
    return amount_in(read_fields(entity, value_reader(stored), {&wanted, 1}), field.name);
  }

  /// Whether the field was a sequence in the item's stored version too, under a parent of this
  /// entity.
  static bool was_numbered_under(const lineage& parent, const item_transition& change,
                                 const field_model& field) {
    const field_model* earlier = field_across(*change.target, *change.source, field);
    return std::ranges::any_of(change.source->model().links, [&](const link_model& link) {
      return std::ranges::contains(link.sequences, earlier) &&
             &change.table.entity_named(link.spec->to) == &parent;
    });
  }

  static void check_counter_is_filled(const item_transition& change, const field_model& field) {
    if (!change.has_unfilled_counters) return;
    fail(errc::index_not_ready,
         "a migration is still taking over the numbers that are there; try again when it has "
         "finished",
         field.name);
  }

  /// The number that a sequence of this parent's entity has given the item, as the target has it.
  static std::optional<decimal> number_held(const lineage& parent, const item_transition& change,
                                            const field_model& field) {
    const entity_model& entity = change.target->model();
    if (!change.before) return std::nullopt;
    if (change.source->mark == change.target->mark) return number_in(entity, field, *change.before);
    if (!was_numbered_under(parent, change, field)) return std::nullopt;
    return number_in(entity, field,
                     convert_item(*change.before, *change.source, *change.target,
                                  {.is_view = true, .skips_faults = true}));
  }

  /// Whether the item had this number in its stored version, so that no migration has changed it.
  static bool was_stored_with(const decimal& number, const item_transition& change,
                              const field_model& field) {
    return number == number_in(change.source->model(),
                               *field_across(*change.target, *change.source, field),
                               change.before.value());
  }

  /// Whether the item is of a version that has the field, and no sequence in it.
  static bool was_numbered_by_hand(const item_transition& change, const field_model& field) {
    if (!change.before || change.source->mark == change.target->mark) return false;
    const field_model* earlier = field_across(*change.target, *change.source, field);
    return earlier != nullptr && earlier->upkeep != field_upkeep::sequence;
  }

  void settle_number(std::size_t position, const field_model& field, parent_state& parent,
                     bool stays) {
    item_transition& change = *plans_[position].transition;
    const std::string attribute(field.stored_name);
    decimal number = number_in(change.target->model(), field, change.after.value());
    const std::optional<decimal> held = number_held(*parent.demand.entity, change, field);
    const bool is_unchanged =
        held && (number == *held || (number.is_zero() && !field.in_primary_key));
    if (is_unchanged && !field.in_primary_key) {
      // Under another parent, the item needs another number.
      number = stays ? *held : decimal();
      change.after->insert_or_assign(attribute, number);
    }
    const bool is_own = is_unchanged && stays;
    if (is_own && change.source->mark == change.target->mark) return;

    const parent_view view = look_at(parent);
    if (!view.stored) return;
    parent_demand& demand = parent.demand;
    const std::string counter(source_of_kept(field, demand.target().model()).stored_name);
    const auto raised = demand.counters.find(counter);
    const decimal last = raised != demand.counters.end()
                             ? raised->second
                             : std::max(amount_in(*view.stored, counter),
                                        amount_in(*view.stored, counter_entry(counter)));
    if (number.is_zero() && !field.in_primary_key && was_numbered_by_hand(change, field)) {
      // Items that the migration is yet to reach may have any number.
      if (change.after->contains(attribute)) return;
      fail(errc::invalid_value, "other items have numbers already, so give this one its own",
           field.name);
    }
    if (number.is_zero() && !field.in_primary_key) {
      check_counter_is_filled(change, field);
      number = last + 1;
      change.after->insert_or_assign(attribute, number);
    } else if (number.is_zero() && change.lacks_key_number) {
      check_counter_is_filled(change, field);
      number = last + 1;
      needs_.numbers.push_back({position, field.stored_name, number});
    } else if (number <= last) {
      if (is_own && !field.in_primary_key && !was_stored_with(number, change, field))
        fail(
            errc::invalid_value,
            concat("the sequence has passed ", number.to_string(), ", so another item may have it"),
            field.name);
      if (change.keeps_numbers || is_own) return;
      fail(errc::already_exists,
           concat("the sequence has passed ", number.to_string(), " and is at ", last.to_string(),
                  change.before ? "; give a higher number" : "; leave the number out"),
           field.name);
    }
    within_field(field, [&] { check_value(*field.type, number); });
    demand.counters.insert_or_assign(counter, number);
    demand.relied_on.insert({counter, counter_entry(counter)});
  }

  void add_contributions(std::size_t position) {
    const write_plan& plan = plans_[position];
    const item_transition& change = *plan.transition;
    const auto add = [&](const contribution& one, int sign) -> parent_state& {
      parent_state& parent = parent_of(position, *one.link, one.key);
      ledger_amounts& amounts = parent.demand.amounts;
      for (const auto& [entry, amount] : one.amounts) {
        amounts[entry] += amount * sign;
        if (amounts[entry].is_zero()) amounts.erase(entry);
      }
      return parent;
    };
    std::vector<contribution> earlier;
    if (change.before)
      earlier = readable_contributions(change.table, change.source->model(), *change.before);
    for (const contribution& one : earlier) {
      parent_demand& demand = add(one, -1).demand;
      // A scan can miss a child that moves, or that gives its place to another.
      if (!one.amounts.empty() && (plan.arrival || !change.after)) demand.is_touched = true;
    }
    if (!change.after) return;
    const entity_model& entity = change.target->model();
    for (const link_model& link : entity.links) {
      const auto one = contribution_of(change.table, entity, link, *change.after);
      if (!one) continue;
      parent_state& parent = add(*one, 1);
      const auto same = std::ranges::find_if(earlier, [&](const contribution& other) {
        return other.key == one->key && other.link->spec->name == link.spec->name;
      });
      if (!one->amounts.empty() && (same == earlier.end() || same->amounts != one->amounts))
        parent.demand.is_touched = true;
      if (same != earlier.end() || (change.before && has_parent(change, one->key, link))) continue;
      if (link.spec->rule == on_delete::keep && change.may_outlive_parents) continue;
      parent.demand.gains_child = true;
      parent.asked_by = position;
      parent.link = link.spec->name;
    }
  }

  static void require_not_needed(const parent_state& parent) {
    const parent_demand& demand = parent.demand;
    if (!demand.gains_child) return;
    fail(errc::parent_missing,
         concat("there is no ", demand.target().model().spec.name, " ", to_string(demand.key)),
         parent.link);
  }

  void meet_demand(const parent_state& parent) {
    const parent_demand& demand = parent.demand;
    if (!demand.changes_ledger() && !demand.gains_child && demand.relied_on.empty()) return;
    if (parent.writer) {
      write_plan& plan = plans_[*parent.writer];
      const bool is_in_place = leaves_parent_in_place(plan, demand);
      if (!is_in_place) require_not_needed(parent);
      if (plan.transition->entity == demand.entity) take_demand(plan, demand, is_in_place);
      return;
    }
    const auto* found = seen_.find(demand.target().model().home(), demand.key);
    const item* stored = found != nullptr && found->stored ? &*found->stored : nullptr;
    if (found != nullptr &&
        (stored == nullptr || demand.entity->version_of(value_reader(*stored)) == nullptr)) {
      require_not_needed(parent);
      if (stored == nullptr || !is_remnant(value_reader(*stored))) return;
    }
    if (std::optional<write_action> action = parent_action(demand, stored)) {
      write_plan& plan = plans_[parent.asked_by];
      plan.companions.emplace_back(upkeep_change{demand.key, std::move(*action)});
    } else {
      ask_for(demand);
    }
  }

  std::span<write_plan> plans_;
  const parent_sightings& seen_;
  std::vector<bool> is_settled_;
  /// Both are by an item's identity.
  std::map<std::string, std::size_t> writers_;
  std::map<std::string, parent_state> parents_;
  upkeep_needs needs_;
};

}  // namespace

void parent_sightings::see(parent found) {
  std::string identity = identity_in(*found.home, found.key);
  seen_.insert_or_assign(std::move(identity), std::move(found));
}

const parent_sightings::parent* parent_sightings::find(const table& home, const item& key) const {
  const auto found = seen_.find(identity_in(home, key));
  return found != seen_.end() ? &found->second : nullptr;
}

std::vector<parent_sightings::parent> parent_sightings::all() const {
  return seen_ | std::views::values | std::ranges::to<std::vector>();
}

upkeep_needs keep_relationships(std::span<write_plan> plans, const parent_sightings& seen) {
  return upkeep(plans, seen).run();
}

}  // namespace monotable::detail
