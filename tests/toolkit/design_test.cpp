// Designs of seeded random models, run on the engine and compared with a plain filter.

#include "toolkit/design/keys/design.hpp"

#include <ranges>

#include "file_table.hpp"
#include "random_model.hpp"
#include "toolkit/design/analysis/review.hpp"
#include "toolkit/support/text/field_input.hpp"
#include "toolkit/support/yaml/yaml_text.hpp"

namespace design_test {
namespace {

namespace kit = mt::toolkit;
using mt::detail::find;
using rows = std::vector<file_table::row>;

unsigned model_count() {
  const char* given = std::getenv("MONOTABLE_DESIGN_MODELS");  // NOLINT(concurrency-mt-unsafe)
  return given != nullptr ? std::stoul(given) : 8;
}

/// Few values, so that patterns find many items; and ones that start like each other.
mt::value some_value(std::string_view field, std::mt19937& random) {
  const auto pick = [&random](const mt::list& choices) {
    return choices[random() % choices.size()];
  };
  if (field == "status") return pick({"open", "shut"});
  if (field == "score") return pick({-10, -9, 0, 9, 10});
  if (field == "flag") return pick({true, false});
  if (field == "at")
    return pick({at("2025-12-31T23:59:59.999Z"), at("2026-01-01T00:00:00Z"),
                 at("2026-01-01T02:00:00.001Z")});
  if (field.starts_with("tag")) return pick({nullptr, "", "x", "X", "x y"});
  if (field == "place.city") return pick({"Oslo", "Os#"});
  if (field == "place") {
    return pick({nullptr, mt::item{{"zip", 1}}, mt::item{{"zip", 2}, {"city", "Oslo"}},
                 mt::item{{"zip", 3}, {"city", "Os#"}}});
  }
  return pick({"a", "a b", "a#", "é$"});
}

rows load_items(const kit::schema_file& schema, file_table& table, std::mt19937& random) {
  rows all;
  for (const mt::detail::entity_model* entity : schema.entities) {
    for (int i = 0; i < 14; ++i) {
      auto whole = std::make_shared<kit::value_record>(*entity);
      file_table::row made{entity};
      for (const auto& field : entity->fields) {
        const mt::value& given = whole->fields[field.position] = some_value(field.name, random);
        if (!given.is_null()) made.fields.emplace(field.name, given);
      }
      std::erase_if(all, [&](const file_table::row& old) {
        return old.entity == entity &&
               std::ranges::all_of(entity->key_fields, [&](const auto* field) {
                 return *find(old.fields, field->name) == *find(made.fields, field->name);
               });
      });
      all.push_back(made);
      const auto put = write_of(mt::detail::write_kind::put, mt::detail::returning::nothing,
                                {entity, {}}, whole);
      table.run(&put);
    }
  }
  return all;
}

bool sorts_before(const mt::value& left, const mt::value& right) {
  return left.type() == mt::value_type::boolean ? !left.as_bool() && right.as_bool()
                                                : compare(left, right) < 0;
}

/// Null if the row lacks it.
mt::value term_value(const file_table::row& row, std::string_view term) {
  const mt::value* field = find(row.fields, term.substr(0, term.find_first_of(".:")));
  if (field != nullptr && term == "place.city") field = find(field->as_map(), "city");
  return field != nullptr ? *field : mt::value();
}

/// One call of a pattern, and what a plain filter gives for it.
class pattern_call {
 public:
  pattern_call(const random_model::pattern& asked, const kit::access_pattern& pattern,
               std::mt19937& random)
      : asked_(asked), pattern_(pattern), route_(route_of(pattern)) {
    const auto present_value = [&random](std::string_view field) {
      mt::value chosen;
      while (chosen.is_null()) chosen = some_value(field, random);
      return chosen;
    };
    for (const std::string& term : asked.by) values_.push_back(present_value(term));
    if (asked.range.empty() || (!route_.walks() && random() % 3 == 0)) return;
    low_ = present_value(asked.range);
    high_ = present_value(asked.range);
    if (!sorts_before(low_, high_)) std::swap(low_, high_);
  }

  void expect_equals_filter(file_table& table, rows matches) const {
    std::erase_if(matches, [this](const file_table::row& row) { return !is_match(row); });
    if (route_.is_get) {
      const auto get = get_along(pattern_, route_, pattern_.entities[0], values_);
      EXPECT_EQ(table.run(&get), selected(matches));
      return;
    }
    mt::detail::read_spec query = this->query();
    const auto heads = static_cast<std::size_t>(
        std::ranges::count_if(matches, [this](const auto& row) { return is_head(row); }));
    const rows first_page = table.run(&query);
    const std::size_t most = asked_.limit > 0 ? asked_.limit + heads : matches.size();
    EXPECT_EQ(table.count, std::min(matches.size(), most));
    if (asked_.counts) return;

    query.limit.reset();
    const rows found = table.run(&query);
    EXPECT_THAT(found, testing::UnorderedElementsAreArray(selected(matches)));
    expect_no_waste(table.used, matches.size(), heads);
    EXPECT_TRUE(std::ranges::equal(first_page, found | std::views::take(most)));
    EXPECT_EQ(in_pages_of_two(table, query), found);
    if (!asked_.range.empty() && asked_.select.empty()) expect_in_order(found, heads);
  }

