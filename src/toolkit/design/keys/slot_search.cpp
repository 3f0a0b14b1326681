#include "toolkit/design/keys/slot_search.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <map>

namespace monotable::toolkit::design {
namespace {

constexpr double unlimited_cost = std::numeric_limits<double>::infinity();
/// A try at placing all patterns that runs out of steps is repeated with twice as many.
constexpr std::size_t least_placing_steps = 125;
constexpr std::size_t most_placing_steps = 4000;
/// The steps for one try at a cheaper place for some patterns, and for a small group as a whole.
constexpr std::size_t improving_steps = 400;
constexpr std::size_t whole_group_steps = 30'000;
/// How many patterns are placed afresh at once.
constexpr std::size_t neighbourhood_size = 14;

using numbers = std::vector<std::size_t>;
using slot_counts = std::array<int, no_slot>;

class slot_searcher {
 public:
  slot_searcher(const slot_problem& problem, const key_pricer& prices)
      : problem_(problem), prices_(prices), nodes_(problem.needs.size()) {
    std::map<const entity_model*, std::size_t> positions;
    for (std::size_t i = 0; i < nodes_.size(); ++i) {
      const key_need& need = problem.needs[i];
      if (i == 0 || need.pattern != problem.needs[i - 1].pattern) patterns_.emplace_back();
      patterns_.back().needs.push_back(i);
      patterns_.back().floor = std::min(patterns_.back().floor, prices.least_read_cost(need));
      nodes_[i].pattern = patterns_.size() - 1;
      for (const key_need::member& member : need.members) {
        const auto [found, is_new] = positions.try_emplace(member.entity, entities_.size());
        if (is_new) entities_.emplace_back();
        nodes_[i].entities.push_back(found->second);
        for (const std::size_t other : entities_[found->second]) link(other, i);
        entities_[found->second].push_back(i);
      }
    }
  }

  slot_choice run() {
    need_list needs;
    needs.reserve(nodes_.size());
    for (const key_need& need : problem_.needs) needs.push_back(&need);
    std::vector<numbers> groups = linked_groups(needs);
    slot_count_ = problem_.first_new_slot();
    for (numbers& group : groups) {
      group = patterns_of(group);
      used_ = {};
      place_all(group);
    }
    for (const numbers& group : groups) improve(group);
    while (slot_count_ < most_slots() && open_slot_if_it_pays(groups)) ++slot_count_;

    slot_choice choice{.slots = {}, .cost = 0};
    for (const node& need : nodes_) choice.slots.push_back(need.slot);
    for (const numbers& group : groups) choice.cost += take_out(group).cost;
    for (const pattern_state& pattern : patterns_) choice.cost += pattern.floor;
    return choice;
  }

 private:
  struct node {
    std::size_t pattern = 0;
    /// Positions in `entities_`.
    numbers entities;
    /// Neighbours have an entity in common with this need. Of those, rivals can never share its
    /// slot, and overlapping ones can if their entities can be put side by side.
    numbers neighbours, rivals, overlapping;
    std::size_t slot = no_slot;
    /// How many of its rivals are in each slot, and how many of its neighbours.
    slot_counts blocked{}, company{};
    /// What it costs by itself in each slot, once that is known.
    std::array<std::optional<double>, no_slot> costs_alone{};
  };
  struct pattern_state {
    numbers needs;
    /// What its reads cost at the least. Costs are counted above that, so that a search can tell
    /// sooner that it is on a dear path.
    double floor = unlimited_cost;
    bool is_placed = false;
    /// How often it was left with no slot, so that the next try starts where it is hard.
    double failures = 1;
  };
  struct option {
    double cost;
    std::size_t slot, need;

    friend auto operator<=>(const option&, const option&) = default;
  };
  struct placement {
    std::vector<option> options{};
    double cost = 0;
  };

  [[nodiscard]] std::size_t most_slots() const {
    return problem_.first_new_slot() + problem_.most_new_slots;
  }

  [[nodiscard]] numbers patterns_of(const numbers& needs) const {
    numbers patterns;
    for (const std::size_t need : needs) add_once(patterns, nodes_[need].pattern);
    return patterns;
  }

