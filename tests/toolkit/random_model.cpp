#include "random_model.hpp"

#include <algorithm>
#include <format>
#include <map>

#include "toolkit/support/text/names.hpp"

namespace {

using word_list = std::vector<std::string>;
using monotable::detail::add_once;
using monotable::detail::has;
using monotable::toolkit::join;

const std::vector<std::pair<std::string, std::string>> plain_field_types{
    {"at", "timestamp"},
    {"tag", "optional<string>"},
    {"status", "{type: string, values: [open, shut]}"},
    {"score", "int"},
    {"flag", "bool"},
    {"place", "optional<Place>"}};

template <class T>
T one_of(std::mt19937& random, std::initializer_list<T> choices) {
  return choices.begin()[random() % choices.size()];
}

std::string some_amounts(std::mt19937& random, const word_list& fields) {
  std::string text = std::format("items: {}", one_of(random, {20, 20'000, 30'000'000}));
  text += std::format(", bytes: {}", one_of(random, {0, 0, 900, 3000}));
  text += std::format(", creates_per_second: {}", one_of(random, {0, 2, 40, 1500}));
  text += std::format(", updates_per_second: {}", one_of(random, {0, 0, 30}));
  if (has(fields, "status") && random() % 2 == 0) text += ", updated: [status]";
  return text;
}

std::string options_text(const random_model::pattern& one) {
  std::string text = one.more;
  if (!one.range.empty()) text += (one.is_prefix ? ", prefix: " : ", range: ") + one.range;
  if (!one.order.empty()) text += ", order: " + one.order;
  if (one.limit > 0) text += std::format(", limit: {}", one.limit);
  if (one.tested == "status") text += R"(, where: 'status == "open"')";
  if (one.tested == "score") text += ", where: score > 0";
  if (!one.select.empty()) text += ", select: [" + join(one.select) + "]";
  if (one.counts) text += ", count: true";
  if (one.may_filter) text += ", may_filter: true";
  if (one.consistent) text += ", consistent: true";
  return text;
}

std::string type_of_field(const std::string& owner, const std::string& field) {
  for (const auto& [name, type] : plain_field_types) {
    if (name == field) return type;
  }
  if (field == "zbody") return "string";
  const std::string target = "E" + field.substr(1, field.size() - 4);
  return target == owner ? "string" : "{type: string, references: " + target + "}";
}

}  // namespace

random_model::random_model(unsigned seed, const size& wanted) {
  std::mt19937 random(seed);
  const auto below = [&random](std::size_t limit) { return random() % limit; };
  for (std::size_t i = 0; i < wanted.entities; ++i) {
    entity& made = entities.emplace_back("E" + std::to_string(i));
    for (std::size_t parents = i == 0 ? 0 : below(3); parents > 0; --parents) {
      const std::string field =
          "e" + std::to_string(i - 1 - below(std::min<std::size_t>(i, 6))) + "_id";
      add_once(made.fields, field);
      if (below(3) > 0) add_once(made.identity, field);
    }
    made.identity.push_back(made.fields.emplace_back("e" + std::to_string(i) + "_id"));
    for (std::size_t plain = 0; plain < wanted.plain_fields; ++plain) {
      const std::string& field = plain_field_types[plain].first;
      if (below(4) > 0) made.fields.push_back(field);
      if (has(made.fields, field) && field != "tag" && below(8) == 0)
        made.identity.push_back(field);
    }
    if (wanted.has_options) made.fields.emplace_back("place");
    made.fields.emplace_back("zbody");
    if (wanted.has_rates) made.expected = some_amounts(random, made.fields);
  }
  add_patterns(wanted, random);
}

void random_model::add_patterns(const size& wanted, std::mt19937& random) {
  const auto below = [&random](std::size_t limit) { return random() % limit; };
  for (std::size_t i = 0; i < wanted.patterns; ++i) {
    pattern& made = patterns.emplace_back("p" + std::to_string(i));
    made.entities = {below(entities.size())};
    word_list common = entities[made.entities[0]].fields;
    std::erase(common, "zbody");
    for (std::size_t more = below(2) == 0 ? 0 : below(3); more > 0; --more) {
      const std::size_t other = (made.entities[0] + 1 + below(3)) % entities.size();
      add_once(made.entities, other);
      std::erase_if(common,
                    [&](const std::string& field) { return !has(entities[other].fields, field); });
    }
    const auto take = [&] {
      // Ids come first, and are asked for most.
      const auto at =
          common.begin() + static_cast<int>(std::min({below(common.size()), below(common.size())}));
      std::string field = *at;
      common.erase(at);
      return field;
    };
    for (std::size_t count = (below(8) + 2) / 3; count > 0 && !common.empty(); --count)
      made.by.push_back(take());
    if (!common.empty() && below(3) == 0) made.range = take();
    if (wanted.has_rates)
      made.more = std::format(", per_second: {}", one_of(random, {0.01, 2.0, 300.0}));
    if (wanted.has_options) add_options(made, random);
  }
}

void random_model::add_options(pattern& made, std::mt19937& random) const {
  const auto one_in = [&random](unsigned odds) { return random() % odds == 0; };
  const auto has_head = [&](const entity& parent) {
    return std::ranges::all_of(parent.identity, [&](const auto& id) { return has(made.by, id); });
  };
  // A parent with its children.
  const entity& last = entities[made.entities.back()];
  if (made.entities.size() == 1 && last.fields[0] != "e" + last.name.substr(1) + "_id" &&
      one_in(2)) {
    const std::size_t parent = std::stoul(last.fields[0].substr(1));
    made.by = {last.fields[0]};
    made.range = one_of<std::string>(random, {"at", "score", "own id"});
    if (!has(last.fields, made.range)) made.range = "e" + last.name.substr(1) + "_id";
    if (has_head(entities[parent])) made.entities.insert(made.entities.begin(), parent);
  }
  if (made.range.ends_with("_id") || made.range == "tag") made.is_prefix = one_in(3);
  for (std::string& term : made.by) {
    if (term == "place") term = "place.city";
    if (term == "tag" && one_in(2)) term = "tag:lower";
  }
  if (made.range == "place") made.range = "place.city";
  if (!made.range.empty())
    made.order = one_of(random, {"", "ascending", "descending", "descending"});
  if (one_in(3)) made.limit = 1 + (random() % 3);
  if (made.range == "at" && one_in(3)) made.more += ", since: 2020-01-01";
  const std::string tested = one_of(random, {"status", "score"});
  if (has(last.fields, tested) && !has(made.by, tested) && one_in(3)) made.tested = tested;
  made.counts = one_in(8);
  if (!made.counts && made.entities.size() == 1 && one_in(3))
    made.select = {last.fields[random() % last.fields.size()]};
  made.may_filter = one_in(3);
  made.consistent = one_in(12);
}

std::string random_model::yaml(std::size_t entity_count, std::size_t pattern_count) const {
  std::string text = "monotable: 1\ntable: {name: Random, indexes: {" + indexes +
                     "}}\ntypes: {Place: {city: optional<string>, zip: int}}\nentities:\n";
  for (const entity& one : std::span(entities).first(std::min(entity_count, entities.size()))) {
    text += "  " + one.name + ":\n    identity: [" + join(one.identity) + "]\n";
    text += "    expect: {" + one.expected + "}\n    fields:\n";
    for (const std::string& field : one.fields)
      text += "      " + field + ": " + type_of_field(one.name, field) + "\n";
  }
  text += "patterns:\n";
  for (const pattern& one : std::span(patterns).first(std::min(pattern_count, patterns.size()))) {
    if (std::ranges::max(one.entities) >= entity_count) continue;
    word_list names;
    for (const std::size_t position : one.entities) names.push_back(entities[position].name);
    text += "  " + one.name + ": {entities: [" + join(names) + "], by: [" + join(one.by) + "]";
    text += options_text(one) + "}\n";
  }
  return text;
}