 private:
  [[nodiscard]] bool is_head(const file_table::row& row) const {
    return !asked_.range.empty() && asked_.range != "place.city" &&
           !has_field(row.entity->spec, asked_.range);
  }

  [[nodiscard]] bool is_match(const file_table::row& row) const {
    if (!mt::detail::has(pattern_.entities, row.entity)) return false;
    for (std::size_t i = 0; i < values_.size(); ++i) {
      const mt::value own = term_value(row, asked_.by[i]);
      const bool differs_in_case =
          asked_.by[i] == "tag:lower" && !own.is_null() &&
          kit::to_lower(own.as_string()) == kit::to_lower(values_[i].as_string());
      if (own != values_[i] && !differs_in_case) return false;
    }
    if (is_head(row)) return true;
    const mt::value tested = term_value(row, asked_.tested);
    if (!tested.is_null() &&
        (asked_.tested == "score" ? tested.as_number() <= 0 : tested != "open"))
      return false;
    if (asked_.range.empty()) return true;
    const mt::value ranged = term_value(row, asked_.range);
    if (ranged.is_null() || low_.is_null()) return !ranged.is_null();
    if (asked_.is_prefix) return ranged.as_string().starts_with(low_.as_string());
    return !sorts_before(ranged, low_) && !sorts_before(high_, ranged);
  }

  [[nodiscard]] rows selected(rows whole) const {
    for (file_table::row& row : whole) {
      std::erase_if(row.fields, [this](const auto& field) {
        return !asked_.select.empty() && !mt::detail::has(asked_.select, field.first);
      });
    }
    return whole;
  }

  [[nodiscard]] mt::detail::read_spec query() const {
    mt::detail::read_spec query = query_along(pattern_, route_, pattern_.entities, values_);
    if (low_.is_null()) return query;
    if (asked_.is_prefix) {
      query.prefix = low_;
    } else {
      query.lower = {low_};
      query.upper = {high_};
    }
    return query;
  }

  static rows in_pages_of_two(file_table& table, mt::detail::read_spec query) {
    rows all;
    query.limit = 2;
    do {
      all.append_range(table.run(&query));
      query.cursor = table.cursor;
    } while (!query.cursor.empty());
    return all;
  }

  void expect_no_waste(const mt::usage& used, std::size_t matches, std::size_t heads) const {
    const bool has_heads =
        heads > 0 || std::ranges::any_of(pattern_.entities,
                                         [this](auto* entity) { return is_head({entity, {}}); });
    const bool is_one_item = gives_identity(pattern_, pattern_.members[0]);
    // The local engine reads the keys that begin with a text in another case too.
    if (mt::detail::has(asked_.by, "tag") || asked_.range == "tag") return;
    if (asked_.may_filter || !asked_.tested.empty() || is_one_item ||
        (has_heads && !low_.is_null()))
      return;
    std::size_t shards = 1;
    for (const auto& part : pattern_.entities[0]->key(route_.index).attributes[0]->parts)
      shards = std::max(shards, part.shards);
    const bool may_fetch =
        !route_.index.empty() &&
        pattern_.members[0].home->index_named(route_.index).projected() != mt::projection::all;
    EXPECT_TRUE(used.items_read == matches || (may_fetch && used.items_read == 2 * matches))
        << "it read items that it does not return";
    EXPECT_TRUE(route_.walks() || used.requests <= shards + (may_fetch ? 1 : 0)) << used.requests;
  }

  void expect_in_order(const rows& found, std::size_t heads) const {
    std::vector<mt::value> ranged;
    for (const file_table::row& row : found | std::views::drop(heads)) {
      ASSERT_FALSE(is_head(row)) << "a head comes after another item";
      ranged.push_back(term_value(row, asked_.range));
    }
    if (asked_.order == "descending") std::ranges::reverse(ranged);
    EXPECT_TRUE(std::ranges::is_sorted(ranged, sorts_before));
  }

