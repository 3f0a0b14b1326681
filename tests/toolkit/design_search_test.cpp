// On small models, the designer against a search of every layout of keys, and of every choice of
// index.

#include <algorithm>
#include <array>
#include <limits>
#include <numeric>
#include <set>

#include "random_model.hpp"
#include "support/checks.hpp"
#include "toolkit/design/analysis/review.hpp"
#include "toolkit/design/keys/design.hpp"
#include "toolkit/schema/file/schema_file.hpp"

namespace design_search_test {
namespace {

namespace kit = mt::toolkit;
using mt::detail::has;
using numbers = std::vector<std::size_t>;
using field_set = std::set<std::string>;

/// A key is labels and fields in turn. A label parts entities into groups, which sort in some
/// order, and then each group may add one field. A pattern is served where its own fields have just
/// been added, if its entities are whole groups side by side; one with a range must be the one
/// group that adds that field next. This tries every such key.
class every_layout {
 public:
  every_layout(const random_model& model, bool is_table) : model_(model), is_table_(is_table) {}

  [[nodiscard]] bool serves(const numbers& patterns) const {
    numbers all(model_.entities.size());
    std::ranges::iota(all, 0);
    const auto has_few_values = [](const std::string& field) {
      return field == "status" || field == "flag";
    };
    // No entity of unknown size goes under a few primary partition keys.
    for (const std::size_t one : patterns) {
      if (is_table_ && std::ranges::all_of(model_.patterns[one].by, has_few_values)) return false;
    }
    // An item that has no `tag` is left out of an index whose key has one.
    for (const std::size_t one : patterns) {
      for (const std::size_t other : patterns) {
        const auto& entities = model_.patterns[other].entities;
        if (asks_for_tag(one) && !asks_for_tag(other) &&
            std::ranges::find_first_of(model_.patterns[one].entities, entities) !=
                model_.patterns[one].entities.end())
          return false;
      }
    }
    return serves_under(all, {}, patterns, {});
  }

 private:
  [[nodiscard]] bool asks_for_tag(std::size_t pattern) const {
    return has(model_.patterns[pattern].by, "tag") || model_.patterns[pattern].range == "tag";
  }

  [[nodiscard]] bool is_due(std::size_t pattern, const field_set& added) const {
    const auto& by = model_.patterns[pattern].by;
    return field_set(by.begin(), by.end()) == added;
  }

  /// Chooses each next group from `left`, in every way.
  [[nodiscard]] bool serves_under(const numbers& left, const field_set& added,
                                  const numbers& patterns, std::vector<numbers> groups) const {
    if (left.empty()) return serves_in(groups, added, patterns);
    groups.emplace_back();
    for (unsigned chosen = 1; chosen < 1U << left.size(); ++chosen) {
      numbers rest;
      groups.back().clear();
      for (std::size_t i = 0; i < left.size(); ++i)
        ((chosen >> i & 1U) != 0 ? groups.back() : rest).push_back(left[i]);
      if (serves_under(rest, added, patterns, groups)) return true;
    }
    return false;
  }

  [[nodiscard]] bool serves_in(const std::vector<numbers>& groups, const field_set& added,
                               const numbers& patterns) const {
    std::vector<numbers> deeper(groups.size());
    for (const std::size_t number : patterns) {
      const auto& pattern = model_.patterns[number];
      numbers touched;
      for (std::size_t i = 0; i < groups.size(); ++i) {
        if (std::ranges::find_first_of(groups[i], pattern.entities) != groups[i].end())
          touched.push_back(i);
      }
      std::size_t read = 0;
      for (std::size_t i = touched.front(); i <= touched.back(); ++i) read += groups[i].size();
      if (is_due(number, added) && read != pattern.entities.size()) return false;
      if (is_due(number, added) && pattern.range.empty()) continue;
      if (touched.size() > 1) return false;
      deeper[touched.front()].push_back(number);
    }
    for (std::size_t i = 0; i < groups.size(); ++i) {
      if (!deeper[i].empty() && !serves_after_a_field(groups[i], added, deeper[i])) return false;
    }
    return true;
  }

  [[nodiscard]] bool serves_after_a_field(const numbers& group, const field_set& added,
                                          const numbers& patterns) const {
    return std::ranges::any_of(model_.entities[group[0]].fields, [&](const std::string& field) {
      bool fits = !added.contains(field) && std::ranges::all_of(group, [&](std::size_t entity) {
        return has(is_table_ ? model_.entities[entity].identity : model_.entities[entity].fields,
                   field);
      });
      numbers rest;
      for (const std::size_t number : patterns) {
        const auto& pattern = model_.patterns[number];
        fits = fits && (is_due(number, added) ? pattern.range == field : has(pattern.by, field));
        if (!is_due(number, added)) rest.push_back(number);
      }
      field_set more = added;
      more.insert(field);
      return fits && serves_under(group, more, rest, {});
    });
  }

