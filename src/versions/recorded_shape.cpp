#include "versions/recorded_shape.hpp"

#include <array>
#include <limits>

#include "monotable/detail/schema/format_traits.hpp"
#include "monotable/detail/schema/tenant_rules.hpp"
#include "monotable/detail/value/value_helpers.hpp"
#include "value/identity_text.hpp"
#include "versions/shape_words.hpp"
#include "versions/stored_words.hpp"

namespace monotable::detail {
namespace {

format format_from(std::string_view word) {
  for (std::uint8_t number = 0; !traits_of(format{number}).name.empty(); ++number) {
    if (format_word(format{number}) == word) return format{number};
  }
  fail_damaged_record(word);
}

std::vector<key_attribute> key_attributes_from(const value& key, std::string_view side) {
  std::vector<key_attribute> attributes;
  for (const value& one : elements_of(key, side))
    attributes.emplace_back(text_of(one, "name"), meaning_in(key_type_words, text_of(one, "type")));
  return attributes;
}

table table_from(const value& described, std::string_view name) {
  const auto partition = key_attributes_from(member_of(described, "key"), "partition");
  const auto sort = key_attributes_from(member_of(described, "key"), "sort");
  if (partition.empty()) fail_damaged_record("partition");
  table home = sort.empty() ? table(name, partition[0]) : table(name, partition[0], sort[0]);
  home = home.type_marker(text_of(described, "marker"));
  if (const std::string_view tenant = text_of(described, "tenant"); !tenant.empty())
    home = home.tenant(tenant);
  for (const value& prefix : elements_of(described, "reserved"))
    home = home.reserve(prefix.as_string());
  for (const value& index : elements_of(described, "indexes")) {
    const auto first = key_attributes_from(member_of(index, "key"), "partition");
    const auto second = key_attributes_from(member_of(index, "key"), "sort");
    const std::string_view index_name = text_of(index, "name");
    home = home.index(flag_of(index, "local")
                          ? local_index(index_name, second.at(0))
                          : secondary_index(index_name, key_schema(first, second), false));
  }
  return home;
}

}  // namespace

recorded_shape::recorded_shape(value description, std::string_view table_name)
    : description_(std::move(description)),
      table_name_(table_name),
      home_(table_from(member_of(description_, "table"), table_name_)) {
  const std::span<const value> structures = elements_of(description_, "structures");
  // Types point at the members, so every list has its final size before any is filled.
  for (const value& members : structures) structures_.emplace_back(members.as_list().size());
  for (std::size_t i = 0; i < structures.size(); ++i) {
    std::ranges::transform(structures[i].as_list(), structures_[i].begin(),
                           [this](const value& member) { return load_field(member); });
  }
  for (const value& field : elements_of(description_, "fields"))
    fields_.push_back(load_field(field));
  load_rules();
  load_links();
  model_.emplace(entity_spec{.home = &home_,
                             .name = text_of(description_, "name"),
                             .marker_attribute = text_of(description_, "marker"),
                             .marker_value = text_of(description_, "marked_as"),
                             .fields = fields_,
                             .fills = fills_,
                             .sparse = sparse_,
                             .uniques = uniques_,
                             .constants = constants_,
                             .shares_keys = flag_of(description_, "shares_keys"),
                             .inferred = inferred_,
                             .links = links_,
                             .inbound = inbound_,
                             .is_recorded = true});
}

const type_spec* recorded_shape::load_type(const value& described) {
  type_spec& type = types_.emplace_back();
  type.kind = meaning_in(kind_words, text_of(described, "kind"));
  type.optional = flag_of(described, "optional");
  type.is_variant = flag_of(described, "variant");
  type.single_precision = flag_of(described, "single_precision");
  type.time_precision = format_from(text_of(described, "precision"));
  std::vector<std::string_view>& choices = choices_.emplace_back();
  for (const value& choice : elements_of(described, "choices"))
    choices.emplace_back(choice.as_string());
  type.choices = choices;
  if (type.kind == field_kind::integer) {
    type.least = member_of(described, "least").as_number().to_int64().value_or(0);
    type.most = std::stoull(member_of(described, "most").as_number().to_string());
  }
  if (is_container(type.kind)) type.element = load_type(member_of(described, "element"));
  if (type.kind == field_kind::structure) {
    const std::size_t position = number_of(described, "structure");
    if (position >= structures_.size()) fail_damaged_record("structure");
    type.members = structures_[position];
  }
  return &type;
}

field_spec recorded_shape::load_field(const value& described) {
  field_spec field;
  field.name = text_of(described, "name");
  field.stored_name = text_of(described, "stored_as");
  if (field.stored_name.empty()) field.stored_name = field.name;
  field.type = load_type(member_of(described, "type"));
  field.kind = field.type->kind;
  field.optional = field.type->optional;
  field.stored_format = format_from(text_of(described, "format"));
  field.storage = meaning_in(storage_words, text_of(described, "storage"));
  field.role = meaning_in(role_words, text_of(described, "role"));
  field.packed_in = text_of(described, "packed_in");
  field.alias = text_of(described, "alias");
  if (const std::size_t cap = number_of(described, "gzip_cap"); cap > 0) field.gzip_cap = cap;
  if (const value* fallback = find(described.as_map(), "default"))
    field.default_value = literal(fallback);
  return field;
}

declared_condition recorded_shape::load_condition(const value& holder, std::string_view name) {
  const value* described = find(holder.as_map(), name);
  if (described == nullptr) return {};
  return {.held = &conditions_.emplace_back(condition_from(*described))};
}

void recorded_shape::load_links() {
  for (const value& one : elements_of(description_, "links")) {
    link_spec& link = links_.emplace_back();
    link.name = text_of(one, "name");
    link.to = text_of(one, "to");
    link.rule = meaning_in(deletion_words, text_of(one, "on_delete"));
    for (const value& field : elements_of(one, "by")) link.add_field(field.as_string());
    std::vector<tally_spec>& tallies = tallies_.emplace_back();
    for (const value& tally : elements_of(description_, "tallies")) {
      if (text_of(tally, "link") != link.name) continue;
      tallies.push_back(
          {text_of(tally, "attribute"), text_of(tally, "sum"), load_condition(tally, "where")});
    }
    link.tallies = tallies;
  }
  for (const value& one : elements_of(description_, "inbound")) {
    inbound_.push_back({text_of(one, "child"), text_of(one, "link"),
                        meaning_in(deletion_words, text_of(one, "on_delete"))});
  }
  for (const value& one : elements_of(description_, "kept")) {
    field_spec& field = fields_[field_position(fields_, text_of(one, "field"))];
    field.upkeep = meaning_in(upkeep_words, text_of(one, "as"));
    field.follows = text_of(one, "follows");
  }
  for (const value& name : elements_of(description_, "copied"))
    fields_[field_position(fields_, name.as_string())].is_copied = true;
}

void recorded_shape::load_rules() {
  for (const value& fill : elements_of(description_, "fills")) {
    const std::string_view delimiter = text_of(fill, "delimiter");
    fills_.push_back({text_of(fill, "attribute"), text_of(fill, "template"),
                      meaning_in(purpose_words, text_of(fill, "use")), number_of(fill, "piece"),
                      number_of(fill, "pieces"), delimiter.empty() ? '\0' : delimiter.front()});
  }
  for (const value& one : elements_of(description_, "sparse"))
    sparse_.push_back({text_of(one, "index"), load_condition(one, "when")});
  for (const value& one : elements_of(description_, "uniques")) {
    unique_spec& unique = uniques_.emplace_back();
    unique.field = text_of(one, "field");
    unique.ignore_case = flag_of(one, "ignore_case");
    unique.marked_as = text_of(one, "marked_as");
    unique.when = load_condition(one, "when");
    unique.name_space = text_of(one, "namespace");
    for (const value& scope : elements_of(one, "within")) unique.add_scope(scope.as_string());
    for (const value& part : elements_of(one, "claim")) unique.add_claim_template(part.as_string());
  }
  for (const value& one : elements_of(description_, "constants")) {
    // A constant in a key is read as text.
    const value& content = member_of(one, "value");
    const bool is_text = content.type() == value_type::string;
    constants_.push_back({text_of(one, "attribute"),
                          is_text ? literal(content.as_string().c_str()) : literal(&content)});
  }
  for (const value& name : elements_of(description_, "inferred"))
    inferred_.emplace_back(name.as_string());
}

}  // namespace monotable::detail