  const random_model::pattern& asked_;
  const kit::access_pattern& pattern_;
  mt::detail::pattern_route route_;
  mt::list values_;
  mt::value low_, high_;
};

void expect_primary_keys_are_safe(const kit::schema_file& schema) {
  for (const mt::detail::entity_model* entity : schema.entities) {
    const auto& parts = entity->key().attributes[0]->parts;
    const auto& expected = entity->spec.expected;
    const bool stays_small =
        expected.items > 0 && expected.items <= 20'000 && expected.creates_per_second == 0;
    const auto spreads = [](const auto& part) {
      return part.field != "status" && part.field != "flag";
    };
    EXPECT_TRUE(stays_small || std::ranges::any_of(parts, spreads)) << entity->spec.name;
  }
}

void expect_design_works(const random_model& model, const kit::design::table_design& design,
                         unsigned seed) {
  SCOPED_TRACE(design.text);
  ASSERT_THAT(design.unserved, testing::Each(testing::HasSubstr("read consistently")));
  const kit::design::design_review review = kit::design::review_text(design.text, "designed");
  // The models have entities that no keys could cool, and consistent patterns that none can serve.
  for (const kit::design::design_finding& found : review.findings) {
    ASSERT_TRUE(found.name == "hot_partition" || found.name == "collection_too_large" ||
                found.fix.contains("consistent"))
        << found.reason;
    EXPECT_FALSE(found.fix.contains("project: all")) << found.reason;
  }
  EXPECT_EQ(kit::design::design_table(design.text, "designed").text, design.text);
  expect_primary_keys_are_safe(review.loaded());

  std::mt19937 random(seed);
  file_table table(review.loaded());
  const rows all = load_items(review.loaded(), table, random);
  for (const kit::access_pattern& pattern : review.loaded().patterns) {
    SCOPED_TRACE(pattern.name);
    if (std::ranges::any_of(design.unserved, [&](const std::string& line) {
          return line.contains(kit::concat(" ", pattern.name, " cannot"));
        }))
      continue;
    const auto& asked =
        *std::ranges::find(model.patterns, pattern.name, &random_model::pattern::name);
    for (int i = 0; i < 3; ++i)
      pattern_call(asked, pattern, random).expect_equals_filter(table, all);
  }
}

TEST(Design, EveryOptionOfAPatternEqualsAPlainFilter) {
  for (unsigned seed = 1; seed <= model_count() && !HasFailure(); ++seed) {
    const random_model model(seed, {.entities = 2 + (seed % 4),
                                    .patterns = 10,
                                    .has_rates = seed % 3 > 0,
                                    .has_options = true});
    SCOPED_TRACE(seed);
    expect_design_works(model, kit::design::design_table(model.yaml(), "model"), seed);
  }
}

TEST(Design, EveryPatternReadsExactlyItsItems) {
  for (unsigned seed = 1; seed <= model_count() && !HasFailure(); ++seed) {
    const random_model model(
        seed, {.entities = 2 + (seed % 5), .patterns = 14, .has_rates = seed % 2 == 0});
    expect_design_works(model, kit::design::design_table(model.yaml(), "model"), seed);
  }
}

std::shared_ptr<const kit::yaml_node> tree_of(const std::string& text) {
  kit::problem_list problems("text");
  return kit::parse_yaml(text, problems);
}

/// The designed file, with whatever entities and patterns the whole model has beyond it.
std::string grown(const std::string& designed, const std::string& whole) {
  kit::yaml_node root = *tree_of(designed);
  const auto more = tree_of(whole);
  for (const std::string_view section : {"entities", "patterns"}) {
    kit::yaml_node merged = *entry_of(more.get(), section);
    const auto& kept = entry_of(&root, section)->children;
    for (std::size_t i = 0; i < kept.size(); i += 2) set_entry(merged, kept[i]->text, *kept[i + 1]);
    set_entry(root, section, merged);
  }
  return to_yaml(root);
}

TEST(Design, KeepsTheKeysThatThereAreAndTheirPatterns) {
  for (unsigned seed = 1; seed <= model_count() && !HasFailure(); ++seed) {
    const random_model model(seed, {.entities = 5, .patterns = 16});
    const std::string first = kit::design::design_table(model.yaml(3, 8), "first").text;
    const kit::design::table_design second =
        kit::design::design_table(grown(first, model.yaml()), "second");
    expect_design_works(model, second, seed);

    const auto before = kit::schema_file::parse(first, "first");
    const auto after = kit::schema_file::parse(second.text, "second");
    for (const mt::detail::entity_model* entity : before.entities) {
      const auto& fills = after.entity(entity->spec.name).spec.fills;
      for (const auto& fill : entity->spec.fills)
        EXPECT_EQ(std::ranges::find(fills, fill.attribute, &mt::detail::fill_spec::attribute)->text,
                  fill.text);
    }
    for (const kit::access_pattern& pattern : before.patterns) {
      EXPECT_EQ(
          route_of(*std::ranges::find(after.patterns, pattern.name, &kit::access_pattern::name))
              .index,
          route_of(pattern).index);
    }
  }
}

}  // namespace
}  // namespace design_test
