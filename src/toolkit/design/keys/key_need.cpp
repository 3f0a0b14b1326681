#include "toolkit/design/keys/key_need.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace monotable::toolkit::design {
namespace {

bool asks_for(const key_need::member& member, const field_model* field) {
  return field == member.range || has(member.by, field);
}

/// Whether a key that serves `narrow` can serve `wide` with its first parts.
bool leads_to(const key_need::member& wide, const key_need::member& narrow) {
  const auto is_given = [&narrow](const field_model* field) { return has(narrow.by, field); };
  // An item that lacks a part is not in the index, so the wider pattern would miss it.
  const auto hides_items = [&wide](const field_model* field) {
    return field != nullptr && field->optional && !asks_for(wide, field);
  };
  const bool same_range = wide.range == narrow.range && wide.by.size() == narrow.by.size();
  return std::ranges::all_of(wide.by, is_given) &&
         (wide.range == nullptr || is_given(wide.range) || same_range) &&
         std::ranges::none_of(narrow.by, hides_items) && !hides_items(narrow.range);
}

bool is_narrowed_by(const key_need& wide, const key_need& narrow) {
  // Under one range the entities are mixed, so no part of them can be read alone.
  if (wide.is_ranged() && wide.depth() == narrow.depth() &&
      wide.members.size() != narrow.members.size())
    return false;
  return std::ranges::all_of(narrow.members, [&wide](const key_need::member& member) {
    const key_need::member* own = wide.part_of(member.entity);
    return own != nullptr && leads_to(*own, member);
  });
}

bool parts_conflict(const key_need& first, const key_need& second) {
  bool meet = false;
  bool alike = !first.is_ranged() && !second.is_ranged();
  for (const key_need::member& mine : first.members) {
    const key_need::member* theirs = second.part_of(mine.entity);
    if (theirs == nullptr) continue;
    if (mine.when != theirs->when || first.is_alone || second.is_alone) return true;
    meet = true;
    alike = alike && std::ranges::is_permutation(mine.by, theirs->by);
  }
  return meet && !alike && !is_narrowed_by(first, second) && !is_narrowed_by(second, first);
}

/// A head has two sides, and one range can be on only one of them.
bool want_same_side(const key_need& first, const key_need& second) {
  const bool share_head = std::ranges::any_of(first.members, [&](const key_need::member& member) {
    return first.ranged->part_of(member.entity) == nullptr &&
           second.part_of(member.entity) != nullptr;
  });
  const bool agree = first.wants_heads_last() == second.wants_heads_last();
  if (second.ranged->part_of(first.ranged->members.front().entity) != nullptr) return !agree;
  return share_head && agree && !first.can_turn() && !second.can_turn();
}

/// Places things left to right. A run that has begun must go on to its end.
class order_search {
 public:
  order_search(const membership& things, std::span<const precedence> rules)
      : things_(things), rules_(rules), left_(things.front().size()), placed_(things.size()) {
    for (const auto& thing : things) count_in_runs(thing, 1);
  }

  bool extend() {
    if (order.size() == things_.size()) return true;
    membership tried;
    for (std::size_t next = 0; next < things_.size(); ++next) {
      --steps_left_;
      if (steps_left_ <= 0) return false;
      if (placed_[next] || !can_follow(next) || (rules_.empty() && has(tried, things_[next])))
        continue;
      tried.push_back(things_[next]);
      order.push_back(next);
      count_in_runs(things_[next], -1);
      placed_[next] = true;
      if (extend()) return true;
      placed_[next] = false;
      count_in_runs(things_[next], 1);
      order.pop_back();
    }
    return false;
  }

  std::vector<std::size_t> order;

 private:
  [[nodiscard]] bool can_follow(std::size_t next) const {
    for (std::size_t run = 0; !order.empty() && run < left_.size(); ++run) {
      if (things_[order.back()][run] && left_[run] > 0 && !things_[next][run]) return false;
    }
    return std::ranges::all_of(rules_, [&](const precedence& rule) {
      return rule.later != next || placed_[rule.earlier];
    });
  }

  void count_in_runs(const std::vector<bool>& thing, int change) {
    for (std::size_t run = 0; run < left_.size(); ++run) {
      if (thing[run]) left_[run] += change;
    }
  }

  const membership& things_;
  std::span<const precedence> rules_;
  /// For each run, how many of its things are still to be placed.
  std::vector<int> left_;
  std::vector<bool> placed_;
  int steps_left_ = 200'000;
};

}  // namespace

const key_need::member* key_need::part_of(const entity_model* entity) const {
  const auto found = std::ranges::find(members, entity, &member::entity);
  return found != members.end() ? &*found : nullptr;
}

bool key_need::wants_heads_last() const { return pattern->order == range_order::descending; }

bool key_need::can_turn() const {
  const field_kind kind = ranged->members.front().range->kind;
  return is_number(kind) || kind == field_kind::timestamp;
}

bool are_in_conflict(const key_need& first, const key_need& second) {
  for (const key_need* mine : {&first, first.ranged.get()}) {
    for (const key_need* theirs : {&second, second.ranged.get()}) {
      if (mine != nullptr && theirs != nullptr && parts_conflict(*mine, *theirs)) return true;
    }
  }
  return first.ranged && second.ranged && want_same_side(first, second);
}

need_list widest_of(need_list needs) {
  const std::size_t least = std::ranges::min(needs, {}, &key_need::depth)->depth();
  std::erase_if(needs, [least](const key_need* need) { return need->depth() > least; });
  return needs;
}

std::optional<std::vector<std::size_t>> contiguous_order(const membership& things,
                                                         std::span<const precedence> rules) {
  order_search search(things, rules);
  return search.extend() ? std::optional(search.order) : std::nullopt;
}

std::vector<std::vector<std::size_t>> linked_groups(std::span<const key_need* const> needs) {
  std::map<const entity_model*, std::vector<std::size_t>> users;
  for (std::size_t i = 0; i < needs.size(); ++i) {
    for (const key_need::member& member : needs[i]->members) users[member.entity].push_back(i);
  }
  std::vector<std::vector<std::size_t>> groups;
  std::vector<bool> grouped(needs.size());
  for (std::size_t start = 0; start < needs.size(); ++start) {
    if (grouped[start]) continue;
    std::vector<std::size_t>& group = groups.emplace_back(1, start);
    grouped[start] = true;
    for (std::size_t i = 0; i < group.size(); ++i) {
      for (const key_need::member& member : needs[group[i]]->members) {
        for (const std::size_t other : std::exchange(users[member.entity], {})) {
          if (!grouped[other]) group.push_back(other);
          grouped[other] = true;
        }
      }
    }
    std::ranges::sort(group);
  }
  return groups;
}

}  // namespace monotable::toolkit::design