  void link(std::size_t first, std::size_t second) {
    if (nodes_[first].pattern == nodes_[second].pattern || has(nodes_[second].neighbours, first))
      return;
    const key_need& mine = problem_.needs[first];
    const key_need& theirs = problem_.needs[second];
    const bool are_rivals = are_in_conflict(mine, theirs);
    const bool side_by_side = mine.depth() == theirs.depth() && !mine.is_ranged() &&
                              !theirs.is_ranged() && mine.members.size() > 1 &&
                              theirs.members.size() > 1;
    for (const auto& [from, to] : {std::pair(first, second), std::pair(second, first)}) {
      nodes_[from].neighbours.push_back(to);
      if (are_rivals) nodes_[from].rivals.push_back(to);
      if (!are_rivals && side_by_side) nodes_[from].overlapping.push_back(to);
    }
  }

  /// The need, and those in the slot that a chain of `ties` leads to from it.
  [[nodiscard]] numbers reached_from(std::size_t need, std::size_t slot,
                                     numbers node::* ties) const {
    numbers reached{need};
    for (std::size_t i = 0; i < reached.size(); ++i) {
      for (const std::size_t other : nodes_[reached[i]].*ties) {
        if (nodes_[other].slot == slot) add_once(reached, other);
      }
    }
    return reached;
  }

  /// Whether the entities that the need and its peers in the slot read can still be put in order.
  [[nodiscard]] bool keeps_runs_whole(std::size_t need, std::size_t slot) const {
    if (nodes_[need].company.at(slot) == 0 || nodes_[need].overlapping.empty()) return true;
    const numbers peers = reached_from(need, slot, &node::overlapping);
    if (peers.size() < 3) return true;
    std::map<std::size_t, std::vector<bool>> runs_of;
    for (std::size_t run = 0; run < peers.size(); ++run) {
      for (const std::size_t entity : nodes_[peers[run]].entities)
        runs_of.try_emplace(entity, peers.size()).first->second[run] = true;
    }
    membership kinds;
    for (const auto& entry : runs_of) add_once(kinds, entry.second);
    return contiguous_order(kinds).has_value();
  }

  [[nodiscard]] bool is_open(std::size_t need, std::size_t slot) const {
    return problem_.allowed[need][slot] && nodes_[need].blocked.at(slot) == 0;
  }

  /// New slots are all alike.
  [[nodiscard]] std::size_t kind_of_slot(std::size_t slot) const {
    return std::min(slot, problem_.first_new_slot());
  }

  double collection_cost(numbers needs, std::size_t slot) {
    std::ranges::sort(needs);
    const auto [found, is_new] = costs_.at(kind_of_slot(slot)).try_emplace(std::move(needs));
    if (!is_new) return found->second;
    need_list collection;
    for (const std::size_t need : found->first) collection.push_back(&problem_.needs[need]);
    if (slot == 0) {
      found->second = prices_.table_cost(collection);
    } else if (slot < problem_.first_new_slot()) {
      found->second = prices_.index_cost(collection, problem_.existing_indexes[slot - 1]);
    } else {
      found->second = prices_.least_index_cost(collection);
    }
    return found->second;
  }

  /// The need must not be placed.
  double added_cost(std::size_t need, std::size_t slot) {
    // Where all else is equal, the busiest patterns get the table, which can be read consistently.
    double cost = slot > 0 ? 1e-4 * std::log(2 + problem_.needs[need].pattern->per_second) : 0;
    cost -= patterns_[nodes_[need].pattern].floor;
    if (nodes_[need].company.at(slot) == 0) {
      std::optional<double>& alone = nodes_[need].costs_alone.at(kind_of_slot(slot));
      if (!alone) alone = collection_cost({need}, slot);
      return cost + *alone;
    }
    numbers joined{need};
    for (const std::size_t other : nodes_[need].neighbours) {
      if (nodes_[other].slot != slot || has(joined, other)) continue;
      const numbers collection = reached_from(other, slot, &node::neighbours);
      joined.append_range(collection);
      cost -= collection_cost(collection, slot);
    }
    return cost + collection_cost(std::move(joined), slot);
  }