  const random_model& model_;
  bool is_table_;
};

/// How many indexes, and then how many entities in all are kept in one.
using expense = std::pair<std::size_t, std::size_t>;

/// Over every way of dealing the patterns out to the table and to indexes.
expense least_expense(const random_model& model) {
  const unsigned all = (1U << model.patterns.size()) - 1;
  constexpr expense impossible{99, 0};
  std::vector<expense> in_indexes(all + 1, impossible);
  std::vector<std::optional<std::size_t>> one_index(all + 1);
  in_indexes[0] = {0, 0};
  expense least = impossible;
  std::vector<unsigned> table_sets{0};
  for (unsigned set = 1; set <= all; ++set) {
    numbers patterns;
    std::set<std::size_t> entities;
    for (std::size_t i = 0; i < model.patterns.size(); ++i) {
      if ((set >> i & 1U) == 0) continue;
      patterns.push_back(i);
      entities.insert(model.patterns[i].entities.begin(), model.patterns[i].entities.end());
    }
    if (every_layout(model, false).serves(patterns)) one_index[set] = entities.size();
    if (one_index[set] && every_layout(model, true).serves(patterns)) table_sets.push_back(set);
    for (unsigned part = set; part != 0; part = (part - 1) & set) {
      const expense& rest = in_indexes[set & ~part];
      if (one_index[part])
        in_indexes[set] =
            std::min(in_indexes[set], {rest.first + 1, rest.second + *one_index[part]});
    }
  }
  for (const unsigned set : table_sets) least = std::min(least, in_indexes[all & ~set]);
  return least;
}

TEST(Design, WithNoRatesUsesAsFewIndexesAndEntriesAsAnyLayout) {
  const char* given = std::getenv("MONOTABLE_DESIGN_MODELS");  // NOLINT(concurrency-mt-unsafe)
  const unsigned models = given != nullptr ? std::stoul(given) : 60;
  std::set<std::size_t> counts;
  for (unsigned seed = 1; seed <= models && !HasFailure(); ++seed) {
    random_model model(seed, {.entities = 2 + (seed % 3), .patterns = 6, .plain_fields = 3});
    // A pattern that gives a whole identity and more needs no key of its own.
    std::erase_if(model.patterns, [&model](const random_model::pattern& one) {
      const auto& identity = model.entities[one.entities[0]].identity;
      const auto is_given = [&one](const std::string& field) { return has(one.by, field); };
      return one.by.size() > identity.size() && std::ranges::all_of(identity, is_given);
    });
    const std::string text = kit::design::design_table(model.yaml(), "model").text;
    const auto schema = kit::schema_file::parse(text, "designed");
    expense found{schema.home->indexes().size(), 0};
    for (const mt::detail::entity_model* entity : schema.entities)
      found.second += (entity->spec.fills.size() / 2) - 1;
    EXPECT_EQ(found, least_expense(model)) << text;
    counts.insert(found.first);
  }
  EXPECT_THAT(counts, testing::IsSupersetOf({1, 2, 3})) << "the models are too alike to show much";
}

/// On demand, by `cost`. It is infinite if a pattern is not served or a partition is hot.
double bill_of(const random_model& model) {
  const kit::design::table_design design = kit::design::design_table(model.yaml(), "model");
  const kit::design::design_review review = kit::design::review_text(design.text, "designed");
  if (!design.unserved.empty() ||
      std::ranges::contains(review.findings, "hot_partition", &kit::design::design_finding::name))
    return std::numeric_limits<double>::infinity();
  return on_demand_total(review.loaded(), review.usage, {});
}

TEST(Design, CostsNoMoreThanAnyChoiceOfIndexesAndProjections) {
  const char* given = std::getenv("MONOTABLE_DESIGN_MODELS");  // NOLINT(concurrency-mt-unsafe)
  const std::array<std::string, 5> places{"", "all1", "all2", "keys1", "keys2"};
  for (unsigned seed = 1; seed <= (given != nullptr ? std::stoul(given) : 3); ++seed) {
    const random_model model(seed, {.entities = 2, .patterns = 3, .has_rates = true});
    double least = std::numeric_limits<double>::infinity();
    for (std::size_t choice = 1; choice < places.size() * places.size() * places.size(); ++choice) {
      random_model forced = model;
      forced.indexes =
          "all1: {key: [gsi1pk, gsi1sk]}, all2: {key: [gsi2pk, gsi2sk]}, "
          "keys1: {key: [gsi3pk, gsi3sk], project: keys}, keys2: {key: [gsi4pk, gsi4sk], project: "
          "keys}";
      std::size_t rest = choice;
      for (random_model::pattern& pattern : forced.patterns) {
        if (rest % places.size() > 0) pattern.more += ", index: " + places.at(rest % places.size());
        rest /= places.size();
      }
      least = std::min(least, bill_of(forced));
    }
    // Each of three indexes may pass up a saving that is a tie, and the search's prices are
    // estimates.
    EXPECT_LE(bill_of(model), (1.02 * least) + 2) << seed << model.yaml();
  }
}

}  // namespace
}  // namespace design_search_test
