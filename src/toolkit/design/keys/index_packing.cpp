#include "toolkit/design/keys/index_packing.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>

namespace monotable::toolkit::design {
namespace {

using numbers = std::vector<std::size_t>;

struct priced_form {
  index_form form{};
  double cost = 0;
};

class packer {
 public:
  packer(const std::vector<index_plan>& start, const key_pricer& prices, const index_room& room)
      : prices_(prices), room_(room) {
    for (const index_plan& index : start) {
      numbers& held = indexes_.emplace_back();
      for (const need_list& needs : index.collections) {
        held.push_back(collections_.size());
        add_collection(needs);
      }
    }
  }

  std::vector<index_plan> run() {
    bool has_moved = true;
    while (has_moved) {
      has_moved = false;
      for (std::size_t from = 0; from < indexes_.size(); ++from) {
        if (move_some_out_of(from)) has_moved = true;
      }
      std::erase_if(indexes_, [](const numbers& held) { return held.empty(); });
    }
    std::vector<priced_form> forms;
    forms.reserve(indexes_.size());
    for (const numbers& held : indexes_) forms.push_back(best_form(held));
    fit_attribute_limit(forms);
    std::vector<index_plan> plans;
    for (std::size_t i = 0; i < indexes_.size(); ++i) {
      index_plan& plan = plans.emplace_back(std::vector<need_list>(), forms[i].form);
      for (const std::size_t one : indexes_[i]) plan.collections.push_back(collections_[one].needs);
    }
    return plans;
  }

 private:
  struct collection {
    need_list needs;
    entity_list entities{};
    /// Every attribute that its entities have, and those that its thin form includes, by number.
    numbers attributes{}, thin_attributes{};
    bool can_be_thin = false;
    bool is_numeric = false;
    /// By a form's kind, and which of the collection's attributes it includes.
    std::unordered_map<std::vector<bool>, double> costs{};
  };

  /// The search compares attributes very often, so it does that by number.
  std::size_t number_of_attribute(std::string_view name) {
    const auto [entry, is_new] = attribute_numbers_.try_emplace(name, attribute_names_.size());
    if (is_new) attribute_names_.push_back(name);
    return entry->second;
  }

  void add_collection(const need_list& needs) {
    collection& added = collections_.emplace_back(needs);
    for (const key_need* need : needs) {
      for (const key_need::member& member : need->members) add_once(added.entities, member.entity);
    }
    for (const entity_model* entity : added.entities) {
      add_once(added.attributes, number_of_attribute(entity->spec.marker_attribute));
      for (const field_model& field : entity->fields) {
        for (const path& place : field.locations)
          add_once(added.attributes, number_of_attribute(place.root()));
      }
    }
    const index_form thin = prices_.thin_form(needs);
    for (const std::string_view name : thin.attributes)
      added.thin_attributes.push_back(number_of_attribute(name));
    added.can_be_thin = thin.projected != projection::all;
    added.is_numeric = can_sort_by_number(needs);
  }

  double cost_in(const numbers& held, const index_form& form) {
    std::vector<bool> is_included(attribute_names_.size());
    for (const std::string_view name : form.attributes) {
      const auto known = attribute_numbers_.find(name);
      if (known != attribute_numbers_.end()) is_included[known->second] = true;
    }
    double cost = 0;
    std::vector<bool> terms;
    for (const std::size_t one : held) {
      collection& own = collections_[one];
      terms = {form.projected == projection::all, form.projected == projection::keys,
               form.has_number_sort};
      for (const std::size_t attribute : own.attributes) terms.push_back(is_included[attribute]);
      const auto [found, is_new] = own.costs.try_emplace(terms);
      if (is_new) found->second = prices_.index_cost(own.needs, form);
      cost += found->second;
    }
    return cost;
  }

  /// A form that is less plain must save more than a tie, as it suits fewer later changes.
  priced_form best_form(const numbers& held) {
    if (held.empty()) return {};
    name_list attributes;
    std::vector<bool> is_listed(attribute_names_.size());
    bool can_be_thin = true;
    bool is_numeric = true;
    for (const std::size_t one : held) {
      for (const std::size_t attribute : collections_[one].thin_attributes) {
        if (!is_listed[attribute]) attributes.push_back(attribute_names_[attribute]);
        is_listed[attribute] = true;
      }
      can_be_thin = can_be_thin && collections_[one].can_be_thin;
      is_numeric = is_numeric && collections_[one].is_numeric;
    }
    priced_form best{{}, cost_in(held, {})};
    const auto consider = [&](const index_form& form) {
      const double cost = cost_in(held, form);
      if (cost + room_.index_cost < best.cost) best = {form, cost};
    };
    if (can_be_thin) consider(prices_.form_with(std::move(attributes)));
    if (is_numeric) consider({best.form.projected, best.form.attributes, true});
    best.cost += room_.index_cost;
    return best;
  }