  /// Moves the need to a slot, or with `no_slot`, out of the one that it has.
  void move(std::size_t need, std::size_t to) {
    node& moved = nodes_[need];
    for (const auto& [slot, change] : {std::pair(moved.slot, -1), std::pair(to, 1)}) {
      if (slot == no_slot) continue;
      used_.at(slot) += change;
      for (const std::size_t rival : moved.rivals) nodes_[rival].blocked[slot] += change;
      for (const std::size_t other : moved.neighbours) nodes_[other].company[slot] += change;
    }
    moved.slot = to;
    patterns_[moved.pattern].is_placed = to != no_slot;
  }

  /// The ways to place the pattern now, cheapest first. New slots that are empty are all alike.
  std::vector<option> options_for(std::size_t pattern) {
    std::vector<option> options;
    for (const std::size_t need : patterns_[pattern].needs) {
      bool has_empty = false;
      for (std::size_t slot = 0; slot < slot_count_; ++slot) {
        const bool is_empty = slot >= problem_.first_new_slot() && used_.at(slot) == 0;
        if (!is_open(need, slot) || (is_empty && has_empty)) continue;
        if (is_empty) has_empty = true;
        if (keeps_runs_whole(need, slot)) options.push_back({added_cost(need, slot), slot, need});
      }
    }
    std::ranges::sort(options);
    return options;
  }

  /// The unplaced pattern with the least choice, or none if all are placed.
  [[nodiscard]] std::optional<std::size_t> hardest(const numbers& patterns) const {
    std::optional<std::size_t> best;
    double least = unlimited_cost;
    for (const std::size_t pattern : patterns) {
      const pattern_state& state = patterns_[pattern];
      if (state.is_placed) continue;
      double open = 0;
      for (const std::size_t need : state.needs) {
        for (std::size_t slot = 0; slot < slot_count_; ++slot) open += is_open(need, slot) ? 1 : 0;
      }
      const auto rivals = static_cast<double>(nodes_[state.needs.front()].rivals.size());
      const double ease = open / (state.failures + (rivals / 100));
      if (ease < least) {
        least = ease;
        best = pattern;
      }
    }
    return best;
  }

  /// Branch and bound. It leaves the patterns unplaced, and the best placement so far in `best_`.
  void search(const numbers& patterns, placement& trial) {
    const std::optional<std::size_t> next = hardest(patterns);
    if (!next) {
      best_ = trial;
      // With no limit, any placement will do.
      if (std::isinf(limit_)) steps_left_ = 0;
      limit_ = trial.cost - least_saving;
      return;
    }
    const std::vector<option> options = options_for(*next);
    if (options.empty() && std::isinf(limit_)) {
      ++patterns_[*next].failures;
      for (const std::size_t rival : nodes_[patterns_[*next].needs.front()].rivals)
        patterns_[nodes_[rival].pattern].failures += 0.5;
    }
    const double cost = trial.cost;
    for (const option& one : options) {
      if (cost + one.cost >= limit_ || steps_left_ == 0) break;
      --steps_left_;
      move(one.need, one.slot);
      trial.options.push_back(one);
      trial.cost = cost + one.cost;
      search(patterns, trial);
      trial.options.pop_back();
      move(one.need, no_slot);
    }
  }

  /// Places the patterns at a lower cost than `limit`, if it can.
  bool place_under(const numbers& patterns, double limit, std::size_t steps) {
    best_.reset();
    limit_ = limit - least_saving;
    steps_left_ = steps;
    placement trial;
    search(patterns, trial);
    if (best_) put_back(*best_);
    return best_.has_value();
  }

  placement take_out(const numbers& patterns) {
    placement old;
    for (const std::size_t pattern : patterns) {
      for (const std::size_t need : patterns_[pattern].needs) {
        const std::size_t slot = nodes_[need].slot;
        if (slot == no_slot) continue;
        move(need, no_slot);
        old.options.push_back({added_cost(need, slot), slot, need});
        old.cost += old.options.back().cost;
      }
    }
    return old;
  }

  void put_back(const placement& chosen) {
    for (const option& one : chosen.options) move(one.need, one.slot);
  }

