#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "request/pattern_commands.hpp"
#include "schema/key_part_text.hpp"
#include "toolkit/design/analysis/key_overlap.hpp"
#include "toolkit/design/analysis/sample_items.hpp"
#include "toolkit/design/report/views.hpp"
#include "toolkit/schema/file/vocabulary.hpp"

namespace monotable::toolkit::design {
namespace {

constexpr std::string_view between_attributes = " | ";

struct template_start {
  std::string text;
  /// The first part that is not given, or null.
  const attribute_model::part* next = nullptr;
};

/// The template up to its first part that is not `given`.
template_start start_of(const attribute_model& attribute,
                        function_ref<bool(const attribute_model::part&)> given) {
  template_start start{std::string(attribute.lead)};
  for (const attribute_model::part& part : attribute.parts) {
    if (part.shards == 0 && !given(part)) return {start.text, &part};
    const std::string name =
        concat(part.field, part.member.empty() ? "" : ".", part.member,
               is_time_bucket(part.time) ? concat(":", traits_of(part.time).name) : "");
    start.text +=
        part.shards > 0 ? fmt::format("{{0…{}}}", part.shards - 1) : concat("{", name, "}");
    start.text += part.followed_by;
  }
  return start;
}

std::string templates_of(attribute_span attributes) {
  std::vector<std::string> texts;
  const auto all = [](const attribute_model::part& /*part*/) { return true; };
  for (const attribute_model* attribute : attributes)
    texts.push_back(start_of(*attribute, all).text);
  return join(texts, between_attributes);
}

/// The key condition, a line for each attribute that it tests.
text_table::cell key_condition_text(const access_pattern& pattern, const pattern_route& route) {
  text_table::cell lines;
  const key_model& key = pattern.entities.front()->key(route.index);
  for (std::size_t i = 0; i < key.attributes.size(); ++i) {
    std::vector<template_start> starts;
    for (const entity_model* entity : pattern.entities) {
      const auto given = [&](const attribute_model::part& part) {
        return is_given(route, *entity, part);
      };
      starts.push_back(start_of(*entity->key(route.index).attributes[i], given));
    }
    const auto ends = std::ranges::minmax_element(starts, {}, &template_start::text);
    const template_start& least = *ends.min;
    const template_start& most = *ends.max;
    const std::string& name = key.attributes[i]->name;
    const bool differ = i >= key.partition_size && least.text != most.text;
    if (pattern.is_prefix && least.next != nullptr && !differ) {
      lines.push_back(concat(name, " begins with ", least.text, "{prefix}"));
    } else if (!pattern.range.empty() && least.next != nullptr && most.next != nullptr) {
      lines.push_back(concat(name, " between ", least.text, "{from} and ", most.text, "{to}"));
    } else if (differ) {
      lines.push_back(concat(name, " between ", least.text, " and ", most.text,
                             most.next != nullptr ? "…" : ""));
    } else if (least.next == nullptr) {
      lines.push_back(concat(name, " = ", starts.front().text));
    } else if (!least.text.empty()) {
      lines.push_back(concat(name, " begins with ", least.text));
    }
    if (differ || least.next != nullptr) break;
  }
  return lines;
}

std::string values_of(attribute_span attributes, const item& stored) {
  std::vector<std::string> texts;
  for (const attribute_model* attribute : attributes) {
    const value* content = find(stored, attribute->name);
    if (content == nullptr) return {};
    texts.push_back(plain_text(*content));
  }
  return join(texts, between_attributes);
}

name_list fields_shown(const entity_model& entity, const secondary_index* index,
                       attribute_span key) {
  name_list shown;
  for (const field_model& field : entity.fields) {
    const bool is_in_key = std::ranges::any_of(key, [&field](const attribute_model* attribute) {
      return std::ranges::count(attribute->parts, field.name, &key_part::field) > 0;
    });
    if (is_in_key || !field.has_attribute() ||
        (index != nullptr && !index->projects(field.locations.front().root())))
      continue;
    shown.push_back(field.name);
  }
  return shown;
}

place_view describe_place(const table& home, const secondary_index* index) {
  const key_schema& key = index != nullptr ? index->key() : home.key();
  const name_list names = names_in(key.attributes, &key_attribute::name);
  place_view view{std::string(home.name()), "table",
                  join(std::span(names).first(key.partition_size), between_attributes),
                  join(std::span(names).subspan(key.partition_size), between_attributes)};
  if (index == nullptr) return view;
  view.name = index->name();
  view.kind = concat(index->is_local() ? "local" : "global", " index, projects ");
  if (index->projected() == projection::all) {
    view.kind += "all";
  } else {
    name_list held{"keys"};
    held.insert(held.end(), index->included().begin(), index->included().end());
    view.kind += in_prose(held);
  }
  return view;
}

bool has_shards(const attribute_model* attribute) {
  return std::ranges::any_of(attribute->parts,
                             [](const key_part& part) { return part.shards > 0; });
}

void add_samples(sample_collection& collection, const entity_model& entity,
                 const secondary_index* index, const std::vector<item>& samples) {
  const key_model& key = entity.key(index != nullptr ? index->name() : "");
  const attribute_span partition = partition_side(key);
  const attribute_span sort = sort_side(key);
  const bool is_sharded = std::ranges::any_of(partition, has_shards);
  const std::size_t first = collection.rows.size();
  for (const item& stored : samples) {
    sample_collection::row row{&entity, values_of(partition, stored), values_of(sort, stored),
                               templates_of(sort), fields_shown(entity, index, key.attributes)};
    // A sample that a sparse index leaves out is drawn as its templates.
    if (row.sort.empty()) row.sort = row.sort_template;
    if (collection.rows.size() == first ||
        (row.sort != collection.rows[first].sort &&
         (is_sharded || row.partition == collection.rows[first].partition)))
      collection.rows.push_back(std::move(row));
  }
  if (collection.partition_template.empty())
    collection.partition_template = templates_of(partition);
}

}  // namespace

text_table pattern_chart(const design_review& review) {
  using enum column_style;
  text_table chart{"Access patterns",
                   {{"Pattern", code},
                    {"Returns", entities},
                    {"Request"},
                    {"On", place},
                    {"Key condition", code}}};
  for (const access_pattern& pattern : review.loaded().patterns) {
    const name_list names = entity_names(pattern.entities);
    auto& row = chart.rows.emplace_back();
    row = {{std::string(pattern.name)}, {names.begin(), names.end()}};
    const auto use = std::ranges::find(review.usage.patterns, &pattern, &pattern_usage::pattern);
    if (use == review.usage.patterns.end()) {
      row.insert(row.end(), {{"No key serves it"}, {}, {}});
      continue;
    }
    if (!use->route.index.empty()) chart.index_rows.insert(chart.rows.size() - 1);
    std::string request = use->route.is_get ? "GetItem" : "Query";
    if (use->shards_read > 1) request += fmt::format(" × {}", use->shards_read);
    if (use->route.walks()) request += concat(" for each ", traits_of(use->route.bucket).name);
    const auto is_filtered = [&](const entity_model* entity) {
      return !filter_for(pattern, *entity, use->route.index).empty();
    };
    if (use->route.order.size() < pattern.by.size() ||
        std::ranges::any_of(pattern.entities, is_filtered))
      request += ", filtered";
    if (use->fetch_units > 0) request += ", then fetch";
    row.insert(row.end(), {{request},
                           {std::string(use->route.index.empty() ? "table" : use->route.index)},
                           key_condition_text(pattern, use->route)});
  }
  return chart;
}

std::vector<place_view> place_views(const schema_file& schema) {
  std::map<const entity_model*, std::vector<item>> samples;
  for (const entity_model* entity : schema.entities) {
    for (const std::size_t number : {0U, 1U})
      samples[entity].push_back(
          sample_item(*entity, sample_fields(*entity, number, sample_style::readable)));
  }
  std::vector<const secondary_index*> places{nullptr};
  for (const secondary_index& index : schema.home->indexes()) places.push_back(&index);

  std::vector<place_view> views;
  for (const secondary_index* index : places) {
    place_view& view = views.emplace_back(describe_place(*schema.home, index));
    const std::string_view name = index != nullptr ? index->name() : "";
    std::map<std::string, std::size_t> positions;
    for (const entity_model* entity : schema.entities) {
      if (!is_held_in(*entity, name)) continue;
      const auto [at, is_new] =
          positions.try_emplace(partition_shape(*entity, name), positions.size());
      if (is_new) view.collections.emplace_back();
      add_samples(view.collections[at->second], *entity, index, samples[entity]);
    }
    for (sample_collection& collection : view.collections)
      std::ranges::stable_sort(collection.rows, {}, &sample_collection::row::sort);
  }
  return views;
}

std::string type_word(const field_spec& field) {
  const type_spec& type = *field.type;
  if (type.kind == field_kind::structure) return std::string(type.name);
  if (type.element != nullptr) {
    const std::string_view word = type.kind == field_kind::list ? "list" : "map";
    return std::string(type.kind == field_kind::set ? "set" : word);
  }
  return std::string(type.allowed_strings().empty() ? basic_type_of(type).word : "enum");
}

}  // namespace monotable::toolkit::design
