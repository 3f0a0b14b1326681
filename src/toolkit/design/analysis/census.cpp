#include "toolkit/design/analysis/census.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "request/pattern_commands.hpp"
#include "schema/field_expressions.hpp"
#include "value/attempt.hpp"

namespace monotable::toolkit::design {
namespace {

/// What a call is taken to return where nothing says: from a large partition, and from any other.
constexpr double assumed_page = 100;
constexpr double assumed_collection = 10;
constexpr double page_bytes = 1024 * 1024;

double listed_values(const field_spec& field) {
  if (field.kind == field_kind::boolean) return 2;
  const std::size_t choices = field.type->allowed_strings().size();
  return choices > 0 ? static_cast<double>(choices) : unknown_count;
}

double share_equal(const entity_model& entity, const condition& test) {
  const operand& subject = test.operands().front();
  double values = unknown_count;
  if (subject.type() == operand::kind::path) {
    const auto place = attempt([&] { return resolve_path(entity, subject.place()); });
    if (place && place->declared != nullptr) values = listed_values(*place->declared);
  }
  const auto wanted = static_cast<double>(test.operands().size() - 1);
  return std::min(1.0, wanted / (std::isinf(values) ? 10 : values));
}

/// Whether new items all get the present year, month, day or the like.
bool is_period(const field_spec& field) {
  static constexpr auto periods = std::to_array<std::string_view>(
      {"year", "quarter", "month", "week", "date", "day", "hour", "yyyymmdd"});
  if (field.kind == field_kind::timestamp) return is_time_bucket(field.stored_format);
  const std::vector<std::string> words = words_in(field.name);
  return !words.empty() && std::ranges::contains(periods, to_lower(words.back())) &&
         !loose_name(field.name).contains("birth");
}

/// Whether new items all have one value of it: its default, or the first of the states that they go
/// through.
bool starts_alike(const field_spec& field, const name_list& changed) {
  return (!field.default_value.empty() && !field.default_value.is_computed()) ||
         (has(changed, field.name) && !std::isinf(listed_values(field)));
}

bool names_one_item(const access_pattern& pattern, const entity_model& entity) {
  const term_list terms = all_terms(pattern, entity);
  return gives_identity(pattern, entity.spec) ||
         std::ranges::any_of(entity.uniques, [&terms](const unique_model& unique) {
           return unique.within.empty() && std::ranges::contains(terms, unique.field);
         });
}

}  // namespace

term_list terms_at(const access_pattern& pattern, const entity_model& entity,
                   std::span<const std::size_t> positions) {
  term_list terms;
  for (const std::size_t position : positions)
    terms.push_back(&term_field(pattern, entity, pattern.by[position]));
  return terms;
}

term_list all_terms(const access_pattern& pattern, const entity_model& entity) {
  term_list terms;
  for (const std::string_view text : pattern.by)
    terms.push_back(&term_field(pattern, entity, text));
  return terms;
}

double share_passing(const entity_model& entity, const condition& test) {
  using enum condition::kind;
  if (test.empty()) return 1;
  double all_pass = 1;
  double all_fail = 1;
  for (const condition& part : test.children()) {
    const double share = share_passing(entity, part);
    all_pass *= share;
    all_fail *= 1 - share;
  }
  switch (test.type()) {
    case all: return all_pass;
    case any: return 1 - all_fail;
    case negation: return all_fail;
    case equal:
    case in: return share_equal(entity, test);
    case not_equal: return 1 - share_equal(entity, test);
    default: return 1.0 / 3;
  }
}

double growth_of(const entity_model& entity) {
  const workload& expected = entity.spec.expected;
  if (entity.expiry != nullptr) return 0;
  return std::max(0.0, expected.creates_per_second - expected.deletes_per_second);
}

const std::vector<parent_key>& census::parents_of(const entity_model& entity) const {
  const auto [found, is_new] = parents_.try_emplace(&entity);
  if (is_new) {
    found->second = parent_keys_of(schema_, entity);
    std::ranges::stable_sort(found->second, std::greater(),
                             [](const parent_key& one) { return one.fields.size(); });
  }
  return found->second;
}

double census::values_of(const entity_model& entity, const field_spec& term) const {
  const auto [found, is_new] = values_.try_emplace(&term, listed_values(term));
  if (is_new && std::isinf(found->second)) {
    const entity_model* owner = id_owner(schema_, entity, term);
    if (owner != nullptr && owner->spec.expected.items >= 1)
      found->second = owner->spec.expected.items;
  }
  return found->second;
}

double census::values_of(const entity_model& entity, term_list terms) const {
  double count = 1;
  for (const parent_key& key : parents_of(entity)) {
    const auto is_among = [&terms](const field_spec* field) { return has(terms, field); };
    const double parents = key.parent->spec.expected.items;
    if (key.fields.size() < 2 || parents < 1 || !std::ranges::all_of(key.fields, is_among))
      continue;
    count *= parents;
    for (const field_spec* field : key.fields) std::erase(terms, field);
  }
  for (const field_spec* term : terms) count *= values_of(entity, *term);
  return count;
}

double census::values_in_use(const entity_model& entity, term_list terms) const {
  std::erase_if(terms, [this](const field_spec* term) {
    const auto [found, is_new] = periods_.try_emplace(term);
    if (is_new) found->second = is_period(*term);
    return found->second;
  });
  const double items = entity.spec.expected.items;
  const double count = values_of(entity, std::move(terms));
  return items >= 1 ? std::min(count, items) : count;
}

double census::variety_of(const entity_model& entity, const field_spec& field) const {
  if (starts_alike(field, {})) return 1;
  if (field.role == field_role::generated) return unknown_count;
  const double ranked = is_number(field.kind) ? 256 : 1e6;
  return std::min(values_in_use(entity, {&field}), ranked);
}

double census::busiest_writes(const entity_model& entity, const term_list& terms,
                              const write_traffic& traffic) const {
  const double partitions = values_in_use(entity, terms);
  const double even = (traffic.creates + traffic.updates + traffic.deletes) / partitions;
  term_list varied = terms;
  std::erase_if(varied,
                [&](const field_spec* term) { return starts_alike(*term, traffic.changed); });
  if (varied.size() == terms.size()) return even;

  // Each item is put in the first state, and an update that takes it out deletes it there.
  const workload& rates = entity.spec.expected;
  const bool moves_items = std::ranges::any_of(terms, [&](const field_spec* term) {
    return has(traffic.changed, term->name) && !has(varied, term);
  });
  const double first_updates = rates.updates_per_second > rates.creates_per_second
                                   ? rates.creates_per_second / rates.updates_per_second
                                   : 1;
  const double updates = moves_items ? traffic.updates * first_updates / 2 : traffic.updates;
  return std::max(even, (traffic.creates + updates) / values_in_use(entity, varied));
}

double census::collection_size(const entity_model& entity, const term_list& terms) const {
  const auto is_given = [&terms](const field_spec* field) { return has(terms, field); };
  if (std::ranges::all_of(entity.key_fields, is_given)) return 1;
  const double groups = values_of(entity, terms);
  if (std::isinf(groups) || entity.spec.expected.items == 0) return unknown_count;
  return std::max(1.0, std::round(entity.spec.expected.items / groups));
}

double census::likely_items(const access_pattern& pattern, const entity_model& entity) const {
  const term_list terms = all_terms(pattern, entity);
  const double size = collection_size(entity, terms);
  if (std::isinf(size)) {
    if (pattern.limit > 0) return static_cast<double>(pattern.limit);
    return values_of(entity, terms) <= assumed_page ? assumed_page : assumed_collection;
  }
  const double matches = std::max(1.0, size * share_passing(entity, where_for(pattern, entity)));
  return pattern.counts || pattern.limit > 0 ? matches : std::min(matches, assumed_page);
}

std::vector<double> census::items_returned(const access_pattern& pattern) const {
  std::vector<double> counts;
  std::vector<std::size_t> many;
  double likely = 0;
  for (const entity_model* entity : pattern.entities) {
    counts.push_back(1);
    if (names_one_item(pattern, *entity)) continue;
    many.push_back(counts.size() - 1);
    counts.back() = likely_items(pattern, *entity);
    likely += counts.back();
  }
  const auto singles = static_cast<double>(counts.size() - many.size());
  double wanted = pattern.items > 0 ? std::max(pattern.items - singles, 1.0) : likely;
  if (pattern.limit > 0) wanted = std::min(wanted, static_cast<double>(pattern.limit));
  for (const std::size_t position : many) counts[position] *= wanted / likely;
  return counts;
}

double census::items_read(const access_pattern& pattern, const entity_model& entity,
                          const term_list& keyed, const condition& filter, double returned) const {
  if (keyed.size() == pattern.by.size() && filter.empty()) return returned;
  const auto is_given = [&keyed](const field_spec* field) { return has(keyed, field); };
  if (std::ranges::all_of(entity.key_fields, is_given)) return 1;
  term_list tested = all_terms(pattern, entity);
  std::erase_if(tested, is_given);
  const double share = share_passing(entity, filter) / values_of(entity, tested);
  const double size = collection_size(entity, keyed);
  // A collection of unknown size is taken to be no more than ten times what is wanted of it.
  const double most = std::isinf(size) ? assumed_collection * returned : size;
  return std::max(returned, share > 0 ? std::min(returned / share, most) : most);
}

bool census::is_filter_bounded(const access_pattern& pattern, const entity_model& entity,
                               const term_list& keyed, double item_bytes) const {
  const double size = collection_size(entity, keyed);
  if (!std::isinf(size)) return size * item_bytes <= page_bytes;
  return pattern.may_filter && std::isinf(values_of(entity, keyed));
}

}  // namespace monotable::toolkit::design
