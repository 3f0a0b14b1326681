// From an entity to its shape, as the schema record stores that.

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

value describe_if_any(const declared_condition& declared) {
  const condition test = declared.get();
  return test.empty() ? value() : describe_condition(test);
}

}  // namespace monotable::detail
