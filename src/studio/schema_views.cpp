#include "studio/schema_views.hpp"

#include <set>

#include "request/pattern_commands.hpp"
#include "toolkit/design/report/markup.hpp"
#include "toolkit/schema/file/queries.hpp"
#include "toolkit/schema/file/vocabulary.hpp"
#include "toolkit/support/yaml/yaml_text.hpp"
#include "value/attempt.hpp"
#include "value/crypto.hpp"

namespace monotable::studio {
namespace {

/// A number keeps its digits only as far as a double does, so the page sends back only what it
/// changes.
message source_json(const yaml_node* node) {
  if (node == nullptr || node->kind == yaml_node::shape::null) return nullptr;
  if (node->kind == yaml_node::shape::scalar) {
    const value content = to_value(*node);
    if (content.type() == value_type::string) return node->text;
    return message::parse(to_string(content));
  }
  message out = node->kind == yaml_node::shape::map ? message::object() : message::array();
  for (std::size_t i = 0; i < node->children.size(); ++i) {
    if (out.is_array()) out.push_back(source_json(node->children[i].get()));
    if (out.is_object() && i % 2 == 1)
      out[node->children[i - 1]->text] = source_json(node->children[i].get());
  }
  return out;
}

message describe_input(std::string_view name, const field_spec& field) {
  const auto choices = field.type->allowed_strings();
  return {
      {"name", name},
      {"type", design::type_word(field)},
      {"choices", field.kind == field_kind::boolean ? name_list{"true", "false"}
                                                    : name_list(choices.begin(), choices.end())}};
}

message describe_entity(const schema_file& schema, std::size_t position) {
  const entity_model& entity = *schema.entities[position];
  message out{
      {"name", entity.spec.name}, {"hue", design::hue_of(position)}, {"fields", message::array()}};
  std::set<std::string> queried;
  for (const std::string_view index : places_of(entity.home())) {
    if (!is_in_index(entity.spec, index)) continue;
    for (std::string& name : query_fields(entity, index)) queried.insert(std::move(name));
  }
  for (const field_model& field : entity.fields) {
    if (field.storage == field_storage::hidden) continue;
    const bool is_stamp = field.role == field_role::created || field.role == field_role::updated ||
                          field.role == field_role::revision;
    message one = describe_input(field.name, field);
    one.update({{"inKey", field.in_primary_key},
                {"inQuery", queried.contains(std::string(field.name))},
                {"isText", field.kind == field_kind::string},
                {"isJson", !is_scalar(field.kind)},
                {"mustBeGiven", field.must_be_given()},
                {"isKept", is_stamp || field.is_kept()}});
    out["fields"].push_back(one);
  }
  name_list cascades;
  for (const inbound_link& link : entity.spec.inbound) {
    if (link.rule == on_delete::cascade) add_once(cascades, link.child);
  }
  out["cascades"] = cascades;
  return out;
}

message describe_pattern(const design::pattern_usage& use) {
  const access_pattern& pattern = *use.pattern;
  const auto input = [&](std::string_view term) {
    return describe_input(term,
                          term_field(pattern, *pattern.entities[first_ranged(pattern)], term));
  };
  message out{
      {"name", pattern.name},          {"entities", entity_names(pattern.entities)},
      {"by", message::array()},        {"isGet", use.route.is_get},
      {"isPrefix", pattern.is_prefix}, {"isDescending", pattern.order == range_order::descending}};
  for (const std::string_view term : pattern.by) out["by"].push_back(input(term));
  if (!pattern.range.empty()) out["range"] = input(pattern.range);
  return out;
}

}  // namespace

schema_snapshot::schema_snapshot(std::string content, const std::string& path)
    : text(std::move(content)),
      version(to_hex(sha256(text))),
      review(design::review_text(text, path)) {}

message describe_findings(const design::design_review& review) {
  message all = message::array();
  for (const design::design_finding& found : review.findings) {
    all.push_back({{"isError", found.is_error},
                   {"name", found.name},
                   {"line", found.line},
                   {"reason", found.reason},
                   {"fix", found.fix}});
  }
  return all;
}

message describe_table(const design::text_table& table) {
  message columns = message::array();
  for (const design::text_table::column& column : table.columns)
    columns.push_back({{"title", column.title}, {"style", word_for(column.style)}});
  return {{"columns", columns}, {"rows", table.rows}, {"note", table.note}};
}

message describe_schema(const schema_snapshot& snapshot) {
  const design::design_review& review = snapshot.review;
  problem_list problems(review.file);
  const auto root = attempt([&] { return parse_yaml(snapshot.text, problems); }).value_or(nullptr);
  message out{{"version", snapshot.version},
              {"file", review.file},
              {"isLoaded", review.schema.has_value()},
              {"findings", describe_findings(review)},
              {"entities", message::array()},
              {"patterns", message::array()},
              {"basicTypes", names_in(basic_types, &basic_type::word)}};
  for (const char* section : {"entities", "patterns", "types"}) {
    const message source = source_json(entry_of(root.get(), section));
    out["source"][section] = source.is_object() ? source : message::object();
  }
  if (!review.schema) return out;
  out["table"] = review.schema->home->name();
  for (std::size_t i = 0; i < review.schema->entities.size(); ++i)
    out["entities"].push_back(describe_entity(*review.schema, i));
  for (const design::pattern_usage& use : review.usage.patterns)
    out["patterns"].push_back(describe_pattern(use));
  return out;
}

}  // namespace monotable::studio