  /// Opens new slots until the group fits. If it never does, some patterns are left out.
  void place_all(numbers group) {
    // More indexes would not help the patterns that only the table can serve.
    const auto needs_table = [this](std::size_t pattern) {
      return std::ranges::all_of(patterns_[pattern].needs, [this](std::size_t need) {
        return !problem_.allowed[need][problem_.first_new_slot()];
      });
    };
    numbers confined;
    for (const std::size_t pattern : numbers(group)) {
      if (!needs_table(pattern)) continue;
      confined.push_back(pattern);
      if (place_under(confined, unlimited_cost, most_placing_steps)) {
        take_out(confined);
      } else {
        confined.pop_back();
        std::erase(group, pattern);
      }
    }
    for (;; ++slot_count_) {
      for (std::size_t steps = least_placing_steps; steps <= most_placing_steps; steps *= 2) {
        if (place_under(group, unlimited_cost, group.size() + steps)) return;
        if (steps_left_ > 0) break;  // The search was complete, so more steps would not help.
      }
      if (slot_count_ == most_slots()) break;
    }
    for (const std::size_t pattern : group) place_under({pattern}, unlimited_cost, 1);
  }

  /// Moves the patterns to cheaper slots if it finds any, and returns what that saves.
  double place_cheaper(numbers patterns, std::size_t steps) {
    std::erase_if(patterns, [this](std::size_t pattern) { return !patterns_[pattern].is_placed; });
    const placement old = take_out(patterns);
    if (place_under(patterns, old.cost, steps)) return old.cost - best_->cost;
    put_back(old);
    return 0;
  }

  /// The entity's patterns, and as many of their neighbours as can be placed afresh with them.
  [[nodiscard]] numbers patterns_around(std::size_t entity) const {
    numbers around = patterns_of(entities_[entity]);
    for (std::size_t i = 0; i < around.size(); ++i) {
      for (const std::size_t other : nodes_[patterns_[around[i]].needs.front()].neighbours) {
        if (around.size() < neighbourhood_size) add_once(around, nodes_[other].pattern);
      }
    }
    return around;
  }

  /// Takes out the patterns around one entity at a time, and puts them back as cheaply as it can.
  /// Returns what that saves.
  double improve(const numbers& group) {
    used_ = {};
    numbers entities;
    for (const std::size_t pattern : group) {
      for (const std::size_t need : patterns_[pattern].needs) {
        if (nodes_[need].slot != no_slot) ++used_.at(nodes_[need].slot);
        for (const std::size_t entity : nodes_[need].entities) add_once(entities, entity);
      }
    }
    if (group.size() <= neighbourhood_size) return place_cheaper(group, whole_group_steps);
    double saved = 0;
    while (!entities.empty()) {
      // An entity is looked at again only if that has paid.
      std::erase_if(entities, [&](std::size_t entity) {
        const double saving = place_cheaper(patterns_around(entity), improving_steps);
        saved += saving;
        return saving == 0;
      });
    }
    return saved;
  }

  /// Tries the groups with one more slot, and leaves them as they were unless that pays.
  bool open_slot_if_it_pays(const std::vector<numbers>& groups) {
    std::vector<placement> before;
    double cost = 0;
    for (const numbers& group : groups) {
      cost += before.emplace_back(take_out(group)).cost;
      put_back(before.back());
    }
    if (cost <= problem_.slot_cost) return false;
    ++slot_count_;
    double saved = 0;
    for (const numbers& group : groups) saved += improve(group);
    --slot_count_;
    if (saved > problem_.slot_cost) return true;
    for (std::size_t i = 0; i < groups.size(); ++i) {
      take_out(groups[i]);
      put_back(before[i]);
    }
    return false;
  }

  const slot_problem& problem_;
  const key_pricer& prices_;
  std::vector<node> nodes_;
  std::vector<pattern_state> patterns_;
  /// The needs of each entity.
  std::vector<numbers> entities_;
  /// For each kind of slot, the collections that have been priced.
  std::array<std::map<numbers, double>, no_slot> costs_;
  std::size_t slot_count_ = 1;
  /// How many of the current group's needs are in each slot.
  slot_counts used_{};
  std::optional<placement> best_;
  /// What a placement must cost less than.
  double limit_ = unlimited_cost;
  std::size_t steps_left_ = 0;
};

}  // namespace

slot_choice choose_slots(const slot_problem& problem, const key_pricer& prices) {
  return slot_searcher(problem, prices).run();
}

}  // namespace monotable::toolkit::design
