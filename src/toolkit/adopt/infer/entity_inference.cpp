#include "toolkit/adopt/infer/entity_inference.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "monotable/detail/schema/stored_format.hpp"
#include "toolkit/adopt/infer/field_types.hpp"
#include "toolkit/adopt/infer/grouping.hpp"
#include "toolkit/adopt/infer/key_text.hpp"
#include "toolkit/adopt/infer/tally.hpp"
#include "toolkit/support/text/expression_language.hpp"
#include "value/attempt.hpp"

namespace monotable::toolkit::adopt {
namespace {

/// Leaves room for the key-only fields.
constexpr std::size_t max_inferred_fields = max_fields - 100;
/// A rule that fewer items than this support could be chance.
constexpr std::size_t least_evidence = 5;

/// What an expiry attribute of this type holds, if that is not epoch seconds.
std::string_view ignored_expiry_word(value_type type) {
  if (type == value_type::number) return "milliseconds";
  return type == value_type::string ? "text" : "values that are no times";
}

bool has_whole_key(const sampled_item& one, const key_schema& key) {
  return std::ranges::all_of(key.attributes, [&one](const key_attribute& attribute) {
    return one.stored.contains(attribute.name);
  });
}

/// Finds a test of the column that passes every row `inside` and no row `outside`. The result is
/// empty if there is none.
condition separating_test(const field_column& column, const std::vector<std::size_t>& inside,
                          const std::vector<std::size_t>& outside) {
  if (column.values.empty() || column.is_key_only()) return {};
  const auto marks_out = [&column](const value& content, const std::vector<std::size_t>& rows,
                                   const std::vector<std::size_t>& others) {
    const auto has_it = [&](std::size_t row) { return column.values[row] == content; };
    return std::ranges::all_of(rows, has_it) && std::ranges::none_of(others, has_it);
  };
  const path field(column.field.name);
  const value& within = column.values[inside.front()];
  const value& without = column.values[outside.front()];
  if (marks_out(within, inside, outside))
    return within.is_null() ? not_exists(field) : field == within;
  if (marks_out(without, outside, inside))
    return without.is_null() ? exists(field) : field != without;
  return {};
}

}  // namespace

entity_inference::entity_inference(schema_draft& draft, const table& home,
                                   const marker_layout& marker, const key_habits& habits,
                                   std::string entity_name, item_group group)
    : name(std::move(entity_name)),
      items(std::move(group)),
      draft_(draft),
      home_(home),
      marker_(marker),
      habits_(habits) {
  const std::vector<key_attribute> built = built_attributes();
  tally<std::string_view> present;
  for (const sampled_item* one : items) {
    for (const auto& attribute : one->stored) present.add(attribute.first);
  }
  std::vector<std::pair<std::string_view, std::size_t>> attributes(present.counts().begin(),
                                                                   present.counts().end());
  std::ranges::stable_sort(attributes, std::greater(),
                           [](const auto& attribute) { return attribute.second; });
  for (const auto& attribute : attributes) {
    const bool is_built =
        std::ranges::find(built, attribute.first, &key_attribute::name) != built.end();
    if (!is_built && !attribute.first.empty() && attribute.first != marker.attribute &&
        attribute.first != marker.constant && columns_.size() < max_inferred_fields)
      add_column(attribute.first);
  }
  for (const key_attribute& attribute : built) add_template(attribute);
  // An entity needs a field, so one that has only fixed keys holds the last of them.
  if (columns_.empty() && !templates_.empty()) {
    add_column(templates_.back().attribute);
    templates_.pop_back();
  }
}

std::vector<const value*> entity_inference::values_of(std::string_view attribute) const {
  std::vector<const value*> values;
  values.reserve(items.size());
  for (const sampled_item* one : items) values.push_back(find(one->stored, attribute));
  return values;
}

/// The key attributes that come from templates, and are not fields in their own right.
std::vector<key_attribute> entity_inference::built_attributes() const {
  std::vector<key_attribute> built;
  const auto consider = [&](const key_schema& key) {
    if (std::ranges::none_of(items,
                             [&key](const sampled_item* one) { return has_whole_key(*one, key); }))
      return;
    for (const key_attribute& attribute : key.attributes) {
      std::vector<const value*> values = values_of(attribute.name);
      std::erase(values, nullptr);
      const auto fits = [&](const value* one) {
        return one->type() == wire_type_of(attribute.type);
      };
      const auto is_composite = [](const value* one) {
        return one->type() == value_type::string && looks_composite(one->as_string());
      };
      if (attribute.name != marker_.attribute && std::ranges::all_of(values, fits) &&
          (is_key_like(attribute.name) || std::ranges::all_of(values, is_composite)) &&
          std::ranges::find(built, attribute.name, &key_attribute::name) == built.end())
        built.push_back(attribute);
    }
  };
  consider(home_.key());
  for (const secondary_index& index : home_.indexes()) consider(index.key());
  return built;
}

/// Whether some item has the attribute, and so a key-only value, without the rest of any key.
bool entity_inference::stands_alone(const found_template& pattern) const {
  const auto is_alone_in = [&](const sampled_item* one) {
    return one->stored.contains(pattern.attribute) &&
           std::ranges::none_of(home_.indexes(), [&](const secondary_index& index) {
             return index.key().has(pattern.attribute) && has_whole_key(*one, index.key());
           });
  };
  return !home_.key().has(pattern.attribute) &&
         std::ranges::any_of(pattern.parts, &field_column::is_key_only,
                             &found_template::part::column) &&
         std::ranges::any_of(items, is_alone_in);
}

field_spec entity_inference::expiry_field(std::string_view attribute,
                                          const std::vector<const value*>& values) {
  field_spec field = draft_.make_field(attribute, schema_draft::basic("timestamp"));
  field.stored_format = format::epoch_seconds;
  field.role = field_role::expiry;
  name_list ignored;
  for (const value* stored : values) {
    if (stored == nullptr || from_stored(field, value_reader(*stored)).is_null())
      draft_.set_optional(field, true);
    if (stored == nullptr || stored->is_null() || is_in_epoch_seconds(value_reader(*stored)))
      continue;
    add_once(ignored, ignored_expiry_word(stored->type()));
  }
  if (!ignored.empty()) {
    draft_.note(fmt::format(
        "{}.{} is the table's time to live, but holds {} in place of epoch seconds. DynamoDB "
        "ignores such values, so those items never expire. monotable reads them, but a time that "
        "it writes there is in seconds, and does expire.",
        name, attribute, join(ignored, " and ")));
  }
  return field;
}

void entity_inference::add_column(std::string_view attribute) {
  const std::vector<const value*> values = values_of(attribute);
  field_spec field = attribute == home_.expiry_attribute()
                         ? expiry_field(attribute, values)
                         : infer_field(draft_, attribute, concat(name, ".", attribute), values);
  field.name = draft_.keep(unused_name(field.name, [this](std::string_view taken) {
    return std::ranges::any_of(
        columns_, [taken](const field_column& other) { return other.field.name == taken; });
  }));
  field_column& column = columns_.emplace_back(field_column{field});
  if (!is_scalar(field.kind)) return;
  column.values.reserve(values.size());
  for (const value* stored : values) {
    const auto read = [&] { return from_stored(field, value_reader(*stored)); };
    column.values.push_back(stored == nullptr ? value() : attempt(read).value_or(value()));
  }
}

void entity_inference::add_template(const key_attribute& attribute) {
  const std::vector<const value*> keys = values_of(attribute.name);
  if (attribute.type != key_type::string) {
    const auto copy = infer_native_template(attribute.name, keys, columns_, habits_.allowed);
    if (copy) {
      templates_.push_back(*copy);
    } else {
      add_column(attribute.name);
    }
    return;
  }
  const std::string_view partition = home_.key().attributes[0].name;
  std::set<std::string> partitions;
  for (std::size_t row = 0; row < items.size() && partitions.size() < 3; ++row) {
    if (keys[row] != nullptr) partitions.insert(to_string(*find(items[row]->stored, partition)));
  }
  // A key that is the same for many items is no id, but a partition key may be one that they share.
  const bool is_well_seen =
      partitions.size() >= 3 || (attribute.name != partition && partitions.size() >= 2);
  if (marker_.writes_bare_keys && add_optional_template(attribute.name, keys, is_well_seen)) return;
  templates_.push_back(infer_text_template(attribute.name, keys, columns_, habits_, is_well_seen));
}

bool entity_inference::add_optional_template(std::string_view attribute,
                                             std::vector<const value*> keys, bool is_well_seen) {
  std::set<std::string_view> texts;
  for (const value* key : keys) {
    if (key != nullptr) texts.insert(key->as_string());
  }
  // A bare key is the start of all the others, and so sorts first.
  const std::string_view lead = *texts.begin();
  if (home_.key().has(attribute) || texts.size() < 2 || !texts.rbegin()->starts_with(lead))
    return false;
  std::vector<std::size_t> bare_rows;
  for (std::size_t row = 0; row < keys.size(); ++row) {
    if (keys[row] == nullptr || keys[row]->as_string() != lead) continue;
    bare_rows.push_back(row);
    keys[row] = nullptr;
  }
  const std::size_t known_columns = columns_.size();
  found_template found = infer_text_template(attribute, keys, columns_, habits_, is_well_seen);
  const auto is_absent_where_bare = [&bare_rows](const found_template::part& part) {
    return !part.column->is_key_only() && std::ranges::all_of(bare_rows, [&](std::size_t row) {
      return part.column->values[row].is_null();
    });
  };
  if (found.lead != lead || !std::ranges::all_of(found.parts, is_absent_where_bare)) {
    columns_.resize(known_columns);
    return false;
  }
  for (found_template::part& part : found.parts) part.formats += ":optional";
  templates_.push_back(std::move(found));
  return true;
}

void entity_inference::note_doubtful_constant(const found_template& pattern) {
  const auto seen = static_cast<std::size_t>(
      std::ranges::count_if(values_of(pattern.attribute), std::identity()));
  if (!pattern.parts.empty() || home_.key().has(pattern.attribute) || seen >= least_evidence)
    return;
  notes.push_back(
      fmt::format("The {} of {} is taken to be always \"{}\", which rests on {}. If it is a "
                  "value, make it a field.",
                  pattern.attribute, name, pattern.lead, count_of(seen, "item")));
}

void entity_inference::share_labels(std::map<std::string_view, std::string>& field_names) const {
  for (const found_template& pattern : templates_) {
    for (const auto& part : pattern.parts) {
      const std::string field = loose_name(part.column->field.name);
      const bool names_it = field.ends_with("id") || field.starts_with(loose_name(part.label));
      if (!part.column->is_key_only() && !part.label.empty() && names_it && field != "id")
        field_names.emplace(part.label, part.column->field.name);
    }
  }
}

void entity_inference::add_field(entity_draft& entity, const field_column& column) {
  field_spec& field = entity.fields.emplace_back(column.field);
  if (field.kind != field_kind::timestamp) return;
  if (field.stored_name == marker_.created) draft_.set_role(entity, field, field_role::created);
  if (field.stored_name == marker_.updated) draft_.set_role(entity, field, field_role::updated);
}

entity_draft entity_inference::finish(function_ref<std::string(std::string_view)> name_for) {
  entity_draft entity{draft_.keep(name), draft_.keep(name)};
  notes.clear();
  for (field_column& column : columns_) {
    if (!column.is_key_only() || !column.field.name.empty()) continue;
    const std::string wanted =
        column.field.kind == field_kind::timestamp ? "time" : name_for(column.label);
    column.field.name = draft_.keep(unused_name(wanted, [this](std::string_view taken) {
      return std::ranges::any_of(columns_, [taken](const field_column& other) {
        return loose_name(other.field.name) == loose_name(taken);
      });
    }));
    column.field.stored_name = column.field.name;
    draft_.set_optional(column.field, std::ranges::any_of(column.values, &value::is_null));
  }
  // The fields of the table's key come first.
  std::vector<const field_column*> ordered;
  for (const found_template& pattern : templates_) {
    draft_.fill(entity, pattern.attribute, pattern.text(),
                stands_alone(pattern) ? fill_spec::purpose::attribute : fill_spec::purpose::key);
    entity.inferred.push_back(pattern.attribute);
    note_doubtful_constant(pattern);
    for (const auto& part : pattern.parts) {
      if (home_.key().has(pattern.attribute)) add_once(ordered, part.column);
      if (part.rival == nullptr) continue;
      notes.push_back(fmt::format(
          "The {} of {} is taken to hold {}, but {} fits the items just as well. Check which it is "
          "before you write.",
          pattern.attribute, name, part.column->field.name, part.rival->field.name));
    }
  }
  for (const field_column& column : columns_) add_once(ordered, &column);
  for (const field_column* column : ordered) add_field(entity, *column);
  if (const std::string_view constant = text_in(*items.front(), marker_.constant);
      !constant.empty())
    entity.constants.push_back({marker_.constant, literal(draft_.keep(constant).c_str())});
  for (const secondary_index& index : home_.indexes()) add_condition(entity, index);
  return entity;
}

/// Explains, where a field does, why some items that could be in an index are not.
void entity_inference::add_condition(entity_draft& entity, const secondary_index& index) {
  const entity_spec spec = entity.spec(home_);
  if (!fills_key(spec, index.key())) return;
  std::vector<const field_column*> parts;
  for (const key_attribute& attribute : index.key().attributes) {
    const attribute_source source = source_of(spec, attribute.name);
    for (const key_part& part : source.pattern.parts)
      parts.push_back(&*std::ranges::find(
          columns_, part.field, [](const field_column& column) { return column.field.name; }));
  }
  std::vector<std::size_t> inside;
  std::vector<std::size_t> outside;
  std::size_t unknown = 0;
  for (std::size_t row = 0; row < items.size(); ++row) {
    const auto lacks = [&](bool key_only) {
      return std::ranges::any_of(parts, [&](const field_column* part) {
        return part->is_key_only() == key_only &&
               (part->values.empty() || part->values[row].is_null());
      });
    };
    // An absent stored field explains by itself why the item is not in the index.
    if (lacks(false)) continue;
    if (lacks(true)) {
      ++unknown;
    } else if (has_whole_key(*items[row], index.key())) {
      inside.push_back(row);
    } else {
      outside.push_back(row);
    }
  }
  if (unknown > 0) {
    notes.push_back(
        fmt::format("{} of the {} items of {} lack the keys of the index {}, so the fields that "
                    "only those keys hold are optional.",
                    unknown, items.size(), name, index.name()));
  }
  if (std::min(inside.size(), outside.size()) < least_evidence) return;
  for (const field_column& column : columns_) {
    const condition test = separating_test(column, inside, outside);
    if (test.empty()) continue;
    entity.sparse.push_back({.index = index.name(), .test = {.held = &draft_.storage.keep(test)}});
    notes.push_back(fmt::format(
        "The {} items in the index {} are just those with {}, which is taken to be its condition.",
        name, index.name(), print_condition(test)));
    return;
  }
}

}  // namespace monotable::toolkit::adopt
