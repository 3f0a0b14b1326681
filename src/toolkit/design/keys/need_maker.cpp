#include "toolkit/design/keys/need_maker.hpp"

#include <algorithm>
#include <bit>
#include <ranges>

#include "request/pattern_commands.hpp"
#include "schema/field_expressions.hpp"
#include "toolkit/design/analysis/sample_items.hpp"
#include "toolkit/support/text/expression_language.hpp"

namespace monotable::toolkit::design {
namespace {

constexpr double small_entity_bytes = 10'000'000;
/// A filter is tried in place of this many of a pattern's terms at most.
constexpr int most_filtered_terms = 2;

std::vector<std::size_t> all_positions(const access_pattern& pattern) {
  return std::views::iota(std::size_t{0}, pattern.by.size()) | std::ranges::to<std::vector>();
}

/// The positions in `by` of the terms that are in the entity's primary key.
std::vector<std::size_t> identity_positions(const access_pattern& pattern,
                                            const entity_model& entity) {
  std::vector<std::size_t> positions = all_positions(pattern);
  std::erase_if(positions, [&](std::size_t position) {
    return !entity.field(field_in(pattern, entity.spec, pattern.by[position])).in_primary_key;
  });
  return positions;
}

/// The attributes that hold what a call returns or tests.
name_list attributes_needed(const access_pattern& pattern, const entity_model& entity,
                            const field_sequence& tested) {
  name_list attributes;
  for (const field_model& field : entity.fields) {
    const bool is_returned = !pattern.counts && (pattern.select.empty() ||
                                                 std::ranges::contains(pattern.select, field.name));
    const bool is_needed = is_returned || has(tested, &field) || &field == entity.expiry;
    if (field.known_from_key || !is_needed) continue;
    for (const path& location : field.locations)
      add_once(attributes, std::string_view(location.root()));
  }
  return attributes;
}

}  // namespace

bool stays_small(const entity_model& entity) {
  const workload& expected = entity.spec.expected;
  return expected.items > 0 && expected.creates_per_second <= expected.deletes_per_second &&
         expected.items * typical_bytes(entity) <= small_entity_bytes;
}

bool are_too_few_for_table(const census& counts, const entity_model& entity,
                           const field_sequence& fields) {
  const auto has_few_values = [&](const field_model* field) {
    return field->kind == field_kind::boolean || !field->type->allowed_strings().empty() ||
           counts.values_of(entity, {field}) <= 1;
  };
  const auto is_given = [&fields](const field_model* field) { return has(fields, field); };
  return std::ranges::all_of(fields, has_few_values) &&
         !std::ranges::all_of(entity.key_fields, is_given) && !stays_small(entity);
}

const field_model* need_maker::model_of(const access_pattern& pattern, const entity_model& entity,
                                        std::string_view text) {
  const pattern_term term = term_in(pattern, entity.spec, text);
  const field_model& field = entity.field(term.field);
  const bool maps_case =
      field.case_in_key != letter_case::kept || is_case_format(field.stored_format);
  if (term.member.empty() && (!term.is_any_case || maps_case)) return &field;

  const std::string name = concat(term.field, term.member.empty() ? "" : ".", term.member,
                                  term.is_any_case ? any_case_suffix : "");
  const auto [entry, is_new] = terms_.try_emplace({&entity, name});
  field_model& model = entry->second;
  if (is_new) {
    static_cast<field_spec&>(model) = term_field(pattern, entity, text);
    model.name = entry->first.second;
    model.position = field.position;
    model.optional = model.optional || !term.member.empty();
  }
  return &model;
}

key_need need_maker::need_taking(const access_pattern& pattern,
                                 const std::vector<std::size_t>& positions, bool is_sparse) {
  key_need need{&pattern};
  key_need ranged{&pattern};
  const std::vector<double> returned = counts_.items_returned(pattern);
  for (const entity_model* entity : pattern.entities) {
    key_need::member own{entity, {}};
    const condition where = where_for(pattern, *entity);
    const condition filter = is_sparse ? condition() : where;
    field_sequence tested = fields_in(*entity, resolve_condition(*entity, filter));
    for (std::size_t position = 0; position < pattern.by.size(); ++position) {
      const field_model* term = model_of(pattern, *entity, pattern.by[position]);
      if (has(positions, position)) {
        own.by.push_back(term);
      } else {
        tested.push_back(&entity->fields[term->position]);
      }
    }
    if (is_sparse && !where.empty()) {
      own.when = print_condition(where);
      own.tested = fields_in(*entity, resolve_condition(*entity, where));
      own.share = share_passing(*entity, where);
    }
    own.items_read = counts_.items_read(pattern, *entity, terms_at(pattern, *entity, positions),
                                        filter, returned[need.members.size()]);
    own.attributes = attributes_needed(pattern, *entity, tested);
    if (!pattern.range.empty() && !is_head(pattern, entity->spec)) {
      own.range = model_of(pattern, *entity, pattern.range);
      ranged.members.push_back(own);
    }
    need.members.push_back(std::move(own));
  }
  if (ranged.members.empty() || ranged.members.size() == need.members.size()) return need;
  for (key_need::member& member : need.members) member.range = nullptr;
  need.ranged = std::make_shared<key_need>(std::move(ranged));
  return need;
}

bool need_maker::may_take_only(const access_pattern& pattern,
                               const std::vector<std::size_t>& positions) const {
  const bool takes_all = positions.size() == pattern.by.size();
  return std::ranges::all_of(pattern.entities, [&](const entity_model* entity) {
    for (std::size_t position = 0; position < pattern.by.size(); ++position) {
      const pattern_term term = term_in(pattern, entity->spec, pattern.by[position]);
      if ((term.is_any_case || term.field == entity->home().tenant_field()) &&
          !has(positions, position))
        return false;
    }
    if (takes_all && where_for(pattern, *entity).empty()) return true;
    return !is_head(pattern, entity->spec) &&
           counts_.is_filter_bounded(pattern, *entity, terms_at(pattern, *entity, positions),
                                     typical_bytes(*entity));
  });
}

key_need need_maker::plain_need(const access_pattern& pattern) {
  return need_taking(pattern, all_positions(pattern), false);
}

std::vector<key_need> need_maker::needs_of(const access_pattern& pattern) {
  const std::vector<std::size_t> all = all_positions(pattern);
  std::vector<key_need> needs;
  const auto tests_encrypted_field = [&pattern](const entity_model* entity) {
    const condition where = resolve_condition(*entity, where_for(pattern, *entity));
    return std::ranges::any_of(fields_in(*entity, where), &field_model::is_encrypted);
  };
  if (pattern.has_where && std::ranges::none_of(pattern.entities, tests_encrypted_field))
    needs.push_back(need_taking(pattern, all, true));
  const unsigned sets = pattern.may_filter ? 1U << all.size() : 1;
  for (unsigned left_out = 0; left_out < sets; ++left_out) {
    std::vector<std::size_t> taken = all;
    std::erase_if(taken, [left_out](std::size_t one) { return (left_out >> one & 1U) != 0; });
    if (std::popcount(left_out) <= most_filtered_terms && may_take_only(pattern, taken))
      needs.push_back(need_taking(pattern, taken, false));
  }
  if (pattern.entities.size() > 1) return needs;

  const entity_model& entity = *pattern.entities.front();
  const std::vector<std::size_t> of_identity = identity_positions(pattern, entity);
  if (gives_identity(pattern, entity.spec) && pattern.range.empty()) {
    // The table's key then reads one item, which the other terms can test.
    key_need one = need_taking(pattern, of_identity, false);
    one.is_for_table = true;
    if (of_identity != all && may_take_only(pattern, of_identity)) needs.push_back(std::move(one));
  } else if (pattern.consistent && may_take_only(pattern, all)) {
    key_need& local = needs.emplace_back(plain_need(pattern));
    local.is_local = true;
    local.members.front().range = nullptr;
    std::erase_if(local.members.front().by,
                  [](const field_model* field) { return !field->in_primary_key; });
  }
  return needs;
}

}  // namespace monotable::toolkit::design