  [[nodiscard]] bool can_join(const numbers& some, const numbers& others) const {
    return std::ranges::none_of(some, [&](std::size_t one) {
      const entity_list& own = collections_[one].entities;
      return std::ranges::any_of(others, [&](std::size_t other) {
        return std::ranges::find_first_of(own, collections_[other].entities) != own.end();
      });
    });
  }

  /// The whole index, the collections in it that want the same kind of form, and each by itself.
  std::vector<numbers> movable_sets(const numbers& held) {
    std::vector<numbers> sets{held};
    std::map<std::pair<projection, bool>, numbers> alike;
    const priced_form present = best_form(held);
    numbers ill_suited;
    for (const std::size_t one : held) {
      const priced_form own = best_form({one});
      alike[{own.form.projected, own.form.has_number_sort}].push_back(one);
      if (cost_in({one}, present.form) > own.cost - room_.index_cost + least_saving ||
          own.form.projected == projection::all)
        ill_suited.push_back(one);
    }
    if (alike.size() == 1 && present.form.projected == alike.begin()->first.first &&
        present.form.projected != projection::include)
      return sets;
    for (const auto& entry : alike) add_once(sets, entry.second);
    for (const std::size_t one : ill_suited) add_once(sets, numbers{one});
    return sets;
  }

  /// Makes the first move out of the index that lowers the bill, and returns whether there was one.
  bool move_some_out_of(std::size_t from) {
    if (indexes_[from].empty()) return false;
    const auto is_used = [](const numbers& held) { return !held.empty(); };
    if (std::ranges::all_of(indexes_, is_used) && indexes_.size() < room_.indexes)
      indexes_.emplace_back();
    std::vector<double> costs_before;
    costs_before.reserve(indexes_.size());
    for (const numbers& held : indexes_) costs_before.push_back(best_form(held).cost);
    for (const numbers& moved : movable_sets(indexes_[from])) {
      numbers left = indexes_[from];
      std::erase_if(left, [&moved](std::size_t one) { return has(moved, one); });
      double best_saving = least_saving;
      std::optional<std::size_t> best;
      const double relief = costs_before[from] - best_form(left).cost;
      for (std::size_t to = 0; to < indexes_.size(); ++to) {
        if (to == from || !can_join(moved, indexes_[to])) continue;
        numbers joined = indexes_[to];
        joined.append_range(moved);
        const double saving = relief + costs_before[to] - best_form(joined).cost;
        if (saving <= best_saving) continue;
        best_saving = saving;
        best = to;
      }
      if (!best) continue;
      indexes_[*best].append_range(moved);
      indexes_[from] = std::move(left);
      return true;
    }
    return false;
  }

  /// Has the indexes that lose least by it project everything, until the table's limit is kept.
  void fit_attribute_limit(std::vector<priced_form>& forms) {
    for (;;) {
      std::size_t included = 0;
      std::optional<std::size_t> cheapest;
      double least_loss = 0;
      for (std::size_t i = 0; i < forms.size(); ++i) {
        const std::size_t count = forms[i].form.attributes.size();
        if (count == 0) continue;
        included += count;
        const double loss = (cost_in(indexes_[i], {}) - forms[i].cost) / static_cast<double>(count);
        if (cheapest && loss >= least_loss) continue;
        cheapest = i;
        least_loss = loss;
      }
      if (included <= room_.included_attributes) return;
      index_form& form = forms[cheapest.value()].form;
      form = {.has_number_sort = form.has_number_sort};
    }
  }

  const key_pricer& prices_;
  index_room room_;
  std::unordered_map<std::string_view, std::size_t> attribute_numbers_;
  name_list attribute_names_;
  std::vector<collection> collections_;
  /// Each lists positions in `collections_`.
  std::vector<numbers> indexes_;
};

}  // namespace

std::vector<index_plan> pack_indexes(const std::vector<index_plan>& start, const key_pricer& prices,
                                     const index_room& room) {
  return packer(start, prices, room).run();
}

}  // namespace monotable::toolkit::design
