#include "versions/recorded_shape.hpp"

#include <array>
#include <limits>

#include "monotable/detail/schema/format_traits.hpp"
#include "monotable/detail/schema/tenant_rules.hpp"
#include "monotable/detail/value/value_helpers.hpp"
#include "value/identity_text.hpp"
#include "versions/stored_words.hpp"

namespace monotable::detail {
namespace {

constexpr auto kind_words = std::to_array<stored_word<field_kind>>({
    {field_kind::string, "string"},
    {field_kind::integer, "integer"},
    {field_kind::floating, "floating"},
    {field_kind::decimal, "decimal"},
    {field_kind::timestamp, "timestamp"},
    {field_kind::boolean, "boolean"},
    {field_kind::binary, "binary"},
    {field_kind::null, "null"},
    {field_kind::list, "list"},
    {field_kind::set, "set"},
    {field_kind::map, "map"},
    {field_kind::structure, "structure"},
    {field_kind::any, "any"},
    {field_kind::unsupported, "unsupported"},
});

constexpr auto storage_words = std::to_array<stored_word<field_storage>>({
    {field_storage::attribute, ""},
    {field_storage::packed, "packed"},
    {field_storage::key_only, "key_only"},
});

constexpr auto role_words = std::to_array<stored_word<field_role>>({
    {field_role::none, ""},
    {field_role::created, "created"},
    {field_role::updated, "updated"},
    {field_role::revision, "revision"},
    {field_role::expiry, "expiry"},
    {field_role::generated, "generated"},
});

constexpr auto upkeep_words = std::to_array<stored_word<field_upkeep>>({
    {field_upkeep::none, ""},
    {field_upkeep::count, "count"},
    {field_upkeep::sum, "sum"},
    {field_upkeep::sequence, "sequence"},
    {field_upkeep::copy, "copy"},
    {field_upkeep::counter, "counter"},
});

constexpr auto deletion_words = std::to_array<stored_word<on_delete>>({
    {on_delete::refuse, "refuse"},
    {on_delete::cascade, "cascade"},
    {on_delete::clear, "clear"},
    {on_delete::keep, "keep"},
});

constexpr auto purpose_words = std::to_array<stored_word<fill_spec::purpose>>({
    {fill_spec::purpose::key, ""},
    {fill_spec::purpose::attribute, "attribute"},
    {fill_spec::purpose::composite, "composite"},
    {fill_spec::purpose::piece, "piece"},
});

constexpr auto key_type_words = std::to_array<stored_word<key_type>>({
    {key_type::string, ""},
    {key_type::number, "N"},
    {key_type::binary, "B"},
});

std::string_view format_word(format form) {
  return form == format::native ? "" : traits_of(form).name;
}

format format_from(std::string_view word) {
  for (std::uint8_t number = 0; !traits_of(format{number}).name.empty(); ++number) {
    if (format_word(format{number}) == word) return format{number};
  }
  fail_damaged_record(word);
}

template <class Texts>
list list_of_texts(const Texts& texts) {
  return {texts.begin(), texts.end()};
}

value describe_key_schema(const key_schema& key) {
  list partition;
  list sort;
  for (const key_attribute& attribute : key.attributes) {
    (partition.size() < key.partition_size ? partition : sort)
        .emplace_back(without_blanks(
            {{"name", attribute.name}, {"type", word_in(key_type_words, attribute.type)}}));
  }
  return without_blanks({{"partition", std::move(partition)}, {"sort", std::move(sort)}});
}

std::vector<key_attribute> key_attributes_from(const value& key, std::string_view side) {
  std::vector<key_attribute> attributes;
  for (const value& one : elements_of(key, side))
    attributes.emplace_back(text_of(one, "name"), meaning_in(key_type_words, text_of(one, "type")));
  return attributes;
}

/// It has only the indexes that the entity is in, so that another entity's index does not change
/// this one's shape.
value describe_table(const entity_model& entity) {
  const table& home = entity.home();
  list indexes;
  for (const secondary_index& index : home.indexes()) {
    if (!is_in_index(entity.spec, index.name())) continue;
    indexes.emplace_back(without_blanks({{"name", index.name()},
                                         {"key", describe_key_schema(index.key())},
                                         {"local", index.is_local()}}));
  }
  return without_blanks({{"key", describe_key_schema(home.key())},
                         {"indexes", std::move(indexes)},
                         {"marker", home.marker_attribute()},
                         {"tenant", has_tenant(entity.spec) ? home.tenant_field() : ""},
                         {"reserved", list_of_texts(home.reserved_prefixes())}});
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

/// Describes fields. Structures are listed apart and named by position, since one can hold itself.
class field_describer {
 public:
  list describe_fields(std::span<const field_spec> fields) {
    list described;
    for (const field_spec& field : fields) {
      if (field.storage != field_storage::hidden) described.push_back(describe_field(field));
    }
    return described;
  }

  list structures;

 private:
  value describe_field(const field_spec& field) {
    item described =
        without_blanks({{"name", field.name},
                        {"stored_as", field.stored_name == field.name ? "" : field.stored_name},
                        {"type", describe_type(*field.type)},
                        {"format", format_word(field.stored_format)},
                        {"storage", word_in(storage_words, field.storage)},
                        {"role", word_in(role_words, field.role)},
                        {"packed_in", field.packed_in},
                        {"gzip_cap", field.gzip_cap == default_gzip_cap ? 0 : field.gzip_cap},
                        {"alias", field.alias}});
    // An empty set cannot be stored, and it is what a set reads as with no default.
    if (!field.default_value.empty() && !is_empty_set(field.default_value.get()))
      described.emplace("default", field.default_value.get());
    return described;
  }

  value describe_type(const type_spec& type) {
    item described = without_blanks({{"kind", word_in(kind_words, type.kind)},
                                     {"optional", type.optional},
                                     {"variant", type.is_variant},
                                     {"choices", list_of_texts(type.allowed_strings())},
                                     {"single_precision", type.single_precision},
                                     {"precision", format_word(type.time_precision)}});
    if (type.kind == field_kind::integer)
      described.insert({{"least", type.least}, {"most", type.most}});
    if (type.element != nullptr) described.emplace("element", describe_type(*type.element));
    if (type.kind == field_kind::structure) described.emplace("structure", position_of(type));
    return described;
  }

  std::size_t position_of(const type_spec& type) {
    const auto known = std::ranges::find(listed_, type.members.data());
    const auto position = static_cast<std::size_t>(known - listed_.begin());
    if (known == listed_.end()) {
      listed_.push_back(type.members.data());
      structures.emplace_back();
      list members = describe_fields(type.members);
      structures[position] = std::move(members);
    }
    return position;
  }

  std::vector<const field_spec*> listed_;
};

/// Null if there is no condition.
/// Each part of the entity's relationships, under the name of the list that the record has it in.
item describe_relationships(const entity_spec& spec) {
  list links;
  list tallies;
  for (const link_spec& link : spec.links) {
    links.emplace_back(item{{"name", link.name},
                            {"to", link.to},
                            {"by", list_of_texts(link.by)},
                            {"on_delete", word_in(deletion_words, link.rule)}});
    for (const tally_spec& tally : link.tallies) {
      tallies.emplace_back(without_blanks({{"link", link.name},
                                           {"attribute", tally.attribute},
                                           {"sum", tally.summed},
                                           {"where", describe_if_any(tally.where)}}));
    }
  }
  list inbound;
  for (const inbound_link& one : spec.inbound) {
    inbound.emplace_back(item{{"child", one.child},
                              {"link", one.link},
                              {"on_delete", word_in(deletion_words, one.rule)}});
  }
  list kept;
  list copied;
  for (const field_spec& field : spec.fields) {
    if (field.is_copied) copied.emplace_back(field.name);
    if (!field.is_kept()) continue;
    kept.emplace_back(without_blanks({{"field", field.name},
                                      {"as", word_in(upkeep_words, field.upkeep)},
                                      {"follows", field.follows}}));
  }
  return {{"links", std::move(links)},
          {"tallies", std::move(tallies)},
          {"inbound", std::move(inbound)},
          {"kept", std::move(kept)},
          {"copied", std::move(copied)}};
}

item describe_rules(const entity_spec& spec) {
  list fills;
  for (const fill_spec& fill : spec.fills) {
    fills.emplace_back(without_blanks(
        {{"attribute", fill.attribute},
         {"template", fill.text},
         {"use", word_in(purpose_words, fill.use)},
         {"piece", fill.piece},
         {"pieces", fill.pieces},
         {"delimiter", fill.delimiter != 0 ? std::string(1, fill.delimiter) : std::string()}}));
  }
  list sparse;
  for (const sparse_spec& one : spec.sparse)
    sparse.emplace_back(item{{"index", one.index}, {"when", describe_condition(one.when())}});
  list uniques;
  for (const unique_spec& unique : spec.uniques) {
    uniques.emplace_back(without_blanks({{"field", unique.field},
                                         {"within", list_of_texts(unique.within)},
                                         {"ignore_case", unique.ignore_case},
                                         {"claim", list_of_texts(unique.claim)},
                                         {"marked_as", unique.marked_as},
                                         {"when", describe_if_any(unique.when)},
                                         {"namespace", unique.name_space}}));
  }
  list constants;
  for (const constant_spec& constant : spec.constants)
    constants.emplace_back(
        item{{"attribute", constant.attribute}, {"value", constant.content.get()}});
  return {{"fills", std::move(fills)},
          {"sparse", std::move(sparse)},
          {"uniques", std::move(uniques)},
          {"constants", std::move(constants)},
          {"inferred", list_of_texts(spec.inferred)}};
}

}  // namespace

value describe_shape(const entity_model& entity) {
  value described = describe_unrelated_shape(entity);
  described.as_map().merge(without_blanks(describe_relationships(entity.spec)));
  return described;
}

std::set<std::string> relationship_terms(const entity_model& entity) {
  std::set<std::string> terms;
  if (!entity.is_related()) return terms;
  for (const auto& [kind, parts] : describe_relationships(entity.spec)) {
    for (const value& part : parts.as_list()) terms.insert(kind + identity_text(part));
  }
  return terms;
}

value describe_unrelated_shape(const entity_model& entity) {
  const entity_spec& spec = entity.spec;
  field_describer describer;
  item described = describe_rules(spec);
  described.emplace("fields", describer.describe_fields(spec.fields));
  described.insert({{"structures", std::move(describer.structures)},
                    {"table", describe_table(entity)},
                    {"name", spec.name},
                    {"marker", spec.marker_attribute},
                    {"marked_as", spec.marker_value},
                    {"shares_keys", spec.shares_keys}});
  return without_blanks(std::move(described));
}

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
                             .inbound = inbound_});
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

value describe_if_any(const declared_condition& declared) {
  const condition test = declared.get();
  return test.empty() ? value() : describe_condition(test);
}

}  // namespace monotable::detail
